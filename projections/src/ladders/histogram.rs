//! Validates a histogram of ratings, and divides it among a ladder's ranks.

use api::{Bucket, RankShare, Reading};
use manifests::Finding;
use manifests::kinds::Rank;
use manifests::time::{Instant, Span, rfc3339};

/// How far a backend's clock may run ahead of ours.
const CLOCK_SKEW: chrono::TimeDelta = chrono::TimeDelta::minutes(5);

/// Players are divided by a bucket's width, which must leave a finite number.
const NARROWEST_BUCKET: f64 = 0.000_001;

/// A count of one ladder's players by rating.
#[derive(Debug, Clone, PartialEq)]
pub struct Histogram {
    pub taken_at: Instant,
    pub buckets: Vec<Bucket>,
}

/// The players of one rank.
struct Portion {
    players: u64,
    /// Their fraction of all players, from 0 to 1.
    share: f64,
}

impl Histogram {
    /// Why this histogram cannot be posted at `now` to a season that is measured during `season`.
    pub fn faults(&self, season: Span, now: Instant) -> Vec<Finding> {
        let mut faults = Vec::new();
        if self.taken_at > now + CLOCK_SKEW {
            let message = format!("this is in the future; it is now {}", rfc3339(now));
            faults.push(Finding::invalid("/takenAt", message));
        } else if !(season.from..season.to).contains(&self.taken_at) {
            let (edge, instant) = if self.taken_at < season.from {
                ("from", season.from)
            } else {
                ("until", season.to)
            };
            let message = format!(
                "this season's players can be counted {edge} {}, and these were counted at {}",
                rfc3339(instant),
                rfc3339(self.taken_at)
            );
            faults.push(Finding::invalid("/takenAt", message));
        }
        let mut floor = f64::NEG_INFINITY;
        for (index, Bucket { from, to, .. }) in self.buckets.iter().enumerate() {
            if *from < floor {
                let message = format!(
                    "buckets go lowest first and cannot overlap, so this must be {floor} or more"
                );
                faults.push(Finding::invalid(format!("/buckets/{index}/from"), message));
            }
            if to - from < NARROWEST_BUCKET {
                let message = format!("this must be above from, by at least {NARROWEST_BUCKET}");
                faults.push(Finding::invalid(format!("/buckets/{index}/to"), message));
            }
            floor = *to;
        }
        faults
    }

    /// How the players fall over `ranks`, and how that has moved since `before`.
    pub fn reading(&self, ranks: &[Rank], before: Option<&Self>) -> Reading {
        let earlier = before.map(|before| before.by_rank(ranks));
        let ranks = ranks.iter().zip(self.by_rank(ranks)).enumerate();
        let ranks = ranks.map(|(height, (rank, Portion { players, share }))| RankShare {
            rank: rank.id.clone(),
            name: rank.label().into(),
            players,
            share,
            change: earlier.as_ref().map(|earlier| share - earlier[height].share),
        });
        Reading {
            taken_at: self.taken_at,
            players: self.players_below(f64::INFINITY),
            ranks: ranks.collect(),
            buckets: self.buckets.clone(),
        }
    }

    /// Each rank's players and share. Rounding at the edges, and not in each rank, keeps the sum.
    fn by_rank(&self, ranks: &[Rank]) -> Vec<Portion> {
        let total = self.players_below(f64::INFINITY);
        let edges = ranks.iter().skip(1).map(|rank| {
            let outside_the_best = rank.best.map_or(0, |best| total.saturating_sub(best.into()));
            self.players_below(rank.min_rating).max(outside_the_best)
        });
        let below: Vec<u64> = [0].into_iter().chain(edges).chain([total]).collect();
        let players = below.array_windows().map(|[lower, upper]| upper - lower);
        players
            .map(|players| Portion { players, share: players as f64 / total.max(1) as f64 })
            .collect()
    }

    /// How many players are rated below `rating`, taking each bucket's players to be spread evenly.
    fn players_below(&self, rating: f64) -> u64 {
        let below = self.buckets.iter().map(|Bucket { from, to, players }| {
            f64::from(*players) * ((rating - from) / (to - from)).clamp(0.0, 1.0)
        });
        below.sum::<f64>().round() as u64
    }
}

