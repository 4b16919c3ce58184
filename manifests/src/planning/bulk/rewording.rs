//! Puts a copy's new name and month in its texts, and drops the translations of the old ones.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::copy_names::Renaming;
use super::take;
use crate::translations::{MARKS, translated};
use crate::{Catalogue, Manifest, json, listed};

/// The keys of the texts that may mention an event. Others, such as an objective, the game acts on.
const PROSE: [&str; 4] = ["name", "description", "spec/body", "spec/linkLabel"];

/// Rewords `copy`, and gives notes on the dates in its texts and on the translations that it loses.
pub fn reword(
    catalogue: &Catalogue,
    source: &Manifest,
    copy: &mut Value,
    renaming: &Renaming,
) -> Vec<String> {
    let mut reworded = Vec::new();
    let mut has_a_date = false;
    for key in PROSE {
        let Some(Value::String(text)) = copy.pointer_mut(&format!("/{key}")) else { continue };
        let new = if key == "name" { renaming.name_of(source) } else { renaming.text(text) };
        has_a_date |= renaming.months.has_a_date(&new);
        if new != *text {
            *text = new;
            reworded.push(key);
        }
    }
    let languages = drop_translations(catalogue, source, copy, &reworded);
    let note = || format!("Its words need translating again into {}.", listed(&languages, "and"));
    let on_dates =
        || "Its text gives a date, which is still the old one. Edit it in your draft.".to_owned();
    has_a_date.then(on_dates).into_iter().chain((!languages.is_empty()).then(note)).collect()
}

/// Drops from `copy` the translations of the texts with these `keys`, and gives their languages. Those
/// that are stale in `source` go too, since a catalogue would take them for current in a new manifest.
pub fn drop_translations(
    catalogue: &Catalogue,
    source: &Manifest,
    copy: &mut Value,
    keys: &[&str],
) -> BTreeSet<String> {
    let mut languages = BTreeSet::new();
    for text in translated(source.json()) {
        if keys.contains(&text.key.as_str()) || catalogue.origins.is_stale(source, &text) {
            remove(copy, &text.path);
            remove(
                copy,
                &json::pointer(&json::pointer(&format!("/{MARKS}"), text.language), &text.key),
            );
            languages.insert(text.language.to_owned());
        }
    }
    languages
}

/// Removes the value at a JSON Pointer, and each object above it that this empties.
fn remove(manifest: &mut Value, path: &str) {
    let Some((parent, key)) = path.rsplit_once('/') else { return };
    let Some(holder) = manifest.pointer_mut(parent) else { return };
    let is_taken = take(holder, &key.replace("~1", "/").replace("~0", "~")).is_some();
    if is_taken && holder.as_object().is_some_and(Map::is_empty) {
        remove(manifest, parent);
    }
}
