//! Finds figures that look like a slipped decimal point, or three zeros too many.

use std::collections::{BTreeMap, HashMap};

use rust_decimal::Decimal;

use super::Step;
use crate::catalogue::figures::{Figure, MULTIPLIER, Role, Value, figures};
use crate::{Catalogue, Finding};

/// Judges only the figures that the change writes, so that a risk has to be accepted only once.
pub(super) fn outliers(step: &Step) -> Vec<Finding> {
    let mut peers = BTreeMap::new();
    let mut findings = Vec::new();
    for manifest in step.written() {
        let old = step.before.get(&manifest.reference).map(figures).unwrap_or_default();
        let old: HashMap<_, _> =
            old.iter().map(|figure| ((figure.path.as_str(), figure.unit), figure.value)).collect();
        for figure in figures(manifest) {
            let was = old.get(&(figure.path.as_str(), figure.unit)).copied();
            let roles = [figure.role(manifest.kind()), Role::any_in(figure.unit)];
            let Figure { path, unit, value } = figure;
            let (usual, whose) = match was {
                Some(was) if was == value => continue,
                Some(was) if is_far(value, was) => (was, "it was"),
                _ => {
                    for role in &roles {
                        peers.entry(role.clone()).or_insert_with(|| Peers::of(step.after, role));
                    }
                    let [alike, in_unit] = roles.map(|role| &peers[&role]);
                    let Some(usual) = unlike_peers(value, alike, in_unit) else { continue };
                    (usual, "others like it are")
                }
            };
            let message = format!(
                "this is {value} {unit}, where {whose} {usual}; check its zeros, or accept this with a reason"
            );
            findings.push(Finding::risk("outlier", path, message).about(&manifest.reference));
        }
    }
    findings
}

fn is_far(value: Decimal, usual: Decimal) -> bool {
    let tenfold = |figure: Decimal| figure.saturating_mul(Decimal::TEN);
    !usual.is_zero() && (value >= tenfold(usual) || tenfold(value) <= usual)
}

/// The figures in one role, as a sorted list in which equal ones are counted and not repeated.
struct Peers {
    /// Each value, lowest first, with how many figures there are up to and including it.
    running_counts: Vec<(Decimal, usize)>,
}

impl Peers {
    fn of(catalogue: &Catalogue, role: &Role) -> Self {
        let counted = catalogue.totals().figures_in(role).map(|(value, count)| (*value, *count));
        let mut counts: Vec<_> = counted.collect();
        // An event with no bonus has a multiplier of 1.
        if *role == Role::any_in(MULTIPLIER) {
            counts.push((Value::of(Decimal::ONE), 1));
            counts.sort_unstable();
        }
        let running_counts = counts.into_iter().scan(0, |so_far, (value, count)| {
            *so_far += count;
            Some((value.amount, *so_far))
        });
        Self { running_counts: running_counts.collect() }
    }

    fn count(&self) -> usize {
        self.running_counts.last().map_or(0, |(_, so_far)| *so_far)
    }

    /// The figure that has `index` others before it.
    fn nth(&self, index: usize) -> Option<Decimal> {
        let place = self.running_counts.partition_point(|(_, so_far)| *so_far <= index);
        self.running_counts.get(place).map(|(value, _)| *value)
    }
}

/// The usual figure, if `value` is far from it. Both lists include `value`. With two or more others
/// in its role, their median is the usual figure. With fewer, only the largest figure in the unit
/// can stand out.
fn unlike_peers(value: Decimal, alike: &Peers, in_unit: &Peers) -> Option<Decimal> {
    if value.is_zero() {
        return None;
    }
    let usual = if alike.count() >= 3 {
        // The median of the others. If two are in the middle, take the one nearer to `value`.
        let others = alike.count() - 1;
        let middle = alike.nth(others / 2)?;
        if value > middle { middle } else { alike.nth((others - 1) / 2 + 1)? }
    } else {
        let next = in_unit.nth(in_unit.count().checked_sub(2)?)?;
        let is_largest = in_unit.nth(in_unit.count() - 1)? == value;
        // One other figure says little, so it takes a wider gap.
        let is_telling = in_unit.count() > 2 || value >= next.saturating_mul(Decimal::ONE_HUNDRED);
        (is_largest && is_telling).then_some(next)?
    };
    is_far(value, usual).then_some(usual)
}
