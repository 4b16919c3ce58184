//! A manifest's values in staff's words. The kind's schema says which texts are references,
//! instants and choices, so a new kind reads well with no code here.

use std::fmt;

use manifests::kinds::CodeId;
use manifests::schedule::Schedule;
use manifests::schema::KIND_KEYWORD;
use manifests::targeting::Condition;
use manifests::time::{Civil, Duration, Instant};
use manifests::{Digest, Kind, Ref};
use serde_json::{Map, Value};

use super::wording::key_words;
use crate::passes::grouped;
use crate::time::{date_and_time, format_range};

/// The path of a config type's JSON Schema. It is shown as JSON, which the programmers who write it
/// read best.
pub(super) const SCHEMA: &str = "/spec/schema";

/// How many of an override's targets are named. Its effects and its own page list them all, a page
/// at a time.
const TARGETS_NAMED: usize = 40;

/// A value in words. Names and times stay as separate pieces, since only the page can look up a
/// name or knows the user's zone.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Words(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Name(Ref),
    Time(Instant),
    Code(CodeId),
    Picture(Digest),
}

impl Words {
    /// The value at `path` in a manifest of `kind`, or `None` where there is nothing.
    pub fn of(kind: Kind, path: &str, value: &Value) -> Option<Self> {
        let mut words = Self::default();
        match value {
            Value::Null => return None,
            _ if path == SCHEMA => words.text(&format!("{value:#}")),
            Value::String(text) if path.starts_with("/spec/value") => {
                words.0.push(text.parse().map_or(Piece::Text(value.to_string()), Piece::Name));
            }
            // The game reads these, so a reviewer must see the difference between 1 and "1".
            _ if ["/params", "/spec/value"].iter().any(|prefix| path.starts_with(prefix)) => {
                words.text(&value.to_string());
            }
            _ => {
                let schema = path.split('/').skip(1).fold(kind.schema(), child);
                let key = path.rsplit('/').next().unwrap_or_default();
                words.field(key, value, schema, path.starts_with("/schedule"));
            }
        }
        Some(words)
    }

    pub fn of_schedule(schedule: &Schedule) -> Self {
        const ANCHOR: char = '\0';
        let mut words = Self::default();
        for (index, text) in schedule.in_words_naming(|_| ANCHOR.into()).split(ANCHOR).enumerate() {
            let anchor = schedule.anchor().filter(|_| index > 0);
            words.0.extend(anchor.map(|(_, reference)| Piece::Name(reference.clone())));
            words.text(text);
        }
        words
    }

    pub fn of_condition(condition: &Condition) -> Self {
        const MARK: char = '\0';
        let mut words = Self::default();
        for part in condition.in_words(&|segment| format!("{MARK}{segment}{MARK}")).split(MARK) {
            match part.parse() {
                Ok(segment) => words.0.push(Piece::Name(segment)),
                Err(_) => words.text(part),
            }
        }
        words
    }

    pub fn plain(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    pub fn references(&self) -> impl Iterator<Item = &Ref> {
        self.0
            .iter()
            .filter_map(|piece| if let Piece::Name(name) = piece { Some(name) } else { None })
    }

    fn text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.0.push(Piece::Text(text.into())),
        }
    }

    /// The value of the field `key`.
    fn field(&mut self, key: &str, value: &Value, schema: &Value, in_schedule: bool) {
        // An override's patch has no schema to say that this is a picture.
        if key == "picture"
            && let Some(hash) = value.as_str().and_then(|text| text.parse().ok())
        {
            return self.0.push(Piece::Picture(hash));
        }
        let is_targets = key == "targets" && schema["items"]["format"] == "almanac-ref";
        match value.as_array().filter(|targets| is_targets && targets.len() > TARGETS_NAMED) {
            Some(targets) => {
                let (named, rest) = targets.split_at(TARGETS_NAMED);
                self.value(&named.into(), schema, in_schedule);
                self.text(&format!(" and {} more", grouped(rest.len() as u64)));
            }
            None => self.value(value, schema, in_schedule),
        }
    }

    fn value(&mut self, value: &Value, schema: &Value, in_schedule: bool) {
        match value {
            Value::Null => self.text("nothing"),
            Value::Bool(yes) => self.text(if *yes { "yes" } else { "no" }),
            Value::Number(number) => {
                self.text(&number.as_u64().map_or_else(|| number.to_string(), grouped));
            }
            Value::String(text) if in_schedule => self.text(&time_words(text)),
            Value::String(text) => self.string(text, schema),
            Value::Array(items) if items.is_empty() => self.text("none"),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.text(if index > 0 { ", " } else { "" });
                    self.value(item, &schema["items"], in_schedule);
                }
            }
            Value::Object(fields) => self.record(fields, schema, in_schedule),
        }
    }

    fn string(&mut self, text: &str, schema: &Value) {
        let piece = match (schema[KIND_KEYWORD].as_str(), schema["format"].as_str()) {
            (Some(kind), _) => format!("{kind}/{text}").parse().ok().map(Piece::Name),
            (_, Some("almanac-ref")) => text.parse().ok().map(Piece::Name),
            (_, Some("almanac-code")) => text.parse().ok().map(Piece::Code),
            (_, Some("date-time")) => text.parse().ok().map(Piece::Time),
            (_, Some("sha256")) => text.parse().ok().map(Piece::Picture),
            _ => None,
        };
        match piece {
            Some(piece) => self.0.push(piece),
            None if schema["enum"].is_array() || schema["oneOf"].is_array() => {
                self.text(&key_words(text));
            }
            None => self.text(text),
        }
    }

    fn record(&mut self, fields: &Map<String, Value>, schema: &Value, in_schedule: bool) {
        if let Some(window) = window_words(fields).filter(|_| in_schedule) {
            return self.text(&window);
        }
        if let Some(price) = super::prices::in_words(fields) {
            return self.text(&price);
        }
        match shorthand(fields) {
            Some(Shorthand::Reward(quantity, item)) => {
                self.text(&format!("{} × ", grouped(quantity)));
                self.string(item, child(schema, "item"));
            }
            Some(Shorthand::Price(amount, currency)) => self.text(&format!("{amount} {currency}")),
            None => {
                for (index, (key, value)) in fields.iter().enumerate() {
                    self.text(if index > 0 { " · " } else { "" });
                    self.text(&format!("{}: ", key_words(key)));
                    self.field(key, value, child(schema, key), in_schedule);
                }
            }
        }
    }
}

