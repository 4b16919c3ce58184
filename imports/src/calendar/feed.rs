//! Windows as a calendar to subscribe to.

use std::collections::BTreeMap;

use api::TimelineWindow;
use icalendar::{Calendar, Component, Event, EventLike};
use manifests::time::{Instant, Span};

/// Writes each window as an event of its own, so that every calendar shows the times that game
/// servers get. A window with no end lasts to the end of `span`.
pub fn feed(name: &str, windows: &[TimelineWindow], span: Span, now: Instant) -> String {
    let mut calendar = Calendar::new();
    calendar.name(&one_line(name)).append_property(("X-PUBLISHED-TTL", "PT1H"));
    let mut counts = BTreeMap::new();
    for TimelineWindow { reference, name: title, window, .. } in windows {
        let mut event = Event::new();
        let extent = window.extent;
        // The UID holds the window's key, which stays when the window is moved, so calendars move
        // it too. Two windows can share a key in the hour that autumn repeats. The second is
        // numbered, or a calendar would show only one.
        let uid = match counts.entry((reference, window.key)).and_modify(|n| *n += 1).or_insert(1) {
            1 => format!("{reference}/{}@{name}", window.key),
            nth => format!("{reference}/{}/{nth}@{name}", window.key),
        };
        event.uid(&uid).timestamp(now);
        event.summary(&one_line(title)).add_property("CATEGORIES", reference.kind.label());
        match extent.local_start {
            Some(start) => event
                .starts(start.0)
                .ends(extent.local_end.map_or(span.to.naive_utc(), |end| end.0)),
            None => event.starts(extent.start).ends(extent.end.unwrap_or(span.to)),
        };
        calendar.push(event.done());
    }
    calendar.to_string()
}

/// Replaces control characters, since iCalendar can escape none but the line feed.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
