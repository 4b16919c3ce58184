//! Runs the checks on what overrides and variants make of their targets.
//!
//! An override, or one variant of an experiment, is a [`Layer`]. The layers on a manifest that can
//! apply together form a [`Combination`], and what that gives is a [`Version`]. Any layer can be
//! stopped, so each smaller combination is judged too. A fault counts against the smallest
//! combination that has it, and its finding points at the field of an override.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{OF_VALUES, Scope, charity, configs, prices, references, shop, skus};
use crate::kinds::{Offer, Pricing};
use crate::{Finding, Manifest, counted, limits};

mod conflicts;
mod layer;
mod overrides;
mod shifts;
mod version;

pub(super) use conflicts::masked;
pub(super) use layer::Layer;
use layer::Part;
pub(super) use overrides::{Overrides, Stack};
pub(super) use shifts::{Shift, shifts};
pub(super) use version::{Combination, Version};

/// The largest discount, in percent, that is far from making its price an outlier.
const MILD_DISCOUNT: u8 = 80;

/// The checks for a version besides [`OF_VALUES`]. They find what, in plain manifests, is found from
/// the other side of a reference or only when it is written.
const OF_VERSIONS: &[fn(&Version, &Overrides) -> Vec<Finding>] = &[
    charity::cause_missed,
    configs::unfit,
    prices::nothing_to_discount,
    references::features_withdrawn,
    shop::made_exclusive,
];

/// What is wrong with the overridden results in a catalogue as it stands.
pub(super) fn faults(scope: Scope) -> Vec<Finding> {
    let overrides = scope.overrides;
    let faults = judge(scope, |combination| match combination.version(overrides) {
        Err(unreadable) => unreadable,
        Ok(version) => {
            let of_values = OF_VALUES.iter().flat_map(|check| check(scope.only(&version)));
            let of_versions = OF_VERSIONS.iter().flat_map(|check| check(&version, overrides));
            of_values.chain(of_versions).collect()
        }
    });
    let mut findings = Vec::new();
    for (combination, own) in faults {
        findings.extend(own.into_iter().map(|finding| combination.blame(finding, overrides)));
    }
    findings.extend(conflicts::clashes(scope));
    findings.extend(conflicts::masked_variants(scope));
    findings.extend(conflicts::too_many(scope));
    findings.extend(skus::at_two_prices_when_overridden(scope));
    findings
}

/// Runs `check` on each combination in `scope`. Gives those with findings that neither the plain
/// manifest nor a smaller combination has, and those findings.
fn judge(
    scope: Scope,
    check: impl Fn(&Combination) -> Vec<Finding>,
) -> Vec<(Combination, Vec<Finding>)> {
    let mut faulty = Vec::new();
    for (target, stack) in scope.overridden() {
        let mut found: HashMap<Vec<usize>, Vec<Finding>> = HashMap::new();
        let mut findings_of = |places: &[usize]| {
            let known = found.entry(places.to_vec());
            known.or_insert_with(|| check(&stack.combination(target, places))).clone()
        };
        for places in stack.combinations.iter().flatten() {
            if scope.overrides.budget.is_spent() {
                return faulty;
            }
            let layers = || places.iter().map(|place| &*stack.layers[*place]);
            if !scope.judges(target, layers()) || layers().any(|layer| is_harmless(layer, target)) {
                continue;
            }
            let mut own = findings_of(places);
            for left_out in 0..places.len() {
                if !own.is_empty() {
                    let smaller = [&places[..left_out], &places[left_out + 1..]].concat();
                    drop_repeats(&mut own, &findings_of(&smaller));
                }
            }
            if !own.is_empty() {
                faulty.push((stack.combination(target, places), own));
            }
        }
    }
    faulty
}

/// Whether `layer` is an ordinary discount on an offer, which no check of its values can fault. There
/// may be a hundred of them to come on each of thousands of offers.
fn is_harmless(layer: &Layer, target: &Manifest) -> bool {
    let is_mild =
        |part: &Part| part.alteration.percent_off.is_some_and(|off| off.0 <= MILD_DISCOUNT.into());
    let is_priced = |offer: &Offer| Pricing::of_offer(offer).has_a_price() || offer.cost.is_some();
    target.spec_as::<Offer>().is_some_and(is_priced)
        && layer.patches().next().is_none()
        && layer.discount().is_some_and(is_mild)
}

/// Drops the findings that are among `known`. Their messages count, since those hold the values.
fn drop_repeats(findings: &mut Vec<Finding>, known: &[Finding]) {
    let known: HashSet<_> = known.iter().map(|old| (&old.path[..], &old.message[..])).collect();
    findings.retain(|new| !known.contains(&(&new.path[..], &new.message[..])));
}

/// Keeps one finding of each code for each field of an override, however many targets it fails in.
/// The last related manifest of each of `findings` must be its target.
pub(super) fn merged(findings: Vec<Finding>) -> Vec<Finding> {
    let mut by_field: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let field = (finding.reference.clone(), finding.code.clone(), finding.path.clone());
        by_field.entry(field).or_default().push(finding);
    }
    let merged = by_field.into_values().filter_map(|alike| {
        let targets: HashSet<_> = alike.iter().map(|finding| finding.related.last()).collect();
        let mut first = alike.first()?.clone();
        if targets.len() > 1 {
            first.message +=
                &format!(" (and likewise in {})", counted(targets.len() - 1, "other target"));
        }
        Some(first)
    });
    merged.collect()
}

/// An error if the budget ran out, so that what went unchecked cannot be published.
pub(super) fn too_costly(overrides: &Overrides) -> Option<Finding> {
    let message = format!(
        "checking all that the overrides make of their targets takes more than {} steps; change \
         fewer at once, or let fewer overrides apply together",
        limits::CHECK_STEPS
    );
    overrides.budget.is_spent().then(|| Finding::error(Finding::TOO_COSTLY, "", message))
}
