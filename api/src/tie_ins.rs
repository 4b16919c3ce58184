//! The queue of tie-ins, and their artwork.

use manifests::kinds::Licence;
use manifests::{Digest, Id, Ref};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ChangeSummary;

/// The query of `GET E/tie-ins`, besides `limit` and `cursor`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TieInFilter {
    pub partner: Option<String>,
    /// Tie-ins for all platforms are on this one too.
    pub platform: Option<Id>,
}

/// An item of `GET E/tie-ins`: a tie-in as an open change would leave it, or else as it is
/// published. Those under review come first, and then those in a draft.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TieInView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub partner: String,
    pub platform: Option<Id>,
    pub approval_ticket: String,
    pub licence: Licence,
    pub expiry: Option<Expiry>,
    pub artwork: Vec<Digest>,
    pub stopped: bool,
    pub embargoed: bool,
    /// Whether its change removes it.
    pub removed: bool,
    /// The open change that touches it or its items.
    pub change: Option<ChangeSummary>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Expiry {
    /// Within 30 days.
    Soon,
    Expired,
}

/// The answer to `POST /v1/games/{game}/artwork`, whose body is the picture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Uploaded {
    /// Its SHA-256, for a manifest's `picture` or a tie-in's `artwork`.
    pub hash: Digest,
}
