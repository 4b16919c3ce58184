use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::awards::LARGEST_QUANTITY;
use super::payouts::due;
use super::{Award, Payout, Question, RuleError, Shelf};
use crate::Id;
use crate::kinds::{BattlePass, OfKind, Tier};
use crate::payouts::{History, Offered, Part};
use crate::time::Instant;

/// How many repeats of `excessXp` have a payout each. Later ones are paid in batches.
const SINGLE_REPEATS: u64 = 256;

/// A batch is this many times smaller than all the repeats before it. So 10^12 repeats make about
/// 600 payouts, and a player never waits for more than a sixteenth of what they have been paid.
const BATCH_DIVISOR: u64 = 16;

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
    /// The same, with ids by which to pay each once. Empty from `claimUntil` on.
    #[serde(default)]
    pub payouts: Vec<Payout>,
    /// When the claim period ends. Null if the pass has none.
    pub claim_until: Option<Instant>,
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
        let mut repeats = 0;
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
                repeats = left / cost;
                rewards.extend(earned(repeating, repeats));
                left %= cost;
            }),
            (None, None) => None,
        };
        let xp_to_next = next_cost.map(|cost| cost - left);

        let deadline = shelf.deadline(&BattlePass::reference(&self.pass), &pass.season.id);
        let mut payouts = Vec::new();
        if !deadline.is_some_and(|deadline| deadline.has_passed) {
            let (plain, history) = shelf.plain::<BattlePass>(&self.pass)?;
            let lots = history.fitted_to(&Offered::from(&*plain)).fitted_to(&Offered::from(&*pass));
            payouts = self.payouts(&lots, reached, repeats, shelf);
        }
        let claim_until = deadline.map(|deadline| deadline.until);
        Ok(Progress {
            tier: reached,
            xp_into_tier: left,
            xp_to_next,
            rewards,
            payouts,
            claim_until,
        })
    }
}

impl PassProgress {
    fn payouts(
        &self,
        lots: &History,
        tier: usize,
        repeats: u64,
        shelf: &impl Shelf,
    ) -> Vec<Payout> {
        let pass = BattlePass::reference(&self.pass);
        let of_tiers = due(&lots.tiers, tier, self.premium, shelf).into_iter();
        let of_tiers = of_tiers.map(|(item, lot, Part { at, quantity })| Payout {
            id: format!("{pass}/{item}/{}", lot.id),
            item: item.clone(),
            quantity,
            tier: Some(at.tier),
            track: Some(at.track),
        });
        let mut payouts: Vec<_> = of_tiers.collect();
        let of_one_repeat = due(&lots.repeats, 1, self.premium, shelf);
        for (before, count) in batches(repeats) {
            payouts.extend(of_one_repeat.iter().map(|&(item, lot, Part { at, quantity })| {
                Payout {
                    id: format!("{pass}/{item}/{}/repeat/{}", lot.id, before + 1),
                    item: item.clone(),
                    quantity: quantity.saturating_mul(count).min(LARGEST_QUANTITY),
                    tier: None,
                    track: Some(at.track),
                }
            }));
        }
        payouts
    }
}

/// The batches that `repeats` complete: how many repeats come before each, and how many it holds.
/// Their edges are the same for everyone, so no repeat is ever paid under two ids.
fn batches(repeats: u64) -> impl Iterator<Item = (u64, u64)> {
    let size = |before: u64| if before < SINGLE_REPEATS { 1 } else { before / BATCH_DIVISOR };
    let starts =
        std::iter::successors(Some(0_u64), move |before| before.checked_add(size(*before)));
    starts
        .map(move |before| (before, size(before)))
        .take_while(move |(before, count)| *count <= repeats - before)
}
