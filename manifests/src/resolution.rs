//! What one player gets at one instant.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::payouts::Claimable;
use crate::snapshot::{ListedWindow, LiveSeason};
use crate::time::Instant;
use crate::{Id, Kind, Ref};

/// How much of the answer is wanted.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Wanted {
    /// Only what is of these kinds, and what that refers to. None is every kind.
    pub kinds: Option<Vec<Kind>>,
    /// The manifests to explain.
    pub explain: Vec<Ref>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    pub release: u32,
    pub at: Instant,
    /// The first instant at which the answer could differ with no release, stop or start. It is the
    /// next UTC midnight at the latest.
    pub valid_until: Instant,
    pub season: Option<LiveSeason>,
    pub theme: Option<String>,
    /// All that the player can have now, sorted.
    pub available: Vec<String>,
    /// The running windows of what is available, by start and then by ref.
    pub windows: Vec<ListedWindow>,
    /// What is available and what that refers to, with overrides applied, in the player's language.
    pub manifests: BTreeMap<String, Value>,
    /// The player's variant in each experiment that they are in, by the experiment's id.
    pub variants: BTreeMap<String, String>,
    /// The passes and the ladders whose season is over, and whose payouts the player can still claim.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claimable: Vec<Claimable>,
    /// By ref, for those that were asked about.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub explain: BTreeMap<String, Explanation>,
}

/// Why a player gets a manifest or does not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    pub available: bool,
    /// Sentences. If it is not available, each is something that keeps it from the player.
    pub why: Vec<String>,
    /// The fields that do not have their plain values.
    pub overridden: Vec<OverriddenField>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OverriddenField {
    /// A JSON Pointer into the manifest.
    pub path: String,
    /// The override or the experiment that set it.
    pub by: Ref,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Id>,
    /// Null if the manifest has no such field.
    pub plain: Value,
    /// Null if the override removes the field.
    pub value: Value,
}

/// The part of an answer that depends on segments, rollouts and overrides, with no manifest in it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// The targeted manifests that are available to the player, sorted.
    pub available: Vec<Ref>,
    /// The overrides and experiments that apply to the player, sorted, each with the player's variant.
    pub overrides: Vec<(Ref, Option<Id>)>,
}
