//! Players who are working towards a community goal get what it promised when they began.

use std::collections::BTreeMap;

use super::overridden::Shift;
use super::{Step, when};
use crate::kinds::Goal;
use crate::time::Span;
use crate::{Catalogue, Finding, Id, Manifest, PhaseName};

const CODE: &str = "goal-moved";

/// The path of the field that goes back on a promise, and what it does, in words.
type Retreat = (String, String);

pub(super) fn moved(step: &Step) -> Vec<Finding> {
    let findings = step.edit.entries().filter_map(|(reference, after)| {
        let before = step.before.get(reference)?;
        let old = before.spec_as::<Goal>()?;
        let claims = claim_span(step.before, before)?;
        if step.now < claims.from || claims.to <= step.now {
            return None;
        }
        let (path, what) = after
            .and_then(|after| retreat(old, after.spec_as()?))
            .or_else(|| claims_cut(step, before, after, claims))?;
        let message = format!(
            "this goal has begun, and the change {what}; keep what players were promised, or accept \
             this with a reason"
        );
        Some(Finding::risk(CODE, path, message).about(reference))
    });
    findings.collect()
}

pub(super) fn shifted(shift: &Shift) -> Vec<Finding> {
    let found = || {
        let (path, what) = retreat(shift.old.spec_as()?, shift.new.spec_as()?)?;
        let claims = claim_span(&shift.overrides.catalogue, shift.plain())?;
        let message = format!(
            "once the goal has begun, this {what}; keep what players were promised, or accept this \
             with a reason"
        );
        let is_felt = shift.applies_in(claims) && !shift.is_there_from(claims.from);
        is_felt.then(|| Finding::risk(CODE, path, message))
    };
    Vec::from_iter(found())
}

/// From the goal's start to the end of its review phase.
fn claim_span(catalogue: &Catalogue, goal: &Manifest) -> Option<Span> {
    let window = catalogue.first_window(goal, Span::ALWAYS)?;
    let end = window.phase(PhaseName::Review).unwrap_or(&window.extent).end;
    Some(Span { from: window.extent.start, to: end.unwrap_or(Span::ALWAYS.to) })
}

/// What cuts the window itself is left to `live-window-cut`.
fn claims_cut(
    step: &Step,
    before: &Manifest,
    after: Option<&Manifest>,
    claims: Span,
) -> Option<Retreat> {
    let extent = |catalogue: &Catalogue, goal: &Manifest| {
        catalogue.first_window(goal, Span::ALWAYS).map(|window| window.extent)
    };
    let old = extent(step.before, before)?;
    let is_moved = after.and_then(|after| extent(step.after, after)) != Some(old);
    if is_moved && old.contains(step.now) {
        return None;
    }
    let Some(after) = after else {
        return Some((String::new(), "removes it while its rewards can be claimed".into()));
    };
    let kept = claim_span(step.after, after)?;
    let closes = if step.now < kept.from { step.now } else { kept.to.max(step.now) };
    (closes < claims.to)
        .then(|| ("/schedule".into(), format!("closes its claims on {}", when(closes))))
}

/// The first way in which `new` asks more or gives less than `old`. Milestones may be added,
/// rewards raised, and thresholds lowered.
fn retreat(old: &Goal, new: &Goal) -> Option<Retreat> {
    if !old.metric.as_str().eq_ignore_ascii_case(new.metric.as_str()) {
        let what = format!("counts {} in place of {}, from nothing", new.metric, old.metric);
        return Some(("/spec/metric".into(), what));
    }
    old.milestones.iter().enumerate().find_map(|(place, milestone)| {
        let name = &milestone.name;
        let is_it = |other: usize| new.milestones.get(other).is_some_and(|own| own.name == *name);
        // A milestone that is renamed is taken to have kept its place.
        let mut places = std::iter::once(place).chain(0..new.milestones.len());
        let place = places.find(|other| is_it(*other)).unwrap_or(place);
        let Some(kept) = new.milestones.get(place) else {
            return Some(("/spec/milestones".into(), format!("drops the milestone “{name}”")));
        };
        let path = format!("/spec/milestones/{place}");
        if kept.threshold > milestone.threshold {
            let what =
                format!("raises “{name}” from {} to {}", milestone.threshold, kept.threshold);
            return Some((format!("{path}/threshold"), what));
        }
        Some((format!("{path}/rewards"), lost_reward(old, new, milestone.threshold)?))
    })
}

/// Names an item of which `new` gives less for `total` than `old` does.
fn lost_reward(old: &Goal, new: &Goal, total: u64) -> Option<String> {
    let has = earned(new, total);
    let mut had = earned(old, total).into_iter();
    let (item, _) = had.find(|(item, had)| has.get(item).is_none_or(|has| has < had))?;
    Some(format!("gives less of item/{item} at {total}"))
}

/// How many of each item `total` earns.
fn earned(goal: &Goal, total: u64) -> BTreeMap<&Id, u64> {
    let mut earned = BTreeMap::new();
    for reward in goal.reached(total).iter().flat_map(|milestone| &milestone.rewards) {
        *earned.entry(&reward.item.id).or_default() += u64::from(reward.quantity);
    }
    earned
}
