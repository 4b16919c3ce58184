//! The timeline's logic, which needs no browser: what is in view, where each window goes, and what
//! dragging one does to its schedule.

mod board;
mod gesture;
mod layout;
mod month;
mod pattern;
pub mod reschedule;
mod transitions;
mod viewport;

use api::TimelineWindow;
pub use board::{Board, Entry, Filter, LANE_GROUPS, LaneGroup, Run, Times};
pub use gesture::{Gesture, Grip, Subject};
pub use layout::{Bar, KeptRows, Label, Lane, PixelSpan, Strip, lay_out};
pub use month::{Chip, Month, Week};
pub use transitions::{Transition, transitions};
pub use viewport::{LeftEdge, Scale, Tick, Viewport, Zoom, midnight};

/// Identifies one window in a URL. A change's version of a window has another id than the published
/// one.
pub fn window_id(listed: &TimelineWindow) -> String {
    let change = listed.change.map(|change| format!("@{change}")).unwrap_or_default();
    format!("{}@{}{change}", listed.reference, listed.window.key)
}

/// A published window that starts at a civil time in UTC and lasts some hours.
#[cfg(test)]
fn window(reference: &str, name: &str, start: &str, hours: i64) -> TimelineWindow {
    let instant = start.parse::<manifests::time::Civil>().unwrap().0.and_utc();
    let end = instant + chrono::TimeDelta::hours(hours);
    let json = serde_json::json!({
        "ref": reference, "name": name, "key": start, "start": instant, "end": end,
        "zone": "UTC",
    });
    serde_json::from_value(json).unwrap()
}

/// A board with no filter, on Berlin's clock, at the start of 2027.
#[cfg(test)]
fn board(windows: &[TimelineWindow]) -> Board {
    let now = "2027-01-01T00:00:00Z".parse().unwrap();
    Board::new(windows, &Filter::default(), &crate::time::WallClock::berlin(), now)
}
