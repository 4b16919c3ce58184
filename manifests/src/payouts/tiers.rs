//! The lots of rewards that are earned one after another: a pass's tiers, and a goal's milestones.

use std::collections::BTreeMap;

use super::History;
use super::allotting::{Rewards, allot};
use super::lots::{Lot, Place, Track};
use crate::Id;
use crate::kinds::{BattlePass, Goal, Reward, Tier};

pub type LotsByItem = BTreeMap<Id, Vec<Lot>>;

type RewardsByItem = BTreeMap<Id, Rewards>;

/// What one version of a pass or a goal gives, and where. One that is removed gives nothing.
#[derive(Debug, Default)]
pub struct Offered {
    tiers: RewardsByItem,
    repeats: RewardsByItem,
}

impl From<&BattlePass> for Offered {
    fn from(pass: &BattlePass) -> Self {
        Self { tiers: of_tiers(&pass.tiers), repeats: of_tiers(pass.excess_xp.as_slice()) }
    }
}

/// A milestone counts as a tier of the free track.
impl From<&Goal> for Offered {
    fn from(goal: &Goal) -> Self {
        let places = (1..).map(|tier| Place { tier, track: Track::Free });
        let rewards = goal.milestones.iter().map(|milestone| &milestone.rewards);
        Self { tiers: by_item(places.zip(rewards)), ..Self::default() }
    }
}

impl History {
    /// Every lot of a manifest with this history, once it gives what is `offered`.
    ///
    /// Both an edit and an override go through here, so they give the same ids for the same rewards.
    #[must_use]
    pub fn fitted_to(&self, offered: &Offered) -> Self {
        Self {
            tiers: fitted(&self.tiers, &offered.tiers),
            repeats: fitted(&self.repeats, &offered.repeats),
            ..Self::default()
        }
    }

    /// These lots for players who have been paid none of them, so that each reward is paid where it
    /// stands and any later raise is owed in full.
    pub(super) fn trimmed(&self) -> Self {
        let trim = |by_item: &LotsByItem| -> LotsByItem {
            let each = by_item.iter().map(|(item, lots)| {
                (item.clone(), lots.iter().flat_map(Lot::trimmed).collect::<Vec<_>>())
            });
            each.filter(|(_, lots)| !lots.is_empty()).collect()
        };
        Self { tiers: trim(&self.tiers), repeats: trim(&self.repeats), ..Self::default() }
    }

    /// Leaves out each item whose lots follow from what is `offered`.
    pub(super) fn beyond(mut self, offered: &Offered) -> Self {
        let fresh = Self::default().fitted_to(offered);
        self.tiers.retain(|item, lots| fresh.tiers.get(item) != Some(&*lots));
        self.repeats.retain(|item, lots| fresh.repeats.get(item) != Some(&*lots));
        self
    }
}

fn of_tiers(tiers: &[Tier]) -> RewardsByItem {
    by_item((1..).zip(tiers).flat_map(|(tier, Tier { free, premium, .. })| {
        [(Track::Free, free), (Track::Premium, premium)]
            .map(|(track, rewards)| (Place { tier, track }, rewards))
    }))
}

fn by_item<'a>(places: impl Iterator<Item = (Place, &'a Vec<Reward>)>) -> RewardsByItem {
    let mut by_item = RewardsByItem::new();
    for (place, rewards) in places {
        for reward in rewards.iter().filter(|reward| reward.quantity > 0) {
            let of_item = by_item.entry(reward.item.id.clone()).or_default();
            *of_item.entry(place).or_default() += u64::from(reward.quantity);
        }
    }
    by_item
}

fn fitted(lots: &LotsByItem, rewards: &RewardsByItem) -> LotsByItem {
    let none = Rewards::new();
    let withdrawn = lots.keys().filter(|item| !rewards.contains_key(*item));
    let each = rewards.iter().chain(withdrawn.map(|item| (item, &none))).map(|(item, rewards)| {
        (item.clone(), allot(lots.get(item).map_or(&[], Vec::as_slice), rewards))
    });
    each.collect()
}
