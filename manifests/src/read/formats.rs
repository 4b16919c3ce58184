//! The string formats that our schemas name, each with the reason for a refusal. The validator may
//! call a check many times, so the costly guess at what was meant is made separately.

use std::str::FromStr;

use super::{did_you_mean, nearest};
use crate::kinds::CodeId;
use crate::rules::Seed;
use crate::schedule::{Crontab, Rule, Zone};
use crate::text::quoted;
use crate::time::{Civil, Duration, Moment, MonthDay, ZoneName, tzdb};
use crate::{Amount, Budget, Build, Digest, Figure, Id, Invalid, Kind, Ref};

type Check = fn(&str) -> Result<(), Invalid>;

pub(super) const FORMATS: &[(&str, Check)] = &[
    ("almanac-code", parses::<CodeId>),
    ("almanac-id", id),
    ("almanac-kind", parses::<Kind>),
    ("almanac-ref", parses::<Ref>),
    ("build", parses::<Build>),
    ("civil-time", |text| Civil::schedulable(text).map(drop)),
    ("crontab", parses::<Crontab>),
    ("currency", currency),
    ("date", date),
    ("date-time", utc_instant),
    ("decimal", parses::<Amount>),
    ("instant", parses::<Moment>),
    ("iso-duration", parses::<Duration>),
    ("language", language),
    ("month-day", parses::<MonthDay>),
    ("rrule", parses::<Rule>),
    ("seed", parses::<Seed>),
    ("sha256", parses::<Digest>),
    ("signed-decimal", parses::<Figure>),
    ("zone", |text| if text == "local" { Ok(()) } else { zone_name(text).map(drop) }),
    ("zone-name", |text| zone_name(text).map(drop)),
];

fn parses<T: FromStr<Err = Invalid>>(text: &str) -> Result<(), Invalid> {
    text.parse::<T>().map(drop)
}

fn id(text: &str) -> Result<(), Invalid> {
    match text.parse::<Ref>() {
        Ok(Ref { id, .. }) => {
            Err(Invalid(format!("expected an id without its kind; write \"{id}\"")))
        }
        Err(_) => parses::<Id>(text),
    }
}

/// Why `text` is not in `format`, if that is one of ours.
pub(super) fn refusal(format: &str, text: &str, budget: &Budget) -> Option<String> {
    const STEPS_PER_ZONE_HINT: u64 = 20_000;
    let (_, check) = FORMATS.iter().find(|(name, _)| *name == format)?;
    let Invalid(why) = check(text).err()?;
    Some(match format {
        "almanac-kind" => why + &kind_hint(text),
        "zone" | "zone-name" if budget.spend_on_a_hint(STEPS_PER_ZONE_HINT) => {
            why + &zone_hint(text)
        }
        _ => why,
    })
}

pub(super) fn kind(text: &str) -> Result<Kind, Invalid> {
    text.parse().map_err(|Invalid(why)| Invalid(why + &kind_hint(text)))
}

fn kind_hint(text: &str) -> String {
    did_you_mean(text, Kind::ALL.iter().map(|kind| kind.name()))
}

/// Reads `local`, or the name of a zone that the tz database has.
pub fn zone(text: &str) -> Result<Zone, Invalid> {
    if text == "local" {
        return Ok(Zone::Local);
    }
    zone_name(text).map(Zone::Named).map_err(|Invalid(why)| Invalid(why + &zone_hint(text)))
}

fn zone_name(text: &str) -> Result<ZoneName, Invalid> {
    text.parse().ok().filter(|name| tzdb::rules(name).is_some()).ok_or_else(|| {
        Invalid(format!("{} is not an IANA zone such as \"Europe/Berlin\"", quoted(text)))
    })
}

/// Suggests a zone by its city. An area alone, as in "Pacific Standard Time", does not say which
/// zone is meant.
fn zone_hint(text: &str) -> String {
    fn city(name: &str) -> &str {
        name.rsplit('/').next().unwrap_or(name)
    }
    let written = city(text);
    let is_alike = |name: &&str| nearest(written, [city(name)]).is_some();
    did_you_mean(text, tzdb::names().chain(["local"]).filter(is_alike))
}

fn currency(text: &str) -> Result<(), Invalid> {
    let assigned = iso_currency::Currency::from_code(text).map(drop);
    assigned.ok_or_else(|| Invalid::expected("an ISO 4217 currency such as \"USD\"", text))
}

fn date(text: &str) -> Result<(), Invalid> {
    let date = text.parse::<chrono::NaiveDate>().ok().filter(|_| text.len() == 10);
    date.map(drop).ok_or_else(|| Invalid::expected("a date such as \"2027-03-02\"", text))
}

fn language(text: &str) -> Result<(), Invalid> {
    let valid = language_tags::LanguageTag::parse(text).is_ok_and(|tag| tag.is_valid());
    valid.then_some(()).ok_or_else(|| Invalid::expected("a BCP 47 tag such as \"pt-BR\"", text))
}

/// An instant in a manifest is delivered as written, so it must be written as readers expect.
fn utc_instant(text: &str) -> Result<(), Invalid> {
    let Moment(instant) = text.parse()?;
    let plain = text.ends_with('Z') && text.as_bytes().get(10) == Some(&b'T') && text.len() >= 20;
    let what = format!("an instant in UTC, such as \"{}\"", Moment(instant));
    plain.then_some(()).ok_or_else(|| Invalid::expected(&what, text))
}
