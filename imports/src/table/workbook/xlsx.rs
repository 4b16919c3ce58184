//! xlsx. Cells are streamed, so one in a far corner costs nothing.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use calamine::{DataRef, Reader, Style, Xlsx};

use super::grid::{Area, Grid};
use super::number_format::NumberFormat;
use super::xml::{self, Attributes, Node};
use super::{Purpose, Workbook, cells, formula_without_value, shown_sheets};
use crate::archive::{Archive, damaged};
use crate::table::within;
use crate::{Unreadable, limits};

pub const INDEX: &str = "xl/workbook.xml";

pub struct Book<'a> {
    archive: Archive<'a>,
    values: Xlsx<Cursor<&'a [u8]>>,
    /// Each sheet's file, by the sheet's name.
    paths: HashMap<String, String>,
}

impl<'a> Book<'a> {
    pub fn open(mut archive: Archive<'a>, file: &'a [u8]) -> Result<Self, Unreadable> {
        let values = Xlsx::new(Cursor::new(file)).map_err(damaged)?;
        let mut names = pairs(&mut archive, INDEX, "sheet", ["id", "name"])?;
        let targets =
            pairs(&mut archive, "xl/_rels/workbook.xml.rels", "Relationship", ["Id", "Target"])?;
        let path = |target: String| match target.strip_prefix('/') {
            Some(whole) => whole.into(),
            None if target.starts_with("xl/") => target,
            None => format!("xl/{target}"),
        };
        let paths =
            targets.into_iter().filter_map(|(id, target)| Some((names.remove(&id)?, path(target))));
        Ok(Self { paths: paths.collect(), archive, values })
    }

    /// Notes what is merged and what is hidden, and says whether the sheet has formulas.
    fn lay_out(&mut self, sheet: &str, grid: &mut Grid) -> Result<bool, Unreadable> {
        let path = self.paths.get(sheet).ok_or_else(|| damaged(format!("it lacks {sheet}")))?;
        let mut number = 0_u32;
        let mut has_formulas = false;
        xml::walk(&mut self.archive, path, |node| {
            match node {
                Node::Open("row", row) => {
                    number = row.number("r").unwrap_or(number.saturating_add(1));
                    if is_hidden(row, "ht") {
                        grid.hide_rows((number as usize).saturating_sub(1)..number as usize);
                    }
                }
                Node::Open("col", columns) if is_hidden(columns, "width") => {
                    let first = columns.number::<usize>("min").unwrap_or(1).saturating_sub(1);
                    grid.hide_columns(first..columns.number("max").unwrap_or(first + 1));
                }
                Node::Open("mergeCell", merged) => {
                    let area = merged.get("ref").and_then(|range| area(&range));
                    grid.merge(area.ok_or_else(|| damaged("a merged cell has no place"))?)?;
                }
                Node::Open("f", _) => has_formulas = true,
                _ => {}
            }
            Ok(())
        })?;
        Ok(has_formulas)
    }

    /// The places of the formulas that give numbers. Every formula must have a value.
    fn formulas(&mut self, sheet: &str) -> Result<HashSet<(u32, u32)>, Unreadable> {
        let mut places = HashSet::new();
        let mut reader = self.values.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
            if cell.formula.is_some() && cell.value == DataRef::Empty {
                let (row, column) = cell.pos;
                return Err(formula_without_value(row as usize, column as usize));
            }
            if cell.formula.is_some() && matches!(cell.value, DataRef::Float(_)) {
                places.insert(cell.pos);
                within(places.len(), limits::CELLS, "cells")?;
            }
        }
        Ok(places)
    }
}

impl Workbook for Book<'_> {
    fn sheets(&self) -> Vec<String> {
        shown_sheets(self.values.sheets_metadata())
    }

    fn grid(&mut self, sheet: &str, purpose: Purpose) -> Result<Grid, Unreadable> {
        let mut grid = Grid::default();
        grid.counts_from_1904 = self.values.has_1904_epoch();
        let has_formulas = self.lay_out(sheet, &mut grid)?;
        let formulas = if has_formulas { self.formulas(sheet)? } else { HashSet::new() };
        let mut reader = self.values.worksheet_cells_reader(sheet).map_err(damaged)?;
        let mut formats = HashMap::new();
        let mut bytes = 0;
        while let Some((next, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
            // Any number of cells can share one long text, of spaces too.
            bytes +=
                if let DataRef::SharedString(text) = next.get_value() { text.len() } else { 0 };
            within(bytes, limits::UNPACKED_BYTES, "bytes of text")?;
            let styles = reader.styles();
            let format = (formats.entry(style.min(styles.len())))
                .or_insert_with(|| format_of(styles.get(style)));
            let (row, column) = next.get_position();
            let is_formula = formulas.contains(&(row, column));
            let context = cells::CellContext {
                format,
                purpose,
                is_formula,
                counts_from_1904: grid.counts_from_1904,
            };
            let cell = cells::of_excel(next.get_value(), &context);
            grid.put(row as usize, column as usize, cell)?;
        }
        Ok(grid)
    }
}

fn format_of(style: Option<&Style>) -> NumberFormat {
    let format = style.and_then(|style| style.number_format.as_ref());
    NumberFormat::parse(format.map_or("", |format| &format.format_code))
}

/// Two attributes of each such element, as a key and its value.
fn pairs(
    archive: &mut Archive,
    path: &str,
    element: &str,
    [key, value]: [&str; 2],
) -> Result<HashMap<String, String>, Unreadable> {
    let mut pairs = HashMap::new();
    xml::walk(archive, path, |node| {
        if let Node::Open(name, attributes) = node
            && name == element
            && let Some((key, value)) = attributes.get(key).zip(attributes.get(value))
        {
            pairs.insert(key.into_owned(), value.into_owned());
        }
        Ok(())
    })?;
    Ok(pairs)
}

/// Whether a row or a column is hidden, which includes being dragged to a size of zero.
fn is_hidden(attributes: Attributes, size: &str) -> bool {
    matches!(attributes.get("hidden").as_deref(), Some("1" | "true"))
        || attributes.number(size) == Some(0.0_f64)
}

/// Parses a range such as `B2:C3`.
fn area(text: &str) -> Option<Area> {
    let corner = |text: &str| {
        let (letters, row) =
            text.split_at(text.find(|character: char| character.is_ascii_digit())?);
        let column =
            letters.chars().filter(|letter| *letter != '$').try_fold(0_u32, |column, letter| {
                column.checked_mul(26)?.checked_add(letter.to_digit(36)?.checked_sub(9)?)
            })?;
        Some((row.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
    };
    let (start, end) = text.split_once(':').unwrap_or((text, text));
    Some(calamine::Dimensions { start: corner(start)?, end: corner(end)? }.into())
}
