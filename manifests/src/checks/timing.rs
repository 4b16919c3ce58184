//! What a change does to windows, seen from now.

use chrono::TimeDelta;

use super::{Step, when};
use crate::time::Span;
use crate::{Finding, Manifest, Window};

/// A clock change can swallow a short window whole: 02:30 to 03:00 becomes 03:30 to 03:00.
pub(super) fn empty(step: &Step) -> Vec<Finding> {
    let single =
        step.written().filter(|it| it.schedule.as_ref().is_some_and(|s| s.has_one_window()));
    let empty = single.filter(|manifest| {
        step.after.plan(manifest).is_some_and(|plan| plan.windows(Span::ALWAYS).is_empty())
    });
    let message = "this window ends before it starts once it is placed in time; move its end";
    empty
        .map(|it| Finding::error("never-occurs", "/schedule", message).about(&it.reference))
        .collect()
}

/// It looks at every manifest, since a window can move with another's schedule or with its zone.
pub(super) fn live_window_cut(step: &Step) -> Vec<Finding> {
    let findings = step.before.manifests().filter_map(|manifest| {
        let running = step.before.windows(manifest, Span::at(step.now));
        let mut running = running.iter().filter(|window| window.extent.contains(step.now));
        let what = running.find_map(|window| cut(step, manifest, window))?;
        let message = format!("players are in this window now, and the change {what}");
        Some(Finding::risk("live-window-cut", "/schedule", message).about(&manifest.reference))
    });
    findings.collect()
}

/// How the change cuts a window that is running, if it does.
fn cut(step: &Step, manifest: &Manifest, running: &Window) -> Option<String> {
    let Some(after) = step.after.get(&manifest.reference) else { return Some("removes it".into()) };
    let windows = step.after.plan(after)?.windows(Span::at(running.extent.start));
    let Some(kept) = windows.iter().find(|window| window.extent.start == running.extent.start)
    else {
        return Some("moves or drops it".into());
    };
    let end = kept.extent.end.filter(|end| running.extent.end.is_none_or(|old| *end < old))?;
    Some(format!("ends it sooner, on {}", when(end)))
}

pub(super) fn in_the_past(step: &Step) -> Vec<Finding> {
    let is_over = |manifest: &&Manifest| {
        let Some(plan) = step.after.plan(manifest) else { return false };
        // Looking further only when nothing is near keeps a dense schedule cheap.
        [1, 40, 400, 130 * 366].into_iter().all(|days| {
            let ahead = Span { from: step.now, to: step.now + TimeDelta::days(days) };
            plan.windows(ahead).is_empty()
        })
    };
    let message = "every window of this is already over; check the year";
    let findings = step.written().filter(is_over);
    findings
        .map(|it| Finding::warning("in-the-past", "/schedule", message).about(&it.reference))
        .collect()
}
