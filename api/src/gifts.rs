//! Gifts' codes. No type here that holds a code derives `Debug`, so that none can reach a log.

use manifests::Player;
use manifests::kinds::CodeId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `POST /v1/games/{game}/codes`
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewCode {
    /// At least 8 letters and digits. Case, spaces and dashes do not matter. Leave it out to have
    /// one generated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CodeView {
    /// What a gift lists in its `codes`.
    pub id: CodeId,
    /// What players type.
    pub code: String,
}

/// `POST E/redeem`
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Redemption {
    /// As the player typed it.
    pub code: String,
    /// It must have an `id`, by which wrong guesses are counted.
    pub player: Player,
}
