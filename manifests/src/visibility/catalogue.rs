//! Visibility in a catalogue, which is how the server asks.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::reach::{self, PlayedIn, Source, StatedAudience};
use super::stops::Outage;
use super::{Availability, Reach, Visibility};
use crate::catalogue::Lookup;
use crate::kinds::{Event, Ladder, Mode, SignatureMode, Spec};
use crate::time::{Instant, Span};
use crate::{Airing, Audience, Catalogue, Kind, Manifest, Player, Ref, Target, Viewpoint};

/// A catalogue as some players see it at one instant.
pub struct CatalogueAt<'a> {
    catalogue: &'a Catalogue,
    at: Instant,
    outage: Option<Arc<Outage>>,
    player: Player,
}

impl<'a> CatalogueAt<'a> {
    /// For all players, with no stops.
    pub fn new(catalogue: &'a Catalogue, at: Instant) -> Self {
        Self { catalogue, at, outage: None, player: Player::default() }
    }

    #[must_use]
    pub fn with_stops<'s>(self, stops: impl IntoIterator<Item = &'s Ref>) -> Self {
        Self { outage: self.catalogue.outage(stops), ..self }
    }

    /// Narrows the players to those whom a poll from `viewpoint` describes.
    #[must_use]
    pub fn seen_from(self, viewpoint: Viewpoint) -> Self {
        Self { player: Player { viewpoint, ..Player::default() }, ..self }
    }

    pub fn catalogue(&self) -> &'a Catalogue {
        self.catalogue
    }

    pub fn at(&self) -> Instant {
        self.at
    }

    /// All that the stops take down, whoever it is meant for and whether or not it is revealed.
    pub fn stopped(&self) -> &BTreeSet<Ref> {
        static NOTHING: BTreeSet<Ref> = BTreeSet::new();
        self.outage.as_ref().map_or(&NOTHING, |outage| &outage.taken_down)
    }

    fn is_stopped(&self, reference: &Ref) -> bool {
        self.outage.as_ref().is_some_and(|outage| outage.takes_down(reference))
    }

    pub fn reach(&self, manifest: &Manifest) -> Reach {
        reach::of_manifest(self.catalogue, manifest, &self.player)
    }

    pub fn visibility(&self, manifest: &Manifest) -> Visibility {
        Visibility {
            reach: self.reach(manifest),
            is_stopped: self.is_stopped(&manifest.reference),
            reveal_at: manifest.reveal_at,
        }
    }

    /// The visibility of `manifest` in the windows that `rotation` gives it, or with none, its own.
    pub fn visibility_in(&self, manifest: &Manifest, rotation: Option<&Manifest>) -> Visibility {
        let own = self.visibility(manifest);
        rotation.map_or(own, |rotation| own.and(self.visibility(rotation)))
    }

    /// Whether a snapshot may name `manifest`, if only as stopped.
    pub fn may_name(&self, manifest: &Manifest) -> bool {
        self.visibility(manifest).is_known(self.at)
    }

    /// Whether a snapshot may hold `manifest`: it is revealed, not stopped, and not only for others.
    pub fn shows(&self, manifest: &Manifest) -> bool {
        self.visibility(manifest).is_shown(self.at)
    }

    /// Like [`Self::shows`], but what only hidden rotations put on the air is hidden with them.
    pub fn offers(&self, manifest: &Manifest) -> bool {
        let rotations = self.catalogue.rotations(manifest);
        self.shows(manifest)
            && (rotations.is_empty() || rotations.iter().any(|rotation| self.shows(rotation)))
    }

    /// The manifest, if it shows. So no caller can tell an embargo from an absence.
    pub fn get(&self, reference: &Ref) -> Option<&'a Manifest> {
        self.catalogue.get(reference).filter(|manifest| self.shows(manifest))
    }

    /// The ends of the embargoes that concern these players, be they past or to come.
    pub fn reveals(&self) -> impl Iterator<Item = Instant> {
        let embargoed = self.catalogue.embargoed();
        let theirs = embargoed.filter(|manifest| self.reach(manifest).is_anyone());
        theirs.filter_map(|manifest| manifest.reveal_at)
    }

    /// The windows in `span` that the schedule of `source` makes, as far as they show.
    pub fn airings_from(&self, source: &'a Manifest, span: Span) -> Vec<Airing<'a>> {
        if !self.shows(source) {
            return Vec::new();
        }
        let mut airings = self.catalogue.airings_from(source, span);
        airings.retain(|airing| self.shows(airing.manifest));
        airings
    }

    /// Whether a game server must still settle who is inside `airing`.
    pub fn is_conditional(&self, airing: &Airing) -> bool {
        airing.window.extent.is_local()
            || self.visibility_in(airing.manifest, airing.rotation).reach != Reach::Everyone
    }

    /// Unlike [`Catalogue::is_on_air`], this takes no windows from a rotation that does not show.
    pub fn availability(&self, reference: &Ref) -> Availability {
        let Self { catalogue, at, .. } = *self;
        let Some(manifest) = catalogue.get(reference).filter(|found| self.may_name(found)) else {
            return Availability::Unknown;
        };
        if self.is_stopped(reference) {
            return Availability::Stopped;
        }
        let sources = catalogue.rotations(manifest).iter().chain([manifest]);
        let mut airings = sources.flat_map(|source| self.airings_from(source, Span::at(at)));
        let is_running = |airing: Airing| {
            airing.manifest.reference == *reference
                && reach::of_window(&airing.window.extent, at, &self.player).is_anyone()
        };
        Availability::on_air_if(catalogue.is_always_available(manifest) || airings.any(is_running))
    }

    /// Whether the manifest shows, and its own audience includes builds for `target`.
    pub fn includes_target(&self, reference: &Ref, target: Target) -> bool {
        self.get(reference)
            .is_some_and(|manifest| reach::includes_target::<Catalogue>(manifest, target))
    }
}

