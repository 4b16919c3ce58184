//! A ladder's ranks, distribution and rewards, as the public page shows them.

use manifests::kinds::{Decay, Ladder, Rank, Reward, SoftReset};
use manifests::{Id, Manifest};
use projections::ladders::Histogram;
use projections::ladders::chart::{Distribution, colour};
use projections::ladders::words::{grouped, percent};

use super::sight::Sight;
use super::words::Words;

/// One ladder in one season.
pub struct Standings {
    pub manifest: Manifest,
    /// How many players were counted and when, if any were.
    pub counted: Option<String>,
    pub chart: Distribution,
    /// Highest rank first.
    pub rows: Vec<Row>,
    pub has_rewards: bool,
    pub rules: Vec<String>,
}

pub struct Row {
    pub rank: String,
    pub colour: String,
    /// What it takes to hold the rank.
    pub threshold: String,
    pub share: Option<String>,
    pub rewards: String,
}

impl Standings {
    pub fn new(
        sight: Sight,
        words: &Words,
        manifest: &Manifest,
        season: Option<&Id>,
        histogram: Option<&Histogram>,
    ) -> Option<Self> {
        let ladder = manifest.spec_as::<Ladder>()?;
        let ranks = &ladder.all_ranks_in(season);
        let reading = histogram.map(|histogram| histogram.reading(ranks, None));
        let rows = ranks.iter().enumerate().rev().map(|(height, rank)| Row {
            rank: rank.label().into(),
            colour: colour(height, ranks.len()),
            threshold: match rank.best {
                Some(best) => words.with_both("Best {0}, from {1}", best, rank.min_rating),
                None => rank.min_rating.to_string(),
            },
            share: reading.as_ref().map(|reading| percent(reading.ranks[height].share)),
            rewards: rewards(sight, words, ladder, season, rank),
        });
        let rows: Vec<_> = rows.collect();
        Some(Self {
            manifest: manifest.clone(),
            chart: histogram
                .map(|histogram| Distribution::of(ranks, &histogram.buckets))
                .unwrap_or_default(),
            has_rewards: rows.iter().any(|row| !row.rewards.is_empty()),
            rows,
            rules: rules(words, ladder),
            counted: reading.map(|reading| {
                let day = words.day(reading.taken_at.date_naive());
                match reading.players {
                    1 => words.with("1 player on {0}", day),
                    players => words.with_both("{0} players on {1}", count(words, players), day),
                }
            }),
        })
    }
}

/// Many languages would read the comma of "1,500" as a decimal mark.
fn count(words: &Words, number: u64) -> String {
    if words.is_english() { grouped(number) } else { number.to_string() }
}

/// What `rank` earns in `season`. An item that the public may not know of is left out.
fn rewards(
    sight: Sight,
    words: &Words,
    ladder: &Ladder,
    season: Option<&Id>,
    rank: &Rank,
) -> String {
    let told = |Reward { item, quantity }: &Reward| {
        let name = sight.get(&item.to_ref())?.name.clone();
        Some(if *quantity == 1 {
            name
        } else {
            format!("{} × {name}", count(words, (*quantity).into()))
        })
    };
    let prizes = ladder.rewards.iter();
    let own = prizes.filter(|prize| prize.rank == rank.id && Some(&prize.season.id) == season);
    own.flat_map(|prize| &prize.rewards).filter_map(told).collect::<Vec<_>>().join(", ")
}

/// A sentence for each rule that the ladder has.
fn rules(words: &Words, ladder: &Ladder) -> Vec<String> {
    let days = |days: u64| {
        if days == 1 { words.say("1 day").into() } else { words.with("{0} days", days) }
    };
    let decay = ladder.decay.as_ref().map(|Decay { from_rank, idle_days, rating_per_day }| {
        let ranks = ladder.all_ranks_in(None);
        let lowest = ranks.iter().find(|rank| rank.id == *from_rank);
        let lowest = lowest.map_or(from_rank.as_str(), Rank::label);
        words.fill(
            "{0} and above lose {1} rating a day after {2} without a match.",
            &[&lowest, rating_per_day, &days((*idle_days).into())],
        )
    });
    let reset = ladder.soft_reset.as_ref().map(|SoftReset { toward, factor }| {
        let part = ((1.0 - factor) * 1000.0).round() / 10.0;
        words.with_both("Between seasons, ratings move {0}% of the way to {1}.", part, toward)
    });
    let claims = ladder.claim_days.map(|period| {
        words.with("Rewards can be claimed for {0} after the season.", days(period.into()))
    });
    decay.into_iter().chain(reset).chain(claims).collect()
}
