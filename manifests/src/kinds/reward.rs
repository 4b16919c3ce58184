use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Item;
use crate::IdOf;

/// Some number of one item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reward {
    pub item: IdOf<Item>,
    #[serde(default = "one")]
    #[schemars(range(min = 1))]
    pub quantity: u32,
}

pub(super) fn one() -> u32 {
    1
}
