//! Where a rule finds manifests: in the server's catalogue, or in a game server's snapshot.

use std::ops::Deref;

use super::RuleError;
use crate::kinds::OfKind;
use crate::visibility::{Availability, CatalogueAt, SnapshotAt};
use crate::{Id, Manifest, Ref, Target, snapshot};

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

impl Shelf for CatalogueAt<'_> {
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        self.get(&reference).and_then(Manifest::spec_as).ok_or(RuleError::NotFound(reference))
    }

    fn availability(&self, reference: &Ref) -> Availability {
        CatalogueAt::availability(self, reference)
    }

    fn is_for(&self, reference: &Ref, target: Target) -> bool {
        self.includes_target(reference, target)
    }
}

impl Shelf for SnapshotAt<'_> {
    /// Fields of the spec that this version does not know are ignored.
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        let Some(manifest) = self.get(&reference) else {
            return Err(RuleError::NotFound(reference));
        };
        let why = match snapshot::spec_of::<S>(manifest) {
            Ok(spec) if !self.is_unreadable(manifest) => return Ok(Box::new(spec)),
            Ok(_) => "who gets it depends on something that this version does not know".into(),
            Err(error) => error.to_string(),
        };
        Err(RuleError::Unreadable { reference, why })
    }

    fn availability(&self, reference: &Ref) -> Availability {
        SnapshotAt::availability(self, reference)
    }

    fn is_for(&self, reference: &Ref, target: Target) -> bool {
        self.includes_target(reference, target)
    }
}
