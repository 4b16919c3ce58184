//! Finds a catalogue's targeted content, and how far its segments and rollouts are passed down.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::catalogue::Lookup;
use crate::kinds::{Experiment, Offer, Override, Rotation, Segment};
use crate::targeting::SourcedAlteration;
use crate::visibility::targeted::{Limits, TargetedContent};
use crate::{Catalogue, Manifest, Ref};

impl Catalogue {
    pub(crate) fn targeted_content(&self) -> &TargetedContent {
        self.remembered.targeted.get_or_init(|| {
            let mut content = TargetedContent::default();
            content.limits = self.limits();
            if let Some((_, settings)) = self.settings() {
                content.attributes.clone_from(&settings.attributes);
            }
            for (manifest, segment) in self.of_kind::<Segment>() {
                content.add_segment(&manifest.reference, segment);
            }
            for (manifest, experiment) in self.of_kind::<Experiment>() {
                content.add_experiment(&manifest.reference, experiment);
            }
            for (manifest, spec) in self.of_kind::<Override>() {
                content.add_override(&manifest.reference, spec);
            }
            content.finished()
        })
    }

    /// Every alteration of `target`, whenever and for whomever, in the order in which they apply.
    pub fn alterations_of(
        &self,
        target: &Ref,
    ) -> impl Iterator<Item = &SourcedAlteration> + use<'_> {
        let content = self.targeted_content();
        content.altering(target).iter().map(|place| &content.alterations[*place].sourced)
    }

    /// Whether `reference`, with its plain values, is kept to a snapshot's `targeted`: it depends on a
    /// segment or a rollout, or is an offer that a simple game server would sell wrongly.
    pub fn is_targeted(&self, reference: &Ref) -> bool {
        self.targeted_content().limits.contains_key(reference)
    }

    /// The manifests whose segments and rollouts limit `reference`: itself, what it needs, and the
    /// rotations that alone put those on the air. A player need be in only one of such rotations.
    pub fn targeted_through(&self, reference: &Ref) -> Vec<&Manifest> {
        let limiting = self.with_all_that_limit([reference]).into_iter();
        let limiting = limiting.filter_map(|(reference, _)| self.get(reference));
        limiting.filter(|manifest| manifest.audience.is_targeted()).collect()
    }

    /// The limits of `refs`, and of all that those name, in the order of their refs.
    pub(super) fn with_all_that_limit<'r>(
        &self,
        refs: impl IntoIterator<Item = &'r Ref>,
    ) -> Vec<(&Ref, &Limits)> {
        let all = &self.targeted_content().limits;
        let mut wanted: Vec<_> =
            refs.into_iter().filter_map(|reference| all.get_key_value(reference)).collect();
        let mut seen = BTreeSet::new();
        while let Some((reference, limits)) = wanted.pop() {
            if seen.insert(reference) {
                let named = limits.needs.iter().chain(limits.rotations.iter().flatten());
                wanted.extend(named.filter_map(|named| all.get_key_value(named)));
            }
        }
        seen.into_iter().map(|reference| (reference, &all[reference])).collect()
    }

    fn limits(&self) -> HashMap<Ref, Limits> {
        let mut limits = HashMap::<Ref, Limits>::default();
        for manifest in self.look_up(Lookup::Targeted) {
            let audience = &manifest.audience;
            let own = limits.entry(manifest.reference.clone()).or_default();
            own.segments = audience.segments.iter().map(|segment| segment.id.clone()).collect();
            own.except_segments =
                audience.except_segments.iter().map(|segment| segment.id.clone()).collect();
            own.rollout.clone_from(&audience.rollout);
            own.reveal_at = manifest.reveal_at;
            let slots = manifest.spec_as::<Rotation>().into_iter().flat_map(|spec| &spec.slots);
            for member in slots.flatten().filter_map(|member| self.get(member)) {
                let rotations = self.rotations(member);
                if rotations.iter().all(|rotation| rotation.audience.is_targeted()) {
                    let refs = rotations.iter().map(|rotation| rotation.reference.clone());
                    limits.entry(member.reference.clone()).or_default().rotations =
                        Some(refs.collect());
                }
            }
        }
        for manifest in self.look_up(Lookup::BeyondSimpleServers) {
            let Some(offer) = manifest.spec_as::<Offer>() else { continue };
            let own = limits.entry(manifest.reference.clone()).or_default();
            own.sells = offer.unlocks().map(|(_, unlock)| unlock).collect();
            own.only_regional_prices = offer.has_only_regional_prices();
        }
        let mut passing: Vec<Ref> = limits.keys().cloned().collect();
        while let Some(needed) = passing.pop() {
            for dependant in self.dependants(&needed) {
                if !limits.contains_key(dependant) {
                    passing.push(dependant.clone());
                }
                limits.entry(dependant.clone()).or_default().needs.push(needed.clone());
            }
        }
        // A hash map's order must not reach a snapshot's bytes.
        for Limits { needs, .. } in limits.values_mut() {
            needs.sort();
            needs.dedup();
        }
        limits
    }
}
