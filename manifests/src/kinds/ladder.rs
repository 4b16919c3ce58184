use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Mode, Rank, Reward, Season, TopRank, repeats};
use crate::{Finding, Id, IdOf, Manifest, listed};

/// A ranked ladder. Players' ratings stay with the game; these are the rules for them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ladder {
    /// Lowest first. They hold in every season that has no ranks of its own.
    #[schemars(length(min = 1, max = 200))]
    pub ranks: Vec<Rank>,
    /// A rank above those, for the best players alone.
    pub top_rank: Option<TopRank>,
    /// The seasons that have ranks of their own, such as those that ended before the ranks moved.
    #[serde(default)]
    pub season_ranks: Vec<SeasonRanks>,
    pub mode: Option<IdOf<Mode>>,
    pub decay: Option<Decay>,
    pub soft_reset: Option<SoftReset>,
    /// What each rank earns at the end of a season.
    #[serde(default)]
    pub rewards: Vec<RankReward>,
    /// For how many days after a season players can still claim its rewards. Without it there is no limit.
    #[schemars(range(max = 365))]
    pub claim_days: Option<u16>,
    /// A match is fair when the expected score is within this of 0.5.
    #[schemars(range(min = 0.0, max = 0.5))]
    pub fair_window: Option<f64>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SeasonRanks {
    #[schemars(length(min = 1))]
    pub seasons: Vec<IdOf<Season>>,
    /// Lowest first.
    #[schemars(length(min = 1, max = 200))]
    pub ranks: Vec<Rank>,
    /// A rank above those, for the best players alone.
    pub top_rank: Option<TopRank>,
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

    /// The ranks that go by rating alone in `season`, lowest first.
    pub fn ranks_in(&self, season: Option<&Id>) -> &[Rank] {
        let own = season.and_then(|season| self.own_ranks_index(season));
        own.map_or(&self.ranks, |index| &self.season_ranks[index].ranks)
    }

    /// [`Self::ranks_in`], and then that season's top rank if it has one.
    pub fn all_ranks_in(&self, season: Option<&Id>) -> Vec<Rank> {
        match season.and_then(|season| self.own_ranks_index(season)) {
            Some(index) => self.season_ranks[index].all_ranks(),
            None => topped(&self.ranks, self.top_rank.as_ref()),
        }
    }
}

impl SeasonRanks {
    fn all_ranks(&self) -> Vec<Rank> {
        topped(&self.ranks, self.top_rank.as_ref())
    }
}

fn topped(ranks: &[Rank], top: Option<&TopRank>) -> Vec<Rank> {
    ranks.iter().cloned().chain(top.map(|top| top.above(ranks))).collect()
}

impl KindSpec for Ladder {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let mut faults = disorder("/spec/ranks", &self.ranks);
        faults.extend(misplaced("/spec/topRank", self.top_rank.as_ref(), &self.ranks));
        let usual = self.all_ranks_in(None);
        let of_seasons: Vec<_> = self.season_ranks.iter().map(SeasonRanks::all_ranks).collect();
        let mut own_ranks = HashMap::new();
        for (index, own) in self.season_ranks.iter().enumerate() {
            let path = format!("/spec/seasonRanks/{index}");
            faults.extend(disorder(&format!("{path}/ranks"), &own.ranks));
            faults.extend(misplaced(&format!("{path}/topRank"), own.top_rank.as_ref(), &own.ranks));
            for (place, season) in own.seasons.iter().enumerate() {
                if own_ranks.insert(&season.id, &of_seasons[index]).is_some() {
                    let message = format!("season {} is listed twice; keep one", season.id);
                    faults.push(Finding::invalid(format!("{path}/seasons/{place}"), message));
                }
            }
        }
        for (index, reward) in self.rewards.iter().enumerate() {
            let ranks = own_ranks.get(&reward.season.id).copied().unwrap_or(&usual);
            let fault = unknown(format!("/spec/rewards/{index}/rank"), &reward.rank, ranks);
            faults.extend(fault.map(|fault| fault.with(&reward.season.to_ref())));
        }
        if let Some(decay) = &self.decay {
            faults.extend(unknown("/spec/decay/fromRank".into(), &decay.from_rank, &usual));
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

/// The fault of the top rank at `path`, if it is not above all of `ranks`.
fn misplaced(path: &str, top: Option<&TopRank>, ranks: &[Rank]) -> Option<Finding> {
    let (top, highest) = top.zip(ranks.last())?;
    if Rank::height(ranks, &top.id).is_some() {
        let message = format!("{} is among the other ranks too; keep one", top.id);
        return Some(Finding::invalid(format!("{path}/id"), message));
    }
    top.min_rating.is_some_and(|least| least < highest.min_rating).then(|| {
        let message =
            format!("expected at least {}, which {} takes", highest.min_rating, highest.id);
        Finding::invalid(format!("{path}/minRating"), message)
    })
}

fn unknown(path: String, id: &Id, ranks: &[Rank]) -> Option<Finding> {
    Rank::height(ranks, id).is_none().then(|| {
        let known = listed(ranks.iter().map(|rank| &rank.id), "or");
        Finding::invalid(path, format!("expected {known}, found {id}"))
    })
}
