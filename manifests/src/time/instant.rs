//! Instants, and half-open spans of them.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, SecondsFormat, Timelike, Utc};

use super::YEARS;
use crate::{Invalid, text_type};

pub type Instant = DateTime<Utc>;

/// RFC 3339 in UTC with `Z`, as in every document.
pub fn rfc3339(instant: Instant) -> String {
    instant.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// An instant that someone asks about: RFC 3339 with any offset, and seconds optional.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub Instant);

impl FromStr for Moment {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let instant = DateTime::parse_from_rfc3339(text)
            .or_else(|_| DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M%#z"))
            .map(|instant| instant.to_utc())
            .ok()
            .filter(|instant| instant.nanosecond() < 1_000_000_000)
            .ok_or_else(|| {
                Invalid::expected("an instant such as \"2027-01-12T18:00:00Z\"", text)
            })?;
        let known = (YEARS.start..=YEARS.end).contains(&instant.year());
        known
            .then_some(Self(instant))
            .ok_or_else(|| Invalid::expected("a year from 1970 to 2100", text))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&rfc3339(self.0))
    }
}

text_type!(Moment, "instant");

/// The instants from `from` up to but not including `to`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub from: Instant,
    pub to: Instant,
}

impl Span {
    /// Wider than anything that can be scheduled, with its durations and phases.
    pub const ALWAYS: Span = Span { from: new_year(1900), to: new_year(2200) };

    /// From `instant` on.
    pub fn after(instant: Instant) -> Self {
        Self { from: instant, to: Self::ALWAYS.to }
    }

    /// The span that holds `instant` and nothing else.
    pub fn at(instant: Instant) -> Self {
        Self { from: instant, to: instant + chrono::TimeDelta::nanoseconds(1) }
    }

    /// Whether `[start, end)` shares an instant with this span. No end means for ever.
    pub fn overlaps(&self, start: Instant, end: Option<Instant>) -> bool {
        start < self.to && end.is_none_or(|end| self.from < end)
    }
}

pub(crate) const fn new_year(year: i32) -> Instant {
    match NaiveDate::from_ymd_opt(year, 1, 1) {
        Some(day) => day.and_time(NaiveTime::MIN).and_utc(),
        None => Instant::MAX_UTC,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_may_leave_out_seconds_and_carry_an_offset() {
        for text in ["2026-08-19T12:00Z", "2026-08-19T12:00:00Z", "2026-08-19T14:00+02:00"] {
            assert_eq!(text.parse::<Moment>().unwrap().to_string(), "2026-08-19T12:00:00Z");
        }
        for bad in ["2026-08-19T12:00", "9999-01-01T00:00:00Z", "2026-12-31T23:59:60Z"] {
            assert!(bad.parse::<Moment>().is_err(), "{bad}");
        }
    }
}
