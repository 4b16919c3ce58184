//! Whether some players get a manifest at an instant, and with which overrides.
//!
//! A judge notes each later instant at which something that it consulted changes. Its verdicts stand
//! until the first of them. It consults nothing about a manifest that a snapshot for the player would
//! lack, so that a catalogue and its snapshot give the same instant.

use std::sync::{LazyLock, Mutex, PoisonError};

use chrono::NaiveTime;
use serde_json::Value;

use super::lent::Lent;
use super::source::{Airtime, PlayedIn, Source, Stopping};
use super::targeted::PlacedAlteration;
use super::verdicts::{Recent, Verdicts};
use super::{Availability, Reach, reach, stops};
use crate::kinds::{CodeId, Experiment, Mode};
use crate::time::{Instant, Span};
use crate::{Build, Id, Kind, Player, Ref, Viewpoint, links, snapshot, targeting};

pub(super) struct Judge<'a, S> {
    pub source: S,
    /// From the instant that is judged to the next UTC midnight.
    pub rest_of_day: Span,
    pub asked: Asked<'a>,
    /// The code that the player has entered. Only a redemption has one.
    pub code: Option<CodeId>,
    stands_until: Mutex<Instant>,
    pub recent_segments: Recent,
    /// The verdict on each segment that another names, by its place. None is "unknown".
    pub segment_verdicts: Verdicts<Option<bool>>,
    /// The part in each override and experiment.
    parts: Verdicts<Part>,
}

/// The players who are asked about.
pub(super) struct Asked<'a> {
    pub player: Lent<'a, Player>,
    /// The player's viewpoint, with what it leaves open taken from the poll.
    pub viewpoint: Lent<'a, Viewpoint>,
    /// Whether this is one player. Of all of a server's players it cannot even be said that an
    /// attribute is not set, so every segment is unknown for them.
    pub is_one_player: bool,
}

impl<'a> Asked<'a> {
    pub fn all_from(viewpoint: Lent<'a, Viewpoint>) -> Self {
        static ANYONE: LazyLock<Player> = LazyLock::new(Player::default);
        Self { viewpoint, player: Lent::Borrowed(&ANYONE), is_one_player: false }
    }

    #[inline]
    pub fn one(player: &'a Player, polled: Lent<'a, Viewpoint>) -> Self {
        let own = &player.viewpoint;
        let viewpoint = if own.says_as_much_as(&polled) {
            Lent::Borrowed(own)
        } else if *own == Viewpoint::default() {
            polled
        } else {
            Lent::Owned(own.or(&polled).into())
        };
        Self { viewpoint, player: Lent::Borrowed(player), is_one_player: true }
    }
}

/// The part that the players have in an override or an experiment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Outside,
    Overridden,
    /// The place of their variant.
    Variant(usize),
}

impl<'a, S: Source> Judge<'a, S> {
    #[inline]
    pub fn new(source: S, at: Instant, asked: Asked<'a>) -> Self {
        let tomorrow = at.naive_utc().date().succ_opt();
        let midnight =
            tomorrow.map_or(Instant::MAX_UTC, |day| day.and_time(NaiveTime::MIN).and_utc());
        Self {
            source,
            rest_of_day: Span { from: at, to: midnight },
            asked,
            code: None,
            stands_until: Mutex::new(midnight),
            recent_segments: Recent::default(),
            segment_verdicts: Verdicts::none(),
            parts: Verdicts::none(),
        }
    }

    pub fn at(&self) -> Instant {
        self.rest_of_day.from
    }

    /// The first instant at which a verdict that has been given could differ.
    pub fn stands_until(&self) -> Instant {
        *self.stands_until.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives [`Self::stands_until`], and starts afresh, so that the next call tells of later verdicts alone.
    pub fn take_stands_until(&self) -> Instant {
        let mut until = self.stands_until.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut until, self.rest_of_day.to)
    }

    pub fn note_change_at(&self, instant: Instant) {
        if self.at() < instant && instant < self.rest_of_day.to {
            let mut until = self.stands_until.lock().unwrap_or_else(PoisonError::into_inner);
            *until = instant.min(*until);
        }
    }

    /// The reach of the manifest's audience and its mode's, leaving segments and rollouts aside.
    pub fn audience_reach(&self, entry: S::Entry) -> Reach {
        self.audience_reach_for(entry, &self.asked.viewpoint, self.asked.player.build.as_ref())
    }

    fn audience_reach_for(
        &self,
        entry: S::Entry,
        viewpoint: &Viewpoint,
        build: Option<&Build>,
    ) -> Reach {
        let own = |entry| {
            let most = if self.source.has_unknown_limits(entry) {
                Reach::Unreadable
            } else {
                Reach::Everyone
            };
            reach::by_field(self.source.audience(entry), viewpoint, build)
                .into_iter()
                .fold(most, Reach::min)
        };
        own(entry).min(match self.source.played_in(entry) {
            PlayedIn::NoMode => Reach::Everyone,
            PlayedIn::MissingMode => Reach::Unreadable,
            PlayedIn::Mode(mode) => own(mode),
        })
    }

