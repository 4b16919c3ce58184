//! All of an environment's manifests, with the zone rules that place them in time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use crate::kinds::{OfKind, Settings};
use crate::payouts::{Claim, Ledger};
use crate::time::{ZoneName, ZoneRules};
use crate::translations::Origins;
use crate::visibility::Remembered;
use crate::{Difference, Finding, Id, IdOf, Kind, Manifest, Ref, Viewpoint, diff};

mod carried;
mod config_links;
#[cfg(feature = "authoring")]
pub(crate) mod figures;
mod index;
mod ledgers;
mod lookups;
mod promotion;
mod reach;
mod sign_offs;
mod timing;
#[cfg(feature = "authoring")]
pub(crate) mod totals;

use carried::Carried;
use config_links::ConfigLinks;
use index::Index;
pub(crate) use lookups::Lookup;
use lookups::RefsBy;
pub use timing::Airing;

type Zones = OrdMap<ZoneName, Arc<ZoneRules>>;

/// Cheap to clone: a copy shares all that it does not change.
///
/// All but the manifests, the zones, the ledgers and `origins` follows from them. Each part is worked out by itself,
/// since few callers need them all, and a draft's config links may cost too much to find.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    manifests: OrdMap<Ref, Manifest>,
    zones: Zones,
    /// The sources that edits have replaced under translations. No snapshot depends on them.
    pub origins: Origins,
    ledgers: OrdMap<Ref, Arc<Ledger>>,
    claims: Arc<OnceLock<Vec<Claim>>>,
    index: Arc<Carried<Arc<Index>>>,
    lookups: Arc<Carried<RefsBy<Lookup>>>,
    config_links: Arc<Carried<ConfigLinks>>,
    #[cfg(feature = "authoring")]
    totals: Arc<Carried<totals::Totals>>,
    pub(crate) remembered: Arc<Remembered>,
}

impl PartialEq for Catalogue {
    fn eq(&self, other: &Self) -> bool {
        self.manifests == other.manifests
            && self.zones == other.zones
            && self.ledgers == other.ledgers
    }
}

