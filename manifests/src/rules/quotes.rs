//! The answer of the rule `purchase`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Award;
use crate::kinds::{Market, Pricing, RegionalPrice, Reward, Skus};
use crate::time::Instant;
use crate::{Currency, Id, Money};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Quote {
    pub allowed: bool,
    /// Null if it is allowed.
    pub reason: Option<PurchaseRefusal>,
    /// In money, for the player's region and store, and after any sale.
    pub price: Option<Money>,
    /// The store's id under which to charge `price`.
    pub sku: Option<String>,
    /// In the game's own currency. With a `price` too, the player pays one or the other.
    pub cost: Option<Award>,
    /// What a sale has lowered `price` and `cost` from. Null if it has lowered neither.
    pub was: Option<FullPrice>,
    /// The items that one purchase gives, with the contents of its DLC.
    pub rewards: Vec<Award>,
    /// The passes whose premium track it gives.
    pub passes: Vec<Id>,
    pub dlc: Vec<Id>,
    /// How many more the player may buy, this one included. Null with no limit.
    pub remaining: Option<u32>,
    /// What the game counts this player's purchases under. With a limit for each window, it is
    /// another for each window, and null outside them.
    pub key: Option<String>,
    /// The end of the window that `key` stands for.
    pub key_until: Option<Instant>,
}

/// Why a player may not buy. If several hold, the first of these is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PurchaseRefusal {
    Stopped,
    OffTheAir,
    ContentsUnavailable,
    AlreadyOwned,
    LimitReached,
    NoPrice,
}

/// A quote's `price` and `cost` with no discount.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FullPrice {
    pub price: Option<Money>,
    pub cost: Option<Award>,
}

/// The field `was` that a discount adds to a spec.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Was {
    prices: Vec<Money>,
    price: Option<Money>,
    regional_prices: Vec<RegionalPrice>,
    cost: Option<Reward>,
}

impl FullPrice {
    /// Reads a spec's `was` for one market.
    pub(super) fn of(was: &Value, market: Market, currency: Option<&Currency>) -> Option<Self> {
        let Was { mut prices, price, regional_prices, cost } = Was::deserialize(was).ok()?;
        prices.extend(price);
        let pricing = Pricing { plain: &prices, regional: &regional_prices, skus: &Skus::new() };
        Some(Self { price: pricing.price_in(market, currency), cost: cost.as_ref().map(in_full) })
    }
}

pub(super) fn in_full(reward: &Reward) -> Award {
    Award { item: reward.item.id.clone(), quantity: reward.quantity.into() }
}
