use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Award, Question, RuleError, Seed, Shelf};
use crate::Id;
use crate::loot::{Drops, Odds};

/// `loot-roll`: what a seed draws from a loot table.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct LootRoll {
    pub table: Id,
    /// For a paid roll, take it from a secure random source.
    pub seed: Seed,
    /// The `misses` of the player's last roll of this table.
    #[serde(default)]
    pub misses: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Loot {
    /// Empty if the roll drew an entry that gives nothing.
    pub rewards: Vec<Award>,
    /// For a table with pity: the player's rolls since they last drew a guaranteed entry. Keep it
    /// for their next roll.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub misses: Option<u32>,
}

impl Question for LootRoll {
    type Answer = Loot;

    fn answer(&self, shelf: &impl Shelf) -> Result<Loot, RuleError> {
        let drops = Drops::of(&self.table, shelf)?;
        let rolled = drops.roll(self.seed, self.misses);
        Ok(Loot { rewards: Vec::from_iter(rolled.reward.cloned()), misses: rolled.misses })
    }
}

/// `loot-odds`: the exact chance of each reward of a loot table.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct LootOdds {
    pub table: Id,
}

impl Question for LootOdds {
    type Answer = Odds;

    fn answer(&self, shelf: &impl Shelf) -> Result<Odds, RuleError> {
        Ok(Drops::of(&self.table, shelf)?.odds())
    }
}
