//! Loot tables with a row for each entry, which imports back unchanged.

use manifests::kinds::{LootEntry, LootTable};
use manifests::{Kind, Manifest};
use serde_json::Value;

use super::export::pieces;
use super::fields::Field;
use super::forms::one_line;
use crate::limits;
use crate::path::put;
use crate::table::{Cell, Sort, Table};

/// There is no column of chances, since it would contradict any weight that is then edited.
const COLUMNS: [Field; 9] = [
    Field::Kind,
    Field::Table,
    Field::TableName,
    Field::Drop,
    Field::DropQuantity,
    Field::Nested,
    Field::Weight,
    Field::Guaranteed,
    Field::Pity,
];

/// None unless all of `manifests` are loot tables, and an import could take all their entries.
pub fn export(manifests: &[Manifest]) -> Option<Table> {
    let tables =
        manifests.iter().map(|manifest| Some((manifest, manifest.spec_as::<LootTable>()?)));
    let tables: Vec<_> = tables.collect::<Option<_>>()?;
    let count: usize = tables.iter().map(|(_, table)| table.entries.len()).sum();
    if !(1..limits::ROWS).contains(&count) {
        return None;
    }
    let mut rows = Vec::with_capacity(count);
    for (manifest, table) in tables {
        let mut more = pieces(&beyond_the_columns(manifest));
        for entry in &table.entries {
            let mut cells = Vec::from(cells(manifest, table, entry));
            cells.extend(more.drain(..).map(Cell::from));
            rows.push(cells);
        }
    }
    let parts = rows.iter().map(|cells| cells.len() - COLUMNS.len()).max().unwrap_or(0);
    let more =
        (1..=parts).map(|part| if part == 1 { "more".into() } else { format!("more {part}") });
    let headings = COLUMNS.iter().map(|field| field.name().to_string()).chain(more);
    Some(Table::of([headings.map(Cell::from).collect()].into_iter().chain(rows)))
}

/// One cell for each of [`COLUMNS`].
fn cells(manifest: &Manifest, table: &LootTable, entry: &LootEntry) -> [Cell; 9] {
    let text = |text: Option<&str>| Cell::from(text.unwrap_or_default().to_string());
    let number = |number: Option<f64>| {
        number.map_or_else(Cell::default, |own| Cell { text: own.to_string(), sort: Sort::Number })
    };
    let item = entry.item.as_ref().map(|item| item.id.as_str());
    [
        text(Some(Kind::LootTable.name())),
        text(Some(manifest.reference.id.as_str())),
        text(Some(&manifest.name)),
        text(item.or(entry.nothing.then_some("Nothing"))),
        number(entry.quantity.map(f64::from)),
        text(entry.table.as_ref().map(|nested| nested.id.as_str())),
        number(Some(entry.weight)),
        text(entry.guaranteed.then_some("yes")),
        number(table.pity.filter(|_| entry.guaranteed).map(f64::from)),
    ]
}

/// What goes in the column `more` of a table's first row.
fn beyond_the_columns(manifest: &Manifest) -> Value {
    let mut more = manifest.json().clone();
    let is_name_exact = one_line(&Cell::tidy(&manifest.name).text) == manifest.name;
    for field in ["kind", "id", "spec"].into_iter().chain(is_name_exact.then_some("name")) {
        put(&mut more, field, Value::Null);
    }
    more
}
