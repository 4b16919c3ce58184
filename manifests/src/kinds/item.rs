use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, LootTable, Picture};
use crate::{Id, IdOf};

/// Something that a player can own.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// A loot box has the type of what it mostly holds.
    pub r#type: ItemType,
    /// The genre that it belongs to, in a game of several.
    pub cell: Option<Id>,
    /// In the game's own words, such as `epic`. Players get its translation as `rarityText`.
    #[schemars(extend("x-almanac-text" = true))]
    pub rarity: Option<String>,
    /// Whether it changes how the game plays. A cosmetic must not.
    #[serde(default)]
    pub gameplay_stats_affected: bool,
    /// Whether it was promised to be earned through a battle pass only.
    #[serde(default)]
    pub pass_exclusive: bool,
    /// What players see of it.
    pub picture: Option<Picture>,
    /// Makes it a loot box: the table that the game rolls when a player opens it.
    pub opens: Option<IdOf<LootTable>>,
}

// Game servers act on the type and know only these, so a loot box is no type of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ItemType {
    Cosmetic,
    Currency,
    Operator,
    Boost,
}

impl KindSpec for Item {}
