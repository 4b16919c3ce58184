//! Tells what has changed between one instant and the next, or one snapshot and the next.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use manifests::time::Civil;

use crate::{Error, Held, Instant, ListedWindow, Live, LiveSeason, Player};

#[derive(Debug)]
#[non_exhaustive]
pub enum Update {
    /// The first, or a newer one. What follows from it comes after.
    Snapshot(Arc<Held>),
    /// It has ended, or was stopped or moved. Ends come before starts.
    Ended(ListedWindow),
    /// The player is now inside it for certain.
    Started(ListedWindow),
    /// Another season, phase or day.
    Season(Option<LiveSeason>),
    Theme(Option<String>),
    /// The snapshot lists no window that starts from here on. Those that are running still end on time.
    PastHorizon,
    /// A poll failed, and will be tried again.
    Failed(Error),
}

#[derive(Default)]
pub(crate) struct Tracker {
    pub player: Player,
    held: Option<Arc<Held>>,
    /// A daily event's next window is another, even with no gap between. The start tells apart the
    /// two that share a key in the hour that autumn repeats.
    running: BTreeMap<(String, Civil, Instant), ListedWindow>,
    live: Live,
    is_past_horizon: bool,
}

impl Tracker {
    pub fn new(player: Player) -> Self {
        Self { player, ..Self::default() }
    }

    pub fn advance(&mut self, held: &Arc<Held>, now: Instant) -> Vec<Update> {
        let is_known =
            |earlier: Arc<Held>| Arc::ptr_eq(&earlier, held) || earlier.bytes == held.bytes;
        let is_new = !self.held.replace(held.clone()).is_some_and(is_known);
        let mut updates = Vec::from_iter(is_new.then(|| Update::Snapshot(held.clone())));

        let snapshot = &held.snapshot;
        let player = &self.player;
        let certain = snapshot.running_for(now, player).filter(|(_, is_in_doubt)| !is_in_doubt);
        let identity = |listed: &ListedWindow| {
            (listed.reference.clone(), listed.window.key, listed.window.extent.start)
        };
        let running: BTreeMap<_, _> =
            certain.map(|(listed, _)| (identity(listed), listed)).collect();
        for new in running.keys() {
            // A window that is moved while it runs has another start, and goes on.
            let was_this = |old: &&(String, Civil, Instant)| {
                (&old.0, old.1) == (&new.0, new.1)
                    && !running.contains_key(*old)
                    && self.running[*old].window.extent.contains(now)
            };
            if !self.running.contains_key(new)
                && let Some(old) = self.running.keys().find(was_this).cloned()
            {
                self.running.remove(&old);
                self.running.insert(new.clone(), running[new].clone());
            }
        }
        updates.extend(
            self.running
                .extract_if(.., |key, _| !running.contains_key(key))
                .map(|(_, it)| Update::Ended(it)),
        );
        for (key, window) in running {
            self.running.entry(key).or_insert_with(|| {
                updates.push(Update::Started(window.clone()));
                window.clone()
            });
        }

        let was = std::mem::replace(&mut self.live, snapshot.live_for(now, player));
        updates.extend(
            (was.season != self.live.season).then(|| Update::Season(self.live.season.clone())),
        );
        updates
            .extend((was.theme != self.live.theme).then(|| Update::Theme(self.live.theme.clone())));
        let was_past = std::mem::replace(&mut self.is_past_horizon, now >= snapshot.horizon);
        updates.extend((self.is_past_horizon && !was_past).then_some(Update::PastHorizon));
        updates
    }

    /// Until the next instant at which anything can change with no new snapshot.
    pub fn until_next(&self, held: &Held, now: Instant) -> Option<Duration> {
        let edges = held.snapshot.windows.iter().flat_map(|ListedWindow { window, .. }| {
            let local = [window.extent.local_start, window.extent.local_end].into_iter().flatten();
            let on_their_clock = |civil: Civil| {
                Instant::from_timestamp(
                    civil.0.and_utc().timestamp() - i64::from(self.player.utc_offset?),
                    0,
                )
            };
            window.edges().chain(local.filter_map(on_their_clock))
        });
        (edges.chain([held.snapshot.horizon]).filter(|edge| *edge > now).min()? - now).to_std().ok()
    }
}
