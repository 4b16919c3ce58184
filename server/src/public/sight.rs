use std::collections::BTreeSet;

use manifests::kinds::OfKind;
use manifests::time::Instant;
use manifests::{Catalogue, Manifest, Reach, Ref, Target, Viewpoint};

/// A catalogue as the public may see it at one instant. All that the page tells passes `shows`.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub catalogue: &'a Catalogue,
    pub stopped: &'a BTreeSet<&'a Ref>,
    pub now: Instant,
}

impl<'a> Sight<'a> {
    /// What only a hidden rotation puts on the air is hidden with it.
    pub fn shows(self, manifest: &Manifest) -> bool {
        let is_out = |it: &Manifest| {
            it.is_revealed(self.now)
                && !self.stopped.contains(&it.reference)
                && self.reach(it) != Reach::Nobody
        };
        let rotations = self.catalogue.rotations(manifest);
        is_out(manifest) && (rotations.is_empty() || rotations.iter().any(is_out))
    }

    pub fn of_kind<S: OfKind + 'static>(self) -> impl Iterator<Item = (&'a Manifest, &'a S)> {
        self.catalogue.of_kind().filter(move |(manifest, _)| self.shows(manifest))
    }

    pub fn get(self, reference: &Ref) -> Option<&'a Manifest> {
        self.catalogue.get(reference).filter(|manifest| self.shows(manifest))
    }

    pub fn next_reveal(self) -> Option<Instant> {
        self.catalogue
            .embargoed()
            .iter()
            .filter_map(|it| it.reveal_at)
            .filter(|it| self.now < *it)
            .min()
    }

    /// How many of those who play the shipped game get `manifest`.
    pub fn reach(self, manifest: &Manifest) -> Reach {
        let players = Viewpoint { target: Some(Target::ShippingClient), ..Viewpoint::default() };
        self.catalogue.reach(manifest, &players)
    }
}
