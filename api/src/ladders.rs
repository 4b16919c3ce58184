//! Ladders' rating histograms and statistics.

use chrono::NaiveDate;
use manifests::time::{Instant, Moment};
use manifests::{Id, Manifest, Trusted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `POST E/ladders/{id}/histograms`, with a ladders token.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewHistogram {
    pub season: Id,
    /// When the players were counted. Now by default.
    pub taken_at: Option<Moment>,
    /// Lowest first, and none overlapping. A gap holds nobody.
    #[schemars(length(min = 1, max = 500))]
    pub buckets: Vec<Bucket>,
}

/// How many players have a rating in `[from, to)`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bucket {
    #[schemars(range(min = -1_000_000_000, max = 1_000_000_000))]
    pub from: f64,
    #[schemars(range(min = -1_000_000_000, max = 1_000_000_000))]
    pub to: f64,
    #[schemars(range(max = 1_000_000_000))]
    pub players: u32,
}

/// The answer to a posted histogram.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HistogramReceipt {
    /// The UTC day that it was taken on.
    pub day: NaiveDate,
    /// False if that day already has a histogram that was taken later.
    pub kept: bool,
}

/// An item of `GET E/ladders/{id}/histograms`: a histogram, and how it falls over the ranks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub taken_at: Instant,
    pub players: u64,
    /// Lowest first.
    pub ranks: Vec<RankShare>,
    pub buckets: Vec<Bucket>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RankShare {
    pub rank: Id,
    /// The rank's name, or else its id.
    #[serde(default)]
    pub name: String,
    pub players: u64,
    /// Of all players, from 0 to 1.
    pub share: f64,
    /// `share` less that of the season's reading before, if there is one.
    pub change: Option<f64>,
}

/// An item of `GET E/ladders`, and `GET E/ladders/{id}?season=`: a ladder in one season.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LadderView {
    #[serde(deserialize_with = "Trusted::one")]
    pub manifest: Manifest,
    /// The one asked for, or else the current one. Absent where no season is published.
    #[schemars(extend("x-almanac-kind" = "season"))]
    pub season: Option<Id>,
    /// What each rank earns in that season, in words, lowest rank first.
    pub rewards: Vec<String>,
    pub latest: Option<Reading>,
}
