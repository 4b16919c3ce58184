//! Finds regional prices that look like a slipped decimal point.
//!
//! A region may well pay a third of the plain price, in a currency whose figures are a hundred times as
//! large. So a regional price is not compared with others as a figure. What counts is its ratio to the
//! plain price of the same manifest.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::Step;
use super::overridden::Shift;
use crate::catalogue::Lookup;
use crate::kinds::{Pricing, RegionalPrice};
use crate::{Catalogue, Currency, Finding, Manifest, Money};

/// How many manifests are read to learn a currency's usual ratio.
const MOST_PEERS: usize = 25;

/// A price this many times the usual, or this small a part of it, has slipped. One place makes it ten,
/// and prices that are meant differ by up to three.
const FAR: u8 = 5;

/// Judges only the prices that the change writes, so that a risk has to be accepted only once.
pub(super) fn slipped(step: &Step) -> Vec<Finding> {
    let mut ratios = Ratios::of(step.before, Some(step.after));
    let findings = step.written().flat_map(|manifest| {
        in_an_edit(step.before.get(&manifest.reference), manifest, &mut ratios)
    });
    findings.collect()
}

/// A discount lowers plain and regional prices alike, so it leaves their ratios as they are.
pub(super) fn slipped_by_an_override(shift: &Shift) -> Vec<Finding> {
    in_an_edit(Some(shift.old), shift.new, &mut Ratios::of(&shift.overrides.catalogue, None))
}

fn in_an_edit(old: Option<&Manifest>, new: &Manifest, ratios: &mut Ratios) -> Vec<Finding> {
    let Some(pricing) = Pricing::of(new) else { return Vec::new() };
    let old = old.and_then(Pricing::of);
    let findings = pricing.regional.iter().enumerate().filter_map(|(index, price)| {
        let was = old.and_then(|old| Some((old, counterpart(price, old)?)));
        if was.is_some_and(|(_, was)| was.amount == price.amount) {
            return None;
        }
        let why = match (base_of(price, pricing), was) {
            (None, Some((_, was))) => {
                is_far(price.amount.0, was.amount.0).then(|| format!("it was {}", was.amount))?
            }
            (base, _) => {
                // With no plain price, the first regional one stands for it.
                let first = || pricing.regional.first().filter(|_| index > 0);
                let base = base.cloned().or_else(|| first().map(RegionalPrice::money))?;
                // A ratio that is published has been reviewed, however unusual it is.
                let own = was.and_then(|(old, was)| ratio_in(was, old, &base.currency));
                let own = own.map(|ratio| Usual { ratio, going_by: "its published prices" });
                let Usual { ratio, going_by } =
                    own.or_else(|| ratios.usual(&base.currency, &price.currency))?;
                let usual = base.amount.0.checked_mul(ratio)?;
                let about = usual.round_sf(2)?.normalize();
                is_far(price.amount.0, usual)
                    .then(|| format!("{base} suggests about {about}, going by {going_by}"))?
            }
        };
        let message = format!(
            "this is {} for {}, where {why}; check its zeros, or accept this with a reason",
            price.money(),
            price.market()
        );
        let path = format!("/spec/regionalPrices/{index}/amount");
        Some(Finding::risk("outlier", path, message).about(&new.reference))
    });
    findings.collect()
}

/// The price in `other` for the same region, store and currency.
fn counterpart<'a>(price: &RegionalPrice, other: Pricing<'a>) -> Option<&'a RegionalPrice> {
    other.regional.iter().find(|own| {
        own.currency == price.currency
            && own.applies_in(price.market())
            && price.applies_in(own.market())
    })
}

/// The plain price that a regional one is judged by: that in its own currency, or else the first.
fn base_of<'a>(price: &RegionalPrice, pricing: Pricing<'a>) -> Option<&'a Money> {
    let same = pricing.plain.iter().find(|plain| plain.currency == price.currency);
    same.or(pricing.plain.first())
}

