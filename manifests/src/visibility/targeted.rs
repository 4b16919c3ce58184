//! A source's segments, rollouts and overrides, ready to look up. Its size follows the targeted
//! content, and not the catalogue.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::stops::structural_fields;
use crate::kinds::{Experiment, Override, Segment};
use crate::targeting::{AttributeType, Condition, Rollout, Salted, SourcedAlteration};
use crate::time::Instant;
use crate::{Id, Ref};

#[derive(Debug, Default)]
pub(crate) struct TargetedContent {
    pub(super) attributes: BTreeMap<Id, AttributeType>,
    pub(super) segments: HashMap<Id, KnownSegment>,
    /// An entry for each manifest whose availability depends on a segment or a rollout, and for
    /// each offer that a simple game server would sell wrongly.
    pub(super) limits: HashMap<Ref, Limits>,
    /// The keys of `limits` and of `restructuring` that a player can have, sorted.
    pub(super) content: Vec<Ref>,
    /// The keys of `limits` that have a rollout of their own, sorted.
    pub(super) rolled_out: Vec<Ref>,
    /// The overrides and the experiments, in the order of their refs.
    pub(super) overriders: Vec<Overrider>,
    /// In the order in which they apply.
    pub(super) alterations: Vec<PlacedAlteration>,
    /// For each target, the places of its alterations, in order.
    altering: HashMap<Ref, Vec<usize>>,
    /// The same, for those alterations that bear on who gets the target.
    pub(super) restructuring: HashMap<Ref, Vec<usize>>,
}

#[derive(Debug)]
pub(super) struct KnownSegment {
    /// A number below the count of segments, under which a judge remembers its verdict.
    pub place: usize,
    pub reference: Ref,
    pub when: Arc<Condition>,
}

/// What a player must meet to get one manifest, as `targeted.limits` has it in a snapshot. A reader
/// that meets an unknown field here keeps the manifest off the air.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Limits {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<Id>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except_segments: Vec<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Rollout>,
    /// The player must meet the limits of each of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Ref>,
    /// The player must meet the limits of one of these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotations: Option<Vec<Ref>>,
    /// The passes and DLC that an offer sells. This limits no player. It keeps the offer from
    /// readers that would take the money and hand out only its items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sells: Vec<Ref>,
    /// Whether an offer has only regional prices, and so would look free to such a reader.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_regional_prices: bool,
    /// The manifest's embargo. A snapshot has limits only for what is revealed.
    #[serde(skip)]
    pub reveal_at: Option<Instant>,
    /// The rollout's salt, once a player has needed it.
    #[serde(skip)]
    pub salted: OnceLock<Salted>,
}

impl Limits {
    /// Limits that no player meets.
    pub fn unmeetable() -> Self {
        Self { rotations: Some(Vec::new()), ..Self::default() }
    }

    pub fn names_a_segment(&self) -> bool {
        !self.segments.is_empty() || !self.except_segments.is_empty()
    }

    /// Whether anything is left if the manifest's needs are replaced.
    pub fn go_beyond_needs(&self) -> bool {
        self.pick_players() || self.would_be_missold()
    }

    /// Whether these are the limits of an offer that a simple game server would sell wrongly.
    pub fn would_be_missold(&self) -> bool {
        !self.sells.is_empty() || self.only_regional_prices
    }

    /// Whether these limits leave some players out by themselves, whatever their `needs` do.
    pub fn pick_players(&self) -> bool {
        self.names_a_segment() || self.rollout.is_some() || self.rotations.is_some()
    }
}

/// An override or an experiment.
#[derive(Debug)]
pub(super) struct Overrider {
    pub reference: Ref,
    /// Each variant's id and weight. An override has none.
    pub variants: Vec<(Id, u32)>,
}

#[derive(Debug)]
pub(super) struct PlacedAlteration {
    /// The place of its override or experiment.
    pub overrider: usize,
    pub sourced: SourcedAlteration,
}

impl TargetedContent {
    pub(super) fn add_segment(&mut self, reference: &Ref, segment: &Segment) {
        let known = KnownSegment {
            place: self.segments.len(),
            reference: reference.clone(),
            when: segment.when.clone(),
        };
        self.segments.insert(reference.id.clone(), known);
    }

    /// Experiments must be added before overrides, and each kind in the order of its ids.
    pub(super) fn add_experiment(&mut self, reference: &Ref, experiment: &Experiment) {
        let variants =
            experiment.variants.iter().map(|variant| (variant.id.clone(), variant.weight));
        self.add_overrider(reference, variants.collect(), experiment.sourced(reference));
    }

    pub(super) fn add_override(&mut self, reference: &Ref, spec: &Override) {
        self.add_overrider(reference, Vec::new(), vec![spec.sourced(reference)]);
    }

    fn add_overrider(
        &mut self,
        reference: &Ref,
        variants: Vec<(Id, u32)>,
        alterations: Vec<SourcedAlteration>,
    ) {
        let overrider = self.overriders.len();
        self.overriders.push(Overrider { reference: reference.clone(), variants });
        self.alterations
            .extend(alterations.into_iter().map(|sourced| PlacedAlteration { overrider, sourced }));
    }

    /// Puts what has been added in order.
    pub(super) fn finished(mut self) -> Self {
        // The sort is stable, so equal priorities stay in the order of their refs.
        self.alterations.sort_by_key(|placed| placed.sourced.priority);
        for (place, PlacedAlteration { sourced, .. }) in self.alterations.iter().enumerate() {
            let targets = sourced.alteration.targets.iter();
            for target in targets.filter(|target| target.kind.can_be_overridden()) {
                self.altering.entry(target.clone()).or_default().push(place);
                if sourced.alteration.patches_any(structural_fields(target.kind)) {
                    self.restructuring.entry(target.clone()).or_default().push(place);
                }
            }
        }
        let dependent = self.limits.keys().chain(self.restructuring.keys());
        self.content = dependent.filter(|reference| reference.kind.is_content()).cloned().collect();
        self.content.sort();
        self.content.dedup();
        let rolled_out = self.limits.iter().filter(|(_, limits)| limits.rollout.is_some());
        self.rolled_out = rolled_out.map(|(owner, _)| owner.clone()).collect();
        self.rolled_out.sort();
        self
    }

    /// The places of all the alterations of `target`, in order.
    pub(super) fn altering(&self, target: &Ref) -> &[usize] {
        self.altering.get(target).map_or(&[], Vec::as_slice)
    }
}
