//! A catalogue's loot tables as they are written, whatever is on the air, and what overrides make of them.

use std::collections::BTreeSet;

use super::Drops;
use crate::catalogue::Lookup;
use crate::kinds::LootTable;
use crate::targeting::SourcedAlteration;
use crate::time::{Instant, Span};
use crate::{Catalogue, Id, Kind, Manifest, Ref};

/// Overrides and experiments that are over at `now` do not count.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub catalogue: &'a Catalogue,
    pub now: Instant,
}

/// An override, or one variant of an experiment.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overrider {
    pub source: Ref,
    pub variant: Option<Id>,
}

impl Overrider {
    fn of(sourced: &SourcedAlteration) -> Self {
        Self { source: sourced.by.clone(), variant: sourced.variant.clone() }
    }
}

impl<'a> Plan<'a> {
    /// Whether an override or an experiment can still apply.
    pub fn is_current(self, source: &Manifest) -> bool {
        source.is_a_switch()
            || self.catalogue.is_always_available(source)
            || self.catalogue.first_window(source, Span::after(self.now)).is_some()
    }

    /// The alterations that patch the spec of `target`.
    pub fn patching(self, target: &Ref) -> Vec<&'a SourcedAlteration> {
        let counts = |sourced: &&SourcedAlteration| {
            sourced.alteration.patch.as_ref().is_some_and(|patch| !patch["spec"].is_null())
                && self.catalogue.get(&sourced.by).is_some_and(|source| self.is_current(source))
        };
        self.catalogue.alterations_of(target).filter(counts).collect()
    }

    fn table(self, table: &Ref, under: Option<&Overrider>) -> Option<LootTable> {
        let plain = self.catalogue.get(table)?;
        let mut applying = under.map(|_| self.patching(table)).unwrap_or_default();
        applying.retain(|sourced| Some(&Overrider::of(sourced)) == under);
        if applying.is_empty() {
            return plain.spec_as().cloned();
        }
        plain.altered(applying.iter().map(|sourced| &sourced.alteration)).ok()?.spec_as().cloned()
    }

    /// The plain table, and what each overrider makes of it. A patch replaces the entries whole, so
    /// any combination of overriders has the entries of one of these.
    pub fn versions(self, table: &Ref) -> Vec<LootTable> {
        let overriders: BTreeSet<_> = self.patching(table).into_iter().map(Overrider::of).collect();
        let all = [None].into_iter().chain(overriders.iter().map(Some));
        all.filter_map(|under| self.table(table, under)).collect()
    }

    /// What the table gives when all that it names is available. None if it cannot be rolled.
    pub fn drops(self, table: &Ref, under: Option<&Overrider>) -> Option<Drops> {
        self.drops_among(table, under, &|_| true)
    }

    /// Like [`Self::drops`], with only those of its items and nested tables that are available.
    pub fn drops_among(
        self,
        table: &Ref,
        under: Option<&Overrider>,
        is_available: &dyn Fn(&Ref) -> bool,
    ) -> Option<Drops> {
        let find = |id: &Id| self.table(&Ref { kind: Kind::LootTable, id: id.clone() }, under);
        Drops::gathered(&table.id, &self.table(table, under)?, is_available, &find).ok()
    }

    /// The items and the tables that any version of `table` names. Any other kind has none.
    pub fn members(self, table: &Ref) -> Vec<Ref> {
        if table.kind != Kind::LootTable {
            return Vec::new();
        }
        self.versions(table).iter().flat_map(LootTable::members).collect()
    }

    /// `table`, and all that is nested in it at any depth.
    pub fn within(self, table: &Ref) -> BTreeSet<Ref> {
        reachable([table.clone()], |outer| self.members(outer))
    }

    /// The tables of which some version may name `member`.
    pub fn holders(self, member: &Ref) -> Vec<Ref> {
        let mut holders = Vec::new();
        for user in self.catalogue.look_up(Lookup::Naming(member.clone())) {
            let names_it_in = |place: &str| {
                user.links().iter().any(|link| link.target == *member && link.path.contains(place))
            };
            if user.kind() == Kind::LootTable && names_it_in("/spec/entries/") {
                holders.push(user.reference.clone());
            } else if user.kind().is_of_targeting() && names_it_in("/patch/spec/entries/") {
                let alterations = user.alterations().into_iter();
                let targets = alterations.flat_map(|sourced| sourced.alteration.targets);
                holders.extend(targets.filter(|target| target.kind == Kind::LootTable));
            }
        }
        holders
    }

    /// The overriders of `table`, and of the tables nested in it.
    pub fn overriders(self, table: &Ref) -> BTreeSet<Overrider> {
        let tables = self.within(table).into_iter().filter(|inner| inner.kind == Kind::LootTable);
        tables.flat_map(|inner| self.patching(&inner)).map(Overrider::of).collect()
    }

    /// The tables among `members`, and those that hold any of `members` at any depth, here or `after`.
    pub fn tables_around(
        self,
        after: Self,
        members: impl IntoIterator<Item = Ref>,
    ) -> BTreeSet<Ref> {
        let mut all =
            reachable(members, |inner| [self.holders(inner), after.holders(inner)].concat());
        all.retain(|found| found.kind == Kind::LootTable);
        all
    }
}

/// `starts`, and all that `next` leads to from them. It ends even where that loops.
pub fn reachable(
    starts: impl IntoIterator<Item = Ref>,
    next: impl Fn(&Ref) -> Vec<Ref>,
) -> BTreeSet<Ref> {
    let mut found = BTreeSet::new();
    let mut wanted = Vec::from_iter(starts);
    while let Some(reference) = wanted.pop() {
        if !found.contains(&reference) {
            wanted.extend(next(&reference));
            found.insert(reference);
        }
    }
    found
}
