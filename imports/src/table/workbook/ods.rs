//! OpenDocument spreadsheets. `calamine` gives none of their merges, formats or hidden rows, and
//! writes out repeated cells before they can be counted, so their XML is read here.

use std::collections::HashSet;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, SubsecRound};

use super::grid::{Area, Grid};
use super::number_format::{Meaning, NumberFormat, suffix, unit_of_time, zone_in};
use super::places::Places;
use super::xml::{self, Attributes, Node};
use super::{HAS_A_PASSWORD, Purpose, Workbook, cells, formula_without_value};
use crate::archive::Archive;
use crate::table::{Cell, within};
use crate::values::numbers;
use crate::{Unreadable, limits};

pub const CONTENT: &str = "content.xml";

/// What holds the whole of a file that LibreOffice has saved with a password.
pub const ENCRYPTED: &str = "encrypted-package";

pub struct Book<'a> {
    archive: Archive<'a>,
    sheets: Vec<String>,
}

impl<'a> Book<'a> {
    pub fn open(mut archive: Archive<'a>) -> Result<Self, Unreadable> {
        xml::walk(&mut archive, "META-INF/manifest.xml", |node| match node {
            Node::Open("encryption-data", _) => Err(HAS_A_PASSWORD.into()),
            _ => Ok(()),
        })?;
        let mut sheets = Vec::new();
        let mut hiding_styles = HashSet::new();
        let mut style = String::new();
        let mut is_spreadsheet = false;
        xml::walk(&mut archive, CONTENT, |node| {
            let Node::Open(element, attributes) = node else { return Ok(()) };
            let text = |name| attributes.get(name).unwrap_or_default().into_owned();
            match element {
                "spreadsheet" => is_spreadsheet = true,
                "style" => style = text("name"),
                "table-properties" if text("display") == "false" => {
                    hiding_styles.insert(std::mem::take(&mut style));
                }
                "table" if !hiding_styles.contains(&text("style-name")) => {
                    sheets.push(text("name"));
                }
                _ => {}
            }
            within(sheets.len(), limits::SHEETS, "sheets")
        })?;
        if !is_spreadsheet {
            return Err("this is an OpenDocument file, but no spreadsheet".into());
        }
        Ok(Self { archive, sheets })
    }
}

