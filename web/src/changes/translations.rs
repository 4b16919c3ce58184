//! A manifest's changed translations, each beside its source, and without the hashes that mark them.

use std::collections::{BTreeMap, HashMap};

use manifests::translations::{MARKS, is_confirmed, translated};
use manifests::{Difference, json};
use serde_json::Value;

use super::{FieldRow, Words, field_name};
use crate::editing::pointer::is_within;

/// The characters of a source that name its translation's row.
const SOURCE_SHOWN: usize = 80;

pub(super) fn is_of_marks(path: &str) -> bool {
    path.strip_prefix('/').is_some_and(|path| is_within(path, MARKS))
}

/// Whether [`rows`] tells of a difference at `path`.
pub(super) fn covers(path: &str) -> bool {
    is_within(path, "/translations") || is_of_marks(path)
}

/// A row for each translation that is written, removed or confirmed. `manifest` is as it will be.
pub(super) fn rows(differences: &[Difference], manifest: &Value) -> Vec<FieldRow> {
    let mut changed = BTreeMap::<String, [Option<&str>; 2]>::new();
    for Difference { path, before, after, .. } in differences {
        for (side, value) in [before, after].into_iter().enumerate() {
            each_string(path, value, &mut |path, text| {
                changed.entry(path.into()).or_default()[side] = Some(text);
            });
        }
    }
    let texts = translated(manifest);
    let by_path: HashMap<_, _> = texts.iter().map(|text| (&text.path, text)).collect();
    let heading = |path: &String| {
        let known = by_path.get(path).and_then(|text| Some((text.language, text.source?)));
        let Some((language, source)) = known else { return field_name(path) };
        let start: String = source.chars().take(SOURCE_SHOWN).collect();
        format!("“{start}{}” ({language})", if start == source { "" } else { "…" })
    };
    let written = changed.iter().filter(|(path, _)| is_within(path, "/translations"));
    let written = written.map(|(path, sides)| {
        let [before, after] = sides.map(|text| text.map(Words::plain));
        FieldRow { field: heading(path), before, after }
    });
    let judged = texts.iter().filter(|text| {
        let mark = json::pointer(&json::pointer(&format!("/{MARKS}"), text.language), &text.key);
        changed.contains_key(&mark) && !changed.contains_key(&text.path)
    });
    let judged = judged.map(|text| {
        let is_right = text.source.is_some_and(|source| {
            is_confirmed(manifest, text.language, &text.key, source, text.translation)
        });
        let verdict = if is_right { "still right" } else { "not confirmed" };
        let after = Words::plain(&format!("{} ({verdict})", text.translation));
        FieldRow { field: heading(&text.path), before: None, after: Some(after) }
    });
    written.chain(judged).collect()
}

fn each_string<'a>(path: &str, value: &'a Value, visit: &mut dyn FnMut(&str, &'a str)) {
    match value {
        Value::String(text) => visit(path, text),
        Value::Object(fields) => {
            for (key, field) in fields {
                each_string(&json::pointer(path, key), field, visit);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use manifests::Manifest;
    use manifests::translations::mark;
    use serde_json::json;

    use crate::changes::sections;

    #[test]
    fn a_translation_is_shown_by_its_source_and_no_hash_is() {
        let old = json!({
            "kind": "event", "id": "gala", "name": "Gala", "translations": { "fr": { "name": "Fête" } },
        });
        let mut new = old.clone();
        new["translations"]["de"]["name"] = "Fest".into();
        mark(&mut new, "de", "name", "Gala", "Fest");
        mark(&mut new, "fr", "name", "Gala", "Fête");
        let [old, new] = [old, new].map(|json| Manifest::from_json(json).unwrap());
        let diff = manifests::diff(&new.reference, Some(&old), Some(&new));
        let rows = sections(&diff, &[new]).remove(0).rows.into_iter();
        let rows: Vec<_> =
            rows.map(|row| format!("{}: {}", row.field, row.after.unwrap())).collect();
        assert_eq!(rows, ["“Gala” (de): Fest", "“Gala” (fr): Fête (still right)"]);
    }
}
