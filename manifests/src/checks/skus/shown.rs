//! The prices that players are shown under each SKU, region by region.

use std::collections::BTreeSet;

use crate::kinds::{Market, Pricing};
use crate::{Id, Manifest, Money};

/// The regions that any of `manifests` prices apart, after `None`, which stands for all the others.
pub(super) fn regions_of<'a>(manifests: impl Iterator<Item = &'a Manifest>) -> Vec<Option<Id>> {
    let prices = manifests.filter_map(Pricing::of).flat_map(|pricing| pricing.regional);
    let regions: BTreeSet<_> = prices.map(|price| price.region.clone()).chain([None]).collect();
    regions.into_iter().collect()
}

/// The prices of `manifest` that a store charges under `sku` in `region`, one for each currency.
pub(super) fn prices_under(
    manifest: &Manifest,
    store: &str,
    sku: &str,
    region: Option<&Id>,
) -> Vec<Money> {
    let regions = &manifest.audience.regions;
    let is_sold_there = region.is_none_or(|own| regions.is_empty() || regions.contains(own));
    let Some(pricing) = Pricing::of(manifest).filter(|_| is_sold_there) else { return Vec::new() };
    let market = Market { region, store: Some(store) };
    let plain = pricing.plain.iter().map(|price| &price.currency);
    let currencies: BTreeSet<_> =
        plain.chain(pricing.regional.iter().map(|price| &price.currency)).collect();
    let under_it = currencies
        .into_iter()
        .filter(|currency| pricing.skus_in(market, Some(*currency)).iter().any(|own| own == sku));
    under_it.filter_map(|currency| pricing.price_in(market, Some(currency))).collect()
}

/// The words that follow "a player" in a finding about `region`.
pub(super) fn whereabouts(region: Option<&Id>) -> String {
    region.map(|region| format!(" in {region}")).unwrap_or_default()
}
