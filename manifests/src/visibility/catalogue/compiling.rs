//! What the snapshot compiler asks of a view, for a snapshot that must serve any player of its
//! audience up to its horizon.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::CatalogueAt;
use crate::time::{Instant, Span};
use crate::visibility::Reach;
use crate::visibility::source::{PlayedIn, Source, Stopping};
use crate::visibility::stops::needs;
use crate::visibility::targeted::{Limits, PlacedAlteration};
use crate::{Kind, Manifest, Ref, links};

impl<'a> CatalogueAt<'a> {
    /// Whether a reader that knows nothing of targeting may be given `manifest`.
    pub fn is_for_every_reader(&self, manifest: &Manifest) -> bool {
        let visibility = self.visibility(manifest);
        visibility.is_shown(self.at())
            && !visibility.is_targeted
            && !self.judge.source.limits(manifest).is_some_and(Limits::would_be_missold)
            && !manifest.kind().is_of_targeting()
    }

    /// Whether any of these players could get `manifest`, now or under some override to come.
    pub fn could_show(&self, manifest: &Manifest) -> bool {
        let source = &self.judge.source;
        let could_be_up = || match source.stopping(manifest) {
            Stopping::NotStopped => true,
            Stopping::Itself => false,
            Stopping::ThroughItsNeeds => self.could_be_restructured(&manifest.reference),
        };
        manifest.is_revealed(self.at()) && self.could_reach(manifest) && could_be_up()
    }

    /// Whether `manifest` is meant for any of these players, now or under some override to come.
    pub(super) fn could_reach(&self, manifest: &Manifest) -> bool {
        let source = &self.judge.source;
        let could_pass_the_gate =
            || match (source.played_in(manifest), self.judge.asked.viewpoint.target) {
                (PlayedIn::Mode(mode), Some(target)) => {
                    source.admits(mode, target) == Some(true)
                        || self.could_be_restructured(&mode.reference)
                }
                _ => true,
            };
        self.judge.audience_reach(manifest).is_anyone() && could_pass_the_gate()
    }

    fn could_be_restructured(&self, target: &Ref) -> bool {
        self.restructuring(target).next().is_some()
    }

    /// The alterations that bear on who gets `target`, of the overrides that these players may know of.
    fn restructuring(&self, target: &Ref) -> impl Iterator<Item = &'a PlacedAlteration> {
        let content = self.catalogue().targeted_content();
        let placed = content
            .restructuring
            .get(target)
            .into_iter()
            .flatten()
            .map(|place| &content.alterations[*place]);
        placed.filter(|placed| {
            self.catalogue().get(&placed.sourced.by).is_some_and(|by| self.shows(by))
        })
    }

    /// Numbers for the alterations that apply to `manifest`. In one catalogue, the same numbers give
    /// the same [`Self::effective`] manifest.
    pub fn alterations_applied_to(&self, manifest: &Manifest) -> Vec<usize> {
        self.judge.applying(self.judge.source.targeted().altering(&manifest.reference))
    }

    /// The instants in `day` at which an override may begin or cease to hold for all these players.
    pub fn override_edges(&self, day: Span) -> Vec<Instant> {
        let catalogue = self.catalogue();
        let limits = &catalogue.targeted_content().limits;
        let mut edges = Vec::new();
        for manifest in catalogue.all(Kind::Override) {
            let is_for_all = self.judge.audience_reach(manifest) == Reach::Everyone
                && !limits.get(&manifest.reference).is_some_and(Limits::names_a_segment);
            if !is_for_all || !self.shows(manifest) {
                continue;
            }
            self.judge.source.each_window(manifest, day, |airtime| {
                let extent = airtime.window.extent;
                if !extent.is_local()
                    && airtime.rotation.is_none_or(|rotation| self.shows(rotation))
                {
                    edges.extend([Some(extent.start), extent.end].into_iter().flatten());
                }
            });
            let rotations =
                catalogue.rotations(manifest).iter().filter(|rotation| self.shows(rotation));
            let rollouts =
                rotations.chain([manifest]).filter_map(|each| each.audience.rollout.as_ref());
            edges.extend(rollouts.flat_map(|rollout| &rollout.steps).map(|step| step.at));
        }
        edges
    }

    /// The switches that a snapshot for these players holds, be they on or off.
    pub fn switches(&self) -> impl Iterator<Item = &'a Manifest> {
        let catalogue = self.catalogue();
        let all = catalogue.remembered.switches.get_or_init(|| {
            let switches = catalogue.manifests().filter(|manifest| manifest.is_a_switch());
            switches.map(|switch| switch.reference.clone()).collect()
        });
        let switches = all.iter().filter_map(|switch| catalogue.get(switch));
        switches.filter(|switch| self.could_show(switch))
    }

    /// Whether overrides can alter what [`Self::named_as_stopped`] gives.
    pub fn stops_depend_on_overrides(&self) -> bool {
        !self.stopped().is_empty() && !self.judge.source.targeted().restructuring.is_empty()
    }

    /// A snapshot's `stopped`: what the stops take down from these players, as overridden. It also has
    /// each stopped manifest that another override could make one of theirs need.
    pub fn named_as_stopped(&self) -> BTreeSet<&'a Ref> {
        let catalogue = self.catalogue();
        if self.stopped().is_empty() {
            return BTreeSet::new();
        }
        let restructured = || catalogue.targeted_content().restructuring.keys();
        let suspects = self
            .stopped()
            .iter()
            .chain(restructured())
            .filter_map(|suspect| catalogue.get(suspect));
        let down = suspects.filter(|manifest| {
            let visibility = self.visibility(manifest);
            visibility.is_stopped && visibility.is_known(self.at())
        });
        let mut named: BTreeSet<_> = down.map(|manifest| &manifest.reference).collect();
        let theirs = restructured().filter_map(|target| catalogue.get(target));
        for target in theirs.filter(|target| {
            self.could_show(target) && self.could_be_restructured(&target.reference)
        }) {
            let patches = self
                .restructuring(&target.reference)
                .filter_map(|placed| placed.sourced.alteration.patch.as_ref());
            let mut links: Vec<_> =
                patches.flat_map(|patch| links::find(target.kind(), patch)).collect();
            links.extend_from_slice(target.links());
            let needed =
                needs(target.kind(), &links).filter(|need| self.judge.source.is_down(need));
            named.extend(
                needed.filter_map(|need| self.judge.source.find(need)).map(|need| &need.reference),
            );
        }
        named
    }

    /// A snapshot's `targeted.limits`, for one that holds or names `refs`.
    pub fn limits_of<'r>(
        &self,
        refs: impl IntoIterator<Item = &'r Ref>,
    ) -> BTreeMap<String, Value> {
        let is_revealed = |reference: &&Ref| self.judge.source.find(reference).is_some();
        let all = self.catalogue().with_all_that_limit(refs).into_iter();
        let written =
            all.filter(|(reference, _)| is_revealed(reference)).map(|(reference, limits)| {
                let mut written = json!(limits);
                if let Some(rotations) = &limits.rotations {
                    written["rotations"] =
                        json!(Vec::from_iter(rotations.iter().filter(is_revealed)));
                }
                (reference.to_string(), written)
            });
        written.collect()
    }

    /// Whether the catalogue has anything that a snapshot's `targeted` could hold.
    pub fn has_targeted_content(&self) -> bool {
        let content = self.judge.source.targeted();
        !(content.limits.is_empty() && content.segments.is_empty() && content.overriders.is_empty())
    }
}
