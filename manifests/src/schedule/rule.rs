//! RFC 5545 recurrence rules, as they are written.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::{NaiveDate, NaiveDateTime, Timelike, Weekday};

use crate::text::quoted;
use crate::{Invalid, text_type};

#[derive(Debug, Clone)]
pub struct Rule {
    text: String,
    pub(super) frequency: Frequency,
    pub(super) interval: i32,
    pub(super) count: Option<usize>,
    pub(super) until: Option<Until>,
    pub(super) week_start: Weekday,
    /// The `BYDAY` weekdays, each with any number that says which one of the month or year it is. A
    /// negative number counts from the end.
    pub(super) weekdays: Vec<(Option<i32>, Weekday)>,
    pub(super) second: Option<i32>,
    pub(super) minutes: Vec<i32>,
    pub(super) hours: Vec<i32>,
    pub(super) month_days: Vec<i32>,
    pub(super) year_days: Vec<i32>,
    pub(super) weeks: Vec<i32>,
    pub(super) months: Vec<i32>,
    pub(super) positions: Vec<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Frequency {
    Minutely,
    Hourly,
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// The last start that is allowed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Until {
    pub time: NaiveDateTime,
    /// Whether `time` is in UTC, and not on the schedule's own clock.
    pub is_utc: bool,
}

impl FromStr for Rule {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let upper = text.to_ascii_uppercase();
        let parts = upper.strip_prefix("RRULE:").unwrap_or(&upper).trim_end_matches(';').split(';');
        let mut parts =
            Parts(parts.map(|part| part.split_once('=').unwrap_or((part, ""))).collect());
        let frequencies = "MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY";
        let example = || Invalid::expected("a rule such as \"FREQ=WEEKLY;INTERVAL=2\"", text);
        let rule = Self {
            text: text.into(),
            frequency: parts.take("FREQ", frequencies, frequency)?.ok_or_else(example)?,
            interval: parts.number("INTERVAL", 1..=10_000)?.unwrap_or(1),
            count: parts.number("COUNT", 1..=100_000)?.map(|count| count as usize),
            until: parts.take("UNTIL", "a time such as 20270406T160000Z", until)?,
            week_start: parts.take("WKST", "a day such as MO", weekday)?.unwrap_or(Weekday::Mon),
            weekdays: parts
                .take("BYDAY", "days such as MO,2SA,-1FR", weekdays)?
                .unwrap_or_default(),
            second: parts.number("BYSECOND", 0..=59)?,
            minutes: parts.numbers("BYMINUTE", 0..=59)?,
            hours: parts.numbers("BYHOUR", 0..=23)?,
            month_days: parts.numbers("BYMONTHDAY", -31..=31)?,
            year_days: parts.numbers("BYYEARDAY", -366..=366)?,
            weeks: parts.numbers("BYWEEKNO", -53..=53)?,
            months: parts.numbers("BYMONTH", 1..=12)?,
            positions: parts.numbers("BYSETPOS", -366..=366)?,
        };
        if let Some((name, _)) = parts.0.first() {
            return Err(Invalid(format!("{} is unknown or given twice", quoted(name))));
        }
        rule.conflict().map_or(Ok(rule), |why| Err(Invalid(why.into())))
    }
}

impl Rule {
    /// Why the rule is refused, if it is: for what the RFC forbids, and for two forms that would be
    /// slow to search and have a plainer equivalent.
    fn conflict(&self) -> Option<&'static str> {
        use Frequency::*;
        let is_numbered = self.weekdays.iter().any(|(nth, _)| nth.is_some());
        let given = |values: &[i32]| !values.is_empty();
        Some(match self.frequency {
            _ if self.count.is_some() && self.until.is_some() => "give COUNT or UNTIL, not both",
            Minutely | Hourly | Daily | Weekly if is_numbered => {
                "a numbered BYDAY, such as 2SA, needs FREQ=MONTHLY or YEARLY"
            }
            Yearly if is_numbered && given(&self.weeks) => "with BYWEEKNO, BYDAY takes no number",
            frequency if frequency != Yearly && given(&self.weeks) => "BYWEEKNO needs FREQ=YEARLY",
            Daily | Weekly | Monthly if given(&self.year_days) => "BYYEARDAY needs FREQ=YEARLY",
            Weekly if given(&self.month_days) => "BYMONTHDAY cannot go with FREQ=WEEKLY",
            Minutely | Hourly if given(&self.positions) => "BYSETPOS needs FREQ=DAILY or longer",
            Minutely if given(&self.minutes) => {
                "for certain minutes, use FREQ=HOURLY with BYMINUTE"
            }
            _ => return None,
        })
    }
}

