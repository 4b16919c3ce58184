use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, KindSpec};
use crate::IdOf;

/// A recurring look of the whole game.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Theme {
    /// The items that come with the look.
    #[serde(default)]
    pub items: Vec<IdOf<Item>>,
    /// Of the themes that are live, the highest is the game's.
    #[serde(default)]
    pub priority: i32,
}

impl KindSpec for Theme {}