    /// The reach of the gate of the manifest's mode, as overridden. It counts only once the players'
    /// target is known.
    pub fn gate_reach(&self, entry: S::Entry) -> Reach {
        let Some(target) = self.asked.viewpoint.target else { return Reach::Everyone };
        let PlayedIn::Mode(mode) = self.source.played_in(entry) else { return Reach::Everyone };
        let is_admitted = match self.restructured(mode) {
            Some(altered) => {
                snapshot::spec_of::<Mode>(&altered).ok().map(|spec| spec.gate(target).0)
            }
            None => self.source.admits(mode, target),
        };
        is_admitted.map_or(Reach::Unreadable, Reach::everyone_if)
    }

    /// [`Self::audience_reach`] and [`Self::gate_reach`] together: all that a poll can settle.
    pub fn polled_reach(&self, entry: S::Entry) -> Reach {
        match self.audience_reach(entry) {
            Reach::Nobody => Reach::Nobody,
            reach => reach.min(self.gate_reach(entry)),
        }
    }

    /// What the manifest needs, if an override that applies has a say in that.
    pub fn altered_needs(&self, entry: S::Entry) -> Option<Vec<Ref>> {
        let kind = self.source.reference(entry)?.kind;
        let altered = (kind != Kind::Mode).then(|| self.restructured(entry))??;
        Some(stops::needs(kind, &links::find(kind, &altered)).cloned().collect())
    }

    /// Whether a stop takes down the manifest, which has these [`Self::altered_needs`].
    pub fn is_stopped(&self, entry: S::Entry, altered_needs: Option<&[Ref]>) -> bool {
        match (self.source.stopping(entry), altered_needs) {
            (Stopping::Itself, _) | (Stopping::ThroughItsNeeds, None) => true,
            (_, Some(needs)) => needs.iter().any(|need| self.source.is_down(need)),
            (Stopping::NotStopped, None) => false,
        }
    }

    /// How many of the players get the manifest, whatever its windows. Unknown means no: a segment or
    /// a rollout that is not known to hold lets in nobody.
    pub fn reach(&self, entry: S::Entry) -> Reach {
        let reach = self.audience_reach(entry);
        if reach == Reach::Nobody || self.source.stopping(entry) == Stopping::Itself {
            return Reach::Nobody;
        }
        let needs = self.altered_needs(entry);
        if self.is_stopped(entry, needs.as_deref()) {
            return Reach::Nobody;
        }
        match reach.min(self.gate_reach(entry)) {
            reach if reach.is_anyone() && !self.meets_limits(entry, needs.as_deref()) => {
                Reach::Nobody
            }
            reach => reach,
        }
    }

    /// How many of the players are inside one window of a manifest that has the reach `own`.
    pub fn window_reach(
        &self,
        entry: Option<S::Entry>,
        own: Reach,
        airtime: Airtime<S::Entry>,
    ) -> Reach {
        if entry.is_some_and(|entry| self.is_locked(entry)) {
            return Reach::Nobody;
        }
        let Airtime { window, rotation, is_conditional } = airtime;
        let reach = match rotation {
            Some(rotation) if own != Reach::Nobody => own.min(self.reach(rotation)),
            _ => own,
        };
        let utc_offset = self.asked.player.utc_offset;
        if reach == Reach::Everyone {
            let edges = reach::edges_for(&window.extent, utc_offset).into_iter().flatten();
            edges.for_each(|edge| self.note_change_at(edge));
        }
        let reach = reach.min(reach::of_window(&window.extent, self.at(), utc_offset));
        // If this version sees nothing that the poll left open, the server had a reason of its own to
        // call the window conditional.
        let was_settled = |polled: &Viewpoint| {
            let mut needed = entry.into_iter().chain(rotation);
            needed.all(|needed| self.audience_reach_for(needed, polled, None) == Reach::Everyone)
        };
        let is_unexplained = is_conditional
            && !window.extent.is_local()
            && self.source.polled().is_some_and(was_settled);
        if reach.is_anyone() && is_unexplained { Reach::Unreadable } else { reach }
    }

    /// How many of the players can have the manifest now.
    pub fn on_air(&self, entry: S::Entry) -> Reach {
        self.on_air_in(entry, |_| {})
    }

    /// Like [`Self::on_air`], and visits each window that all of the players are inside.
    pub fn on_air_in(&self, entry: S::Entry, running: impl FnMut(Airtime<S::Entry>)) -> Reach {
        if self.has_limiting_terms(entry) {
            // Its terms are consulted second, since a snapshot that lacks an offer may lack what it sells.
            let own = self.in_its_own_windows(entry, |_| {});
            let terms = if own == Reach::Nobody { own } else { self.reach_of_its_terms(entry) };
            if terms != Reach::Everyone {
                return own.min(terms);
            }
        }
        self.in_its_own_windows(entry, running)
    }

