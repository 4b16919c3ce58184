//! Writes it in the log as soon as a scheduled change can no longer be published, or can again, so
//! that lists and webhooks say so. The checks run here, and not in the writer.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use events::event::Freeze;
use events::{Actor, ChangeId, Command, FreezeId};
use manifests::time::{Instant, tzdb};
use manifests::{Digest, Finding};
use projections::State;
use serde_json::Value;

use crate::clock;
use crate::node::Node;
use crate::writer::Order;
use decisions::Context;

/// Under a stream of writes, this long lies between two looks.
const PACE: Duration = Duration::from_millis(250);

/// All that a scheduled change's findings depend on.
#[derive(PartialEq)]
struct Grounds {
    content: Digest,
    at: Instant,
    release: (u32, u32),
    freezes: BTreeMap<FreezeId, Freeze>,
    pictures: usize,
}

type Checked = HashMap<ChangeId, (Grounds, Vec<Finding>)>;

pub async fn run(node: Arc<Node>) {
    let mut states = node.writer.changes();
    let mut checked = Checked::new();
    loop {
        states.mark_seen();
        let state = node.writer.state();
        let mut is_noted = true;
        for note in tokio::task::block_in_place(|| news(&state, &mut checked)) {
            is_noted &=
                node.writer.execute(Order::new(Actor::System, note, |_| Value::Null)).await.is_ok();
        }
        drop(state);
        tokio::time::sleep(PACE).await;
        if is_noted {
            states.next().await;
        }
    }
}

fn news(state: &State, checked: &mut Checked) -> Vec<Command> {
    let cx = Context { state, actor: Actor::System, now: clock::now(), zones: tzdb::rules };
    let mut earlier = std::mem::take(checked);
    let notes = state.changes.values().filter_map(|change| {
        let at = change
            .appointment
            .as_ref()
            .map(|appointment| appointment.at)
            .filter(|at| *at > cx.now)?;
        let environment = state.environments.get(&change.content.environment)?;
        let grounds = Grounds {
            content: change.digest,
            at,
            release: (environment.epoch, environment.release),
            freezes: environment.freezes.clone(),
            pictures: state.artwork.len(),
        };
        let known = earlier.remove(&change.id).filter(|(known, _)| *known == grounds);
        let findings = known
            .map_or_else(|| cx.findings_at_its_time(change, environment), |(_, findings)| findings);
        let reason = cx.hindrance(change, environment, &findings);
        checked.insert(change.id, (grounds, findings));
        (reason != change.blocked).then(|| Command::NoteBlocked {
            change: change.id,
            reason,
            size: state.size(),
        })
    });
    notes.collect()
}
