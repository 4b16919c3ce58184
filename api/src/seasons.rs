//! Planning the next season, or a longer one.

use std::collections::BTreeMap;

use events::ChangeId;
use manifests::time::{Civil, ZoneName};
use manifests::{Extent, Finding, Id, Manifest, Ref, Trusted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `POST E/seasons/{id}/next`. What is left out follows from the last season.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NextSeasonRequest {
    pub id: Option<Id>,
    #[schemars(length(min = 1, max = 200))]
    pub name: Option<String>,
    /// In the zone of the season that is copied.
    pub start: Option<Civil>,
    #[schemars(range(min = 1, max = 3660))]
    pub days: Option<u16>,
    #[serde(flatten)]
    pub planning: Planning,
}

/// `POST E/seasons/{id}/extension`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExtensionRequest {
    #[schemars(range(min = 1, max = 3660))]
    pub days: u16,
    #[serde(flatten)]
    pub planning: Planning,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Planning {
    /// Suggestions to take or leave, by their `source`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "almanac-ref" }))]
    pub choices: BTreeMap<Ref, bool>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
}

/// The answer to both. Nothing is stored: put the chosen manifests in a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeasonPlan {
    /// The season first.
    pub suggestions: Vec<SuggestionView>,
    /// Whose clock the season keeps.
    pub zone: Option<ZoneName>,
    /// The names of the manifests whose windows change although the plan does not write them.
    pub following: Vec<String>,
    /// Every manifest that is there now and whose windows the chosen suggestions change.
    pub moves: Vec<MoveView>,
    /// Of the chosen suggestions, with the change.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuggestionView {
    /// The manifest that it is an edit or a copy of.
    pub source: Ref,
    pub chosen: bool,
    #[serde(deserialize_with = "Trusted::one")]
    pub manifest: Manifest,
    /// For the change's `bases`.
    pub release: u32,
    /// Its schedule in plain words.
    pub when: String,
    /// Its first window, if it is chosen.
    pub window: Option<Extent>,
    /// Whether it cannot be chosen, because something that it needs is not.
    pub blocked: bool,
    /// Sentences on what the plan does to it that its schedule does not show, or why it is blocked.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MoveView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// Those of its windows that change, in order.
    pub windows: Vec<WindowMoveView>,
    /// Whether it has too many windows to compare them all, so that later ones may change too.
    pub more: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WindowMoveView {
    /// Null for a window that is added.
    pub before: Option<Extent>,
    /// Null for a window that is dropped.
    pub after: Option<Extent>,
}
