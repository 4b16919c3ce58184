//! A ladder's ranks, distribution and rewards, as the public page shows them.

use manifests::kinds::Ladder;
use manifests::{Id, Manifest};
use projections::ladders::chart::{Distribution, colour};
use projections::ladders::{Histogram, words};

use super::sight::Sight;

/// One ladder in one season.
pub struct Standings<'a> {
    pub manifest: &'a Manifest,
    /// How many players were counted and when, if any were.
    pub counted: Option<String>,
    pub chart: Distribution,
    /// Highest rank first.
    pub rows: Vec<Row<'a>>,
    pub has_rewards: bool,
    pub rules: Vec<String>,
}

pub struct Row<'a> {
    pub rank: &'a Id,
    pub colour: String,
    pub min_rating: f64,
    pub share: Option<String>,
    pub rewards: String,
}

impl<'a> Standings<'a> {
    pub fn new(
        sight: Sight,
        (manifest, ladder): (&'a Manifest, &'a Ladder),
        season: Option<&Id>,
        histogram: Option<&Histogram>,
    ) -> Self {
        let ranks = ladder.ranks_in(season);
        let reading = histogram.map(|histogram| histogram.reading(ranks, None));
        let rewards = words::rewards(ladder, season, |item| Some(sight.get(item)?.name.clone()));
        let has_rewards = rewards.iter().any(|reward| !reward.is_empty());
        let rows = ranks.iter().zip(rewards).enumerate().map(|(height, (rank, rewards))| Row {
            rank: &rank.id,
            colour: colour(height, ranks.len()),
            min_rating: rank.min_rating,
            share: reading.as_ref().map(|reading| words::percent(reading.ranks[height].share)),
            rewards,
        });
        Self {
            manifest,
            chart: histogram
                .map(|histogram| Distribution::of(ranks, &histogram.buckets))
                .unwrap_or_default(),
            rows: rows.rev().collect(),
            has_rewards,
            rules: words::rules(ladder),
            counted: reading.map(|reading| {
                format!(
                    "{} on {}",
                    words::players(reading.players),
                    reading.taken_at.format("%-d %b %Y")
                )
            }),
        }
    }
}
