//! Says in words why a player gets a manifest or does not. The verdicts are the judge's own.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::judge::{Judge, Part};
use super::source::{PlayedIn, Source, Stopping};
use super::targeted::Limits;
use super::{Reach, reach};
use crate::resolution::{Explanation, OverriddenField};
use crate::targeting::{Condition, DISCOUNTED, Percent, Rollout, SourcedAlteration};
use crate::time::rfc3339;
use crate::{Audience, Id, Kind, Ref, listed};

/// How many of the overrides that pass the player over are named.
const MOST_NAMED: usize = 5;

/// The sentences for and against a player's getting one manifest.
#[derive(Default)]
struct Reasons {
    met: Vec<String>,
    unmet: Vec<String>,
}

impl Reasons {
    fn add(&mut self, is_met: bool, sentence: String) {
        if is_met { &mut self.met } else { &mut self.unmet }.push(sentence);
    }
}

impl<S: Source> Judge<'_, S> {
    pub fn explain(&self, reference: &Ref) -> Explanation {
        let Some(entry) = self.source.find(reference) else {
            let why = vec![self.source.absence(reference)];
            return Explanation { available: false, why, overridden: Vec::new() };
        };
        if reference.kind == Kind::Segment {
            let verdict = self.is_in_segment(&reference.id);
            let why = vec![format!("{}.", capitalised(&self.membership(&reference.id)))];
            return Explanation { available: verdict == Some(true), why, overridden: Vec::new() };
        }
        let mut reasons = Reasons::default();
        self.explain_windows(entry, &mut reasons);
        self.explain_reach(entry, "It", &mut reasons);
        if self.is_locked(entry) {
            reasons.add(false, "It is given only to a player who redeems one of its codes.".into());
        }
        if self.reach_of_its_prices(entry) != Reach::Everyone {
            reasons.add(
                false,
                "It has prices only for regions that the player is not known to be in.".into(),
            );
        }
        for sold in self.sold_by(entry) {
            let is_met = self.reach_for_sale(sold) == Reach::Everyone;
            let verdict = if is_met { "can" } else { "cannot" };
            let name = self.name(sold);
            reasons
                .add(is_met, format!("It sells {name}, which the player {verdict} be sold now."));
        }
        let mut available = self.on_air(entry) == Reach::Everyone;
        if available && reference.kind == Kind::Experiment {
            available = self.explain_variant(reference, &mut reasons);
        }
        let mut why = if available { reasons.met } else { reasons.unmet };
        why.extend(available.then(|| self.overrides_in_words(reference)).into_iter().flatten());
        Explanation { available, why, overridden: self.overridden_fields(reference, entry) }
    }

    fn name(&self, reference: &Ref) -> String {
        let name =
            self.source.find(reference).and_then(|entry| self.source.json(entry)["name"].as_str());
        name.map_or_else(|| reference.to_string(), |name| format!("“{name}”"))
    }

    fn name_of(&self, entry: S::Entry) -> String {
        self.source.reference(entry).map(|reference| self.name(reference)).unwrap_or_default()
    }

    fn explain_windows(&self, entry: S::Entry, reasons: &mut Reasons) {
        if !self.source.needs_a_window(entry) {
            return reasons.add(true, "It has no schedule, so it needs no window.".into());
        }
        let mut is_in_a_window = false;
        self.source.each_window(entry, self.rest_of_day, |airtime| {
            let extent = &airtime.window.extent;
            let inside = reach::of_window(extent, self.at(), self.asked.player.utc_offset);
            if inside == Reach::Nobody {
                return;
            }
            is_in_a_window = true;
            let [_, end] = reach::edges_for(extent, self.asked.player.utc_offset);
            let sentence = match (inside, end) {
                (Reach::Some, _) => {
                    "It runs on each player's own clock, and utcOffset was not given.".into()
                }
                (_, Some(end)) => format!("It is in a window until {}.", rfc3339(end)),
                (_, None) => "It is in a window that has no end.".into(),
            };
            reasons.add(inside == Reach::Everyone, sentence);
            if let Some(rotation) = airtime.rotation {
                self.explain_reach(
                    rotation,
                    &format!("Its rotation {}", self.name_of(rotation)),
                    reasons,
                );
            }
        });
        if !is_in_a_window {
            let when = self.source.when(entry).map(|when| format!(" Its schedule: {when}."));
            reasons.add(false, format!("It is not in a window.{}", when.unwrap_or_default()));
        }
    }

    /// `subject` is how a sentence about the manifest begins.
    fn explain_reach(&self, entry: S::Entry, subject: &str, reasons: &mut Reasons) {
        let altered_needs = self.altered_needs(entry);
        if self.source.stopping(entry) == Stopping::Itself {
            reasons.add(false, format!("{subject} is stopped."));
        } else if self.is_stopped(entry, altered_needs.as_deref()) {
            reasons.add(false, format!("{subject} cannot work without something that is stopped."));
        }
        self.explain_audience(entry, subject, reasons);
        if let PlayedIn::Mode(mode) = self.source.played_in(entry) {
            let is_the_mode = self.source.reference(mode) == self.source.reference(entry);
            if !is_the_mode {
                self.explain_audience(mode, &format!("Its mode {}", self.name_of(mode)), reasons);
            }
            if let Some(target) =
                self.asked.viewpoint.target.filter(|_| self.gate_reach(entry) == Reach::Nobody)
            {
                reasons.add(
                    false,
                    format!("The gate of {} refuses {target} builds.", self.name_of(mode)),
                );
            }
        }
        if self.polled_reach(entry) == Reach::Unreadable {
            reasons.add(
                false,
                format!("{subject} depends on something that this version cannot read."),
            );
        }
        if let Some(reference) = self.source.reference(entry) {
            self.explain_limits(
                reference,
                subject,
                altered_needs.as_deref(),
                &mut BTreeSet::new(),
                reasons,
            );
        }
    }

    fn explain_audience(&self, entry: S::Entry, subject: &str, reasons: &mut Reasons) {
        let audience = self.source.audience(entry);
        let viewpoint = &self.asked.viewpoint;
        let build = self.asked.player.build.as_ref();
        let fields = [
            (
                "platform",
                listed(&audience.platforms, "or"),
                viewpoint.platform.as_ref().map(Id::to_string),
            ),
            (
                "region",
                listed(&audience.regions, "or"),
                viewpoint.region.as_ref().map(Id::to_string),
            ),
            (
                "target",
                listed(&audience.targets, "or"),
                viewpoint.target.map(|target| target.to_string()),
            ),
            ("build", builds_in_words(audience), build.map(ToString::to_string)),
        ];
        let judged = fields.into_iter().zip(reach::by_field(audience, viewpoint, build));
        for ((field, allowed, own), reach) in
            judged.filter(|((_, allowed, _), _)| !allowed.is_empty())
        {
            let own = own.map_or_else(|| "was not given".into(), |own| format!("is {own}"));
            let sentence =
                format!("{subject} is for the {field} {allowed}, and the player's {own}.");
            reasons.add(reach == Reach::Everyone, sentence);
        }
    }

    fn explain_limits(
        &self,
        owner: &Ref,
        subject: &str,
        altered_needs: Option<&[Ref]>,
        explained: &mut BTreeSet<Ref>,
        reasons: &mut Reasons,
    ) {
        if !explained.insert(owner.clone()) {
            return;
        }
        let none = Limits::default();
        let limits = self.source.targeted().limits.get(owner).unwrap_or(&none);
        let theirs = limits.segments.iter().find(|id| self.is_in_segment(id) == Some(true));
        for id in theirs.map_or(&limits.segments[..], std::slice::from_ref) {
            reasons.add(
                theirs.is_some(),
                format!("{subject} is for a segment, and {}.", self.membership(id)),
            );
        }
        for id in &limits.except_segments {
            let is_met = self.is_in_segment(id) == Some(false);
            reasons.add(
                is_met,
                format!("{subject} leaves out a segment, and {}.", self.membership(id)),
            );
        }
        if let Some(rollout) = &limits.rollout {
            let is_met = self.is_in_rollout(owner, limits) == Some(true);
            reasons.add(is_met, format!("{subject} {}.", self.rollout_in_words(owner, rollout)));
        }
        if let Some(rotations) = &limits.rotations
            && !rotations.iter().any(|rotation| self.meets_those_of(rotation, 1))
        {
            reasons
                .add(false, format!("{subject} is only in rotations that are for other players."));
        }
        for need in altered_needs.unwrap_or(&limits.needs) {
            let subject = format!("It needs {}, which", self.name(need));
            self.explain_limits(need, &subject, None, explained, reasons);
        }
    }

    /// A clause that says whether the player is in the segment `id`, and why.
    fn membership(&self, id: &Id) -> String {
        let reference = Ref { kind: Kind::Segment, id: id.clone() };
        let name = self.name(&reference);
        let segment = self.source.targeted().segments.get(id);
        let Some(segment) = segment.filter(|segment| self.source.is_in_force(&segment.reference))
        else {
            return format!(
                "{name} is stopped or not revealed, so nobody is known to be in it or outside it"
            );
        };
        let condition = segment.when.in_words(&|other| self.name(other));
        match self.is_in_segment(id) {
            Some(true) => format!("the player is in {name}, where {condition}"),
            Some(false) => format!("the player is not in {name}, where {condition}"),
            None => {
                let unknown = listed(self.unknown_in(&segment.when), "and");
                format!("it is unknown whether the player is in {name}, for want of {unknown}")
            }
        }
    }

    /// What the condition itself asks for, and is not known of the player.
    fn unknown_in(&self, condition: &Condition) -> BTreeSet<String> {
        let player = &self.asked.player;
        let unknown = condition.parts().into_iter().filter_map(|(_, part)| match part {
            Condition::Attribute { name, test } => {
                let verdict = test.passes(player.attribute(name), || false, self.at());
                verdict.is_none().then(|| format!("the attribute {name}"))
            }
            Condition::Players(_) => player.id.is_none().then(|| "the player's id".into()),
            Condition::Segment(id) => self.is_in_segment(id).is_none().then(|| {
                format!("a verdict on {}", self.name(&Ref { kind: Kind::Segment, id: id.clone() }))
            }),
            Condition::All(_) | Condition::Any(_) | Condition::Not(_) => None,
        });
        unknown.collect()
    }

    fn rollout_in_words(&self, owner: &Ref, rollout: &Rollout) -> String {
        let share = format!("is rolled out to {}% of players", rollout.percent_at(self.at()));
        let buckets = rollout.buckets_at(self.at());
        match &self.asked.player.id {
            _ if buckets.is_empty() || buckets == (0..Percent::ALL.0) => share,
            None => format!("{share}, and the player's id was not given"),
            Some(id) => format!(
                "{share}, the buckets {} to {}, and the player's is {}",
                buckets.start,
                buckets.end - 1,
                rollout.salted(owner).bucket(id)
            ),
        }
    }

    /// Whether the player has a variant in `experiment`, which is running for them.
    fn explain_variant(&self, experiment: &Ref, reasons: &mut Reasons) -> bool {
        let mut overriders = self.source.targeted().overriders.iter();
        let place = overriders.position(|overrider| overrider.reference == *experiment);
        let variant = place.and_then(|place| self.variant_in(place));
        let sentence = match variant {
            Some(variant) => format!("The player's variant is {variant}."),
            None => "A variant is drawn by the player's id, which was not given.".into(),
        };
        reasons.add(variant.is_some(), sentence);
        variant.is_some()
    }

    /// A sentence for each override of `target` that applies, and for a few that are running for others.
    fn overrides_in_words(&self, target: &Ref) -> Vec<String> {
        let targeted = self.source.targeted();
        let places =
            targeted.altering(target).iter().map(|place| targeted.alterations[*place].overrider);
        let mut applying = Vec::new();
        let mut for_others = Vec::new();
        for place in places.collect::<BTreeSet<_>>() {
            let overrider = &targeted.overriders[place].reference;
            let name = self.name(overrider);
            match (self.part_in(place), self.variant_in(place)) {
                (_, Some(variant)) => {
                    applying.push(format!("The player's variant in {name} is {variant}."));
                }
                (Part::Outside, _) if self.is_running(overrider) => {
                    let mut reasons = Reasons::default();
                    if let Some(entry) = self.source.find(overrider) {
                        self.explain_reach(entry, &name, &mut reasons);
                    }
                    let verdict = format!("{name} is running, and does not apply to this player.");
                    for_others.push([vec![verdict], reasons.unmet].concat().join(" "));
                }
                (Part::Outside, _) => {}
                _ => applying.push(format!("{name} applies to it.")),
            }
        }
        applying.into_iter().chain(for_others.into_iter().take(MOST_NAMED)).collect()
    }

    fn is_running(&self, overrider: &Ref) -> bool {
        let entry = self.source.find(overrider).filter(|_| !self.source.is_down(overrider));
        entry.is_some_and(|entry| {
            let mut is_running = !self.source.needs_a_window(entry);
            self.source.each_window(entry, self.rest_of_day, |airtime| {
                is_running |= airtime.window.extent.contains(self.at());
            });
            is_running
        })
    }

    fn overridden_fields(&self, reference: &Ref, entry: S::Entry) -> Vec<OverriddenField> {
        let Some(altered) = self.overridden(entry) else { return Vec::new() };
        let targeted = self.source.targeted();
        let applying = self.applying(targeted.altering(reference));
        let applying: Vec<_> =
            applying.iter().map(|place| &targeted.alterations[*place].sourced).collect();
        let mut setters: BTreeMap<String, &SourcedAlteration> = BTreeMap::new();
        let mut set = |path: String, setter| {
            setters.retain(|earlier, _| !earlier.starts_with(&format!("{path}/")));
            setters.insert(path, setter);
        };
        for sourced in &applying {
            sourced.alteration.patched_paths().into_iter().for_each(|path| set(path, sourced));
        }
        if let Some(discount) =
            applying.iter().rfind(|sourced| sourced.alteration.percent_off.is_some())
        {
            let lowered =
                DISCOUNTED.iter().filter(|field| altered["spec"]["was"].get(field).is_some());
            lowered.for_each(|field| set(format!("/spec/{field}"), discount));
        }
        let at = |manifest: &Value, path: &str| manifest.pointer(path).cloned().unwrap_or_default();
        let fields = setters.into_iter().map(|(path, setter)| OverriddenField {
            by: setter.by.clone(),
            variant: setter.variant.clone(),
            plain: at(self.source.json(entry), &path),
            value: at(&altered, &path),
            path,
        });
        fields.collect()
    }
}

fn builds_in_words(audience: &Audience) -> String {
    match (&audience.min_build, &audience.max_build) {
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("{min} or later"),
        (None, Some(max)) => format!("{max} or earlier"),
        (None, None) => String::new(),
    }
}

fn capitalised(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
