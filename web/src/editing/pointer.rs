//! Reads and writes a document at a JSON Pointer.

use serde_json::{Map, Value};

pub fn at<'a>(document: &'a Value, pointer: &str) -> &'a Value {
    document.pointer(pointer).unwrap_or(&Value::Null)
}

/// Writes `value` at `pointer`, and creates any objects that are missing on the way. An index past
/// the end of a list writes nothing.
pub fn put(document: &mut Value, pointer: &str, value: Value) {
    let mut place = document;
    for key in pointer.split('/').skip(1).map(unescaped) {
        place = match place {
            Value::Array(items) => {
                let Some(item) = key.parse().ok().and_then(|index: usize| items.get_mut(index))
                else {
                    return;
                };
                item
            }
            other => {
                if !other.is_object() {
                    *other = Map::new().into();
                }
                &mut other[key]
            }
        };
    }
    *place = value;
}

/// Removes the field at `pointer`, and then each parent that this leaves empty. The object at
/// `kept` and those above it stay even if they are empty.
pub fn remove(document: &mut Value, pointer: &str, kept: &str) {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    let Some(Value::Object(fields)) = document.pointer_mut(parent) else { return };
    fields.remove(&unescaped(key));
    if fields.is_empty() && parent.len() > kept.len() {
        remove(document, parent, kept);
    }
}

pub fn is_within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether nothing has been entered anywhere in `value`.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => false,
    }
}

pub fn unescaped(key: &str) -> String {
    key.replace("~1", "/").replace("~0", "~")
}