    /// Like [`Self::on_air_in`], leaving aside what an offer sells and where it has a price.
    pub fn in_its_own_windows(
        &self,
        entry: S::Entry,
        mut running: impl FnMut(Airtime<S::Entry>),
    ) -> Reach {
        if !self.source.needs_a_window(entry) {
            return if self.is_locked(entry) { Reach::Nobody } else { self.reach(entry) };
        }
        let mut own = None;
        let mut widest = Reach::Nobody;
        self.source.each_window(entry, self.rest_of_day, |airtime| {
            let extent = &airtime.window.extent;
            let is_for_others = |rotation| self.audience_reach(rotation) == Reach::Nobody;
            if !self.rest_of_day.overlaps(extent.start, extent.end)
                || airtime.rotation.is_some_and(is_for_others)
            {
                return;
            }
            let own = *own.get_or_insert_with(|| self.reach(entry));
            let reach = self.window_reach(Some(entry), own, airtime);
            if reach == Reach::Everyone {
                running(airtime);
            }
            widest = widest.max(reach);
        });
        widest
    }

    /// The answer that rules go by. A platform, a region or a build that is left open limits nothing.
    /// Nor do an offer's terms, for which the rule `purchase` has reasons of its own.
    pub fn availability(&self, entry: S::Entry) -> Availability {
        match self.polled_reach(entry) {
            Reach::Nobody => return Availability::Unknown,
            Reach::Unreadable => return Availability::Unreadable,
            Reach::Some | Reach::Everyone => {}
        }
        if self.is_stopped(entry, self.altered_needs(entry).as_deref()) {
            Availability::Stopped
        } else if self.in_its_own_windows(entry, |_| {}).is_anyone() {
            Availability::Available
        } else if self.reach(entry).is_anyone() {
            Availability::OutsideItsWindows
        } else {
            Availability::Unknown
        }
    }

    /// The players' part in the override or the experiment at this place.
    pub fn part_in(&self, place: usize) -> Part {
        if let Some(part) = self.parts.get(place) {
            return part;
        }
        let overriders = &self.source.targeted().overriders;
        let overrider = &overriders[place];
        let applies = || {
            let entry = self.source.find(&overrider.reference);
            entry.is_some_and(|entry| self.on_air(entry) == Reach::Everyone)
        };
        let part = match (overrider.reference.kind, &self.asked.player.id) {
            (Kind::Override, _) if applies() => Part::Overridden,
            (Kind::Experiment, Some(id)) if applies() => {
                let weights = overrider.variants.iter().map(|(_, weight)| *weight);
                Experiment::draw(&overrider.reference, weights, id)
                    .map_or(Part::Outside, Part::Variant)
            }
            _ => Part::Outside,
        };
        self.parts.keep(place, overriders.len(), part);
        part
    }

    /// The players' variant in the experiment at this place.
    pub fn variant_in(&self, place: usize) -> Option<&Id> {
        let Part::Variant(variant) = self.part_in(place) else { return None };
        Some(&self.source.targeted().overriders[place].variants[variant].0)
    }

    /// Those of the alterations at `places` that apply to all of the players.
    pub fn applying(&self, places: &[usize]) -> Vec<usize> {
        let applies = |place: &usize| {
            let PlacedAlteration { overrider, sourced } =
                &self.source.targeted().alterations[*place];
            self.part_in(*overrider) != Part::Outside
                && sourced.variant.as_ref() == self.variant_in(*overrider)
        };
        places.iter().copied().filter(applies).collect()
    }

    /// The manifest as it is delivered with its overrides. None if none applies.
    pub fn overridden(&self, entry: S::Entry) -> Option<Value> {
        self.altered_by(entry, self.source.targeted().altering(self.source.reference(entry)?))
    }

    /// The manifest with only those overrides that bear on who gets it. None if none applies.
    fn restructured(&self, entry: S::Entry) -> Option<Value> {
        self.altered_by(
            entry,
            self.source.targeted().restructuring.get(self.source.reference(entry)?)?,
        )
    }

    fn altered_by(&self, entry: S::Entry, places: &[usize]) -> Option<Value> {
        let applying = self.applying(places);
        let mut manifest = (!applying.is_empty()).then(|| self.source.delivered(entry))?;
        let alterations = &self.source.targeted().alterations;
        let applying = applying.iter().map(|place| &alterations[*place].sourced.alteration);
        let outdated = (self.asked.player.language.as_ref())
            .and_then(|_| crate::translations::outdated_names(&manifest, applying.clone()));
        targeting::apply(&mut manifest, applying.chain(&outdated));
        Some(manifest)
    }
}
