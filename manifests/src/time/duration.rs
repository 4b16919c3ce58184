//! ISO 8601 durations.

use std::fmt;
use std::str::FromStr;

use chrono::TimeDelta;

use crate::{Invalid, counted, listed, text_type};

/// A length of time with a calendar part and an exact part: `P1D` is a calendar day, which a
/// clock change makes 23 or 25 hours, and `PT24H` is always 24 hours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Duration {
    pub months: u32,
    pub days: u32,
    pub seconds: u32,
}

impl Duration {
    const LONGEST: TimeDelta = TimeDelta::days(20 * 12 * 31);

    pub const fn days(days: u32) -> Self {
        Self { months: 0, days, seconds: 0 }
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    /// An upper bound on this duration's length from any date, clock changes apart.
    pub fn at_most(self) -> TimeDelta {
        TimeDelta::days(i64::from(self.months) * 31 + i64::from(self.days))
            + TimeDelta::seconds(self.seconds.into())
    }

    /// The duration in words: "1 day and 12 hours".
    pub fn in_words(self) -> String {
        let words = self.parts().into_iter().filter(|(count, ..)| *count > 0);
        listed(words.map(|(count, _, noun)| counted(count, noun)), "and")
    }

    fn parts(self) -> [(u32, char, &'static str); 6] {
        [
            (self.months / 12, 'Y', "year"),
            (self.months % 12, 'M', "month"),
            (self.days, 'D', "day"),
            (self.seconds / 3600, 'H', "hour"),
            (self.seconds / 60 % 60, 'M', "minute"),
            (self.seconds % 60, 'S', "second"),
        ]
    }

    fn from_span(span: &jiff::Span) -> Option<Self> {
        let fraction = [span.get_milliseconds(), span.get_microseconds(), span.get_nanoseconds()];
        let months = i32::from(span.get_years()) * 12 + span.get_months();
        let seconds =
            i64::from(span.get_hours()) * 3600 + span.get_minutes() * 60 + span.get_seconds();
        let duration = Self {
            months: months.try_into().ok()?,
            days: (span.get_weeks() * 7 + span.get_days()).try_into().ok()?,
            seconds: seconds.try_into().ok()?,
        };
        (fraction == [0; 3] && duration.at_most() <= Self::LONGEST).then_some(duration)
    }
}

impl FromStr for Duration {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // jiff also reads "3 days", which other readers of a manifest would not.
        let span = text.parse().ok().filter(|_| text.starts_with('P')).ok_or_else(|| {
            Invalid::expected("an ISO 8601 duration such as \"P3D\" or \"PT90M\"", text)
        })?;
        Self::from_span(&span)
            .ok_or_else(|| Invalid::expected("a duration in whole seconds, up to 20 years", text))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("P0D");
        }
        f.write_str("P")?;
        for (count, unit, _) in self.parts() {
            if unit == 'H' && self.seconds > 0 {
                f.write_str("T")?;
            }
            if count > 0 {
                write!(f, "{count}{unit}")?;
            }
        }
        Ok(())
    }
}

text_type!(Duration, "iso-duration");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_calendar_part_stays_apart_from_the_exact_part() {
        let duration: Duration = "P1Y1M1W1DT25H1S".parse().unwrap();
        assert_eq!(duration, Duration { months: 13, days: 8, seconds: 90_001 });
        assert_eq!(duration.to_string(), "P1Y1M8DT25H1S");
        assert_eq!(duration.in_words(), "1 year, 1 month, 8 days, 25 hours and 1 second");
    }

    #[test]
    fn negative_fractional_informal_and_huge_durations_are_refused() {
        for bad in ["-P1D", "PT0.5S", "3 days", "P", "P21Y", "PT631107417600S"] {
            assert!(bad.parse::<Duration>().is_err(), "{bad}");
        }
    }
}
