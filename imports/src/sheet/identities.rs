//! Works out which manifest each row of a table describes.

use std::collections::HashMap;

use api::Unclear;
use manifests::time::Civil;
use manifests::{Manifest, Ref};
use serde_json::{Value, json};

use super::columns::Found;
use super::fields::Field;
use super::forms::one_line;
use super::matching::{FARTHEST_MOVE, Matcher, RowWithoutId, Start, UNCLEAR_ROWS};
use super::outline::Slot;
use super::rows::Rows;

use super::schema::Form;
use super::timing::{DateRange, month_day};
use crate::import::{ReadError, excerpt, question};
use crate::table::Row;
use crate::{Import, ids};

/// A row with its dates and the id of its manifest.
pub struct Identified<'a> {
    pub row: &'a Row,
    pub range: Option<DateRange>,
    pub id: String,
    /// The later rows that differ from `row` only in their price and currency.
    pub other_prices: Vec<&'a Row>,
}

impl<'a> Rows<'a> {
    /// The refs that rows give by their ids.
    pub fn own_refs(&self) -> impl Iterator<Item = Ref> {
        let ids = self.columns.rows.iter().filter_map(|row| self.own_id(row));
        ids.filter_map(|id| self.reference(&id))
    }

    /// Finds each row's id, and rejects the rows for which that fails.
    pub fn identify(&self, matcher: &mut Matcher, import: &mut Import) -> Vec<Identified<'a>> {
        let mut other_prices = self.other_prices();
        let mut firsts = HashMap::new();
        let mut readable = Vec::new();
        let mut without_id = Vec::new();
        for (&row, range) in self.columns.rows.iter().zip(&self.timing.ranges) {
            let Some(others) = other_prices.remove(&row.number) else { continue };
            let read = self.require_intact(row).and(range.clone()).and_then(|range| {
                let own_id = self
                    .own_id(row)
                    .map(|id| self.unless_reused(id, row, range))
                    .transpose()?
                    .flatten();
                if own_id.is_none() {
                    without_id
                        .push(unless_repeated(self.without_id(row, range, import)?, &mut firsts)?);
                }
                Ok((range, own_id))
            });
            match read {
                Ok((range, own_id)) => readable.push((row, range, own_id, others)),
                Err(error) => self.reject_or_ask(row, error, import),
            }
        }
        let audience: Vec<_> = self.filler.slots().filter(|slot| is_audience(slot)).collect();
        let mut matched = matcher.ids(self.kind, &without_id, &audience, import);
        let identify = |(row, range, own_id, other_prices): (&'a Row, _, Option<String>, _)| {
            let id = own_id.map(Ok).or_else(|| matched.remove(&row.number))?;
            let id = id.map_err(|error| self.reject_or_ask(row, error, import)).ok()?;
            Some(Identified { row, range, id, other_prices })
        };
        readable.into_iter().filter_map(identify).collect()
    }

    /// The id in the row's own cell, in the letter case of the published manifest if there is one.
    fn own_id(&self, row: &Row) -> Option<String> {
        let text = self.columns.cell(row, Field::Id)?.text();
        let as_a_ref = text.parse::<Ref>().ok().filter(|reference| reference.kind == self.kind);
        let id =
            as_a_ref.map_or_else(|| ids::from_foreign(text), |reference| reference.id.to_string());
        Some(self.context.names.of(self.kind).with_id(&id).map_or(id, String::from))
    }

    /// Groups the rows of a price list, which has a row for each currency. Maps the number of each
    /// manifest's first row to its later rows.
    fn other_prices(&self) -> HashMap<usize, Vec<&'a Row>> {
        let prices = self.columns.holding(|holds| holds.has_form(&[Form::Prices]));
        let priced: Vec<_> = prices.chain(self.columns.of(Field::Currency)).collect();
        let is_a_price_list = self.columns.has(Field::Currency) && priced.len() > 1;
        let mut firsts: HashMap<Vec<(usize, &str)>, usize> = HashMap::new();
        let mut others: HashMap<usize, Vec<&Row>> = HashMap::new();
        for &row in &self.columns.rows {
            let rest = || {
                let columns = (0..row.cells.len()).filter(|column| !priced.contains(column));
                columns
                    .filter_map(|column| Some((column, row.cell(column)?.text.as_str())))
                    .collect()
            };
            let first = if is_a_price_list {
                *firsts.entry(rest()).or_insert(row.number)
            } else {
                row.number
            };
            others.entry(first).or_default().extend((first != row.number).then_some(row));
        }
        others
    }

    /// Returns `id`, unless it is only a row number that has been used again. A sheet that numbers
    /// its rows has the same ids next quarter, with other names and dates.
    fn unless_reused(
        &self,
        id: String,
        row: &Row,
        range: Option<DateRange>,
    ) -> Result<Option<String>, ReadError> {
        let is_another = |published: &&Manifest| {
            let name = self.columns.cell(row, Field::Name);
            let starts = Civil::time_in(&published.json()["schedule"]["start"]).zip(range);
            name.is_some_and(|name| !name.text().eq_ignore_ascii_case(&published.name))
                && starts
                    .is_some_and(|(was, range)| (range.start.civil() - was).abs() > FARTHEST_MOVE)
        };
        let is_a_number = id.bytes().all(|byte| byte.is_ascii_digit());
        match (
            self.published(&id).filter(|_| is_a_number).filter(is_another),
            self.context.options.unclear,
        ) {
            (None, _) | (_, Some(Unclear::Same)) => Ok(Some(id)),
            (Some(_), Some(Unclear::New)) => Ok(None),
            (Some(other), None) => {
                let number = row.number;
                let name = excerpt(&other.name);
                let message = format!(
                    "row {number} has the id of “{name}”, with another name and another date. Which is meant?"
                );
                Err(ReadError::Question(question("unclear", message, UNCLEAR_ROWS)))
            }
        }
    }

    /// Fails if the row has more cells than the header, or a cell in use holds a formula's error.
    fn require_intact(&self, row: &Row) -> Result<(), ReadError> {
        const ERRORS: [&str; 9] = [
            "#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
            "#ERROR!",
        ];
        if self.columns.header.width.is_some_and(|width| row.cells.len() > width) {
            return Err(
                "it has more cells than the header; a cell that holds the delimiter needs quotes"
                    .into(),
            );
        }
        let mut used = self.columns.holding(|_| true).filter_map(|column| Found::at(row, column));
        let error = used.find(|found| ERRORS.contains(&found.text()));
        error.map_or(Ok(()), |error| Err(format!("{error} is a formula's error").into()))
    }

    fn without_id(
        &self,
        row: &Row,
        range: Option<DateRange>,
        import: &mut Import,
    ) -> Result<RowWithoutId, ReadError> {
        let name = one_line(self.columns.cell(row, Field::Name).ok_or("it has no name")?.text());
        let start = match range {
            None => Start::None,
            Some(range) if range.is_yearly => Start::Yearly(month_day(range.start.date)),
            Some(range) => {
                let (_zone, start) = self.scheduler.start(row, range)?;
                Start::At(start)
            }
        };
        let mut manifest = json!({});
        self.filler.fill(&mut manifest, row, is_audience, &Value::Null, import)?;
        Ok(RowWithoutId { row: row.number, name, start, manifest })
    }
}

/// Fails if an earlier row has the same name, start and audience. `firsts` has the number of the
/// first row with each.
fn unless_repeated(
    row: RowWithoutId,
    firsts: &mut HashMap<(String, Start, String), usize>,
) -> Result<RowWithoutId, String> {
    let likeness = (row.name.to_lowercase(), row.start.clone(), row.manifest.to_string());
    match *firsts.entry(likeness).or_insert(row.row) {
        first if first == row.row => Ok(row),
        first => Err(format!(
            "row {first} has the same name, start and audience; make them one row, or give each an id"
        )),
    }
}

fn is_audience(slot: &Slot) -> bool {
    slot.path.below("audience").is_some()
}
