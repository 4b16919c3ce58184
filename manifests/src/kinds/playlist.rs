use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Mode, reward};
use crate::IdOf;

/// The modes that quick play chooses among.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Playlist {
    #[schemars(length(min = 1))]
    pub entries: Vec<PlaylistEntry>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PlaylistEntry {
    pub mode: IdOf<Mode>,
    /// Its share of the rolls.
    #[serde(default = "reward::one")]
    pub weight: u32,
    #[serde(default = "yes")]
    pub enabled: bool,
}

fn yes() -> bool {
    true
}

impl KindSpec for Playlist {}
