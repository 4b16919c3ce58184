//! When a catalogue's manifests are on the air: by their own schedule, with their season, in a
//! rotation's slot, or always.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::{Catalogue, Lookup};
use crate::kinds::{BattlePass, Rotation, Season};
use crate::schedule::{Plan, Zone};
use crate::time::{Instant, Span};
use crate::{Kind, Manifest, Ref, Window, limits, listed, snapshot};

/// One window of one manifest.
#[derive(Debug, Clone)]
pub struct Airing<'a> {
    pub manifest: &'a Manifest,
    /// The rotation whose slot puts it on the air.
    pub rotation: Option<&'a Manifest>,
    pub window: Window,
}

impl Catalogue {
    /// The schedule that `manifest` runs on, ready to expand. A rotation's member has none.
    pub fn plan<'a>(&'a self, manifest: &'a Manifest) -> Option<Plan<'a>> {
        let plan = self.index().plan(self, self.index().schedule(self, manifest)?)?;
        Some(plan.of_season(manifest.spec_as::<Season>()).of_goal(manifest.kind() == Kind::Goal))
    }

    /// Whose clock `manifest` keeps. A relative schedule takes that of what it hangs on.
    pub fn zone_of<'a>(&'a self, manifest: &'a Manifest) -> Option<&'a Zone> {
        // A circle has no plan, so this ends.
        let next = |plan: &Plan<'a>| self.plan(self.get(plan.schedule.anchor()?.1)?);
        std::iter::successors(self.plan(manifest), next).find_map(|plan| plan.schedule.zone())
    }

    /// The rotations that hold `manifest`.
    pub fn rotations(&self, manifest: &Manifest) -> &[Manifest] {
        self.index().rotations(manifest)
    }

    /// Whether `manifest` has no windows because it needs none.
    pub fn is_always_available(&self, manifest: &Manifest) -> bool {
        self.index().schedule(self, manifest).is_none() && self.rotations(manifest).is_empty()
    }

    /// Whether `manifest` is on the air anywhere at `instant`, be it revealed or not.
    pub fn is_on_air(&self, manifest: &Manifest, instant: Instant) -> bool {
        let windows = || self.windows(manifest, Span::at(instant));
        self.is_always_available(manifest)
            || windows().iter().any(|window| window.extent.contains(instant))
    }

    /// Whether the schedule of `manifest` hangs on itself, directly or through others.
    pub fn is_circular(&self, manifest: &Manifest) -> bool {
        self.index().is_circular(&manifest.reference)
    }

    /// When `manifest` is on the air, in plain words.
    pub fn when(&self, manifest: &Manifest) -> String {
        let rotations = self.rotations(manifest);
        match (&manifest.schedule, manifest.spec_as::<BattlePass>()) {
            (Some(schedule), _) => schedule.in_words_naming(|other| self.name_of(other)),
            _ if !rotations.is_empty() => {
                format!(
                    "In its turn in {}",
                    listed(rotations.iter().map(|rotation| &rotation.name), "and")
                )
            }
            (None, Some(pass)) => format!("With {}", self.name_of(&pass.season.to_ref())),
            (None, None) => "Always available".into(),
        }
    }

    /// A manifest's name, or where there is no such manifest, its ref.
    pub fn name_of(&self, reference: &Ref) -> String {
        self.get(reference).map_or_else(|| reference.to_string(), |manifest| manifest.name.clone())
    }

    /// The windows of `manifest` that overlap `span`, or whose phases do, in order.
    pub fn windows(&self, manifest: &Manifest, span: Span) -> Vec<Window> {
        let sources = self.rotations(manifest).iter().chain([manifest]);
        let airings = sources.flat_map(|source| self.airings_from(source, span));
        let own = airings.filter(|airing| airing.manifest.reference == manifest.reference);
        let mut windows: Vec<_> = own.map(|airing| airing.window).collect();
        windows.sort_by_key(|window| window.extent.start);
        windows
    }

    /// The first window of `manifest` that is on the air during `span`, however long that is.
    pub fn first_window(&self, manifest: &Manifest, span: Span) -> Option<Window> {
        let windows = self.first_airings(manifest, span).map(|airing| airing.window);
        windows.min_by_key(|window| window.extent.start)
    }

