//! The lots of a whole pass.

use std::collections::BTreeMap;

use super::History;
use super::allotting::{Rewards, allot};
use super::lots::{Lot, Place, Track};
use crate::Id;
use crate::kinds::{BattlePass, Tier};

pub type LotsByItem = BTreeMap<Id, Vec<Lot>>;

impl History {
    /// Every lot of a pass with this history, once it is `pass`. None is a pass that is removed.
    ///
    /// Both an edit and an override go through here, so they give the same ids for the same rewards.
    #[must_use]
    pub fn fitted_to(&self, pass: Option<&BattlePass>) -> Self {
        let tiers = pass.into_iter().flat_map(|pass| &pass.tiers);
        let repeating = pass.into_iter().flat_map(|pass| &pass.excess_xp);
        Self {
            tiers: fitted(&self.tiers, rewards_of(tiers)),
            repeats: fitted(&self.repeats, rewards_of(repeating)),
            ranks: BTreeMap::new(),
        }
    }

    /// This history, once its pass has gone from `old` to `new`.
    #[must_use]
    pub fn after_pass_edit(
        &self,
        old: Option<&BattlePass>,
        new: Option<&BattlePass>,
        may_have_paid: bool,
    ) -> Self {
        let mut next = self.fitted_to(old).fitted_to(new);
        let fresh = Self::default().fitted_to(new);
        for (own, fresh) in [(&mut next.tiers, &fresh.tiers), (&mut next.repeats, &fresh.repeats)] {
            // Before anyone is paid, an item starts afresh rather than keep a lot that fits badly. That
            // also keeps an item that was dropped under embargo out of the snapshot.
            let fits = |lot: &Lot| lot.room() == 0 && !lot.is_divided();
            own.retain(|item, lots| {
                fresh.get(item) != Some(&*lots) && (may_have_paid || lots.iter().all(fits))
            });
        }
        next
    }
}

fn rewards_of<'a>(tiers: impl Iterator<Item = &'a Tier>) -> BTreeMap<Id, Rewards> {
    let mut by_item = BTreeMap::<Id, Rewards>::new();
    for (tier, Tier { free, premium, .. }) in (1..).zip(tiers) {
        for (track, rewards) in [(Track::Free, free), (Track::Premium, premium)] {
            for reward in rewards.iter().filter(|reward| reward.quantity > 0) {
                let of_item = by_item.entry(reward.item.id.clone()).or_default();
                *of_item.entry(Place { tier, track }).or_default() += u64::from(reward.quantity);
            }
        }
    }
    by_item
}

fn fitted(lots: &LotsByItem, mut rewards: BTreeMap<Id, Rewards>) -> LotsByItem {
    for item in lots.keys() {
        rewards.entry(item.clone()).or_default();
    }
    let each = rewards.into_iter().map(|(item, rewards)| {
        let lots = allot(lots.get(&item).map_or(&[], Vec::as_slice), &rewards);
        (item, lots)
    });
    each.collect()
}
