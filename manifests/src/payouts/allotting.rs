//! Fits the lots of one item to the rewards of an edited pass.
//!
//! A lot is made only once every other lot is used in full. So the sizes of an item's lots add up to
//! the most that any one version of the pass has offered, and no player can be paid more than that.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::lots::{Lot, Part, Place, Track};

/// How many of the item each place gives.
pub(super) type Rewards = BTreeMap<Place, u64>;

/// `lots`, and as few new ones as it takes, paying exactly `rewards`.
pub(super) fn allot(lots: &[Lot], rewards: &Rewards) -> Vec<Lot> {
    let earlier = paid_by(lots);
    if earlier == *rewards {
        return lots.to_vec();
    }
    let moves = moves(&earlier, rewards);
    let mut following = Allotment::new(lots, rewards);
    following.follow(lots, &moves);
    let following = following.finished();
    if !following.iter().any(Lot::is_divided) {
        return following;
    }
    // Undoing a merge leaves lots that fit whole, though not where they last were.
    let mut repacked = Allotment::new(lots, rewards);
    repacked.keep_exact_fits();
    let repacked = repacked.finished();
    if repacked.iter().any(Lot::is_divided) { following } else { repacked }
}

fn paid_by(lots: &[Lot]) -> Rewards {
    let mut paid = Rewards::new();
    for part in lots.iter().flat_map(|lot| &lot.parts) {
        *paid.entry(part.at).or_default() += part.quantity;
    }
    paid
}

/// Where each of the `old` rewards is among the `new`, if it still is.
fn moves(old: &Rewards, new: &Rewards) -> BTreeMap<Place, Place> {
    // Raising 100 to 150 and 150 to 200 is two raises, and not a move of the 150.
    if old.iter().all(|(place, had)| new.get(place).is_some_and(|has| had <= has)) {
        return old.keys().map(|place| (*place, *place)).collect();
    }
    let mut pairing = Pairing { old: old.clone(), new: new.clone(), moves: BTreeMap::new() };
    // Equal rewards keep their order, so that shifting them all by a tier shifts their ids too.
    pairing.pair_by(|place, quantity| (place.track, quantity), Pair::OnlyIfAsMany);
    pairing.pair_by(|place, quantity| (place, quantity), Pair::Any);
    pairing.pair_by(|place, quantity| (place.track, quantity), Pair::Any);
    pairing.pair_by(|_, quantity| quantity, Pair::Any);
    pairing.pair_by(|place, _| place, Pair::Any);
    pairing.pair_by(|place, _| place.track, Pair::Any);
    pairing.moves
}

/// The rewards that have no counterpart yet, and the pairs that have been found.
struct Pairing {
    old: Rewards,
    new: Rewards,
    moves: BTreeMap<Place, Place>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pair {
    Any,
    /// Only where the old rewards with a key are as many as the new.
    OnlyIfAsMany,
}

impl Pairing {
    /// Pairs the old and the new rewards that have the same `key`, in the order of their places.
    fn pair_by<K: Ord>(&mut self, key: impl Fn(Place, u64) -> K, pair: Pair) {
        let mut alike = BTreeMap::<K, [Vec<Place>; 2]>::new();
        for (side, rewards) in [&self.old, &self.new].into_iter().enumerate() {
            for (&place, &quantity) in rewards {
                alike.entry(key(place, quantity)).or_default()[side].push(place);
            }
        }
        for [old, new] in alike.into_values() {
            if pair == Pair::OnlyIfAsMany && old.len() != new.len() {
                continue;
            }
            for (from, to) in old.into_iter().zip(new) {
                self.old.remove(&from);
                self.new.remove(&to);
                self.moves.insert(from, to);
            }
        }
    }
}

struct Allotment {
    lots: Vec<Lot>,
    /// What no lot covers yet. It holds no zero.
    owed: Rewards,
}

impl Allotment {
    fn new(lots: &[Lot], rewards: &Rewards) -> Self {
        let idle = lots.iter().map(|lot| Lot { parts: Vec::new(), ..lot.clone() });
        Self { lots: idle.collect(), owed: rewards.clone() }
    }

