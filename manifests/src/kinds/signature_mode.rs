use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Mode};
use crate::{Id, IdOf};

/// An evergreen ruleset on a base mode.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignatureMode {
    pub base_mode_id: IdOf<Mode>,
    pub cell: Option<Id>,
    /// The game's asset that holds the rules.
    pub asset: Option<String>,
    /// What the base mode must offer.
    #[serde(default)]
    pub required_features: Vec<String>,
}

impl KindSpec for SignatureMode {}
