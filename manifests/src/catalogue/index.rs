//! Facts that span manifests, worked out once for a catalogue: rotations, anchors and embargoes.

use std::collections::{HashMap, HashSet};

use super::Catalogue;
use crate::kinds::{BattlePass, Rotation};
use crate::schedule::{Anchor, Plan, Schedule, Zone};
use crate::{Manifest, Ref};

#[derive(Debug, Default)]
pub(super) struct Index {
    /// The rotations that hold each manifest.
    rotations: HashMap<Ref, Vec<Manifest>>,
    /// The window of each manifest that a schedule hangs on, if it has exactly one.
    anchors: HashMap<Ref, Option<Anchor>>,
    /// The anchors that hang on themselves.
    circular: HashSet<Ref>,
    pub embargoed: Vec<Manifest>,
}

impl Index {
    pub fn of(catalogue: &Catalogue) -> Self {
        let mut index = Self::default();
        for (rotation, spec) in catalogue.of_kind::<Rotation>() {
            for member in spec.slots.iter().flatten().collect::<HashSet<_>>() {
                index.rotations.entry(member.clone()).or_default().push(rotation.clone());
            }
        }
        for manifest in catalogue.manifests() {
            index.embargoed.extend(manifest.reveal_at.map(|_| manifest.clone()));
            if let Some((_, anchor)) = manifest.schedule.as_ref().and_then(Schedule::anchor) {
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
        manifest.schedule.as_ref().or_else(|| {
            let pass =
                manifest.spec_as::<BattlePass>().filter(|_| self.rotations(manifest).is_empty())?;
            catalogue.find(&pass.season)?.0.schedule.as_ref()
        })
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
