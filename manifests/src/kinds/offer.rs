use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Picture, Reward, Skus, repeats};
use crate::{Finding, Manifest, Money};

/// What the shop sells, for money or for in-game currency.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Offer {
    #[schemars(length(min = 1))]
    pub items: Vec<Reward>,
    /// In money: one for each currency.
    #[serde(default)]
    pub prices: Vec<Money>,
    /// In the game's own currency.
    pub cost: Option<Reward>,
    /// Its ids in each store.
    #[serde(default)]
    pub skus: Skus,
    /// What players see of it.
    pub picture: Option<Picture>,
}

impl KindSpec for Offer {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        repeats("/spec/prices", "currency", self.prices.iter().map(|price| &price.currency))
    }
}
