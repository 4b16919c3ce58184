//! Visibility in a snapshot, which is how a game server asks.
//!
//! The server judged each window only for the audience of the poll. A player can be narrower than
//! that, so every window is judged again here, including those that are not `conditional`.

use std::borrow::Cow;

use serde_json::Value;

use super::judge::{Asked, Judge};
use super::lent::Lent;
use super::source::{Airtime, Source};
use super::{Availability, Reach, reach};
use crate::kinds::Mode;
use crate::resolution::{Resolution, Selection, Wanted};
use crate::snapshot::{ListedWindow, Live, Running, Snapshot};
use crate::time::Instant;
use crate::{Kind, Language, Player, Ref, Target};

mod claims;
mod index;
mod source;

use index::Concerning;
pub use index::SnapshotIndex;
use source::InSnapshot;

/// A snapshot as some players see it at an instant from its `validFrom` to its `horizon`.
pub struct SnapshotAt<'a> {
    judge: Judge<'a, InSnapshot<'a>>,
}

/// What a reader that knows nothing of targeting may be given of a manifest.
#[derive(Debug, PartialEq)]
pub enum ForEveryReader {
    Plain,
    Overridden(Value),
    Nothing,
}

impl<'a> SnapshotAt<'a> {
    /// For all whom the poll described. This reads the whole snapshot, so to ask many times, keep a
    /// [`SnapshotIndex`] and use [`Self::indexed`].
    pub fn new(snapshot: &'a Snapshot, at: Instant) -> Self {
        Self::for_all(snapshot, Lent::Owned(SnapshotIndex::of(snapshot).into()), at)
    }

    pub fn indexed(snapshot: &'a Snapshot, index: &'a SnapshotIndex, at: Instant) -> Self {
        Self::for_all(snapshot, Lent::Borrowed(index), at)
    }

    fn for_all(snapshot: &'a Snapshot, index: Lent<'a, SnapshotIndex>, at: Instant) -> Self {
        let asked = Asked::all_from(Lent::Borrowed(&snapshot.audience));
        Self { judge: Judge::new(InSnapshot { snapshot, index }, at, asked) }
    }

    /// For one player, of whom `player` says all that is known.
    #[inline]
    pub fn of_one_player(
        snapshot: &'a Snapshot,
        index: &'a SnapshotIndex,
        at: Instant,
        player: &'a Player,
    ) -> Self {
        let asked = Asked::one(player, Lent::Borrowed(&snapshot.audience));
        let index = Lent::Borrowed(index);
        Self { judge: Judge::new(InSnapshot { snapshot, index }, at, asked) }
    }

    /// Narrows the players to those whom `player` describes. What it leaves open is as the poll had it.
    /// With neither an id nor an attribute, it describes many players.
    #[must_use]
    pub fn for_player(self, player: &Player) -> Self {
        let asked = Asked {
            viewpoint: Lent::Owned(player.viewpoint.or(&self.snapshot().audience).into()),
            is_one_player: player.is_one_player(),
            player: Lent::Owned(player.clone().into()),
        };
        let at = self.judge.at();
        Self { judge: Judge::new(self.judge.source, at, asked) }
    }