    /// The first window in `span` that the manifest's own schedule gives it, and that each rotation does.
    pub fn first_airings<'a>(
        &'a self,
        manifest: &'a Manifest,
        span: Span,
    ) -> impl Iterator<Item = Airing<'a>> {
        let own = self.plan(manifest).and_then(|plan| plan.first_in(span, |_| true));
        let turns = self.rotations(manifest).iter().filter_map(move |rotation| {
            let window = self.first_turn(rotation, &manifest.reference, span)?;
            Some(Airing { manifest, rotation: Some(rotation), window })
        });
        own.map(|window| Airing { manifest, rotation: None, window }).into_iter().chain(turns)
    }

    /// The first window in `span` in which `rotation` has `member` on the air.
    fn first_turn(&self, rotation: &Manifest, member: &Ref, span: Span) -> Option<Window> {
        let plan = self.plan(rotation)?;
        let Rotation { slots } = rotation.spec_as()?;
        let from = plan.first_in(span, |_| true)?.extent.start.max(span.from);
        // Looking further only when nothing is near keeps a dense rotation cheap.
        [8, 400, 200 * 366].into_iter().find_map(|days| {
            let ahead = Span { from, to: span.to.min(from + TimeDelta::days(days)) };
            let is_its_turn = |(number, window): &(usize, Window)| {
                slots[number % slots.len()].contains(member)
                    && ahead.overlaps(window.extent.start, window.extent.end)
            };
            plan.numbered_windows(ahead).find(is_its_turn).map(|(_, window)| window)
        })
    }

    /// The manifests whose schedules may give some manifest other windows in `other`.
    pub fn sources_retimed(&self, other: &Self) -> Vec<&Manifest> {
        let suspects: Vec<_> = if self.has_the_zones_of(other) {
            let replaced = self.replaced_in(other).map(|replaced| replaced.reference);
            let moved = self.with_all_timed_by(other, replaced);
            moved.iter().filter_map(|reference| self.get(reference)).collect()
        } else {
            self.manifests().collect()
        };
        let retimed = suspects.into_iter().filter(|manifest| {
            other.get(&manifest.reference) != Some(manifest) || !self.places_alike(other, manifest)
        });
        let sources =
            retimed.flat_map(|manifest| self.rotations(manifest).iter().chain([manifest]));
        let by_ref: BTreeMap<_, _> = sources.map(|source| (&source.reference, source)).collect();
        by_ref.into_values().collect()
    }

    /// `refs`, and all that takes its windows from them, directly or through others. `refs` must hold
    /// all that differs in `other`, where a rotation may have other members.
    pub(crate) fn with_all_timed_by<'a>(
        &'a self,
        other: &'a Self,
        refs: impl Iterator<Item = &'a Ref>,
    ) -> BTreeSet<Ref> {
        let mut found = BTreeSet::new();
        let mut wanted = Vec::from_iter(refs);
        while let Some(reference) = wanted.pop() {
            if !found.insert(reference.clone()) {
                continue;
            }
            let timed = self.look_up(Lookup::TimedBy(reference.clone()));
            wanted.extend(timed.map(|manifest| &manifest.reference));
            let versions =
                [self, other].into_iter().filter_map(|catalogue| catalogue.get(reference));
            let rotations = versions.filter_map(Manifest::spec_as::<Rotation>);
            wanted.extend(rotations.flat_map(|rotation| rotation.slots.iter().flatten()));
        }
        found
    }

    /// A catalogue of only those of `manifests` that have a plan, and of what gives them their dates.
    #[cfg(feature = "authoring")]
    pub(crate) fn excerpt_to_place(&self, manifests: &[Manifest]) -> Self {
        let mut excerpt = Self { zones: self.zones.clone(), ..Self::default() };
        for manifest in manifests.iter().filter(|manifest| self.plan(manifest).is_some()) {
            let mut next = Some(manifest);
            while let Some(link) = next
                && excerpt.manifests.insert(link.reference.clone(), link.clone()).is_none()
            {
                next = super::lookups::timed_by(link).and_then(|source| self.get(&source));
            }
        }
        excerpt
    }

    /// The windows that the schedule of `source` makes in `span`: its own, and if it is a rotation,
    /// those of its members.
    pub fn airings_from<'a>(&'a self, source: &'a Manifest, span: Span) -> Vec<Airing<'a>> {
        let Some(plan) = self.plan(source) else { return Vec::new() };
        let own = |window| Airing { manifest: source, rotation: None, window };
        let Some(Rotation { slots }) = source.spec_as() else {
            return plan.windows(span).into_iter().map(own).collect();
        };
        let mut airings = Vec::new();
        for (number, window) in plan.numbered_windows(span) {
            let Some(slot) = number.checked_rem(slots.len()) else { break };
            let members = slots[slot].iter().filter_map(|member| self.get(member));
            let rotation = Some(source);
            airings.extend(members.map(|manifest| Airing {
                manifest,
                rotation,
                window: window.clone(),
            }));
            airings.push(own(Window { slot: Some(slot), ..window }));
        }
        airings
    }

    /// An upper bound on how many airings [`Catalogue::airings_from`] gives. Counting stops soon after
    /// `most`.
    pub fn count_airings_from(&self, source: &Manifest, span: Span, most: usize) -> usize {
        let windows = self.plan(source).map_or(0, |plan| plan.count(span, most));
        windows
            + source.spec_as::<Rotation>().map_or(0, |rotation| rotation.most_members_in(windows))
    }

    /// How far from `from` the schedule of `source` is worth expanding: to its end if it has few
    /// windows, and else for a year from its next, or for a snapshot's span if it is very dense.
    /// None if even that holds more than a snapshot may.
    pub fn span_to_follow(&self, source: &Manifest, from: Instant) -> Option<Span> {
        const FEW: usize = 400;
        let whole = Span::after(from);
        let Some(plan) = self.plan(source) else { return Some(whole) };
        let next =
            plan.first_in(whole, |_| true).map_or(from, |window| window.extent.start.max(from));
        let to_its_end = (plan.count(whole, FEW + 1) <= FEW).then_some(whole);
        let shorter = [TimeDelta::days(366), snapshot::HORIZON];
        let mut spans =
            to_its_end.into_iter().chain(shorter.map(|length| Span { from, to: next + length }));
        let most = limits::SNAPSHOT_WINDOWS;
        spans.find(|span| self.count_airings_from(source, *span, most + 1) <= most)
    }

    /// Whether a manifest that is in both catalogues has the same schedule, zone rules and anchor.
    pub fn places_alike(&self, other: &Self, manifest: &Manifest) -> bool {
        let [ours, theirs] =
            [self, other].map(|catalogue| catalogue.index().schedule_holder(catalogue, manifest));
        ours == theirs
            && ours.and_then(|holder| holder.schedule.as_ref()).is_none_or(|schedule| {
                let zone = schedule.zone().and_then(Zone::name);
                let anchor = schedule.anchor().map(|(_, anchor)| anchor);
                zone.is_none_or(|zone| self.zone(zone) == other.zone(zone))
                    && anchor.is_none_or(|anchor| {
                        self.index().anchor(anchor) == other.index().anchor(anchor)
                    })
            })
    }
}
