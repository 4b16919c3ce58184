//! The timeline's geometry: which days are in view, and where each window and its name go.

mod layout;
mod transitions;
mod viewport;

pub use layout::{Bar, Label, Lane, Row, Stretch, lay_out};
use projections::api::TimelineWindow;
pub use transitions::{Transition, transitions};
pub use viewport::{Scale, Tick, Viewport, Zoom};

/// Names one window in a URL. A change's version of a window is not the published one.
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
    });
    serde_json::from_value(json).unwrap()
}
