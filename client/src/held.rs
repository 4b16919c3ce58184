use std::time::SystemTime;

use manifests::rules::{Question, SnapshotAt};

use crate::{Error, Instant, Live, Player, Snapshot};

/// A snapshot that has been verified. All that it answers needs no network.
#[derive(Debug)]
pub struct Held {
    pub snapshot: Snapshot,
    /// As they were signed.
    pub bytes: Vec<u8>,
    pub(crate) signatures: String,
    pub(crate) etag: String,
}

impl Held {
    /// What is live for `player` at this instant.
    pub fn live(&self, player: &Player) -> Result<Live, Error> {
        self.live_at(self.now(), player)
    }

    /// The same for any instant from the snapshot's `validFrom` to its `horizon`.
    pub fn live_at(&self, at: Instant, player: &Player) -> Result<Live, Error> {
        self.require_covered(at).map(|()| self.snapshot.live_for(at, player))
    }

    /// Answers a rule for this instant.
    pub fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer, Error> {
        self.ask_at(question, self.now())
    }

    pub fn ask_at<Q: Question>(&self, question: &Q, at: Instant) -> Result<Q::Answer, Error> {
        self.require_covered(at)?;
        Ok(question.answer(&SnapshotAt(&self.snapshot, at))?)
    }

    /// This machine's clock may be a little behind Almanac's.
    pub(crate) fn now(&self) -> Instant {
        self.snapshot.valid_from.max(SystemTime::now().into())
    }

    fn require_covered(&self, at: Instant) -> Result<(), Error> {
        let from = self.snapshot.valid_from;
        let horizon = self.snapshot.horizon;
        (from..horizon).contains(&at).then_some(()).ok_or(Error::NotCovered { at, from, horizon })
    }
}
