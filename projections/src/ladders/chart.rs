//! Where the marks of a ladder's charts go. Places are those of [`crate::charts`].

use api::{Bucket, Reading};
use manifests::kinds::Rank;

use super::words;
use crate::charts::{Frame, Scale, Spot, brief, instant_number, rounded};
use crate::outcomes::words::day;

/// The most of the plot's height that a bar takes, which leaves room above it for the ranks' names.
const TALLEST: f64 = 0.88;

/// A histogram, with each bar cut at the ranks' edges.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Distribution {
    pub bars: Vec<Bar>,
    pub edges: Vec<Edge>,
    /// It has a spot for each bucket.
    pub frame: Frame,
    /// The players of each spot, for a page that has words of its own.
    pub players: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bar {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub colour: String,
}

/// Where a rank begins.
#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    pub x: f64,
    pub rank: String,
    /// Whether the rank is too narrow for its name to be written across it.
    pub is_tight: bool,
}

impl Distribution {
    /// A bar's height is its players in the width of the narrowest bucket, so a wide one does not tower.
    pub fn of(ranks: &[Rank], buckets: &[Bucket]) -> Self {
        let mut chart = Self::default();
        let Some((first, last)) = buckets.first().zip(buckets.last()) else { return chart };
        let place = |rating: f64| (rating - first.from) / (last.to - first.from) * 100.0;
        let width = |bucket: &Bucket| bucket.to - bucket.from;
        let narrowest = buckets.iter().map(width).fold(f64::INFINITY, f64::min);
        let density = |bucket: &Bucket| f64::from(bucket.players) * narrowest / width(bucket);
        let densest = buckets.iter().map(density).fold(0.0, f64::max);
        let players = Scale::between(0.0, densest / TALLEST).whole().widened();
        let spot = |bucket: &Bucket| Spot {
            x: rounded(place((bucket.from + bucket.to) / 2.0)),
            left: rounded(place(bucket.from)),
            width: rounded(place(bucket.to) - place(bucket.from)),
            lines: vec![
                format!("{}–{}", bucket.from, bucket.to),
                words::players(bucket.players.into()),
            ],
        };
        chart.players = buckets.iter().map(|bucket| bucket.players).collect();
        chart.frame = Frame {
            across: Scale::between(first.from, last.to).across("Rating", brief),
            up: players.up_briefly(&format!("Players per {} of rating", brief(narrowest))),
            spots: buckets.iter().map(spot).collect(),
        };
        // A top rank begins at a position and not at a rating, so it has no edge.
        let rated = &ranks[..ranks.partition_point(|rank| rank.best.is_none())];
        for (index, rank) in rated.iter().enumerate() {
            let low = if index == 0 { first.from } else { rank.min_rating.max(first.from) };
            let high = rated.get(index + 1).map_or(last.to, |next| next.min_rating.min(last.to));
            if high <= low {
                continue;
            }
            let x = place(low);
            let is_tight = place(high) - x < (rank.label().chars().count() + 1) as f64 * 1.1;
            chart.edges.push(Edge { x: rounded(x), rank: rank.label().into(), is_tight });
            for bucket in buckets
                .iter()
                .filter(|bucket| bucket.players > 0 && bucket.from < high && low < bucket.to)
            {
                let left = place(bucket.from.max(low));
                let right = place(bucket.to.min(high));
                let height = 100.0 - players.y(density(bucket));
                chart.bars.push(Bar {
                    x: rounded(left),
                    y: rounded(100.0 - height),
                    width: rounded(right - left),
                    height: rounded(height),
                    colour: colour(index, ranks.len()),
                });
            }
        }
        chart
    }
}

/// For each rank, lowest first, the `points` of a polygon that is as thick as its share over time.
/// `readings` go oldest first. It takes two to show a movement.
pub fn movement(readings: &[Reading]) -> Vec<String> {
    let [first, .., last] = readings else { return Vec::new() };
    let since_first = |reading: &Reading| (reading.taken_at - first.taken_at).as_seconds_f64();
    let outline = |ranks_below: usize| {
        readings.iter().map(move |reading| {
            let below: f64 = reading.ranks.iter().take(ranks_below).map(|rank| rank.share).sum();
            let x = since_first(reading) / since_first(last) * 100.0;
            format!("{},{}", rounded(x), rounded(100.0 - below * 100.0))
        })
    };
    let band = |height| outline(height + 1).chain(outline(height).rev()).collect::<Vec<_>>();
    (0..last.ranks.len()).map(|height| band(height).join(" ")).collect()
}

/// The frame of [`movement`], with a spot for each reading.
pub fn movement_frame(readings: &[Reading]) -> Frame {
    let [first, .., last] = readings else { return Frame::default() };
    let days = Scale::between(instant_number(first.taken_at), instant_number(last.taken_at));
    let mark = |reading: &Reading| {
        let ranks = reading.ranks.iter().rev();
        let shares = ranks.map(|rank| format!("{}: {}", rank.name, words::percent(rank.share)));
        let lines = [day(reading.taken_at.date_naive())].into_iter().chain(shares).collect();
        (days.x(instant_number(reading.taken_at)), lines)
    };
    Frame {
        across: days.dates("Day (UTC)"),
        up: Scale::between(0.0, 100.0).up("Share of players", |share| format!("{}%", brief(share))),
        spots: Spot::around(readings.iter().map(mark)),
    }
}

/// A rank's colour. It runs from cool to warm as ranks rise, at a lightness that shows on a light
/// page and on a dark one.
pub fn colour(height: usize, ranks: usize) -> String {
    let rise = height as f64 / ranks.saturating_sub(1).max(1) as f64;
    format!("oklch(0.68 {:.3} {:.0})", 0.1 + 0.06 * rise, (200.0 + 230.0 * rise) % 360.0)
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::super::histogram::tests::{histogram, ladder};
    use super::*;

    #[test]
    fn a_bar_is_cut_at_a_ranks_edge_and_is_as_tall_as_it_is_dense() {
        let buckets = histogram(&[(800.0, 1200.0, 100), (1200.0, 1300.0, 50)]).buckets;
        let Distribution { bars, edges, frame, .. } = Distribution::of(&ladder(), &buckets);
        let bars: Vec<_> = bars.iter().map(|bar| (bar.x, bar.width, bar.height)).collect();
        assert_eq!(bars, [(0.0, 40.0, 41.67), (40.0, 40.0, 41.67), (80.0, 20.0, 83.33)]);
        let edges: Vec<_> = edges.iter().map(|edge| (edge.rank.as_str(), edge.x)).collect();
        assert_eq!(edges, [("Bronze", 0.0), ("Silver", 40.0)]);
        assert_eq!(frame.up.label, "Players per 100 of rating");
        assert_eq!(frame.spots[1].lines, ["1200–1300", "50 players"]);
    }

    #[test]
    fn the_ranks_shares_are_stacked_from_the_lowest() {
        let first = histogram(&[(0.0, 1000.0, 1)]).reading(&ladder(), None);
        let mut last = histogram(&[(500.0, 1500.0, 2)]).reading(&ladder(), None);
        last.taken_at += TimeDelta::days(1);
        assert!(movement(std::slice::from_ref(&first)).is_empty());
        let bands = movement(&[first, last]);
        assert_eq!(bands[..2], ["0,0 100,50 100,100 0,100", "0,0 100,0 100,50 0,0"]);
    }
}
