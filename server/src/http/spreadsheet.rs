//! A table as a download.

use std::sync::{Mutex, PoisonError};

use axum::body::Bytes;
use axum::response::Response;
use imports::table::{Format, Table};
use manifests::Digest;

use super::files::attachment;
use super::{ApiError, Result};

pub const CSV: &str = "text/csv; charset=utf-8";
pub const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

const SHORT_TABLE_ROWS: usize = 50;

pub fn spreadsheet(name: &str, table: &Table, format: Format) -> Result<Response> {
    let (extension, media_type) = match format {
        Format::Csv => ("csv", CSV),
        Format::Xlsx => ("xlsx", XLSX),
    };
    let file = match format {
        Format::Xlsx if table.rows.len() < SHORT_TABLE_ROWS => short_workbook(table),
        _ => table.write(format).map(Bytes::from),
    };
    let file = file.map_err(|why| ApiError::invalid("/format", why))?;
    Ok(attachment(&format!("{name}.{extension}"), media_type, file))
}

/// Any workbook takes milliseconds to pack, and strangers can ask for that of the list of kinds. So
/// the last short one is kept, for a table that is the same in every cell.
fn short_workbook(table: &Table) -> Result<Bytes, String> {
    struct Cached {
        cells: Digest,
        workbook: Bytes,
    }
    static LAST: Mutex<Option<Cached>> = Mutex::new(None);
    let cells = Digest::of(format!("{:?}", table.rows));
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(cached) = last.as_ref().filter(|cached| cached.cells == cells) {
        return Ok(cached.workbook.clone());
    }
    let workbook = Bytes::from(table.write(Format::Xlsx)?);
    *last = Some(Cached { cells, workbook: workbook.clone() });
    Ok(workbook)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_workbook_is_packed_again_only_for_another_table() {
        let [first, again, other] = ["a", "a", "b"]
            .map(|text| short_workbook(&Table::of([vec![text.to_owned().into()]])).unwrap());
        assert!(first.as_ptr() == again.as_ptr() && first != other);
    }
}
