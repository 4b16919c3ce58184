//! Visibility in a catalogue, which is how the server asks.
//!
//! There are two senses of "gets". [`CatalogueAt::visibility`] and what builds on it are for staff and
//! the compiler: what is targeted shows, as being for some. [`CatalogueAt::get`],
//! [`CatalogueAt::availability`] and [`CatalogueAt::resolve`] are for games: unknown means no.

use std::collections::{BTreeMap, BTreeSet};

use chrono::SubsecRound;
use serde_json::Value;

use super::judge::{Asked, Judge};
use super::lent::Lent;
use super::source::Source;
use super::{Availability, Reach, Visibility, reach};
use crate::kinds::CodeId;
use crate::resolution::{Resolution, Selection, Wanted};
use crate::time::{Instant, Span};
use crate::{Airing, Catalogue, Kind, Language, Manifest, Player, Ref, Target, Viewpoint};

mod agenda;
mod claims;
mod clients;
mod compiling;
mod flags;
mod likeness;
mod modes;
mod pictures;
mod source;
mod targeting;
mod writing;

pub(super) use agenda::Agenda;
pub use flags::{Cause, Flag};
use source::InCatalogue;
pub use writing::Written;

/// A catalogue as some players see it at one instant.
pub struct CatalogueAt<'a> {
    judge: Judge<'a, InCatalogue<'a>>,
}

impl<'a> CatalogueAt<'a> {
    /// For all players, with no stops, and with every switch off.
    pub fn new(catalogue: &'a Catalogue, at: Instant) -> Self {
        static ANYWHERE: Viewpoint = Viewpoint { platform: None, region: None, target: None };
        Self::of(
            InCatalogue { catalogue, at, outage: None, starts: BTreeMap::new() },
            Asked::all_from(Lent::Borrowed(&ANYWHERE)),
        )
    }

    fn of(source: InCatalogue<'a>, asked: Asked<'a>) -> Self {
        let at = source.at;
        Self { judge: Judge::new(source, at, asked) }
    }

