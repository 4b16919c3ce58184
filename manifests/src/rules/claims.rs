//! What the rules that pay need of a shelf, besides the values that a player gets.

use std::ops::Deref;

use serde::Deserialize;
use serde_json::Value;

use super::RuleError;
use crate::kinds::OfKind;
use crate::payouts::{History, LEDGER_FIELD};
use crate::time::Instant;
use crate::visibility::{CatalogueAt, SnapshotAt};
use crate::{Id, Ref, snapshot};

/// The end of a claim period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Deadline {
    pub until: Instant,
    pub has_passed: bool,
}

/// The part of a [`Shelf`](super::Shelf) that payouts rest on.
pub trait Claims {
    /// The spec of a manifest with no override applied, and the history of its lots.
    fn plain<S>(&self, id: &Id) -> Result<(impl Deref<Target = S>, History), RuleError>
    where
        S: OfKind + 'static;

    /// When the payouts of `reference` for `season` end, if they do.
    fn deadline(&self, reference: &Ref, season: &Id) -> Option<Deadline>;
}

impl Deadline {
    pub(crate) fn seen_at(until: Instant, at: Instant) -> Self {
        Self { until, has_passed: until <= at }
    }
}

impl Claims for CatalogueAt<'_> {
    fn plain<S>(&self, id: &Id) -> Result<(impl Deref<Target = S>, History), RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        let found = self.get(&reference).and_then(|manifest| {
            let history = manifest.ledger().map(|ledger| ledger.history.clone());
            Some((manifest.spec_as::<S>()?, history.unwrap_or_default()))
        });
        found.ok_or(RuleError::NotFound(reference))
    }

    fn deadline(&self, reference: &Ref, season: &Id) -> Option<Deadline> {
        let claim = self.claim_to(reference, season)?;
        Some(Deadline::seen_at(claim.until, self.at()))
    }
}

impl Claims for SnapshotAt<'_> {
    fn plain<S>(&self, id: &Id) -> Result<(impl Deref<Target = S>, History), RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        let Some(manifest) = self.plain_values(&reference) else {
            return Err(RuleError::NotFound(reference));
        };
        // Going on without a ledger that cannot be read would give old rewards new ids.
        let history = match &manifest["spec"][LEDGER_FIELD] {
            Value::Null => Ok(History::default()),
            ledger => History::deserialize(ledger),
        };
        let read =
            history.and_then(|history| Ok((Box::new(snapshot::spec_of::<S>(manifest)?), history)));
        read.map_err(|error| RuleError::Unreadable { reference, why: error.to_string() })
    }

    fn deadline(&self, reference: &Ref, season: &Id) -> Option<Deadline> {
        let claim = self.claim_to(reference, season)?;
        Some(Deadline::seen_at(claim.until, self.judged_at()))
    }
}
