//! Published manifests, stops, releases, the timeline, and what is on the air.

use events::event::AcceptedRisk;
use events::{Actor, ChangeId, UserId};
use manifests::schedule::Zone;
use manifests::time::{Instant, Moment};
use manifests::{
    Difference, Digest, Extent, Id, Kind, Manifest, PhaseName, Ref, Trusted, Viewpoint, Window,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Page;

/// An item of `GET E/manifests`, and `GET E/manifests/{kind}/{id}`. Both take `change`, an open
/// change to apply first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManifestView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// The release that last wrote it, or 0 if only the change has it.
    pub release: u32,
    /// The change that was asked for, if it writes this manifest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeId>,
    /// Its schedule in plain words.
    pub when: String,
    pub status: Status,
    /// The window that it is in, or else its next.
    pub window: Option<Extent>,
    /// Whether only a segment or a rollout gets it, be that its own or one that is passed down.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub targeted: bool,
    #[serde(deserialize_with = "Trusted::one")]
    pub manifest: Manifest,
}

/// An item of `GET E/manifest-summaries`, which lists as `GET E/manifests` does, without the content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManifestSummary {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub status: Status,
    /// The window that it is in, or else its next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<Extent>,
    /// The end of its own embargo, be that past or to come.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reveal_at: Option<Instant>,
    /// Whether only a segment or a rollout gets it, be that its own or one that is passed down.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub targeted: bool,
}

/// Where a manifest stands now.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Stopped,
    Live,
    Upcoming,
    Embargoed,
    /// It has no schedule.
    Always,
    /// It is a switch that is not running.
    Off,
    Ended,
}

/// The query of `GET E/manifests`, besides `limit` and `cursor`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ManifestFilter {
    /// One kind, or several with commas between.
    pub kind: Option<String>,
    /// Only these refs, with commas between. One that names nothing is passed over.
    pub refs: Option<String>,
    /// Words that must each be in its ref, name, description or tags, in any case.
    #[schemars(length(max = 300))]
    pub q: Option<String>,
    pub status: Option<Status>,
    pub tag: Option<String>,
    /// `ref` by default.
    pub sort: Option<ManifestOrder>,
    pub descending: Option<bool>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
}

impl ManifestFilter {
    /// Whether the list is in ascending order of refs, which is the order that a catalogue has.
    pub fn is_by_ref(&self) -> bool {
        self.sort.unwrap_or_default() == ManifestOrder::Ref && self.descending != Some(true)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ManifestOrder {
    #[default]
    Ref,
    Name,
    /// By status, and then by the start of its window.
    Status,
    Release,
    /// By the price in the currency that most of the list has, and then by other currencies and in-game
    /// costs. What has no price comes last in either direction.
    Price,
}

/// An item of `GET E/manifests/{kind}/{id}/uses?change=`: a manifest that names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Use {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// Where, as JSON Pointers.
    pub paths: Vec<String>,
}

/// An item of `GET E/stops`, and the answer to `POST E/stops`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StopView {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub reason: String,
    pub stopped_by: Actor,
    pub stopped_at: Instant,
    /// What cannot work without it, and so is off the air too.
    pub takes_down: Vec<Casualty>,
}

/// An item of `GET E/manifests/{kind}/{id}/dependents`: what a stop of it would take down too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Casualty {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// If only some players lose it, or only at times: the segment that decides who, or the override
    /// or experiment that makes it need what is stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<Ref>,
}

/// `POST E/stops`. `DELETE E/stops/{kind}/{id}` lifts one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NewStop {
    #[serde(rename = "ref")]
    pub reference: Ref,
    #[schemars(length(min = 1, max = 2000))]
    pub reason: String,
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
    #[serde(deserialize_with = "Trusted::optional")]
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
#[serde(rename_all = "camelCase")]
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
    /// Whether a stop has taken it off the air.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stopped: bool,
    /// Whose clock its schedule is written in.
    pub zone: Zone,
    /// Until then, game servers get no trace of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reveal_at: Option<Instant>,
    /// Of the changes that were asked for, those that would move or remove this published window.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced_in: Vec<ChangeId>,
    /// Who gets it, in words. Absent for everyone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
    /// Whether only some of the players that were asked about get it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
    /// Whether only a segment or a rollout gets it, be that its own or one that is passed down.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub targeted: bool,
    /// The overrides and experiments that alter it during this window, unless they are stopped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overridden_by: Vec<OverriddenStretch>,
    #[serde(flatten)]
    pub window: Window,
}

/// The part of a window in which one override or experiment runs, as far as the span that was asked
/// for shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OverriddenStretch {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub start: Instant,
    /// Null if neither the window nor the override ends.
    pub end: Option<Instant>,
    /// Whether the override goes off and on again between `start` and `end`.
    pub intermittent: bool,
}

/// The query of `GET E/live`, besides `limit` and `cursor`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveQuery {
    /// The instant: by default `asOf`, or else now.
    pub at: Option<Moment>,
    /// Use only the events up to this time. It is `at` by default, or with `change`, now.
    pub as_of: Option<Moment>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
    #[serde(flatten)]
    pub viewpoint: Viewpoint,
}

/// An item of `GET E/live`, by ref: a manifest that is on the air.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveManifest {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// Null for what is always available.
    pub window: Option<Extent>,
    pub phase: Option<PhaseName>,
    /// Whether only some of the players that were asked about get it.
    pub conditional: bool,
    /// Whether only a segment or a rollout gets it, be that its own or one that is passed down.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub targeted: bool,
    pub rotation: Option<LiveRotation>,
    /// The release that had last written it.
    pub written_in: u32,
    /// The environment's release.
    pub release: u32,
    /// The instant that was asked about.
    pub at: Instant,
}

/// The rotation whose slot puts a manifest on the air.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LiveRotation {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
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
