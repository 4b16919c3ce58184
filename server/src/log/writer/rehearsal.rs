//! Decides a costly command outside the lock, so that its real decision finds the work done.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use decisions::{Context, Groundwork, Work, decide};
use events::event::ChangeOpened;
use events::{EnvironmentId, Event, Unreadable};
use manifests::time::tzdb;
use projections::{State, Stock};
use tokio::sync::OwnedMutexGuard;

use crate::clock;
use crate::log::{Failure, WriteRequest};

pub struct Rehearsal {
    pub groundwork: Groundwork,
    /// Whether the real decision must do the work after all.
    is_skipped: bool,
    events: Vec<Encoded>,
}

/// An event with its data.
#[derive(Clone)]
pub struct Encoded {
    decided: Event,
    pub data: String,
    /// What `data` reads back as, which is what gets folded. So nothing is appended that a replay
    /// would read differently, or not at all.
    pub read_back: Event,
}

impl Rehearsal {
    /// A refusal here is no answer: the log may have moved on, so only the real decision counts.
    pub fn of(
        request: &WriteRequest,
        state: &State,
        groundwork: Groundwork,
    ) -> Result<Self, Failure> {
        let now = state.next_time(clock::now());
        let cx = Context {
            state,
            actor: request.actor,
            now,
            zones: tzdb::rules,
            work: Work::Noting(&groundwork),
        };
        let events = catch_unwind(AssertUnwindSafe(|| {
            let events = decide(cx, &request.command).unwrap_or_default();
            events.into_iter().map_while(|event| Encoded::new(event).ok()).collect()
        }));
        Ok(Self { events: events.map_err(|_| Failure::Internal)?, groundwork, is_skipped: false })
    }

    pub fn skipped(groundwork: Groundwork) -> Self {
        Self { groundwork, is_skipped: true, events: Vec::new() }
    }

    /// How the real decision comes by its costly parts.
    pub fn work(&self) -> Work<'_> {
        if self.is_skipped {
            Work::Noting(&self.groundwork)
        } else {
            Work::Reusing(&self.groundwork)
        }
    }

    /// The encoding of `event`, if the rehearsal led to the same one at this `index`.
    pub fn encoding_of(&self, index: usize, event: &Event) -> Option<Encoded> {
        let rehearsed = self.events.get(index)?;
        match (event, &rehearsed.decided, &rehearsed.read_back) {
            _ if *event == rehearsed.decided => Some(rehearsed.clone()),
            // Anyone who opens a change meanwhile takes the number that this one was rehearsed with.
            (
                Event::ChangeOpened(opened),
                Event::ChangeOpened(earlier),
                Event::ChangeOpened(read_back),
            ) if opened.content == earlier.content => {
                let read_back =
                    ChangeOpened { content: read_back.content.clone(), ..opened.clone() };
                Some(Encoded {
                    decided: event.clone(),
                    data: event.encode(),
                    read_back: read_back.into(),
                })
            }
            _ => None,
        }
    }
}

impl Encoded {
    pub fn new(decided: Event) -> Result<Self, Unreadable> {
        let data = decided.encode();
        let read_back = Event::decode(&decided.name(), decided.schema(), &data)?;
        // The decided event's manifests are shared, and have their texts and links worked out.
        let read_back = if read_back == decided { decided.clone() } else { read_back };
        Ok(Self { decided, data, read_back })
    }
}

/// Has the checked commands of one environment take turns on this node, so that they do not keep
/// overtaking each other. Each turn hands the stock that it compiled from on to the next.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<EnvironmentId, Arc<tokio::sync::Mutex<HandedOn>>>>);

type HandedOn = Option<Arc<Stock>>;

impl Turns {
    pub async fn take(&self, environment: EnvironmentId) -> OwnedMutexGuard<HandedOn> {
        let turn = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(environment)
            .or_default()
            .clone();
        turn.lock_owned().await
    }
}
