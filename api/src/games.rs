//! Games, environments and freezes.

use events::event::Freeze;
use events::{ChangeId, FreezeId};
use manifests::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `POST /v1/games`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NewGame {
    pub id: Id,
    #[schemars(length(min = 1, max = 200))]
    pub name: String,
}

/// `POST /v1/games/{game}/environments`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NewEnvironment {
    pub id: Id,
    /// How many people must approve a change.
    #[schemars(range(max = 10))]
    pub approvals: u8,
}

/// `PUT /v1/games/{game}/environments`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EnvironmentOrder {
    /// Each of the game's environments, in the order in which content is promoted.
    pub order: Vec<Id>,
}

/// An item of `GET /v1/games`, and `GET /v1/games/{game}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GameView {
    pub id: Id,
    pub name: String,
    pub environments: Vec<EnvironmentView>,
}

/// `GET E`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnvironmentView {
    pub id: Id,
    pub approvals: u8,
    /// How many people hold a role that approves here.
    #[serde(default)]
    pub approvers: usize,
    /// 0 before the first release.
    pub release: u32,
    pub open_changes: usize,
}

/// `PUT E/approvals`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WantedApprovals {
    #[schemars(range(max = 10))]
    pub approvals: u8,
}

/// The answer to `PUT E/approvals`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ApprovalsInForce {
    pub approvals: u8,
    /// For a lower number, the change that must first be approved and published.
    pub change: Option<ChangeId>,
}

/// An item of `GET E/freezes`, and the answer to `POST E/freezes`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FreezeView {
    pub id: FreezeId,
    #[serde(flatten)]
    pub terms: Freeze,
}
