//! What publishing a change would do to what players get.

use manifests::time::Instant;
use manifests::{Extent, Phase, Ref};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An item of `GET /v1/changes/{id}/effects`: what publishing would do to one manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManifestEffect {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// Whether the change puts or removes it. If not, it follows from another manifest.
    pub written: bool,
    /// Null if the change adds it.
    pub before: Option<Placement>,
    /// Null if the change removes it.
    pub after: Option<Placement>,
    /// What players would have had, and will not.
    pub lost: Showings,
    /// What players will have, and would not have had.
    pub gained: Showings,
    /// What players have either way.
    pub kept: Showings,
    /// Where a long series was not followed to its end, how far it was.
    pub compared_until: Option<Instant>,
}

/// How a manifest gets on the air in one catalogue.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Placement {
    /// In plain words.
    pub when: String,
    /// Whether a stop keeps it off the air: its own, or that of something that it needs.
    pub stopped: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Showings {
    pub count: usize,
    /// The earliest five.
    pub first: Vec<Showing>,
}

/// A time for which some players get a manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Showing {
    /// Null if it is always available.
    pub window: Option<Extent>,
    pub phases: Vec<Phase>,
    /// In words, as its mode and its rotation narrow it. Null for everyone.
    pub audience: Option<String>,
    /// The end of its embargo or of its rotation's, if that is still to come.
    pub reveal_at: Option<Instant>,
}
