//! Prices that a store could not charge, or that some players would lose.

use super::overridden::{Overrides, Shift, Version};
use super::{Step, regional_prices};
use crate::kinds::{CharityDrive, Market, Pricing};
use crate::targeting::DISCOUNTED;
use crate::time::Span;
use crate::{Currency, Finding, Kind, Manifest, Money, counted, listed};

/// Each amount in a manifest that is paid exactly as written, with its path. A drive's `perUnit` is
/// left out, since it is a rate.
fn sums(manifest: &Manifest) -> Vec<(String, Money)> {
    let field = |name: &str, money: &Money| (format!("/spec/{name}"), money.clone());
    if let Some(drive) = manifest.spec_as::<CharityDrive>() {
        let minimum = drive.minimum.iter().map(|money| field("minimum", money));
        return minimum.chain(drive.cap.iter().map(|money| field("cap", money))).collect();
    }
    let Some(pricing) = Pricing::of(manifest) else { return Vec::new() };
    let plain = pricing.plain.iter().enumerate().map(|(index, money)| match manifest.kind() {
        Kind::Offer => field(&format!("prices/{index}"), money),
        _ => field("price", money),
    });
    let regional = pricing.regional.iter().enumerate();
    let regional =
        regional.map(|(index, price)| field(&format!("regionalPrices/{index}"), &price.money()));
    plain.chain(regional).collect()
}

/// Finds amounts with more decimal places than their currency has. One that is already published
/// passes, so that it never blocks an urgent edit beside it.
pub(super) fn finer_than_the_currency(step: &Step) -> Vec<Finding> {
    step.written()
        .flat_map(|manifest| too_fine(step.before.get(&manifest.reference), manifest))
        .collect()
}

fn too_fine(published: Option<&Manifest>, manifest: &Manifest) -> Vec<Finding> {
    let published = published.map(sums).unwrap_or_default();
    let findings = sums(manifest).into_iter().filter_map(|(path, money)| {
        let places = iso_currency::Currency::from_code(money.currency.as_str())?.exponent()?;
        if money.amount.0.normalize().scale() <= places.into()
            || published.iter().any(|(_, old)| *old == money)
        {
            return None;
        }
        let has = match places {
            0 => "no decimal places".into(),
            _ => counted(places, "decimal place"),
        };
        let message = format!("{} has {has}, so nobody can pay {money}; round it", money.currency);
        let finding = Finding::error("fractional-price", format!("{path}/amount"), message);
        Some(finding.about(&manifest.reference))
    });
    findings.collect()
}

pub(super) fn currency_dropped(step: &Step) -> Vec<Finding> {
    let mut findings = Vec::new();
    for manifest in step.written() {
        let Some(old) = step.before.get(&manifest.reference) else { continue };
        let lost = dropped(old, manifest);
        let is_to_come = || {
            step.after.is_always_available(manifest)
                || step.after.first_window(manifest, Span::after(step.now)).is_some()
        };
        if !lost.is_empty() && is_to_come() {
            findings.extend(lost);
        }
    }
    findings
}

/// A price may go if its players are left with another in the same currency.
fn dropped(old: &Manifest, new: &Manifest) -> Vec<Finding> {
    let Some((had, has)) = Pricing::of(old).zip(Pricing::of(new)) else { return Vec::new() };
    let is_lost =
        |market: Market, currency: &Currency| has.price_in(market, Some(currency)).is_none();
    let plain = had.plain.iter().filter(|price| is_lost(Market::default(), &price.currency));
    let plain: Vec<_> = plain.map(|price| price.currency.to_string()).collect();
    let regional = had.regional.iter().filter(|price| is_lost(price.market(), &price.currency));
    let regional: Vec<_> =
        regional.map(|price| format!("{} for {}", price.currency, price.market())).collect();
    let plain_path = if new.kind() == Kind::Offer { "/spec/prices" } else { "/spec/price" };
    let lost = [(plain_path, plain), ("/spec/regionalPrices", regional)].into_iter();
    let findings = lost.filter(|(_, prices)| !prices.is_empty()).map(|(path, prices)| {
        let message = format!(
            "this loses its price in {}, so players who pay in that could not buy it; keep the \
             price, or accept this with a reason",
            listed(prices, "and")
        );
        Finding::risk("currency-dropped", path, message).about(&new.reference)
    });
    findings.collect()
}

/// The checks of an edit's prices, for an override.
pub(super) fn shifted(shift: &Shift) -> Vec<Finding> {
    let mut findings = too_fine(Some(shift.old), shift.new);
    let lost = dropped(shift.old, shift.new);
    if !lost.is_empty() && shift.is_seen() {
        findings.extend(lost);
    }
    findings.extend(regional_prices::slipped_by_an_override(shift));
    findings
}

pub(super) fn nothing_to_discount(version: &Version, _: &Overrides) -> Vec<Finding> {
    let [layer] = &version.of.layers[..] else { return Vec::new() };
    let spec = &version.patched.json()["spec"];
    let is_priced = DISCOUNTED.iter().any(|field| {
        spec[field].is_object() || spec[field].as_array().is_some_and(|prices| !prices.is_empty())
    });
    let findings = layer.discount().filter(|_| !is_priced).map(|part| {
        let path = part.path_of(&version.manifest.reference);
        let message = "there is no price or cost to lower; take it out of the targets";
        Finding::warning("nothing-to-discount", path, message).about(&layer.source.reference)
    });
    findings.into_iter().collect()
}
