//! Which of the drive's SKUs a row is for.

use events::charity::{ReportFormat, SimilarSkus};

use super::cells::Cells;
use super::layout::Layout;
use crate::import::{ReadError, question};
use crate::table::Cell;
use crate::values::{key, numbers};

/// The value of `Hints::sku` that leaves out the rows that name no SKU.
pub const ANOTHER: &str = "other";

/// How a row's SKU compares with the drive's. A match holds the drive's own spelling.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Own {
        sku: &'a String,
        /// Whether only the SKU matched and not the app. Another of the account's apps can have the
        /// same SKU.
        is_of_any_app: bool,
    },
    /// The SKU differs only in punctuation or leading zeros, and nobody has said whether it counts.
    Similar(&'a String),
    Other,
    Blank,
}

/// Asks what rows with no SKU are for. A blank may stand for the SKU above it, or for a checkout
/// that did not pass its SKU on.
pub fn which_sku(layout: &Layout, row: u32) -> ReadError {
    let own = layout.skus().iter().take(12).map(|sku| (&**sku, &**sku));
    let answers: Vec<_> = own.chain([(ANOTHER, "Another product: leave them out")]).collect();
    let message = format!("row {row} names no SKU. Which are such rows for?");
    ReadError::Question(question("sku", message, &answers))
}

impl<'a> Cells<'a> {
    pub fn sku(self) -> Found<'a> {
        let store = self.layout.store;
        let hints = &self.layout.recipe.hints;
        let said = || hints.sku.clone().filter(|_| self.lacks_sku()).map(Cell::from);
        let written = self.get(store.sku).or_else(said);
        let app = self.get(store.app).map(|cell| cell.text);
        if let Some(app) = &app {
            // A paid app has no SKU, only its package.
            let whole = written.as_ref().map_or(app.clone(), |sku| format!("{app}:{}", sku.text));
            if let Some(sku) = self.spelled(&whole) {
                return Found::Own { sku, is_of_any_app: false };
            }
            let is_listed = |apps: &String| apps.split(',').any(|own| own.trim() == app);
            if !hints.app.as_ref().is_none_or(is_listed) {
                return Found::Other;
            }
        }
        let names = self.spellings(written.as_ref());
        let own = |sku| Found::Own { sku, is_of_any_app: app.is_some() };
        if let Some(sku) = names.iter().find_map(|name| self.spelled(name)) {
            return own(sku);
        }
        match (names.iter().find_map(|name| self.resembled(name)), hints.similar_skus) {
            (Some(sku), None) => Found::Similar(sku),
            (Some(sku), Some(SimilarSkus::Count)) => own(sku),
            _ if names.is_empty() => Found::Blank,
            _ => Found::Other,
        }
    }

    /// Whether the row should name a SKU and does not, so that it may be for the drive's product or
    /// for another.
    pub fn leaves_sku_blank(self) -> bool {
        let store = self.layout.store;
        self.lacks_sku()
            && (self.layout.column(store.sku).is_some() || self.get(store.product).is_none())
    }

    /// Whether the row needs a SKU and has none. Stripe has a second column of SKUs for refunds,
    /// and a paid app needs none.
    fn lacks_sku(self) -> bool {
        let store = self.layout.store;
        let is_named = self.get(store.sku).is_some()
            || store.format == ReportFormat::StripeBalance && self.get(store.product).is_some();
        !is_named && !self.is_of_a_paid_app()
    }

    /// Whether a row with no SKU is a sale of the app itself.
    fn is_of_a_paid_app(self) -> bool {
        let store = self.layout.store;
        let Some(app) = self.get(store.app) else { return false };
        let is_sold_within =
            ["1", "inapp", "subscription"].contains(&&*key(&self.text("producttype")));
        !is_sold_within
            && (self.layout.column(store.sku).is_some() || self.spelled(&app.text).is_some())
    }

    /// What the row calls its product, after its app if it has one.
    pub fn written_sku(self) -> String {
        let store = self.layout.store;
        let names = [self.get(store.app), self.get(store.sku).or_else(|| self.get(store.product))];
        names.into_iter().flatten().map(|cell| cell.text).collect::<Vec<_>>().join(":")
    }

    /// Fails if a spreadsheet has rounded the SKU. It shows a long number as `5.55E+05`, and saves
    /// no more of it.
    pub fn require_whole_sku(self) -> Result<(), String> {
        let names = self.layout.store.sku;
        let text = self.text(names);
        let is_rounded = text.contains("E+") && text.replace(',', ".").parse::<f64>().is_ok();
        if is_rounded && self.layout.skus().iter().any(|sku| sku.parse::<u64>().is_ok()) {
            return Err(self.wrong(names, "a whole SKU, since a spreadsheet has rounded it"));
        }
        Ok(())
    }

    /// Every name that the drive may have for the row's product. Steam writes `Name (123456)`, in
    /// one column or in two.
    fn spellings(self, written: Option<&Cell>) -> Vec<String> {
        let product = self.get(self.layout.store.product).map(|cell| cell.text);
        let Some(written) = written else { return product.into_iter().collect() };
        let mut names = vec![written.text.clone()];
        // A program or a spreadsheet may have written the id 1234 as `1234.0` or `1,234`.
        let number = numbers::whole(written).filter(|_| !written.text.starts_with('0'));
        names.extend(number.map(|number| number.to_string()));
        if self.layout.store.format == ReportFormat::Steam {
            let id = &names[names.len() - 1];
            let joined = product.as_ref().map(|product| format!("{product} ({id})"));
            names.extend(joined);
            let parts = written.text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
            let parts = parts.into_iter().flat_map(|(name, id)| [id.trim(), name.trim()]);
            names.extend(parts.map(String::from));
        }
        names.extend(product);
        names
    }

    fn spelled(self, name: &str) -> Option<&'a String> {
        let skus = self.layout.skus();
        let exact = skus.iter().find(|sku| *sku == name);
        exact.or_else(|| skus.iter().find(|sku| sku.eq_ignore_ascii_case(name)))
    }

    fn resembled(self, name: &str) -> Option<&'a String> {
        let bare = key(name);
        let bare = Some(bare.trim_start_matches('0')).filter(|bare| !bare.is_empty())?;
        let place =
            self.layout.bare_skus.iter().position(|own| own.trim_start_matches('0') == bare);
        self.layout.skus().get(place?)
    }
}
