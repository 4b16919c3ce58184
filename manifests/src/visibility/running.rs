//! The one window of a manifest that a rule goes by.

use super::judge::Judge;
use super::source::Source;
use super::{Reach, reach};
use crate::Ref;
use crate::time::{Civil, Instant};

/// The window that the players are in now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CurrentWindow {
    /// The window's original start on its schedule's clock. It stays when the window is moved, and
    /// is the same for players in every time zone.
    pub key: Civil,
    /// For a window in local time, both ends are the instants on these players' own clock.
    pub start: Instant,
    pub end: Option<Instant>,
}

impl<S: Source> Judge<'_, S> {
    /// Of several running windows, this is the one that started last. As in
    /// [`Self::availability`], a platform, a region or a build that is left open limits nothing. A
    /// clock that is left open does, since it decides which window the players are in.
    pub fn current_window(&self, reference: &Ref) -> Option<CurrentWindow> {
        let entry = self.source.find(reference)?;
        let own = self.reach(entry);
        let utc_offset = self.asked.player.utc_offset;
        let mut running = Vec::new();
        self.source.each_window(entry, self.rest_of_day, |airtime| {
            let window = airtime.window;
            if self.window_reach(Some(entry), own, airtime).is_anyone()
                && reach::of_window(&window.extent, self.at(), utc_offset) == Reach::Everyone
                && let [Some(start), end] = reach::edges_for(&window.extent, utc_offset)
            {
                running.push(CurrentWindow { key: window.key, start, end });
            }
        });
        running.into_iter().max_by_key(|window| (window.start, window.key.0, window.end))
    }

    /// Whether the manifest is on the air only in windows, be they its own or a rotation's.
    pub fn is_scheduled(&self, reference: &Ref) -> bool {
        self.source.find(reference).is_some_and(|entry| self.source.needs_a_window(entry))
    }
}
