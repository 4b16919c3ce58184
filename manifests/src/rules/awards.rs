use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Availability, Shelf};
use crate::Id;
use crate::kinds::Reward;

/// JSON readers round integers past this.
pub(super) const LARGEST_QUANTITY: u64 = 1 << 53;

/// A reward that a player has earned, perhaps many times over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Award {
    pub item: Id,
    pub quantity: u64,
}

impl Award {
    /// `reward`, earned `times` times. A stopped item is held back, and the rest go on without it.
    pub(super) fn of(reward: &Reward, times: u64, shelf: &impl Shelf) -> Option<Self> {
        let is_stopped = shelf.availability(&reward.item.to_ref()) == Availability::Stopped;
        let quantity = times.saturating_mul(reward.quantity.into()).min(LARGEST_QUANTITY);
        (quantity > 0 && !is_stopped).then(|| Self { item: reward.item.id.clone(), quantity })
    }
}
