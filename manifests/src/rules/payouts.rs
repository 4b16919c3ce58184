use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Id;
pub use crate::payouts::Track;

/// One reward that a player is owed. A game notes each `id` that it has paid, and never pays it again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Payout {
    /// Text with no meaning, which is unique for one player in one environment.
    pub id: String,
    pub item: Id,
    pub quantity: u64,
    /// The tier of a pass that gives it, counted from 1. A repeat of `excessXp` has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<usize>,
    /// The track of a pass that gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub track: Option<Track>,
}

impl Payout {
    /// A payout that comes from no pass.
    pub fn new(id: String, item: Id, quantity: u64) -> Self {
        Self { id, item, quantity, tier: None, track: None }
    }
}
