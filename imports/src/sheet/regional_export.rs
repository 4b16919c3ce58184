//! Regional prices as cells, with a column for each market and currency.

use serde_json::{Value, json};

use super::regional_headings::{Holding, Market};
use super::vocabulary::Vocabulary;
use crate::table::{Cell, Sort};

pub struct RegionalCells {
    /// Each cell, under its heading.
    pub cells: Vec<(String, Cell)>,
    /// Whether importing the cells in this order gives exactly the prices that they came from.
    pub are_exact: bool,
}

/// `reads_back` says whether an amount of money survives being saved as a number.
pub fn regional_cells(
    prices: &[Value],
    vocabulary: &Vocabulary,
    reads_back: impl Fn(&Value) -> bool,
) -> RegionalCells {
    let mut cells = Vec::new();
    let mut are_exact = true;
    for price in prices {
        let [amount, currency] =
            ["amount", "currency"].map(|field| price[field].as_str().unwrap_or_default());
        let Some(market) = as_headed(price, currency, vocabulary) else {
            are_exact = false;
            continue;
        };
        let cell = Cell { sort: Sort::Number, ..amount.to_string().into() };
        cells.push((market.heading(Holding::Price, Some(currency)), cell));
        are_exact &= price["store"].as_str() == market.store.as_deref()
            && reads_back(&json!({ "amount": amount, "currency": currency }));
        if let Some(sku) = price["sku"].as_str() {
            // A column of SKUs is for a store in a region, whatever the currency.
            let mut beside = prices.iter().filter(|other| market.has(other));
            let fits = market.region.is_some()
                && Cell::tidy(sku).text == sku
                && beside.all(|other| other["sku"] == sku);
            are_exact &= fits;
            cells
                .extend(fits.then(|| (market.heading(Holding::Sku, None), sku.to_string().into())));
        }
    }
    RegionalCells { cells, are_exact }
}

/// The market of `price` as an import reads it from its heading. None if no heading can name it.
fn as_headed(price: &Value, currency: &str, vocabulary: &Vocabulary) -> Option<Market> {
    let claim =
        vocabulary.claim(&Market::of_price(price).heading(Holding::Price, Some(currency)))?;
    let (market, _) = Market::of_slot(claim.holds.slot()?)?;
    let is_in_its_currency = claim.heading.currency.is_some_and(|own| own.code() == currency);
    (is_in_its_currency && claim.unread().is_empty() && market.has(price)).then_some(market)
}