/// Plain text, with ids where the page would show names.
impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Name(reference) => reference.id.fmt(f),
            Piece::Picture(hash) => f.write_str(&hash.short()),
            Piece::Code(id) => id.fmt(f),
            Piece::Time(at) => write!(f, "{} UTC", date_and_time(at.naive_utc())),
        })
    }
}

fn child<'a>(schema: &'a Value, key: &str) -> &'a Value {
    let named = schema["properties"].get(key);
    named.or(schema.get("items")).unwrap_or(&schema["additionalProperties"])
}

pub(super) enum Shorthand<'a> {
    Reward(u64, &'a str),
    Price(&'a str, &'a str),
}

/// Recognises a reward or a price. A record with any other field is neither, because a shorthand
/// must hide nothing from a reviewer.
pub(super) fn shorthand(fields: &Map<String, Value>) -> Option<Shorthand<'_>> {
    let text = |key| fields.get(key).and_then(Value::as_str);
    let quantity = fields.get("quantity").and_then(Value::as_u64);
    match (fields.len(), text("item"), quantity) {
        (1, Some(item), _) => Some(Shorthand::Reward(1, item)),
        (2, Some(item), Some(quantity)) => Some(Shorthand::Reward(quantity, item)),
        (2, ..) => Some(Shorthand::Price(text("amount")?, text("currency")?)),
        _ => None,
    }
}

fn time_words(text: &str) -> String {
    match (text.parse::<Civil>(), text.parse::<Duration>()) {
        (Ok(civil), _) => date_and_time(civil.0),
        (_, Ok(duration)) if !duration.is_zero() => duration.in_words(),
        _ => text.into(),
    }
}

/// A moved or an added window in words, or `None` if `fields` are not one.
fn window_words(fields: &Map<String, Value>) -> Option<String> {
    let time = |key| Some(fields.get(key)?.as_str()?.parse::<Civil>().ok()?.0);
    let times =
        format!("{}, in the schedule’s zone", format_range(time("start")?, Some(time("end")?)));
    match (fields.len(), time("key")) {
        (2, _) => Some(times),
        (3, Some(key)) => Some(format!("That of {} moves to {times}", date_and_time(key))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rewards_prices_choices_and_times_read_as_staff_say_them() {
        let described = |kind, path, value| Words::of(kind, path, &value).unwrap().to_string();
        let rewards = json!([{"item": "credits", "quantity": 1500}, {"item": "banner"}]);
        assert_eq!(described(Kind::Event, "/spec/rewards", rewards), "1,500 × credits, 1 × banner");
        let price = json!({"amount": "9.99", "currency": "USD"});
        assert_eq!(described(Kind::Dlc, "/spec/price", price), "9.99 USD");
        assert_eq!(described(Kind::Mode, "/spec/network", json!("socialLobby")), "social lobby");
        let skipped = json!("2027-01-08T10:00");
        assert_eq!(described(Kind::Event, "/schedule/except/0", skipped), "8 Jan 2027, 10:00");
        assert_eq!(described(Kind::Event, "/name", json!("P3D")), "P3D");
    }

    #[test]
    fn references_and_instants_are_left_for_the_page_to_tell() {
        let tier = Words::of(Kind::BattlePass, "/spec/tiers/3/free", &json!([{"item": "hat"}]));
        assert!(tier.unwrap().references().map(Ref::to_string).eq(["item/hat"]));
        let reveal = Words::of(Kind::Event, "/revealAt", &json!("2027-01-08T10:00:00Z"));
        assert!(matches!(reveal.unwrap().0[..], [Piece::Time(_)]));
    }
}
