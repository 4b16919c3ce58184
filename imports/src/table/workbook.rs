//! xlsx. Cells are streamed, so one in a far corner costs nothing.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use manifests::listed;
use projections::api::ImportOptions;

use super::{Cell, Origin, Sort, Table, within};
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
    let counts_from_1904 = workbook.has_1904_epoch();
    let mut table = Table { origin: Origin::Workbook { counts_from_1904 }, ..Table::default() };
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut number, mut cells, mut bytes) = (0, Vec::new(), 0);
    while let Some(next) = reader.next_cell().map_err(damaged)? {
        let ((row, column), cell) = (next.get_position(), cell(next.get_value(), counts_from_1904));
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

fn cell(data: &DataRef, counts_from_1904: bool) -> Cell {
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
            Some(civil) => Cell { text: civil.to_string(), sort: Sort::Date },
            None => Cell::number(time.as_f64()),
        },
    }
}
