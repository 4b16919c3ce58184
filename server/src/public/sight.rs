//! What the public may see: what a shipped build of the game gets.

use manifests::kinds::OfKind;
use manifests::time::Instant;
use manifests::visibility::CatalogueAt;
use manifests::{Catalogue, Manifest, Ref, Target, Viewpoint};
use projections::Environment;

/// An environment as those who play the shipped game see it.
pub fn for_players(environment: &Environment, now: Instant) -> CatalogueAt<'_> {
    let players = Viewpoint { target: Some(Target::ShippingClient), ..Viewpoint::default() };
    CatalogueAt::new(&environment.catalogue, now)
        .with_stops(environment.stops.keys())
        .seen_from(players)
}

/// The look-ups of a public page. All that a page tells comes through `view`.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub catalogue: &'a Catalogue,
    pub now: Instant,
    pub view: &'a CatalogueAt<'a>,
}

impl<'a> Sight<'a> {
    /// `view` comes from [`for_players`].
    pub fn new(view: &'a CatalogueAt<'a>) -> Self {
        Self { catalogue: view.catalogue(), now: view.at(), view }
    }

    /// What only a hidden rotation puts on the air is hidden with it.
    pub fn shows(self, manifest: &Manifest) -> bool {
        self.view.offers(manifest) && self.reaches_someone(manifest, None)
    }

    /// Audiences that are each open can still share nobody, as a PC event's and its console mode's do.
    pub fn reaches_someone(self, manifest: &Manifest, rotation: Option<&Manifest>) -> bool {
        self.catalogue.audience_through(manifest, rotation.unwrap_or(manifest)).is_some()
    }

    pub fn of_kind<S: OfKind + 'static>(self) -> impl Iterator<Item = (&'a Manifest, &'a S)> {
        self.catalogue.of_kind().filter(move |(manifest, _)| self.shows(manifest))
    }

    pub fn get(self, reference: &Ref) -> Option<&'a Manifest> {
        self.catalogue.get(reference).filter(|manifest| self.shows(manifest))
    }

    pub fn next_reveal(self) -> Option<Instant> {
        self.view.reveals().filter(|reveal| self.now < *reveal).min()
    }
}
