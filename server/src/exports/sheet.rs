//! Rows that each bring their own headings, on their way to one table.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use imports::limits;
use imports::table::{Cell, Sort, Table};

use super::names::{Names, Subject};
use super::unfit;
use crate::http::Result;

/// The limit on cells, blank ones included. It is above an import's, since names and nested fields
/// make an export wider than a table that people import.
const MOST_CELLS: usize = 2 * limits::CELLS;

/// A cell, or what it is made from once the names are known.
#[derive(Clone)]
pub enum Entry {
    Cell(Cell),
    Name(Box<Subject>),
    /// Several entries in one cell, with semicolons between.
    Joined(Vec<Entry>),
}

/// Each entry with its heading.
pub type Row = Vec<(String, Entry)>;

#[derive(Default)]
pub struct Sheet {
    /// In the order of the table.
    headings: Vec<String>,
    /// Where each heading's entry is in a row. Headings are numbered as they are first met.
    places: HashMap<String, usize>,
    rows: Vec<Vec<Entry>>,
    bytes: usize,
}

impl Sheet {
    pub fn push(&mut self, row: Row) -> Result<()> {
        let mut entries = Vec::with_capacity(self.places.len());
        let mut previous: Option<String> = None;
        for (heading, entry) in row {
            let place = match self.places.get(&heading) {
                Some(place) => *place,
                None => self.add_heading(&heading, previous.as_deref())?,
            };
            self.bytes += entry.bytes();
            entries.resize_with(entries.len().max(place + 1), Entry::default);
            entries[place] = entry;
            previous = Some(heading);
        }
        self.rows.push(entries);
        within(self.rows.len(), limits::ROWS, "rows")?;
        within(self.rows.len() * self.headings.len(), MOST_CELLS, "cells")?;
        within(self.bytes, limits::UNPACKED_BYTES, "bytes of text")
    }

    /// A field that only some rows have goes after the one that it follows there, but never into
    /// the middle of another record's columns.
    fn add_heading(&mut self, heading: &str, previous: Option<&str>) -> Result<usize> {
        let known = self.headings.iter().position(|known| Some(known.as_str()) == previous);
        let mut at = known.map_or(0, |known| known + 1);
        let record = previous.and_then(|previous| Some(&previous[..=previous.rfind('.')?]));
        if let Some(record) = record.filter(|record| !heading.starts_with(record)) {
            at += self.headings[at..].iter().take_while(|next| next.starts_with(record)).count();
        }
        let place = self.places.len();
        self.headings.insert(at, heading.into());
        self.places.insert(heading.into(), place);
        within(self.headings.len(), limits::COLUMNS, "columns").map(|()| place)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn subjects(&self) -> HashSet<Subject> {
        let mut subjects = HashSet::new();
        self.rows.iter().flatten().for_each(|entry| entry.add_subjects(&mut subjects));
        subjects
    }

    pub fn into_table(self, names: &Names) -> Table {
        let places: Vec<_> = self.headings.iter().map(|heading| self.places[heading]).collect();
        let cells = |mut entries: Vec<Entry>| {
            let ordered = places.iter().map(|place| entries.get_mut(*place).map(std::mem::take));
            ordered.map(|entry| entry.unwrap_or_default().into_cell(names)).collect()
        };
        let header = self.headings.into_iter().map(Cell::from).collect();
        Table::of([header].into_iter().chain(self.rows.into_iter().map(cells)))
    }
}

pub fn within(count: usize, most: usize, noun: &str) -> Result<()> {
    let too_large = || unfit(format!("this list has more than {most} {noun}; narrow it"));
    (count <= most).then_some(()).ok_or_else(too_large)
}

impl Entry {
    pub fn text(text: impl Display) -> Self {
        Self::Cell(text.to_string().into())
    }

    pub fn number(number: impl Display) -> Self {
        Self::Cell(Cell { sort: Sort::Number, ..number.to_string().into() })
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Cell(cell) => cell.text.len(),
            Self::Name(_) => 0,
            Self::Joined(entries) => entries.iter().map(Self::bytes).sum(),
        }
    }

    fn add_subjects(&self, subjects: &mut HashSet<Subject>) {
        match self {
            Self::Cell(_) => {}
            Self::Name(subject) => subjects.extend([(**subject).clone()]),
            Self::Joined(entries) => entries.iter().for_each(|entry| entry.add_subjects(subjects)),
        }
    }

    fn into_cell(self, names: &Names) -> Cell {
        match self {
            Self::Cell(cell) => cell,
            Self::Name(subject) => names.get(&subject).to_owned().into(),
            Self::Joined(entries) => {
                let texts: Vec<_> =
                    entries.into_iter().map(|entry| entry.into_cell(names).text).collect();
                let is_blank = texts.iter().all(String::is_empty);
                if is_blank { Cell::default() } else { texts.join("; ").into() }
            }
        }
    }
}

impl Default for Entry {
    fn default() -> Self {
        Self::Cell(Cell::default())
    }
}

impl From<Cell> for Entry {
    fn from(cell: Cell) -> Self {
        Self::Cell(cell)
    }
}

impl From<Subject> for Entry {
    fn from(subject: Subject) -> Self {
        Self::Name(subject.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(headings: &str) -> Row {
        headings.split(' ').map(|heading| (heading.into(), Entry::text(heading))).collect()
    }

    #[test]
    fn a_field_that_a_later_row_brings_gets_its_own_column_beside_its_neighbours() {
        let mut sheet = Sheet::default();
        for headings in ["id a.1.x a.1.y end", "id note a.1.x a.2.x end"] {
            assert!(sheet.push(row(headings)).is_ok());
        }
        let csv = sheet.into_table(&Names::default()).write(imports::table::Format::Csv).unwrap();
        let expected = "\u{feff}id,note,a.1.x,a.1.y,a.2.x,end\r\n\
            id,,a.1.x,a.1.y,,end\r\nid,note,a.1.x,,a.2.x,end\r\n";
        assert_eq!(String::from_utf8(csv).unwrap(), expected);
    }

    #[test]
    fn a_table_that_would_be_too_wide_is_refused() {
        let headings: Vec<_> = (0..=limits::COLUMNS).map(|number| number.to_string()).collect();
        assert!(Sheet::default().push(row(&headings.join(" "))).is_err());
    }
}
