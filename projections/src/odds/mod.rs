//! The odds of loot tables, as they are on the air and as a change would alter them.

use std::collections::{BTreeMap, HashSet};

use api::{OddsComparison, TableOdds};
use manifests::loot::{Drops, Odds, Overrider, Plan};
use manifests::time::Instant;
use manifests::visibility::CatalogueAt;
use manifests::{Catalogue, Edit, Id, Kind, Manifest, Ref};

mod places;

pub use places::{Class, Place, places};

/// The tables that the players of `view` can roll, in the order of their ids. With `only`, that one.
pub fn on_air(view: &CatalogueAt, only: Option<&Id>) -> Vec<Drops> {
    let ids = view.catalogue().all(Kind::LootTable).map(|table| &table.reference.id);
    let wanted = ids.filter(|id| only.is_none_or(|only| only == *id));
    wanted.filter_map(|id| Drops::of(id, view).ok()).collect()
}

/// The odds of `drops`, which is from `view`.
pub fn published(view: &CatalogueAt, drops: &Drops) -> TableOdds {
    let name_of = |reference: &Ref| Some(view.effective(view.get(reference)?)?.name.clone());
    let reference = Ref { kind: Kind::LootTable, id: drops.table().clone() };
    let odds = drops.odds();
    TableOdds {
        name: name_of(&reference).unwrap_or_default(),
        names: item_names([&odds], name_of),
        varies: !places::for_only_some(view, &reference).is_empty(),
        table: reference.id,
        odds,
    }
}

/// The odds before and after an edit.
pub struct Comparer<'a> {
    before: Plan<'a>,
    after: Plan<'a>,
}

/// One table, plain or under one overrider.
pub struct Case {
    table: Ref,
    under: Option<Overrider>,
}

impl<'a> Comparer<'a> {
    pub fn new(before: &'a Catalogue, after: &'a Catalogue, now: Instant) -> Self {
        Self { before: Plan { catalogue: before, now }, after: Plan { catalogue: after, now } }
    }

    /// The tables that `edit` writes or removes, and then every other case whose odds it alters.
    pub fn cases(&self, edit: &Edit) -> Vec<Case> {
        let refs: HashSet<&Ref> = edit.refs().collect();
        let written = |reference: &Ref| refs.contains(reference);
        let versions = edit.refs().flat_map(|own| self.plans().map(|plan| plan.catalogue.get(own)));
        let alterations = versions.flatten().flat_map(Manifest::alterations);
        let targets = alterations.flat_map(|sourced| sourced.alteration.targets);
        let touched = edit.refs().cloned().chain(targets).filter(|own| own.kind == Kind::LootTable);
        let mut tables = Vec::from_iter(self.before.tables_around(self.after, touched));
        tables.retain(|table| self.plans().iter().any(|plan| plan.catalogue.get(table).is_some()));
        tables.sort_by_key(|table| !written(table));
        let mut cases = Vec::new();
        for table in tables {
            let [old, new] = self.plans().map(|plan| plan.drops(&table, None));
            if written(&table) || differ(old.as_ref(), new.as_ref()) {
                cases.push(Case { table: table.clone(), under: None });
            }
            for under in &self.before.overriders(&table) | &self.after.overriders(&table) {
                let [had, has] = self.plans().map(|plan| plan.drops(&table, Some(&under)));
                let is_its_own =
                    differ(old.as_ref(), had.as_ref()) || differ(new.as_ref(), has.as_ref());
                if is_its_own && (written(&under.source) || differ(had.as_ref(), has.as_ref())) {
                    cases.push(Case { table: table.clone(), under: Some(under) });
                }
            }
        }
        cases
    }

    pub fn compare(&self, Case { table, under }: Case) -> OddsComparison {
        let name_of = |reference: &Ref| {
            let latest =
                self.after.catalogue.get(reference).or(self.before.catalogue.get(reference));
            latest.map(|manifest| manifest.name.clone())
        };
        let [before, after] =
            self.plans().map(|plan| plan.drops(&table, under.as_ref()).map(|drops| drops.odds()));
        OddsComparison {
            name: name_of(&table).unwrap_or_default(),
            under: under.map(|Overrider { source, variant }| {
                let variant = variant.map(|variant| format!(", variant {variant}"));
                name_of(&source).unwrap_or_default() + &variant.unwrap_or_default()
            }),
            names: item_names(before.iter().chain(&after), name_of),
            table: table.id,
            before,
            after,
        }
    }

    fn plans(&self) -> [Plan<'a>; 2] {
        [self.before, self.after]
    }
}

fn differ(old: Option<&Drops>, new: Option<&Drops>) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => !old.has_the_odds_of(new),
        _ => old.is_some() != new.is_some(),
    }
}

fn item_names<'o>(
    all: impl IntoIterator<Item = &'o Odds>,
    name_of: impl Fn(&Ref) -> Option<String>,
) -> BTreeMap<Id, String> {
    let items = all.into_iter().flat_map(|odds| &odds.rewards).filter_map(|own| own.item.clone());
    let named = items.filter_map(|id| Some((id.clone(), name_of(&Ref { kind: Kind::Item, id })?)));
    named.collect()
}