impl Workbook for Book<'_> {
    fn sheets(&self) -> Vec<String> {
        self.sheets.clone()
    }

    fn grid(&mut self, sheet: &str, purpose: Purpose) -> Result<Grid, Unreadable> {
        let mut reader = SheetReader { purpose, ..SheetReader::default() };
        // How many tables are open, counting from this sheet. A drawing in a sheet can hold a
        // table.
        let mut depth = 0;
        xml::walk(&mut self.archive, CONTENT, |node| {
            match node {
                Node::Open("table", table)
                    if depth > 0 || table.get("name").as_deref() == Some(sheet) =>
                {
                    depth += 1;
                }
                Node::Close("table") if depth > 0 => depth -= 1,
                _ if depth == 1 => reader.visit(&node)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(reader.grid)
    }
}

#[derive(Default)]
struct SheetReader {
    purpose: Purpose,
    grid: Grid,
    /// How many columns have been described.
    columns: usize,
    row: usize,
    row_repeats: usize,
    /// The present row's cells that are not empty, with their columns.
    cells: Vec<(usize, Cell)>,
    bytes: usize,
    column: usize,
    cell: Option<Stored>,
}

/// A cell that is being read.
struct Stored {
    value_type: String,
    value: String,
    currency: Option<String>,
    is_formula: bool,
    repeats: usize,
    /// The cell's text as the sheet shows it. `None` until its first paragraph.
    shown: Option<String>,
    /// How many elements inside the cell are open. Only text in the cell's own paragraphs counts,
    /// since a comment and a drawing have text too.
    depth: usize,
    is_in_paragraph: bool,
}

impl SheetReader {
    fn visit(&mut self, node: &Node) -> Result<(), Unreadable> {
        if let Some(cell) = &mut self.cell
            && (cell.depth > 0 || !matches!(node, Node::Close(_)))
        {
            cell.visit(node);
            return Ok(());
        }
        match *node {
            Node::Open("table-column", attributes) => {
                let first = self.columns;
                self.columns += count(attributes, "number-columns-repeated");
                if is_hidden(attributes) {
                    self.grid.hide_columns(first..self.columns);
                }
            }
            Node::Open("table-row", attributes) => {
                self.column = 0;
                self.row_repeats = count(attributes, "number-rows-repeated");
                if is_hidden(attributes) {
                    self.grid.hide_rows(self.row..self.row + self.row_repeats);
                }
            }
            Node::Open("table-cell" | "covered-table-cell", attributes) => {
                self.open_cell(attributes)?;
            }
            Node::Close("table-cell" | "covered-table-cell") => self.close_cell()?,
            Node::Close("table-row") => {
                let cells = std::mem::take(&mut self.cells);
                for row in (self.row..self.row + self.row_repeats).take_while(|_| !cells.is_empty())
                {
                    for (column, cell) in &cells {
                        self.grid.put(row, *column, cell.clone())?;
                    }
                }
                self.row += self.row_repeats;
            }
            _ => {}
        }
        Ok(())
    }

    fn open_cell(&mut self, attributes: Attributes) -> Result<(), Unreadable> {
        let height = count(attributes, "number-rows-spanned");
        let width = count(attributes, "number-columns-spanned");
        if height > 1 || width > 1 {
            let columns = self.column..self.column + width;
            self.grid.merge(Area { rows: self.row..self.row + height, columns })?;
        }
        let value_type = attributes.get("value-type").unwrap_or_default().into_owned();
        let value = match &*value_type {
            "float" | "percentage" | "currency" => attributes.get("value"),
            other => attributes.get(&format!("{other}-value")),
        };
        self.cell = Some(Stored {
            value: value.unwrap_or_default().into_owned(),
            currency: attributes.get("currency").map(String::from),
            is_formula: attributes.get("formula").is_some(),
            repeats: count(attributes, "number-columns-repeated"),
            value_type,
            shown: None,
            depth: 0,
            is_in_paragraph: false,
        });
        Ok(())
    }

    fn close_cell(&mut self) -> Result<(), Unreadable> {
        let Some(stored) = self.cell.take() else { return Ok(()) };
        if stored.is_formula && stored.value_type.is_empty() && stored.shown.is_none() {
            return Err(formula_without_value(self.row, self.column));
        }
        let columns = self.column..self.column + stored.repeats;
        self.column = columns.end;
        let cell = stored.cell(self.purpose);
        if !cell.text.is_empty() {
            within(columns.end, limits::COLUMNS, "columns")?;
            self.bytes += columns.len() * cell.text.len();
            within(self.bytes, limits::UNPACKED_BYTES, "bytes of text")?;
            self.cells.extend(columns.map(|column| (column, cell.clone())));
        }
        Ok(())
    }
}

impl Stored {
    fn visit(&mut self, node: &Node) {
        match (node, self.shown.as_mut().filter(|_| self.is_in_paragraph)) {
            (Node::Open("p", _), _) if self.depth == 0 => {
                self.shown = Some(self.shown.take().map_or_else(String::new, |text| text + "\n"));
                self.is_in_paragraph = true;
            }
            (Node::Text(text), Some(shown)) => shown.push_str(text),
            (Node::Open("s", spaces), Some(shown)) => {
                shown.push_str(&" ".repeat(count(*spaces, "c").min(16)));
            }
            (Node::Open("tab", _), Some(shown)) => shown.push('\t'),
            (Node::Open("line-break", _), Some(shown)) => shown.push('\n'),
            _ => {}
        }
        match node {
            Node::Open(..) => self.depth += 1,
            Node::Close(_) => self.depth -= 1,
            Node::Text(_) => {}
        }
        self.is_in_paragraph &= self.depth > 0;
    }

    /// A value that is not what its type says is left as text, so that a message can show it.
    fn cell(&self, purpose: Purpose) -> Cell {
        let shown = self.shown.as_deref().unwrap_or_default();
        let value = &self.value;
        let in_zone = |cell| cells::in_zone(cell, zone_in(after_the_time(shown)).as_deref());
        let typed = match &*self.value_type {
            "float" | "percentage" | "currency" => {
                value.parse().ok().map(|value| self.number(value, shown, purpose))
            }
            "date" => {
                civil(value).map(|civil| cells::date(civil, shown.contains(':'))).map(in_zone)
            }
            "time" => seconds(value).map(cells::time_of).map(in_zone),
            _ => None,
        };
        typed.unwrap_or_else(|| Cell::tidy(if value.is_empty() { shown } else { value }))
    }

    fn number(&self, value: f64, shown: &str, purpose: Purpose) -> Cell {
        let (digits, around) = numbers::split_price(shown).unwrap_or_default();
        let meaning = match suffix(&around).or(self.currency.clone()) {
            _ if self.value_type == "percentage" => Meaning::Fraction,
            Some(sign) => Meaning::Followed(sign),
            None if is_a_code(value, shown) => return Cell::tidy(shown),
            None => unit_of_time(&around).map_or(Meaning::Plain, Meaning::Lasting),
        };
        let places = Places::of_shown(value, digits);
        NumberFormat { meaning, places, ..NumberFormat::default() }.cell(
            value,
            purpose,
            self.is_formula,
        )
    }
}

/// What follows the time in a shown date, or else its last digit.
fn after_the_time(shown: &str) -> &str {
    let is_of_a_time = |character: char| character.is_ascii_digit() || ":.,".contains(character);
    match shown.split_once(':') {
        Some((_, rest)) => rest.trim_start_matches(is_of_a_time),
        None => {
            shown.rsplit(|character: char| character.is_ascii_digit()).next().unwrap_or_default()
        }
    }
}

/// Whether a whole number is shown as `007` or `SKU-1234`.
fn is_a_code(value: f64, shown: &str) -> bool {
    let digits: String = shown.chars().filter(char::is_ascii_digit).collect();
    let is_padded = digits.len() > 1 && digits.starts_with('0');
    digits.parse() == Ok(value) && !shown.contains(['.', ',']) && (is_padded || shown.contains('-'))
}

/// Parses a date or a date and time, to the nearest second.
fn civil(text: &str) -> Option<NaiveDateTime> {
    let day = || text.parse::<NaiveDate>().ok().map(|day| day.and_time(NaiveTime::MIN));
    text.parse::<NaiveDateTime>()
        .ok()
        .or_else(day)
        .filter(|civil| civil.date() < NaiveDate::MAX)
        .map(|civil| civil.round_subsecs(0))
}

/// Parses a duration such as `PT36H00M00S` into seconds.
fn seconds(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let mut rest = text.strip_prefix('P')?.replace('T', "");
    let mut total = 0.0;
    for (unit, each) in [('D', 86_400.0), ('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, after)) = rest.split_once(unit) {
            total += count.parse::<f64>().ok()? * each;
            rest = after.into();
        }
    }
    rest.is_empty().then_some(sign * total)
}

fn count(attributes: Attributes, name: &str) -> usize {
    attributes.number::<u32>(name).unwrap_or(1).max(1) as usize
}

fn is_hidden(attributes: Attributes) -> bool {
    matches!(attributes.get("visibility").as_deref(), Some("collapse" | "filter"))
}
