//! xlsx. Cells are streamed, so one in a far corner costs nothing.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};
use chrono::NaiveTime;
use manifests::listed;
use projections::api::ImportOptions;

use super::{Cell, Origin, Sort, Table, letter, within};
use crate::archive::{self, Archive, damaged};
use crate::values::dates;
use crate::{Unreadable, limits};

pub fn read(
    mut archive: Archive,
    file: &[u8],
    options: &ImportOptions,
) -> Result<Table, Unreadable> {
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(
            "this zip is no xlsx workbook and holds no *.uplugin; save a table as xlsx or CSV"
                .into(),
        );
    }
    archive::require_bounded(&mut archive)?;
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(damaged)?;
    let shown = workbook
        .sheets_metadata()
        .iter()
        .filter(|it| it.visible == SheetVisible::Visible && it.typ == SheetType::WorkSheet);
    let sheets: Vec<_> = shown.map(|it| it.name.clone()).collect();
    let is_wanted = |name: &&String| match (&options.sheet, options.kind) {
        (Some(wanted), _) => name.to_lowercase() == wanted.to_lowercase(),
        (None, kind) => kind.is_some_and(|it| {
            [it.name(), it.plural()].iter().any(|word| word.eq_ignore_ascii_case(name))
        }),
    };
    let candidates = match (sheets.iter().find(is_wanted), &options.sheet) {
        (Some(sheet), _) => std::slice::from_ref(sheet),
        (None, Some(wanted)) => {
            return Err(
                format!("there is no sheet {wanted}, only {}", listed(&sheets, "and")).into()
            );
        }
        (None, None) => &sheets[..],
    };
    for name in candidates {
        let table = sheet(&mut workbook, name)?;
        if !table.rows.is_empty() {
            return Ok(Table { sheet: Some(name.clone()), sheets, ..table });
        }
    }
    Ok(Table::default())
}

fn sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Table, Unreadable> {
    require_values(workbook, name)?;
    let counts_from_1904 = workbook.has_1904_epoch();
    let mut table = Table { origin: Origin::Workbook { counts_from_1904 }, ..Table::default() };
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut number, mut cells, mut bytes) = (0, Vec::new(), 0);
    let timed: Vec<_> = reader.styles().iter().map(shows_hours).collect();
    while let Some((next, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let cell = cell(next.get_value(), counts_from_1904, timed.get(style) == Some(&true));
        let (row, column) = next.get_position();
        // Any number of cells can share one long text.
        bytes += if let DataRef::SharedString(text) = next.get_value() { text.len() } else { 0 };
        within(bytes, limits::UNPACKED_BYTES, "bytes of text")?;
        if cell.text.is_empty() {
            continue;
        }
        let (row, column) = (row as usize + 1, column as usize);
        if row != number {
            table.push(std::mem::replace(&mut number, row), std::mem::take(&mut cells))?;
        }
        within(column + 1, limits::COLUMNS, "columns")?;
        cells.resize_with(cells.len().max(column + 1), Cell::default);
        cells[column] = cell;
    }
    table.push(number, cells)?;
    Ok(table)
}

/// Some libraries save a formula without working it out, and it would pass for a blank.
fn require_values(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<(), Unreadable> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            let place = format!("{}{}", letter(cell.pos.1 as usize), u64::from(cell.pos.0) + 1);
            return Err(format!("{place} is a formula that was saved without its value; open the file in a spreadsheet and save it again").into());
        }
    }
    Ok(())
}

fn shows_hours(style: &Style) -> bool {
    let code = style.number_format.as_ref().map_or("", |it| &it.format_code);
    // Every other piece is a literal, or a locale such as [$-th-TH].
    code.split(['"', '[', ']']).step_by(2).any(|it| it.contains(['h', 'H']))
}

fn cell(data: &DataRef, counts_from_1904: bool, is_timed: bool) -> Cell {
    match data {
        DataRef::Empty => Cell::default(),
        DataRef::Int(number) => Cell { text: number.to_string(), sort: Sort::Number },
        DataRef::Float(number) => Cell::number(*number),
        DataRef::Bool(flag) => flag.to_string().into(),
        DataRef::SharedString(text) => Cell::tidy(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::tidy(text)
        }
        DataRef::Error(error) => error.to_string().into(),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as u64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).into()
        }
        DataRef::DateTime(time) => match dates::of_serial(time.as_f64(), counts_from_1904) {
            Some(civil) if !is_timed && civil.time() == NaiveTime::MIN => {
                Cell { text: civil.date().to_string(), sort: Sort::Date }
            }
            Some(civil) => Cell { text: civil.to_string(), sort: Sort::Date },
            None => Cell::number(time.as_f64()),
        },
    }
}
