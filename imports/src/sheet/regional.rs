//! Writes a row's regional prices over a manifest's. Those of a market with no column stay.

use serde_json::{Value, json};

use super::amounts::Amounts;
use super::columns::{Columns, Found};
use super::filling::is_the_same_amount;
use super::forms::require_a_plain_sku;
use super::regional_headings::{Holding, Market, REGIONAL_PRICES};
use super::schema::Form;
use crate::import::ReadError;
use crate::path::Path;
use crate::table::Row;
use crate::values::key;

pub struct RegionalColumns<'a> {
    columns: &'a Columns<'a>,
    /// From left to right, which is the order that new prices get.
    all: Vec<(usize, Market, Holding)>,
}

/// What a row's blank cells take away.
#[derive(Clone, Copy)]
pub struct Clearing {
    pub prices: bool,
    pub skus: bool,
}

impl<'a> RegionalColumns<'a> {
    pub fn of(columns: &'a Columns<'a>) -> Self {
        let all = columns.all.iter().enumerate().filter_map(|(place, column)| {
            let (market, holding) = Market::of_slot(column.holds.as_ref()?.slot()?)?;
            Some((place, market, holding))
        });
        Self { columns, all: all.collect() }
    }

    pub fn fill(
        &self,
        manifest: &mut Value,
        row: &Row,
        amounts: &Amounts,
        clearing: Clearing,
    ) -> Result<(), ReadError> {
        if self.all.is_empty() {
            return Ok(());
        }
        let path = Path::of(REGIONAL_PRICES);
        let held = path.get(manifest).as_array().cloned().unwrap_or_default();
        // A list that a cell of JSON has filled with something else is left for the reader to refuse.
        if !held.iter().all(Value::is_object) {
            return Ok(());
        }
        let mut prices = held.clone();
        self.write_prices(&mut prices, row, amounts, clearing.prices)?;
        self.write_skus(&mut prices, row, clearing.skus)?;
        if prices != held {
            path.put(manifest, if prices.is_empty() { Value::Null } else { prices.into() });
        }
        Ok(())
    }

    fn holding(&self, wanted: Holding, row: &Row) -> Vec<(usize, &Market)> {
        let own = self.all.iter().filter(|(column, _, holding)| {
            *holding == wanted && !self.columns.is_omitted(row, *column)
        });
        own.map(|(column, market, _)| (*column, market)).collect()
    }

    fn write_prices(
        &self,
        prices: &mut Vec<Value>,
        row: &Row,
        amounts: &Amounts,
        clears: bool,
    ) -> Result<(), ReadError> {
        let mut given: Vec<(&Market, Value)> = Vec::new();
        let mut blank = Vec::new();
        for (column, market) in self.holding(Holding::Price, row) {
            let Some(found) = filled(row, column) else {
                blank.push((market, amounts.stated_currency(row, column)?));
                continue;
            };
            let money = amounts.price(found.text(), row, found)?;
            let is_a_rival = |(other, earlier): &(&Market, Value)| {
                *other == market && earlier["currency"] == money["currency"] && *earlier != money
            };
            if given.iter().any(is_a_rival) {
                return Err(format!("{found} is a second price there in one currency").into());
            }
            given.push((market, money));
        }
        prices.retain(|price| {
            let is_blank = blank.iter().any(|(market, currency)| {
                market.has(price) && currency.is_none_or(|own| price["currency"] == own.code())
            });
            !(clears && is_blank)
                || given.iter().any(|(market, money)| is_for(price, market, money))
        });
        for (market, money) in given {
            match prices.iter_mut().find(|price| is_for(price, market, &money)) {
                Some(price) if is_the_same_amount(&Form::Money, price, &money) => {}
                Some(price) => price["amount"] = money["amount"].clone(),
                None => prices.push(entry(market, &money)),
            }
        }
        Ok(())
    }

    fn write_skus(&self, prices: &mut [Value], row: &Row, clears: bool) -> Result<(), ReadError> {
        for (column, market) in self.holding(Holding::Sku, row) {
            let found = filled(row, column);
            found.map(require_a_plain_sku).transpose()?;
            if let Some(found) = found.filter(|_| !prices.iter().any(|price| market.has(price))) {
                let why = "needs a price for the same store and region; give it one";
                return Err(format!("{found} {why}").into());
            }
            let own = prices.iter_mut().filter(|price| market.has(price));
            for fields in own.filter_map(Value::as_object_mut) {
                if let Some(found) = found {
                    fields.insert("sku".into(), found.text().into());
                } else if clears {
                    fields.remove("sku");
                }
            }
        }
        Ok(())
    }
}

/// The cell, unless it is blank or marks a market with no price of its own, as `-` and `n/a` do.
fn filled(row: &Row, column: usize) -> Option<Found<'_>> {
    let is_a_mark = |text: &str| ["-", "–", "—"].contains(&text) || key(text) == "na";
    Found::at(row, column).filter(|found| !is_a_mark(found.text()))
}

fn is_for(price: &Value, market: &Market, money: &Value) -> bool {
    market.has(price) && price["currency"] == money["currency"]
}

fn entry(market: &Market, money: &Value) -> Value {
    let mut entry = json!({ "amount": money["amount"], "currency": money["currency"] });
    for (field, value) in [("region", &market.region), ("store", &market.store)] {
        if let Some(value) = value {
            entry[field] = value.as_str().into();
        }
    }
    entry
}
