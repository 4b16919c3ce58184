//! Publishes changes at their set times, and withdraws approvals that have lapsed. Every node asks,
//! and the head of the log decides once.

use std::time::Duration;

use events::{ChangeId, Command};
use tokio::time::sleep;

use crate::clock;
use crate::log::{Failure, WriteRequest, Writer};

/// The time between two checks for what is due. It can be short, since a check costs no query.
const INTERVAL: Duration = Duration::from_millis(200);

const PAUSE_AFTER_A_FAILURE: Duration = Duration::from_secs(2);

pub async fn run(writer: Writer) {
    loop {
        let state = writer.reader.state();
        let now = clock::now();
        let mut due: Vec<_> = state.changes.values().filter(|change| change.is_due(now)).collect();
        due.sort_by_key(|change| change.appointment.as_ref().map(|appointment| appointment.at));
        for change in due {
            if let Err(failure) = publish(&writer, change.id).await {
                tracing::warn!(change = %change.id, %failure, "a change is due, and has to wait");
                sleep(PAUSE_AFTER_A_FAILURE).await;
                break;
            }
        }
        withdraw_lapsed_approvals(&writer).await;
        sleep(INTERVAL).await;
    }
}

/// A failure that would come again suspends the change, or it would hold up every write for ever.
async fn publish(writer: &Writer, change: ChangeId) -> Result<(), Failure> {
    let execute = |command| writer.execute(WriteRequest::by_the_system(command));
    let reason = match execute(Command::PublishIfDue(change)).await {
        Err(Failure::TooSlow) => {
            "publishing it took too long, so it must be split into smaller changes"
        }
        Err(Failure::Internal) => "Almanac failed on it, and has logged why",
        other => return other,
    };
    execute(Command::SuspendIfDue { change, reason }).await
}

/// Puts lapsed approvals in the log, so that a change's page and its history show them gone. Nothing
/// depends on this being prompt: publishing leaves them out of the count by itself.
async fn withdraw_lapsed_approvals(writer: &Writer) {
    if writer.reader.state().lapsed_approvals(clock::now()).next().is_none() {
        return;
    }
    if let Err(failure) = writer.execute(WriteRequest::by_the_system(Command::LapseApprovals)).await
    {
        tracing::warn!(%failure, "an approval has lapsed, and could not be withdrawn yet");
        sleep(PAUSE_AFTER_A_FAILURE).await;
    }
}
