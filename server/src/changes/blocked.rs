//! Records in the log as soon as a scheduled change can no longer be published, or can again, so
//! that lists and webhooks say so. The checks run here, and not in the writer.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use decisions::{Context, Work};
use events::event::Freeze;
use events::{Actor, ChangeId, Command, FreezeId};
use manifests::time::{Instant, tzdb};
use manifests::{Digest, Finding};
use projections::State;

use crate::clock;
use crate::log::{WriteRequest, Writer};

/// The least time between two checks, so that a stream of writes does not keep a core busy.
const INTERVAL: Duration = Duration::from_millis(250);

/// All that a scheduled change's findings depend on.
#[derive(PartialEq)]
struct Inputs {
    content: Digest,
    at: Instant,
    epoch: u32,
    release: u32,
    freezes: BTreeMap<FreezeId, Freeze>,
    pictures: usize,
}

/// A change's findings, which hold for as long as its inputs stay the same.
struct Checked {
    inputs: Inputs,
    findings: Vec<Finding>,
}

pub async fn run(writer: Writer) {
    let mut states = writer.reader.changes();
    let mut checked = HashMap::new();
    loop {
        states.mark_seen();
        let state = writer.reader.state();
        let mut is_noted = true;
        for note in tokio::task::block_in_place(|| notes_to_record(&state, &mut checked)) {
            is_noted &= writer.execute(WriteRequest::by_the_system(note)).await.is_ok();
        }
        drop(state);
        tokio::time::sleep(INTERVAL).await;
        if is_noted {
            states.next().await;
        }
    }
}

/// A command for each scheduled change whose reason for being blocked differs from the log's.
fn notes_to_record(state: &State, checked: &mut HashMap<ChangeId, Checked>) -> Vec<Command> {
    let cx = Context {
        state,
        actor: Actor::System,
        now: clock::now(),
        zones: tzdb::rules,
        work: Work::Whole,
    };
    let mut earlier = std::mem::take(checked);
    let notes = state.changes.values().filter_map(|change| {
        let at = change
            .appointment
            .as_ref()
            .map(|appointment| appointment.at)
            .filter(|at| *at > cx.now)?;
        let environment = state.environments.get(&change.content.environment)?;
        let inputs = Inputs {
            content: change.digest,
            at,
            epoch: environment.epoch,
            release: environment.release,
            freezes: environment.freezes.clone(),
            pictures: state.artwork.len(),
        };
        let known = earlier.remove(&change.id).filter(|known| known.inputs == inputs);
        let findings = known
            .map_or_else(|| cx.findings_at_its_time(change, environment), |known| known.findings);
        let reason = cx.hindrance(change, environment, &findings);
        checked.insert(change.id, Checked { inputs, findings });
        (reason != change.blocked).then(|| Command::NoteBlocked {
            change: change.id,
            reason,
            size: state.size(),
        })
    });
    notes.collect()
}
