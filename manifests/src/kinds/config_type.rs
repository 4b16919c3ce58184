use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::KindSpec;
#[cfg(feature = "authoring")]
use crate::{Finding, Manifest, read};

/// A studio's own kind of content.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConfigType {
    /// A JSON Schema with no remote references. A string of format `almanac-ref` is a reference to
    /// a manifest, which the checks follow.
    #[serde(deserialize_with = "object")]
    #[schemars(with = "Map<String, Value>")]
    pub schema: Value,
    #[cfg(feature = "authoring")]
    #[serde(skip)]
    shape: std::sync::OnceLock<Result<read::Shape, Finding>>,
}

fn object<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    Map::deserialize(from).map(Value::Object)
}

#[cfg(feature = "authoring")]
impl ConfigType {
    /// The schema, compiled once.
    pub fn shape(&self) -> &Result<read::Shape, Finding> {
        self.shape.get_or_init(|| read::studio_shape(&self.schema))
    }
}

impl KindSpec for ConfigType {
    #[cfg(feature = "authoring")]
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        self.shape().as_ref().err().map(|it| it.clone().under("/spec/schema")).into_iter().collect()
    }
}
