use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Reward, repeats};
use crate::{Finding, Manifest, Money};

/// Each store's ids for a product, by store: `apple`, `googlePlay`, `steam`, `stripe` or any other.
pub type Skus = BTreeMap<String, Vec<String>>;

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
}

impl KindSpec for Offer {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        repeats("/spec/prices", "currency", self.prices.iter().map(|price| &price.currency))
    }
}

/// The SKUs of `wanted` that `among` lacks, as `store:sku`.
pub fn skus_lacking<'a>(wanted: &'a Skus, among: &'a Skus) -> impl Iterator<Item = String> + 'a {
    wanted.iter().flat_map(move |(store, skus)| {
        let lacks = move |sku: &&String| among.get(store).is_none_or(|held| !held.contains(sku));
        skus.iter().filter(lacks).map(move |sku| format!("{store}:{sku}"))
    })
}
