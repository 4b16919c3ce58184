//! An override changes a manifest as an edit does, so the checks that compare a manifest before and
//! after an edit also compare it without and with the override.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Combination, Layer, Overrides, Stack, drop_repeats, judge};
use crate::checks::outliers::{self, AllPeers};
use crate::checks::overlap::common;
use crate::checks::{Narrowing, Step, gifts, goals, ladders, live, passes, prices, translations};
use crate::time::{Instant, Span};
use crate::{Audience, Finding, Manifest, Severity};

const OF_SHIFTS: &[fn(&Shift) -> Vec<Finding>] = &[
    gifts::shifted,
    goals::shifted,
    ladders::promises_shifted,
    live::reach_shifted,
    passes::paid_value_shifted,
    prices::shifted,
    translations::shifted,
];

/// Players go from one version of a manifest to another.
pub struct Shift<'a> {
    pub old: &'a Manifest,
    pub new: &'a Manifest,
    pub overrides: &'a Overrides,
    /// The shift is for those whom this combination applies to, during `span`.
    combination: &'a Combination,
    span: Span,
}

impl Shift<'_> {
    /// The manifest as the catalogue has it.
    pub fn plain(&self) -> &Manifest {
        &self.combination.plain
    }

    /// The overrides and experiments that make the shift.
    pub fn sources(&self) -> impl Iterator<Item = &Manifest> {
        self.combination.sources()
    }

    /// Those who have the manifest and can get the new version, if there are any.
    pub fn audience(&self) -> Option<Audience> {
        self.combination.narrowing(self.plain().audience.clone())
    }

    /// Whether some player gets the new version during `span`.
    pub fn applies_in(&self, span: Span) -> bool {
        self.combination.applies_with(&[], common(span, self.span), self.overrides)
    }

    /// Whether some player gets the new version while the manifest is on the air.
    pub fn is_seen(&self) -> bool {
        self.combination.applies_with(&[self.plain()], self.span, self.overrides)
    }

    /// Whether the layers already apply at `start`, which is still to come, and never begin again.
    /// What begins then is played with the new version from the outset.
    pub fn is_there_from(&self, start: Instant) -> bool {
        let catalogue = &self.overrides.catalogue;
        let begins_once = |source: &Manifest| {
            let steps = source.audience.rollout.iter().flat_map(|rollout| &rollout.steps);
            let has_one_window = source.schedule.as_ref().is_some_and(|own| own.has_one_window());
            (has_one_window || catalogue.is_always_available(source))
                && steps.into_iter().all(|step| step.at <= start)
                // Players enter and leave a segment at any time.
                && source.audience.segments.is_empty()
                && source.audience.except_segments.is_empty()
        };
        self.overrides.now < start
            && self.combination.sources().all(begins_once)
            && self.applies_in(Span::at(start))
    }

    fn findings(&self) -> Vec<Finding> {
        OF_SHIFTS.iter().flat_map(|check| check(self)).collect()
    }

    fn risks(&self) -> impl Iterator<Item = Finding> {
        self.findings().into_iter().filter(|finding| finding.severity == Severity::Risk)
    }
}

/// What counts against the change in going to an overridden result, or from one.
pub fn shifts(step: &Step) -> Vec<Finding> {
    let [before, after] = [step.overrides_before, step.overrides_after];
    let peers = &AllPeers::of(step.after);
    let undoing = Narrowing::of(step.edit, step.after, step.before, step.now);
    let is_no_wider = |(old, new): (&Manifest, &Manifest)| {
        old.audience.holds(&new.audience) && undoing.keeps(Some(new), old)
    };
    let mut findings = Vec::new();
    for (combination, mut own) in judge(step.scope(step.after), |new| of_onset(new, after, peers)) {
        // A risk has to be accepted only once for the same players. But a message may name only the
        // first thing that is lost, so with other patches it can stand for a greater loss.
        if let Some(earlier) = same_layers(&combination, before)
            && earlier.sources().zip(combination.sources()).all(is_no_wider)
        {
            let mut known = of_onset(&earlier, before, peers);
            if !patches_alike(&earlier, &combination) {
                known.retain(|finding| finding.code == outliers::CODE);
            }
            drop_repeats(&mut own, &known);
        }
        findings.extend(own.into_iter().map(|finding| combination.blame(finding, after)));
    }
    for (target, stack) in step.scope(step.after).overridden() {
        findings.extend(of_one_over_another(target, &stack, step));
    }
    for source in step.edit.refs().filter_map(|reference| step.before.get(reference)) {
        if source.kind().is_of_targeting() && step.after.get(&source.reference) != Some(source) {
            before
                .layers_of(source)
                .iter()
                .for_each(|layer| of_rewrite(layer, step, &mut findings));
        }
    }
    findings
}