/// The `NAME=value` parts that have not been read yet.
struct Parts<'a>(Vec<(&'a str, &'a str)>);

impl Parts<'_> {
    fn take<T>(
        &mut self,
        name: &str,
        what: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Invalid> {
        let Some(index) = self.0.iter().position(|(own, _)| *own == name) else { return Ok(None) };
        let (_, value) = self.0.remove(index);
        parse(value)
            .map(Some)
            .ok_or_else(|| Invalid::expected(&format!("{name} to be {what}"), value))
    }

    fn number(&mut self, name: &str, range: RangeInclusive<i32>) -> Result<Option<i32>, Invalid> {
        let what = format!("a number from {} to {}", range.start(), range.end());
        self.take(name, &what, |value| number(value, &range))
    }

    /// Takes a list of numbers, sorted and without repeats.
    fn numbers(&mut self, name: &str, range: RangeInclusive<i32>) -> Result<Vec<i32>, Invalid> {
        let what = format!("numbers from {} to {}", range.start(), range.end());
        let parse = |list: &str| list.split(',').map(|value| number(value, &range)).collect();
        let numbers: Option<BTreeSet<i32>> = self.take(name, &what, parse)?;
        Ok(numbers.into_iter().flatten().collect())
    }
}

/// Parses a number in `range`. If the range lets it count from the end, it counts from 1 and -1, so
/// 0 is refused.
fn number(text: &str, range: &RangeInclusive<i32>) -> Option<i32> {
    text.parse().ok().filter(|n| range.contains(n) && (*n != 0 || *range.start() == 0))
}

fn frequency(text: &str) -> Option<Frequency> {
    Some(match text {
        "MINUTELY" => Frequency::Minutely,
        "HOURLY" => Frequency::Hourly,
        "DAILY" => Frequency::Daily,
        "WEEKLY" => Frequency::Weekly,
        "MONTHLY" => Frequency::Monthly,
        "YEARLY" => Frequency::Yearly,
        _ => return None,
    })
}

fn until(text: &str) -> Option<Until> {
    let (digits, is_utc) = text.strip_suffix('Z').map_or((text, false), |digits| (digits, true));
    let time = match digits.len() {
        8 if !is_utc => {
            NaiveDate::parse_from_str(digits, "%Y%m%d").ok()?.and_hms_opt(23, 59, 59)?
        }
        15 => NaiveDateTime::parse_from_str(digits, "%Y%m%dT%H%M%S").ok()?,
        _ => return None,
    };
    (time.nanosecond() == 0).then_some(Until { time, is_utc })
}

fn weekday(text: &str) -> Option<Weekday> {
    let index = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"].iter().position(|name| *name == text)?;
    Weekday::try_from(index as u8).ok()
}

fn weekdays(list: &str) -> Option<Vec<(Option<i32>, Weekday)>> {
    let one = |text: &str| {
        let (nth, day) = text.split_at_checked(text.len().checked_sub(2)?)?;
        let nth = if nth.is_empty() { None } else { Some(number(nth, &(-53..=53))?) };
        Some((nth, weekday(day)?))
    };
    list.split(',').map(one).collect::<Option<Vec<_>>>().filter(|days| days.len() <= 100)
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

text_type!(Rule, "rrule");
