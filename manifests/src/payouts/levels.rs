//! The lots of rewards that stay where they are: a rank's, and a gift's. Those lots are simply the steps
//! by which the reward was raised.

use std::collections::BTreeMap;

use super::History;
use crate::Id;
use crate::kinds::{Gift, Ladder};

/// By a reward's key, each quantity to which it has been raised, lowest first.
pub type Levels = BTreeMap<String, Vec<u64>>;

/// The quantity of each reward in one version of a ladder or a gift, by its key.
#[derive(Debug, Default)]
pub(super) struct Promised(BTreeMap<String, u64>);

/// One lot of a reward.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    /// How much the lots before it pay.
    pub from: u64,
    pub quantity: u64,
}

impl From<&Ladder> for Promised {
    fn from(ladder: &Ladder) -> Self {
        let mut all = BTreeMap::new();
        for promised in &ladder.rewards {
            for reward in &promised.rewards {
                let key = key_of_rank(&promised.season.id, &promised.rank, &reward.item.id);
                *all.entry(key).or_default() += u64::from(reward.quantity);
            }
        }
        Self(all)
    }
}

/// The key of a gift's reward is its item.
impl From<&Gift> for Promised {
    fn from(gift: &Gift) -> Self {
        let rewards = gift.rewards.iter();
        Self(rewards.map(|reward| (reward.item.id.to_string(), reward.quantity.into())).collect())
    }
}

pub fn key_of_rank(season: &Id, rank: &Id, item: &Id) -> String {
    format!("{season}/{rank}/{item}")
}

/// The season in a [`key_of_rank`].
pub(super) fn season_in(key: &str) -> &str {
    key.split('/').next().unwrap_or_default()
}

impl History {
    /// The lots in which `quantity` of the reward with `key` is paid, where it is `plain` with no override.
    pub fn steps(&self, key: &str, plain: u64, quantity: u64) -> Vec<Step> {
        let mut levels = self.levels.get(key).cloned().unwrap_or_default();
        raise(&mut levels, plain);
        raise(&mut levels, quantity);
        let steps = std::iter::once(0).chain(levels.iter().copied()).zip(&levels);
        steps
            .filter(|(from, to)| *from < quantity.min(**to))
            .map(|(from, to)| Step { from, quantity: quantity.min(*to) - from })
            .collect()
    }
}

/// `levels`, once their manifest has gone from `old` to `new`. Those that follow from `new` are left out.
pub(super) fn raised(mut levels: Levels, old: &Promised, new: &Promised) -> Levels {
    for (key, quantity) in old.0.iter().chain(&new.0) {
        raise(levels.entry(key.clone()).or_default(), *quantity);
    }
    levels.retain(|key, own| own.len() > 1 || own.last() != new.0.get(key));
    levels
}

/// `levels` for players who have been paid none of them, so that any raise of what is `promised` is owed
/// in full.
pub(super) fn trimmed(levels: &Levels, promised: &Promised) -> Levels {
    let each = levels.iter().filter_map(|(key, own)| {
        let quantity = *promised.0.get(key)?;
        let lower = own.iter().copied().filter(|level| *level < quantity);
        let kept: Vec<_> = lower.chain([quantity]).collect();
        (kept.len() > 1).then(|| (key.clone(), kept))
    });
    each.collect()
}

fn raise(levels: &mut Vec<u64>, quantity: u64) {
    if levels.last().copied().unwrap_or(0) < quantity {
        levels.push(quantity);
    }
}
