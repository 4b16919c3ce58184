//! Community goals.

use manifests::rules::MilestoneStanding;
use manifests::time::Instant;
use manifests::{Id, Ref};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer to `GET E/goals/{id}`: how far a community goal has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GoalView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub metric: Id,
    pub start: Instant,
    pub end: Option<Instant>,
    /// The `sum` of the latest outcome of the goal's metric, rounded down. It is 0 until one is posted.
    pub total: u64,
    /// How many players that outcome counts.
    pub players: u64,
    /// When that outcome was counted.
    pub taken_at: Option<Instant>,
    /// Whether the demo made it up.
    pub synthetic: bool,
    /// How many milestones are reached.
    pub reached: usize,
    /// The total as a part of the last threshold, from 0 to 1.
    pub share: f64,
    pub milestones: Vec<MilestoneStanding>,
}
