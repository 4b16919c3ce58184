//! A manifest's values in one language.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::keys::strings_in;
use super::{Language, NAMES};
use crate::Manifest;
use crate::targeting::Alteration;

/// Texts that games also act on: a backend counts progress by `objective`, and a game picks a frame by
/// `rarity`. Each stays as it is written, and its translation goes in the field named last.
const ALSO_KEYS: [(&str, &str, &str); 2] =
    [("challenge", "objective", "objectiveText"), ("item", "rarity", "rarityText")];

/// Puts the closest translation in place of each text of a manifest's JSON, and keeps only the
/// `translations` that serve `language`. A text with none stays in the source language.
pub fn translate(manifest: &mut Value, language: &Language) {
    let Some(Value::Object(translations)) = manifest.get_mut("translations") else { return };
    translations.retain(|tag, _| language.is_served_by(tag));
    let names = NAMES.map(|field| Some((field, language.closest_in(translations, field)?.clone())));
    let mut of_spec = closest_of_spec(translations, language);
    for (field, text) in names.into_iter().flatten() {
        manifest[field] = text;
    }
    for (kind, field, beside) in ALSO_KEYS {
        if manifest["kind"] == kind
            && let Some(text) = of_spec.remove(field)
            && manifest["spec"][field].is_string()
        {
            manifest["spec"][beside] = text;
        }
    }
    if let Some(spec) = manifest.get_mut("spec") {
        replace_texts(spec, of_spec);
    }
}

/// Translates a manifest's JSON for good, so that rows can then be taken out of its lists.
pub fn settle(manifest: &mut Value, language: Option<&Language>) {
    if let Some(language) = language {
        translate(manifest, language);
    }
    if let Some(fields) = manifest.as_object_mut() {
        fields.remove("translations");
    }
}

/// Whether the manifest's spec reads differently in `language`.
pub(crate) fn has_spec_texts(manifest: &Manifest, language: &Language) -> bool {
    let mut translations = manifest.translations.iter();
    translations.any(|(tag, texts)| !texts.spec.is_empty() && language.is_served_by(tag.as_str()))
}

fn closest_of_spec(
    translations: &Map<String, Value>,
    language: &Language,
) -> BTreeMap<String, Value> {
    let mut serving: Vec<_> =
        translations.iter().filter(|(tag, _)| language.is_served_by(tag)).collect();
    serving.sort_by_key(|(tag, _)| tag.len());
    let mut closest = BTreeMap::new();
    for (key, text) in serving.iter().filter_map(|(_, texts)| texts["spec"].as_object()).flatten() {
        if text.as_str().is_some_and(|text| !text.is_empty()) {
            closest.insert(key.clone(), text.clone());
        }
    }
    closest
}

fn replace_texts(spec: &mut Value, texts: BTreeMap<String, Value>) {
    if texts.is_empty() {
        return;
    }
    let mut places = strings_in(spec);
    let placed =
        texts.into_iter().filter_map(|(key, text)| Some((places.remove(&key)?.pointer, text)));
    let placed: Vec<_> = placed.collect();
    for (pointer, text) in placed {
        if let Some(place) = spec.pointer_mut(&pointer) {
            *place = text;
        }
    }
}

impl Manifest {
    /// This manifest with its texts in `language`, to be shown and never to be logged. Texts that are
    /// also keys stay as they are written.
    #[must_use]
    pub fn in_language(&self, language: &Language) -> Self {
        if !self.translations.keys().any(|tag| language.is_served_by(tag.as_str())) {
            return self.clone();
        }
        let mut json = self.json().clone();
        translate(&mut json, language);
        if let Some(Value::Object(spec)) = json.get_mut("spec") {
            spec.retain(|field, _| ALSO_KEYS.iter().all(|(.., beside)| field != beside));
        }
        if let Some(fields) = json.as_object_mut() {
            fields.retain(|field, _| field == "spec" || NAMES.contains(&field.as_str()));
        }
        let texts = Alteration { targets: Vec::new(), patch: Some(json), percent_off: None };
        self.altered([&texts]).unwrap_or_else(|_| self.clone())
    }
}