/// What a change does to a catalogue.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub put: Vec<Manifest>,
    pub remove: Vec<Ref>,
    /// Zone rules that replace the pinned ones.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub zones: BTreeMap<ZoneName, Arc<ZoneRules>>,
    /// Ledgers that replace the catalogue's. No author writes them: see [`Catalogue::pin_ledgers`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub ledgers: BTreeMap<Ref, Arc<Ledger>>,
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

    /// This edit with more entries, which replace those for the same refs, and with none for the
    /// refs of `restore`. An entry that would leave `before` as it is drops out.
    #[must_use]
    pub fn amended(
        &self,
        before: &Catalogue,
        put: &[Manifest],
        remove: &[Ref],
        restore: &[Ref],
    ) -> Self {
        let mut entries: BTreeMap<_, _> = self.entries().collect();
        let puts = put.iter().map(|manifest| (&manifest.reference, Some(manifest)));
        let restored = restore.iter().map(|reference| (reference, before.get(reference)));
        for (reference, after) in
            puts.chain(remove.iter().map(|removed| (removed, None))).chain(restored)
        {
            let had = entries.remove(reference).is_some();
            // Removing what was never there stays, so that the checks can say so.
            let removes_nothing = after.is_none() && !had && !restore.contains(reference);
            if after != before.get(reference) || removes_nothing {
                entries.insert(reference, after);
            }
        }
        Self {
            put: entries.values().flatten().copied().cloned().collect(),
            remove: (entries.iter())
                .filter(|(_, after)| after.is_none())
                .map(|(&reference, _)| reference.clone())
                .collect(),
            zones: self.zones.clone(),
            ledgers: BTreeMap::new(),
        }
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

    pub fn refs(&self) -> impl ExactSizeIterator<Item = &Ref> {
        self.manifests.keys()
    }

    /// The manifests of one kind.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Manifest> {
        let from_first = self.manifests.range(Ref { kind, id: Id::least() }..);
        from_first
            .take_while(move |(reference, _)| reference.kind == kind)
            .map(|(_, manifest)| manifest)
    }

    /// The manifests of one kind, each with its spec.
    pub fn of_kind<S: OfKind + 'static>(&self) -> impl Iterator<Item = (&Manifest, &S)> {
        self.all(S::KIND).filter_map(|manifest| Some((manifest, manifest.spec_as()?)))
    }

    /// The manifests that have a `revealAt`, be it past or to come.
    pub fn embargoed(&self) -> impl Iterator<Item = &Manifest> {
        self.look_up(Lookup::Embargoed)
    }

    /// The manifest that `id` names, with its spec.
    pub fn find<S: OfKind>(&self, id: &IdOf<S>) -> Option<(&Manifest, &S)> {
        let manifest = self.get(&id.to_ref())?;
        Some((manifest, manifest.spec_as()?))
    }

    /// Why nobody can poll from `viewpoint`, with the parameter that is wrong.
    pub fn refuses(&self, viewpoint: &Viewpoint) -> Option<Finding> {
        let (_, settings) = self.settings()?;
        viewpoint.undeclared_in(settings)
    }

    pub fn settings(&self) -> Option<(&Manifest, &Settings)> {
        self.of_kind().next()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(self, || Index::shared_or_new(self)).as_ref()
    }

    /// Works out what stops and rules need, so that the first of them does not wait for it. After an
    /// edit of a catalogue that was warm, this costs about as much as the edit.
    pub fn warm_up(&self) {
        self.index();
        self.lookups.summary(self);
        self.targeted_content();
    }

    pub fn zones(&self) -> impl Iterator<Item = (&ZoneName, &Arc<ZoneRules>)> {
        self.zones.iter()
    }

    pub fn zone(&self, name: &ZoneName) -> Option<&Arc<ZoneRules>> {
        self.zones.get(name)
    }

    pub(crate) fn has_the_zones_of(&self, other: &Self) -> bool {
        self.zones == other.zones
    }

    #[must_use]
    pub fn edited(&self, edit: &Edit) -> Self {
        let mut edited = Self {
            manifests: self.manifests.clone(),
            zones: self.zones.clone(),
            origins: self.origins.clone(),
            index: self.index.passed_on().into(),
            lookups: self.lookups.passed_on().into(),
            config_links: self.config_links.passed_on().into(),
            #[cfg(feature = "authoring")]
            totals: self.totals.passed_on().into(),
            ledgers: self.ledgers.clone(),
            claims: Arc::default(),
            remembered: Arc::default(),
        };
        for reference in &edit.remove {
            edited.manifests.remove(reference);
            edited.origins.forget(reference);
        }
        for new in &edit.put {
            if let Some(old) = self.get(&new.reference) {
                edited.origins.note(old, new);
            }
        }
        edited.ledgers.extend(edit.ledgers.clone());
        for put in &edit.put {
            // A promoted manifest comes with another environment's ledger, which means nothing here.
            let held = put.with_ledger(edited.ledgers.get(&put.reference));
            edited.manifests.insert(put.reference.clone(), held);
        }
        edited.zones.extend(edit.zones.clone());
        edited
    }

    /// The edit that makes `refs` the same here as they are in `model`.
    pub fn edit_towards<'a>(&self, model: &Self, refs: impl IntoIterator<Item = &'a Ref>) -> Edit {
        let mut edit = Edit::default();
        for reference in BTreeSet::from_iter(refs)
            .into_iter()
            .filter(|reference| self.get(reference) != model.get(reference))
        {
            match model.get(reference) {
                Some(manifest) => edit.put.push(manifest.clone()),
                None => edit.remove.push(reference.clone()),
            }
        }
        edit
    }

    /// The zones that `edit` uses and that neither it nor this catalogue has rules for.
    pub fn zones_lacking<'a>(&self, edit: &'a Edit) -> BTreeSet<&'a ZoneName> {
        let schedules = edit.put.iter().filter_map(|manifest| manifest.schedule.as_ref());
        schedules
            .filter_map(|schedule| schedule.zone()?.name())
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
}
