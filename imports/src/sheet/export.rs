//! Manifests as a table that imports back unchanged.
//!
//! Whatever has no column, or would not read back from its cell to the letter, is in the column
//! `more`, as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;

use manifests::time::{Civil, Instant, rfc3339};
use manifests::{Catalogue, Manifest};
use projections::api::{Field, ImportOptions};
use serde_json::{Value, json};

use super::columns::Columns;
use super::fields::{Form, SPECS};
use super::forms::{self, Reader, put};
use crate::table::{Cell, Origin, Table};

/// A cell of a workbook holds 32,767 characters.
const LONGEST: usize = 32_000;

pub fn export(manifests: &[Manifest]) -> Table {
    let (columns, options) = (Columns::default(), ImportOptions::default());
    let reader =
        Reader::new(&columns, &options, Origin::Text { delimiter: b',' }, &Catalogue::default());
    let rows: Vec<_> = manifests.iter().map(|manifest| cells(manifest, &reader)).collect();
    let is_used = |field: &Field| {
        [Field::Kind, Field::Id, Field::Name].contains(field)
            || rows.iter().any(|(cells, _)| cells.contains_key(field))
    };
    let fields: Vec<_> = Field::ALL.iter().copied().filter(is_used).collect();
    let parts = rows.iter().map(|(_, more)| more.len()).max().unwrap_or(1);

    let more =
        (1..=parts).map(|part| if part == 1 { "more".into() } else { format!("more {part}") });
    let header = fields.iter().map(Field::to_string).chain(more).map(Cell::from).collect();
    let row = |(mut cells, more): (BTreeMap<Field, Cell>, Vec<String>)| {
        let own = fields.iter().map(|field| cells.remove(field).unwrap_or_default());
        own.chain(more.into_iter().map(Cell::from)).collect()
    };
    Table::of([header].into_iter().chain(rows.into_iter().map(row)))
}

/// Its cells, and the rest of it in pieces.
fn cells(manifest: &Manifest, reader: &Reader) -> (BTreeMap<Field, Cell>, Vec<String>) {
    let (mut cells, mut more) = (BTreeMap::new(), manifest.json().clone());
    for spec in SPECS.iter().filter(|it| it.form != Form::Own && it.applies_to(manifest.kind())) {
        let Some(value) = manifest.json().pointer(spec.path) else { continue };
        let cell = forms::write(spec.form, value);
        if reader.reads_back(spec, &cell).is_some_and(|read| read == *value && !read.is_null()) {
            put(&mut more, spec.path, Value::Null);
        }
        cells.extend((!cell.text.is_empty()).then_some((spec.field, cell)));
    }
    let mut shift = |field, path: &str| {
        if let Some(Value::String(text)) = manifest.json().pointer(path) {
            cells.insert(field, text.clone().into());
            put(&mut more, path, Value::Null);
        }
    };
    shift(Field::Kind, "/kind");
    shift(Field::Id, "/id");
    let is_as = |value: &Value, canonical: fn(&str) -> Option<String>| {
        value.as_str().is_none_or(|it| canonical(it).as_deref() == Some(it))
    };
    if is_as(&manifest.json()["revealAt"], |it| {
        it.parse::<Instant>().ok().filter(|it| it.timestamp_subsec_nanos() == 0).map(rfc3339)
    }) {
        shift(Field::RevealAt, "/revealAt");
    }
    let schedule = &manifest.json()["schedule"];
    let is_plain =
        |edge: &str| is_as(&schedule[edge], |it| Some(it.parse::<Civil>().ok()?.to_string()));
    if schedule["type"] == "once" && is_plain("start") && is_plain("end") {
        for field in [Field::Start, Field::End, Field::Duration, Field::Zone] {
            shift(field, &format!("/schedule/{field}"));
        }
        put(&mut more, "/schedule/type", Value::Null);
    }
    (cells, if more == json!({}) { vec![String::new()] } else { pieces(&more) })
}

/// Reading tidies a cell, so the JSON has no unusual space, and no piece has one at its edge.
fn pieces(more: &Value) -> Vec<String> {
    let (mut pieces, mut piece) = (Vec::new(), String::new());
    let text = more.to_string();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let is_unusual = !character.is_ascii() && !character.is_alphanumeric();
        let is_at_edge = character == ' ' && (piece.is_empty() || piece.len() + 1 >= LONGEST);
        if is_unusual || is_at_edge {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(piece, "\\u{unit:04x}");
            }
        } else {
            piece.push(character);
        }
        if piece.len() >= LONGEST || characters.peek().is_none() {
            pieces.push(std::mem::take(&mut piece));
        }
    }
    pieces
}
