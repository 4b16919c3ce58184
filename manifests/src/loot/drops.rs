//! A table with its nested tables looked up, and without what cannot be had.

use crate::kinds::{LootEntry, LootTable, OfKind};
use crate::rules::{Availability, Award, RuleError, Shelf};
use crate::{Id, Ref};

/// What one table can give some players at one instant. Make it once to roll many times.
#[derive(Debug)]
pub struct Drops {
    pub(super) table: Id,
    pub(super) pity: Option<u32>,
    /// Each has a weight above 0, and at least one gives something.
    pub(super) entries: Vec<Entry>,
}

#[derive(Debug)]
pub(super) struct Entry {
    /// In millionths. The limits keep a table's total within 10^18.
    pub weight: u64,
    pub is_guaranteed: bool,
    pub outcome: Outcome,
}

#[derive(Debug)]
pub(super) enum Outcome {
    Nothing,
    Reward(Award),
    Nested(Vec<Entry>),
}

/// Why a table cannot be rolled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unrollable {
    #[error("nothing that it gives can be had")]
    Empty,
    #[error("its tables nest in a loop, too deep, or with too many entries")]
    TooLarge,
    #[error("it has an entry or a pity that this version cannot read")]
    Malformed,
}

impl Drops {
    /// The table as the players of `shelf` have it. An entry whose item or nested table is not
    /// available is left out, and the other entries of its table share its chance.
    pub fn of(table: &Id, shelf: &impl Shelf) -> Result<Self, RuleError> {
        let reference = LootTable::reference(table);
        let spec = shelf.spec::<LootTable>(table)?;
        let is_available = |member: &Ref| shelf.availability(member) == Availability::Available;
        if !is_available(&reference) {
            return Err(RuleError::NotFound(reference));
        }
        let find = |id: &Id| shelf.spec::<LootTable>(id).ok().map(|found| LootTable::clone(&found));
        Self::gathered(table, &spec, &is_available, &find).map_err(|why| match why {
            Unrollable::Empty => RuleError::NotFound(reference),
            _ => RuleError::Unreadable { reference, why: why.to_string() },
        })
    }

    /// Takes bounded work, whatever `find` gives.
    pub(super) fn gathered(
        table: &Id,
        spec: &LootTable,
        is_available: &dyn Fn(&Ref) -> bool,
        find: &dyn Fn(&Id) -> Option<LootTable>,
    ) -> Result<Self, Unrollable> {
        if spec.pity.is_some_and(|pity| !LootTable::PITY.contains(&pity)) {
            return Err(Unrollable::Malformed);
        }
        let mut gatherer = Gatherer { is_available, find, entries_left: LootTable::MOST_ENTRIES };
        let entries = gatherer.entries(spec, 1)?.ok_or(Unrollable::Empty)?;
        Ok(Self { table: table.clone(), pity: spec.pity, entries })
    }

    pub fn table(&self) -> &Id {
        &self.table
    }

    /// The pity, unless none of the guaranteed entries can be had.
    pub(super) fn pity_in_force(&self) -> Option<u32> {
        self.pity.filter(|_| self.entries.iter().any(|entry| entry.is_guaranteed))
    }
}

struct Gatherer<'a> {
    is_available: &'a dyn Fn(&Ref) -> bool,
    find: &'a dyn Fn(&Id) -> Option<LootTable>,
    entries_left: usize,
}

impl Gatherer<'_> {
    /// None if no entry that is left gives anything.
    fn entries(
        &mut self,
        table: &LootTable,
        depth: usize,
    ) -> Result<Option<Vec<Entry>>, Unrollable> {
        if depth > LootTable::DEEPEST || table.entries.len() > self.entries_left {
            return Err(Unrollable::TooLarge);
        }
        self.entries_left -= table.entries.len();
        let mut entries = Vec::new();
        for entry in &table.entries {
            let weight = LootEntry::millionths(entry.weight).filter(|_| entry.has_one_outcome());
            let weight = weight.ok_or(Unrollable::Malformed)?;
            if weight > 0
                && let Some(outcome) = self.outcome(entry, depth)?
            {
                entries.push(Entry { weight, is_guaranteed: entry.guaranteed, outcome });
            }
        }
        let gives = entries.iter().any(|entry| !matches!(entry.outcome, Outcome::Nothing));
        Ok(gives.then_some(entries))
    }

    /// None if the entry is left out.
    fn outcome(&mut self, entry: &LootEntry, depth: usize) -> Result<Option<Outcome>, Unrollable> {
        if let Some(item) = &entry.item {
            let award =
                Award { item: item.id.clone(), quantity: entry.quantity.unwrap_or(1).into() };
            return Ok((self.is_available)(&item.to_ref()).then_some(Outcome::Reward(award)));
        }
        let Some(table) = &entry.table else { return Ok(Some(Outcome::Nothing)) };
        if !(self.is_available)(&table.to_ref()) {
            return Ok(None);
        }
        let nested = (self.find)(&table.id).ok_or(Unrollable::Malformed)?;
        Ok(self.entries(&nested, depth + 1)?.map(Outcome::Nested))
    }
}
