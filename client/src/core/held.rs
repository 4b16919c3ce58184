use std::borrow::Cow;
use std::collections::BTreeSet;

use manifests::Digest;
use manifests::rules::Question;
use manifests::visibility::SnapshotAt;
use serde_json::Value;

use super::stops::Stops;
use super::{by_name, take_down};
use crate::{Error, Instant, Live, Player, Signed, Snapshot};

/// A snapshot that has been verified. All that it answers needs no network.
#[derive(Debug, Clone)]
pub struct Held {
    /// The snapshot, without what later stop messages have taken off the air.
    pub snapshot: Snapshot,
    /// The snapshot as it was signed, which may hold what has been stopped since. To hand it to a
    /// game, use [`Held::to_json`].
    pub bytes: Vec<u8>,
    pub(super) signatures: String,
    pub(super) etag: String,
    /// The SHA-256 of `bytes`.
    pub(crate) digest: Digest,
    /// Whether stop messages have made `snapshot` differ from `bytes`.
    has_later_stops: bool,
}

impl Held {
    pub(super) fn new(snapshot: Snapshot, Signed { bytes, signatures, etag }: Signed) -> Self {
        Self {
            digest: Digest::of(&bytes),
            snapshot,
            bytes,
            signatures,
            etag,
            has_later_stops: false,
        }
    }

    /// The JSON of `snapshot`: the signed bytes with later stops applied. It keeps the fields that
    /// this version does not know.
    pub fn to_json(&self) -> Result<Cow<'_, [u8]>, Error> {
        if !self.has_later_stops {
            return Ok(Cow::Borrowed(&self.bytes));
        }
        let json = take_down::json(&self.bytes, &self.snapshot);
        json.map(Cow::Owned).map_err(|error| Error::Unreadable(error.to_string()))
    }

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

    /// The pending stops that are still to be applied to this snapshot.
    pub(super) fn lacks(&self, stops: &Stops) -> BTreeSet<String> {
        let known: BTreeSet<_> = self.snapshot.stopped.iter().map(String::as_str).collect();
        stops.pending().filter(|reference| !known.contains(reference)).map(String::from).collect()
    }

    pub(super) fn take_down(&mut self, stopped: &BTreeSet<String>) {
        if !stopped.is_empty() {
            take_down::apply(&mut self.snapshot, stopped);
            self.has_later_stops = true;
        }
    }

    fn require_covered(&self, at: Instant) -> Result<(), Error> {
        let from = self.snapshot.valid_from;
        let horizon = self.snapshot.horizon;
        (from..horizon).contains(&at).then_some(()).ok_or(Error::NotCovered { at, from, horizon })
    }
}
