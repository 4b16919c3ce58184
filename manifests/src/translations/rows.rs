//! The rows of a list with no ids go by their places, so their translations must move when they do.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::keys::{Holder, Located, holders, put, strings_in};
use super::staleness::{MARKS, is_confirmed};
use crate::json;

/// A key whose row has changed, while its translation has not.
pub struct LeftBehind {
    pub language: String,
    pub key: String,
    /// Where the translation is in the manifest, as a JSON Pointer.
    pub path: String,
    /// Whether players would read the translation of another row here.
    pub misleads: bool,
    /// The JSON Pointer of its holder, and its key within the holder's spec.
    place: (String, String),
    /// The translation that belongs here and its mark, either of which may be null.
    rightful: [Value; 2],
}

/// What must change in `new` for each row to have the translations that it had in `old`. A translation
/// that `new` rewrites or confirms is left alone.
pub fn left_behind(old: &Value, new: &Value) -> Vec<LeftBehind> {
    let earlier = holders(old);
    let mut found = Vec::new();
    for Holder { prefix, pointer, value, .. } in holders(new) {
        let Some(was) = earlier.iter().find(|was| was.prefix == prefix) else { continue };
        let mut languages = was.value["translations"].as_object().cloned().unwrap_or_default();
        languages.retain(|language, _| value["translations"][language]["spec"].is_object());
        if languages.is_empty() || was.value["spec"] == value["spec"] {
            continue;
        }
        let before = strings_in(&was.value["spec"]);
        let after = strings_in(&value["spec"]);
        let whole = |field: &str| format!("{prefix}spec/{field}");
        for (field, from) in moves(&before, &after) {
            for (language, texts) in &languages {
                let had = &texts["spec"];
                let held = &value["translations"][language]["spec"][field];
                let rightful = from.map_or([&Value::Null; 2], |from| {
                    [&had[from], &old[MARKS][language][whole(from)]]
                });
                let key = whole(field);
                let shown = after.get(field).zip(held.as_str());
                let is_meant = shown.is_some_and(|(source, translation)| {
                    is_confirmed(new, language, &key, source.text, translation)
                });
                if *held != had[field] || held == rightful[0] || is_meant {
                    continue;
                }
                let parent = json::pointer(&format!("{pointer}/translations"), language);
                found.push(LeftBehind {
                    language: language.clone(),
                    key,
                    path: json::pointer(&format!("{parent}/spec"), field),
                    misleads: shown.is_some() && before.contains_key(field),
                    place: (pointer.clone(), field.into()),
                    rightful: rightful.map(Value::clone),
                });
            }
        }
    }
    found
}

/// Moves the translations in `new` after the rows that have moved since `old`, and drops those of the
/// rows that are gone.
pub fn follow_rows(old: &Value, new: &mut Value) {
    for LeftBehind { language, key, place, rightful, .. } in left_behind(old, new) {
        let (holder, field) = place;
        let [translation, mark] = rightful;
        if let Some(holder) = new.pointer_mut(&holder) {
            set(holder, &["translations", &language, "spec", &field], translation);
        }
        set(new, &[MARKS, &language, &key], mark);
    }
}

/// Sets the value under `steps`. Null removes it, and each object above it that this empties.
fn set(within: &mut Value, steps: &[&str], value: Value) {
    if !value.is_null() {
        return put(within, steps, value);
    }
    let (Some(fields), [step, deeper @ ..]) = (within.as_object_mut(), steps) else { return };
    let Some(inner) = fields.get_mut(*step) else { return };
    set(inner, deeper, Value::Null);
    if deeper.is_empty() || inner.as_object().is_some_and(serde_json::Map::is_empty) {
        fields.remove(*step);
    }
}

type Strings<'a> = BTreeMap<String, Located<'a>>;

/// The keys in lists whose texts have come from another key, which is given, or have left. A text that
/// is reworded in its place is not among them.
fn moves<'a>(before: &'a Strings, after: &'a Strings) -> Vec<(&'a str, Option<&'a str>)> {
    let departed = unshared(before, after);
    let arrived = unshared(after, before);
    let homes: HashMap<_, _> = departed.iter().map(|(key, text)| (text, *key)).collect();
    let arrivals: HashSet<_> = arrived.values().collect();
    let mut moves = BTreeMap::new();
    for (key, text) in &departed {
        if arrivals.contains(text) || !after.contains_key(*key) {
            moves.insert(*key, None);
        }
    }
    for (key, text) in &arrived {
        moves.extend(homes.get(text).map(|home| (*key, Some(*home))));
    }
    moves.into_iter().collect()
}

/// The strings in the lists of `one` that `other` does not have at the same key, each after its column.
fn unshared<'a>(one: &'a Strings, other: &Strings) -> BTreeMap<&'a str, (String, &'a str)> {
    let own = one.iter().filter_map(|(key, Located { pointer, text })| {
        let is_shared = other.get(key).is_some_and(|same| same.text == *text);
        let column = column_of(pointer).filter(|_| !is_shared)?;
        Some((key.as_str(), (column, *text)))
    });
    own.collect()
}

/// What a path shares with that of the same field in any other row: `tips/*` for `tips/3`. None if it
/// has no place in it.
pub fn column_of(path: &str) -> Option<String> {
    let steps = path.split('/').map(|step| if is_a_place(step) { "*" } else { step });
    Some(steps.collect::<Vec<_>>().join("/")).filter(|column| column != path)
}

pub(super) fn is_a_place(step: &str) -> bool {
    step.parse::<usize>().is_ok()
}
