use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillratings::glicko2::{self, Glicko2Rating};

use super::{Availability, Award, Question, RuleError, Shelf};
use crate::kinds::{self, Ladder, OfKind, Season, SoftReset};
use crate::{Id, Invalid, listed};

/// Far past any rating system's scale, and near enough that no sum or square overflows.
const LARGEST_RATING: f64 = 1e15;

/// `rank-decay`: what an idle player has lost.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RankDecay {
    pub ladder: Id,
    pub rank: Id,
    pub idle_days: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RatingLoss {
    pub decays: bool,
    /// Over all the idle days together.
    pub rating_lost: f64,
}

impl Question for RankDecay {
    type Answer = RatingLoss;

    fn answer(&self, shelf: &impl Shelf) -> Result<RatingLoss, RuleError> {
        let ladder = shelf.spec::<Ladder>(&self.ladder)?;
        let ranks = ranks_in_force(&ladder, shelf);
        let height = kinds::Rank::height(ranks, &self.rank).ok_or_else(|| {
            let ranks = listed(ranks.iter().map(|rank| &rank.id), "or");
            let why = Invalid::expected(&ranks, self.rank.as_str());
            RuleError::BadParameter { parameter: "rank", why }
        })?;
        let lost = ladder.decay.as_ref().and_then(|decay| {
            let days_after_the_first = self.idle_days.checked_sub(decay.idle_days)?;
            (kinds::Rank::height(ranks, &decay.from_rank)? <= height)
                .then(|| (f64::from(days_after_the_first) + 1.0) * decay.rating_per_day)
        });
        Ok(RatingLoss { decays: lost.is_some(), rating_lost: lost.unwrap_or(0.0) })
    }
}

/// `rank`: where a rating stands, and what the end of a season does to it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Rank {
    pub ladder: Id,
    pub rating: f64,
    /// The season whose ranks and rewards are wanted.
    pub season: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub rank: Id,
    /// Those of this very rank in that season. None if no season was named.
    pub rewards: Vec<Award>,
    /// The rating after the soft reset. Without one it is unchanged.
    pub after_reset: f64,
}

impl Question for Rank {
    type Answer = Standing;

    fn answer(&self, shelf: &impl Shelf) -> Result<Standing, RuleError> {
        let rating = rating("rating", self.rating)?;
        let ladder = shelf.spec::<Ladder>(&self.ladder)?;
        if let Some(season) = &self.season {
            // A misspelt season would otherwise pay nobody, and say nothing.
            shelf.spec::<Season>(season)?;
        }
        let ranks = match &self.season {
            Some(season) => ladder.ranks_in(Some(season)),
            None => ranks_in_force(&ladder, shelf),
        };
        let rank = kinds::Rank::reached(ranks, rating).ok_or_else(|| RuleError::Unreadable {
            reference: Ladder::reference(&self.ladder),
            why: "it has no ranks".into(),
        })?;
        let rewards = (ladder.rewards.iter())
            .filter(|promised| {
                promised.rank == rank.id && Some(&promised.season.id) == self.season.as_ref()
            })
            .flat_map(|promised| &promised.rewards)
            .filter_map(|reward| Award::of(reward, 1, shelf));
        let reset = |SoftReset { toward, factor }: &SoftReset| toward + (rating - toward) * factor;
        let after_reset = ladder.soft_reset.as_ref().map_or(rating, reset);
        Ok(Standing { rank: rank.id.clone(), rewards: rewards.collect(), after_reset })
    }
}

/// The running season's own ranks if it has any, and otherwise the ladder's.
fn ranks_in_force<'a>(ladder: &'a Ladder, shelf: &impl Shelf) -> &'a [kinds::Rank] {
    let mut seasons = ladder.season_ranks.iter().flat_map(|own| &own.seasons);
    let running =
        seasons.find(|season| shelf.availability(&season.to_ref()) == Availability::Available);
    ladder.ranks_in(running.map(|season| &season.id))
}

/// `match-fairness`: whether two players are well matched.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatchFairness {
    pub ladder: Id,
    pub rating: f64,
    /// The rating's deviation.
    pub rd: f64,
    pub opponent_rating: f64,
    pub opponent_rd: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fairness {
    /// Glicko-2's expected score of the first player, from 0 to 1.
    pub expected: f64,
    /// On a ladder with no `fairWindow`, every match is.
    pub fair: bool,
}

impl Question for MatchFairness {
    type Answer = Fairness;

    fn answer(&self, shelf: &impl Shelf) -> Result<Fairness, RuleError> {
        let rated = |rating, deviation| Glicko2Rating { rating, deviation, ..Glicko2Rating::new() };
        let player = rated(rating("rating", self.rating)?, deviation("rd", self.rd)?);
        let opponent = rated(
            rating("opponentRating", self.opponent_rating)?,
            deviation("opponentRd", self.opponent_rd)?,
        );
        let ladder = shelf.spec::<Ladder>(&self.ladder)?;
        let (expected, _) = glicko2::expected_score(&player, &opponent);
        let fair = ladder.fair_window.is_none_or(|window| (expected - 0.5).abs() <= window);
        Ok(Fairness { expected, fair })
    }
}

fn rating(parameter: &'static str, value: f64) -> Result<f64, RuleError> {
    at_least(-LARGEST_RATING, parameter, value)
}

fn deviation(parameter: &'static str, value: f64) -> Result<f64, RuleError> {
    at_least(0.0, parameter, value)
}

fn at_least(least: f64, parameter: &'static str, value: f64) -> Result<f64, RuleError> {
    (least..=LARGEST_RATING).contains(&value).then_some(value).ok_or_else(|| {
        let why = format!("expected a number from {least} to {LARGEST_RATING}, found {value:?}");
        RuleError::BadParameter { parameter, why: Invalid(why) }
    })
}