    #[must_use]
    pub fn with_stops<'s>(self, stops: impl IntoIterator<Item = &'s Ref>) -> Self {
        let outage = self.catalogue().outage(stops);
        Self::of(InCatalogue { outage, ..self.judge.source }, self.judge.asked)
    }

    /// Turns on these switches, each from the second in which it was started.
    #[must_use]
    pub fn with_switches<'s>(self, starts: impl IntoIterator<Item = (&'s Ref, Instant)>) -> Self {
        let starts =
            starts.into_iter().map(|(switch, start)| (switch.clone(), start.trunc_subsecs(0)));
        Self::of(InCatalogue { starts: starts.collect(), ..self.judge.source }, self.judge.asked)
    }

    /// Narrows the players to those whom a poll from `viewpoint` describes.
    #[must_use]
    pub fn seen_from(self, viewpoint: Viewpoint) -> Self {
        Self::of(self.judge.source, Asked::all_from(Lent::Owned(viewpoint.into())))
    }

    /// Narrows the players to one. What `player` leaves open is as [`Self::seen_from`] had it.
    #[must_use]
    pub fn for_player(self, player: &'a Player) -> Self {
        let asked = Asked::one(player, self.judge.asked.viewpoint);
        Self::of(self.judge.source, asked)
    }

    /// Puts on the air the gifts that have this code. Call it last, since narrowing the view forgets it.
    #[must_use]
    pub fn with_code(mut self, code: Option<CodeId>) -> Self {
        self.judge.code = code;
        self
    }

    pub fn catalogue(&self) -> &'a Catalogue {
        self.judge.source.catalogue
    }

    pub fn at(&self) -> Instant {
        self.judge.at()
    }

    /// All that the stops take down by plain values, whoever it is meant for and whether or not it is
    /// revealed.
    pub fn stopped(&self) -> &BTreeSet<Ref> {
        static NOTHING: BTreeSet<Ref> = BTreeSet::new();
        self.judge.source.outage.as_ref().map_or(&NOTHING, |outage| &outage.taken_down)
    }

    pub fn reach(&self, manifest: &Manifest) -> Reach {
        self.visibility(manifest).reach
    }

    pub fn visibility(&self, manifest: &Manifest) -> Visibility {
        let needs = self.judge.altered_needs(manifest);
        let is_targeted = self.judge.picks_players(manifest, needs.as_deref());
        let most = if is_targeted { Reach::Some } else { Reach::Everyone };
        Visibility {
            reach: self.judge.polled_reach(manifest).min(most),
            is_targeted,
            is_stopped: self.judge.is_stopped(manifest, needs.as_deref()),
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
        self.visibility(manifest).is_known(self.at())
    }

    /// Whether a snapshot may hold `manifest`: it is revealed, not stopped, and not only for others.
    pub fn shows(&self, manifest: &Manifest) -> bool {
        self.visibility(manifest).is_shown(self.at())
    }

    /// Like [`Self::shows`], but what only hidden rotations put on the air is hidden with them.
    pub fn offers(&self, manifest: &Manifest) -> bool {
        let rotations = self.catalogue().rotations(manifest);
        self.shows(manifest)
            && (rotations.is_empty() || rotations.iter().any(|rotation| self.shows(rotation)))
    }

    /// The plain manifest, unless these players must not know of it or it is stopped. So no caller can
    /// tell an embargo from an absence.
    pub fn get(&self, reference: &Ref) -> Option<&'a Manifest> {
        self.judge.source.find(reference).filter(|manifest| self.judge.reach(manifest).is_anyone())
    }

    /// The manifest with the overrides that hold for all these players. None if they leave it
    /// unreadable, which the checks refuse.
    pub fn effective(&self, manifest: &Manifest) -> Option<Manifest> {
        let applied = self.alterations_applied_to(manifest);
        if applied.is_empty() {
            return Some(manifest.clone());
        }
        let all = &self.judge.source.targeted().alterations;
        manifest.altered(applied.iter().map(|place| &all[*place].sourced.alteration)).ok()
    }

    /// [`Self::effective`], with its texts in `language`.
    pub fn effective_in(
        &self,
        manifest: &Manifest,
        language: &crate::Language,
    ) -> Option<Manifest> {
        let applied = self.alterations_applied_to(manifest);
        if applied.is_empty() {
            return Some(manifest.in_language(language));
        }
        let all = &self.judge.source.targeted().alterations;
        let applied = applied.iter().map(|place| &all[*place].sourced.alteration);
        let outdated = crate::translations::outdated_names(manifest.json(), applied.clone());
        Some(manifest.altered(applied.chain(&outdated)).ok()?.in_language(language))
    }

    /// The delivered JSON of [`Self::effective`]. None if no override applies.
    pub(crate) fn overridden(&self, manifest: &Manifest) -> Option<Value> {
        self.judge.overridden(manifest)
    }

    /// The ends of the embargoes that concern these players, be they past or to come.
    pub fn reveals(&self) -> impl Iterator<Item = Instant> {
        let embargoed = self.catalogue().embargoed();
        let theirs = embargoed.filter(|manifest| self.could_reach(manifest));
        theirs.filter_map(|manifest| manifest.reveal_at)
    }

    /// The windows in `span` that the schedule of `source` makes, whether or not they show. A switch
    /// has one only if it has been started.
    pub fn all_airings_from(&self, source: &'a Manifest, span: Span) -> Vec<Airing<'a>> {
        let Some(run) = self.judge.source.run_of(source) else {
            return self.catalogue().airings_from(source, span);
        };
        let run = run.filter(|window| window.overlaps(span));
        Vec::from_iter(run.map(|window| Airing { manifest: source, rotation: None, window }))
    }

    /// Those of [`Self::all_airings_from`] that show.
    pub fn airings_from(&self, source: &'a Manifest, span: Span) -> Vec<Airing<'a>> {
        if !self.shows(source) {
            return Vec::new();
        }
        let mut airings = self.all_airings_from(source, span);
        airings.retain(|airing| self.shows(airing.manifest));
        airings
    }

    /// Whether a game server must still settle who is inside `airing` by a clock, a platform, a region,
    /// a target or a build.
    pub fn is_conditional(&self, airing: &Airing) -> bool {
        let mut needed = airing.rotation.into_iter().chain([airing.manifest]);
        airing.window.extent.is_local()
            || needed.any(|needed| self.judge.audience_reach(needed) != Reach::Everyone)
    }

    /// Unlike [`Catalogue::is_on_air`], this takes no windows from a rotation that does not show.
    pub fn availability(&self, reference: &Ref) -> Availability {
        let manifest = self.judge.source.find(reference);
        manifest.map_or(Availability::Unknown, |manifest| self.judge.availability(manifest))
    }

    /// The manifest's window that these players are in.
    pub fn current_window(&self, reference: &Ref) -> Option<super::CurrentWindow> {
        self.judge.current_window(reference)
    }

    /// Whether the manifest is on the air only in windows.
    pub fn needs_a_window(&self, reference: &Ref) -> bool {
        self.judge.is_scheduled(reference)
    }

    pub fn viewpoint(&self) -> &Viewpoint {
        &self.judge.asked.viewpoint
    }

    /// Whether [`Self::get`] gives the manifest, and its own audience includes builds for `target`.
    pub fn includes_target(&self, reference: &Ref, target: Target) -> bool {
        self.get(reference)
            .is_some_and(|manifest| reach::includes_target(&manifest.audience, target))
    }

    /// What the player of [`Self::for_player`] gets, if this is the catalogue of `release`.
    pub fn resolve(&self, release: u32, wanted: &Wanted) -> Resolution {
        self.note_reveals();
        self.judge.resolve(release, wanted, self.judge.asked.player.language.as_ref())
    }

    /// What [`Self::resolve`] would list as available of one kind.
    pub fn available_of(&self, kind: Kind) -> Vec<Ref> {
        self.judge.available_of(kind)
    }

    /// Whether [`Self::resolve`] would list `reference` as available.
    pub fn is_available(&self, reference: &Ref) -> bool {
        self.judge.is_available(reference)
    }

    /// Whether a window of the manifest has ended, and its review phase has not.
    pub fn is_in_review(&self, reference: &Ref) -> bool {
        self.judge.is_in_review(reference)
    }

    /// What [`Self::get`] gives, as it is delivered in `language`, or else in the player's.
    pub fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        self.judge.in_language(reference, language.or(self.judge.asked.player.language.as_ref()))
    }

    /// The judge never meets what is under embargo, and yet its reveal ends an answer.
    fn note_reveals(&self) {
        self.reveals().for_each(|reveal| self.judge.note_change_at(reveal));
    }

    /// The part of [`Self::resolve`] that depends on segments, rollouts and overrides.
    pub fn select(&self) -> Selection {
        self.judge.select()
    }
}
