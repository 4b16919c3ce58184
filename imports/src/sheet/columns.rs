//! The rows of one kind in a table, and what each column holds for them.

use serde_json::{Value, json};

use super::fields::Field;
use super::header::{Header, SAMPLED};
use super::outline::Slot;
use super::vocabulary::{Holds, Vocabulary};
use crate::Import;
use crate::import::{ReadError, excerpt, question};
use crate::players::without_ids;
use crate::table::{self, Cell, Row, Sort};
use crate::values::headings::Heading;

pub struct Columns<'a> {
    pub header: &'a Header<'a>,
    pub rows: Vec<&'a Row>,
    pub vocabulary: Vocabulary<'a>,
    pub all: Vec<Column>,
}

#[derive(Clone, Default)]
pub struct Column {
    /// The column's field. `None` if the column is left out, or in doubt.
    pub holds: Option<Holds>,
    pub heading: Heading,
    /// How unusual the heading is as a name for its field. 0 is the field's own name.
    pub rank: usize,
    pub basis: Basis,
    /// The name that the user gave for the column's field, qualifiers included.
    pub answer: Option<String>,
    pub doubt: Option<Doubt>,
    /// Whether any row has content in this column.
    pub is_filled: bool,
    /// For a column of rewards, the column of their quantities.
    pub counted_by: Option<usize>,
}

/// Why a column holds what it does. When two columns claim one field, the earlier variant wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Chosen,
    /// The user chose the field for an earlier file with these headings.
    Remembered,
    #[default]
    Heading,
    /// Guessed from the cells, in a table with no header.
    Content,
}

/// Why the user must be asked about a column.
#[derive(Clone)]
pub struct Doubt {
    /// The reason, worded to follow the column's name: "has no heading".
    pub why: String,
    pub likely: Vec<Holds>,
    /// Whether to ask even if the user has agreed to leave unknown columns out.
    pub is_firm: bool,
}

/// A cell that is not empty, with its row and column for use in messages.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub cell: &'a Cell,
    pub column: usize,
    row: usize,
}

impl<'a> Columns<'a> {
    pub fn has(&self, field: Field) -> bool {
        self.of(field).next().is_some()
    }

    pub fn holds(&self, wanted: &Holds) -> bool {
        self.holding(|holds| holds.is_the_same_as(wanted)).next().is_some()
    }

    /// The columns that hold `field`.
    pub fn of(&self, field: Field) -> impl Iterator<Item = usize> {
        self.holding(move |holds| matches!(holds, Holds::Field(own) if *own == field))
    }

    /// The columns whose field passes `predicate`.
    pub fn holding(&self, predicate: impl Fn(&Holds) -> bool) -> impl Iterator<Item = usize> {
        (0..self.all.len())
            .filter(move |column| self.all[*column].holds.as_ref().is_some_and(&predicate))
    }

    pub fn cells<'r>(&self, row: &'r Row, field: Field) -> impl Iterator<Item = Found<'r>> {
        self.of(field).filter_map(|column| Found::at(row, column))
    }

    pub fn cell<'r>(&self, row: &'r Row, field: Field) -> Option<Found<'r>> {
        self.cells(row, field).next()
    }

    /// The JSON in the row's `more` column, which may be cut into several cells.
    pub fn more(&self, row: &Row, import: &mut Import) -> Result<Value, String> {
        let Some(first) = self.cell(row, Field::More) else { return Ok(json!({})) };
        let whole: String = self.cells(row, Field::More).map(|found| found.text()).collect();
        let more = Some(&whole)
            .filter(|text| text.len() <= 8 * manifests::limits::MANIFEST_BYTES)
            .filter(|text| import.may_parse(text.as_bytes()))
            .and_then(|text| manifests::json::parse(text.as_bytes()).ok());
        more.filter(Value::is_object)
            .ok_or_else(|| format!("{first} is not a JSON object that a manifest could hold"))
    }

    /// Whether the row is a JSON record with no key for the column. Unlike a blank cell, a missing
    /// key clears nothing.
    pub fn is_omitted(&self, row: &Row, column: usize) -> bool {
        let is_absent = |cell: &Cell| cell.text.is_empty() && cell.sort != Sort::Null;
        self.header.has_keys && row.cells.get(column).is_none_or(is_absent)
    }

    /// Whether the row has a cell for one of `fields`, if only a blank one.
    pub fn mentions(&self, row: &Row, fields: &[Field]) -> bool {
        fields.iter().flat_map(|field| self.of(*field)).any(|column| !self.is_omitted(row, column))
    }

    /// The question to ask about a cell that contradicts the rest of its row.
    pub fn contradicts(&self, found: Found, why: &str) -> ReadError {
        let called = self.called(found.column);
        let message = format!("{found} {why}. Mend the row, or leave column {called} out.");
        let answer = format!("{}:", table::letter(found.column));
        ReadError::Question(question("columns", message, &[(&answer, "Leave it out")]))
    }

    /// The cell that gives the quantity of the rewards in `column`.
    pub fn quantity<'r>(&self, row: &'r Row, column: usize) -> Option<Found<'r>> {
        Found::at(row, self.all.get(column)?.counted_by?)
    }

    /// Each slot with its columns. A parent comes before its children.
    pub fn slots(&self) -> Vec<(&Slot, Vec<usize>)> {
        let mut slots: Vec<(&Slot, Vec<usize>)> = Vec::new();
        for (place, column) in self.all.iter().enumerate() {
            let Some(slot) = column.holds.as_ref().and_then(Holds::slot) else { continue };
            match slots.iter_mut().find(|(earlier, _)| earlier.path == slot.path) {
                Some((_, columns)) => columns.push(place),
                None => slots.push((slot, vec![place])),
            }
        }
        slots.sort_by_key(|(slot, _)| &slot.path);
        slots
    }

    pub fn heading(&self, found: Found) -> &Heading {
        &self.all[found.column].heading
    }

    pub fn called(&self, column: usize) -> String {
        self.header.called(column)
    }

    /// The first cells of a column that are not empty.
    pub fn sample(&self, column: usize) -> impl Iterator<Item = Found<'a>> {
        self.rows.iter().filter_map(move |row| Found::at(row, column)).take(SAMPLED)
    }

    /// Whether more than half of the column's sampled cells pass `predicate`.
    pub fn mostly(&self, column: usize, predicate: impl Fn(&Cell) -> bool) -> bool {
        let sample: Vec<_> = self.sample(column).collect();
        2 * sample.iter().filter(|found| predicate(found.cell)).count() > sample.len()
    }
}

impl<'a> Found<'a> {
    pub fn at(row: &'a Row, column: usize) -> Option<Self> {
        Some(Self { cell: row.cell(column)?, column, row: row.number })
    }

    /// Gives `cell`, which is a piece of this cell, the same row and column.
    pub fn with(self, cell: &Cell) -> Found<'_> {
        Found { cell, column: self.column, row: self.row }
    }

    pub fn text(&self) -> &'a str {
        &self.cell.text
    }
}

/// Shows the cell's address and text: `B2 (“03/04/2027”)`.
impl std::fmt::Display for Found<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text = excerpt(&without_ids(self.text()));
        write!(f, "{}{} (“{text}”)", table::letter(self.column), self.row)
    }
}
