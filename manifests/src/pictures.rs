//! Finds the pictures that a manifest names, by walking its kind's schema alongside it.
//!
//! A tie-in's `artwork` is for staff only, and is not among them.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::catalogue::Lookup;
use crate::schema::PICTURE_KEYWORD;
use crate::{Catalogue, Digest, Kind, Manifest, json};

/// A place where a manifest names a picture.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedPicture {
    /// A JSON Pointer into the manifest.
    pub path: String,
    pub hash: Digest,
}

impl Manifest {
    /// The picture that stands for the manifest, as in a list.
    pub fn picture(&self) -> Option<Digest> {
        self.json()["spec"]["picture"].as_str()?.parse().ok()
    }

    /// Every picture that players may see through this manifest, those in its patches included.
    pub fn pictures(&self) -> Vec<NamedPicture> {
        let mut found = in_a_spec(self.kind(), self.json(), "");
        for sourced in self.alterations() {
            let Some(patch) = &sourced.alteration.patch else { continue };
            let path = format!("{}/patch", sourced.path);
            // A patch has the shape of its targets.
            let kinds: BTreeSet<_> =
                sourced.alteration.targets.iter().map(|target| target.kind).collect();
            found.extend(kinds.into_iter().flat_map(|kind| in_a_spec(kind, patch, &path)));
        }
        found.sort();
        found.dedup();
        found
    }
}

impl Catalogue {
    /// The manifests that name this picture, in the order of their refs.
    pub fn naming_picture(&self, hash: Digest) -> impl Iterator<Item = &Manifest> {
        self.look_up(Lookup::Picturing(hash))
    }
}

/// The pictures in the spec of `holder`, which is a manifest or a patch that lies at `path`.
pub(crate) fn in_a_spec(kind: Kind, holder: &Value, path: &str) -> Vec<NamedPicture> {
    let found = within(&kind.schema()["properties"]["spec"], &holder["spec"]);
    under(found, || format!("{path}/spec"))
}

fn within(schema: &Value, value: &Value) -> Vec<NamedPicture> {
    match value {
        _ if !schema.is_object() => Vec::new(),
        Value::String(text) if schema[PICTURE_KEYWORD] == true => {
            let hash = text.parse().ok();
            Vec::from_iter(hash.map(|hash| NamedPicture { path: String::new(), hash }))
        }
        Value::Array(items) => {
            let found = items.iter().enumerate().flat_map(|(index, item)| {
                under(within(&schema["items"], item), || format!("/{index}"))
            });
            found.collect()
        }
        Value::Object(fields) => {
            let found = fields.iter().flat_map(|(key, field)| {
                let own = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                under(within(own, field), || json::pointer("", key))
            });
            found.collect()
        }
        _ => Vec::new(),
    }
}

/// Paths are built on the way back up, since nearly every value holds no picture.
fn under(mut found: Vec<NamedPicture>, parent: impl Fn() -> String) -> Vec<NamedPicture> {
    for picture in &mut found {
        picture.path.insert_str(0, &parent());
    }
    found
}
