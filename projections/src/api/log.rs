use events::checkpoint::{SnapshotKey, VerifierKey};
use events::{Actor, ChangeId, EnvironmentId};
use manifests::time::Instant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `GET /v1/keys`, which needs no sign-in. Newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Keys {
    pub log: Vec<VerifierKey>,
    pub snapshot: Vec<SnapshotKey>,
}

/// An item of `GET /v1/log/index` and of `GET E/log`: an event in words, newest first.
///
/// `GET /v1/log/events?after=&limit=` has the events themselves, as export lines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IndexedEvent {
    pub position: u64,
    pub time: Instant,
    pub r#type: String,
    pub actor: Actor,
    pub environment: Option<EnvironmentId>,
    pub change: Option<ChangeId>,
    /// What the actor did, such as "approved change 31, Spring event".
    pub summary: String,
}

/// `GET /v1/log/head`. It grows with every write, so it tells a console when to read again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LogHead {
    /// Null for anyone but staff. A refusal would fill an idle browser's log with errors.
    pub size: Option<u64>,
}
