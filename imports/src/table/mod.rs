//! Rows of cells, from a file as people save it. What the cells mean is not known here.

use api::{ImportOptions, Question};

use self::workbook::Purpose;
use crate::{Unreadable, limits, text};

mod delimited;
mod records;
mod stream;
mod workbook;
mod write;

pub(crate) use delimited::{read as sniffed, tab_separated};
pub(crate) use records::list as json_items;
use records::records;
pub(crate) use stream::{StreamedRow, scan};
pub use write::Format;

#[derive(Debug, Default)]
pub struct Table {
    /// The rows that are not blank.
    pub rows: Vec<Row>,
    pub origin: Origin,
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
    /// A question that must be answered before the cells can be trusted.
    pub doubt: Option<Question>,
    cells: usize,
    bytes: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    Text {
        delimiter: u8,
    },
    Workbook {
        counts_from_1904: bool,
    },
    /// JSON. Where its rows are objects, row 0 holds their keys.
    #[default]
    Records,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The row's number, as a spreadsheet would show it.
    pub number: usize,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    pub sort: Sort,
}

/// A cell's type, as the file gives it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Text,
    /// A number, whose text has a decimal point and no thousands separators. In a workbook, a
    /// percent sign, a currency or a unit of time follows where the sheet shows one: `50%`, `4.99
    /// EUR`, `3 days`.
    Number,
    /// A date, whose text is ISO 8601. A time follows if it has one or the sheet shows one, and
    /// then any zone that the sheet shows.
    Date,
    /// An empty value in a JSON record that does have the key.
    Null,
}

pub fn read(file: &[u8], options: &ImportOptions) -> Result<Table, Unreadable> {
    read_with(file, options, Purpose::Manifests)
}

/// Reads a table of translations, whose cells are not tidied.
pub(crate) fn read_texts(file: &[u8], options: &ImportOptions) -> Result<Table, Unreadable> {
    read_with(file, options, Purpose::Texts)
}

fn read_with(file: &[u8], options: &ImportOptions, purpose: Purpose) -> Result<Table, Unreadable> {
    let table = match workbook::read(file, options, purpose)? {
        Some(table) => table,
        None => of_text(file, options, purpose)?,
    };
    if table.rows.is_empty() { Err("this file is empty".into()) } else { Ok(table) }
}

fn of_text(file: &[u8], options: &ImportOptions, purpose: Purpose) -> Result<Table, Unreadable> {
    let bytes = text::utf8(file, text::named(options.encoding.as_deref(), file)?);
    let bytes = require_text(&bytes)?;
    let text = String::from_utf8_lossy(bytes);
    let table = if purpose == Purpose::Texts {
        delimited::read_exactly(&text)?
    } else if records::are_in(&text) {
        records(&text)?
    } else {
        delimited::read(&text)?
    };
    let of_encoding = || {
        let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        let mut lines = (1..).zip(bytes.split(|byte| *byte == line_end));
        lines.find_map(|(number, line)| text::doubt(number, line))
    };
    let doubt = (text.as_bytes() != bytes).then(of_encoding).flatten();
    // A JSON table asks only whether to leave something out.
    let doubt = doubt.or(table.doubt.clone().filter(|_| options.leave_out.is_none()));
    Ok(Table { doubt, ..table })
}

/// Fails if `bytes` are not text, and strips their padding: DOS ends a file with Ctrl-Z, and a
/// transfer can fill one up with zeros.
fn require_text(bytes: &[u8]) -> Result<&[u8], Unreadable> {
    let end = bytes.iter().rposition(|byte| ![0, 0x1a].contains(byte)).map_or(0, |last| last + 1);
    match &bytes[..end] {
        [0x1f, 0x8b, ..] => Err("this file is compressed with gzip; unpack it first".into()),
        text if text.contains(&0) => Err("this is no table and no calendar; import CSV, TSV, xlsx, xls, ods, JSON or iCalendar. If it is UTF-16 with no byte order mark, give the encoding utf-16le or utf-16be".into()),
        text => Ok(text),
    }
}

impl Table {
    /// A table to be written. Its cells are kept as they are.
    pub fn of(rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let rows = (1..).zip(rows).map(|(number, cells)| Row { number, cells });
        Self { rows: rows.collect(), ..Self::default() }
    }

    fn push(&mut self, number: usize, mut cells: Vec<Cell>) -> Result<(), Unreadable> {
        if cells.iter().all(|cell| cell.text.is_empty()) {
            return Ok(());
        }
        let is_there = |cell: &Cell| !cell.text.is_empty() || cell.sort == Sort::Null;
        cells.truncate(cells.iter().rposition(is_there).map_or(0, |last| last + 1));
        cells.shrink_to_fit();
        self.cells += cells.len();
        self.bytes += cells.iter().map(|cell| cell.text.len()).sum::<usize>();
        within(cells.len(), limits::COLUMNS, "columns")?;
        // The count is taken before the push, which allows one more row for a header.
        within(self.rows.len(), limits::ROWS, "rows")?;
        within(self.cells, limits::CELLS, "cells")?;
        within(self.bytes, limits::UNPACKED_BYTES, "bytes of text")?;
        self.rows.push(Row { number, cells });
        Ok(())
    }
}

pub(crate) fn within(count: usize, most: usize, noun: &str) -> Result<(), Unreadable> {
    let too_large = || Unreadable::TooLarge(format!("this table has more than {most} {noun}"));
    (count <= most).then_some(()).ok_or_else(too_large)
}

impl Row {
    /// The cell in `column`, unless it is empty.
    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.get(column).filter(|cell| !cell.text.is_empty())
    }

    pub fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }
}

impl Cell {
    /// A text cell, without the spaces and invisible marks that nobody meant to type.
    pub fn tidy(text: &str) -> Self {
        let is_unseen = |character: char| {
            character.is_whitespace() || "\u{200b}\u{200e}\u{200f}\u{feff}".contains(character)
        };
        let text = text.trim_matches(is_unseen).replace(['\u{a0}', '\u{202f}'], " ");
        Self::from(text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// A number cell, rounded to the 15 digits that a spreadsheet shows, so that 4.99 is not
    /// 4.990000000000001.
    pub fn number(value: f64) -> Self {
        let shown = format!("{value:.14e}").parse::<f64>().unwrap_or(value);
        Self { text: shown.to_string(), sort: Sort::Number }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, sort: Sort::Text }
    }
}

/// A column's letter: `A` for 0, and `AA` for 26.
pub fn letter(column: usize) -> String {
    let mut letters = if column < 26 { String::new() } else { letter(column / 26 - 1) };
    letters.push(char::from(b'A' + (column % 26) as u8));
    letters
}
