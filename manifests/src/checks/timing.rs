//! Windows that are not where their author is likely to think.

use super::Step;
use crate::kinds::Season;
use crate::time::Span;
use crate::{Finding, Manifest};

/// Finds schedules with no window left. A valid schedule can be empty once it is placed in time: a
/// clock change can swallow a short window whole, and a season can end before the day that
/// something starts on.
pub(super) fn never_or_no_longer(step: &Step) -> Vec<Finding> {
    let findings = step.retimed.iter().filter(|manifest| manifest.schedule.is_some()).filter_map(|manifest| {
        let plan = step.after.plan(manifest)?;
        if plan.first_in(Span::after(step.now), |_| true).is_some() {
            return None;
        }
        let acts_alike = |old: &Manifest| {
            ["schedule", "spec"].iter().all(|field| old.json()[field] == manifest.json()[field])
        };
        let finding = match (plan.first_in(Span::ALWAYS, |_| true), plan.schedule.anchor()) {
            (Some(_), _) if step.before.get(&manifest.reference).is_some_and(acts_alike) => return None,
            (Some(_), _) => Finding::warning(
                "in-the-past",
                "/schedule",
                "every window of this is already over; check the year",
            ),
            (None, None) => Finding::error(
                "never-occurs",
                "/schedule",
                "once this is placed in time it has no window; check its start and its end",
            ),
            (None, Some((_, anchor))) => {
                let message = format!(
                    "the window of {anchor} leaves this with none; change this schedule or that one"
                );
                Finding::error("never-occurs", "/schedule", message).with(anchor)
            }
        };
        Some(finding.about(&manifest.reference))
    });
    findings.collect()
}

pub(super) fn patch_after_the_end(step: &Step) -> Vec<Finding> {
    let findings = step.retimed.iter().filter_map(|manifest| {
        let day = manifest.spec_as::<Season>()?.balance_patch_day?;
        let end = step.after.first_window(manifest, Span::ALWAYS)?.extent.end?;
        let last_moment = Span { from: end - chrono::TimeDelta::seconds(1), to: end };
        let last = step.after.plan(manifest)?.season_days(last_moment).pop()?.day;
        let message =
            format!("this season has {last} days, so day {day} never comes; choose an earlier one");
        (last < day.into()).then(|| {
            Finding::warning("after-the-end", "/spec/balancePatchDay", message)
                .about(&manifest.reference)
        })
    });
    findings.collect()
}

pub(super) fn clock_change(step: &Step) -> Vec<Finding> {
    let findings = step.retimed.iter().filter(|manifest| manifest.schedule.is_some()).filter_map(|manifest| {
        let (time, times_shown) = step.after.plan(manifest)?.first_unclear_time(step.now)?;
        let what = match times_shown {
            0 => "is skipped by a clock change, so it moves forward",
            _ => "comes twice in a clock change",
        };
        let message = format!(
            "a window starts or ends at {time}, which {what}; choose another hour to be sure of it"
        );
        Some(Finding::warning("clock-change", "/schedule", message).about(&manifest.reference))
    });
    findings.collect()
}
