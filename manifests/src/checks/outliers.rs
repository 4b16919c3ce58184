//! Finds figures that look like a slipped decimal point, or three zeros too many.

use std::collections::{HashMap, HashSet};

use rust_decimal::Decimal;

use super::Step;
use crate::kinds::Spec;
use crate::{Finding, Kind, Manifest, Money};

const MULTIPLIER: &str = "times the XP";

/// A price or a quantity.
struct Figure<'a> {
    path: String,
    /// An item's id, a currency or the name of a measure.
    unit: &'a str,
    value: Decimal,
}

impl<'a> Figure<'a> {
    /// Figures are peers when they stand in the same field of the same kind, in the same unit.
    fn role(&self, kind: Kind) -> Role<'a> {
        (Some((kind, self.path.replace(|c: char| c.is_ascii_digit(), ""))), self.unit)
    }
}

/// What makes figures comparable: the kind and field, and the unit. With no kind and field, it
/// covers every figure in the unit.
type Role<'a> = (Option<(Kind, String)>, &'a str);

/// Judges only the figures that the change writes, so that a risk has to be accepted only once.
pub(super) fn outliers(step: &Step) -> Vec<Finding> {
    let mut changed = Vec::new();
    for manifest in step.written() {
        let old = step
            .before
            .get(&manifest.reference)
            .map(|earlier| figures(earlier, |_| true))
            .unwrap_or_default();
        let old: HashMap<_, _> =
            old.iter().map(|figure| ((&figure.path, figure.unit), figure.value)).collect();
        for figure in figures(manifest, |_| true) {
            let was = old.get(&(&figure.path, figure.unit)).copied();
            changed.extend((was != Some(figure.value)).then_some((manifest, figure, was)));
        }
    }
    let peers = peers(step, &changed.iter().map(|(_, figure, _)| figure.unit).collect());
    let findings = changed.iter().filter_map(|(manifest, figure, was)| {
        let Figure { path, unit, value } = figure;
        let alike = &peers[&figure.role(manifest.kind())];
        let (usual, whose) = match *was { Some(was) if is_far(*value, was) => (was, "it was"), _ => (unlike_peers(*value, alike, &peers[&(None, *unit)])?, "others like it are"), };
        let message = format!("this is {value} {unit}, where {whose} {usual}; check its zeros, or accept this with a reason");
        Some(Finding::risk("outlier", path, message).about(&manifest.reference))
    });
    findings.collect()
}

fn is_far(value: Decimal, usual: Decimal) -> bool {
    !usual.is_zero() && (value >= usual * Decimal::TEN || value * Decimal::TEN <= usual)
}

/// Every figure in these units, sorted, by role. Zeros are left out, since what is free sets no
/// price for the rest.
fn peers<'a>(step: &Step<'a>, units: &HashSet<&str>) -> HashMap<Role<'a>, Vec<Decimal>> {
    let mut peers: HashMap<_, Vec<_>> = HashMap::new();
    for manifest in step.after.manifests().take_while(|_| !units.is_empty()) {
        for figure in figures(manifest, |unit| units.contains(unit)) {
            for role in [figure.role(manifest.kind()), (None, figure.unit)] {
                peers
                    .entry(role)
                    .or_default()
                    .extend(Some(figure.value).filter(|value| !value.is_zero()));
            }
        }
    }
    // An event with no bonus has a multiplier of 1.
    peers.entry((None, MULTIPLIER)).or_default().push(Decimal::ONE);
    peers.values_mut().for_each(|values| values.sort_unstable());
    peers
}

/// The usual figure, if `value` is far from it. Both lists include `value`. With two or more others
/// in its role, their median is the usual figure. With fewer, only the largest figure in the unit
/// can stand out.
fn unlike_peers(value: Decimal, alike: &[Decimal], in_unit: &[Decimal]) -> Option<Decimal> {
    let usual = match (alike, in_unit) {
        _ if value.is_zero() => return None,
        ([_, _, _, ..], _) => {
            // The median of the others. If two are in the middle, take the one nearer to `value`.
            let others = alike.len() - 1;
            if value > alike[others / 2] { alike[others / 2] } else { alike[(others - 1) / 2 + 1] }
        }
        (_, [.., _, next, largest]) if *largest == value => *next,
        (_, [other, largest]) if *largest == value && value >= other * Decimal::ONE_HUNDRED => {
            *other
        }
        _ => return None,
    };
    is_far(value, usual).then_some(usual)
}

/// Those of the manifest's figures that are in a `wanted` unit.
fn figures(manifest: &Manifest, wanted: impl Fn(&str) -> bool) -> Vec<Figure<'_>> {
    fn price<'a>(path: &str, money: &'a Money) -> Figure<'a> {
        Figure {
            path: format!("{path}/amount"),
            unit: money.currency.as_str(),
            value: money.amount.0,
        }
    }
    let measure = |field: &str, unit| {
        let value = wanted(unit)
            .then(|| manifest.json()["spec"][field].as_number())??
            .to_string()
            .parse()
            .ok()?;
        Some(Figure { path: format!("/spec/{field}"), unit, value })
    };
    let quantities =
        manifest.links().iter().filter(|link| wanted(link.target.id.as_str())).filter_map(|link| {
            let path = format!("{}/quantity", link.path.strip_suffix("/item")?);
            let quantity =
                manifest.json().pointer(&path).and_then(|quantity| quantity.as_u64()).unwrap_or(1);
            Some(Figure { path, unit: link.target.id.as_str(), value: quantity.into() })
        });
    let mut figures: Vec<_> = quantities.collect();
    match manifest.spec() {
        Spec::BattlePass(pass) => {
            figures.extend(pass.price.as_ref().map(|money| price("/spec/price", money)));
            figures.extend(measure("xpPerTier", "XP a tier"));
        }
        Spec::Challenge(_) => figures.extend(measure("xp", "XP")),
        Spec::Dlc(dlc) => {
            figures.extend(dlc.price.as_ref().map(|money| price("/spec/price", money)));
        }
        Spec::Event(_) => figures.extend(measure("xpMultiplier", MULTIPLIER)),
        Spec::Offer(offer) => {
            let prices = offer.prices.iter().enumerate();
            figures.extend(
                prices.map(|(index, money)| price(&format!("/spec/prices/{index}"), money)),
            );
        }
        _ => {}
    }
    figures.retain(|figure| wanted(figure.unit));
    figures
}
