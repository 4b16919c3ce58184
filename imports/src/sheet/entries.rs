//! A table with a row for each entry of a loot table.
//!
//! One entry more or less alters the odds of all, so a loot table is taken whole or not at all.

use std::collections::BTreeMap;

use manifests::kinds::LootEntry;
use manifests::{Kind, Ref, counted};
use serde_json::{Value, json};

use super::Context;
use super::columns::{Columns, Found};
use super::fields::Field;
use super::forms::{Reader, one_line};
use super::weights::weights;
use crate::import::ReadError;
use crate::path::{merge, put};
use crate::table::{Cell, Row};
use crate::values::{flag, key};
use crate::{Import, ids};

/// What people write for an entry that gives nothing, as `key` normalises it.
const NOTHING: [&str; 7] = ["nothing", "none", "empty", "nodrop", "noreward", "nichts", "rien"];

/// Whether the table has a row for each entry.
pub fn are_in(columns: &Columns) -> bool {
    columns.has(Field::Weight) || columns.has(Field::Chance)
}

pub fn read(columns: &Columns, reader: &Reader, context: &Context, import: &mut Import) {
    let id_of = |name: &str| {
        let known = context.names.of(Kind::LootTable).find(name);
        known.map_or_else(|| ids::from_id_or_name(name), String::from)
    };
    // By their ids in lower case, so that a slip of case cannot split a table in two.
    let mut tables: BTreeMap<String, (&str, Vec<&Row>)> = BTreeMap::new();
    let mut name = None;
    let field = if columns.has(Field::Table) { Field::Table } else { Field::TableName };
    for (place, &row) in columns.rows.iter().enumerate() {
        if is_a_total(columns, reader, row) {
            import.reject(row.number, "", "it is a total, and not an entry");
            continue;
        }
        // A table is often named only once, in its first row or in a row of its own.
        let own = columns.cell(row, field);
        name = own.map(|found| found.text()).or(name);
        let is_unnamed = |next: &&Row| columns.cell(next, field).is_none();
        let heads_the_next = columns.rows.get(place + 1).is_some_and(is_unnamed);
        if own.is_some() && row.filled().count() == 1 && heads_the_next {
            continue;
        }
        match name {
            Some(name) => {
                let table = tables.entry(id_of(name).to_ascii_lowercase());
                let (_, rows) = table.or_insert((name, Vec::new()));
                rows.push(row);
            }
            None => import.reject(row.number, "", "it names no loot table; add a column Table"),
        }
    }
    let find_table = |name: &str| {
        let id = id_of(name);
        let in_the_file = tables.get(&id.to_ascii_lowercase()).map(|(first, _)| id_of(first));
        in_the_file.or_else(|| context.names.of(Kind::LootTable).with_id(&id).map(String::from))
    };
    let sheet = Sheet { columns, reader, find_table: &find_table };
    for (name, rows) in tables.values() {
        let id = id_of(name);
        let reference = id.parse().ok().map(|id| Ref { kind: Kind::LootTable, id });
        let mut manifest = reference.and_then(|own| context.published.get(&own)).map_or_else(
            || json!({ "kind": Kind::LootTable, "id": id, "name": one_line(name) }),
            |published| published.json().clone(),
        );
        let described = sheet.describe(&mut manifest, rows, import);
        match described.and_then(|()| sheet.fill(&mut manifest, name, rows)) {
            Ok(()) => import.take(rows[0].number, &manifest, counted(rows.len(), "row")),
            Err(ReadError::Fault(why)) => {
                import.reject(
                    rows[0].number,
                    name,
                    &format!("{why}, so none of this table is imported"),
                );
            }
            Err(ReadError::Question(question)) => import.ask(question),
        }
    }
}

fn is_a_total(columns: &Columns, reader: &Reader, row: &Row) -> bool {
    let mut labels = [Field::Table, Field::TableName, Field::Drop]
        .into_iter()
        .filter_map(|own| columns.cell(row, own));
    let says_total = |found: Found| {
        super::tiers::TOTALS.contains(&&*key(found.text()))
            && reader.names.of(Kind::Item).find(found.text()).is_none()
    };
    labels.next_back().is_some_and(says_total) && columns.cell(row, Field::Nested).is_none()
}

struct Sheet<'a, 'c, 'r> {
    columns: &'a Columns<'c>,
    reader: &'a Reader<'r>,
    /// The id of a table that is published, or in the same file.
    find_table: &'a dyn Fn(&str) -> Option<String>,
}

