//! What was answered for earlier reports of the same kind. Their recipes are the memory.

use std::collections::BTreeSet;

use events::charity::{Recipe, Report, ReportFormat};
use manifests::kinds::Basis;
use manifests::{DayOrder, DecimalMark};

use super::columns::position;
use crate::table::Row;

/// The earlier reports to take answers from, the latest first.
pub struct Memory<'a> {
    /// The reports of the same store.
    of_store: Vec<&'a Report>,
    /// The reports of that store that have the same layout as this one.
    alike: Vec<&'a Report>,
}

/// The latest mapped report whose columns are all in `header`, and whose store this report could be
/// from.
pub fn mapped_like<'a>(
    header: &Row,
    recipe: &Recipe,
    earlier: &[&'a Report],
) -> Option<&'a Report> {
    earlier.iter().copied().find(|report| {
        let contents = &report.contents;
        !contents.headings.is_empty()
            && recipe.skus.contains_key(&contents.store)
            && recipe.hints.store.as_ref().is_none_or(|store| *store == contents.store)
            && contents.headings.values().all(|heading| position(header, heading).is_some())
    })
}

impl<'a> Memory<'a> {
    pub fn of_format(format: ReportFormat, store: &str, earlier: &[&'a Report]) -> Self {
        let of_store: Vec<_> =
            earlier.iter().copied().filter(|report| report.contents.store == store).collect();
        let is_alike = |report: &&Report| report.contents.format == format && report.recipe.asked;
        Self { alike: of_store.iter().copied().filter(is_alike).collect(), of_store }
    }

    pub fn of_mapped(like: Option<&'a Report>) -> Self {
        Self { of_store: like.into_iter().collect(), alike: like.into_iter().collect() }
    }

    pub fn left_out(&self) -> BTreeSet<String> {
        self.alike.iter().flat_map(|report| report.recipe.left_out.iter().cloned()).collect()
    }

    pub fn day_order(&self) -> Option<DayOrder> {
        self.alike.iter().find_map(|report| report.recipe.hints.day_order)
    }

    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        self.alike.iter().find_map(|report| report.recipe.hints.decimal_mark)
    }

    /// Fills in what `recipe` leaves open, and gives the names of the parameters that it filled.
    pub fn recall(&self, recipe: &mut Recipe, store: &str) -> Vec<&'static str> {
        let own = recipe.skus.get(store).map_or(&[][..], Vec::as_slice);
        // Another drive of the game may be for another app.
        let for_these_skus = || {
            self.of_store.iter().map(|report| &report.recipe).filter(|earlier| {
                earlier.skus.get(store).is_some_and(|skus| skus.iter().any(|sku| own.contains(sku)))
            })
        };
        let alike = || self.alike.iter().map(|report| &report.recipe.hints);
        let before = recipe.hints.clone();
        let hints = &mut recipe.hints;
        hints.zone = hints.zone.take().or_else(|| alike().find_map(|earlier| earlier.zone.clone()));
        hints.rows =
            joined(alike().find_map(|earlier| earlier.rows.as_deref()), hints.rows.as_deref());
        if recipe.basis == Some(Basis::Gross) {
            hints.vat =
                joined(alike().find_map(|earlier| earlier.vat.as_deref()), hints.vat.as_deref());
        }
        hints.app = hints
            .app
            .take()
            .or_else(|| for_these_skus().find_map(|earlier| earlier.hints.app.clone()));
        hints.similar_skus = hints
            .similar_skus
            .or_else(|| for_these_skus().find_map(|earlier| earlier.hints.similar_skus));
        if hints.app.is_none() {
            recipe.apps.extend(for_these_skus().flat_map(|earlier| earlier.apps.iter().cloned()));
        }
        let changes = [
            ("zone", hints.zone != before.zone),
            ("rows", hints.rows != before.rows),
            ("vat", hints.vat != before.vat),
            ("app", hints.app != before.app),
            ("similarSkus", hints.similar_skus != before.similar_skus),
        ];
        changes.into_iter().filter_map(|(name, is_changed)| is_changed.then_some(name)).collect()
    }
}

/// Joins two lists of `name:value`. Where both have a name, the later wins.
fn joined(earlier: Option<&str>, later: Option<&str>) -> Option<String> {
    let name = |entry: &str| entry.rsplit_once(':').map(|(name, _)| name.trim().to_lowercase());
    let later: Vec<_> = later.into_iter().flat_map(|list| list.split(',')).collect();
    let mut all: Vec<_> = earlier.into_iter().flat_map(|list| list.split(',')).collect();
    all.retain(|entry| later.iter().all(|other| name(other) != name(entry)));
    all.extend(later);
    (!all.is_empty()).then(|| all.join(","))
}
