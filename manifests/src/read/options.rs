//! What to say of a value that is none of an enumeration's options.

use std::fmt::{self, Display};

use serde_json::Value;

use super::affordable_hint;
use crate::Budget;
use crate::text::{clipped, quoted, some_of};

/// The message for a value that is not among `options`. `titles` is null, or a list with a title or
/// null for each option.
pub(super) fn not_an_option<'a>(
    found: &Value,
    options: impl Iterator<Item = &'a Value>,
    titles: &Value,
    budget: &Budget,
) -> String {
    let titled = |(index, value): (usize, _)| Choice { value, title: titles[index].as_str() };
    let choices: Vec<Choice> = options.enumerate().map(titled).collect();
    let hint = found.as_str().map(|text| hint(text, &choices, budget)).unwrap_or_default();
    format!("expected {}, found {}{hint}", some_of(&choices, "or"), shown(found))
}

struct Choice<'a> {
    value: &'a Value,
    title: Option<&'a str>,
}

impl Display for Choice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // An option may be as large as its schema, and each finding shows many.
        match self.value {
            Value::String(text) => f.write_str(&quoted(text))?,
            Value::Array(_) | Value::Object(_) => f.write_str(&start_of(self.value))?,
            scalar => write!(f, "{scalar}")?,
        }
        self.title.map_or(Ok(()), |title| write!(f, " ({})", quoted(title).trim_matches('"')))
    }
}

/// The start of `value` as JSON, without serialising the rest.
fn start_of(value: &Value) -> String {
    let mut start = [0; 256];
    let _is_cut_short = serde_json::to_writer(&mut start[..], value);
    clipped(String::from_utf8_lossy(&start).trim_end_matches('\0'), 60)
}

/// Suggests the option that `text` was meant to be. A form shows the titles, so an author may well
/// have written one.
fn hint(text: &str, choices: &[Choice], budget: &Budget) -> String {
    let has_the_title =
        |choice: &&Choice| choice.title.is_some_and(|title| title.eq_ignore_ascii_case(text));
    match choices.iter().find(has_the_title) {
        Some(Choice { value, .. }) => format!("; that is the title of {}", start_of(value)),
        None => {
            affordable_hint(text, choices.iter().filter_map(|choice| choice.value.as_str()), budget)
        }
    }
}

/// A value in a few words.
pub(super) fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}
