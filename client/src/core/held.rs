use manifests::rules::Question;
use manifests::visibility::SnapshotAt;
use serde_json::Value;

use super::by_name;
use crate::{Error, Instant, Live, Player, Snapshot};

/// A snapshot that has been verified. All that it answers needs no network.
#[derive(Debug)]
pub struct Held {
    pub snapshot: Snapshot,
    /// The snapshot as it was signed.
    pub bytes: Vec<u8>,
    pub(super) signatures: String,
    pub(super) etag: String,
}

impl Held {
    /// What is live for `player` at any instant from the snapshot's `validFrom` to its `horizon`.
    pub fn live_at(&self, at: Instant, player: &Player) -> Result<Live, Error> {
        self.require_covered(at).map(|()| self.snapshot.live_for(at, player))
    }

    /// Answers a rule at any instant from the snapshot's `validFrom` to its `horizon`.
    pub fn ask_at<Q: Question>(&self, question: &Q, at: Instant) -> Result<Q::Answer, Error> {
        self.require_covered(at)?;
        Ok(question.answer(&SnapshotAt::new(&self.snapshot, at))?)
    }

    /// Answers as `GET E/rules/{rule}` does. `parameters` is a JSON object with the query's
    /// parameters, each as a JSON value or as text: `{"pass": "season-01", "xp": 1500}`.
    pub fn ask_by_name_at(
        &self,
        rule: &str,
        parameters: &Value,
        at: Instant,
    ) -> Result<Value, Error> {
        self.require_covered(at)?;
        by_name::ask(&self.snapshot, rule, parameters, at)
    }

    /// The instant to ask about when this machine's clock says `clock`. That clock may be a little
    /// behind Almanac's, and so before the snapshot's `validFrom`.
    pub fn present(&self, clock: Instant) -> Instant {
        self.snapshot.valid_from.max(clock)
    }

    fn require_covered(&self, at: Instant) -> Result<(), Error> {
        let from = self.snapshot.valid_from;
        let horizon = self.snapshot.horizon;
        (from..horizon).contains(&at).then_some(()).ok_or(Error::NotCovered { at, from, horizon })
    }
}
