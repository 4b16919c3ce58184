//! A charity gets what players were told that it would.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Datelike;
use rust_decimal::Decimal;

use super::overridden::{Overrides, Version};
use super::{Scope, Step};
use crate::catalogue::Lookup;
use crate::kinds::{Basis, Beneficiary, CharityDrive, Pricing, TieIn, goods, skus_lacking};
use crate::loot::Plan;
use crate::time::Span;
use crate::{Catalogue, Extent, Finding, Kind, Manifest, Money, Ref, counted, listed};

pub(super) fn cause_not_full(scope: Scope) -> Vec<Finding> {
    let catalogue = scope.catalogue;
    let plan = Plan { catalogue, now: scope.now };
    let mut findings = Vec::new();
    for (manifest, tie_in) in scope.of_kind::<TieIn>() {
        let Some((cause, drive)) = tie_in.drive.as_ref().and_then(|id| catalogue.find(id)) else {
            continue;
        };
        let finding = |what: String| {
            let message = format!(
                "a cause-led tie-in gives all of its proceeds, and {} {what}",
                cause.reference
            );
            Finding::error("cause-not-full", "/spec/drive", message)
                .about(&manifest.reference)
                .with(&cause.reference)
        };
        if drive.basis == Basis::PerUnit || drive.percent() < Decimal::ONE_HUNDRED {
            findings.push(finding("pledges a part; make it 100 percent".into()));
        }
        findings.extend(
            drive.cap.as_ref().map(|cap| finding(format!("stops at {cap}; remove its cap"))),
        );
        let sellers = tie_in.items.iter().flat_map(|item| sellers_of(&item.to_ref(), plan));
        let priced = sellers.filter_map(|seller| Some((&seller.reference, Pricing::of(seller)?)));
        for (seller, pricing) in priced.collect::<BTreeMap<_, _>>() {
            let missed: Vec<_> = skus_lacking(&pricing.all_skus(), &drive.skus).collect();
            if !missed.is_empty() {
                let what =
                    format!("misses {} of {seller}; add that to its skus", listed(missed, "and"));
                findings.push(finding(what).with(seller));
            }
        }
    }
    findings
}

/// All whose purchase can give `item`: directly, in a loot box, or with a pass or a DLC that they sell.
fn sellers_of<'a>(item: &Ref, plan: Plan<'a>) -> Vec<&'a Manifest> {
    let catalogue = plan.catalogue;
    let gives_it =
        |sold: &Ref| sold.kind == Kind::Item && plan.with_contents([sold.clone()]).contains(item);
    let sold = plan.with_containers([item.clone()]).into_iter().filter(gives_it);
    let direct: Vec<_> = sold.flat_map(|sold| catalogue.look_up(Lookup::Selling(sold))).collect();
    let holders = direct.iter().filter(|seller| seller.kind() != Kind::Offer);
    let through =
        holders.flat_map(|holder| catalogue.look_up(Lookup::Selling(holder.reference.clone())));
    through.chain(direct.iter().copied()).collect()
}

/// The items that buying `seller` can give, with those of the passes, DLC and loot boxes that it sells.
pub(super) fn items_sold_by(seller: &Manifest, plan: Plan) -> BTreeSet<Ref> {
    let mut items = BTreeSet::new();
    for sold in goods(seller) {
        if sold.target.kind == Kind::Item {
            items.insert(sold.target.clone());
        } else if let Some(holder) = plan.catalogue.get(&sold.target) {
            items.extend(goods(holder).map(|held| held.target.clone()));
        }
    }
    plan.with_contents(items).into_iter().filter(|inner| inner.kind == Kind::Item).collect()
}

/// Finds an overridden offer, pass or DLC that sells a cause-led tie-in's item under a SKU that its
/// drive lacks.
pub(super) fn cause_missed(version: &Version, overrides: &Overrides) -> Vec<Finding> {
    let catalogue = &overrides.catalogue;
    let Some(pricing) = Pricing::of(&version.manifest) else { return Vec::new() };
    let skus = pricing.all_skus();
    let items = items_sold_by(&version.manifest, Plan { catalogue, now: overrides.now });
    let holders = items.into_iter().flat_map(|item| catalogue.look_up(Lookup::Licensing(item)));
    let findings = holders.filter_map(|tie_in| {
        let (cause, drive) = catalogue.find(tie_in.spec_as::<TieIn>()?.drive.as_ref()?)?;
        let missed: Vec<_> = skus_lacking(&skus, &drive.skus).collect();
        let message = format!(
            "{} gives all of its proceeds, and {} misses {}; add that to the drive's skus",
            tie_in.reference,
            cause.reference,
            listed(&missed, "and")
        );
        let finding = Finding::error("cause-not-full", "/spec/skus", message);
        (!missed.is_empty()).then(|| finding.with(&tie_in.reference).with(&cause.reference))
    });
    findings.collect()
}

