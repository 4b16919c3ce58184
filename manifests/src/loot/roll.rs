//! One roll. `docs/loot.md` specifies it, so that anyone can redo one: it must never change.

use sha2::{Digest, Sha256};

use super::drops::{Drops, Entry, Outcome};
use crate::Id;
use crate::rules::{Award, Seed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rolled<'a> {
    pub reward: Option<&'a Award>,
    /// The player's rolls since they last drew a guaranteed entry. None for a table with no pity.
    pub misses: Option<u32>,
}

impl Drops {
    /// Rolls for a player who has rolled `misses` times since they last drew a guaranteed entry.
    pub fn roll(&self, seed: Seed, misses: u32) -> Rolled<'_> {
        let missed_again = misses.saturating_add(1);
        let is_due = self.pity_in_force().is_some_and(|pity| missed_again >= pity);
        let mut draws = Draws { table: &self.table, seed, made: 0 };
        let mut entry = draws.among(&self.entries, is_due);
        let misses = self.pity.map(|_| if entry.is_guaranteed { 0 } else { missed_again });
        loop {
            match &entry.outcome {
                Outcome::Nothing => return Rolled { reward: None, misses },
                Outcome::Reward(award) => return Rolled { reward: Some(award), misses },
                Outcome::Nested(entries) => entry = draws.among(entries, false),
            }
        }
    }
}

/// The random numbers of one roll.
struct Draws<'a> {
    table: &'a Id,
    seed: Seed,
    made: u64,
}

impl Draws<'_> {
    fn among<'e>(&mut self, entries: &'e [Entry], only_guaranteed: bool) -> &'e Entry {
        let weight =
            |entry: &Entry| if only_guaranteed && !entry.is_guaranteed { 0 } else { entry.weight };
        let mut left = self.below(entries.iter().map(weight).sum());
        for entry in entries {
            match left.checked_sub(weight(entry)) {
                Some(rest) => left = rest,
                None => return entry,
            }
        }
        unreachable!("a draw is below the total of the weights")
    }

    /// A number in the last, incomplete run of `total` would favour the first entries, so it is
    /// drawn again.
    fn below(&mut self, total: u64) -> u64 {
        loop {
            let hash = Sha256::digest(format!("{}:{}:{}", self.table, self.seed, self.made));
            self.made += 1;
            let mut first = [0; 8];
            first.copy_from_slice(&hash[..8]);
            let number = u64::from_be_bytes(first);
            let drawn = number % total;
            if (number - drawn).checked_add(total - 1).is_some() {
                return drawn;
            }
        }
    }
}
