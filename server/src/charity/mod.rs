//! Charity drives: their statements, the stores' reports and other entries that finance records, the
//! evidence for auditors, and the public page. The ledger's arithmetic is in `projections::charity`.

use std::sync::Arc;

use events::access::Permission;
use events::{DriveId, EnvironmentId};
use manifests::Id;
use projections::charity::Ledger;
use serde::Deserialize;
use sqlx::PgPool;

use crate::http::{Result, Staff, Table, Write};
use crate::log::Writer;
use crate::log::keys::Keys;
use crate::tasks::Task;

mod drives;
mod entries;
mod evidence;
pub mod files;
mod printed;
mod public_page;
mod reading;
mod report_options;
mod reports;
pub mod rereading;
pub mod sample;
mod table;

pub struct Charity {
    db: PgPool,
    /// For disputes, which the server records by itself when it reads a file again.
    writer: Writer,
    keys: Arc<Keys>,
    files_read: rereading::FilesRead,
    public_pages: public_page::DrivePages,
}

impl Charity {
    pub fn new(db: PgPool, writer: Writer, keys: Arc<Keys>) -> Self {
        Self { db, writer, keys, files_read: Default::default(), public_pages: Default::default() }
    }

    /// The drive's ledger as this node has it now.
    fn latest_ledger(&self, drive: &DriveId) -> Option<Arc<Ledger>> {
        self.writer.reader.state().ledgers.get(drive).cloned()
    }
}

pub fn routes() -> Table<Charity> {
    drives::routes()
        .merge(entries::routes())
        .merge(reports::routes())
        .merge(evidence::routes())
        .merge(public_page::routes())
}

pub fn tasks(charity: &Arc<Charity>) -> [Task; 1] {
    [Task::new("rereading", charity, rereading::run)]
}

/// The `{game}`, `{environment}` and `{id}` of a drive's route.
#[derive(Deserialize)]
struct DrivePath {
    game: Id,
    environment: Id,
    id: Id,
}

impl From<DrivePath> for DriveId {
    fn from(DrivePath { game, environment, id }: DrivePath) -> Self {
        Self { environment: EnvironmentId { game, name: environment }, id }
    }
}

impl DrivePath {
    /// The drive's ledger, if `staff` have `permission` on it.
    fn ledger(self, staff: &Staff, permission: Permission) -> Result<Arc<Ledger>> {
        Ok(staff.context().ledger(&self.into(), permission)?.clone())
    }

    /// The drive, if whoever is writing has `permission` on it.
    async fn authorise(self, write: &mut Write, permission: Permission) -> Result<DriveId> {
        let drive = DriveId::from(self);
        write.authorise(|cx| cx.ledger(&drive, permission).map(drop)).await?;
        Ok(drive)
    }
}
