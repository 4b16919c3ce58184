//! The evidence for one drive: the log with every other event's data withheld.

use std::collections::BTreeSet;
use std::pin::pin;

use axum::extract::State;
use axum::response::Response;
use events::Entry;
use events::access::Permission;
use futures_util::TryStreamExt;
use projections::charity::Ledger;
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::PgPool;

use super::{Charity, DrivePath, files};
use crate::audit::archive::{Archive, SOURCES_FOLDER};
use crate::http::files::{ZIP, attachment, body_of};
use crate::http::{Own, Params, Path, Result, Staff, Table};

pub fn routes() -> Table<Charity> {
    Table::default()
        .on(
            "GET E/drives/{id}/evidence",
            evidence,
            "The log with all but this drive's events withheld",
        )
        .with_its_query_untouched()
        .sends(200, &[ZIP])
}

#[derive(Deserialize, JsonSchema)]
struct Packing {
    /// Whether to add the stores' own files, which can hold buyers' data, and the receipts.
    sources: Option<bool>,
}

async fn evidence(
    State(charity): Own<Charity>,
    staff: Staff,
    Path(path): Path<DrivePath>,
    Params(Packing { sources }): Params<Packing>,
) -> Result<Response> {
    let Charity { db, writer, keys, .. } = &*charity;
    let ledger = path.ledger(&staff, Permission::Audit)?;
    let is_the_drives = |entry: &Entry| entry.stream == ledger.stream;
    let mut archive =
        Archive::of_log(db, &writer.reader, keys, &staff.state, is_the_drives).await?;
    if sources == Some(true) {
        add_sources(&mut archive, db, &ledger).await?;
    }
    let name = format!("{}-evidence.zip", ledger.drive.id);
    Ok(attachment(&name, ZIP, body_of(archive.finish()?)?))
}

/// Adds the reports' files and the receipts, but for those that have been erased.
async fn add_sources(archive: &mut Archive, db: &PgPool, ledger: &Ledger) -> Result<()> {
    let receipts = ledger.remittances.values().filter_map(|remittance| remittance.receipt);
    let hashes: BTreeSet<_> = ledger.reports.keys().copied().chain(receipts).collect();
    for hash in hashes {
        let mut parts = pin!(files::parts(db.clone(), &ledger.drive, hash));
        let Some(first) = parts.try_next().await? else { continue };
        archive.start_file(&format!("{SOURCES_FOLDER}/{hash}"))?;
        archive.write(&first)?;
        while let Some(part) = parts.try_next().await? {
            archive.write(&part)?;
        }
    }
    Ok(())
}
