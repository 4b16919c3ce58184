//! A sheet as it is stored, and the table that it shows.

use std::collections::BTreeSet;
use std::ops::Range;

use api::{Hidden, Question};
use manifests::listed;

use super::Purpose;
use crate::import::question;
use crate::table::{Cell, Origin, Row, Sort, Table, letter, within};
use crate::{Unreadable, limits};

/// A sheet's cells, merges and hidden ranges. Rows and columns count from 0.
#[derive(Default)]
pub struct Grid {
    pub counts_from_1904: bool,
    /// The rows in the order of the file, which is nearly always that of the sheet.
    rows: Vec<Row>,
    merges: Vec<Area>,
    hidden_rows: Vec<Range<usize>>,
    hidden_columns: BTreeSet<usize>,
    cells: usize,
    bytes: usize,
}

pub struct Area {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Grid {
    pub fn put(&mut self, row: usize, column: usize, cell: Cell) -> Result<(), Unreadable> {
        if cell.text.is_empty() {
            return Ok(());
        }
        if self.rows.last().is_none_or(|last| last.number != row + 1) {
            within(self.rows.len(), limits::ROWS, "rows")?;
            self.rows.push(Row { number: row + 1, cells: Vec::new() });
        }
        self.set(self.rows.len() - 1, column, cell)
    }

    pub fn merge(&mut self, area: Area) -> Result<(), Unreadable> {
        self.merges.push(area);
        within(self.merges.len(), limits::CELLS, "merged cells")
    }

    pub fn hide_rows(&mut self, rows: Range<usize>) {
        match self.hidden_rows.last_mut() {
            Some(last) if last.end == rows.start => last.end = rows.end,
            _ => self.hidden_rows.push(rows),
        }
    }

    pub fn hide_columns(&mut self, columns: Range<usize>) {
        self.hidden_columns.extend(columns.start..columns.end.min(limits::COLUMNS));
    }

    /// The table that the sheet shows. Until `hidden` is answered, hidden cells are read too, so
    /// that a preview can show them.
    pub fn shown(mut self, hidden: Option<Hidden>, purpose: Purpose) -> Result<Table, Unreadable> {
        self.rows.sort_by_key(|row| row.number);
        self.fill_merges(purpose)?;
        let is_hidden = self.which_rows_are_hidden();
        let origin = Origin::Workbook { counts_from_1904: self.counts_from_1904 };
        let doubt = self.ask_about_hidden(&is_hidden).filter(|_| hidden.is_none());
        let mut table = Table { origin, doubt, ..Table::default() };
        for (mut row, is_hidden) in self.rows.into_iter().zip(is_hidden) {
            if hidden == Some(Hidden::LeaveOut) {
                if is_hidden {
                    continue;
                }
                for column in self.hidden_columns.range(..row.cells.len()) {
                    row.cells[*column] = Cell::default();
                }
            }
            table.push(row.number, row.cells)?;
        }
        Ok(table)
    }

    /// Stores a cell. `place` is the row's index among the rows that have content.
    fn set(&mut self, place: usize, column: usize, cell: Cell) -> Result<(), Unreadable> {
        within(column + 1, limits::COLUMNS, "columns")?;
        let cells = &mut self.rows[place].cells;
        self.cells += (column + 1).saturating_sub(cells.len());
        // Any number of cells can share one long text.
        self.bytes += cell.text.len();
        within(self.cells, limits::CELLS, "cells")?;
        within(self.bytes, limits::UNPACKED_BYTES, "bytes of text")?;
        cells.resize_with(cells.len().max(column + 1), Cell::default);
        cells[column] = cell;
        Ok(())
    }

    /// The indexes in `self.rows` of the sheet's `rows`.
    fn places(&self, rows: &Range<usize>) -> Range<usize> {
        let before = |row: usize| self.rows.partition_point(|stored| stored.number <= row);
        before(rows.start)..before(rows.end)
    }

