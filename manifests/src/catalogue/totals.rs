//! What the checks need to know of all manifests together.

use imbl::OrdMap;

use super::Catalogue;
use super::carried::Summary;
use super::figures::{Role, Value, figures};
use crate::{Kind, Language, Manifest, Weight};

#[derive(Debug, Clone, Default)]
pub(crate) struct Totals {
    /// Zeros are left out, since what is free sets no price for the rest.
    figures: Grouped<Role, Value>,
    languages: Grouped<Kind, Language>,
    /// What a snapshot would weigh if every manifest were in it at once.
    pub weight: Weight,
}

impl Totals {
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
        for language in manifest.translations.keys() {
            self.languages.add(manifest.kind(), language.clone());
        }
        self.weight = self.weight.combined(manifest.weight(), |sum, own| sum + own);
    }

    fn remove(&mut self, manifest: &Manifest) {
        for (role, value) in counted_figures(manifest) {
            self.figures.remove(&role, &value);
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
