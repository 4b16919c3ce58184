//! Writes a row's cells over a manifest. What the table has no column for stays as it is.

use manifests::Amount;
use serde_json::{Value, json};

use super::columns::{Columns, Found};
use super::fields::Field;
use super::forms::Reader;
use super::outline::Slot;
use super::schema::Form;
use super::shown;
use crate::Import;
use crate::import::Snag;
use crate::path::{Path, merge_fields};
use crate::table::{Cell, Row};

pub struct Filler<'a> {
    columns: &'a Columns<'a>,
    pub reader: &'a Reader<'a>,
    slots: Vec<(&'a Slot, Vec<usize>)>,
}

impl<'a> Filler<'a> {
    pub fn new(columns: &'a Columns<'a>, reader: &'a Reader<'a>) -> Self {
        Self { columns, reader, slots: columns.slots() }
    }

    pub fn slots(&self) -> impl Iterator<Item = &'a Slot> {
        self.slots.iter().map(|(slot, _)| *slot)
    }

    /// Fills the slots that `is_wanted` picks. A blank cell does not clear what the row has in `more`.
    pub fn fill(
        &self,
        manifest: &mut Value,
        row: &Row,
        is_wanted: impl Fn(&Slot) -> bool,
        more: &Value,
        import: &mut Import,
    ) -> Result<(), Snag> {
        let wanted = || self.slots.iter().enumerate().filter(|(_, (slot, _))| is_wanted(slot));
        // The last slot that a cell gave whole. A blank cell for a part of it clears nothing.
        let mut whole: Option<&Path> = None;
        for (place, (slot, columns)) in wanted() {
            let cells: Vec<_> =
                columns.iter().filter_map(|column| Found::at(row, *column)).collect();
            let mut json = cells.iter().filter(|found| found.text().starts_with(['[', '{']));
            if !json.all(|found| import.may_parse(found.text().as_bytes())) {
                return Err("the file is too large".into());
            }
            self.require_items_for_quantities(row, columns)?;
            let held = slot.path.get(manifest);
            let is_in_a_filled_one = whole.is_some_and(|whole| slot.path.0.starts_with(&whole.0));
            if let (Some(found), Some(whole)) =
                (cells.first(), whole.filter(|_| is_in_a_filled_one))
                && !whole.get(manifest).is_object()
                && !whole.get(manifest).is_array()
            {
                return Err(
                    format!("{found} is a part of {whole}, which has a value of its own").into()
                );
            }
            if !cells.is_empty() && !is_in_a_filled_one {
                whole = Some(&slot.path);
            }
            let next = self.slots.get(place + 1);
            let is_a_parent = next.is_some_and(|(next, _)| next.path.0.starts_with(&slot.path.0));
            let value = match cells[..] {
                [] if is_void(held) || is_in_a_filled_one || !slot.path.get(more).is_null() => {
                    continue;
                }
                _ if slot.form == Form::Prices => self.prices(held, row, columns)?,
                [] if slot.is_required || is_a_parent || self.is_unsaid(row, columns) => continue,
                [] if slot.form == Form::Money && !self.is_in_one_of(held, columns) => continue,
                [_, second, ..] if slot.form == Form::Money => {
                    return Err(format!("{second} is a second price, and this has only one").into());
                }
                [only] if self.shows(slot, held, row, only) => continue,
                _ => self.value(slot, held, row, &cells)?,
            };
            if !is_the_same_amount(&slot.form, held, &value) {
                slot.path.put(manifest, value);
            }
        }
        wanted().for_each(|(_, (slot, _))| slot.path.close_gaps(manifest));
        Ok(())
    }

    /// Whether the row is a record that has no key for any of the columns.
    fn is_unsaid(&self, row: &Row, columns: &[usize]) -> bool {
        columns.iter().all(|column| self.columns.is_unsaid(row, *column))
    }

    /// Whether one of the columns could hold `money`, by its currency.
    fn is_in_one_of(&self, money: &Value, columns: &[usize]) -> bool {
        let headed = |column: &usize| self.columns.all[*column].heading.currency;
        columns
            .iter()
            .any(|column| headed(column).is_none_or(|own| money["currency"] == own.code()))
    }

    /// A cell that shows what is there already leaves it to the letter.
    fn shows(&self, slot: &Slot, held: &Value, row: &Row, found: Found) -> bool {
        let heading = self.columns.heading(found);
        heading.scale.is_none()
            && !heading.is_percent
            && self.columns.quantity(row, found.column).is_none()
            && Cell::tidy(&shown::cell(&slot.form, held).text).text == found.text()
    }

    fn require_items_for_quantities(&self, row: &Row, columns: &[usize]) -> Result<(), String> {
        let mut blank = columns.iter().filter(|column| row.cell(**column).is_none());
        let quantity = blank.find_map(|column| self.columns.quantity(row, *column));
        quantity.map_or(Ok(()), |quantity| Err(format!("{quantity} is the quantity of no item")))
    }

    fn value(&self, slot: &Slot, held: &Value, row: &Row, cells: &[Found]) -> Result<Value, Snag> {
        let mut whole = Value::Null;
        for &found in cells {
            match (&mut whole, self.reader.value(&slot.form, row, found)?) {
                (Value::Array(items), Value::Array(more)) => items.extend(more),
                (_, object @ Value::Object(_)) if matches!(slot.form, Form::Json | Form::Any) => {
                    whole = if object["type"].is_string() && slot.path.is("schedule") {
                        json!({})
                    } else {
                        held.clone()
                    };
                    merge_fields(&mut whole, object, slot.is_the_games_own());
                }
                (_, value) => whole = value,
            }
        }
        // In Almanac's own fields, an empty list is the same as none.
        let is_none = whole == json!([]) && !slot.is_the_games_own() && *held != whole;
        Ok(if is_none { Value::Null } else { whole })
    }

    /// A price replaces the one in its currency, and a blank cell clears the one in its column's.
    fn prices(&self, held: &Value, row: &Row, columns: &[usize]) -> Result<Value, Snag> {
        let mut given: Vec<Value> = Vec::new();
        let mut prices = held.as_array().cloned().unwrap_or_default();
        for &column in columns.iter().filter(|column| !self.columns.is_unsaid(row, **column)) {
            let Some(found) = Found::at(row, column) else {
                let amounts = &self.reader.amounts;
                let given = amounts.given_currency().filter(|_| columns.len() == 1);
                match amounts.stated_currency(row, column)?.or(given) {
                    Some(currency) => prices.retain(|price| price["currency"] != currency.code()),
                    None if columns.len() == 1 && !self.columns.has(Field::Currency) => {
                        prices.clear();
                    }
                    None => {}
                }
                continue;
            };
            let read = self.reader.value(&Form::Prices, row, found)?;
            for price in read.as_array().into_iter().flatten() {
                let rival = given.iter().find(|other| other["currency"] == price["currency"]);
                if rival.is_some_and(|rival| rival != price) {
                    return Err(format!("{found} is a second price in one currency").into());
                }
                given.push(price.clone());
            }
        }
        for price in given {
            match prices.iter_mut().find(|own| own["currency"] == price["currency"]) {
                Some(own) if is_the_same_amount(&Form::Money, own, &price) => {}
                Some(own) => *own = price,
                None => prices.push(price),
            }
        }
        Ok(if prices.is_empty() { Value::Null } else { prices.into() })
    }
}

/// A workbook keeps 4.90 as 4.9, which is no change.
fn is_the_same_amount(form: &Form, one: &Value, other: &Value) -> bool {
    let amount = |value: &Value| value.as_str()?.parse::<Amount>().ok();
    match form {
        Form::Decimal(_) => amount(one).is_some_and(|one| Some(one) == amount(other)),
        Form::Money => {
            one["currency"] == other["currency"]
                && amount(&one["amount"]).is_some_and(|one| Some(one) == amount(&other["amount"]))
        }
        _ => false,
    }
}

/// Whether its cell is blank anyway.
fn is_void(value: &Value) -> bool {
    *value == json!([]) || *value == json!("")
}
