//! A zone's offsets as a plain table. The log pins one for each zone in use, and all mapping goes
//! through it, so every node and every replay agrees whatever tz database it was built with.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use chrono::{NaiveDateTime, TimeDelta};
use serde::{Deserialize, Serialize};

use super::{Instant, Span};
use crate::{Invalid, text_type};

/// An IANA zone's name. Whether the zone exists is checked only when a manifest is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ZoneName(Arc<str>);

impl ZoneName {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The zone's city, such as "Los Angeles" for `America/Los_Angeles`.
    pub fn city(&self) -> String {
        // `Etc/GMT+5` is five hours behind UTC, and reads as the opposite.
        match self.0.strip_prefix("Etc/GMT").and_then(|hours| hours.parse::<i8>().ok()) {
            Some(behind) => format!("UTC{:+}", -i16::from(behind)),
            None => self.0.rsplit('/').next().unwrap_or_default().replace('_', " "),
        }
    }
}

impl FromStr for ZoneName {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let valid = (1..=64).contains(&text.len())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c));
        valid
            .then(|| Self(text.into()))
            .ok_or_else(|| Invalid::expected("an IANA zone such as \"Europe/Berlin\"", text))
    }
}

impl fmt::Display for ZoneName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

text_type!(ZoneName, "zone-name");

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ZoneRules {
    /// Seconds east of UTC before the first transition.
    pub first_offset: i32,
    /// From each Unix time on, the seconds east of UTC. In order.
    pub transitions: Vec<(i64, i32)>,
}

impl ZoneRules {
    pub const UTC: &ZoneRules = &ZoneRules { first_offset: 0, transitions: Vec::new() };

    /// What the zone's clocks show at `instant`.
    pub fn to_civil(&self, instant: Instant) -> NaiveDateTime {
        instant.naive_utc() + self.offset_after(self.passed(instant.timestamp()))
    }

    /// When the zone's clocks show `civil`. A time that a clock change skips moves forward by the
    /// length of the gap, and one that occurs twice means the first.
    pub fn to_instant(&self, civil: NaiveDateTime) -> Instant {
        let (by_old_offset, _) = self.readings(civil);
        by_old_offset
    }

    /// Every instant at which the zone's clocks show `civil`: none in a gap, and two in a fold.
    pub fn instants_showing(&self, civil: NaiveDateTime) -> impl Iterator<Item = Instant> {
        let (by_old_offset, by_new_offset) = self.readings(civil);
        let second = (by_new_offset != by_old_offset).then_some(by_new_offset);
        let both = std::iter::once(by_old_offset).chain(second);
        both.filter(move |instant| self.to_civil(*instant) == civil)
    }

    /// The instants in `span` at which the clocks change.
    pub fn changes_in(&self, span: Span) -> impl Iterator<Item = Instant> {
        let later = self.transitions[self.passed(span.from.timestamp() - 1)..].iter();
        later
            .filter_map(|(at, _)| Instant::from_timestamp(*at, 0))
            .take_while(move |at| *at < span.to)
    }

    /// The parts of `span` in which these rules and `other` put the clocks differently, in order.
    pub fn disagreements(&self, other: &Self, span: Span) -> Vec<Span> {
        let changes = self.changes_in(span).chain(other.changes_in(span));
        let edges: Vec<_> =
            changes.chain([span.from, span.to]).collect::<BTreeSet<_>>().into_iter().collect();
        let parts = edges.array_windows().map(|[from, to]| Span { from: *from, to: *to });
        parts.filter(|part| self.to_civil(part.from) != other.to_civil(part.from)).collect()
    }

    /// `civil` read with the offset in force, and with the next one. The old offset stays in force
    /// until a change's gap or fold is wholly past, which gives both of the rules in
    /// [`Self::to_instant`].
    fn readings(&self, civil: NaiveDateTime) -> (Instant, Instant) {
        const WIDEST_OFFSET: i64 = 24 * 3600;
        let as_if_utc = civil.and_utc();
        let mut behind = self.passed(as_if_utc.timestamp() - WIDEST_OFFSET);
        while let Some((at, _)) = self.transitions.get(behind) {
            let later_clock = self.offset_after(behind).max(self.offset_after(behind + 1));
            if as_if_utc.timestamp() < at.saturating_add(later_clock.num_seconds()) {
                break;
            }
            behind += 1;
        }
        let next = (behind + 1).min(self.transitions.len());
        (as_if_utc - self.offset_after(behind), as_if_utc - self.offset_after(next))
    }

    fn passed(&self, unix_time: i64) -> usize {
        self.transitions.partition_point(|(at, _)| *at <= unix_time)
    }

    fn offset_after(&self, transitions: usize) -> TimeDelta {
        let offset = self.transitions[..transitions].last().map(|(_, offset)| *offset);
        TimeDelta::seconds(offset.unwrap_or(self.first_offset).into())
    }
}
