//! Players buy boxes by the published odds, so changing those of a running table is a risk.

use std::collections::BTreeSet;

use crate::checks::{Narrowing, Step};
use crate::loot::{Drops, Overrider, Plan};
use crate::{Finding, Manifest, Ref};

const CODE: &str = "odds-changed";
const REMEDY: &str = "start a new table instead, or accept this with a reason";

pub(super) fn changed(step: &Step, plans: [Plan; 2], tables: &BTreeSet<Ref>) -> Vec<Finding> {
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
        } else if let Some(member) = members().find(|member| is_limited_anew(step, member)) {
            let what =
                format!("the change alters when or for whom it gives {member}, and so its odds");
            findings.push(risk("/spec/entries", what).with(&member));
        }
        let overriders = &before.overriders(table) | &after.overriders(table);
        let shifting = overriders.into_iter().filter(|under| shifts(step, plans, table, under));
        let sources: BTreeSet<_> = shifting.map(|under| under.source).collect();
        findings.extend(sources.iter().map(|source| {
            risk("/spec", format!("the change alters the odds that {source} gives it")).with(source)
        }));
    }
    findings
}

/// Whether the change alters when or for whom an item or a nested table is available.
pub(super) fn is_limited_anew(step: &Step, member: &Ref) -> bool {
    step.before.get(member).zip(step.after.get(member)).is_some_and(|(old, new)| {
        let is_embargoed_anew = old.reveal_at != new.reveal_at && !new.is_revealed(step.now);
        is_embargoed_anew
            || !are_alike_in("schedule", old, new)
            || !are_alike_in("audience", old, new)
    })
}

fn are_alike_in(field: &str, old: &Manifest, new: &Manifest) -> bool {
    old.json()[field] == new.json()[field]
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

/// Whether the change alters the odds that `under` gives `table`, or who gets those and when.
fn shifts(step: &Step, [before, after]: [Plan; 2], table: &Ref, under: &Overrider) -> bool {
    let alters = |plan: Plan| differ(plan.drops(table, None), plan.drops(table, Some(under)));
    match (alters(before), alters(after)) {
        (false, false) => false,
        (false, true) => true,
        // What has not begun can be called off.
        (true, false) => {
            is_running(before, &under.source)
                && differ(before.drops(table, Some(under)), after.drops(table, Some(under)))
        }
        (true, true) => {
            differ(before.drops(table, Some(under)), after.drops(table, Some(under)))
                || is_moved_or_widened(step, &under.source)
        }
    }
}

fn is_moved_or_widened(step: &Step, source: &Ref) -> bool {
    step.before.get(source).zip(step.after.get(source)).is_some_and(|(old, new)| {
        let undoing = Narrowing::of(step.edit, step.after, step.before, step.now);
        let is_no_wider = old.audience.holds(&new.audience) && undoing.keeps(Some(new), old);
        !is_no_wider || !are_alike_in("schedule", old, new)
    })
}
