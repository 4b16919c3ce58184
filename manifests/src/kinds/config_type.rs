use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::KindSpec;

/// A studio's own kind of content.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConfigType {
    /// A JSON Schema with no remote references. A string of format `almanac-ref` is a reference to
    /// a manifest, which the checks follow.
    #[serde(deserialize_with = "object")]
    #[schemars(with = "Map<String, Value>")]
    pub schema: Value,
}

fn object<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    Map::deserialize(from).map(Value::Object)
}

/// The schema is checked in `read` and not here, since all the types of a request share one budget.
impl KindSpec for ConfigType {}
