//! Sets one field, or adds and removes tags.

use serde_json::{Map, Value};

use super::{BulkPlan, Rewritten, take};
use crate::bulk::{FieldEdit, Tagging};
use crate::translations::MARKS;
use crate::{Finding, Kind, Manifest};

/// The fields that say which manifest this is, or that belong to its own texts.
const OWN_TO_EACH: [&str; 4] = ["kind", "id", "translations", MARKS];

/// How many bytes of JSON one edit may write, over all its manifests.
const MOST_BYTES: usize = 8 << 20;

pub fn set(selected: &[&Manifest], edit: &FieldEdit) -> Result<BulkPlan, Finding> {
    let keys: Vec<_> = edit.field.split('/').skip(1).collect();
    let is_known = edit.field.starts_with('/')
        && keys != ["spec"]
        && Kind::ALL.iter().any(|kind| has_field(*kind, &keys));
    if !is_known {
        let message = "no kind has this field; give one such as /spec/rarity or /audience/regions";
        return Err(Finding::invalid("/field", message));
    }
    if keys.first().is_some_and(|field| OWN_TO_EACH.contains(field)) {
        return Err(Finding::invalid("/field", "each manifest has its own; edit them one by one"));
    }
    if edit.value.to_string().len() * selected.len() > MOST_BYTES {
        let most = MOST_BYTES >> 20;
        let message = format!("this would write over {most} MiB in all; select fewer");
        return Err(Finding::invalid("/value", message));
    }
    Ok(BulkPlan::of_each(selected, |manifest| with_field(manifest, &keys, &edit.value)))
}

fn has_field(kind: Kind, keys: &[&str]) -> bool {
    keys.iter().try_fold(kind.schema(), |schema, key| schema["properties"].get(*key)).is_some()
}

fn with_field(manifest: &Manifest, keys: &[&str], value: &Value) -> Rewritten {
    if !has_field(manifest.kind(), keys) {
        return Err(format!("{} have no such field.", manifest.kind().plural()));
    }
    let mut edited = manifest.json().clone();
    if value.is_null() {
        clear(&mut edited, keys);
    } else {
        put(&mut edited, keys, value);
    }
    Ok((edited, Vec::new()))
}

fn put(within: &mut Value, keys: &[&str], value: &Value) {
    let Some((key, rest)) = keys.split_first() else { return within.clone_from(value) };
    if !within.is_object() {
        *within = Map::new().into();
    }
    put(&mut within[*key], rest, value);
}

/// Removes a field, and each group of fields that this empties, apart from the spec.
fn clear(within: &mut Value, keys: &[&str]) {
    let Some((key, rest)) = keys.split_first() else { return };
    let Some(inner) = within.get_mut(*key) else { return };
    let before = inner.as_object().map_or(0, Map::len);
    clear(inner, rest);
    let is_emptied = before > 0 && *key != "spec" && inner.as_object().is_some_and(Map::is_empty);
    if rest.is_empty() || is_emptied {
        take(within, key);
    }
}

pub fn tag(selected: &[&Manifest], Tagging { add, remove }: &Tagging) -> Result<BulkPlan, Finding> {
    if add.is_empty() && remove.is_empty() {
        return Err(Finding::missing("/add", "give a tag to add or to remove"));
    }
    if let Some(both) = add.iter().find(|tag| remove.contains(tag)) {
        return Err(Finding::invalid("/remove", format!("{both} is both added and removed")));
    }
    Ok(BulkPlan::of_each(selected, |manifest| {
        let mut tags = manifest.tags.clone();
        tags.retain(|tag| !remove.contains(tag));
        for tag in add {
            if !tags.contains(tag) {
                tags.push(tag.clone());
            }
        }
        let mut edited = manifest.json().clone();
        if tags != manifest.tags && tags.is_empty() {
            take(&mut edited, "tags");
        } else if tags != manifest.tags {
            edited["tags"] = tags.into();
        }
        Ok((edited, Vec::new()))
    }))
}
