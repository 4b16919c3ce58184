//! What game servers read: a release, resolved for a span of time and an audience.
//!
//! Refs and manifests are plain text and JSON here, so that a reader built today can hold a
//! snapshot with kinds and fields from a later Almanac.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveTime, TimeDelta};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::time::{Instant, Span};
use crate::{Id, Kind, PhaseName, Viewpoint, Window, json};

pub const FORMAT: u32 = 1;

/// How far past the start of the UTC day a snapshot lists windows.
pub const HORIZON: TimeDelta = TimeDelta::days(35);

/// The response header that holds a snapshot's signatures.
pub const SIGNATURE_HEADER: &str = "almanac-signature";

/// From the start of the UTC day of `instant` to the horizon.
pub fn outlook(instant: Instant) -> Span {
    let from = instant.date_naive().and_time(NaiveTime::MIN).and_utc();
    Span { from, to: from + HORIZON }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub format: u32,
    pub game: Id,
    pub environment: Id,
    pub audience: Viewpoint,
    /// 0 before the first release.
    pub release: u32,
    pub epoch: u32,
    /// The position of the last event that affects this environment's delivery.
    pub log_position: u64,
    pub valid_from: Instant,
    pub valid_until: Instant,
    pub horizon: Instant,
    pub live: Live,
    /// By start, and then by ref.
    pub windows: Vec<ListedWindow>,
    pub stopped: Vec<String>,
    pub manifests: BTreeMap<String, Value>,
    /// Those of `manifests` that have no schedule and yet are not always available: a rotation
    /// gives them their windows.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub rotating: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListedWindow {
    #[serde(rename = "ref")]
    pub reference: String,
    pub seed: u32,
    /// Whether the game server must still settle who is inside it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
    /// The rotation that puts it on the air, whose audience applies too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<String>,
    #[serde(flatten)]
    pub window: Window,
}

/// All that a simple game server needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Live {
    pub season: Option<LiveSeason>,
    /// The id of the live theme with the highest priority.
    pub theme: Option<String>,
    /// The refs that are inside a window for everyone who the poll describes.
    pub active: BTreeSet<String>,
    /// The refs that are inside a window for some of them.
    pub conditional: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveSeason {
    pub id: String,
    pub phase: PhaseName,
    /// Null in a preview or a review.
    pub day: Option<u32>,
    pub balance_patch_day: bool,
}

impl Snapshot {
    /// The bytes that are signed, served and replayed.
    pub fn to_json(&self) -> String {
        json::canonical(self)
    }

    /// What is live at any instant from `validFrom` to `horizon`, with no zone data.
    pub fn live_at(&self, instant: Instant) -> Live {
        let running = || self.windows.iter().filter(|it| it.window.extent.contains(instant));
        let refs = |conditional: bool| -> BTreeSet<String> {
            let windows = running().filter(|listed| listed.conditional == conditional);
            windows.map(|listed| listed.reference.clone()).collect()
        };
        let active = refs(false);
        Live {
            season: self.season_at(instant),
            theme: self.theme_among(running()),
            conditional: &refs(true) - &active,
            active,
        }
    }

    fn season_at(&self, instant: Instant) -> Option<LiveSeason> {
        let seasons = self.windows.iter().filter_map(|listed| {
            let id = id_if_kind(&listed.reference, Kind::Season)?;
            Some((listed.window.phase_at(instant)?, id, &listed.window))
        });
        let (phase, id, window) = seasons.min_by_key(|(phase, ..)| *phase)?;
        let has_days = !matches!(phase, PhaseName::Preview | PhaseName::Review);
        let today = window.days.iter().rfind(|day| has_days && day.start <= instant);
        Some(LiveSeason {
            id: id.into(),
            phase,
            day: today.map(|day| day.day),
            balance_patch_day: today.is_some_and(|day| day.balance_patch),
        })
    }

    /// The highest priority wins, and of equals the one that started last.
    fn theme_among<'a>(&self, running: impl Iterator<Item = &'a ListedWindow>) -> Option<String> {
        let themes = running.filter(|listed| !listed.conditional).filter_map(|listed| {
            let id = id_if_kind(&listed.reference, Kind::Theme)?;
            let priority = self.manifests.get(&listed.reference)?["spec"]["priority"].as_i64();
            Some((priority.unwrap_or(0), listed.window.extent.start, id))
        });
        themes.max().map(|(.., id)| id.into())
    }
}

fn id_if_kind(reference: &str, kind: Kind) -> Option<&str> {
    reference.strip_prefix(kind.name())?.strip_prefix('/')
}
