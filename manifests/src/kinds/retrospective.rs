use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Season};
use crate::IdOf;

/// A season's balance write-up.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Retrospective {
    pub season: IdOf<Season>,
    /// In Markdown.
    #[schemars(length(min = 1), extend("contentMediaType" = "text/markdown", "x-almanac-text" = true))]
    pub body: String,
    /// What was changed, a line each.
    #[serde(default)]
    #[schemars(extend("x-almanac-text" = true))]
    pub changes: Vec<String>,
}

impl KindSpec for Retrospective {}
