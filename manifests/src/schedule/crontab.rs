//! Five-field crontab lines.
//!
//! The `cron` crate reads another dialect: it wants seconds, counts Sunday as 1 and has no
//! weekday 0. So it parses the fields, and the days are walked here in civil time.

use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};
use cron::TimeUnitSpec;

use crate::text::quoted;
use crate::{Invalid, text_type};

#[derive(Debug, Clone)]
pub struct Crontab {
    text: String,
    pub(super) minutes: Vec<u32>,
    pub(super) hours: Vec<u32>,
    pub(super) days: Vec<u32>,
    pub(super) months: Vec<u32>,
    /// The weekdays, with Sunday as 0.
    pub(super) weekdays: Vec<u32>,
}

impl Crontab {
    /// Whether the line matches every hour. Such a line follows real time, so a long day has 25
    /// starts.
    pub(super) fn is_hourly(&self) -> bool {
        self.hours.len() == 24
    }

    pub(super) fn times_of_day(&self) -> impl Iterator<Item = NaiveTime> {
        self.hours.iter().flat_map(|hour| {
            self.minutes.iter().filter_map(|minute| NaiveTime::from_hms_opt(*hour, *minute, 0))
        })
    }

    /// The matching days from `first` to `last`.
    pub(super) fn days(
        &self,
        first: NaiveDate,
        last: NaiveDate,
    ) -> impl Iterator<Item = NaiveDate> {
        first.iter_days().take_while(move |day| *day <= last).filter(|day| {
            self.weekdays.contains(&day.weekday().num_days_from_sunday())
                && self.months.contains(&day.month())
                && self.days.contains(&day.day())
        })
    }

    /// The matching times on the days from `first` to `last`, in order.
    pub(super) fn matches(
        &self,
        first: NaiveDate,
        last: NaiveDate,
    ) -> impl Iterator<Item = NaiveDateTime> {
        self.days(first, last)
            .flat_map(|day| self.times_of_day().map(move |time| day.and_time(time)))
    }
}

impl FromStr for Crontab {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let fields: Vec<&str> = text.split_ascii_whitespace().collect();
        let ([minute, hour, day, month, weekday], ..=500) = (fields.as_slice(), text.len()) else {
            let what = "five fields (minute, hour, day of month, month, weekday), such as \
                        \"0 10 * * FRI\"";
            return Err(Invalid::expected(what, text));
        };
        let field = |name: &str, written: &str, values: Option<Vec<u32>>| {
            let hint =
                if written.contains('-') { "; a range cannot wrap, so list two" } else { "" };
            values
                .ok_or_else(|| Invalid(format!("{} is not a valid {name}{hint}", quoted(written))))
        };
        let minutes = parse(&format!("0 {minute} * * * *")).map(|line| values(line.minutes()));
        let days = parse(&format!("0 0 0 {day} * *")).map(|line| values(line.days_of_month()));
        let months = parse(&format!("0 0 0 * {month} *")).map(|line| values(line.months()));
        let crontab = Self {
            text: text.into(),
            minutes: field("minute (0 to 59)", minute, minutes)?,
            hours: field("hour (0 to 23)", hour, hours(hour))?,
            days: field("day of month (1 to 31)", day, days)?,
            months: field("month (1 to 12, or JAN to DEC)", month, months)?,
            weekdays: field("weekday (0 to 7, or SUN to SAT)", weekday, weekdays(weekday))?,
        };
        if *day != "*" && *weekday != "*" && crontab.days.len() < 31 {
            return Err(Invalid(
                "this restricts both the day of the month and the weekday, and tools disagree on \
                 what that means; use an rrule schedule, such as FREQ=MONTHLY;BYDAY=1FR"
                    .into(),
            ));
        }
        Ok(crontab)
    }
}

fn parse(line: &str) -> Option<cron::Schedule> {
    line.parse().ok()
}

fn values(field: &impl TimeUnitSpec) -> Vec<u32> {
    field.iter().collect()
}

fn hours(field: &str) -> Option<Vec<u32>> {
    parse(&format!("0 0 {field} * * *")).map(|line| values(line.hours()))
}

/// Parses the weekday field. Once its names are numbers, it can be parsed as an hour field that
/// stops at 7.
fn weekdays(field: &str) -> Option<Vec<u32>> {
    let mut numeric = field.to_ascii_uppercase().replace("SUN-SUN", "0").replace("-SUN", "-7");
    for (number, name) in ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"].iter().enumerate() {
        numeric = numeric.replace(name, &number.to_string());
    }
    let days =
        hours(&numeric.replace('*', "0-6")).filter(|days| days.iter().all(|day| *day <= 7))?;
    Some((0..7).filter(|weekday| days.iter().any(|day| day % 7 == *weekday)).collect())
}

impl fmt::Display for Crontab {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

text_type!(Crontab, "crontab");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weekdays_count_from_sunday_as_0_or_7() {
        for (field, expected) in [
            ("0", &[0][..]),
            ("7", &[0]),
            ("sun", &[0]),
            ("SAT-SUN", &[0, 6]),
            ("5-7", &[0, 5, 6]),
            ("MON-FRI", &[1, 2, 3, 4, 5]),
            ("*/2", &[0, 2, 4, 6]),
        ] {
            assert_eq!(weekdays(field).as_deref(), Some(expected), "{field}");
        }
    }

    #[test]
    fn a_bad_field_is_named() {
        let message = |line: &str| line.parse::<Crontab>().unwrap_err().0;
        assert_eq!(message("0 24 * * *"), "\"24\" is not a valid hour (0 to 23)");
        assert_eq!(message("0 0 * * 8"), "\"8\" is not a valid weekday (0 to 7, or SUN to SAT)");
        assert_eq!(message("*/0 0 * * *"), "\"*/0\" is not a valid minute (0 to 59)");
        assert!(message("0 0 * * FRI-MON").ends_with("a range cannot wrap, so list two"));
        assert!(message("0 0 0 * * *").starts_with("expected five fields"));
        assert!(message("0 0 1-7 * FRI").contains("rrule"));
    }

    #[test]
    fn matches_agree_with_croner() {
        let first = NaiveDate::from_ymd_opt(2027, 12, 20).unwrap();
        let last = NaiveDate::from_ymd_opt(2028, 3, 10).unwrap();
        for line in ["0 10 * * FRI", "*/20 9-17 * * 1-5", "5,35 */6 29-31 * *", "0 0 * JAN,3 0"] {
            let ours: Vec<_> = line.parse::<Crontab>().unwrap().matches(first, last).collect();
            let oracle: croner::Cron = line.parse().unwrap();
            let from = first.and_time(NaiveTime::MIN).and_utc();
            let theirs = oracle.iter_from(from, croner::Direction::Forward);
            let theirs = theirs.map(|time| time.naive_utc()).take_while(|t| t.date() <= last);
            assert_eq!(ours, theirs.collect::<Vec<_>>(), "{line}");
        }
    }
}
