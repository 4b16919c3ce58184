//! What the checks need to know of all manifests together.

use imbl::OrdMap;
use smol_str::SmolStr;

use super::Catalogue;
use super::carried::Summary;
use super::figures::{Role, Value, figures};
use crate::{Kind, Language, Manifest, Weight};

#[derive(Debug, Clone, Default)]
pub(crate) struct Totals {
    /// Zeros are left out, since what is free sets no price for the rest.
    figures: Grouped<Role, Value>,
    /// By the item's id.
    quantities: Grouped<(SmolStr, Supply), u64>,
    languages: Grouped<Kind, Language>,
    /// What a snapshot would weigh if every manifest were in it at once.
    pub weight: Weight,
}

/// Where a quantity of an item stands that says what the item is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Supply {
    SoldForMoney,
    /// In any other offer, cost or reward, but for those that are judged against these.
    Elsewhere,
}

impl Totals {
    /// How often each quantity of `item` occurs in `supply`, if any does.
    pub fn quantities_of(&self, item: &str, supply: Supply) -> Option<&OrdMap<u64, usize>> {
        self.quantities.0.get(&(SmolStr::from(item), supply))
    }

    /// Each value in this role with how often it occurs, lowest first.
    pub fn figures_in(&self, role: &Role) -> impl Iterator<Item = (&Value, &usize)> {
        self.figures.0.get(role).into_iter().flatten()
    }

    /// The languages that some manifest of this kind is translated into, in order.
    pub fn languages_of(&self, kind: Kind) -> impl Iterator<Item = &Language> {
        self.languages.0.get(&kind).into_iter().flat_map(OrdMap::keys)
    }
}

impl Summary for Totals {
    fn add(&mut self, manifest: &Manifest) {
        for (role, value) in counted_figures(manifest) {
            self.figures.add(role, value);
        }
        for (source, quantity) in counted_quantities(manifest) {
            self.quantities.add(source, quantity);
        }
        for language in manifest.translations.keys() {
            self.languages.add(manifest.kind(), language.clone());
        }
        self.weight = self.weight.combined(manifest.weight(), |sum, own| sum + own);
    }

    fn remove(&mut self, manifest: &Manifest) {
        for (role, value) in counted_figures(manifest) {
            self.figures.remove(&role, &value);
        }
        for (source, quantity) in counted_quantities(manifest) {
            self.quantities.remove(&source, &quantity);
        }
        for language in manifest.translations.keys() {
            self.languages.remove(&manifest.kind(), language);
        }
        self.weight = self.weight.combined(manifest.weight(), |sum, own| sum - own);
    }
}

/// Each figure counts twice: in its own role, and among all in its unit.
fn counted_figures(manifest: &Manifest) -> impl Iterator<Item = (Role, Value)> {
    let counted = figures(manifest).into_iter().filter(|figure| !figure.value.is_zero());
    counted.flat_map(|figure| {
        let roles = [figure.role(manifest.kind()), Role::any_in(figure.unit)];
        roles.map(|role| (role, Value::of(figure.value)))
    })
}

fn counted_quantities(manifest: &Manifest) -> impl Iterator<Item = ((SmolStr, Supply), u64)> {
    let kind = manifest.kind();
    let is_counted = !kind.is_of_targeting()
        && !matches!(kind, Kind::Dlc | Kind::Gift | Kind::Goal | Kind::LootTable);
    let has = |prices: &str| manifest.json()["spec"][prices].get(0).is_some();
    let is_for_money = kind == Kind::Offer && (has("prices") || has("regionalPrices"));
    manifest.links().iter().filter(move |_| is_counted).filter_map(move |link| {
        let reward = manifest.json().pointer(link.path.strip_suffix("/item")?)?;
        let is_sold = is_for_money && link.path.starts_with("/spec/items/");
        let supply = if is_sold { Supply::SoldForMoney } else { Supply::Elsewhere };
        let quantity = reward["quantity"].as_u64().unwrap_or(1);
        Some(((SmolStr::from(link.target.id.as_str()), supply), quantity))
    })
}

/// How often each value occurs in each group. What no longer occurs has no entry.
#[derive(Debug, Clone)]
struct Grouped<G: Ord, V: Ord>(OrdMap<G, OrdMap<V, usize>>);

impl<G: Ord, V: Ord> Default for Grouped<G, V> {
    fn default() -> Self {
        Self(OrdMap::new())
    }
}

impl<G: Ord + Clone, V: Ord + Clone> Grouped<G, V> {
    fn add(&mut self, group: G, value: V) {
        *self.0.entry(group).or_default().entry(value).or_default() += 1;
    }

    fn remove(&mut self, group: &G, value: &V) {
        let Some(counts) = self.0.get_mut(group) else { return };
        match counts.get_mut(value) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                counts.remove(value);
            }
        }
        if counts.is_empty() {
            self.0.remove(group);
        }
    }
}

impl Catalogue {
    pub(crate) fn totals(&self) -> &Totals {
        self.totals.summary(self)
    }

    /// Works out all that checking a change needs, so that the first check does not wait for it.
    pub fn warm_up_checks(&self) {
        self.warm_up();
        self.config_links();
        self.totals();
    }
}
