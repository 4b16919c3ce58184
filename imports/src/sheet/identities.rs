//! Which manifest each row of a table is of.

use std::collections::HashMap;

use api::Unclear;
use manifests::{Manifest, Ref};
use serde_json::{Value, json};

use super::columns::Found;
use super::fields::Field;
use super::forms::one_line;
use super::matching::{FARTHEST_MOVE, Matcher, Nameless, Start, UNCLEAR_ROWS};
use super::outline::Slot;
use super::rows::Rows;
use super::schedules::civil;
use super::schema::Form;
use super::timing::{Stretch, month_day};
use crate::import::{Snag, excerpt, question};
use crate::table::Row;
use crate::{Import, ids};

pub struct Identified<'a> {
    pub row: &'a Row,
    pub stretch: Option<Stretch>,
    pub id: String,
    /// The later rows that differ from it only in their price and currency.
    pub other_prices: Vec<&'a Row>,
}

impl<'a> Rows<'a> {
    /// The refs that rows give by their ids.
    pub fn own_refs(&self) -> impl Iterator<Item = Ref> {
        let ids = self.columns.rows.iter().filter_map(|row| self.own_id(row));
        ids.filter_map(|id| self.reference(&id))
    }

    /// Rejects the rows that are of none.
    pub fn identify(&self, matcher: &mut Matcher, import: &mut Import) -> Vec<Identified<'a>> {
        let mut other_prices = self.other_prices();
        let mut firsts = HashMap::new();
        let mut readable = Vec::new();
        let mut nameless = Vec::new();
        for (&row, stretch) in self.columns.rows.iter().zip(&self.timing.stretches) {
            let Some(others) = other_prices.remove(&row.number) else { continue };
            let read = self.require_sound(row).and(stretch.clone()).and_then(|stretch| {
                let own_id = self
                    .own_id(row)
                    .map(|id| self.unless_reused(id, row, stretch))
                    .transpose()?
                    .flatten();
                if own_id.is_none() {
                    nameless
                        .push(unless_repeated(self.nameless(row, stretch, import)?, &mut firsts)?);
                }
                Ok((stretch, own_id))
            });
            match read {
                Ok((stretch, own_id)) => readable.push((row, stretch, own_id, others)),
                Err(snag) => self.stumble(row, snag, import),
            }
        }
        let audience: Vec<_> = self.filler.slots().filter(|slot| is_audience(slot)).collect();
        let mut matched = matcher.ids(self.kind, &nameless, &audience, import);
        let identify = |(row, stretch, own_id, other_prices): (&'a Row, _, Option<String>, _)| {
            let id = own_id.map(Ok).or_else(|| matched.remove(&row.number))?;
            let id = id.map_err(|snag| self.stumble(row, snag, import)).ok()?;
            Some(Identified { row, stretch, id, other_prices })
        };
        readable.into_iter().filter_map(identify).collect()
    }

    /// In the case that it is published in.
    fn own_id(&self, row: &Row) -> Option<String> {
        let text = self.columns.cell(row, Field::Id)?.text();
        let as_a_ref = text.parse::<Ref>().ok().filter(|reference| reference.kind == self.kind);
        let id =
            as_a_ref.map_or_else(|| ids::from_foreign(text), |reference| reference.id.to_string());
        Some(self.setting.names.of(self.kind).with_id(&id).map_or(id, String::from))
    }

    /// A price list has a row for each currency. By the number of each first row, the later ones.
    fn other_prices(&self) -> HashMap<usize, Vec<&'a Row>> {
        let prices = self.columns.those(|holds| holds.has_form(&[Form::Prices]));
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

    /// A sheet that numbers its rows has the same ids next quarter, with other names and dates.
    fn unless_reused(
        &self,
        id: String,
        row: &Row,
        stretch: Option<Stretch>,
    ) -> Result<Option<String>, Snag> {
        let is_another = |published: &&Manifest| {
            let name = self.columns.cell(row, Field::Name);
            let starts = civil(&published.json()["schedule"]["start"]).zip(stretch);
            name.is_some_and(|name| !name.text().eq_ignore_ascii_case(&published.name))
                && starts.is_some_and(|(was, stretch)| {
                    (stretch.start.civil() - was).abs() > FARTHEST_MOVE
                })
        };
        let is_a_number = id.bytes().all(|byte| byte.is_ascii_digit());
        match (
            self.published(&id).filter(|_| is_a_number).filter(is_another),
            self.setting.options.unclear,
        ) {
            (None, _) | (_, Some(Unclear::Same)) => Ok(Some(id)),
            (Some(_), Some(Unclear::New)) => Ok(None),
            (Some(other), None) => {
                let number = row.number;
                let name = excerpt(&other.name);
                let message = format!(
                    "row {number} has the id of “{name}”, with another name and another date. Which is meant?"
                );
                Err(Snag::Open(question("unclear", message, UNCLEAR_ROWS)))
            }
        }
    }

    /// Fails if its cells have slipped, or one that is used holds a formula's error.
    fn require_sound(&self, row: &Row) -> Result<(), Snag> {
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
        let mut used = self.columns.those(|_| true).filter_map(|column| Found::at(row, column));
        let error = used.find(|found| ERRORS.contains(&found.text()));
        error.map_or(Ok(()), |error| Err(format!("{error} is a formula's error").into()))
    }

    fn nameless(
        &self,
        row: &Row,
        stretch: Option<Stretch>,
        import: &mut Import,
    ) -> Result<Nameless, Snag> {
        let name = one_line(self.columns.cell(row, Field::Name).ok_or("it has no name")?.text());
        let start = match stretch {
            None => Start::None,
            Some(stretch) if stretch.is_yearly => Start::Yearly(month_day(stretch.start.date)),
            Some(stretch) => Start::At(self.scheduler.start(row, stretch)?.1),
        };
        let mut manifest = json!({});
        self.filler.fill(&mut manifest, row, is_audience, &Value::Null, import)?;
        Ok(Nameless { row: row.number, name, start, manifest })
    }
}

/// `firsts` has the row that first had each name, start and audience.
fn unless_repeated(
    row: Nameless,
    firsts: &mut HashMap<(String, Start, String), usize>,
) -> Result<Nameless, String> {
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
