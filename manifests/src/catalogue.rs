//! All of an environment's manifests, with the zone rules that place them in time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use crate::kinds::{BattlePass, OfKind, Season};
use crate::schedule::{Plan, Zone};
use crate::time::{Span, ZoneName, ZoneRules};
use crate::{Difference, Id, IdOf, Manifest, Ref, Window, diff};

/// Cheap to clone: a copy shares all that it does not change.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalogue {
    manifests: OrdMap<Ref, Manifest>,
    zones: OrdMap<ZoneName, Arc<ZoneRules>>,
}

/// What a change does to a catalogue.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub put: Vec<Manifest>,
    pub remove: Vec<Ref>,
    /// Rules that replace pinned ones.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub zones: BTreeMap<ZoneName, Arc<ZoneRules>>,
}

impl Edit {
    /// Each touched ref with what it becomes: a manifest, or nothing.
    pub fn entries(&self) -> impl Iterator<Item = (&Ref, Option<&Manifest>)> {
        let puts = self.put.iter().map(|manifest| (&manifest.reference, Some(manifest)));
        puts.chain(self.remove.iter().map(|reference| (reference, None)))
    }

    pub fn refs(&self) -> impl Iterator<Item = &Ref> {
        self.entries().map(|(reference, _)| reference)
    }

    pub fn diff(&self, before: &Catalogue) -> Vec<Difference> {
        let entries = self.entries();
        entries
            .flat_map(|(reference, after)| diff(reference, before.get(reference), after))
            .collect()
    }
}

impl Catalogue {
    pub fn get(&self, reference: &Ref) -> Option<&Manifest> {
        self.manifests.get(reference)
    }

    /// In the order of their refs.
    pub fn manifests(&self) -> impl ExactSizeIterator<Item = &Manifest> {
        self.manifests.values()
    }

    /// The manifests of one kind, each with its spec.
    pub fn of_kind<S: OfKind + 'static>(&self) -> impl Iterator<Item = (&Manifest, &S)> {
        let from_first = self.manifests.range(S::reference(&Id::least())..);
        from_first.map_while(|(_, manifest)| Some((manifest, manifest.spec_as()?)))
    }

    /// The manifest that `id` names, with its spec.
    pub fn find<S: OfKind>(&self, id: &IdOf<S>) -> Option<(&Manifest, &S)> {
        let manifest = self.get(&id.to_ref())?;
        Some((manifest, manifest.spec_as()?))
    }

    pub fn zones(&self) -> impl Iterator<Item = (&ZoneName, &Arc<ZoneRules>)> {
        self.zones.iter()
    }

    pub fn zone(&self, name: &ZoneName) -> Option<&Arc<ZoneRules>> {
        self.zones.get(name)
    }

    #[must_use]
    pub fn edited(&self, edit: &Edit) -> Self {
        let mut edited = self.clone();
        for reference in &edit.remove {
            edited.manifests.remove(reference);
        }
        edited.manifests.extend(edit.put.iter().map(|put| (put.reference.clone(), put.clone())));
        edited.zones.extend(edit.zones.clone());
        edited
    }

    /// The zones that `edit` uses and that neither it nor this catalogue has rules for.
    pub fn zones_lacking<'a>(&self, edit: &'a Edit) -> BTreeSet<&'a ZoneName> {
        let schedules = edit.put.iter().filter_map(|manifest| manifest.schedule.as_ref());
        schedules
            .filter_map(|schedule| schedule.zone().name())
            .filter(|name| self.zone(name).is_none() && !edit.zones.contains_key(*name))
            .collect()
    }

    /// `edit`, with rules from `source` for each zone that it is the first to use.
    #[cfg(feature = "authoring")]
    pub fn pin_zones(&self, edit: &Edit, source: crate::time::tzdb::ZoneSource) -> Edit {
        let mut pinned = edit.clone();
        let lacking = self.zones_lacking(edit).into_iter();
        pinned.zones.extend(lacking.filter_map(|name| Some((name.clone(), source(name)?))));
        pinned
    }

    /// The manifest whose schedule `manifest` runs on: itself, or a battle pass's season. With
    /// none, it is always available.
    pub fn timekeeper<'a>(&'a self, manifest: &'a Manifest) -> Option<&'a Manifest> {
        if manifest.schedule.is_some() {
            return Some(manifest);
        }
        self.get(&manifest.spec_as::<BattlePass>()?.season.to_ref())
    }

    /// When `manifest` is on the air, in plain words.
    pub fn when(&self, manifest: &Manifest) -> String {
        match (&manifest.schedule, self.timekeeper(manifest)) {
            (Some(schedule), _) => schedule.in_words(),
            (None, Some(season)) => format!("With {}", season.name),
            (None, None) => "Always available".into(),
        }
    }

    /// The schedule that `manifest` runs on, ready to expand.
    pub fn plan<'a>(&'a self, manifest: &'a Manifest) -> Option<Plan<'a>> {
        let schedule = self.timekeeper(manifest)?.schedule.as_ref()?;
        let rules = match schedule.zone() {
            Zone::Local => None,
            Zone::Named(name) => Some(&**self.zone(name)?),
        };
        Some(Plan::new(schedule, rules).of_season(manifest.spec_as::<Season>()))
    }

    /// The windows of `manifest` that overlap `span`, or whose phases do, in order.
    pub fn windows(&self, manifest: &Manifest, span: Span) -> Vec<Window> {
        self.plan(manifest).map(|plan| plan.windows(span)).unwrap_or_default()
    }
}
