use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{BattlePass, Dlc, KindSpec, Picture, RegionalPrice, Reward, Skus, repeats};
use crate::{Finding, IdOf, Manifest, Money, Ref};

/// What the shop sells, for money or for in-game currency: items, passes and DLC.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-almanac-order" = [
    "items", "passes", "dlc", "prices", "regionalPrices", "cost", "limit", "limitPer", "skus",
]))]
pub struct Offer {
    #[serde(default)]
    pub items: Vec<Reward>,
    /// The passes whose premium track it gives.
    #[serde(default)]
    pub passes: Vec<IdOf<BattlePass>>,
    /// The DLC that it gives, with their contents.
    #[serde(default)]
    pub dlc: Vec<IdOf<Dlc>>,
    /// In money: one for each currency.
    #[serde(default)]
    pub prices: Vec<Money>,
    /// What it costs in some regions or stores, in place of `prices`.
    #[serde(default)]
    pub regional_prices: Vec<RegionalPrice>,
    /// In the game's own currency.
    pub cost: Option<Reward>,
    /// How many times one player may buy it.
    #[schemars(range(min = 1))]
    pub limit: Option<u32>,
    /// Whether the limit holds for ever, which is the default, or starts again with each window.
    pub limit_per: Option<LimitPeriod>,
    /// Its ids in each store.
    #[serde(default)]
    pub skus: Skus,
    /// What players see of it.
    pub picture: Option<Picture>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum LimitPeriod {
    Ever,
    Window,
}

impl Offer {
    /// Whether a game server that reads only `items`, `prices` and `cost` would sell it wrongly.
    pub fn is_beyond_simple_servers(&self) -> bool {
        self.unlocks().next().is_some() || self.has_only_regional_prices()
    }

    pub fn has_only_regional_prices(&self) -> bool {
        !self.regional_prices.is_empty() && self.prices.is_empty() && self.cost.is_none()
    }

    /// The passes and the DLC that it sells, each with where it is written.
    pub fn unlocks(&self) -> impl Iterator<Item = (String, Ref)> {
        let passes = self.passes.iter().enumerate();
        let passes = passes.map(|(index, pass)| (format!("/spec/passes/{index}"), pass.to_ref()));
        let dlc = self.dlc.iter().enumerate();
        passes.chain(dlc.map(|(index, dlc)| (format!("/spec/dlc/{index}"), dlc.to_ref())))
    }
}

impl KindSpec for Offer {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let currencies = self.prices.iter().map(|price| &price.currency);
        let mut faults = repeats("/spec/prices", "currency", currencies);
        faults.extend(RegionalPrice::faults(&self.regional_prices));
        let mut seen = std::collections::BTreeSet::new();
        for (path, unlock) in self.unlocks() {
            if !seen.insert(unlock.clone()) {
                faults.push(Finding::invalid(path, format!("{unlock} is listed twice; keep one")));
            }
        }
        if self.items.is_empty() && seen.is_empty() {
            let message = "an offer sells something; give it items, passes or DLC";
            faults.push(Finding::missing("/spec/items", message));
        }
        if self.limit_per.is_some() && self.limit.is_none() {
            let message = "say how many a player may buy, or remove limitPer";
            faults.push(Finding::missing("/spec/limit", message));
        }
        faults
    }

    /// Game servers count on every offer having `items`.
    fn deliver(&self, spec: &mut Map<String, Value>) {
        spec.entry("items").or_insert_with(|| Value::Array(Vec::new()));
    }
}