fn ratio_in(price: &RegionalPrice, pricing: Pricing, base: &Currency) -> Option<Decimal> {
    let base = pricing.plain.iter().find(|plain| plain.currency == *base)?;
    price.amount.0.checked_div(base.amount.0).filter(|ratio| !ratio.is_zero())
}

fn is_far(value: Decimal, usual: Decimal) -> bool {
    let far = |figure: Decimal| figure.saturating_mul(FAR.into());
    !usual.is_zero() && (value >= far(usual) || far(value) <= usual)
}

/// What a regional price usually is for one unit of the plain price.
#[derive(Clone, Copy)]
struct Usual {
    ratio: Decimal,
    /// Where the ratio comes from, so that a reviewer knows how far to trust it.
    going_by: &'static str,
}

/// The usual ratios, by their two currencies.
struct Ratios<'a> {
    published: &'a Catalogue,
    /// With the change. Its prices count last, since a whole column of a sheet can slip together.
    proposed: Option<&'a Catalogue>,
    known: BTreeMap<(Currency, Currency), Option<Usual>>,
}

impl<'a> Ratios<'a> {
    fn of(published: &'a Catalogue, proposed: Option<&'a Catalogue>) -> Self {
        Self { published, proposed, known: BTreeMap::new() }
    }

    fn usual(&mut self, base: &Currency, currency: &Currency) -> Option<Usual> {
        let Self { published, proposed, .. } = *self;
        *self.known.entry((base.clone(), currency.clone())).or_insert_with(|| {
            let among = |catalogue: &Catalogue| {
                let ratio = median_ratio(catalogue, base, currency)?;
                Some(Usual { ratio, going_by: "this game's other prices" })
            };
            let estimated = || {
                let ratio = rough_ratio(base, currency)?;
                Some(Usual { ratio, going_by: "a rough estimate of what games charge" })
            };
            among(published).or_else(estimated).or_else(|| among(proposed?))
        })
    }
}

/// None with fewer than three prices to go by.
fn median_ratio(catalogue: &Catalogue, base: &Currency, currency: &Currency) -> Option<Decimal> {
    let peers = catalogue.look_up(Lookup::PricedRegionallyIn(currency.clone())).take(MOST_PEERS);
    let mut ratios = Vec::new();
    for pricing in peers.filter_map(Pricing::of) {
        let own = pricing.regional.iter().filter(|price| price.currency == *currency);
        ratios.extend(own.filter_map(|price| ratio_in(price, pricing, base)));
    }
    ratios.sort_unstable();
    ratios.get(ratios.len() / 2).copied().filter(|_| ratios.len() >= 3)
}

fn rough_ratio(base: &Currency, currency: &Currency) -> Option<Decimal> {
    if base == currency {
        // A region that pays in the plain currency is mostly a cheaper one.
        return Some(Decimal::new(7, 1));
    }
    tenths_for_a_dollar(currency)?.checked_div(tenths_for_a_dollar(base)?)
}

/// Roughly what games ask in a currency for what costs one US dollar, in tenths. These are not exchange
/// rates, and need only be right within a factor of two. Currencies that lose value fast are left out.
fn tenths_for_a_dollar(currency: &Currency) -> Option<Decimal> {
    let tenths: u32 = match currency.as_str() {
        "KWD" => 3,
        "GBP" => 9,
        "CHF" | "EUR" | "USD" => 10,
        "AUD" | "CAD" | "NZD" | "SGD" => 14,
        "AED" | "BRL" | "ILS" | "MYR" | "PEN" | "PLN" | "QAR" | "RON" | "SAR" => 35,
        "CNY" | "DKK" | "HKD" => 60,
        "MXN" | "NOK" | "SEK" | "ZAR" => 120,
        "CZK" | "THB" | "TWD" | "UAH" => 240,
        "INR" | "PHP" => 500,
        "JPY" => 1_300,
        "HUF" | "KZT" => 3_500,
        "CLP" => 7_000,
        "KRW" => 12_000,
        "COP" => 30_000,
        "IDR" => 100_000,
        "VND" => 160_000,
        _ => return None,
    };
    Some(tenths.into())
}
