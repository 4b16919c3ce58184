//! What a calendar and a wall clock show, in no zone.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};
use serde_json::Value;

use super::YEARS;
use crate::{Invalid, text_type};

/// A date and a time in no zone. It is written as `2027-01-12T10:00`, with seconds only where they
/// are not zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Civil(pub NaiveDateTime);

impl FromStr for Civil {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        // chrono's own parser also takes single digits, spaces and leap seconds, and is slow for
        // the thousands that a timeline holds.
        let fits = |(byte, form): (u8, u8)| {
            if form == b'0' { byte.is_ascii_digit() } else { byte == form }
        };
        let is_exact =
            matches!(text.len(), 16 | 19) && text.bytes().zip(*b"0000-00-00T00:00:00").all(fits);
        let number = |at: usize, digits: usize| {
            text.get(at..at + digits).and_then(|part| part.parse::<u32>().ok())
        };
        let read = || {
            let date =
                NaiveDate::from_ymd_opt(number(0, 4)?.cast_signed(), number(5, 2)?, number(8, 2)?)?;
            date.and_hms_opt(number(11, 2)?, number(14, 2)?, number(17, 2).unwrap_or(0))
        };
        let what = "a date and time that exist, such as \"2027-01-12T10:00\", with no zone";
        let time = is_exact.then(read).flatten();
        time.map(Self).ok_or_else(|| Invalid::expected(what, text))
    }
}

impl Civil {
    /// Reads a time that someone wrote, which must fall where zone rules are known. A computed
    /// one, such as the end of a window that starts in 2099, need not.
    pub fn schedulable(text: &str) -> Result<Self, Invalid> {
        let civil: Self = text.parse()?;
        let known = YEARS.contains(&civil.0.year());
        known.then_some(civil).ok_or_else(|| Invalid::expected("a year from 1970 to 2099", text))
    }

    /// The time in a JSON value, if the value is a string such as `"2027-01-12T10:00"`.
    pub fn time_in(value: &Value) -> Option<NaiveDateTime> {
        let Self(time) = value.as_str()?.parse().ok()?;
        Some(time)
    }
}

impl fmt::Display for Civil {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let time = self.0;
        write!(f, "{}T{:02}:{:02}", time.date(), time.hour(), time.minute())?;
        if time.second() == 0 { Ok(()) } else { write!(f, ":{:02}", time.second()) }
    }
}

text_type!(Civil, "civil-time");

/// A day of any year, as `MM-DD`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MonthDay(NaiveDate);

impl MonthDay {
    const LEAP_YEAR: i32 = 2000;

    /// This day in `year`, unless it is 29 February and the year has none.
    pub fn in_year(self, year: i32) -> Option<NaiveDate> {
        self.0.with_year(year)
    }

    /// The day in words: "1 December".
    pub fn in_words(self) -> String {
        self.0.format("%-d %B").to_string()
    }
}

impl FromStr for MonthDay {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let day = format!("{}-{text}", Self::LEAP_YEAR).parse().ok().map(Self);
        day.filter(|day| day.to_string() == text)
            .ok_or_else(|| Invalid::expected("a month and day such as \"12-01\"", text))
    }
}

impl fmt::Display for MonthDay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.format("%m-%d").fmt(f)
    }
}

text_type!(MonthDay, "month-day");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_are_optional_and_written_only_when_set() {
        let written = |text: &str| text.parse::<Civil>().unwrap().to_string();
        assert_eq!(written("2027-01-12T10:00:00"), "2027-01-12T10:00");
        assert_eq!(written("2027-01-12T10:00:05"), "2027-01-12T10:00:05");
    }

    #[test]
    fn only_a_json_string_with_a_date_and_a_time_holds_a_time() {
        let ten = NaiveDate::from_ymd_opt(2027, 1, 12).unwrap().and_hms_opt(10, 0, 0);
        assert_eq!(Civil::time_in(&"2027-01-12T10:00".into()), ten);
        for other in [Value::Null, 2027.into(), "2027-01-12".into()] {
            assert_eq!(Civil::time_in(&other), None, "{other}");
        }
    }

    #[test]
    fn zones_impossible_days_and_far_years_are_refused() {
        for bad in [
            "2027-01-12T10:00Z",
            "2027-01-12",
            "2027-02-29T10:00",
            "2027-1-12T10:00:00",
            "2027-01-12T23:59:60",
            "1969-12-31T23:59",
            "2100-01-01T00:00",
        ] {
            assert!(Civil::schedulable(bad).is_err(), "{bad}");
        }
    }
}
