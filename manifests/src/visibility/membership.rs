//! Whether a player is in a segment or a rollout. A verdict of None is "unknown".

use super::judge::Judge;
use super::source::Source;
use super::targeted::Limits;
use crate::targeting::{AttributeType, Condition, Percent};
use crate::{Digest, Id, Ref, limits};

/// More steps than limits are ever passed down, as from a rotation to a tie-in, an item and an offer.
const MOST_STEPS_DOWN: usize = 8;

impl<S: Source> Judge<'_, S> {
    /// Whether the manifest, which has these `altered_needs`, is kept to a snapshot's `targeted`.
    pub fn is_targeted(&self, entry: S::Entry, altered_needs: Option<&[Ref]>) -> bool {
        let limits = &self.source.targeted().limits;
        let own = self.source.limits(entry);
        altered_needs.map_or(own.is_some(), |needs| {
            own.is_some_and(Limits::go_beyond_needs)
                || needs.iter().any(|need| limits.contains_key(need))
        })
    }

    /// Whether the manifest depends on a segment or a rollout. An offer that [`Self::is_targeted`] only
    /// because simple servers would sell it wrongly does not.
    pub fn picks_players(&self, entry: S::Entry, altered_needs: Option<&[Ref]>) -> bool {
        let limits = &self.source.targeted().limits;
        let own = self.source.limits(entry);
        let needs = altered_needs.or(own.map(|own| &own.needs[..])).unwrap_or_default();
        own.is_some_and(Limits::pick_players) || needs.iter().any(|need| limits.contains_key(need))
    }

    /// Whether the players are known to meet the segments and rollouts of the manifest, which has
    /// these `altered_needs`, and those that are passed down to it.
    pub fn meets_limits(&self, entry: S::Entry, altered_needs: Option<&[Ref]>) -> bool {
        let Some(reference) = self.source.reference(entry) else { return true };
        let limits = &self.source.targeted().limits;
        let own = self.source.limits(entry);
        let Some(needs) = altered_needs else {
            return own.is_none_or(|own| self.meets(reference, own, 0));
        };
        let mut targeted_needs = needs.iter().filter(|need| limits.contains_key(need));
        own.is_none_or(|own| self.meets_beyond_needs(reference, own, 0))
            && targeted_needs.all(|need| self.meets_those_of(need, 1))
    }

    pub fn meets_those_of(&self, owner: &Ref, steps_down: usize) -> bool {
        let limits =
            self.source.targeted().limits.get(owner).filter(|_| steps_down < MOST_STEPS_DOWN);
        limits.is_some_and(|limits| {
            limits.reveal_at.is_none_or(|reveal| reveal <= self.at())
                && self.meets(owner, limits, steps_down)
        })
    }

    fn meets(&self, owner: &Ref, limits: &Limits, steps_down: usize) -> bool {
        self.meets_beyond_needs(owner, limits, steps_down)
            && limits.needs.iter().all(|need| self.meets_those_of(need, steps_down + 1))
    }

    fn meets_beyond_needs(&self, owner: &Ref, limits: &Limits, steps_down: usize) -> bool {
        let Limits { segments, except_segments, rotations, .. } = limits;
        (segments.is_empty() || segments.iter().any(|id| self.is_in_segment(id) == Some(true)))
            && except_segments.iter().all(|id| self.is_in_segment(id) == Some(false))
            && self.is_in_rollout(owner, limits) == Some(true)
            && rotations.as_ref().is_none_or(|rotations| {
                rotations.iter().any(|rotation| self.meets_those_of(rotation, steps_down + 1))
            })
    }

    /// Everyone is in, if the `limits` of `owner` have no rollout.
    pub fn is_in_rollout(&self, owner: &Ref, limits: &Limits) -> Option<bool> {
        let Some(rollout) = &limits.rollout else { return Some(true) };
        let salted = || limits.salted.get_or_init(|| rollout.salted(owner));
        let bucket = self.asked.player.id.as_ref().map(|id| salted().bucket(id));
        let verdict_at = |instant| {
            let buckets = rollout.buckets_at(instant);
            match bucket {
                Some(bucket) => Some(buckets.contains(&bucket)),
                None if buckets.is_empty() => Some(false),
                None => (buckets == (0..Percent::ALL.0)).then_some(true),
            }
        };
        let verdict = verdict_at(self.at());
        let steps = rollout.steps.iter().map(|step| step.at);
        for step in steps.filter(|step| self.at() < *step && *step < self.rest_of_day.to) {
            if (verdict_at(step) == Some(true)) != (verdict == Some(true)) {
                self.note_change_at(step);
            }
        }
        verdict
    }

    pub fn is_in_segment(&self, id: &Id) -> Option<bool> {
        self.is_in_nested_segment(id, 1)
    }

    /// A segment that another names is judged once, since a few that each name the next twice would take for ever.
    fn is_in_nested_segment(&self, id: &Id, depth: usize) -> Option<bool> {
        let segments = &self.source.targeted().segments;
        let can_be_judged = self.asked.is_one_player && depth <= limits::SEGMENT_DEPTH;
        let segment = segments.get(id).filter(|_| can_be_judged)?;
        let place = segment.place;
        if let Some(verdict) =
            self.recent_segments.get(place).or_else(|| self.segment_verdicts.get(place))
        {
            return verdict;
        }
        let is_in_force = self.source.is_in_force(&segment.reference);
        let verdict = if is_in_force { self.holds(&segment.when, depth) } else { None };
        self.recent_segments.keep(place, verdict);
        if depth > 1 {
            self.segment_verdicts.keep(place, segments.len(), verdict);
        }
        verdict
    }

    fn holds(&self, condition: &Condition, depth: usize) -> Option<bool> {
        let player = &self.asked.player;
        match condition {
            Condition::All(parts) => self.unless_one_is(false, parts, depth),
            Condition::Any(parts) => self.unless_one_is(true, parts, depth),
            Condition::Not(part) => self.holds(part, depth).map(|holds| !holds),
            Condition::Segment(id) => self.is_in_nested_segment(id, depth + 1),
            Condition::Players(listed) => Some(listed.contains(&Digest::of(player.id.as_ref()?))),
            Condition::Attribute { name, test } => {
                let given = player.attribute(name);
                test.turns_at(given).inspect(|turn| self.note_change_at(*turn));
                let declared = &self.source.targeted().attributes;
                test.passes(
                    given,
                    || declared.get(name) == Some(&AttributeType::Instant),
                    self.at(),
                )
            }
        }
    }

    /// `decisive` if any part is. Otherwise it is unknown if any part is, and else the opposite.
    fn unless_one_is(&self, decisive: bool, parts: &[Condition], depth: usize) -> Option<bool> {
        let mut verdict = Some(!decisive);
        for part in parts {
            match self.holds(part, depth) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}
