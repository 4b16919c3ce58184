//! The claim periods of passes and ladders.

use manifests::Ref;
use manifests::time::Instant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An item of `GET E/claims`: the claim period of a pass, or of a ladder in one season.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClaimPeriod {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub season_name: String,
    pub days: u16,
    /// Whether the manifest writes no `claimDays`, and has the default of a new pass.
    pub is_default: bool,
    pub from: Instant,
    pub until: Instant,
}
