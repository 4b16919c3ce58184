//! A JSON value as a cell.

use chrono::{DateTime, SecondsFormat};

use super::syntax::entries;
use crate::limits;
use crate::table::{Cell, Sort};

/// An object or a list stays JSON.
pub fn cell(json: &str) -> Cell {
    match json.as_bytes() {
        b"null" => Cell::default(),
        [b'"', ..] => {
            Cell::tidy(&serde_json::from_str::<String>(json).unwrap_or_else(|_| json.into()))
        }
        [b'-' | b'0'..=b'9', ..] => Cell { text: json.into(), sort: Sort::Number },
        [b'[', ..] => list(json).unwrap_or_else(|| json.into()).into(),
        [b'{', ..] => unwrapped(json).unwrap_or_else(|| json.to_owned().into()),
        _ => json.to_owned().into(),
    }
}

/// A JSON list as text, with each item passed through [`unwrapped`].
fn list(json: &str) -> Option<String> {
    let items = entries(json, limits::COLUMNS, "items").ok()?;
    let item =
        |json: &str| match Some(json).filter(|text| text.starts_with('{')).and_then(unwrapped) {
            Some(Cell { text, sort: Sort::Number }) => text,
            Some(Cell { text, .. }) => serde_json::Value::from(text).to_string(),
            None => json.into(),
        };
    let items: Vec<_> = items.iter().map(|entry| item(entry.json.get())).collect();
    Some(format!("[{}]", items.join(",")))
}

/// The plain value inside a database's wrapper for a type that JSON lacks: MongoDB's Extended JSON,
/// or a Firestore timestamp.
pub fn unwrapped(json: &str) -> Option<Cell> {
    let fields = entries(json, 2, "fields").ok()?;
    let fields: Vec<_> =
        fields.iter().map(|field| (field.name.as_deref(), field.json.get())).collect();
    let instant = |milliseconds: i64| {
        let instant = DateTime::from_timestamp_millis(milliseconds)?;
        Some(Cell::from(instant.to_rfc3339_opts(SecondsFormat::Secs, true)))
    };
    match fields[..] {
        [(Some("$date"), value)] => {
            let inner = cell(value);
            if inner.sort == Sort::Number { instant(inner.text.parse().ok()?) } else { Some(inner) }
        }
        [(Some("$numberLong" | "$numberInt" | "$numberDouble" | "$numberDecimal"), value)] => {
            let text = cell(value).text;
            let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
            Some(Cell { text, sort: if is_number { Sort::Number } else { Sort::Text } })
        }
        [(Some("$oid" | "$uuid"), value)] => Some(cell(value)),
        [(Some("_seconds"), seconds), (Some("_nanoseconds"), _)]
        | [(Some("_nanoseconds"), _), (Some("_seconds"), seconds)] => {
            instant(seconds.parse::<i64>().ok()?.checked_mul(1000)?)
        }
        _ => None,
    }
}
