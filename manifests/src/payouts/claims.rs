//! The time after a season in which its payouts can still be claimed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::time::{Instant, Span};
use crate::{Id, Ref};

/// The claim period of a new pass that writes none.
pub const DEFAULT_CLAIM_DAYS: u16 = 14;

/// The claim period of a pass, or of a ladder's rewards for one season.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    #[serde(rename = "ref")]
    pub reference: String,
    pub season: Id,
    /// When the pass or the season ends.
    pub from: Instant,
    /// From then on there are no payouts.
    pub until: Instant,
}

/// A claim period that is open for one player, with all that a claim screen shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Claimable {
    #[serde(flatten)]
    pub claim: Claim,
    /// The pass or the ladder, and the items that it gives. They are kept apart from the answer's own
    /// `manifests`, which a game may take to be on the air.
    pub manifests: BTreeMap<String, Value>,
}

impl Claim {
    pub fn is_to(&self, reference: &Ref) -> bool {
        self.reference.split_once('/') == Some((reference.kind.name(), reference.id.as_str()))
    }

    pub fn is_open(&self, at: Instant) -> bool {
        (self.from..self.until).contains(&at)
    }

    pub fn is_open_in(&self, span: Span) -> bool {
        self.from < self.until && span.overlaps(self.from, Some(self.until))
    }
}
