use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, KindSpec};
use crate::{Finding, IdOf, Manifest, Ref};

/// What a roll can give, and how likely each reward is.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct LootTable {
    /// A roll draws one of these.
    #[schemars(length(min = 1, max = 1000))]
    pub entries: Vec<LootEntry>,
    /// A player draws one of the guaranteed entries within this many rolls.
    #[schemars(range(min = 2, max = 500))]
    pub pity: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct LootEntry {
    pub item: Option<IdOf<Item>>,
    /// How many of the item. The default is 1.
    #[schemars(range(min = 1))]
    pub quantity: Option<u32>,
    /// Its share of the rolls, against the other entries' weights.
    #[schemars(range(min = 0, max = 1_000_000_000))]
    pub weight: f64,
    /// Another table to roll, in place of an item.
    pub table: Option<IdOf<LootTable>>,
    /// Whether it gives nothing, in place of an item.
    #[serde(default)]
    pub nothing: bool,
    /// Whether it is one of those that the table's pity guarantees.
    #[serde(default)]
    pub guaranteed: bool,
}

impl LootTable {
    /// The most entries of a table and all that are nested in it, counted each time that they are.
    pub const MOST_ENTRIES: usize = 1000;
    /// The longest chain of tables, the outermost included.
    pub const DEEPEST: usize = 5;
    pub const PITY: RangeInclusive<u32> = 2..=500;

    /// The items and the tables that the entries name.
    pub fn members(&self) -> impl Iterator<Item = Ref> {
        self.entries.iter().filter_map(|entry| {
            let item = entry.item.as_ref().map(IdOf::to_ref);
            item.or_else(|| entry.table.as_ref().map(IdOf::to_ref))
        })
    }
}

impl LootEntry {
    /// A weight as a whole number of millionths. None if it is finer than that, or out of range.
    /// Such a weight has at most 15 digits, so the number that JSON gives identifies it exactly.
    pub fn millionths(weight: f64) -> Option<u64> {
        let scaled = (weight * 1e6).round();
        let is_exact = (0.0..=1e15).contains(&scaled) && scaled / 1e6 == weight;
        is_exact.then_some(scaled as u64)
    }

    /// Whether it has exactly one of an item, a table and nothing.
    pub fn has_one_outcome(&self) -> bool {
        let given = [self.item.is_some(), self.table.is_some(), self.nothing];
        given.into_iter().filter(|is_given| *is_given).count() == 1
    }

    fn faults(&self, has_pity: bool) -> Vec<Finding> {
        let mut faults = Vec::new();
        if !self.has_one_outcome() {
            let message = "an entry gives an item, rolls a table or gives nothing; choose one";
            faults.push(Finding::invalid("/item", message));
        } else if self.item.is_none() && self.quantity.is_some() {
            faults.push(Finding::invalid("/quantity", "only an item has a quantity; remove it"));
        }
        if Self::millionths(self.weight).is_none() {
            let message = "a weight is from 0 to 1,000,000,000, with at most six decimal places";
            faults.push(Finding::invalid("/weight", message));
        }
        if self.guaranteed && self.nothing {
            let message = "an entry that gives nothing cannot be what pity guarantees";
            faults.push(Finding::invalid("/guaranteed", message));
        } else if self.guaranteed && !has_pity {
            let message = "this is guaranteed within no number of rolls; give the table a pity";
            faults.push(Finding::invalid("/guaranteed", message));
        }
        faults
    }
}

impl KindSpec for LootTable {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let mut faults = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            let own = entry.faults(self.pity.is_some()).into_iter();
            faults.extend(own.map(|fault| fault.under(&format!("/spec/entries/{index}"))));
        }
        let drawn = || self.entries.iter().filter(|entry| entry.weight > 0.0);
        if drawn().all(|entry| entry.nothing) {
            let message = "no roll could give anything; give an item or a table a weight above 0";
            faults.push(Finding::invalid("/spec/entries", message));
        } else if self.pity.is_some() && !drawn().any(|entry| entry.guaranteed) {
            let message =
                "pity guarantees nothing; mark an entry with a weight above 0 as guaranteed";
            faults.push(Finding::invalid("/spec/pity", message));
        }
        faults
    }
}
