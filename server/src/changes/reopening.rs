//! Reads a closed change back, to reopen it.

use api::ChangeSummary;
use decisions::Refusal;
use events::access::Permission;
use events::event::ChangeReopened;
use events::{ChangeId, Command};
use projections::read_models;
use sqlx::PgPool;

use crate::http::{Nothing, Result, Write};

/// How often a change is read again because another was reopened meanwhile.
pub const RETRIES: u32 = 8;

/// The command that reopens the change `id` as it is now.
pub async fn command(db: &PgPool, id: ChangeId, write: &mut Write) -> Result<Command> {
    // The state is taken before the read, so that any reopening which the read misses comes after it.
    write.catch_up().await;
    let last_reopening = write.staff.state.last_reopening;
    let (summary, content) =
        read_models::last_written(db, id).await?.ok_or(Refusal::NotOpen(id))?;
    let cx = write.staff.context();
    cx.environment(&content.environment, Permission::Read).map_err(|_| Refusal::NotOpen(id))?;
    let Nothing {} = write.json()?;

    let ChangeSummary { state, digest, authors, opened_at, returned, .. } = summary;
    let reopened = ChangeReopened { change: id, digest, content, authors, opened_at, returned };
    Ok(Command::ReopenChange { reopened, state, last_reopening })
}
