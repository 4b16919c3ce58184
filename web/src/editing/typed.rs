//! Converts between JSON values and the text that a person types for them.

use manifests::time::Duration;
use projections::charity::typed::{Unit, plain};
use serde_json::{Number, Value};

/// The units that a duration can be typed in, smallest first.
pub const UNITS: [DurationUnit; 5] = [
    DurationUnit { name: "seconds", prefix: "PT", letter: 'S', seconds: 1 },
    DurationUnit { name: "minutes", prefix: "PT", letter: 'M', seconds: 60 },
    DurationUnit { name: "hours", prefix: "PT", letter: 'H', seconds: 3600 },
    DurationUnit { name: "days", prefix: "P", letter: 'D', seconds: 86_400 },
    DurationUnit { name: "weeks", prefix: "P", letter: 'W', seconds: 604_800 },
];
/// The index of days in `UNITS`.
pub const DAYS: usize = 3;

pub struct DurationUnit {
    pub name: &'static str,
    /// What ISO 8601 writes before the count.
    prefix: &'static str,
    /// What ISO 8601 writes after the count.
    letter: char,
    seconds: u64,
}

pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Typed text as a JSON string. Empty text becomes null, which leaves the field out.
pub fn words(typed: &str) -> Value {
    if typed.is_empty() { Value::Null } else { typed.into() }
}

/// Reads an amount in `currency`, or a percent, written as the pages show them. Other text is
/// passed on as it is, for the server to refuse.
pub fn decimal(typed: &str, currency: &str) -> Value {
    let is_percent = currency.is_empty() && typed.contains('%');
    let unit = if is_percent { Unit::Percent } else { Unit::Money(currency) };
    plain(typed, unit).map_or_else(|_| words(typed.trim()), Value::String)
}

/// Reads a number, even one such as ".5" that JSON does not allow. Other text is passed on as a
/// string, for the server to refuse.
pub fn number(typed: &str) -> Value {
    let typed = typed.trim();
    let number = typed.parse().ok().or_else(|| Number::from_f64(typed.parse().ok()?));
    number.map_or_else(|| words(typed), Value::Number)
}

/// The duration of `count` times `UNITS[unit]`, or the reason why there is none. Not every reader
/// of ISO 8601 takes fractions, so 1.5 days becomes a day and 12 hours.
pub fn duration(count: &str, unit: usize) -> Result<Value, &'static str> {
    let count = count.trim();
    let unit = unit.min(UNITS.len() - 1);
    if count.is_empty() || count.parse::<Duration>().is_ok() {
        return Ok(words(count));
    }
    let number = count.replace('−', "-").parse::<f64>().ok().filter(|number| number.is_finite());
    let number = number.ok_or("Enter a number, such as 3 or 1.5.")?;
    if number < 0.0 {
        return Err("A length of time cannot be negative.");
    }
    let exact = number * UNITS[unit].seconds as f64;
    if (exact - exact.round()).abs() > 1e-6 {
        return Err("This must come to a whole number of seconds.");
    }
    let written = if number.fract() == 0.0 {
        let DurationUnit { prefix, letter, .. } = UNITS[unit];
        format!("{prefix}{}{letter}", number as u64)
    } else {
        let seconds = exact.round() as u32;
        let days = if unit >= DAYS { seconds / 86_400 } else { 0 };
        Duration { months: 0, days, seconds: seconds - days * 86_400 }.to_string()
    };
    written.parse::<Duration>().map(|_| written.into()).map_err(|_| "This can be at most 20 years.")
}

/// A duration as a count of its smallest unit, with that unit's index in `UNITS`.
pub fn count_and_unit(duration: &str) -> Option<(u64, usize)> {
    let mut seconds = 0_u64;
    let mut smallest = None;
    let parts = duration.strip_prefix('P')?;
    // Before the `T`, an `M` is months, which have no unit here.
    if parts.split('T').next()?.contains('M') {
        return None;
    }
    let parts = parts.replace('T', "");
    for part in parts.split_inclusive(char::is_alphabetic) {
        let unit = UNITS.iter().position(|unit| part.ends_with(unit.letter))?;
        let count: u32 = part[..part.len() - 1].parse().ok()?;
        seconds = seconds.checked_add(u64::from(count) * UNITS[unit].seconds)?;
        smallest = Some(unit);
    }
    smallest.map(|unit| (seconds / UNITS[unit].seconds, unit))
}
