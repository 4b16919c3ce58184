use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Picture, RegionalPrice, Reward, Season, Skus};
use crate::{Finding, IdOf, Manifest, Money};

/// Tiers of free and premium rewards, earned with XP. It runs with its season unless it has a
/// schedule.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BattlePass {
    pub season: IdOf<Season>,
    #[schemars(length(min = 1))]
    pub tiers: Vec<Tier>,
    /// What a tier costs unless it has its own `xp`.
    #[schemars(range(min = 1))]
    pub xp_per_tier: Option<u32>,
    /// The price of the premium track.
    pub price: Option<Money>,
    /// What it costs in some regions or stores, in place of `price`.
    #[serde(default)]
    pub regional_prices: Vec<RegionalPrice>,
    /// The premium track's ids in each store.
    #[serde(default)]
    pub skus: Skus,
    /// What players see of it.
    pub picture: Option<Picture>,
    /// What XP earned past the last tier buys, again and again.
    pub excess_xp: Option<Tier>,
    /// For how many days after the season players can still claim what they have earned. A new pass
    /// gets 14 unless it says otherwise.
    #[schemars(range(max = 365))]
    pub claim_days: Option<u16>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Tier {
    /// This tier's own cost, not a running total. A first tier of 0 is held from the start.
    pub xp: Option<u32>,
    /// For every player.
    #[serde(default)]
    pub free: Vec<Reward>,
    /// For those who bought the pass.
    #[serde(default)]
    pub premium: Vec<Reward>,
}

impl BattlePass {
    /// The XP that `tier` takes. Every tier of an accepted pass has a cost.
    pub fn cost(&self, tier: &Tier) -> Option<u32> {
        tier.xp.or(self.xp_per_tier)
    }
}

impl KindSpec for BattlePass {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let of_prices = RegionalPrice::faults(&self.regional_prices);
        if !of_prices.is_empty() {
            return of_prices;
        }
        let later = self
            .tiers
            .iter()
            .enumerate()
            .skip(1)
            .map(|(index, tier)| (format!("tiers/{index}"), tier));
        let mut later = later.chain(self.excess_xp.iter().map(|tier| ("excessXp".into(), tier)));
        if let Some((path, _)) = later.find(|(_, tier)| tier.xp == Some(0)) {
            let message = "expected at least 1; only the first tier can cost nothing";
            return vec![Finding::invalid(format!("/spec/{path}/xp"), message)];
        }
        let costless = |tier: &Tier| self.cost(tier).is_none();
        let path = match self.tiers.iter().position(costless) {
            Some(index) => format!("/spec/tiers/{index}/xp"),
            None if self.excess_xp.as_ref().is_some_and(costless) => "/spec/excessXp/xp".into(),
            None => return Vec::new(),
        };
        vec![Finding::missing(
            path,
            "this tier has no cost; give it xp, or give the pass xpPerTier",
        )]
    }
}