impl Sheet<'_, '_, '_> {
    /// Gives `manifest` what the rows say of the whole table: its `more`, and a name beside its id.
    fn describe(
        &self,
        manifest: &mut Value,
        rows: &[&Row],
        import: &mut Import,
    ) -> Result<(), ReadError> {
        let id = manifest["id"].clone();
        for row in rows.iter().filter(|row| self.columns.cell(row, Field::More).is_some()) {
            merge(manifest, self.columns.more(row, import)?);
        }
        put(manifest, "kind", json!(Kind::LootTable));
        put(manifest, "id", id);
        let mut names = rows.iter().filter_map(|row| self.columns.cell(row, Field::TableName));
        let Some(name) = names.next().filter(|_| self.columns.has(Field::Table)) else {
            return Ok(());
        };
        if let Some(other) = names.find(|other| other.text() != name.text()) {
            return Err(format!("{other} is a second name for one table").into());
        }
        let held = Cell::tidy(manifest["name"].as_str().unwrap_or_default());
        if one_line(&held.text) != one_line(name.text()) {
            put(manifest, "name", one_line(name.text()).into());
        }
        Ok(())
    }

    /// Replaces the entries of `manifest`. Its pity stays as it is, unless the file speaks of it.
    fn fill(&self, manifest: &mut Value, name: &str, rows: &[&Row]) -> Result<(), ReadError> {
        let width = self.columns.header.width;
        if let Some(row) =
            rows.iter().find(|row| width.is_some_and(|width| row.cells.len() > width))
        {
            return Err(format!("row {} has more cells than the header", row.number).into());
        }
        let outcomes: Vec<_> =
            rows.iter().map(|row| self.outcome(row)).collect::<Result<_, _>>()?;
        let weights = weights(self.columns, self.reader, name, rows)?;
        let published = manifest["spec"]["entries"].as_array().cloned().unwrap_or_default();
        let mut entries = Vec::new();
        for ((row, mut entry), weight) in rows.iter().zip(outcomes).zip(weights) {
            entry["weight"] = weight;
            if self.is_guaranteed(row, &entry, &published)? {
                entry["guaranteed"] = true.into();
            }
            // An entry that means what it did stays as it was written, and so is no change.
            let meaning = |entry: &Value| serde_json::from_value::<LootEntry>(entry.clone()).ok();
            let old = published.get(entries.len()).filter(|old| meaning(old) == meaning(&entry));
            entries.push(old.cloned().unwrap_or(entry));
        }
        if self.columns.has(Field::Pity) {
            let pity = self.pity(rows)?;
            let is_for_all = entries.iter().all(|entry| entry["guaranteed"] == true);
            if pity.is_some() && is_for_all && !self.columns.has(Field::Guaranteed) {
                return Err(
                    "its pity is for every entry; mark the rare ones in a column Guaranteed".into(),
                );
            }
            put(manifest, "spec.pity", pity.into());
        }
        put(manifest, "spec.entries", entries.into());
        Ok(())
    }

    /// The row's entry, without its weight.
    fn outcome(&self, row: &Row) -> Result<Value, String> {
        let cell = |field| self.columns.cell(row, field);
        let quantity = cell(Field::DropQuantity);
        let entry = match (cell(Field::Drop), cell(Field::Nested)) {
            (Some(item), Some(table)) => {
                return Err(format!(
                    "{item} and {table} are both given, and an entry is one of them"
                ));
            }
            (None, None) => {
                return Err(format!(
                    "row {} has no item (write Nothing, if that is meant)",
                    row.number
                ));
            }
            (None, Some(found)) => match (self.find_table)(found.text()) {
                Some(table) => json!({ "table": table }),
                None => json!({ "table": self.reader.id(Kind::LootTable, found.text(), found)? }),
            },
            (Some(found), None) => match self.other_than_an_item(found.text()) {
                Some(entry) => entry,
                None => return self.item(found, quantity),
            },
        };
        let counts = |found: &Found| match self.reader.whole(*found) {
            Ok(count) => count != 1 && !(count == 0 && entry["nothing"] == true),
            Err(_) => true,
        };
        match quantity.filter(counts) {
            Some(found) => Err(format!("{found} is the quantity of no item")),
            None => Ok(entry),
        }
    }

    /// The entry for a cell of items that names a table or nothing. An item of that name comes first.
    fn other_than_an_item(&self, text: &str) -> Option<Value> {
        if self.reader.names.of(Kind::Item).find(text).is_some() {
            None
        } else if NOTHING.contains(&&*key(text)) {
            Some(json!({ "nothing": true }))
        } else {
            (self.find_table)(text).map(|table| json!({ "table": table }))
        }
    }

    fn item(&self, found: Found, quantity: Option<Found>) -> Result<Value, String> {
        match &self.reader.rewards(found, quantity)?[..] {
            [only] => Ok(only.clone()),
            _ => Err(format!("{found} is not one item with its quantity")),
        }
    }

    /// With no column of marks, the rows that give a pity are the guaranteed ones.
    fn is_guaranteed(&self, row: &Row, entry: &Value, published: &[Value]) -> Result<bool, String> {
        if self.columns.has(Field::Guaranteed) {
            let mark = self.columns.cell(row, Field::Guaranteed);
            let read = |found: Found| flag(found.text()).ok_or(format!("{found} is not yes or no"));
            return mark.map_or(Ok(false), read);
        }
        if self.columns.has(Field::Pity) {
            return Ok(self.columns.cell(row, Field::Pity).is_some());
        }
        let quantity = |own: &Value| own["quantity"].as_u64().unwrap_or(1);
        Ok(published.iter().any(|old| {
            let is_the_same = old["item"] == entry["item"] && old["table"] == entry["table"];
            is_the_same && quantity(old) == quantity(entry) && old["guaranteed"] == true
        }))
    }

    fn pity(&self, rows: &[&Row]) -> Result<Option<i64>, String> {
        let mut pity = None;
        for found in rows.iter().filter_map(|row| self.columns.cell(row, Field::Pity)) {
            let rolls = self.reader.whole(found)?;
            if pity.replace(rolls).is_some_and(|earlier| earlier != rolls) {
                return Err(format!("{found} is a second pity for one table"));
            }
        }
        Ok(pity)
    }
}