#[cfg(test)]
pub(super) mod tests {
    use chrono::TimeDelta;
    use serde_json::json;

    use super::*;

    pub fn ladder() -> Vec<Rank> {
        let ranks = [("Bronze", 0), ("Silver", 1000), ("Gold", 1500)];
        let ranks = ranks.map(|(id, rating)| json!({ "id": id, "minRating": rating }));
        serde_json::from_value(json!(ranks)).unwrap()
    }

    pub fn histogram(buckets: &[(f64, f64, u32)]) -> Histogram {
        let buckets = buckets.iter().map(|&(from, to, players)| Bucket { from, to, players });
        Histogram { taken_at: Instant::UNIX_EPOCH, buckets: buckets.collect() }
    }

    fn players(buckets: &[(f64, f64, u32)]) -> Vec<u64> {
        histogram(buckets).reading(&ladder(), None).ranks.iter().map(|rank| rank.players).collect()
    }

    #[test]
    fn a_bucket_across_a_ranks_edge_is_split_in_proportion() {
        assert_eq!(players(&[(900.0, 1300.0, 100)]), [25, 75, 0]);
        assert_eq!(players(&[(500.0, 2500.0, 40)]), [10, 10, 20]);
        assert_eq!(players(&[(900.0, 1000.0, 7), (1000.0, 1100.0, 9)]), [7, 9, 0]);
    }

    #[test]
    fn a_top_rank_takes_the_best_players_who_have_its_rating() {
        let mut ranks = ladder();
        ranks.push(Rank { id: "Legend".parse().unwrap(), best: Some(10), ..ranks[2].clone() });
        let players = |gold| {
            let reading =
                histogram(&[(0.0, 1000.0, 50), (1500.0, 2000.0, gold)]).reading(&ranks, None);
            reading.ranks.iter().map(|rank| rank.players).collect::<Vec<_>>()
        };
        assert_eq!(players(25), [50, 0, 15, 10]);
        assert_eq!(players(4), [50, 0, 0, 4]);
    }

    #[test]
    fn ratings_below_every_rank_count_as_the_lowest() {
        assert_eq!(players(&[(-300.0, -100.0, 5), (9000.0, 9001.0, 2)]), [5, 0, 2]);
    }

    #[test]
    fn the_ranks_add_up_to_the_players_however_they_round() {
        for total in 0..200 {
            assert_eq!(players(&[(500.0, 2000.0, total)]).iter().sum::<u64>(), u64::from(total));
        }
    }

    #[test]
    fn a_share_moves_against_the_reading_before() {
        let before = histogram(&[(0.0, 1000.0, 3), (1000.0, 1500.0, 1)]);
        let after = histogram(&[(0.0, 1000.0, 4), (1000.0, 2000.0, 4)]);
        let ranks = after.reading(&ladder(), Some(&before)).ranks;
        let moved: Vec<_> = ranks.iter().map(|rank| (rank.share, rank.change.unwrap())).collect();
        assert_eq!(moved, [(0.5, -0.25), (0.25, 0.0), (0.25, 0.25)]);
    }

    #[test]
    fn an_empty_ladder_has_no_shares() {
        let reading = histogram(&[(0.0, 10.0, 0)]).reading(&ladder(), None);
        assert!(reading.ranks.iter().all(|rank| rank.share == 0.0 && rank.change.is_none()));
    }

    #[test]
    fn a_histogram_is_taken_during_its_season_and_not_in_the_future() {
        let minute = |count| Instant::UNIX_EPOCH + TimeDelta::minutes(count);
        let is_taken = |taken_at, now| {
            let histogram = Histogram { taken_at: minute(taken_at), ..histogram(&[]) };
            histogram.faults(Span { from: minute(10), to: minute(100) }, minute(now)).is_empty()
        };
        assert!(is_taken(10, 50) && is_taken(55, 50) && is_taken(99, 200));
        assert!(!is_taken(9, 50) && !is_taken(56, 50) && !is_taken(100, 200));
    }
}