/// Warns of each year that has more or fewer drives than the settings ask for. The years run from
/// this one, or the first drive's if that is later, to the last drive's.
pub(super) fn cadence(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let Some((settings, spec)) = catalogue.settings() else { return Vec::new() };
    let Some(wanted) = spec.charity_drives_per_year.map(usize::from) else { return Vec::new() };
    let mut by_year: BTreeMap<i32, Vec<Ref>> = BTreeMap::new();
    for (drive, _) in catalogue.of_kind::<CharityDrive>() {
        if let Some(window) = catalogue.first_window(drive, Span::ALWAYS) {
            by_year.entry(window.key.0.year()).or_default().push(drive.reference.clone());
        }
    }
    let from_now = |year: Option<&i32>| year.map_or(now.year(), |year| now.year().max(*year));
    let years = from_now(by_year.keys().next())..=from_now(by_year.keys().last());
    let findings = years.filter_map(|year| {
        let related = by_year.remove(&year).unwrap_or_default();
        let message = format!(
            "{year} has {}, and the settings ask for {wanted} a year",
            counted(related.len(), "charity drive")
        );
        let finding = Finding::warning("charity-cadence", "/spec/charityDrivesPerYear", message);
        (related.len() != wanted).then(|| Finding { related, ..finding.about(&settings.reference) })
    });
    findings.collect()
}

pub(super) fn pledge_reduced(step: &Step) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (drive, old) in step.before.of_kind::<CharityDrive>() {
        let Some(window) = extent(step.before, drive).filter(|window| window.start <= step.now)
        else {
            continue;
        };
        let reductions = match step
            .after
            .get(&drive.reference)
            .and_then(|manifest| Some((manifest, manifest.spec_as()?)))
        {
            None => vec![("", "removes it")],
            Some((kept, new)) => {
                let covers = |new: Extent| {
                    new.start <= window.start
                        && new.end.is_none_or(|end| window.end.is_some_and(|old| old <= end))
                };
                let mut found = reductions(old, new);
                found.extend(
                    (!extent(step.after, kept).is_some_and(covers))
                        .then_some(("/schedule", "shortens or moves it")),
                );
                // A drive that is over does not hold its segments still for ever.
                let is_bound = window.contains(step.now)
                    || kept.json()["audience"] != drive.json()["audience"];
                let is_narrowed = !kept.audience.holds(&drive.audience)
                    || is_bound && !step.narrowing.keeps(Some(drive), kept);
                found.extend(is_narrowed.then_some(("/audience", "narrows its audience")));
                found
            }
        };
        findings.extend(reductions.into_iter().map(|(path, what)| {
            let message =
                format!("this drive has begun, and the change {what}; its promise may only grow");
            Finding::error("pledge-reduced", path, message).about(&drive.reference)
        }));
    }
    findings
}

fn extent(catalogue: &Catalogue, drive: &Manifest) -> Option<Extent> {
    catalogue.first_window(drive, Span::ALWAYS).map(|window| window.extent)
}

fn reductions(old: &CharityDrive, new: &CharityDrive) -> Vec<(&'static str, &'static str)> {
    let amount = |money: &Option<Money>| money.as_ref().map(|money| money.amount);
    let keeps = |was: &Beneficiary| {
        new.beneficiaries.iter().any(|kept| kept.name == was.name && kept.share >= was.share)
    };
    let is_comparable = (old.basis == Basis::PerUnit) == (new.basis == Basis::PerUnit);
    let lowers_cap =
        amount(&new.cap).is_some_and(|cap| amount(&old.cap).is_none_or(|old| cap < old));
    let all = [
        (new.percent() < old.percent(), "/spec/percent", "lowers its percent"),
        (!is_comparable || new.basis > old.basis, "/spec/basis", "reckons from a smaller basis"),
        (
            is_comparable && amount(&new.per_unit) < amount(&old.per_unit),
            "/spec/perUnit",
            "gives less a unit",
        ),
        (amount(&new.minimum) < amount(&old.minimum), "/spec/minimum", "lowers its minimum"),
        (lowers_cap, "/spec/cap", "sets a lower cap"),
        (new.currency != old.currency, "/spec/currency", "changes its currency"),
        (skus_lacking(&old.skus, &new.skus).next().is_some(), "/spec/skus", "drops a SKU"),
        (!old.beneficiaries.iter().all(keeps), "/spec/beneficiaries", "gives a beneficiary less"),
        (new.refunds_until > old.refunds_until, "/spec/refundsUntil", "counts refunds for longer"),
    ];
    all.into_iter().filter_map(|(applies, path, what)| applies.then_some((path, what))).collect()
}
