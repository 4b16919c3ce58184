//! Publishes changes at their set times, and withdraws approvals that have lapsed. Every node asks,
//! and the head of the log decides once.

use std::sync::Arc;
use std::time::Duration;

use events::{Actor, ChangeId, Command};
use serde_json::Value;
use tokio::time::sleep;

use crate::clock;
use crate::node::Node;
use crate::people::lapses;
use crate::writer::{Failure, Order, Reply};

/// A look costs no query.
const PACE: Duration = Duration::from_millis(200);

pub async fn run(node: Arc<Node>) {
    loop {
        let state = node.writer.state();
        let now = clock::now();
        let mut due: Vec<_> = state.changes.values().filter(|it| it.is_due(now)).collect();
        due.sort_by_key(|change| change.appointment.as_ref().map(|it| it.at));
        for change in due {
            if let Err(failure) = publish(&node, change.id).await {
                tracing::warn!(change = %change.id, %failure, "a change is due, and has to wait");
                sleep(Duration::from_secs(2)).await;
                break;
            }
        }
        lapses::withdraw_approvals(&node).await;
        sleep(PACE).await;
    }
}

/// A failure that would come again suspends the change, or it would hold up every write for ever.
async fn publish(node: &Node, change: ChangeId) -> Result<Reply, Failure> {
    let execute =
        |command| node.writer.execute(Order::new(Actor::System, command, |_| Value::Null));
    let reason = match execute(Command::PublishIfDue(change)).await {
        Err(Failure::TooSlow) => {
            "publishing it took too long, so it must be split into smaller changes"
        }
        Err(Failure::Internal) => "Almanac failed on it, and has logged why",
        other => return other,
    };
    execute(Command::SuspendIfDue { change, reason }).await
}
