use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Mode, Reward, repeats};
use crate::{Finding, IdOf, Manifest};

/// A limited-time mode, an anniversary or a bonus weekend.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// The mode that it is played in.
    pub mode: Option<IdOf<Mode>>,
    /// What earned XP is multiplied by while it runs.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub xp_multiplier: Option<f64>,
    /// What a player gets for each day of logging in.
    #[serde(default)]
    pub login_rewards: Vec<LoginReward>,
    /// What a player gets for taking part.
    #[serde(default)]
    pub rewards: Vec<Reward>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct LoginReward {
    /// Counted from 1.
    #[schemars(range(min = 1))]
    pub day: u16,
    pub rewards: Vec<Reward>,
}

impl KindSpec for Event {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        repeats("/spec/loginRewards", "day", self.login_rewards.iter().map(|login| login.day))
    }
}
