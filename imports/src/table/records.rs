//! JSON arrays of objects, or of arrays.

use std::collections::HashMap;
use std::fmt;

use manifests::limits::NESTING;
use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Cell, Row, Sort, Table, within};
use crate::{Unreadable, limits};

/// A CSV can start with a bracket too, as in `[RH] Raid Hour`.
pub fn are_in(text: &str) -> bool {
    let mut marks = text.chars().filter(|it| !it.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('['), Some('{' | '[' | ']')) | (Some('{'), Some('"'))
    )
}

/// A value that is itself an object, or a list of such, stays JSON.
pub fn records(text: &str) -> Result<Table, Unreadable> {
    require_shallow(text)?;
    let (mut table, mut columns) = (Table::default(), HashMap::new());
    let mut header = Vec::new();
    for (number, record) in (1..).zip(list(text)?) {
        if !record.get().starts_with(['{', '[']) && record.get() != "null" {
            return Err(malformed(format!("item {number} is neither an object nor an array")));
        }
        let (record, mut cells) =
            (record.get().strip_prefix("null").map_or(record.get(), |_| "[]"), Vec::new());
        for (place, (key, value)) in
            entries(record, limits::COLUMNS, "columns")?.into_iter().enumerate()
        {
            let column = key.map_or(place, |key| {
                *columns.entry(key.to_lowercase()).or_insert_with(|| {
                    header.push(Cell::tidy(&key));
                    header.len() - 1
                })
            });
            within(column + 1, limits::COLUMNS, "columns")?;
            cells.resize_with(cells.len().max(column + 1), Cell::default);
            cells[column] = cell(value.get());
        }
        table.push(number, cells)?;
    }
    if !header.is_empty() {
        table.rows.insert(0, Row { number: 0, cells: header });
    }
    Ok(table)
}

/// The items of the array that `text` is, or that is the only one in the object that it is. Any
/// other object is one item.
pub fn list(text: &str) -> Result<Vec<&RawValue>, Unreadable> {
    let outer = entries(text, limits::ROWS, "rows")?;
    if outer.iter().all(|(key, _)| key.is_none()) {
        return Ok(outer.into_iter().map(|(_, item)| item).collect());
    }
    match outer
        .iter()
        .filter(|(_, it)| are_in(it.get()) && it.get().starts_with('['))
        .collect::<Vec<_>>()[..]
    {
        [(_, only)] if outer.iter().all(|(key, _)| key.as_deref() != Some("kind")) => {
            list(only.get())
        }
        _ => Ok(vec![serde_json::from_str(text).map_err(malformed)?]),
    }
}

fn cell(json: &str) -> Cell {
    match json.as_bytes() {
        b"null" => Cell::default(),
        [b'"', ..] => {
            Cell::tidy(&serde_json::from_str::<String>(json).unwrap_or_else(|_| json.into()))
        }
        [b'-' | b'0'..=b'9', ..] => Cell { text: json.into(), sort: Sort::Number },
        [b'[', ..] => match entries(json, limits::COLUMNS, "items") {
            Ok(items) if items.iter().all(|(_, it)| !it.get().starts_with(['[', '{'])) => items
                .iter()
                .map(|(_, it)| cell(it.get()).text)
                .collect::<Vec<_>>()
                .join("; ")
                .into(),
            _ => json.to_owned().into(),
        },
        _ => json.to_owned().into(),
    }
}

type Entry<'a> = (Option<String>, &'a RawValue);

/// An object's values with their keys, or an array's with none, in the order of the file.
fn entries<'a>(json: &'a str, most: usize, noun: &str) -> Result<Vec<Entry<'a>>, Unreadable> {
    let (mut found, mut reader) = (Vec::new(), serde_json::Deserializer::from_str(json));
    let read =
        reader.deserialize_any(Collector { found: &mut found, most }).and_then(|()| reader.end());
    within(found.len(), most, noun)?;
    read.map(|()| found).map_err(malformed)
}

struct Collector<'a, 'json> {
    found: &'a mut Vec<Entry<'json>>,
    most: usize,
}

impl<'json> Collector<'_, 'json> {
    fn collect<E: Error>(
        self,
        mut next: impl FnMut() -> Result<Option<Entry<'json>>, E>,
    ) -> Result<(), E> {
        while let Some(entry) = next()? {
            self.found.push(entry);
            if self.found.len() > self.most {
                return Err(E::custom("too many"));
            }
        }
        Ok(())
    }
}

impl<'json> Visitor<'json> for Collector<'_, 'json> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array for each row")
    }

    fn visit_seq<A: SeqAccess<'json>>(self, mut items: A) -> Result<(), A::Error> {
        self.collect(|| Ok(items.next_element()?.map(|item| (None, item))))
    }

    fn visit_map<A: MapAccess<'json>>(self, mut fields: A) -> Result<(), A::Error> {
        self.collect(|| Ok(fields.next_entry()?.map(|(key, value)| (Some(key), value))))
    }
}

fn malformed(why: impl fmt::Display) -> Unreadable {
    format!("this is not a JSON table: {why}").into()
}

/// The parser passes over raw values without counting how deep they go.
fn require_shallow(json: &str) -> Result<(), Unreadable> {
    let (mut depth, mut in_text, mut is_escaped) = (0_usize, false, false);
    for byte in json.bytes() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_text,
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        // Besides a manifest's own levels: the list, and an object around that.
        if depth > NESTING + 2 {
            return Err(format!("this JSON is nested more than {NESTING} levels deep").into());
        }
    }
    Ok(())
}
