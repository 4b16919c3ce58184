use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Availability, Shelf};
use crate::Id;
use crate::kinds::{Item, OfKind};
pub use crate::payouts::Track;
use crate::payouts::{Lot, LotsByItem, Part};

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

/// The lots that are due by `tier`, in the order in which they were earned. A stopped item is held back.
pub(super) fn due<'a>(
    lots: &'a LotsByItem,
    tier: usize,
    has_premium: bool,
    shelf: &impl Shelf,
) -> Vec<(&'a Id, &'a Lot, Part)> {
    let mut due = Vec::new();
    for (item, lots) in lots {
        if shelf.availability(&Item::reference(item)) != Availability::Stopped {
            let with_its_part = |lot: &'a Lot| Some((item, lot, lot.due(tier, has_premium)?));
            due.extend(lots.iter().filter_map(with_its_part));
        }
    }
    due.sort_by_key(|(_, _, part)| part.at);
    due
}