    /// Has the lot at `index` cover as much as it can of what is owed `at` a place.
    fn cover(&mut self, index: usize, at: Place) {
        let lot = &mut self.lots[index];
        let Some(owed) = self.owed.get_mut(&at) else { return };
        let quantity = lot.room().min(*owed);
        if quantity == 0 {
            return;
        }
        if lot.parts.is_empty() {
            lot.home = at;
        }
        lot.parts.push(Part { at, quantity });
        *owed -= quantity;
        if *owed == 0 {
            self.owed.remove(&at);
        }
    }

    /// Keeps each lot with its reward. Then each idle lot returns to its place, if that is short.
    fn follow(&mut self, before: &[Lot], moves: &BTreeMap<Place, Place>) {
        let mut idle = Vec::new();
        for (index, lot) in before.iter().enumerate() {
            let moved_to = moves.get(&lot.home).copied();
            self.lots[index].home = moved_to.unwrap_or(lot.home);
            match moved_to {
                Some(place) if !lot.parts.is_empty() => self.cover(index, place),
                _ => idle.push(index),
            }
        }
        for index in idle {
            self.cover(index, self.lots[index].home);
        }
    }

    fn keep_exact_fits(&mut self) {
        for index in 0..self.lots.len() {
            let Lot { size, home, .. } = self.lots[index];
            if self.owed.get(&home) == Some(&size) {
                self.cover(index, home);
            }
        }
    }

    fn finished(mut self) -> Vec<Lot> {
        // A free player may lack a lot of the premium track, so crossing over is the last resort.
        for track in [Some(Track::Free), Some(Track::Premium), None] {
            self.use_whole_lots(track);
            self.use_room(track);
        }
        self.make_lots();
        for lot in &mut self.lots {
            lot.parts.sort_by_key(|part| part.at);
        }
        self.lots
    }

    /// The places that are short, on one track or on both.
    fn short_places(&self, track: Option<Track>) -> Vec<Place> {
        self.owed.keys().copied().filter(|place| is_on(*place, track)).collect()
    }

    /// Gives each short place the largest idle lots that it has room for.
    fn use_whole_lots(&mut self, track: Option<Track>) {
        let lots = self.lots.iter().enumerate();
        let mut idle: BTreeSet<_> = lots
            .filter(|(_, lot)| lot.parts.is_empty() && is_on(lot.home, track))
            .map(|(index, lot)| (lot.size, Reverse(index)))
            .collect();
        for place in self.short_places(track) {
            while let Some(&owed) = self.owed.get(&place)
                && let Some(&largest) = idle.range(..=(owed, Reverse(0))).next_back()
            {
                idle.remove(&largest);
                let (_, Reverse(index)) = largest;
                self.cover(index, place);
            }
        }
    }

    /// Covers the rest from lots that have room. Idle ones go first, since they stay undivided.
    fn use_room(&mut self, track: Option<Track>) {
        let mut roomy: Vec<_> = (0..self.lots.len())
            .filter(|index| self.lots[*index].room() > 0 && is_on(self.lots[*index].home, track))
            .collect();
        roomy.sort_by_key(|index| Reverse((self.lots[*index].parts.len(), *index)));
        for place in self.short_places(track) {
            while self.owed.contains_key(&place)
                && let Some(&index) = roomy.last()
            {
                self.cover(index, place);
                if self.lots[index].room() == 0 {
                    roomy.pop();
                }
            }
        }
    }

    /// A new lot's id does not name its size. So an override's raise has the id that the same reward
    /// gets from a later raise for everyone, even by another amount.
    fn make_lots(&mut self) {
        let taken: BTreeSet<_> = self.lots.iter().map(|lot| lot.id.clone()).collect();
        for (at, quantity) in std::mem::take(&mut self.owed) {
            let mut ids = (0..=taken.len()).map(|n| format!("{}/{}/{n}", at.track.name(), at.tier));
            let id = ids.find(|id| !taken.contains(id)).unwrap_or_default();
            self.lots.push(Lot {
                id,
                size: quantity,
                home: at,
                parts: vec![Part { at, quantity }],
            });
        }
    }
}

fn is_on(place: Place, track: Option<Track>) -> bool {
    track.is_none_or(|track| place.track == track)
}
