//! Enumerations whose options have titles: a `oneOf` or an `anyOf` of `const`s.
//!
//! As written, a value is tried against every branch, and a wrong one gets an error from each. As a
//! plain `enum`, it takes one look-up and gets one error.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::json;

/// The keyword that is put beside a folded `enum`, with the title of each option or null.
pub(in crate::read) const TITLES: &str = "x-almanac-titles";

const ANNOTATIONS: [&str; 8] = [
    "$comment",
    "default",
    "deprecated",
    "description",
    "examples",
    "readOnly",
    "title",
    "writeOnly",
];

/// Whether the list under `keyword` in `holder` means the same as an `enum`.
pub(super) fn is_titled_enum(holder: &Map<String, Value>, keyword: &str) -> bool {
    let other = match keyword {
        "oneOf" => "anyOf",
        "anyOf" => "oneOf",
        _ => return false,
    };
    let branches = holder[keyword].as_array().map_or(&[][..], Vec::as_slice);
    // A `oneOf` refuses a value that two of its branches have, and an `enum` would allow it.
    let mut seen = HashSet::new();
    let mut is_new = |value: &Value| seen.insert(json::canonical(value)) || keyword == "anyOf";
    !branches.is_empty()
        && !holder.contains_key("enum")
        && !holder.contains_key(other)
        && branches.iter().all(|branch| option_of(branch).is_some_and(&mut is_new))
}

/// Replaces a list that [`is_titled_enum`] by an `enum`.
pub(super) fn fold(holder: &mut Map<String, Value>, keyword: &str) {
    let Some(Value::Array(branches)) = holder.remove(keyword) else { return };
    holder.insert("enum".into(), branches.iter().filter_map(option_of).cloned().collect());
    holder.insert(TITLES.into(), branches.iter().map(|branch| branch["title"].clone()).collect());
}

/// The one value that a branch allows, if it says no more than that.
fn option_of(branch: &Value) -> Option<&Value> {
    let (source, option) = match (branch.get("const"), branch["enum"].as_array()) {
        (Some(option), _) => ("const", option),
        (None, Some(options)) if options.len() == 1 => ("enum", &options[0]),
        _ => return None,
    };
    let adds_nothing = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "type" => is_of_type(option, value),
        keyword => keyword == source || ANNOTATIONS.contains(&keyword) || keyword.starts_with("x-"),
    };
    branch.as_object()?.iter().all(adds_nothing).then_some(option)
}

fn is_of_type(option: &Value, name: &Value) -> bool {
    match option {
        Value::String(_) => name == "string",
        Value::Number(number) => name == "number" || name == "integer" && number.is_i64(),
        Value::Bool(_) => name == "boolean",
        Value::Null => name == "null",
        Value::Array(_) | Value::Object(_) => false,
    }
}
