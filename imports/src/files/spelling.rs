//! Manifests as text that is the same every time, so that git shows only what has changed.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// Keys come in this order, and then the others by name.
const FIRST: [&str; 16] = [
    "$schema",
    "kind",
    "id",
    "name",
    "description",
    "type",
    "zone",
    "key",
    "start",
    "first",
    "last",
    "end",
    "from",
    "until",
    "item",
    "amount",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    /// The syntax that a file name's extension implies.
    pub fn of(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        match &*extension.to_ascii_lowercase() {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// Formats `content`, which is a manifest or a list of them.
    pub fn spell(self, content: &Value) -> String {
        let text = match self {
            Self::Json => serde_json::to_string_pretty(&Ordered(content)).ok(),
            Self::Yaml => serde_saphyr::to_string(&Ordered(content)).ok().filter(|text| {
                serde_saphyr::from_str_with_options::<Value>(text, super::yaml::options())
                    .is_ok_and(|read| read == *content)
            }),
        };
        // JSON is YAML too, for the rare text that would not read back from YAML's own forms.
        let text = text.unwrap_or_else(|| format!("{content:#}"));
        if text.ends_with('\n') { text } else { text + "\n" }
    }
}

struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields.iter().collect();
                fields.sort_by_key(|(key, _)| {
                    (FIRST.iter().position(|leading| leading == key).unwrap_or(FIRST.len()), *key)
                });
                serializer.collect_map(fields.into_iter().map(|(key, value)| (key, Ordered(value))))
            }
            scalar => scalar.serialize(serializer),
        }
    }
}
