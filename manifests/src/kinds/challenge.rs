use schemars::JsonSchema;
use serde::Deserialize;

use super::{BattlePass, KindSpec, Reward};
use crate::IdOf;

/// A daily or weekly task.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Challenge {
    /// What the player must do, in the game's own words. It is the same in every language, since
    /// progress is counted by it. Players get its translation as `objectiveText`.
    #[schemars(length(min = 1), extend("x-almanac-text" = true))]
    pub objective: String,
    /// How many times.
    #[schemars(range(min = 1))]
    pub target: Option<u32>,
    pub xp: Option<u32>,
    #[serde(default)]
    pub rewards: Vec<Reward>,
    /// The pass that its XP counts towards.
    pub pass: Option<IdOf<BattlePass>>,
}

impl KindSpec for Challenge {}
