//! Alters prices and in-game costs, in exact decimals.

use std::collections::BTreeSet;
use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::Value;

use super::{BulkPlan, Rewritten};
use crate::bulk::{Priced, PricedIn, Repricing};
use crate::kinds::{Pricing, prices_in};
use crate::targeting::decimal_places;
use crate::{Amount, Currency, Figure, Finding, Id, Manifest, listed};

/// The largest rise, in percent. More is taken for a slip.
const STEEPEST: i64 = 1000;

/// An ending may take a price this far from the exact result, in percent. One that is further off does
/// not suit the price, as 80 does not suit 4.99.
const FARTHEST_ROUNDING: i64 = 25;

#[derive(Clone, Copy)]
enum Operation {
    Multiply(Decimal),
    Add(Decimal),
    Set(Decimal),
}

/// One price or cost of a spec.
struct Price<'a> {
    /// Where it is, from the spec.
    path: String,
    /// Its currency, or the item that a cost is paid in.
    unit: &'a str,
    amount: Decimal,
    is_money: bool,
}

pub fn reprice(selected: &[&Manifest], wanted: &Repricing) -> Result<BulkPlan, Finding> {
    let operation = operation(wanted)?;
    if !matches!(operation, Operation::Multiply(_)) {
        require_one_unit(selected, wanted)?;
    }
    Ok(BulkPlan::of_each(selected, |manifest| repriced(manifest, wanted, operation)))
}

/// What a repricing of `selected` can be narrowed to.
pub fn priced_in<'a>(selected: impl Iterator<Item = &'a Manifest>) -> PricedIn {
    fn named<T: FromStr>(text: &Value) -> Option<T> {
        text.as_str()?.parse().ok()
    }
    let mut found = PricedIn::default();
    for spec in selected.map(|manifest| &manifest.json()["spec"]) {
        for (_, price) in prices_in(spec) {
            found.currencies.extend(named::<Currency>(&price["currency"]));
            found.regions.extend(named::<Id>(&price["region"]));
        }
        found.items.extend(named::<Id>(&spec["cost"]["item"]));
    }
    found
}

fn operation(wanted: &Repricing) -> Result<Operation, Finding> {
    match (wanted.percent, wanted.amount, wanted.to) {
        (Some(Figure(percent)), None, None) => {
            if percent <= -Decimal::ONE_HUNDRED || percent > Decimal::from(STEEPEST) {
                let message = format!("take off less than 100%, or add up to {STEEPEST}%");
                return Err(Finding::invalid("/percent", message));
            }
            Ok(Operation::Multiply(Decimal::ONE + percent / Decimal::ONE_HUNDRED))
        }
        (None, Some(Figure(amount)), None) => Ok(Operation::Add(amount)),
        (None, None, Some(_)) if wanted.ending.is_some() => {
            Err(Finding::invalid("/ending", "a price that is given is not rounded; remove ending"))
        }
        (None, None, Some(Amount(price))) => Ok(Operation::Set(price)),
        _ => Err(Finding::invalid("", "give one of percent, amount and to")),
    }
}

/// One more is a little in yen and a lot in dinars, so an amount is for one currency.
fn require_one_unit(selected: &[&Manifest], wanted: &Repricing) -> Result<(), Finding> {
    let prices = selected.iter().flat_map(|manifest| chosen_prices(manifest, wanted));
    let units: BTreeSet<_> = prices.map(|price| price.unit).collect();
    if units.len() <= 1 {
        return Ok(());
    }
    let units = listed(units.into_iter().take(30), "and");
    let path = if wanted.of == Priced::Costs { "/items" } else { "/currencies" };
    Err(Finding::invalid(path, format!("an amount is in one currency; choose among {units}")))
}

fn chosen_prices<'a>(manifest: &'a Manifest, wanted: &Repricing) -> Vec<Price<'a>> {
    let spec = &manifest.json()["spec"];
    let money = |(path, price): (String, &'a Value)| {
        let unit = price["currency"].as_str()?;
        let Amount(amount) = price["amount"].as_str()?.parse().ok()?;
        let in_currency = wanted.currencies.is_empty()
            || wanted.currencies.iter().any(|currency| currency.as_str() == unit);
        let in_region = wanted.regions.is_empty()
            || wanted.regions.iter().any(|region| price["region"] == region.as_str());
        (in_currency && in_region).then_some(Price { path, unit, amount, is_money: true })
    };
    let cost = || {
        let unit = spec["cost"]["item"].as_str()?;
        let amount = spec["cost"]["quantity"].as_u64().unwrap_or(1).into();
        let is_chosen =
            wanted.items.is_empty() || wanted.items.iter().any(|item| item.as_str() == unit);
        is_chosen.then(|| Price { path: "/cost".into(), unit, amount, is_money: false })
    };
    let mut prices = Vec::new();
    if wanted.of != Priced::Costs {
        prices.extend(prices_in(spec).into_iter().filter_map(money));
    }
    if wanted.of != Priced::Money {
        prices.extend(cost());
    }
    prices
}

