use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Mode, Reward, Season, repeats};
use crate::{Finding, Id, IdOf, Manifest, listed};

/// A ranked ladder. Players' ratings stay with the game; these are the rules for them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ladder {
    /// Lowest first. They hold in every season that has no ranks of its own.
    #[schemars(length(min = 1, max = 200))]
    pub ranks: Vec<Rank>,
    /// The seasons that have ranks of their own, such as those that ended before the ranks moved.
    #[serde(default)]
    pub season_ranks: Vec<SeasonRanks>,
    pub mode: Option<IdOf<Mode>>,
    pub decay: Option<Decay>,
    pub soft_reset: Option<SoftReset>,
    /// What each rank earns at the end of a season.
    #[serde(default)]
    pub rewards: Vec<RankReward>,
    /// A match is fair when the expected score is within this of 0.5.
    #[schemars(range(min = 0.0, max = 0.5))]
    pub fair_window: Option<f64>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SeasonRanks {
    #[schemars(length(min = 1))]
    pub seasons: Vec<IdOf<Season>>,
    /// Lowest first.
    #[schemars(length(min = 1, max = 200))]
    pub ranks: Vec<Rank>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rank {
    pub id: Id,
    pub min_rating: f64,
}

/// What an idle player loses.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Decay {
    /// The lowest rank that decays.
    pub from_rank: Id,
    /// The first idle day that costs rating.
    #[schemars(range(min = 1))]
    pub idle_days: u32,
    #[schemars(range(min = 0.0))]
    pub rating_per_day: f64,
}

/// Between seasons a rating becomes `toward + (rating − toward) × factor`.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct SoftReset {
    pub toward: f64,
    /// How much of the distance is kept.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub factor: f64,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RankReward {
    pub season: IdOf<Season>,
    pub rank: Id,
    pub rewards: Vec<Reward>,
}

impl Ladder {
    /// The code of the error for changing a finished season's ranks. The finding's `related` has
    /// the seasons.
    pub const RANKS_REWRITTEN: &str = "finished-season-rewritten";
    /// The code of the risk for making a running season's rank harder. The finding's `related` has
    /// the season.
    pub const RANK_RAISED: &str = "rank-raised";

    /// Where `season` is in `season_ranks`, if it has ranks of its own.
    pub fn own_ranks_index(&self, season: &Id) -> Option<usize> {
        self.season_ranks
            .iter()
            .position(|own| own.seasons.iter().any(|listed| listed.id == *season))
    }

    /// The ranks that hold in `season`, lowest first.
    pub fn ranks_in(&self, season: Option<&Id>) -> &[Rank] {
        let own = season.and_then(|season| self.own_ranks_index(season));
        own.map_or(&self.ranks, |index| &self.season_ranks[index].ranks)
    }
}

impl Rank {
    /// How high the rank called `id` is among `ranks`, counted from 0.
    pub fn height(ranks: &[Self], id: &Id) -> Option<usize> {
        ranks.iter().position(|rank| rank.id == *id)
    }

    /// The highest of `ranks` that `rating` reaches. A rating below them all gets the lowest.
    pub fn reached(ranks: &[Self], rating: f64) -> Option<&Self> {
        ranks.iter().rfind(|rank| rank.min_rating <= rating).or(ranks.first())
    }
}

impl KindSpec for Ladder {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let mut faults = disorder("/spec/ranks", &self.ranks);
        let mut own_ranks = HashMap::new();
        for (index, own) in self.season_ranks.iter().enumerate() {
            let path = format!("/spec/seasonRanks/{index}");
            faults.extend(disorder(&format!("{path}/ranks"), &own.ranks));
            for (place, season) in own.seasons.iter().enumerate() {
                if own_ranks.insert(&season.id, &own.ranks).is_some() {
                    let message = format!("season {} is listed twice; keep one", season.id);
                    faults.push(Finding::invalid(format!("{path}/seasons/{place}"), message));
                }
            }
        }
        for (index, reward) in self.rewards.iter().enumerate() {
            let ranks = own_ranks.get(&reward.season.id).copied().unwrap_or(&self.ranks);
            let fault = unknown(format!("/spec/rewards/{index}/rank"), &reward.rank, ranks);
            faults.extend(fault.map(|fault| fault.with(&reward.season.to_ref())));
        }
        if let Some(decay) = &self.decay {
            faults.extend(unknown("/spec/decay/fromRank".into(), &decay.from_rank, &self.ranks));
        }
        let rewarded =
            self.rewards.iter().map(|reward| format!("{} of {}", reward.rank, reward.season.id));
        faults.extend(repeats("/spec/rewards", "rank", rewarded));
        faults
    }
}

/// The faults of the list of ranks at `path`.
fn disorder(path: &str, ranks: &[Rank]) -> Vec<Finding> {
    let mut faults = repeats(path, "id", ranks.iter().map(|rank| &rank.id));
    for (index, [lower, higher]) in ranks.array_windows().enumerate() {
        if higher.min_rating <= lower.min_rating {
            let message = format!("ranks go lowest first, so this must be above {}'s", lower.id);
            faults.push(Finding::invalid(format!("{path}/{}/minRating", index + 1), message));
        }
    }
    faults
}

fn unknown(path: String, id: &Id, ranks: &[Rank]) -> Option<Finding> {
    Rank::height(ranks, id).is_none().then(|| {
        let known = listed(ranks.iter().map(|rank| &rank.id), "or");
        Finding::invalid(path, format!("expected {known}, found {id}"))
    })
}
