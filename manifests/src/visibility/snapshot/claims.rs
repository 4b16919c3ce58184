//! What the rules that pay read in a snapshot.

use serde_json::Value;

use super::SnapshotAt;
use crate::payouts::Claim;
use crate::time::Instant;
use crate::{Id, Ref};

impl<'a> SnapshotAt<'a> {
    pub(crate) fn judged_at(&self) -> Instant {
        self.judge.at()
    }

    /// Like [`Self::values`], with no override applied.
    pub(crate) fn plain_values(&self, reference: &Ref) -> Option<&'a Value> {
        Some(self.judge.source.plain(self.known(reference)?))
    }

    pub(crate) fn claim_to(&self, reference: &Ref, season: &Id) -> Option<&Claim> {
        self.judge.claim_to(reference, season)
    }
}
