//! A catalogue with its stops and its switches, as the judge reads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::kinds::Mode;
use crate::payouts::Claim;
use crate::time::{Instant, Span, rfc3339};
use crate::visibility::source::{Airtime, PlayedIn, Source, Stopping};
use crate::visibility::stops::Outage;
use crate::visibility::targeted::TargetedContent;
use crate::{Audience, Catalogue, Kind, Manifest, Ref, Target, Viewpoint, Window};

pub(super) struct InCatalogue<'a> {
    pub catalogue: &'a Catalogue,
    pub at: Instant,
    pub outage: Option<Arc<Outage>>,
    /// When each switch was last started, unless it has been ended since.
    pub starts: BTreeMap<Ref, Instant>,
}

impl InCatalogue<'_> {
    /// For a switch, its window if it was started. None for any other manifest.
    pub fn run_of(&self, manifest: &Manifest) -> Option<Option<Window>> {
        manifest.is_a_switch().then(|| {
            let start = self.starts.get(&manifest.reference)?;
            Some(self.catalogue.plan(manifest)?.run_from(*start))
        })
    }
}

impl<'a> Source for InCatalogue<'a> {
    type Entry = &'a Manifest;

    fn targeted(&self) -> &TargetedContent {
        self.catalogue.targeted_content()
    }

    fn find(&self, reference: &Ref) -> Option<&'a Manifest> {
        self.catalogue.get(reference).filter(|manifest| manifest.is_revealed(self.at))
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a Manifest> {
        self.catalogue.all(kind).filter(|manifest| manifest.is_revealed(self.at))
    }

    fn reference(&self, manifest: &'a Manifest) -> Option<&Ref> {
        Some(&manifest.reference)
    }

    fn json(&self, manifest: &'a Manifest) -> &Value {
        manifest.json()
    }

    fn delivered(&self, manifest: &'a Manifest) -> Value {
        manifest.delivered()
    }

    fn audience(&self, manifest: &'a Manifest) -> &Audience {
        &manifest.audience
    }

    /// A catalogue never holds a field that this version does not know.
    fn has_unknown_limits(&self, _: &'a Manifest) -> bool {
        false
    }

    /// Only a draft can name a mode that does not exist, and the checks refuse it.
    fn played_in(&self, manifest: &'a Manifest) -> PlayedIn<&'a Manifest> {
        self.catalogue.mode_of(manifest).map_or(PlayedIn::NoMode, PlayedIn::Mode)
    }

    fn admits(&self, mode: &'a Manifest, target: Target) -> Option<bool> {
        let (is_admitted, _reason) = mode.spec_as::<Mode>()?.gate(target);
        Some(is_admitted)
    }

    fn stopping(&self, manifest: &'a Manifest) -> Stopping {
        self.outage
            .as_ref()
            .map_or(Stopping::NotStopped, |outage| outage.stopping(&manifest.reference))
    }

    fn is_down(&self, reference: &Ref) -> bool {
        self.outage.as_ref().is_some_and(|outage| outage.takes_down(reference))
    }

    fn is_in_force(&self, segment: &Ref) -> bool {
        self.find(segment).is_some() && !self.is_down(segment)
    }

    fn needs_a_window(&self, manifest: &'a Manifest) -> bool {
        !self.catalogue.is_always_available(manifest)
    }

    fn each_window(
        &self,
        manifest: &'a Manifest,
        span: Span,
        mut visit: impl FnMut(Airtime<&'a Manifest>),
    ) {
        let mut offer = |window: &Window, rotation| {
            if window.overlaps(span) {
                visit(Airtime { window, rotation, is_conditional: false });
            }
        };
        if let Some(run) = self.run_of(manifest) {
            return run.iter().for_each(|window| offer(window, None));
        }
        let rotations = self.catalogue.rotations(manifest).iter();
        let rotations = rotations
            .filter(|rotation| rotation.is_revealed(self.at) && !self.is_down(&rotation.reference));
        for rotation in rotations.map(Some).chain([None]) {
            let source = rotation.unwrap_or(manifest);
            let expanded =
                self.catalogue.remembered.agenda.of(self.catalogue, source, span.from.date_naive());
            expanded
                .get(&manifest.reference)
                .into_iter()
                .flatten()
                .for_each(|window| offer(window, rotation));
        }
    }

    fn each_link(&self, manifest: &'a Manifest, mut visit: impl FnMut(&Ref)) {
        self.catalogue.links(manifest).for_each(|link| visit(&link.target));
    }

    fn claims(&self) -> &[Claim] {
        self.catalogue.claims()
    }

    fn polled(&self) -> Option<&Viewpoint> {
        None
    }

    fn absence(&self, reference: &Ref) -> String {
        match self.catalogue.get(reference).and_then(|manifest| manifest.reveal_at) {
            Some(reveal) => format!("It is under embargo until {}.", rfc3339(reveal)),
            None => format!("There is no {reference}."),
        }
    }

    fn when(&self, manifest: &'a Manifest) -> Option<String> {
        Some(self.catalogue.when(manifest))
    }
}
