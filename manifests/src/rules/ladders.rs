use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillratings::glicko2::{self, Glicko2Rating};

use super::{Availability, Award, Payout, Question, RuleError, Shelf};
use crate::kinds::{self, Ladder, OfKind, Reward, Season, SoftReset};
use crate::payouts::{Step, key_of_rank};
use crate::time::Instant;
use crate::{Id, Invalid, Ref, listed, snapshot};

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
        let ranks = &ladder.all_ranks_in(running_with_own_ranks(&ladder, shelf));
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

/// `rank` for a player whose position may be known, which a top rank needs. It is what is asked by name.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct RankByPosition {
    pub ladder: Id,
    pub rating: f64,
    /// The season whose ranks and rewards are wanted.
    pub season: Option<Id>,
    /// The player's place on the ladder, where 1 is the best. Without it, nobody has the top rank.
    #[schemars(range(min = 1))]
    pub position: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub rank: Id,
    /// What players call the rank, in the player's language. It is the id if the rank has no name.
    #[serde(default)]
    pub name: String,
    /// Those of this very rank in that season. None if no season was named.
    pub rewards: Vec<Award>,
    /// The same, with ids by which to pay each once. Empty from `claimUntil` on.
    #[serde(default)]
    pub payouts: Vec<Payout>,
    /// When that season's claim period ends. Null if it has none.
    pub claim_until: Option<Instant>,
    /// The rating after the soft reset. Without one it is unchanged.
    pub after_reset: f64,
}

impl Question for Rank {
    type Answer = Standing;

    fn answer(&self, shelf: &impl Shelf) -> Result<Standing, RuleError> {
        let Self { ladder, rating, season } = self.clone();
        RankByPosition { ladder, rating, season, position: None }.answer(shelf)
    }
}

impl Question for RankByPosition {
    type Answer = Standing;

    fn answer(&self, shelf: &impl Shelf) -> Result<Standing, RuleError> {
        let rating = rating("rating", self.rating)?;
        if self.position == Some(0) {
            let why = Invalid("expected at least 1, which is the best, found 0".into());
            return Err(RuleError::BadParameter { parameter: "position", why });
        }
        let reference = Ladder::reference(&self.ladder);
        let ladder = shelf.spec::<Ladder>(&self.ladder)?;
        let season = self.season.as_ref();
        if let Some(season) = season {
            // A misspelt season would otherwise pay nobody, and say nothing.
            shelf.spec::<Season>(season)?;
        }
        let ranks_of = season.or_else(|| running_with_own_ranks(&ladder, shelf));
        let ranks = ladder.all_ranks_in(ranks_of);
        let Some(rank) = kinds::Rank::held(&ranks, rating, self.position) else {
            return Err(RuleError::Unreadable { reference, why: "it has no ranks".into() });
        };
        let rewards = promised(&ladder, season, &rank.id);
        let rewards: Vec<_> = rewards.filter_map(|reward| Award::of(reward, 1, shelf)).collect();
        let deadline = season.and_then(|season| shelf.deadline(&reference, season));
        let payouts = match season {
            Some(season) if !deadline.is_some_and(|deadline| deadline.has_passed) => {
                self.payouts(season, &rank.id, &rewards, shelf)?
            }
            _ => Vec::new(),
        };
        let name = translated_name(&reference, ranks_of, &rank.id, shelf);
        let reset = |SoftReset { toward, factor }: &SoftReset| toward + (rating - toward) * factor;
        Ok(Standing {
            rank: rank.id.clone(),
            name: name.unwrap_or_else(|| rank.label().into()),
            rewards,
            payouts,
            claim_until: deadline.map(|deadline| deadline.until),
            after_reset: ladder.soft_reset.as_ref().map_or(rating, reset),
        })
    }
}

impl RankByPosition {
    /// An id does not name the rank, so a player whose rank is corrected is not paid an item again.
    fn payouts(
        &self,
        season: &Id,
        rank: &Id,
        rewards: &[Award],
        shelf: &impl Shelf,
    ) -> Result<Vec<Payout>, RuleError> {
        let ladder = Ladder::reference(&self.ladder);
        let (plain, history) = shelf.plain::<Ladder>(&self.ladder)?;
        // By item: the quantity with no override, and this player's.
        let mut quantities = BTreeMap::<&Id, (u64, u64)>::new();
        for reward in promised(&plain, Some(season), rank) {
            quantities.entry(&reward.item.id).or_default().0 += u64::from(reward.quantity);
        }
        for award in rewards {
            quantities.entry(&award.item).or_default().1 += award.quantity;
        }
        let mut payouts = Vec::new();
        for (item, (usual, theirs)) in quantities {
            let key = key_of_rank(season, rank, item);
            for Step { from, quantity } in history.steps(&key, usual, theirs) {
                let id = format!("{ladder}/{season}/{item}/{from}");
                payouts.push(Payout::new(id, item.clone(), quantity));
            }
        }
        Ok(payouts)
    }
}

fn promised<'a>(
    ladder: &'a Ladder,
    season: Option<&'a Id>,
    rank: &'a Id,
) -> impl Iterator<Item = &'a Reward> {
    let all = ladder.rewards.iter();
    all.filter(move |promised| promised.rank == *rank && Some(&promised.season.id) == season)
        .flat_map(|promised| &promised.rewards)
}

fn translated_name(
    ladder: &Ref,
    season: Option<&Id>,
    rank: &Id,
    shelf: &impl Shelf,
) -> Option<String> {
    let translated = snapshot::spec_of::<Ladder>(&shelf.in_language(ladder, None)?).ok()?;
    translated.all_ranks_in(season).into_iter().find(|own| own.id == *rank)?.name
}

/// The running season, if it has ranks of its own.
fn running_with_own_ranks<'a>(ladder: &'a Ladder, shelf: &impl Shelf) -> Option<&'a Id> {
    let mut seasons = ladder.season_ranks.iter().flat_map(|own| &own.seasons);
    let running =
        seasons.find(|season| shelf.availability(&season.to_ref()) == Availability::Available);
    running.map(|season| &season.id)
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
