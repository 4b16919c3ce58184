//! One occurrence of a schedule.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::{Civil, Instant, Span};
use crate::{Digest, Ref};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    /// The civil start that the schedule gave it. It stays when this one window is moved.
    pub key: Civil,
    #[serde(flatten)]
    pub extent: Extent,
    /// The named stretches before it, at its end and after it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<Phase>,
    /// In a snapshot, a season's days up to the horizon.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub days: Vec<SeasonDay>,
    /// Of a rotation, the slot that it puts on the air, counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<usize>,
}

/// `[start, end)`. On the players' own clocks it is `[localStart, localEnd)`, and the instants
/// then span the whole world, from UTC+14 to UTC−12.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Extent {
    pub start: Instant,
    /// Absent when it is open-ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local_start: Option<Civil>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local_end: Option<Civil>,
}

impl Extent {
    pub fn contains(&self, instant: Instant) -> bool {
        self.start <= instant && self.end.is_none_or(|end| instant < end)
    }

    pub fn is_local(&self) -> bool {
        self.local_start.is_some()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Phase {
    pub name: PhaseName,
    #[serde(flatten)]
    pub extent: Extent,
}

/// Where phases overlap, the earliest of these is the one that counts.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum PhaseName {
    EndingSoon,
    Active,
    PreSeason,
    Review,
    Preview,
    /// From a later version of Almanac.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

impl fmt::Display for PhaseName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::EndingSoon => "ending soon",
            Self::Active => "active",
            Self::PreSeason => "pre-season",
            Self::Review => "review",
            Self::Preview => "preview",
            Self::Unknown => "unknown",
        })
    }
}

/// A day of a season or of its pre-season, each counted from 1. It lasts until the next begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SeasonDay {
    pub day: u32,
    pub start: Instant,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pre_season: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub balance_patch: bool,
}

impl Window {
    /// Whether the window or any of its phases shares an instant with `span`.
    pub fn overlaps(&self, span: Span) -> bool {
        self.extents().any(|extent| span.overlaps(extent.start, extent.end))
    }

    pub fn phase_at(&self, instant: Instant) -> Option<PhaseName> {
        let phases = self.phases.iter().map(|phase| (phase.name, &phase.extent));
        phases
            .chain([(PhaseName::Active, &self.extent)])
            .filter(|(name, extent)| *name != PhaseName::Unknown && extent.contains(instant))
            .map(|(name, _)| name)
            .min()
    }

    pub fn phase(&self, name: PhaseName) -> Option<&Extent> {
        self.phases.iter().find(|phase| phase.name == name).map(|phase| &phase.extent)
    }

    /// The instants at which something about this window changes.
    pub fn edges(&self) -> impl Iterator<Item = Instant> {
        let extents = self.extents().flat_map(|extent| [Some(extent.start), extent.end]).flatten();
        extents.chain(self.days.iter().map(|day| day.start))
    }

    /// A number that is the same for every player in this window of the manifest `of`. Games seed
    /// daily missions, generated content and playlists with it.
    pub fn seed(&self, of: &Ref) -> u32 {
        let [a, b, c, d, ..] = Digest::of(format!("{of}@{}", self.key)).0;
        u32::from_be_bytes([a & 0x7f, b, c, d])
    }

    fn extents(&self) -> impl Iterator<Item = &Extent> {
        self.phases.iter().map(|phase| &phase.extent).chain([&self.extent])
    }
}
