//! A text that a patch replaces takes its translations with it. The patch may bring its own.

use std::collections::BTreeSet;

use serde_json::Value;

use super::NAMES;
use super::keys::{put, strings_in};
use crate::targeting::Alteration;

/// Drops the translations of those texts of the spec that `patch` is about to alter.
pub(crate) fn forget_patched_texts(manifest: &mut Value, patch: &Value) {
    let Some(of_spec) = patch.get("spec") else { return };
    let mut translations = manifest["translations"].as_object().into_iter().flatten();
    if !translations.any(|(_, texts)| texts["spec"].is_object()) {
        return;
    }
    let plain = manifest["spec"].clone();
    let mut patched = plain.clone();
    json_patch::merge(&mut patched, of_spec);
    let before = strings_in(&plain);
    let after = strings_in(&patched);
    for (_, texts) in manifest["translations"].as_object_mut().into_iter().flatten() {
        if let Some(Value::Object(texts)) = texts.get_mut("spec") {
            texts.retain(|key, _| {
                before.get(key).map(|old| old.text) == after.get(key).map(|new| new.text)
            });
        }
    }
}

/// A last alteration, which drops the translations of a name or a description that `alterations`
/// replace. It is for answers in one language. A snapshot's `manifests` go without it, since older
/// logs hold such patches, and must compile to the same bytes.
pub(crate) fn outdated_names<'a>(
    plain: &Value,
    alterations: impl Iterator<Item = &'a Alteration>,
) -> Option<Alteration> {
    let patches: Vec<_> = alterations.filter_map(|alteration| alteration.patch.as_ref()).collect();
    let mut dropping = Value::Null;
    for field in NAMES {
        for tag in outdated_in(plain, &patches, field) {
            put(&mut dropping, &["translations", tag, field], Value::Null);
        }
    }
    let patch = Some(dropping).filter(Value::is_object)?;
    Some(Alteration { targets: Vec::new(), patch: Some(patch), percent_off: None })
}

/// The languages whose `field` translates a text that one of `patches` has since replaced.
fn outdated_in<'a>(plain: &'a Value, patches: &[&'a Value], field: &str) -> BTreeSet<&'a str> {
    let mut source = &plain[field];
    let mut current = BTreeSet::new();
    let mut outdated = BTreeSet::new();
    for layer in std::iter::once(plain).chain(patches.iter().copied()) {
        if let Some(text) = layer.get(field).filter(|text| *text != source) {
            source = text;
            outdated.append(&mut current);
        }
        if layer.get("translations").is_some_and(Value::is_null) {
            current.clear();
            outdated.clear();
        }
        for (tag, texts) in layer["translations"].as_object().into_iter().flatten() {
            if texts.is_null() || texts.get(field).is_some() {
                outdated.remove(tag.as_str());
                current.remove(tag.as_str());
            }
            if texts[field].is_string() {
                current.insert(tag.as_str());
            }
        }
    }
    outdated
}
