//! What JSON allows but would not survive the way to a game server.

use serde_json::{Number, Value};

use crate::text::quoted;
use crate::{Finding, json, limits};

/// RFC 8785 numbers are doubles, which hold every integer up to here and not all beyond.
const LARGEST_EXACT: u64 = 1 << 53;

pub(super) fn faults(value: &Value) -> Vec<Finding> {
    let mut faults = Vec::new();
    visit(value, &mut Vec::new(), &mut faults);
    faults
}

/// A fault for the first value whose path is too long. It comes before any other check, since each
/// fault that those find under such a path would copy it.
pub(super) fn overlong_path(value: &Value) -> Option<Finding> {
    fn search(value: &Value, bytes: usize) -> Option<String> {
        if bytes > limits::PATH_BYTES {
            return Some(String::new());
        }
        match value {
            Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| {
                let digits = 1 + index.checked_ilog10().unwrap_or(0) as usize;
                search(item, bytes + 1 + digits).map(|rest| json::pointer("", index) + &rest)
            }),
            Value::Object(fields) => fields.iter().find_map(|(key, field)| {
                search(field, bytes + 1 + key.len()).map(|rest| json::pointer("", key) + &rest)
            }),
            _ => None,
        }
    }
    search(value, 0).map(|path| too_long_a_path(&path))
}

/// The fault for an overlong path. It points at the parent, since the path itself is too long to
/// show.
pub(super) fn too_long_a_path(path: &str) -> Finding {
    let (parent, name) = path.rsplit_once('/').unwrap_or_default();
    let message = format!(
        "the path to {} is longer than {} bytes; give fields shorter names",
        quoted(name),
        limits::PATH_BYTES
    );
    Finding::invalid(parent, message)
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

fn visit<'a>(value: &'a Value, path: &mut Vec<Step<'a>>, faults: &mut Vec<Finding>) {
    let is_nul = |text: &str| text.contains('\0');
    let message = match value {
        _ if path.len() > limits::NESTING => {
            Some(format!("this is nested more than {} levels deep", limits::NESTING))
        }
        _ if matches!(path.last(), Some(Step::Key(key)) if is_nul(key)) => {
            Some("a field's name cannot hold the character U+0000".into())
        }
        Value::String(text) if is_nul(text) => Some("text cannot hold the character U+0000".into()),
        Value::Number(number) if !is_exact(number) => Some(
            "a number past 2^53 would be rounded; use a smaller one, or in free JSON, a string"
                .into(),
        ),
        _ => None,
    };
    if let Some(message) = message {
        let pointer = path.iter().fold(String::new(), |pointer, step| match step {
            Step::Key(key) => json::pointer(&pointer, key),
            Step::Index(index) => json::pointer(&pointer, index),
        });
        faults.push(Finding::invalid(pointer, message));
        return;
    }
    let items = value.as_array().into_iter().flatten().enumerate();
    let fields = value.as_object().into_iter().flatten();
    let children = items.map(|(index, item)| (Step::Index(index), item));
    for (step, child) in children.chain(fields.map(|(key, field)| (Step::Key(key), field))) {
        if faults.len() < limits::FAULTS_LISTED {
            path.push(step);
            visit(child, path, faults);
            path.pop();
        }
    }
}

fn is_exact(number: &Number) -> bool {
    match (number.as_i64(), number.as_f64()) {
        (Some(integer), _) => integer.unsigned_abs() <= LARGEST_EXACT,
        // A float of exactly 2^53 may already have been rounded from the next integer.
        (None, float) => float.is_some_and(|float| float.abs() < LARGEST_EXACT as f64),
    }
}