    /// Copies a merged cell's value to each row and column that it spans and that has content of
    /// its own. A row or column with no content only makes its neighbour taller or wider.
    fn fill_merges(&mut self, purpose: Purpose) -> Result<(), Unreadable> {
        let merges = std::mem::take(&mut self.merges);
        if merges.is_empty() {
            return Ok(());
        }
        self.clear_covered(&merges)?;
        let own_cells: Vec<_> = self.rows.iter().map(|row| row.filled().count()).collect();
        let used = self.used_columns();
        for area in &merges {
            let places = self.places(&area.rows);
            let first = self.rows.get(places.start).filter(|row| row.number == area.rows.start + 1);
            let Some(value) = first.and_then(|row| row.cell(area.columns.start)).cloned() else {
                continue;
            };
            let columns: Vec<_> = used.range(area.columns.clone()).copied().collect();
            // A title, or the heading of a section, is no value of the columns beneath it.
            let is_title = own_cells[places.start] == 1
                && columns.len() > 1
                && (columns.first() == used.first() || 2 * columns.len() > used.len() + 1);
            if is_title || value.sort == Sort::Number && purpose == Purpose::Report {
                continue;
            }
            for place in places.filter(|place| own_cells[*place] > 0) {
                columns.iter().try_for_each(|column| self.set(place, *column, value.clone()))?;
            }
        }
        Ok(())
    }

    /// Clears the values that a file keeps beneath a merged cell, where nobody sees them.
    fn clear_covered(&mut self, merges: &[Area]) -> Result<(), Unreadable> {
        let mut covered = 0;
        for area in merges {
            let places = self.places(&area.rows);
            let columns = area.columns.start..area.columns.end.min(limits::COLUMNS);
            covered += places.len() * columns.len().max(1);
            within(covered, limits::CELLS, "merged cells")?;
            for row in &mut self.rows[places] {
                let is_first = row.number == area.rows.start + 1;
                let cells = row.cells.iter_mut().take(columns.end);
                cells
                    .skip(columns.start + usize::from(is_first))
                    .for_each(|cell| cell.text.clear());
            }
        }
        Ok(())
    }

    fn used_columns(&self) -> BTreeSet<usize> {
        let mut is_used = [false; limits::COLUMNS];
        for (column, cell) in self.rows.iter().flat_map(|row| row.cells.iter().enumerate()) {
            is_used[column] |= !cell.text.is_empty();
        }
        (0..limits::COLUMNS).filter(|column| is_used[*column]).collect()
    }

    fn which_rows_are_hidden(&mut self) -> Vec<bool> {
        self.hidden_rows.sort_by_key(|rows| rows.start);
        let mut ranges = self.hidden_rows.iter().peekable();
        let is_hidden = |row: &Row| {
            while ranges.next_if(|rows| rows.end < row.number).is_some() {}
            ranges.peek().is_some_and(|rows| rows.start < row.number)
        };
        self.rows.iter().map(is_hidden).collect()
    }

    fn ask_about_hidden(&self, is_hidden: &[bool]) -> Option<Question> {
        let rows = self.rows.iter().zip(is_hidden);
        let rows = rows.filter(|(row, is_hidden)| **is_hidden && row.filled().next().is_some());
        let rows: Vec<_> = rows.map(|(row, _)| row.number.to_string()).collect();
        let columns: Vec<_> =
            self.used_columns().intersection(&self.hidden_columns).copied().map(letter).collect();
        let (verb, them) = match rows.len() + columns.len() {
            0 => return None,
            1 => ("is", "it"),
            _ => ("are", "them"),
        };
        let places = [some_of("row", rows), some_of("column", columns)].into_iter().flatten();
        let message = format!(
            "{} {verb} hidden, and not empty. Leave {them} out, or read {them}?",
            listed(places, "and")
        );
        let answers = [("leaveOut", "Leave out what is hidden"), ("read", "Read it too")];
        Some(question("hidden", message, &answers))
    }
}

/// Lists the first few places: "rows 3, 4, 5, 8, 9 and 12 more".
fn some_of(noun: &str, mut places: Vec<String>) -> Option<String> {
    const NAMED: usize = 5;
    let count = places.len();
    places.truncate(NAMED);
    places.extend((count > NAMED).then(|| format!("{} more", count - NAMED)));
    let plural = if count == 1 { "" } else { "s" };
    (count > 0).then(|| format!("{noun}{plural} {}", listed(places, "and")))
}

impl From<calamine::Dimensions> for Area {
    fn from(corners: calamine::Dimensions) -> Self {
        let between = |a: u32, b: u32| a.min(b) as usize..a.max(b) as usize + 1;
        let (top, left) = corners.start;
        let (bottom, right) = corners.end;
        Self { rows: between(top, bottom), columns: between(left, right) }
    }
}