fn repriced(manifest: &Manifest, wanted: &Repricing, operation: Operation) -> Rewritten {
    let prices = chosen_prices(manifest, wanted);
    if prices.is_empty() {
        return Err(why_unpriced(manifest, wanted).into());
    }
    let mut edited = manifest.json().clone();
    let mut unmoved = BTreeSet::new();
    for price in &prices {
        let amount = new_amount(price, operation, wanted.ending)?;
        let Some(written) = edited["spec"].pointer_mut(&price.path) else { continue };
        if amount == price.amount {
            unmoved.extend((!amount.is_zero()).then_some(price.unit));
        } else if price.is_money {
            written["amount"] = format!("{amount:.*}", price.places() as usize).into();
        } else {
            let quantity = u32::try_from(amount).map_err(|_| "Its cost would be too large.")?;
            written["quantity"] = quantity.into();
        }
    }
    if matches!(operation, Operation::Set(_)) {
        unmoved.clear();
    } else if edited == *manifest.json() {
        return Err("It is free, or rounding leaves its price as it is.".into());
    }
    let mut notes = Vec::new();
    if !unmoved.is_empty() {
        notes.push(format!("Rounding leaves a price in {} as it is.", listed(unmoved, "and")));
    }
    let has_skus = Pricing::of(manifest).is_some_and(|pricing| !pricing.all_skus().is_empty());
    if has_skus && prices.iter().any(|price| price.is_money) {
        notes.push("It has store SKUs, so set the new price in those stores too.".into());
    }
    Ok((edited, notes))
}

fn why_unpriced(manifest: &Manifest, wanted: &Repricing) -> &'static str {
    let has_any =
        |of| !chosen_prices(manifest, &Repricing { of, ..Repricing::default() }).is_empty();
    match wanted.of {
        _ if !has_any(Priced::Both) => "It has no price.",
        Priced::Money if !has_any(Priced::Money) => "It has only an in-game cost.",
        Priced::Costs if !has_any(Priced::Costs) => "It has no in-game cost.",
        _ => "It has no price in the chosen currencies or regions.",
    }
}

impl Price<'_> {
    /// The decimal places of its smallest unit.
    fn places(&self) -> u32 {
        if self.is_money { decimal_places(self.unit) } else { 0 }
    }

    fn can_be(&self, amount: Decimal) -> bool {
        amount.normalize().scale() <= self.places()
    }
}

fn new_amount(
    price: &Price,
    operation: Operation,
    ending: Option<Amount>,
) -> Result<Decimal, String> {
    let old = price.amount;
    let exact = match operation {
        Operation::Set(given) | Operation::Add(given) if !price.can_be(given) => {
            return Err(format!("{given} is finer than the smallest unit of {}.", price.unit));
        }
        Operation::Set(given) => return Ok(given),
        // What is free is so on purpose.
        _ if old.is_zero() => return Ok(old),
        Operation::Add(amount) => old + amount,
        Operation::Multiply(factor) => old * factor,
    };
    let is_near = |rounded: &Decimal| {
        (*rounded - exact).abs() * Decimal::ONE_HUNDRED <= exact * Decimal::from(FARTHEST_ROUNDING)
    };
    let ending = ending.filter(|Amount(ending)| price.can_be(*ending));
    let rounded = ending.map(|Amount(ending)| with_ending(exact, old, ending)).filter(is_near);
    let rounded = rounded.unwrap_or_else(|| {
        exact.round_dp_with_strategy(price.places(), RoundingStrategy::MidpointAwayFromZero)
    });
    if exact <= Decimal::ZERO || rounded <= Decimal::ZERO {
        return Err("Its price would fall to nothing, or below.".into());
    }
    Ok(rounded)
}

/// The price nearest to `exact` that has this ending, the lower of two that are as near. A cut never
/// gives a price above `old`, nor a rise one below it.
fn with_ending(exact: Decimal, old: Decimal, ending: Decimal) -> Decimal {
    let mut step = Decimal::ONE;
    while step <= ending {
        step *= Decimal::TEN;
    }
    let below = ((exact - ending) / step).floor() * step + ending;
    let above = if below == exact { below } else { below + step };
    let is_nearer_below = exact - below <= above - exact && below > Decimal::ZERO;
    match (exact < old, is_nearer_below) {
        (true, false) if above <= old => above,
        // No price with this ending is low enough.
        (true, _) if below <= Decimal::ZERO => old,
        (true, _) => below,
        (false, true) if below >= old => below,
        (false, _) => above,
    }
}
