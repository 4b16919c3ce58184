//! The keys of texts. Reading one needs no schema, so a game server can place any translation.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::NAMES;
use crate::json;

/// A string somewhere in a value.
pub(super) struct Located<'a> {
    /// Where it is, as a JSON Pointer.
    pub pointer: String,
    pub text: &'a str,
}

/// Every string in `value`, by its key.
pub(super) fn strings_in(value: &Value) -> BTreeMap<String, Located<'_>> {
    fn gather<'a>(
        value: &'a Value,
        key: &str,
        pointer: &str,
        found: &mut BTreeMap<String, Located<'a>>,
    ) {
        match value {
            Value::String(text) => {
                let key = key.strip_prefix('/').unwrap_or(key).into();
                found.insert(key, Located { pointer: pointer.into(), text });
            }
            Value::Array(rows) => {
                for (place, (row, step)) in rows.iter().zip(steps_of(rows)).enumerate() {
                    gather(row, &json::pointer(key, step), &json::pointer(pointer, place), found);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    gather(field, &json::pointer(key, name), &json::pointer(pointer, name), found);
                }
            }
            _ => {}
        }
    }
    let mut found = BTreeMap::new();
    gather(value, "", "", &mut found);
    found
}

/// What each row goes by in a key: its id if all have one of their own, and otherwise its place.
fn steps_of(rows: &[Value]) -> Vec<String> {
    let id = |row: &Value| match &row["id"] {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    };
    let ids: Option<Vec<_>> = rows.iter().map(id).collect();
    let distinct = ids.filter(|ids| BTreeSet::from_iter(ids).len() == ids.len());
    distinct.unwrap_or_else(|| (0..rows.len()).map(|place| place.to_string()).collect())
}

/// An object that has texts and their `translations`.
pub(super) struct Holder<'a> {
    /// What the keys of its texts start with.
    pub prefix: String,
    pub pointer: String,
    pub value: &'a Value,
    /// The refs that a patch alters. A manifest has none.
    pub targets: &'a [Value],
}

/// The manifest itself, and then each of its patches.
pub(super) fn holders(manifest: &Value) -> Vec<Holder<'_>> {
    fn rows(list: &Value) -> &[Value] {
        list.as_array().map_or(&[], Vec::as_slice)
    }
    fn patch_of<'a>(alteration: &'a Value, key: &str, pointer: &str) -> Holder<'a> {
        Holder {
            prefix: format!("{key}/patch/"),
            pointer: format!("{pointer}/patch"),
            value: &alteration["patch"],
            targets: rows(&alteration["targets"]),
        }
    }
    let mut all = vec![Holder {
        prefix: String::new(),
        pointer: String::new(),
        value: manifest,
        targets: &[],
    }];
    if manifest["kind"] == "override" {
        all.push(patch_of(&manifest["spec"], "spec", "/spec"));
    } else if manifest["kind"] == "experiment" {
        let variants = rows(&manifest["spec"]["variants"]);
        for (place, (variant, step)) in variants.iter().zip(steps_of(variants)).enumerate() {
            for (index, alteration) in rows(&variant["overrides"]).iter().enumerate() {
                let key = format!("spec/variants/{step}/overrides/{index}");
                let pointer = format!("/spec/variants/{place}/overrides/{index}");
                all.push(patch_of(alteration, &key, &pointer));
            }
        }
    }
    all
}

/// One translation that a manifest holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Translated<'a> {
    pub language: &'a str,
    pub key: String,
    /// Where the translation is in the manifest, as a JSON Pointer.
    pub path: String,
    pub translation: &'a str,
    /// None if its holder has no such text.
    pub source: Option<&'a str>,
}

/// Every translation in a manifest's JSON, with those in its patches.
pub fn translated(manifest: &Value) -> Vec<Translated<'_>> {
    let mut all = Vec::new();
    for Holder { prefix, pointer, value, .. } in holders(manifest) {
        let mut sources = None;
        for (language, texts) in value["translations"].as_object().into_iter().flatten() {
            let parent = json::pointer(&format!("{pointer}/translations"), language);
            for field in NAMES {
                all.extend(texts[field].as_str().map(|translation| Translated {
                    language,
                    key: format!("{prefix}{field}"),
                    path: format!("{parent}/{field}"),
                    translation,
                    source: value[field].as_str(),
                }));
            }
            for (key, text) in texts["spec"].as_object().into_iter().flatten() {
                let sources = sources.get_or_insert_with(|| strings_in(&value["spec"]));
                all.extend(text.as_str().map(|translation| Translated {
                    language,
                    key: format!("{prefix}spec/{key}"),
                    path: json::pointer(&format!("{parent}/spec"), key),
                    translation,
                    source: sources.get(key).map(|source| source.text),
                }));
            }
        }
    }
    all
}

/// Sets the value under `steps`, and makes the objects on the way to it.
pub(super) fn put(mut place: &mut Value, steps: &[&str], value: Value) {
    for step in steps {
        if !place.is_object() {
            *place = Value::Object(serde_json::Map::new());
        }
        place = &mut place[*step];
    }
    *place = value;
}
