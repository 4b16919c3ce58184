//! The field-level difference between two versions of a manifest.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Manifest, Ref, json};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// A JSON Pointer. It is empty when the whole manifest is added or removed.
    pub path: String,
    /// Null where there was nothing.
    pub before: Value,
    /// Null where there will be nothing.
    pub after: Value,
}

pub fn diff(
    reference: &Ref,
    before: Option<&Manifest>,
    after: Option<&Manifest>,
) -> Vec<Difference> {
    let mut differences = Vec::new();
    let mut record = |path: &str, before: Option<&Value>, after: Option<&Value>| {
        differences.push(Difference {
            reference: reference.clone(),
            path: path.into(),
            before: before.cloned().unwrap_or_default(),
            after: after.cloned().unwrap_or_default(),
        });
    };
    compare("", before.map(Manifest::json), after.map(Manifest::json), &mut record);
    differences
}

fn compare(
    path: &str,
    before: Option<&Value>,
    after: Option<&Value>,
    record: &mut impl FnMut(&str, Option<&Value>, Option<&Value>),
) {
    match (before, after) {
        _ if before == after => {}
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
                compare(&json::pointer(path, key), before.get(key), after.get(key), record);
            }
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            for index in 0..before.len().max(after.len()) {
                compare(&json::pointer(path, index), before.get(index), after.get(index), record);
            }
        }
        _ => record(path, before, after),
    }
}
