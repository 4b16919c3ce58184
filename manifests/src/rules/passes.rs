use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Award, Question, RuleError, Shelf};
use crate::Id;
use crate::kinds::{BattlePass, Tier};

/// `pass-progress`: how far some XP goes in a battle pass.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct PassProgress {
    pub pass: Id,
    /// All that the player has earned in this pass.
    pub xp: u64,
    /// Whether the player has the premium track, however late they bought it.
    #[serde(default)]
    pub premium: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// How many tiers are reached. Repeats of `excessXp` do not count.
    pub tier: usize,
    /// The XP that has bought nothing yet.
    pub xp_into_tier: u64,
    /// To the next tier or repeat of `excessXp`. Null when there is nothing left to earn.
    pub xp_to_next: Option<u64>,
    /// All that is earned so far: tier by tier, free before premium, and then `excessXp`'s.
    pub rewards: Vec<Award>,
}

impl Question for PassProgress {
    type Answer = Progress;

    fn answer(&self, shelf: &impl Shelf) -> Result<Progress, RuleError> {
        let pass = shelf.spec::<BattlePass>(&self.pass)?;
        let cost = |tier: &Tier| pass.cost(tier).map(u64::from);
        let earned = |tier: &Tier, times: u64| -> Vec<Award> {
            let rewards = tier.free.iter().chain(tier.premium.iter().filter(|_| self.premium));
            rewards.filter_map(|reward| Award::of(reward, times, shelf)).collect()
        };

        let mut reached = 0;
        let mut left = self.xp;
        let mut rewards = Vec::new();
        for tier in &pass.tiers {
            let Some(rest) = cost(tier).and_then(|cost| left.checked_sub(cost)) else { break };
            reached += 1;
            left = rest;
            rewards.extend(earned(tier, 1));
        }
        let next_cost = match (pass.tiers.get(reached), &pass.excess_xp) {
            (Some(next), _) => cost(next),
            (None, Some(repeating)) => cost(repeating).filter(|cost| *cost > 0).inspect(|cost| {
                rewards.extend(earned(repeating, left / cost));
                left %= cost;
            }),
            (None, None) => None,
        };
        let xp_to_next = next_cost.map(|cost| cost - left);
        Ok(Progress { tier: reached, xp_into_tier: left, xp_to_next, rewards })
    }
}
