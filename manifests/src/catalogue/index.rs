//! Facts that span manifests, worked out once for a catalogue: rotations and anchors.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Catalogue;
use super::carried::Replacement;
use crate::kinds::{BattlePass, Rotation};
use crate::schedule::{Anchor, Plan, Schedule, Zone};
use crate::{Kind, Manifest, Ref};

#[derive(Debug, Default)]
pub(super) struct Index {
    /// The rotations that hold each manifest.
    rotations: HashMap<Ref, Vec<Manifest>>,
    /// The window of each manifest that a schedule hangs on, if it has exactly one.
    anchors: HashMap<Ref, Option<Anchor>>,
    /// The anchors that hang on themselves.
    circular: HashSet<Ref>,
}

impl Index {
    /// The index of an earlier catalogue if it still holds, as it does after most edits.
    pub fn shared_or_new(catalogue: &Catalogue) -> Arc<Self> {
        let inherited = catalogue.index.inherited().filter(|earlier| {
            earlier.zones == catalogue.zones
                && earlier.replaced_in(catalogue).all(|replaced| earlier.value.survives(&replaced))
        });
        inherited.map_or_else(|| Self::of(catalogue).into(), |earlier| earlier.value.clone())
    }

    fn survives(&self, Replacement { reference, old, new }: &Replacement) -> bool {
        let needs_the_same_anchors = match [old, new].map(|version| version.and_then(anchor_of)) {
            [None, Some(anchor)] => self.anchors.contains_key(anchor),
            [old, new] => old == new,
        };
        // A season gives its window to its passes, which may be anchors.
        needs_the_same_anchors
            && !matches!(reference.kind, Kind::Rotation | Kind::Season)
            && !self.anchors.contains_key(reference)
    }

    fn of(catalogue: &Catalogue) -> Self {
        let mut index = Self::default();
        for (rotation, spec) in catalogue.of_kind::<Rotation>() {
            for member in spec.slots.iter().flatten().collect::<HashSet<_>>() {
                index.rotations.entry(member.clone()).or_default().push(rotation.clone());
            }
        }
        for manifest in catalogue.manifests() {
            if let Some(anchor) = anchor_of(manifest) {
                index.resolve(catalogue, anchor);
            }
        }
        index
    }

    /// Follows the chain from `anchor` to its root, and works out each window on the way back. This is a loop
    /// and not a recursion, since a chain is as long as its author likes.
    fn resolve<'a>(&mut self, catalogue: &'a Catalogue, anchor: &'a Ref) {
        let mut chain: Vec<(&Ref, &Schedule)> = Vec::new();
        let mut next = Some(anchor);
        while let Some(reference) = next {
            if self.anchors.contains_key(reference) {
                let circle = chain.iter().skip_while(|(link, _)| *link != reference);
                self.circular.extend(circle.map(|(link, _)| (*link).clone()));
                break;
            }
            self.anchors.insert(reference.clone(), None);
            let schedule =
                catalogue.get(reference).and_then(|manifest| self.schedule(catalogue, manifest));
            chain.extend(schedule.map(|schedule| (reference, schedule)));
            next = schedule.and_then(Schedule::anchor).map(|(_, anchor)| anchor);
        }
        for (reference, schedule) in chain.into_iter().rev() {
            let window = self.plan(catalogue, schedule).and_then(|plan| plan.as_anchor());
            self.anchors.insert(reference.clone(), window);
        }
    }

    /// The schedule that `manifest` runs on: its own, or a battle pass's season's.
    pub fn schedule<'a>(
        &self,
        catalogue: &'a Catalogue,
        manifest: &'a Manifest,
    ) -> Option<&'a Schedule> {
        self.schedule_holder(catalogue, manifest)?.schedule.as_ref()
    }

    /// The manifest in which [`Self::schedule`] is written.
    pub fn schedule_holder<'a>(
        &self,
        catalogue: &'a Catalogue,
        manifest: &'a Manifest,
    ) -> Option<&'a Manifest> {
        if manifest.schedule.is_some() {
            return Some(manifest);
        }
        let pass =
            manifest.spec_as::<BattlePass>().filter(|_| self.rotations(manifest).is_empty())?;
        catalogue.get(&pass.season.to_ref())
    }

    /// None where the schedule's zone or anchor is lacking, which the checks refuse.
    pub fn plan<'a>(
        &'a self,
        catalogue: &'a Catalogue,
        schedule: &'a Schedule,
    ) -> Option<Plan<'a>> {
        let rules = match schedule.zone() {
            Some(Zone::Named(name)) => Some(catalogue.zone(name)?),
            Some(Zone::Local) | None => None,
        };
        let anchor = match schedule.anchor() {
            Some((_, reference)) => Some(self.anchor(reference)?),
            None => None,
        };
        Some(Plan::new(schedule, rules, anchor))
    }

    pub fn anchor(&self, reference: &Ref) -> Option<&Anchor> {
        self.anchors.get(reference)?.as_ref()
    }

    pub fn is_circular(&self, reference: &Ref) -> bool {
        self.circular.contains(reference)
    }

    pub fn rotations(&self, member: &Manifest) -> &[Manifest] {
        self.rotations.get(&member.reference).map_or(&[], Vec::as_slice)
    }
}

fn anchor_of(manifest: &Manifest) -> Option<&Ref> {
    manifest.schedule.as_ref()?.anchor().map(|(_, anchor)| anchor)
}
