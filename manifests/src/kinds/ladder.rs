use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Mode, Reward, Season, repeats};
use crate::{Finding, Id, IdOf, Manifest, listed};

/// A ranked ladder. Players' ratings stay with the game; these are the rules for them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ladder {
    /// Lowest first.
    #[schemars(length(min = 1, max = 200))]
    pub ranks: Vec<Rank>,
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
    /// How high a rank is, counted from 0.
    pub fn height(&self, rank: &Id) -> Option<usize> {
        self.ranks.iter().position(|it| it.id == *rank)
    }

    /// The highest rank that `rating` reaches. Below them all, it is the lowest.
    pub fn rank_of(&self, rating: f64) -> Option<&Rank> {
        self.ranks.iter().rfind(|rank| rank.min_rating <= rating).or(self.ranks.first())
    }
}

impl KindSpec for Ladder {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let mut faults = repeats("/spec/ranks", "id", self.ranks.iter().map(|rank| &rank.id));
        for (index, [lower, higher]) in self.ranks.array_windows().enumerate() {
            if higher.min_rating <= lower.min_rating {
                let message =
                    format!("ranks go lowest first, so this must be above {}'s", lower.id);
                faults.push(Finding::invalid(
                    format!("/spec/ranks/{}/minRating", index + 1),
                    message,
                ));
            }
        }
        let rewarded = self.rewards.iter().enumerate();
        let named = rewarded.map(|(index, it)| (format!("/spec/rewards/{index}/rank"), &it.rank));
        let decaying = self.decay.iter().map(|it| ("/spec/decay/fromRank".into(), &it.from_rank));
        for (path, rank) in named.chain(decaying).filter(|(_, rank)| self.height(rank).is_none()) {
            let ranks = listed(self.ranks.iter().map(|rank| &rank.id), "or");
            faults.push(Finding::invalid(path, format!("expected {ranks}, found {rank}")));
        }
        let rewarded = self.rewards.iter().map(|it| format!("{} of {}", it.rank, it.season.id));
        faults.extend(repeats("/spec/rewards", "rank", rewarded));
        faults
    }
}
