//! An event's properties, and the times in them.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use icalendar::parser::{self, Property};

use crate::import::excerpt;

/// The most times in one property: as many as a schedule can skip or add.
const MOST_TIMES: usize = 1000;

pub struct Properties(Vec<Property<'static>>);

pub struct Time {
    pub civil: NaiveDateTime,
    /// The time's zone. `None` for a floating time, and for most dates.
    pub clock: Option<Clock>,
    pub all_day: bool,
}

#[derive(Clone, PartialEq)]
pub enum Clock {
    Utc,
    /// A zone, by its `TZID`.
    Named(String),
}

impl Properties {
    pub fn parse(lines: &[String]) -> Result<Self, String> {
        let parsed = lines.iter().map(|line| (line, property(line)));
        let needed = parsed.filter(|(line, parsed)| parsed.is_ok() || !is_never_read(line));
        needed.map(|(_, parsed)| parsed).collect::<Result<_, _>>().map(Self)
    }

    fn find(&self, name: &str) -> Option<&Property<'static>> {
        self.0.iter().find(|property| property.name == name)
    }

    /// The property's value, unless it is absent or blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        Some(self.find(name)?.val.as_str().trim()).filter(|text| !text.is_empty())
    }

    /// The first of `names` that is given more than once.
    pub fn repeated<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        let is_repeated =
            |name: &&str| self.0.iter().filter(|property| property.name == *name).count() > 1;
        names.iter().copied().find(is_repeated)
    }

    pub fn parameter(&self, name: &str, key: &str) -> Option<&str> {
        parameter(self.find(name)?, key)
    }

    pub fn time(&self, name: &str) -> Result<Option<Time>, String> {
        let Some((property, value)) = self.find(name).zip(self.text(name)) else { return Ok(None) };
        Time::parse(name, value, clock(property)).map(Some)
    }

    /// Every time in every property called `name`. If the time starts a period, the text after the
    /// slash comes with it.
    pub fn times(&self, name: &str) -> Result<Vec<(Time, Option<String>)>, String> {
        let mut times = Vec::new();
        for property in self.0.iter().filter(|property| property.name == name) {
            let clock = clock(property);
            for value in
                property.val.as_str().split(',').map(str::trim).filter(|text| !text.is_empty())
            {
                let (start, end) = value
                    .split_once('/')
                    .map_or((value, None), |(start, end)| (start, Some(end.into())));
                times.push((Time::parse(name, start, clock.clone())?, end));
                if times.len() > MOST_TIMES {
                    return Err(format!("it has more than {MOST_TIMES} times in {name}"));
                }
            }
        }
        Ok(times)
    }
}

impl Time {
    /// Parses `value`. `name` is the property's name, for messages, and `clock` is the zone that
    /// its parameters give.
    pub fn parse(name: &str, value: &str, clock: Option<Clock>) -> Result<Self, String> {
        let value = value.to_ascii_uppercase();
        let (digits, is_utc) =
            value.strip_suffix('Z').map_or((&*value, false), |digits| (digits, true));
        let all_day = digits.len() == 8 && !is_utc;
        let civil = match digits.len() {
            8 if all_day => NaiveDate::parse_from_str(digits, "%Y%m%d")
                .ok()
                .map(|day| day.and_time(NaiveTime::MIN)),
            15 => NaiveDateTime::parse_from_str(digits, "%Y%m%dT%H%M%S").ok(),
            _ => None,
        };
        let civil = civil.filter(|civil| civil.nanosecond() == 0).ok_or_else(|| {
            format!(
                "{name} is {:?}, which is not a date such as 20270112 or 20270112T100000",
                excerpt(&value)
            )
        })?;
        Ok(Self { civil, clock: if is_utc { Some(Clock::Utc) } else { clock }, all_day })
    }

    pub fn is_utc(&self) -> bool {
        self.clock == Some(Clock::Utc)
    }

    /// The day that this time names in an all-day series. Exchange writes that day's midnight in
    /// UTC, and other programs its last minute. Neither names the zone, which may be from 10 hours
    /// behind UTC to 13 ahead.
    pub fn day(&self) -> NaiveDate {
        let since_midnight = match self.civil.minute() {
            _ if !self.is_utc() => return self.civil.date(),
            59 | 29 => TimeDelta::days(1),
            _ => TimeDelta::zero(),
        };
        (self.civil - since_midnight + TimeDelta::minutes(13 * 60 + 30)).date()
    }
}

fn parameter<'a>(property: &'a Property, key: &str) -> Option<&'a str> {
    let found =
        property.params.iter().find(|param| param.key.as_str().eq_ignore_ascii_case(key))?;
    Some(found.val.as_ref()?.as_str().trim_matches('"'))
}

fn clock(property: &Property) -> Option<Clock> {
    parameter(property, "TZID").map(|id| Clock::Named(id.into()))
}

/// Whether a line is one that the import does not use, and so may be malformed. Programs misquote
/// people's names and addresses in these.
fn is_never_read(line: &str) -> bool {
    let Some((name, _)) = line.split_once([':', ';']) else { return false };
    let name = name.to_ascii_uppercase();
    name.starts_with("X-") || ["ATTACH", "ATTENDEE", "LOCATION", "ORGANIZER"].contains(&&*name)
}

/// Parses one content line. Names are not case-sensitive, but the parser unescapes text only under
/// upper-case ones.
fn property(line: &str) -> Result<Property<'static>, String> {
    let unreadable = || {
        let start: String = line.chars().take(40).collect();
        format!("the line that starts {start:?} is not NAME:value")
    };
    let (name, rest) = line.split_at(line.find([':', ';']).ok_or_else(unreadable)?);
    let wrapped = format!("BEGIN:X\r\n{}{rest}\r\nEND:X\r\n", name.to_ascii_uppercase());
    let mut components = parser::read_calendar_simple(&wrapped).map_err(|_| unreadable())?;
    let parsed = components
        .pop()
        .and_then(|mut component| component.properties.pop())
        .ok_or_else(unreadable)?;
    let params = parsed.params.into_iter().map(|param| parser::Parameter {
        key: param.key.into_owned(),
        val: param.val.map(|value| value.into_owned()),
    });
    Ok(Property {
        name: parsed.name.into_owned(),
        val: parsed.val.into_owned(),
        params: params.collect(),
    })
}
