//! What a change does to one manifest, in a form that can be held against what it does to others.

use manifests::time::{Civil, Instant};
use manifests::{Difference, Manifest, json};
use serde_json::Value;

/// The keys that say what the numbers beside them count.
const UNITS: [&str; 2] = ["currency", "item"];

pub struct Observation {
    pub path: String,
    /// The path, whatever the places in its lists.
    pub field: String,
    pub unit: Option<String>,
    pub reading: Reading,
}

pub enum Reading {
    Moved {
        from: f64,
        to: f64,
    },
    /// A number where there was none.
    Set(f64),
    /// Anything else, as a text that is the same for like edits.
    Other(String),
}

impl Reading {
    /// By how much a number moves, to a hundredth of a percent.
    pub fn percent(&self) -> Option<f64> {
        let Self::Moved { from, to } = self else { return None };
        let percent = ((to - from) / from.abs() * 10_000.0).round() / 100.0;
        percent.is_finite().then_some(percent)
    }

    /// A text that is the same for like edits. Numbers that move are alike if `measure` of their old
    /// and new values is.
    pub fn key(&self, measure: fn(f64, f64) -> f64) -> String {
        match self {
            Self::Moved { from, to } => format!("{:.4}", measure(*from, *to)),
            Self::Set(_) => "a new number".into(),
            Self::Other(text) => text.clone(),
        }
    }
}

/// `/spec/prices/*/amount` for `/spec/prices/2/amount`.
pub fn field_of(path: &str) -> String {
    let segments = path.split('/').map(|key| if key.parse::<u32>().is_ok() { "*" } else { key });
    segments.collect::<Vec<_>>().join("/")
}

pub fn of_new(manifest: &Manifest) -> Vec<Observation> {
    let mut found = Vec::new();
    added("", manifest.json(), None, &mut found);
    found
}

/// `diff` is how `before` and `after` differ.
pub fn of_edit(before: &Manifest, after: &Manifest, diff: &[Difference]) -> Vec<Observation> {
    let mut found = Vec::new();
    for difference in diff {
        let parent = difference.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        let [old_unit, unit] =
            [before, after].map(|side| side.json().pointer(parent).and_then(unit_in));
        if difference.before.is_null() {
            added(&difference.path, &difference.after, unit, &mut found);
        } else {
            found.push(observation(&difference.path, unit, edited(difference, old_unit == unit)));
        }
    }
    found
}

/// A percentage means nothing between two currencies, so `is_same_unit` must hold for one.
fn edited(Difference { path, before, after, .. }: &Difference, is_same_unit: bool) -> Reading {
    match (number(path, before).zip(number(path, after)), time(before).zip(time(after))) {
        (Some((from, to)), _) if is_same_unit => Reading::Moved { from, to },
        (_, Some((from, to))) => Reading::Other(format!("moved by {}", to - from)),
        _ => Reading::Other(after.to_string()),
    }
}

/// Observes each part of a new value. A list of plain values, which may be long, counts as one.
fn added(path: &str, value: &Value, unit: Option<&str>, found: &mut Vec<Observation>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                added(&json::pointer(path, key), field, unit_in(value), found);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            for (index, item) in items.iter().enumerate() {
                added(&json::pointer(path, index), item, None, found);
            }
        }
        _ => found.push(match number(path, value) {
            Some(number) => observation(path, unit, Reading::Set(number)),
            None => observation(path, None, Reading::Other(value.to_string())),
        }),
    }
}

fn observation(path: &str, unit: Option<&str>, reading: Reading) -> Observation {
    Observation { path: path.into(), field: field_of(path), unit: unit.map(Into::into), reading }
}

fn unit_in(record: &Value) -> Option<&str> {
    UNITS.iter().find_map(|key| record.get(key)?.as_str())
}

/// Amounts of money are texts. A schedule's numbers are left alone, since it is reviewed in words.
fn number(path: &str, value: &Value) -> Option<f64> {
    let number = match value {
        _ if path.starts_with("/schedule") => None,
        Value::String(text) if path.ends_with("/amount") => text.parse().ok(),
        _ => value.as_f64(),
    };
    number.filter(|number: &f64| number.is_finite())
}

fn time(value: &Value) -> Option<Instant> {
    let text = value.as_str()?;
    text.parse().ok().or_else(|| Some(text.parse::<Civil>().ok()?.0.and_utc()))
}
