//! The lots of a ladder's rewards. A player has one rank, so a reward never moves past another, and its
//! lots are simply the steps by which it was raised.

use std::collections::BTreeMap;

use super::History;
use crate::Id;
use crate::kinds::Ladder;

impl History {
    /// The lots in which `rank` is paid `quantity` of `item`, where its reward with no override is
    /// `plain`. Each is a pair: the quantity from which the lot counts, and what it pays.
    pub fn lots_of_rank(
        &self,
        [season, rank, item]: [&Id; 3],
        plain: u64,
        quantity: u64,
    ) -> Vec<(u64, u64)> {
        let mut levels = self.ranks.get(&key(season, rank, item)).cloned().unwrap_or_default();
        raise(&mut levels, plain);
        raise(&mut levels, quantity);
        let steps = std::iter::once(0).chain(levels.iter().copied()).zip(&levels);
        steps
            .filter(|(from, to)| *from < quantity.min(**to))
            .map(|(from, to)| (from, quantity.min(*to) - from))
            .collect()
    }

    /// This history, once its ladder has gone from `old` to `new`. `may_have_paid` is asked of a
    /// season's id.
    #[must_use]
    pub fn after_ladder_edit(
        &self,
        old: Option<&Ladder>,
        new: Option<&Ladder>,
        may_have_paid: impl Fn(&str) -> bool,
    ) -> Self {
        let promised = quantities(new);
        let mut ranks = self.ranks.clone();
        for (reward, quantity) in quantities(old).iter().chain(&promised) {
            raise(ranks.entry(reward.clone()).or_default(), *quantity);
        }
        ranks.retain(|reward, levels| {
            let quantity = promised.get(reward);
            let season = reward.split('/').next().unwrap_or_default();
            if levels.last() == quantity { levels.len() > 1 } else { may_have_paid(season) }
        });
        Self { ranks, ..Self::default() }
    }
}

fn key(season: &Id, rank: &Id, item: &Id) -> String {
    format!("{season}/{rank}/{item}")
}

fn raise(levels: &mut Vec<u64>, quantity: u64) {
    if levels.last().copied().unwrap_or(0) < quantity {
        levels.push(quantity);
    }
}

fn quantities(ladder: Option<&Ladder>) -> BTreeMap<String, u64> {
    let mut all = BTreeMap::new();
    for promised in ladder.into_iter().flat_map(|ladder| &ladder.rewards) {
        for reward in &promised.rewards {
            let key = key(&promised.season.id, &promised.rank, &reward.item.id);
            *all.entry(key).or_default() += u64::from(reward.quantity);
        }
    }
    all
}
