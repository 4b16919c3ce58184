//! Between values and what is typed for them.

use serde_json::{Number, Value};

/// A duration's units: the name, and what is written around the count.
pub const UNITS: [(&str, &str, char); 5] = [
    ("seconds", "PT", 'S'),
    ("minutes", "PT", 'M'),
    ("hours", "PT", 'H'),
    ("days", "P", 'D'),
    ("weeks", "P", 'W'),
];
const SECONDS: [u64; 5] = [1, 60, 3600, 86_400, 604_800];
pub const DAYS: usize = 3;

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An empty field is an absent one.
pub fn words(typed: &str) -> Value {
    if typed.is_empty() { Value::Null } else { typed.into() }
}

/// People type ".5" and JSON has no such number. What is no number goes as text, to be refused.
pub fn number(typed: &str) -> Value {
    let typed = typed.trim();
    let number = typed.parse().ok().or_else(|| Number::from_f64(typed.parse().ok()?));
    number.map_or_else(|| words(typed), Value::Number)
}

pub fn duration(count: &str, unit: usize) -> Value {
    let (_, before, after) = UNITS[unit.min(UNITS.len() - 1)];
    match count.trim() {
        "" => Value::Null,
        count => format!("{before}{count}{after}").into(),
    }
}

/// A duration as a count of its smallest unit, with that unit's place in `UNITS`.
pub fn count_and_unit(duration: &str) -> Option<(u64, usize)> {
    let (mut seconds, mut smallest) = (0_u64, None);
    let parts = duration.strip_prefix('P')?;
    // Before the `T`, an `M` is months, which have no unit here.
    if parts.split('T').next()?.contains('M') {
        return None;
    }
    let parts = parts.replace('T', "");
    for part in parts.split_inclusive(char::is_alphabetic) {
        let unit = UNITS.iter().position(|(_, _, letter)| part.ends_with(*letter))?;
        let count: u32 = part[..part.len() - 1].parse().ok()?;
        seconds = seconds.checked_add(u64::from(count) * SECONDS[unit])?;
        smallest = Some(unit);
    }
    smallest.map(|unit| (seconds / SECONDS[unit], unit))
}
