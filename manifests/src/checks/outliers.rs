//! Finds figures that look like a slipped decimal point, or three zeros too many.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use rust_decimal::Decimal;

use super::overridden::Version;
use super::{Step, giveaways};
use crate::catalogue::figures::{Figure, MULTIPLIER, Role, Value, figures};
use crate::{Catalogue, Finding, Manifest};

pub(super) const CODE: &str = "outlier";

/// Judges only the figures that the change writes, so that a risk has to be accepted only once.
pub(super) fn outliers(step: &Step) -> Vec<Finding> {
    let peers = AllPeers::of(step.after);
    let findings = step.written().flat_map(|manifest| {
        let contrast = |figure: &Figure| peers.contrast(figure, manifest, None);
        in_an_edit(step.before.get(&manifest.reference), manifest, contrast)
    });
    findings.collect()
}

/// Judges a patch as an edit. A discount is meant to stand out among its peers, so the price after it
/// is compared only with the plain price.
pub(super) fn in_a_version(version: &Version, peers: &AllPeers) -> Vec<Finding> {
    let plain = &version.of.plain;
    let contrast = |figure: &Figure| peers.contrast(figure, plain, Some(figure.value));
    let mut findings = in_an_edit(Some(plain), &version.patched, contrast);
    let mut discounted = in_an_edit(Some(plain), &version.manifest, |_| None);
    discounted.retain(|own| findings.iter().all(|patched| patched.path != own.path));
    findings.append(&mut discounted);
    findings
}

/// The figures of `new` that are far from what they were, or else have a `contrast` in the catalogue.
fn in_an_edit(
    old: Option<&Manifest>,
    new: &Manifest,
    contrast: impl Fn(&Figure) -> Option<String>,
) -> Vec<Finding> {
    let as_it_was = |old| figures(old).into_iter().map(|own| (place(&own), own.value));
    let old: HashMap<_, _> = old.into_iter().flat_map(as_it_was).collect();
    let findings = figures(new).into_iter().filter_map(|figure| {
        let contrast = match old.get(&place(&figure)).copied() {
            Some(was) if was == figure.value => return None,
            Some(was) if is_far(figure.value, was) => format!("it was {was}"),
            _ => contrast(&figure)?,
        };
        let Figure { path, unit, value } = figure;
        let message = format!(
            "this is {value} {unit}, where {contrast}; check its zeros, or accept this with a reason"
        );
        Some(Finding::risk(CODE, path, message).about(&new.reference))
    });
    findings.collect()
}

/// What makes a figure the same one after an edit. A list has one price for each currency, wherever in
/// the list that stands.
fn place<'a>(figure: &Figure<'a>) -> (String, &'a str) {
    let is_a_price = figure.path.starts_with("/spec/prices/");
    (if is_a_price { "/spec/prices".into() } else { figure.path.clone() }, figure.unit)
}

/// A catalogue's figures in each role, listed when they are first needed.
pub(super) struct AllPeers<'a> {
    catalogue: &'a Catalogue,
    by_role: RefCell<BTreeMap<Role, Peers>>,
}

impl<'a> AllPeers<'a> {
    pub fn of(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, by_role: RefCell::default() }
    }

    /// What this figure of `manifest` stands out against, as a clause that follows "where".
    fn contrast(
        &self,
        figure: &Figure,
        manifest: &Manifest,
        uncounted: Option<Decimal>,
    ) -> Option<String> {
        let kind = manifest.kind();
        let totals = self.catalogue.totals();
        let quantity =
            u64::try_from(figure.value).ok().filter(|_| figure.path.ends_with("/quantity"));
        let excess = |quantity| giveaways::excess(kind, figure.unit, quantity, totals);
        quantity.and_then(excess).or_else(|| {
            let usual = self.usual_for(figure, manifest, uncounted)?;
            let is_modest =
                |quantity| giveaways::is_modest(kind, figure.unit, quantity, usual, totals);
            (!quantity.is_some_and(is_modest)).then(|| format!("others like it are {usual}"))
        })
    }

    /// The usual figure, if this one of `manifest` is far from it. `uncounted` is its value if the
    /// catalogue does not hold it.
    fn usual_for(
        &self,
        figure: &Figure,
        manifest: &Manifest,
        uncounted: Option<Decimal>,
    ) -> Option<Decimal> {
        let roles = [figure.role(manifest.kind()), Role::any_in(figure.unit)];
        let mut by_role = self.by_role.borrow_mut();
        for role in &roles {
            by_role.entry(role.clone()).or_insert_with(|| Peers::of(self.catalogue, role));
        }
        let [alike, in_unit] = roles.map(|role| Among { peers: &by_role[&role], uncounted });
        unlike_peers(figure.value, &alike, &in_unit)
    }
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

/// Some peers, with one more figure sorted in among them.
struct Among<'a> {
    peers: &'a Peers,
    uncounted: Option<Decimal>,
}

impl Among<'_> {
    fn count(&self) -> usize {
        self.peers.count() + usize::from(self.uncounted.is_some())
    }

    fn nth(&self, index: usize) -> Option<Decimal> {
        let Some(uncounted) = self.uncounted else { return self.peers.nth(index) };
        let at_most = self.peers.nth(index).map_or(uncounted, |above| above.min(uncounted));
        let below = index.checked_sub(1).and_then(|below| self.peers.nth(below));
        Some(below.map_or(at_most, |below| below.max(at_most)))
    }
}

/// The usual figure, if `value` is far from it. Both lists include `value`. With two or more others
/// in its role, their median is the usual figure. With fewer, only the largest figure in the unit
/// can stand out.
fn unlike_peers(value: Decimal, alike: &Among, in_unit: &Among) -> Option<Decimal> {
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