    fn snapshot(&self) -> &'a Snapshot {
        self.judge.source.snapshot
    }

    /// The windows that these players are in, or may be in. Only one player can be in a targeted one.
    pub fn running(&self) -> impl Iterator<Item = Running<'a>> {
        let windows = self.snapshot().all_windows().zip(&self.judge.source.index.windows);
        let open = windows.filter(|(listed, _)| listed.window.extent.contains(self.judge.at()));
        open.filter_map(|(listed, concerning)| match self.window_reach(listed, *concerning) {
            Reach::Nobody => None,
            reach => Some(Running { listed, is_certain: reach == Reach::Everyone }),
        })
    }

    fn window_reach(
        &self,
        listed: &ListedWindow,
        Concerning { entry, rotation }: Concerning,
    ) -> Reach {
        let judge = &self.judge;
        let is_passed_over = |entry: usize| {
            judge.source.reference(entry).is_some_and(|reference| reference.kind.is_of_targeting())
                || !judge.asked.is_one_player
                    && judge.is_targeted(entry, judge.altered_needs(entry).as_deref())
        };
        if entry.into_iter().chain(rotation).any(is_passed_over) {
            return Reach::Nobody;
        }
        let own = entry.map_or(Reach::Everyone, |entry| {
            judge.reach(entry).min(judge.reach_of_its_terms(entry))
        });
        let airtime =
            Airtime { window: &listed.window, rotation, is_conditional: listed.conditional };
        judge.window_reach(entry, own, airtime)
    }

    pub fn live(&self) -> Live {
        let find = |name: &str| self.judge.source.find(&name.parse().ok()?);
        // A season is for everyone today, but a later Almanac may limit one.
        let is_theirs = |season: &ListedWindow| {
            find(&season.reference).is_none_or(|season| self.judge.reach(season) == Reach::Everyone)
        };
        let priority_of = |theme: &str| Some(self.judge.theme_priority(find(theme)?));
        self.snapshot().live_among(self.judge.at(), self.running(), is_theirs, priority_of)
    }

    fn known(&self, reference: &Ref) -> Option<usize> {
        self.judge.source.find(reference).filter(|entry| self.judge.reach(*entry) != Reach::Nobody)
    }

    /// The manifest with the overrides that hold for all these players, unless it is absent, stopped
    /// or meant only for others.
    pub fn values(&self, reference: &Ref) -> Option<Cow<'a, Value>> {
        let entry = self.known(reference)?;
        Some(
            self.judge
                .overridden(entry)
                .map_or_else(|| Cow::Borrowed(self.judge.source.plain(entry)), Cow::Owned),
        )
    }

    /// What the snapshot's own `manifests` should have for `reference` at this instant. It can differ
    /// from what they do have, once a stop message has started or ended an override.
    pub fn for_every_reader(&self, reference: &Ref) -> ForEveryReader {
        let judge = &self.judge;
        let Some(entry) = judge.source.find(reference) else { return ForEveryReader::Nothing };
        let needs = judge.altered_needs(entry);
        if judge.is_stopped(entry, needs.as_deref())
            || judge.is_targeted(entry, needs.as_deref())
            || judge.polled_reach(entry) == Reach::Nobody
        {
            return ForEveryReader::Nothing;
        }
        let Some(mut manifest) = judge.overridden(entry) else { return ForEveryReader::Plain };
        if reference.kind == Kind::Mode
            && judge.asked.viewpoint.target == Some(Target::ArcadeCabinet)
        {
            Mode::take_offline(&mut manifest);
        }
        if let Some(language) = &self.snapshot().language
            && let Some(Value::Object(translations)) = manifest.get_mut("translations")
        {
            translations.retain(|tag, _| language.is_served_by(tag));
        }
        ForEveryReader::Overridden(manifest)
    }

    /// Whether who gets the manifest depends on something that this version cannot read.
    pub fn is_unreadable(&self, reference: &Ref) -> bool {
        self.judge
            .source
            .find(reference)
            .is_some_and(|entry| self.judge.reach(entry) == Reach::Unreadable)
    }

    /// A snapshot does not say whom a stopped manifest is for, so it is stopped for every player.
    pub fn availability(&self, reference: &Ref) -> Availability {
        match self.judge.source.find(reference) {
            Some(entry) => self.judge.availability(entry),
            None if self.judge.source.is_down(reference) => Availability::Stopped,
            None => Availability::Unknown,
        }
    }

    /// The manifest's window that these players are in.
    pub fn current_window(&self, reference: &Ref) -> Option<super::CurrentWindow> {
        self.judge.current_window(reference)
    }

    /// Whether the manifest is on the air only in windows.
    pub fn needs_a_window(&self, reference: &Ref) -> bool {
        self.judge.is_scheduled(reference)
    }

    /// What is known of these players' platform, region and target, from themselves or from the poll.
    pub fn viewpoint(&self) -> &crate::Viewpoint {
        &self.judge.asked.viewpoint
    }

    /// Whether the manifest is here, and its own audience includes builds for `target`.
    pub fn includes_target(&self, reference: &Ref, target: Target) -> bool {
        self.known(reference)
            .is_some_and(|entry| reach::includes_target(self.judge.source.audience(entry), target))
    }

    /// What the player of [`Self::of_one_player`] gets.
    pub fn resolve(&self, wanted: &Wanted) -> Resolution {
        self.judge.source.index.reveal.inspect(|reveal| self.judge.note_change_at(*reveal));
        self.judge.resolve(self.snapshot().release, wanted, self.language())
    }

    /// The part of [`Self::resolve`] that depends on segments, rollouts and overrides.
    pub fn select(&self) -> Selection {
        self.judge.select()
    }

    /// Whether [`Self::resolve`] would list `reference` as available.
    pub fn is_available(&self, reference: &Ref) -> bool {
        self.judge.is_available(reference)
    }

    /// What [`Self::resolve`] would give for `reference`, if that is available.
    pub fn if_available(&self, reference: &Ref) -> Option<Value> {
        self.judge.if_available(reference, self.language())
    }

    /// What [`Self::resolve`] would list as available of one kind.
    pub fn available_of(&self, kind: Kind) -> Vec<Ref> {
        self.judge.available_of(kind)
    }

    /// Whether a window of the manifest has ended, and its review phase has not.
    pub fn is_in_review(&self, reference: &Ref) -> bool {
        self.judge.is_in_review(reference)
    }

    /// What [`Self::values`] gives, in `language`, or else in the player's or the snapshot's.
    pub fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        self.judge.in_language(reference, language.or(self.language()))
    }

    /// The first instant at which an answer that this view has given could differ.
    pub fn stands_until(&self) -> Instant {
        self.judge.stands_until()
    }

    fn language(&self) -> Option<&Language> {
        self.judge.asked.player.language.as_ref().or(self.snapshot().language.as_ref())
    }
}
