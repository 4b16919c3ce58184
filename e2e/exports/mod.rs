//! Exports, as the people who get them read them.

use std::collections::BTreeMap;

use api::ImportOptions;
use imports::table::{self, Sort};

use crate::support::Api;

mod columns;
mod names;
mod office;
mod past;

/// A row's filled cells, by their headings.
type Row = BTreeMap<String, Cell>;

#[derive(Debug, PartialEq)]
struct Cell {
    text: String,
    sort: Sort,
}

#[track_caller]
fn file(api: &Api, path: &str, format: &str) -> Vec<u8> {
    let separator = if path.contains('?') { '&' } else { '?' };
    api.get(&format!("{path}{separator}format={format}")).expect(200).bytes
}

#[track_caller]
fn rows(api: &Api, path: &str, format: &str) -> Vec<Row> {
    let table = table::read(&file(api, path, format), &ImportOptions::default()).unwrap();
    let (header, rows) = table.rows.split_first().unwrap();
    let row = |row: &table::Row| {
        let cells = header.cells.iter().zip(&row.cells).filter(|(_, cell)| !cell.text.is_empty());
        cells
            .map(|(heading, cell)| {
                (heading.text.clone(), Cell { text: cell.text.clone(), sort: cell.sort })
            })
            .collect()
    };
    rows.iter().map(row).collect()
}

/// Exports `path` as CSV. Each row is returned as its cells under the space-separated `headings`,
/// joined with `|`.
#[track_caller]
pub fn exported(api: &Api, path: &str, headings: &str) -> Vec<String> {
    let line = |row: &Row| {
        let cells =
            headings.split(' ').map(|heading| row.get(heading).map_or("", |cell| &cell.text));
        cells.collect::<Vec<_>>().join("|")
    };
    rows(api, path, "csv").iter().map(line).collect()
}
