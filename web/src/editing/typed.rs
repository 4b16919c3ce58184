//! Between values and what is typed for them.

use manifests::time::Duration;
use projections::charity::typed::{Unit, plain};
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

/// An amount in `currency`, or a percent, as pages show one. Anything else goes as it is, to be refused.
pub fn decimal(typed: &str, currency: &str) -> Value {
    let is_percent = currency.is_empty() && typed.contains('%');
    let unit = if is_percent { Unit::Percent } else { Unit::Money(currency) };
    plain(typed, unit).map_or_else(|_| words(typed.trim()), Value::String)
}

/// People type ".5" and JSON has no such number. What is no number goes as text, to be refused.
pub fn number(typed: &str) -> Value {
    let typed = typed.trim();
    let number = typed.parse().ok().or_else(|| Number::from_f64(typed.parse().ok()?));
    number.map_or_else(|| words(typed), Value::Number)
}

/// So many of the unit at this place in `UNITS`, or why that is no duration. ISO 8601 has no
/// fractions that every reader takes, so 1.5 days becomes a day and 12 hours.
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
    let exact = number * SECONDS[unit] as f64;
    if (exact - exact.round()).abs() > 1e-6 {
        return Err("This must come to a whole number of seconds.");
    }
    let written = if number.fract() == 0.0 {
        let (_, before, after) = UNITS[unit];
        format!("{before}{}{after}", number as u64)
    } else {
        let seconds = exact.round() as u32;
        let days = if unit >= DAYS { seconds / 86_400 } else { 0 };
        Duration { months: 0, days, seconds: seconds - days * 86_400 }.to_string()
    };
    written.parse::<Duration>().map(|_| written.into()).map_err(|_| "This can be at most 20 years.")
}

/// A duration as a count of its smallest unit, with that unit's place in `UNITS`.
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
        let unit = UNITS.iter().position(|(_, _, letter)| part.ends_with(*letter))?;
        let count: u32 = part[..part.len() - 1].parse().ok()?;
        seconds = seconds.checked_add(u64::from(count) * SECONDS[unit])?;
        smallest = Some(unit);
    }
    smallest.map(|unit| (seconds / SECONDS[unit], unit))
}
