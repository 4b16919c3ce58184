//! Where a rule finds manifests: in the server's catalogue, or in a game server's snapshot.

use std::ops::Deref;

use serde_json::Value;

use super::RuleError;
use crate::kinds::OfKind;
use crate::visibility::{Availability, CatalogueAt, CurrentWindow, SnapshotAt};
use crate::{Id, Kind, Language, Ref, Target, snapshot};

/// The manifests that game servers may know of at one instant.
pub trait Shelf: super::Claims {
    /// The spec of the manifest of kind `S` with this id, with overrides applied.
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static;

    fn availability(&self, reference: &Ref) -> Availability;

    /// Whether the manifest is here, with an audience that includes builds for `target`.
    fn is_for(&self, reference: &Ref, target: Target) -> bool;

    /// The manifests of one kind that resolving would list as available, in the order of their refs.
    fn available(&self, kind: Kind) -> Vec<Ref>;

    /// Whether a window of the manifest has ended, and its review phase has not.
    fn is_in_review(&self, reference: &Ref) -> bool;

    /// The whole manifest with overrides applied, in `language`, or else in the player's.
    fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value>;

    /// The manifest's window that the players are in, be it its own or a rotation's. None if it is
    /// off the air, has no schedule, or is in local time and the players' `utcOffset` is not known.
    fn window(&self, reference: &Ref) -> Option<CurrentWindow>;

    /// Whether the manifest is on the air only in windows.
    fn is_scheduled(&self, reference: &Ref) -> bool;

    /// The players' region, if the question, the player or the poll names one.
    fn region(&self) -> Option<&Id>;

    /// The spec's field `was`, if a discount applies.
    fn before_a_discount(&self, reference: &Ref) -> Option<Value>;
}

/// A spec in a catalogue, which is copied only if an override alters it.
enum Found<'a, S> {
    Plain(&'a S),
    Altered(Box<S>),
}

impl<S> Deref for Found<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        match self {
            Self::Plain(spec) => spec,
            Self::Altered(spec) => spec,
        }
    }
}

impl Shelf for CatalogueAt<'_> {
    fn before_a_discount(&self, reference: &Ref) -> Option<Value> {
        self.overridden(self.get(reference)?)?["spec"].get("was").cloned()
    }

    fn available(&self, kind: Kind) -> Vec<Ref> {
        self.available_of(kind)
    }

    fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        CatalogueAt::in_language(self, reference, language)
    }

    fn is_in_review(&self, reference: &Ref) -> bool {
        CatalogueAt::is_in_review(self, reference)
    }

    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        let Some(plain) = self.get(&reference) else { return Err(RuleError::NotFound(reference)) };
        let Some(altered) = self.overridden(plain) else {
            return plain.spec_as().map(Found::Plain).ok_or(RuleError::NotFound(reference));
        };
        let spec = snapshot::spec_of(&altered).map(|spec| Found::Altered(Box::new(spec)));
        spec.map_err(|error| RuleError::Unreadable { reference, why: error.to_string() })
    }

    fn availability(&self, reference: &Ref) -> Availability {
        CatalogueAt::availability(self, reference)
    }

    fn is_for(&self, reference: &Ref, target: Target) -> bool {
        self.includes_target(reference, target)
    }

    fn window(&self, reference: &Ref) -> Option<CurrentWindow> {
        self.current_window(reference)
    }

    fn is_scheduled(&self, reference: &Ref) -> bool {
        self.needs_a_window(reference)
    }

    fn region(&self) -> Option<&Id> {
        self.viewpoint().region.as_ref()
    }
}

impl Shelf for SnapshotAt<'_> {
    fn before_a_discount(&self, reference: &Ref) -> Option<Value> {
        self.values(reference)?["spec"].get("was").cloned()
    }

    fn available(&self, kind: Kind) -> Vec<Ref> {
        self.available_of(kind)
    }

    fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        SnapshotAt::in_language(self, reference, language)
    }

    fn is_in_review(&self, reference: &Ref) -> bool {
        SnapshotAt::is_in_review(self, reference)
    }

    /// Fields of the spec that this version does not know are ignored.
    fn spec<S>(&self, id: &Id) -> Result<impl Deref<Target = S>, RuleError>
    where
        S: OfKind + 'static,
    {
        let reference = S::reference(id);
        let Some(manifest) = self.values(&reference) else {
            return Err(RuleError::NotFound(reference));
        };
        let why = match snapshot::spec_of::<S>(&manifest) {
            Ok(spec) if !self.is_unreadable(&reference) => return Ok(Box::new(spec)),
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

    fn window(&self, reference: &Ref) -> Option<CurrentWindow> {
        self.current_window(reference)
    }

    fn is_scheduled(&self, reference: &Ref) -> bool {
        self.needs_a_window(reference)
    }

    fn region(&self) -> Option<&Id> {
        self.viewpoint().region.as_ref()
    }
}
