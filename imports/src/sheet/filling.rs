//! Writes a row's cells over a manifest. A field that has no column stays as it is.

use manifests::{Amount, Kind};
use serde_json::{Value, json};

use super::columns::{Columns, Found};
use super::fields::Field;
use super::forms::Reader;
use super::outline::Slot;
use super::regional::{Clearing, RegionalColumns};
use super::regional_headings::Market;
use super::schema::Form;
use super::{purchase_limits, shown};
use crate::Import;
use crate::import::ReadError;
use crate::path::{Path, merge_fields};
use crate::table::{Cell, Row};

pub struct Filler<'a> {
    columns: &'a Columns<'a>,
    pub reader: &'a Reader<'a>,
    slots: Vec<(&'a Slot, Vec<usize>)>,
    regional: RegionalColumns<'a>,
}

impl<'a> Filler<'a> {
    pub fn new(columns: &'a Columns<'a>, reader: &'a Reader<'a>) -> Self {
        Self { columns, reader, slots: columns.slots(), regional: RegionalColumns::of(columns) }
    }

    pub fn slots(&self) -> impl Iterator<Item = &'a Slot> {
        self.slots.iter().map(|(slot, _)| *slot)
    }

    /// Fills the slots that `is_wanted` picks. A blank cell does not clear what the row has in `more`,
    /// which is null for the later rows of a price list.
    pub fn fill(
        &self,
        manifest: &mut Value,
        row: &Row,
        is_wanted: impl Fn(&Slot) -> bool,
        more: &Value,
        import: &mut Import,
    ) -> Result<(), ReadError> {
        let is_an_offer = self.columns.vocabulary.subject.kind == Kind::Offer;
        let is_a_limit = |slot: &Slot| is_an_offer && purchase_limits::reads(slot);
        let is_plain =
            |slot: &Slot| is_wanted(slot) && !is_a_limit(slot) && Market::of_slot(slot).is_none();
        let items = is_an_offer.then(|| manifest["spec"]["items"].clone());
        self.fill_paths(manifest, row, is_plain, more, import)?;
        // A blank cell clears an offer's items only if it has something else to sell.
        if let Some(items) = items
            && ["items", "passes", "dlc"].iter().all(|field| manifest["spec"][*field].is_null())
        {
            Path::of("spec.items").put(manifest, items);
        }
        if self.slots().any(|slot| is_wanted(slot) && is_a_limit(slot)) {
            purchase_limits::fill(manifest, self.columns, row)?;
        }
        let prices = !more.is_null();
        let skus = prices && more["spec"]["regionalPrices"].is_null();
        self.regional.fill(manifest, row, &self.reader.amounts, Clearing { prices, skus })
    }

    /// Fills the slots that each stand for one path of the manifest.
    fn fill_paths(
        &self,
        manifest: &mut Value,
        row: &Row,
        is_wanted: impl Fn(&Slot) -> bool,
        more: &Value,
        import: &mut Import,
    ) -> Result<(), ReadError> {
        let wanted = || self.slots.iter().enumerate().filter(|(_, (slot, _))| is_wanted(slot));
        // The last slot whose whole value came from a cell. A blank cell for one of its children
        // clears nothing.
        let mut whole: Option<&Path> = None;
        for (place, (slot, columns)) in wanted() {
            let cells: Vec<_> =
                columns.iter().filter_map(|column| Found::at(row, *column)).collect();
            let mut json = cells.iter().filter(|found| found.text().starts_with(['[', '{']));
            if !json.all(|found| import.may_parse(found.text().as_bytes())) {
                return Err("the file is too large".into());
            }
            self.require_items_for_quantities(row, columns)?;
            let filled_parent = whole.filter(|whole| slot.path.0.starts_with(&whole.0));
            match (cells.first(), filled_parent) {
                (Some(found), Some(parent)) => require_room_in(parent, manifest, *found)?,
                (Some(_), None) => whole = Some(&slot.path),
                (None, _) => {}
            }

            let held = slot.path.get(manifest);
            let is_given_elsewhere = filled_parent.is_some() || !slot.path.get(more).is_null();
            let value = if !cells.is_empty() {
                self.value_of_cells(slot, held, row, columns, &cells)?
            } else if is_given_elsewhere || shows_as_blank(held) {
                None
            } else {
                self.value_of_blanks(place, held, row)?
            };
            if let Some(value) = value.filter(|value| !is_the_same_amount(&slot.form, held, value))
            {
                slot.path.put(manifest, value);
            }
        }
        wanted().for_each(|(_, (slot, _))| slot.path.close_gaps(manifest));
        Ok(())
    }

    /// A slot's new value when the row has `cells` for it, or `None` to keep `held`.
    fn value_of_cells(
        &self,
        slot: &Slot,
        held: &Value,
        row: &Row,
        columns: &[usize],
        cells: &[Found],
    ) -> Result<Option<Value>, ReadError> {
        match (&slot.form, cells) {
            (Form::Prices, _) => self.prices(held, row, columns).map(Some),
            (Form::Money, [_, second, ..]) => {
                let how =
                    "a regional one needs its region in its heading, as in Price EUR (Europe)";
                Err(format!("{second} is a second price, and this has only one; {how}").into())
            }
            (_, [only]) if self.shows(slot, held, row, *only) => Ok(None),
            _ => self.value(slot, held, row, cells).map(Some),
        }
    }

    /// The new value of the slot at `place` when all its cells are blank, or `None` to keep `held`.
    fn value_of_blanks(
        &self,
        place: usize,
        held: &Value,
        row: &Row,
    ) -> Result<Option<Value>, ReadError> {
        let (slot, columns) = &self.slots[place];
        if slot.form == Form::Prices {
            return self.prices(held, row, columns).map(Some);
        }
        let next = self.slots.get(place + 1);
        let is_a_parent = next.is_some_and(|(next, _)| next.path.0.starts_with(&slot.path.0));
        let is_in_another_currency = slot.form == Form::Money && !self.is_in_one_of(held, columns);
        let is_kept = slot.is_required
            || is_a_parent
            || is_in_another_currency
            || self.is_omitted(row, columns);
        Ok((!is_kept).then_some(Value::Null))
    }

    /// Whether the row is a JSON record that has no key for any of the columns.
    fn is_omitted(&self, row: &Row, columns: &[usize]) -> bool {
        columns.iter().all(|column| self.columns.is_omitted(row, *column))
    }

    /// Whether one of the columns could hold `money`, by its currency.
    fn is_in_one_of(&self, money: &Value, columns: &[usize]) -> bool {
        let headed = |column: &usize| self.columns.all[*column].heading.currency;
        columns
            .iter()
            .any(|column| headed(column).is_none_or(|own| money["currency"] == own.code()))
    }

    /// Whether the cell shows the value that the manifest already holds, which then stays exactly
    /// as it is.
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

    fn value(
        &self,
        slot: &Slot,
        held: &Value,
        row: &Row,
        cells: &[Found],
    ) -> Result<Value, ReadError> {
        let mut whole = Value::Null;
        for &found in cells {
            match (&mut whole, self.reader.value(&slot.form, row, found)?) {
                (Value::Array(items), Value::Array(more)) => items.extend(more),
                (_, object @ Value::Object(_))
                    if matches!(slot.form, Form::Json | Form::Any) && !slot.is_whole() =>
                {
                    whole = if object["type"].is_string() && slot.path.is("schedule") {
                        json!({})
                    } else {
                        held.clone()
                    };
                    merge_fields(&mut whole, object, slot.is_game_defined());
                }
                (_, value) => whole = value,
            }
        }
        // In Almanac's own fields, an empty list is the same as no list.
        let is_none = whole == json!([]) && !slot.is_game_defined() && *held != whole;
        Ok(if is_none { Value::Null } else { whole })
    }

    /// Merges the row's prices into `held`. A price replaces the one in the same currency, and a
    /// blank cell clears the one in its column's currency.
    fn prices(&self, held: &Value, row: &Row, columns: &[usize]) -> Result<Value, ReadError> {
        let mut given: Vec<Value> = Vec::new();
        let mut prices = held.as_array().cloned().unwrap_or_default();
        for &column in columns.iter().filter(|column| !self.columns.is_omitted(row, **column)) {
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

/// Fails unless `parent` is an object or a list, which can hold the value of the cell `found`.
fn require_room_in(parent: &Path, manifest: &Value, found: Found) -> Result<(), String> {
    match parent.get(manifest) {
        Value::Object(_) | Value::Array(_) => Ok(()),
        _ => Err(format!("{found} is a part of {parent}, which has a value of its own")),
    }
}

/// Whether two values are equal amounts. A workbook stores 4.90 as 4.9, which is no change.
pub fn is_the_same_amount(form: &Form, one: &Value, other: &Value) -> bool {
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

/// Whether `value` is shown as a blank cell, so that a blank cell does not change it.
fn shows_as_blank(value: &Value) -> bool {
    *value == json!([]) || *value == json!("")
}
