//! The prices and SKUs of an offer, a pass or a DLC, and which of them apply to a player.

use std::cmp::Reverse;

use serde_json::Value;

use super::stores::is_same_store;
use super::{BattlePass, Dlc, Market, Offer, RegionalPrice, Skus, by_store_key, store_key};
use crate::{Currency, Kind, Link, Manifest, Money};

/// What something costs in money, wherever it is sold.
#[derive(Debug, Clone, Copy)]
pub struct Pricing<'a> {
    /// The prices for everyone: an offer's `prices`, or the `price` of a pass or a DLC.
    pub plain: &'a [Money],
    pub regional: &'a [RegionalPrice],
    pub skus: &'a Skus,
}

impl<'a> Pricing<'a> {
    /// None for a kind that is not sold.
    pub fn of(manifest: &'a Manifest) -> Option<Self> {
        let of_a_pass = || manifest.spec_as().map(Self::of_pass);
        let of_a_dlc = || manifest.spec_as().map(Self::of_dlc);
        manifest.spec_as().map(Self::of_offer).or_else(of_a_pass).or_else(of_a_dlc)
    }

    pub fn of_offer(offer: &'a Offer) -> Self {
        Self { plain: &offer.prices, regional: &offer.regional_prices, skus: &offer.skus }
    }

    pub fn of_pass(pass: &'a BattlePass) -> Self {
        Self { plain: pass.price.as_slice(), regional: &pass.regional_prices, skus: &pass.skus }
    }

    pub fn of_dlc(dlc: &'a Dlc) -> Self {
        Self { plain: dlc.price.as_slice(), regional: &dlc.regional_prices, skus: &dlc.skus }
    }

    pub fn has_a_price(self) -> bool {
        !self.plain.is_empty() || !self.regional.is_empty()
    }

    /// The most specific price in `market`. With no `currency`, the first listed wins a tie.
    pub fn price_in(self, market: Market, currency: Option<&Currency>) -> Option<Money> {
        let plain = || {
            let mut prices = self.plain.iter();
            prices.find(|price| currency.is_none_or(|wanted| price.currency == *wanted)).cloned()
        };
        self.regional_in(market, currency).map(RegionalPrice::money).or_else(plain)
    }

    /// The SKUs under which the market's store charges the price of [`Self::price_in`].
    pub fn skus_in(self, market: Market, currency: Option<&Currency>) -> &'a [String] {
        if let Some(own) = self.regional_in(market, currency).and_then(|price| price.sku.as_ref()) {
            return std::slice::from_ref(own);
        }
        let is_theirs = |store: &str| market.store.is_some_and(|own| is_same_store(own, store));
        let listed = self.skus.iter().find(|(store, skus)| is_theirs(store) && !skus.is_empty());
        listed.map_or(&[], |(_, skus)| skus.as_slice())
    }

    /// `skus` and those of the regional prices, with each store under its key.
    pub fn all_skus(self) -> Skus {
        let mut all = by_store_key(self.skus);
        for price in self.regional {
            let Some((store, sku)) = price.store.as_ref().zip(price.sku.as_ref()) else { continue };
            let listed = all.entry(store_key(store).into()).or_default();
            if !listed.contains(sku) {
                listed.push(sku.clone());
            }
        }
        all
    }

    fn regional_in(self, market: Market, currency: Option<&Currency>) -> Option<&'a RegionalPrice> {
        let applying = self.regional.iter().filter(|price| {
            price.applies_in(market) && currency.is_none_or(|wanted| price.currency == *wanted)
        });
        applying.min_by_key(|price| Reverse(price.specificity()))
    }
}

/// What a player gets for buying `manifest`: an offer's items, passes and DLC, a DLC's contents, or the
/// rewards of a pass's premium track.
pub fn goods(manifest: &Manifest) -> impl Iterator<Item = &Link> {
    let kind = manifest.kind();
    manifest.links().iter().filter(move |link| match kind {
        Kind::Offer => link.path.starts_with("/spec/") && link.path != "/spec/cost/item",
        Kind::Dlc => link.path.starts_with("/spec/contents/"),
        Kind::BattlePass => link.path.contains("/premium/"),
        _ => false,
    })
}

/// Every price in money in the JSON of a spec, plain ones first, each with its JSON Pointer from the
/// spec. Each has an `amount` and a `currency`, and a regional one has a `region`, a `store` or both.
pub fn prices_in(spec: &Value) -> Vec<(String, &Value)> {
    let mut prices = Vec::new();
    for field in ["prices", "price", "regionalPrices"] {
        match &spec[field] {
            Value::Array(listed) => {
                let listed = listed.iter().enumerate();
                prices.extend(listed.map(|(index, price)| (format!("/{field}/{index}"), price)));
            }
            price => prices.push((format!("/{field}"), price)),
        }
    }
    prices.retain(|(_, price)| price.is_object());
    prices
}

/// Visits each of [`prices_in`], to alter it.
pub fn visit_prices(spec: &mut Value, mut visit: impl FnMut(&mut Value)) {
    let paths: Vec<_> = prices_in(spec).into_iter().map(|(path, _)| path).collect();
    for path in paths {
        if let Some(price) = spec.pointer_mut(&path) {
            visit(price);
        }
    }
}

/// Takes the SKUs out of the JSON of a copy of an offer, a pass or a DLC, since its sales could not
/// be told from the original's. Says whether it had any.
pub fn remove_skus(spec: &mut Value) -> bool {
    let listed = spec.as_object_mut().and_then(|fields| fields.remove("skus"));
    let mut had_any = listed.is_some_and(|skus| skus.as_object().is_some_and(|by| !by.is_empty()));
    visit_prices(spec, |price| {
        had_any |= price.as_object_mut().and_then(|fields| fields.remove("sku")).is_some();
    });
    had_any
}
