//! A `VTIMEZONE`'s observances, as a table of offsets.

use std::sync::Arc;

use chrono::{Datelike, NaiveDateTime, TimeDelta};
use manifests::schedule::{Plan, Schedule};
use manifests::time::{Civil, Instant, Span, YEARS, ZoneRules};
use serde_json::json;

use super::properties::Properties;

/// No rule of a real zone changes its clocks more than once a year.
const MOST_ONSETS: usize = (YEARS.end - YEARS.start) as usize;

pub struct Observed {
    pub rules: ZoneRules,
    /// When the rules hold for certain. Many programs list only the changes near their events.
    pub known: Span,
}

impl Observed {
    /// Returns `None` if there are no observances, or one cannot be read.
    pub fn of(observances: &[Vec<String>]) -> Option<Self> {
        // When the clocks change, from which offset, and to which.
        let mut changes = Vec::new();
        let mut goes_on = observances.len() == 1;
        for lines in observances {
            let properties = Properties::parse(lines).ok()?;
            let from = offset(properties.text("TZOFFSETFROM")?)?;
            let to = offset(properties.text("TZOFFSETTO")?)?;
            let start = properties.time("DTSTART").ok()??.civil;
            let mut onsets = vec![start];
            onsets.extend(properties.times("RDATE").ok()?.into_iter().map(|(time, _)| time.civil));
            if let Some(rule) = properties.text("RRULE") {
                goes_on |= !rule.to_ascii_uppercase().contains("UNTIL");
                onsets.extend(onsets_of_rule(rule, start, from)?);
            }
            let instant = |civil: NaiveDateTime| civil.and_utc() - TimeDelta::seconds(from.into());
            changes.extend(onsets.into_iter().map(|civil| (instant(civil), from, to)));
        }
        changes.sort_unstable();
        let (first, first_offset, _) = *changes.first()?;
        let (last, ..): (Instant, _, _) = *changes.last()?;
        let transitions = changes.iter().map(|(at, _, to)| (at.timestamp(), *to)).collect();
        Some(Self {
            rules: ZoneRules { first_offset, transitions },
            known: Span { from: first, to: if goes_on { Span::ALWAYS.to } else { last } },
        })
    }
}

/// The times that a yearly `rule` gives, on clocks that are `offset` ahead of UTC.
fn onsets_of_rule(rule: &str, start: NaiveDateTime, offset: i32) -> Option<Vec<NaiveDateTime>> {
    let upper = rule.to_ascii_uppercase();
    if !upper.contains("FREQ=YEARLY") || !(0..=9999).contains(&start.year()) {
        return None;
    }
    let schedule = json!({
        "type": "rrule", "zone": "UTC", "start": Civil(start), "rule": rule, "duration": "PT1H",
    });
    let schedule: Schedule = serde_json::from_value(schedule).ok()?;
    let clocks = Arc::new(ZoneRules { first_offset: offset, transitions: Vec::new() });
    let onsets: Vec<_> =
        Plan::new(&schedule, Some(&clocks), None).keys().take(MOST_ONSETS + 1).collect();
    (onsets.len() <= MOST_ONSETS).then_some(onsets)
}

/// Parses an offset such as `+0530` or `-075258` into seconds.
fn offset(text: &str) -> Option<i32> {
    let text = text.replace(':', "");
    let (sign, digits) =
        text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |unsigned| (-1, unsigned));
    let part = |at: usize| digits.get(at..at + 2)?.parse::<u8>().ok().map(i32::from);
    let seconds = part(0)? * 3600 + part(2)? * 60 + part(4).unwrap_or(0);
    (seconds < 24 * 3600).then_some(sign * seconds)
}
