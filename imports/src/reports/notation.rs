//! How a report writes dates and numbers. A spreadsheet that saves a store's file again may rewrite
//! both.

use events::charity::ReportFormat;
use manifests::{DayOrder, DecimalMark};

use super::layout::Layout;
use super::memory::Memory;
use crate::import::{DAY_ORDERS, DECIMAL_MARKS, ReadError, excerpt, question};
use crate::table::{Cell, Row, Sort, letter};
use crate::values::dates::{self, Day};
use crate::values::numbers::{self, Marks};

/// What one cell shows about a notation: nothing, that it depends on the notation, or which
/// notation is used.
enum Evidence<T> {
    None,
    Either,
    For(T),
}

/// The order of day and month. The user or a heading decides it, or else a cell that proves it, an
/// earlier report, or the store's habit.
pub fn day_order(
    layout: &Layout,
    title: &[Row],
    rows: &[Row],
    memory: &Memory,
) -> Result<Option<DayOrder>, ReadError> {
    let is_apples = layout.store.name == "apple";
    // Version 0.1.0 took every store's dates for Apple's, which have the month first.
    let is_assumed = |order: &DayOrder| {
        *order == DayOrder::MonthFirst
            && !layout.recipe.asked
            && !is_apples
            && layout.store.format != ReportFormat::Mapped
    };
    let headed = ["date", "endDate"].iter().find_map(|name| layout.heading(name)?.day_order);
    let said = layout.recipe.hints.day_order.filter(|order| !is_assumed(order)).or(headed);
    let in_title = title.iter().flat_map(Row::filled).filter(|_| is_apples);
    let titled = in_title
        .filter_map(|cell| dates::read(cell, false))
        .find_map(|(date, _)| date.day.proves());
    let evidence = |cell: &Cell| match dates::read(cell, false).map(|(written, _)| written.day) {
        Some(Day::Either { is_dotted: true, first: ..=12, second: ..=12 }) => {
            Evidence::For(DayOrder::DayFirst)
        }
        Some(day) if day.is_ambiguous() => Evidence::Either,
        day => day.and_then(Day::proves).map_or(Evidence::None, Evidence::For),
    };
    let usual = memory.day_order().filter(|_| !is_apples);
    let usual = usual.or(is_apples.then_some(DayOrder::MonthFirst));
    settle(said.or(titled), cells(layout, layout.store.dates, rows), evidence, usual)
        .map_err(|cell| which_order(&cell))
}

pub fn decimal_mark(
    layout: &Layout,
    rows: &[Row],
    memory: &Memory,
) -> Result<Option<DecimalMark>, ReadError> {
    let evidence = |cell: &Cell| match numbers::split_price(&cell.text)
        .map(|(digits, _)| numbers::marks(digits))
    {
        Some(Marks::Only(mark)) => Evidence::For(mark),
        Some(Marks::Either(_)) => Evidence::Either,
        Some(Marks::Plain) | None => Evidence::None,
    };
    let usual = match layout.store.format {
        ReportFormat::Mapped => memory.decimal_mark(),
        _ => Some(DecimalMark::Point),
    };
    let cells = cells(layout, layout.store.amounts, rows);
    settle(layout.recipe.hints.decimal_mark, cells, evidence, usual)
        .map_err(|cell| which_mark(&cell))
}

/// The question about the order of day and month. `cell` has the address and text of an ambiguous
/// cell.
pub fn which_order(cell: &str) -> ReadError {
    let message = format!("{cell} can be read either way. Which comes first?");
    ReadError::Question(question("dayOrder", message, DAY_ORDERS))
}

pub fn which_mark(cell: &str) -> ReadError {
    let message = format!("{cell} can be read either way. Which is the decimal mark?");
    ReadError::Question(question("decimalMark", message, DECIMAL_MARKS))
}

/// The cells of text in these columns, each with its column and its row's number.
fn cells<'a>(
    layout: &Layout,
    names: &str,
    rows: &'a [Row],
) -> impl Iterator<Item = (usize, usize, &'a Cell)> + use<'a> {
    let columns: Vec<_> = names.split(' ').filter_map(|name| layout.column(name)).collect();
    let of_row = move |row: &'a Row| {
        let cells = columns.iter().filter_map(|at| Some((*at, row.number, row.cell(*at)?)));
        cells.collect::<Vec<_>>()
    };
    rows.iter().flat_map(of_row).filter(|(.., cell)| cell.sort == Sort::Text)
}

/// The notation that the user `said`, or else that a cell proves, or else the `usual` one. Failing
/// those, the error has the first ambiguous cell.
fn settle<'a, T: Copy>(
    said: Option<T>,
    cells: impl Iterator<Item = (usize, usize, &'a Cell)>,
    evidence: impl Fn(&Cell) -> Evidence<T>,
    usual: Option<T>,
) -> Result<Option<T>, String> {
    let mut doubt = None;
    for (column, row, cell) in cells.take_while(|_| said.is_none()) {
        match evidence(cell) {
            Evidence::For(shown) => return Ok(Some(shown)),
            Evidence::Either if doubt.is_none() => {
                doubt = Some(format!("{}{row} (“{}”)", letter(column), excerpt(&cell.text)));
            }
            Evidence::Either | Evidence::None => {}
        }
    }
    match (said.or(usual), doubt) {
        (None, Some(cell)) => Err(cell),
        (settled, _) => Ok(settled),
    }
}
