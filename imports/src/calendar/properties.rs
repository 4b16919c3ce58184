//! An event's properties, and the times in them.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use icalendar::parser::{self, Property};
use manifests::read;
use manifests::schedule::Zone;

pub struct Properties(Vec<Property<'static>>);

/// A `DTSTART` or `DTEND`.
pub struct Time {
    pub civil: NaiveDateTime,
    /// None for a floating time or a date.
    pub zone: Option<Zone>,
    pub all_day: bool,
}

impl Properties {
    pub fn parse(lines: &[String]) -> Result<Self, String> {
        lines.iter().map(|line| property(line)).collect::<Result<_, _>>().map(Self)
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
        let is_repeated = |name: &&str| self.0.iter().filter(|it| it.name == *name).count() > 1;
        names.iter().copied().find(is_repeated)
    }

    pub fn time(&self, name: &str) -> Result<Option<Time>, String> {
        let (Some(property), Some(value)) = (self.find(name), self.text(name)) else {
            return Ok(None);
        };
        let value = value.to_ascii_uppercase();
        let (digits, is_utc) = value.strip_suffix('Z').map_or((&*value, false), |it| (it, true));
        let all_day = digits.len() == 8 && !is_utc;
        let civil = match digits.len() {
            8 if all_day => NaiveDate::parse_from_str(digits, "%Y%m%d")
                .ok()
                .map(|it| it.and_time(NaiveTime::MIN)),
            15 => NaiveDateTime::parse_from_str(digits, "%Y%m%dT%H%M%S").ok(),
            _ => None,
        };
        let civil = civil.filter(|civil| civil.nanosecond() == 0).ok_or_else(|| {
            format!("{name} is {value:?}, which is not a date such as 20270112 or 20270112T100000")
        })?;
        let tzid = property.params.iter().find(|it| it.key.as_str().eq_ignore_ascii_case("TZID"));
        let tzid = tzid.and_then(|it| it.val.as_ref()).map(|it| it.as_str().trim_matches('"'));
        let zone = if is_utc { Some("UTC") } else { tzid };
        let zone = zone.map(read::zone).transpose().map_err(|why| format!("{name}: {why}"))?;
        Ok(Some(Time { civil, zone, all_day }))
    }
}

/// Names are not case-sensitive, but the parser unescapes text only under upper-case ones.
fn property(line: &str) -> Result<Property<'static>, String> {
    let unreadable = || {
        let start: String = line.chars().take(40).collect();
        format!("the line that starts {start:?} is not NAME:value")
    };
    let (name, rest) = line.split_at(line.find([':', ';']).ok_or_else(unreadable)?);
    let wrapped = format!("BEGIN:X\r\n{}{rest}\r\nEND:X\r\n", name.to_ascii_uppercase());
    let mut components = parser::read_calendar_simple(&wrapped).map_err(|_| unreadable())?;
    let parsed = components.pop().and_then(|mut it| it.properties.pop()).ok_or_else(unreadable)?;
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
