//! Excel 97 to 2003. `calamine` gives the values and the merges. The number formats, and what is
//! hidden, are in records that it passes over.

use std::io::{self, Cursor, Read, Write};
use std::panic::catch_unwind;

use calamine::{Data, DataRef, Reader, Xls, XlsError, XlsOptions};
use cfb::CompoundFile;

use super::biff::{self, Formatting};
use super::grid::Grid;
use super::{HAS_A_PASSWORD, Purpose, Workbook, cells, shown_sheets};
use crate::archive::damaged;
use crate::{Unreadable, limits};

pub struct Book {
    values: Xls<Cursor<Vec<u8>>>,
    formatting: Formatting,
}

impl Book {
    pub fn open(file: &[u8]) -> Result<Self, Unreadable> {
        let mut compound = CompoundFile::open(Cursor::new(file)).map_err(damaged)?;
        if compound.exists("EncryptedPackage") {
            return Err(HAS_A_PASSWORD.into());
        }
        let stream = compound.open_stream("Workbook").map_err(|_| biff::TOO_OLD)?;
        let mut records = Vec::new();
        stream.take(file.len() as u64).read_to_end(&mut records).map_err(damaged)?;
        let formatting = Formatting::read(&records)?;
        biff::drop_formulas(&mut records);

        let mut options = XlsOptions::default();
        options.max_cells = limits::CELLS;
        let file = packed(&records).map_err(damaged)?;
        // `calamine` reads past the end of some records that are cut short.
        let values = catch_unwind(|| Xls::new_with_options(file, options))
            .map_err(|_| damaged("a record is cut short"))?;
        let values = values.map_err(|why| match why {
            XlsError::CellLimitExceeded { max, .. } => {
                Unreadable::TooLarge(format!("this workbook has more than {max} cells"))
            }
            other => damaged(other),
        })?;
        Ok(Self { values, formatting })
    }
}

impl Workbook for Book {
    fn sheets(&self) -> Vec<String> {
        shown_sheets(self.values.sheets_metadata())
    }

    fn grid(&mut self, sheet: &str, purpose: Purpose) -> Result<Grid, Unreadable> {
        let place =
            self.values.sheets_metadata().iter().position(|metadata| metadata.name == sheet);
        let layout = place.and_then(|place| self.formatting.sheet(place));
        let layout = layout.ok_or_else(|| damaged(format!("it lacks {sheet}")))?;
        let mut grid = Grid::default();
        grid.counts_from_1904 = self.values.has_1904_epoch();
        layout.hidden_rows.iter().for_each(|row| grid.hide_rows(*row..row + 1));
        layout.hidden_columns.iter().for_each(|columns| grid.hide_columns(columns.clone()));
        for area in self.values.merge_cells_by_sheet_name(sheet).map_err(damaged)? {
            grid.merge(area.into())?;
        }
        let range = self.values.worksheet_range(sheet).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            let row = top as usize + row;
            let column = left as usize + column;
            let context = cells::CellContext {
                format: self.formatting.format(layout, row, column),
                purpose,
                is_formula: layout.is_formula(row, column),
                counts_from_1904: grid.counts_from_1904,
            };
            grid.put(row, column, cells::of_excel(&borrowed(data), &context))?;
        }
        Ok(grid)
    }
}

/// An xls file that holds `records`.
pub(super) fn packed(records: &[u8]) -> io::Result<Cursor<Vec<u8>>> {
    let mut compound = CompoundFile::create(Cursor::new(Vec::new()))?;
    let mut stream = compound.create_stream("Workbook")?;
    stream.write_all(records)?;
    stream.flush()?;
    drop(stream);
    compound.flush()?;
    Ok(Cursor::new(compound.into_inner().into_inner()))
}

fn borrowed(data: &Data) -> DataRef<'_> {
    match data {
        Data::Empty => DataRef::Empty,
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(flag) => DataRef::Bool(*flag),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            DataRef::SharedString(text)
        }
    }
}
