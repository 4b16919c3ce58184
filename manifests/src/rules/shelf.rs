//! Where a rule finds manifests: in the server's catalogue, or in a game server's snapshot.

use std::collections::BTreeSet;
use std::ops::Deref;

use serde_json::{Map, Value};

use super::RuleError;
use crate::kinds::OfKind;
use crate::snapshot::Snapshot;
use crate::time::{Instant, Span};
use crate::{Catalogue, Id, Kind, Manifest, Reach, Ref, Target, Viewpoint};

/// The manifests that game servers may know of at one instant.
pub trait Shelf {
    /// The spec of the manifest of kind `S` with this id.
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static;

    fn availability(&self, reference: &Ref) -> Availability;

    /// Whether the manifest is here, with an audience that includes builds for `target`.
    fn is_for(&self, reference: &Ref, target: Target) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Availability {
    /// It needs no window, or is inside one for at least some players.
    Available,
    OutsideItsWindows,
    Stopped,
    /// It does not exist, or is not revealed.
    Unknown,
}

impl Availability {
    fn on_air_if(is_on_air: bool) -> Self {
        if is_on_air { Self::Available } else { Self::OutsideItsWindows }
    }
}

/// What a catalogue has revealed by an instant.
pub struct CatalogueAt<'a> {
    catalogue: &'a Catalogue,
    at: Instant,
    stopped: BTreeSet<&'a Ref>,
    viewpoint: Viewpoint,
}

impl<'a> CatalogueAt<'a> {
    pub fn new(catalogue: &'a Catalogue, at: Instant) -> Self {
        Self { catalogue, at, stopped: BTreeSet::new(), viewpoint: Viewpoint::default() }
    }

    #[must_use]
    pub fn with_stops(self, stops: impl IntoIterator<Item = &'a Ref>) -> Self {
        Self { stopped: self.catalogue.taken_down_by(stops), ..self }
    }

    /// Leaves out what that audience's snapshot would.
    #[must_use]
    pub fn seen_from(self, viewpoint: Viewpoint) -> Self {
        Self { viewpoint, ..self }
    }

    /// Every look-up passes through here, so no rule can tell an embargo from an absence.
    fn revealed(&self, reference: &Ref) -> Option<&Manifest> {
        self.catalogue.get(reference).filter(|it| {
            it.is_revealed(self.at) && self.catalogue.reach(it, &self.viewpoint) != Reach::Nobody
        })
    }

    /// What a snapshot would hold of it.
    fn held(&self, reference: &Ref) -> Option<&Manifest> {
        self.revealed(reference).filter(|_| !self.stopped.contains(reference))
    }

    /// Unlike `Catalogue::is_on_air`, this takes no windows from a secret or stopped rotation.
    fn is_on_air(&self, manifest: &Manifest) -> bool {
        let Self { catalogue, at, .. } = *self;
        let rotations =
            catalogue.rotations(manifest).iter().filter(|it| self.held(&it.reference).is_some());
        let mut airings = rotations
            .chain([manifest])
            .flat_map(|source| catalogue.airings_from(source, Span::at(at)));
        catalogue.is_always_available(manifest)
            || airings.any(|airing| {
                airing.manifest.reference == manifest.reference && airing.window.extent.contains(at)
            })
    }
}

impl Shelf for CatalogueAt<'_> {
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        self.held(&reference).and_then(Manifest::spec_as).ok_or(RuleError::NotFound(reference))
    }

    fn availability(&self, reference: &Ref) -> Availability {
        match self.revealed(reference) {
            None => Availability::Unknown,
            Some(_) if self.stopped.contains(reference) => Availability::Stopped,
            Some(manifest) => Availability::on_air_if(self.is_on_air(manifest)),
        }
    }

    fn is_for(&self, reference: &Ref, target: Target) -> bool {
        let targets = self.held(reference).map(|manifest| &manifest.audience.targets);
        targets.is_some_and(|targets| targets.is_empty() || targets.contains(&target))
    }
}

/// A snapshot at an instant from its `validFrom` to its `horizon`. Fields that this version does
/// not know are ignored.
pub struct SnapshotAt<'a>(pub &'a Snapshot, pub Instant);

impl SnapshotAt<'_> {
    fn held(&self, reference: &Ref) -> Option<&Value> {
        self.0.manifests.get(&reference.to_string())
    }
}

impl Shelf for SnapshotAt<'_> {
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        let Some(manifest) = self.held(&reference) else {
            return Err(RuleError::NotFound(reference));
        };
        let spec = match &manifest["spec"] {
            Value::Null => S::deserialize(Map::new()),
            spec => S::deserialize(spec),
        };
        spec.map(Box::new).map_err(|why| RuleError::Unreadable { reference, why: why.to_string() })
    }

    fn availability(&self, reference: &Ref) -> Availability {
        let Self(snapshot, at) = self;
        let name = reference.to_string();
        if snapshot.stopped.contains(&name) {
            return Availability::Stopped;
        }
        let Some(manifest) = self.held(reference) else { return Availability::Unknown };
        // A pass with no schedule has its season's windows.
        let needs_a_window = !manifest["schedule"].is_null()
            || snapshot.rotating.contains(&name)
            || reference.kind == Kind::BattlePass;
        let mut windows = snapshot.windows.iter().filter(|listed| listed.reference == name);
        Availability::on_air_if(!needs_a_window || windows.any(|it| it.window.extent.contains(*at)))
    }

    fn is_for(&self, reference: &Ref, target: Target) -> bool {
        let target = Value::from(target.to_string());
        self.held(reference).is_some_and(|manifest| {
            let targets = manifest["audience"]["targets"].as_array();
            targets.is_none_or(|targets| targets.contains(&target))
        })
    }
}
