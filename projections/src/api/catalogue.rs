use events::event::AcceptedRisk;
use events::{Actor, ChangeId, UserId};
use manifests::time::{Instant, Moment};
use manifests::{Difference, Digest, Id, Kind, Manifest, Ref, Window};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Page;

/// An item of `GET E/manifests?kind=`, and `GET E/manifests/{kind}/{id}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManifestView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// The release that last wrote it.
    pub release: u32,
    /// Its schedule in plain words.
    pub when: String,
    pub manifest: Manifest,
}

/// An item of `GET E/manifests/{kind}/{id}/history`, newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManifestVersion {
    pub release: u32,
    pub change: ChangeId,
    pub published_at: Instant,
    pub published_by: Actor,
    /// Null where the release removed it.
    pub manifest: Option<Manifest>,
    pub diff: Vec<Difference>,
}

/// An item of `GET E/releases`, newest first, and `GET E/releases/{n}`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseView {
    pub release: u32,
    pub change: ChangeId,
    pub title: String,
    pub published_at: Instant,
    pub published_by: Actor,
    pub approvals: Vec<UserId>,
    pub accepted: Vec<AcceptedRisk>,
    /// Of its `release.published` event.
    pub log_position: u64,
    /// The SHA-256 of its first snapshot for no particular audience.
    pub snapshot_digest: Digest,
}

/// An item of `GET E/timeline?from=&to=&change=`, by start and then by ref.
///
/// `change=31` adds the windows that this open change would publish, and `change=open` those of
/// every open change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimelineWindow {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// The open change that it is in. Absent when it is published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeId>,
    /// The rotation whose slot puts it on the air.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Ref>,
    #[serde(flatten)]
    pub window: Window,
}

/// `POST /v1/schedules/preview`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PreviewRequest {
    pub schedule: Value,
    pub from: Moment,
    pub to: Moment,
    /// With `environment`: where the manifest is that a `to` or a `during` names.
    pub game: Option<Id>,
    pub environment: Option<Id>,
    /// An open change there, to apply first.
    pub change: Option<ChangeId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SchedulePreview {
    /// The schedule in plain words.
    pub when: String,
    #[serde(flatten)]
    pub windows: Page<Window>,
}

/// An item of `GET /v1/schemas`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KindView {
    pub kind: Kind,
    pub title: String,
    pub description: String,
    /// The path of its JSON Schema.
    pub schema: String,
}
