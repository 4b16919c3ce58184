//! The exact chance of each reward.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drops::{Drops, Entry, Outcome};
use super::fraction::Fraction;
use crate::Id;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Odds {
    /// Each different reward once, in the order of the entries. Their chances add up to 1.
    pub rewards: Vec<RewardOdds>,
    /// Null if the table has no pity, or none of its guaranteed entries can be had.
    pub guarantee: Option<Guarantee>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RewardOdds {
    /// Null for a roll that gives nothing.
    pub item: Option<Id>,
    pub quantity: u64,
    /// Its chance in a roll that pity does not decide.
    pub base: Chance,
    /// Its share of very many rolls by one player, pity included.
    pub long_run: Chance,
    /// Its chance in a roll that pity decides. Null if such a roll never gives it.
    pub at_pity: Option<Chance>,
}

/// A player draws one of the guaranteed entries `within` so many rolls.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Guarantee {
    pub within: u32,
    /// The chance of any of those entries in a roll that pity does not decide.
    pub base: Chance,
    /// Their share of very many rolls by one player, pity included.
    pub long_run: Chance,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Chance {
    /// Exact and in lowest terms, such as `3/500`. Null if it runs to over a thousand digits.
    pub fraction: Option<String>,
    /// Rounded, such as `0.6`. It is `0` or `100` only if it is exactly that.
    #[schemars(extend("format" = "decimal"))]
    pub percent: String,
}

impl Chance {
    /// The chance of an entry of this `weight` among entries that weigh `total`. None if that is 0.
    pub fn of(weight: u64, total: u64) -> Option<Self> {
        (total > 0).then(|| Self::from(&Fraction::of(weight, total)))
    }
}

impl From<&Fraction> for Chance {
    fn from(exact: &Fraction) -> Self {
        Self { fraction: exact.written(), percent: exact.percent() }
    }
}

/// An item with its quantity, or nothing.
type Prize<'a> = Option<(&'a Id, u64)>;

/// The chance of one prize in a roll that pity does not decide, by the sort of entry that gives it.
#[derive(Default)]
struct Share {
    /// How many other prizes come before its first entry.
    place: usize,
    guaranteed: Fraction,
    other: Fraction,
}

impl Drops {
    pub fn odds(&self) -> Odds {
        let total = total_weight(&self.entries);
        let guaranteed = self.entries.iter().filter(|entry| entry.is_guaranteed);
        let hits: u64 = guaranteed.map(|entry| entry.weight).sum();
        let pity = self.pity_in_force();
        let [raised, lowered] = match pity {
            Some(rolls) => Fraction::of(total - hits, total).pity_factors(rolls),
            None => [Fraction::of(1, 1), Fraction::of(1, 1)],
        };
        let mut shares = Vec::from_iter(self.shares());
        shares.sort_by_key(|(_, share)| share.place);
        let rewards =
            shares.into_iter().map(|(prize, Share { guaranteed, other, .. })| RewardOdds {
                item: prize.map(|(item, _)| item.clone()),
                quantity: prize.map_or(0, |(_, quantity)| quantity),
                base: Chance::from(&guaranteed.plus(&other)),
                long_run: Chance::from(&match (guaranteed.is_zero(), other.is_zero()) {
                    // A sum with zero would only lengthen the fraction.
                    (true, _) => other.times(&lowered),
                    (_, true) => guaranteed.times(&raised),
                    _ => guaranteed.times(&raised).plus(&other.times(&lowered)),
                }),
                at_pity: (!guaranteed.is_zero())
                    .then(|| Chance::from(&guaranteed.times(&Fraction::of(total, hits)))),
            });
        let guarantee = pity.map(|within| {
            let base = Fraction::of(hits, total);
            Guarantee {
                within,
                long_run: Chance::from(&base.times(&raised)),
                base: Chance::from(&base),
            }
        });
        Odds { rewards: rewards.collect(), guarantee }
    }

    /// Whether every roll has the same chances in both, however the entries are ordered or scaled.
    pub fn has_the_odds_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(Self::shares);
        self.pity_in_force() == other.pity_in_force()
            && ours.keys().eq(theirs.keys())
            && ours.values().zip(theirs.values()).all(|(ours, theirs)| {
                ours.guaranteed == theirs.guaranteed && ours.other == theirs.other
            })
    }

    fn shares(&self) -> BTreeMap<Prize<'_>, Share> {
        let mut shares = BTreeMap::new();
        let total = total_weight(&self.entries);
        for entry in &self.entries {
            let is_guaranteed = entry.is_guaranteed && self.pity.is_some();
            add(&mut shares, &entry.outcome, &Fraction::of(entry.weight, total), is_guaranteed);
        }
        shares
    }
}

/// Shares `chance` out among the prizes of `outcome`.
fn add<'a>(
    shares: &mut BTreeMap<Prize<'a>, Share>,
    outcome: &'a Outcome,
    chance: &Fraction,
    is_guaranteed: bool,
) {
    let prize = match outcome {
        Outcome::Nothing => None,
        Outcome::Reward(award) => Some((&award.item, award.quantity)),
        Outcome::Nested(entries) => {
            let total = total_weight(entries);
            for entry in entries {
                let own = chance.times(&Fraction::of(entry.weight, total));
                add(shares, &entry.outcome, &own, is_guaranteed);
            }
            return;
        }
    };
    let place = shares.len();
    let share = shares.entry(prize).or_insert_with(|| Share { place, ..Share::default() });
    let sum = if is_guaranteed { &mut share.guaranteed } else { &mut share.other };
    *sum = sum.plus(chance);
}

fn total_weight(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| entry.weight).sum()
}
