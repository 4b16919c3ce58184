//! The game servers that poll an environment.

use manifests::time::Instant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An item of `GET E/fleet`: a game server that named itself in the last ten minutes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FleetServer {
    pub name: String,
    /// In words.
    pub audience: String,
    pub release: u32,
    /// Whether a release or a stop has come since the snapshot that it holds.
    pub lags: bool,
    /// When it was first seen to hold that release, with those stops.
    pub since: Instant,
    /// To within a minute.
    pub seen_at: Instant,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FleetFilter {
    /// Part of the name.
    #[schemars(length(max = 300))]
    pub q: Option<String>,
    pub lags: Option<bool>,
}

/// An item of `GET E/fleet/releases`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FleetShare {
    pub release: u32,
    pub lags: bool,
    pub servers: u64,
}
