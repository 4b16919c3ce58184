use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use super::stores::{is_same_store, store_identity, store_name};
use crate::{Amount, Currency, Finding, Id, Money};

/// A price for one region, one store, or one store in one region.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct RegionalPrice {
    /// Leave it out for every region.
    pub region: Option<Id>,
    /// Such as `steam`, `apple` or `googlePlay`. Leave it out for every store.
    #[schemars(length(min = 1))]
    pub store: Option<String>,
    pub amount: Amount,
    pub currency: Currency,
    /// The store's id for it here, if that is not the one in `skus`.
    #[schemars(length(min = 1))]
    pub sku: Option<String>,
}

/// Where a player buys. A price that names what is left open here does not apply.
#[derive(Debug, Clone, Copy, Default)]
pub struct Market<'a> {
    pub region: Option<&'a Id>,
    pub store: Option<&'a str>,
}

impl RegionalPrice {
    pub fn money(&self) -> Money {
        Money { amount: self.amount, currency: self.currency.clone() }
    }

    /// The widest market in which this price applies.
    pub fn market(&self) -> Market<'_> {
        Market { region: self.region.as_ref(), store: self.store.as_deref() }
    }

    pub fn applies_in(&self, market: Market) -> bool {
        let is_their_store = |own| market.store.is_some_and(|theirs| is_same_store(own, theirs));
        self.region.as_ref().is_none_or(|own| market.region == Some(own))
            && self.store.as_deref().is_none_or(is_their_store)
    }

    /// Higher is more specific: a region and a store, then a region, then a store.
    pub(super) fn specificity(&self) -> (bool, bool) {
        (self.region.is_some(), self.store.is_some())
    }

    /// The faults of a spec's `regionalPrices`. With none, no two prices tie for one player.
    pub fn faults(prices: &[Self]) -> Vec<Finding> {
        let mut seen = BTreeSet::new();
        let faults = prices.iter().enumerate().filter_map(|(index, price)| {
            let path = |field: &str| format!("/spec/regionalPrices/{index}/{field}");
            let store = price.store.as_deref().map(store_identity);
            if price.region.is_none() && store.is_none() {
                let message = "name a region, a store or both; a price for everyone is a plain one";
                Some(Finding::missing(path("region"), message))
            } else if price.sku.is_some() && store.is_none() {
                Some(Finding::missing(path("store"), "a SKU belongs to one store; name it"))
            } else if !seen.insert((&price.region, store, &price.currency)) {
                let message =
                    format!("{} has two prices in {}; keep one", price.market(), price.currency);
                Some(Finding::invalid(path("currency"), message))
            } else {
                None
            }
        });
        faults.collect()
    }
}

impl fmt::Display for Market<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.store.map(store_name), self.region) {
            (Some(store), Some(region)) => write!(f, "{store} in {region}"),
            (Some(store), None) => f.write_str(store),
            (None, Some(region)) => write!(f, "{region}"),
            (None, None) => f.write_str("everyone"),
        }
    }
}
