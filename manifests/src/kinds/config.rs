use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{ConfigType, KindSpec};
use crate::IdOf;

/// Content of a studio's own type. It is scheduled, reviewed and delivered like the rest.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Config {
    pub r#type: IdOf<ConfigType>,
    /// Checked against its type's schema.
    pub value: Value,
}

impl KindSpec for Config {}
