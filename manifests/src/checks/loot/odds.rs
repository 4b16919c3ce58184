//! Players buy boxes by the published odds, so changing those of a running table is a risk.

use std::collections::BTreeSet;

use super::Limits;
use crate::loot::{Drops, Overrider, Plan};
use crate::{Finding, Ref};

const CODE: &str = "odds-changed";
const REMEDY: &str = "start a new table instead, or accept this with a reason";

pub(super) fn changed(plans: [Plan; 2], limits: &Limits, tables: &BTreeSet<Ref>) -> Vec<Finding> {
    let [before, after] = plans;
    let mut findings = Vec::new();
    let running = tables.iter().filter(|table| is_running(before, table));
    for table in running {
        let risk = |path: &str, what: String| {
            let message = format!("this table is running, and {what}; {REMEDY}");
            Finding::risk(CODE, path, message).about(table)
        };
        if after.catalogue.get(table).is_none() {
            findings.push(risk("", "the change removes it".into()));
            continue;
        }
        let members = || after.within(table).into_iter().filter(|member| member != table);
        if differ(before.drops(table, None), after.drops(table, None)) {
            let is_own = before.catalogue.get(table) != after.catalogue.get(table);
            let how = if is_own { "" } else { " through a nested table" };
            findings.push(risk("/spec/entries", format!("the change alters its odds{how}")));
        } else if let Some(member) = members().find(|member| limits.differ(member)) {
            let what =
                format!("the change alters when or for whom it gives {member}, and so its odds");
            findings.push(risk("/spec/entries", what).with(&member));
        } else if is_regrouped(plans, table) {
            let what = "the change alters its odds while some of its entries cannot be had";
            findings.push(risk("/spec/entries", what.into()));
        }
        let overriders = &before.overriders(table) | &after.overriders(table);
        let shifting = overriders.into_iter().filter(|under| shifts(plans, limits, table, under));
        let sources: BTreeSet<_> = shifting.map(|under| under.source).collect();
        findings.extend(sources.iter().map(|source| {
            risk("/spec", format!("the change alters the odds that {source} gives it")).with(source)
        }));
    }
    findings
}

fn is_running(plan: Plan, reference: &Ref) -> bool {
    plan.catalogue.get(reference).is_some_and(|manifest| {
        manifest.is_revealed(plan.now)
            && (manifest.is_a_switch() || plan.catalogue.is_on_air(manifest, plan.now))
    })
}

/// A table that cannot be rolled has an error of its own.
fn differ(old: Option<Drops>, new: Option<Drops>) -> bool {
    old.zip(new).is_some_and(|(old, new)| !old.has_the_odds_of(&new))
}

/// Whether other entries are limited in time or audience, or others share their chance when they are
/// left out. The odds with every entry show neither.
fn is_regrouped(plans: [Plan; 2], table: &Ref) -> bool {
    let [(had, old), (has, new)] = plans.map(|plan| {
        let mut limited = BTreeSet::new();
        let members = plan.within(table).into_iter().filter(|member| member != table);
        for manifest in members.filter_map(|member| plan.catalogue.get(&member)) {
            let has_an_audience = !manifest.json()["audience"].is_null();
            if has_an_audience || !plan.catalogue.is_always_available(manifest) {
                limited.insert(manifest.reference.clone());
            }
        }
        let without = plan.drops_among(table, None, &|member| !limited.contains(member));
        (limited, without)
    });
    // What only an override names comes and goes with it, and is judged with it.
    let has_the_same_overriders = plans[0].overriders(table) == plans[1].overriders(table);
    has_the_same_overriders && had != has || differ(old, new)
}

/// Whether the change alters the odds that `under` gives `table`, or who gets those and when.
fn shifts(plans: [Plan; 2], limits: &Limits, table: &Ref, under: &Overrider) -> bool {
    let [before, after] = plans;
    let is_altered = || differ(before.drops(table, Some(under)), after.drops(table, Some(under)));
    let is_reranked = || {
        let [old, new] = plans.map(|plan| {
            plan.catalogue.get(&under.source).map(|source| &source.json()["spec"]["priority"])
        });
        old != new && after.overriders(table).iter().any(|other| other.source != under.source)
    };
    match (has_an_effect(before, table, under), has_an_effect(after, table, under)) {
        (false, false) => false,
        (false, true) => true,
        // What has not begun can be called off.
        (true, false) => is_running(before, &under.source) && is_altered(),
        (true, true) => is_altered() || limits.differ(&under.source) || is_reranked(),
    }
}

/// An overrider that repeats the plain odds still has an effect if it can hide another's.
fn has_an_effect(plan: Plan, table: &Ref, under: &Overrider) -> bool {
    let all = plan.overriders(table);
    let rivals = all.iter().filter(|other| other.source != under.source);
    let mut others = [None].into_iter().chain(rivals.map(Some));
    all.contains(under)
        && others.any(|other| differ(plan.drops(table, other), plan.drops(table, Some(under))))
}