/// Compares the plain manifest with what `combination` makes of it.
fn of_onset(combination: &Combination, overrides: &Overrides, peers: &AllPeers) -> Vec<Finding> {
    let Ok(version) = combination.version(overrides) else { return Vec::new() };
    let old = &combination.plain;
    let shift = Shift { old, new: &version.manifest, overrides, combination, span: Span::ALWAYS };
    let mut findings = shift.findings();
    findings.extend(outliers::in_a_version(&version, peers));
    findings
}

/// Compares what a layer gives with what its players get once the change lays another over it. Both may
/// be better than the plain manifest.
fn of_one_over_another(target: &Manifest, stack: &Stack, step: &Step) -> Vec<Finding> {
    let [before, after] = [step.overrides_before, step.overrides_after];
    let layers = &stack.layers;
    let patching = || (0..layers.len()).filter(|place| layers[*place].patches().next().is_some());
    let higher =
        patching().filter(|high| stack.combinations.is_some() && after.is_touched(&layers[*high]));
    let pairs = higher
        .flat_map(|high| patching().take_while(move |low| *low < high).map(move |low| [low, high]));
    let mut findings = Vec::new();
    for [low, high] in pairs.take_while(|_| !after.budget.is_spent()) {
        let both = stack.combination(target, &[low, high]);
        let is_old = same_layers(&both, before).is_some_and(|old| patches_alike(&old, &both));
        if is_old || !after.can_meet(&layers[low], &layers[high]) {
            continue;
        }
        let lower = stack.combination(target, &[low]);
        let (Ok(old), Ok(new)) = (lower.version(after), both.version(after)) else { continue };
        let shift = Shift {
            old: &old.manifest,
            new: &new.manifest,
            overrides: after,
            combination: &both,
            span: Span::ALWAYS,
        };
        findings.extend(shift.risks().map(|risk| both.blame(risk, after)));
    }
    findings
}

/// Compares what a running layer gives with what its players get once the change has edited or removed
/// it. Only risks count, so that an override can always be ended.
fn of_rewrite(layer: &Layer, step: &Step, findings: &mut Vec<Finding>) {
    let [before, after] = [step.overrides_before, step.overrides_after];
    let span = Span::at(step.now);
    if layer.patches().next().is_none() || !before.coincide(&[&layer.source], span) {
        return;
    }
    let source = &layer.source.reference;
    for target in layer.targets().collect::<BTreeSet<_>>() {
        let Some((was, is)) = step.before.get(target).zip(step.after.get(target)) else { continue };
        let layers = Vec::from_iter(layer.on(target).map(Rc::new));
        let had = Combination { plain: was.clone(), layers };
        let kept = same_layers(&had, after).filter(|kept| kept.applies_with(&[], span, after));
        if kept.as_ref().is_some_and(|kept| patches_alike(kept, &had)) {
            continue;
        }
        let has = kept.unwrap_or_else(|| Combination { plain: is.clone(), layers: Vec::new() });
        let (Ok(old), Ok(new)) = (had.version(before), has.version(after)) else { continue };
        let shift = Shift {
            old: &old.manifest,
            new: &new.manifest,
            overrides: before,
            combination: &had,
            span,
        };
        findings.extend(shift.risks().map(|risk| {
            if !has.layers.is_empty() {
                return has.blame(risk, after);
            }
            let message = format!("in {target} without {layer}, {}", risk.message);
            Finding { path: String::new(), message, ..risk }.about(source).with(target)
        }));
    }
}

/// The same overrides and variants on the same target in another catalogue, if it has them all.
fn same_layers(combination: &Combination, elsewhere: &Overrides) -> Option<Combination> {
    let plain = elsewhere.catalogue.get(&combination.plain.reference)?;
    let stack = elsewhere.on(&plain.reference)?;
    let layers =
        stack.layers.iter().filter(|own| combination.layers.iter().any(|layer| layer.is(own)));
    let layers: Vec<_> = layers.cloned().collect();
    (layers.len() == combination.layers.len()).then(|| Combination { plain: plain.clone(), layers })
}

fn patches_alike(one: &Combination, other: &Combination) -> bool {
    let [ours, theirs] =
        [one, other].map(|combination| combination.layers.iter().flat_map(|layer| layer.patches()));
    ours.eq(theirs)
}