impl Source for Catalogue {
    type Manifest = Manifest;

    /// A catalogue never holds a field that this version does not know.
    fn audience(manifest: &Manifest) -> StatedAudience<'_> {
        StatedAudience { known: Cow::Borrowed(&manifest.audience), has_unknown_limits: false }
    }

    /// Only a draft can name a mode that does not exist, and the checks refuse it.
    fn played_in<'a>(&'a self, manifest: &'a Manifest) -> PlayedIn<'a, Manifest> {
        self.mode_of(manifest).map_or(PlayedIn::NoMode, PlayedIn::Mode)
    }

    fn admits(&self, mode: &Manifest, target: Target) -> Option<bool> {
        let (is_admitted, _reason) = mode.spec_as::<Mode>()?.gate(target);
        Some(is_admitted)
    }
}

impl Catalogue {
    /// The mode that `manifest` is, or is played in.
    pub fn mode_of<'a>(&'a self, manifest: &'a Manifest) -> Option<&'a Manifest> {
        match manifest.spec() {
            Spec::Mode(_) => Some(manifest),
            Spec::Event(Event { mode: Some(id), .. })
            | Spec::Ladder(Ladder { mode: Some(id), .. })
            | Spec::SignatureMode(SignatureMode { base_mode_id: id, .. }) => self.get(&id.to_ref()),
            _ => None,
        }
    }

    /// What is played in a mode that `other` has otherwise, and so may reach other players there.
    pub fn played_in_modes_altered_by<'a>(&'a self, other: &Self) -> Vec<&'a Manifest> {
        let altered =
            self.replaced_in(other).filter(|replaced| replaced.reference.kind == Kind::Mode);
        let mut played = Vec::new();
        for mode in altered.filter_map(|replaced| self.get(replaced.reference)) {
            let users = self.look_up(Lookup::Naming(mode.reference.clone()));
            played.extend(users.chain([mode]).filter(|user| self.mode_of(user) == Some(mode)));
        }
        played.sort_by_key(|manifest| &manifest.reference);
        played.dedup();
        played
    }

    /// All whom `manifest` reaches when `source`, which is itself or a rotation, puts it on the
    /// air. None if it reaches nobody.
    pub fn audience_through(&self, manifest: &Manifest, source: &Manifest) -> Option<Audience> {
        let audience = manifest.audience.shared_with(&source.audience)?;
        let Some(mode) = self.mode_of(manifest) else { return Some(audience) };
        let mut targets = Target::ALL.to_vec();
        targets.retain(|&target| {
            let viewpoint = Viewpoint { target: Some(target), ..Viewpoint::default() };
            let player = Player { viewpoint, ..Player::default() };
            reach::of_manifest(self, manifest, &player).is_anyone()
        });
        if targets.is_empty() {
            return None;
        }
        audience.shared_with(&Audience { targets, ..mode.audience.clone() })
    }
}
