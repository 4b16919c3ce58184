//! Where the marks of a ladder's charts go. Places are percentages of the plot, from its top left,
//! so that a chart fills any width while its text keeps its size.

use api::{Bucket, Reading};
use manifests::Id;
use manifests::kinds::Rank;

use super::words;

/// The height of the tallest bar, which leaves room above it for the ranks' names.
const TALLEST: f64 = 82.0;

/// The least distance between two numbers on the axis.
const TICK_ROOM: f64 = 10.0;

/// A histogram, with each bar cut at the ranks' edges.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Distribution {
    pub bars: Vec<Bar>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bar {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub colour: String,
    /// The whole bucket, in words.
    pub title: String,
}

/// Where a rank begins.
#[derive(Debug, Clone, PartialEq)]
pub struct Edge {
    pub x: f64,
    pub rank: Id,
    /// Whether the rank is too narrow for its name to be written across it.
    pub is_tight: bool,
    /// The rating here, if the axis has room for it.
    pub tick: Option<f64>,
}

impl Distribution {
    /// A bar's height is its players per point of rating, so a wide bucket does not tower.
    pub fn of(ranks: &[Rank], buckets: &[Bucket]) -> Self {
        let mut chart = Self::default();
        let Some((first, last)) = buckets.first().zip(buckets.last()) else { return chart };
        let place = |rating: f64| (rating - first.from) / (last.to - first.from) * 100.0;
        let density = |bucket: &Bucket| f64::from(bucket.players) / (bucket.to - bucket.from);
        let densest = buckets.iter().map(density).fold(0.0, f64::max);
        let mut last_tick = f64::NEG_INFINITY;
        for (index, rank) in ranks.iter().enumerate() {
            let low = if index == 0 { first.from } else { rank.min_rating.max(first.from) };
            let high = ranks.get(index + 1).map_or(last.to, |next| next.min_rating.min(last.to));
            if high <= low {
                continue;
            }
            let x = place(low);
            let tick = (x - last_tick >= TICK_ROOM && x < 100.0 - TICK_ROOM / 2.0).then_some(low);
            last_tick = tick.map_or(last_tick, |_| x);
            let is_tight = place(high) - x < (rank.id.as_str().len() + 1) as f64 * 1.1;
            chart.edges.push(Edge { x: rounded(x), rank: rank.id.clone(), is_tight, tick });
            for bucket in buckets
                .iter()
                .filter(|bucket| bucket.players > 0 && bucket.from < high && low < bucket.to)
            {
                let left = place(bucket.from.max(low));
                let right = place(bucket.to.min(high));
                let height = density(bucket) / densest * TALLEST;
                let Bucket { from, to, players } = *bucket;
                chart.bars.push(Bar {
                    x: rounded(left),
                    y: rounded(100.0 - height),
                    width: rounded(right - left),
                    height: rounded(height),
                    colour: colour(index, ranks.len()),
                    title: format!("{from} to {to}: {}", words::players(players.into())),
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

/// A rank's colour. It runs from cool to warm as ranks rise, at a lightness that shows on a light
/// page and on a dark one.
pub fn colour(height: usize, ranks: usize) -> String {
    let rise = height as f64 / ranks.saturating_sub(1).max(1) as f64;
    format!("oklch(0.68 {:.3} {:.0})", 0.1 + 0.06 * rise, (200.0 + 230.0 * rise) % 360.0)
}

fn rounded(place: f64) -> f64 {
    (place * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::super::histogram::tests::{histogram, ladder};
    use super::*;

    #[test]
    fn a_bar_is_cut_at_a_ranks_edge_and_is_as_tall_as_it_is_dense() {
        let buckets = histogram(&[(800.0, 1200.0, 100), (1200.0, 1300.0, 50)]).buckets;
        let Distribution { bars, edges } = Distribution::of(&ladder(), &buckets);
        let bars: Vec<_> = bars.iter().map(|bar| (bar.x, bar.width, bar.height)).collect();
        assert_eq!(bars, [(0.0, 40.0, 41.0), (40.0, 40.0, 41.0), (80.0, 20.0, 82.0)]);
        let edges: Vec<_> =
            edges.iter().map(|edge| (edge.rank.as_str(), edge.x, edge.tick)).collect();
        assert_eq!(edges, [("Bronze", 0.0, Some(800.0)), ("Silver", 40.0, Some(1000.0))]);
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
