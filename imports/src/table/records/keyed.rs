//! An object whose keys are its records' ids, as a game's configs are often kept.

use std::collections::HashSet;

use super::syntax::{Entry, entries};
use super::values::unwrapped;
use crate::limits;
use crate::table::Cell;

/// Whether the entries are records: all are objects, and two have a key in common. The fields of a
/// single record would share none.
pub fn are_records(all: &[Entry]) -> bool {
    let is_object = |json: &str| json.starts_with('{') && unwrapped(json).is_none();
    let keys = |Entry { json, .. }: &Entry| {
        let fields = entries(json.get(), limits::COLUMNS, "columns").unwrap_or_default();
        fields.into_iter().filter_map(|field| field.name).collect::<HashSet<_>>()
    };
    let mut seen = HashSet::new();
    all.iter().all(|entry| is_object(entry.json.get()))
        && all.iter().flat_map(keys).take(limits::COLUMNS + 1).any(|key| !seen.insert(key))
}

/// Adds the key that a record is under to its `fields` as `id`, or as `key` if the record has a
/// different id.
pub fn add_id(id: &str, fields: &mut Vec<(String, Cell)>) {
    match fields.iter().find(|(name, _)| name.eq_ignore_ascii_case("id")) {
        Some((_, own)) if own.text == id => {}
        Some(_) => fields.push(("key".into(), Cell::tidy(id))),
        None => fields.insert(0, ("id".into(), Cell::tidy(id))),
    }
}
