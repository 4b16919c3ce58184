//! Loot tables can be rolled, their odds do not change unnoticed, and boxes keep the promises that
//! offers do.
//!
//! These checks follow nesting up and down from what a change reaches, through every override that
//! is not over. So they need no edges in `scope.rs`, and no counterparts in `overridden/`.

use super::Step;
use crate::loot::Plan;
use crate::{Finding, Kind};

mod exclusives;
mod limits;
mod nesting;
mod odds;

use limits::Limits;

pub(super) fn findings(step: &Step) -> Vec<Finding> {
    let plans = [step.before, step.after].map(|catalogue| Plan { catalogue, now: step.now });
    if plans.iter().all(|plan| plan.catalogue.all(Kind::LootTable).next().is_none()) {
        return Vec::new();
    }
    let [before, after] = plans;
    let reached = step.before.reached_by(step.edit);
    let limits = Limits::of(step);
    let moved = step.after.with_all_timed_by(step.before, reached.iter());
    let members = moved.iter().filter(|member| match member.kind {
        Kind::Item => limits.differ(member),
        kind => kind == Kind::LootTable,
    });
    let tables = before.tables_around(after, members.cloned());
    let mut findings = nesting::faults(after, &tables);
    findings.extend(odds::changed(plans, &limits, &tables));
    findings.extend(exclusives::on_sale(after, &reached));
    findings
}
