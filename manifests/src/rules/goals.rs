use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::payouts::due;
use super::{Availability, Award, Payout, Question, RuleError, Shelf};
use crate::kinds::{Goal, Milestone, OfKind};
use crate::payouts::Offered;
use crate::{Id, Language, snapshot};

/// `goal-progress`: what a community goal's total has reached, and what each player is owed for it.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct GoalProgress {
    pub goal: Id,
    /// What all players have done so far, as `GET E/goals/{id}` gives it.
    pub total: u64,
    /// Of the milestones' names. By default, the player's.
    pub language: Option<Language>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GoalStanding {
    /// How many milestones are reached.
    pub reached: usize,
    /// The total as a part of the last threshold, from 0 to 1.
    pub share: f64,
    pub milestones: Vec<MilestoneStanding>,
    /// The rewards of the milestones that are reached, to show.
    pub rewards: Vec<Award>,
    /// Whether the goal is running, or in the review phase that follows.
    pub claimable: bool,
    /// The same rewards, to pay. It is empty unless they are `claimable`.
    pub payouts: Vec<Payout>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MilestoneStanding {
    pub name: String,
    pub threshold: u64,
    pub reached: bool,
}

impl MilestoneStanding {
    pub fn all_of(goal: &Goal, total: u64) -> Vec<Self> {
        let standing = |Milestone { name, threshold, .. }: &Milestone| Self {
            name: name.clone(),
            threshold: *threshold,
            reached: *threshold <= total,
        };
        goal.milestones.iter().map(standing).collect()
    }
}

impl Question for GoalProgress {
    type Answer = GoalStanding;

    fn answer(&self, shelf: &impl Shelf) -> Result<GoalStanding, RuleError> {
        let goal = shelf.spec::<Goal>(&self.goal)?;
        let reference = Goal::reference(&self.goal);
        let translated = shelf.in_language(&reference, self.language.as_ref());
        let translated = translated.and_then(|manifest| snapshot::spec_of::<Goal>(&manifest).ok());
        let claimable = shelf.availability(&reference) == Availability::Available
            || shelf.is_in_review(&reference);

        let reached = goal.reached(self.total);
        let earned = reached.iter().flat_map(|milestone| &milestone.rewards);
        let rewards = earned.filter_map(|reward| Award::of(reward, 1, shelf)).collect();
        let mut payouts = Vec::new();
        if claimable {
            let (plain, history) = shelf.plain::<Goal>(&self.goal)?;
            let lots = history.fitted_to(&Offered::from(&*plain)).fitted_to(&Offered::from(&*goal));
            for (item, lot, part) in due(&lots.tiers, reached.len(), false, shelf) {
                let id = format!("{reference}/{item}/{}", lot.id);
                payouts.push(Payout::new(id, item.clone(), part.quantity));
            }
        }
        Ok(GoalStanding {
            reached: reached.len(),
            share: goal.share(self.total),
            milestones: MilestoneStanding::all_of(
                translated.as_ref().unwrap_or(&*goal),
                self.total,
            ),
            rewards,
            claimable,
            payouts,
        })
    }
}
