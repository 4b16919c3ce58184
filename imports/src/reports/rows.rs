//! The passes over a report's file.

use std::io::{Read, Seek};
use std::ops::ControlFlow;

use api::ImportOptions;
use events::charity::{Hints, Recipe};

use super::Halt;
use super::cells::Cells;
use super::layout::Layout;
use crate::table::{self, Cell, Row};

/// How many rows are read to find the layout, the order of day and month, and the decimal mark.
const SURVEYED: usize = 2000;

/// A bound on the text of the surveyed rows, since a row may be large.
const SURVEYED_BYTES: usize = 8 << 20;

/// Adds the encoding to an old recipe. Version 0.1.0 took text that is not Unicode for
/// Windows-1252, and its recipes do not say so.
pub fn with_encoding(file: &mut (impl Read + Seek), recipe: &Recipe) -> Recipe {
    let mut recipe = recipe.clone();
    if !recipe.asked && recipe.hints.encoding.is_none() {
        let doubt =
            table::scan(file, &options(&recipe.hints), &mut |_| Ok(ControlFlow::Continue(())));
        if matches!(doubt, Ok(Some(question)) if question.parameter == "encoding") {
            recipe.hints.encoding = Some("windows-1252".into());
        }
    }
    recipe
}

/// The first rows of the file. Halts if the table reader has a question.
pub fn survey(file: &mut (impl Read + Seek), hints: &Hints) -> Result<Vec<Row>, Halt> {
    let mut rows = Vec::new();
    let mut bytes = 0;
    let doubt = table::scan(file, &options(hints), &mut |row| {
        let row = row.to_row();
        bytes += row.cells.iter().map(|cell| cell.text.len() + size_of::<Cell>()).sum::<usize>();
        rows.push(row);
        let is_enough = rows.len() >= SURVEYED || bytes >= SURVEYED_BYTES;
        Ok(if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    match doubt {
        Some(question) => Err(Halt::Asks(question)),
        None if rows.is_empty() => Err("this file is empty".to_owned().into()),
        None => Ok(rows),
    }
}

/// Calls `visit` with each row below the header.
pub fn each(
    file: &mut (impl Read + Seek),
    layout: &Layout,
    mut visit: impl FnMut(Cells) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let mut outcome = Ok(());
    let doubt = table::scan(file, &options(&layout.recipe.hints), &mut |row| {
        if row.number() > layout.header.number {
            outcome = visit(Cells { layout, row });
        }
        Ok(if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    doubt.map_or(outcome, |question| Err(Halt::Asks(question)))
}

fn options(hints: &Hints) -> ImportOptions {
    ImportOptions {
        encoding: hints.encoding.clone(),
        sheet: hints.sheet.clone(),
        hidden: hints.hidden,
        leave_out: hints.leave_out,
        ..ImportOptions::default()
    }
}
