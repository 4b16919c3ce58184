//! A diff, grouped by manifest and put into words.

use std::collections::BTreeSet;

use api::{AlteredField, NamedRef};
use manifests::schedule::Schedule;
use manifests::{Difference, Kind, Manifest, Ref, json};
use serde::Deserialize;
use serde_json::Value;

use super::prices;
use super::targeting::Summary;
use super::translations;
use super::values::{SCHEMA, Words, shorthand};
use super::wording::field_name;

/// The fields of a schedule that list single windows. A schedule in words only counts these
/// windows, so each gets a row of its own.
const AMENDMENTS: [&str; 3] = ["except", "moved", "also"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    New,
    Edited,
    Removed,
}

/// What happens to one manifest.
#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    pub reference: Ref,
    pub name: String,
    pub effect: Effect,
    /// The manifest's schedule after the change, unless one of the rows already shows it.
    pub when: Option<Words>,
    pub rows: Vec<FieldRow>,
    pub grids: Vec<Grid>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FieldRow {
    pub field: String,
    pub before: Option<Words>,
    pub after: Option<Words>,
}

/// A list of records in a spec, such as a pass's tiers or a ladder's ranks.
#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Option<Words>>>,
}

/// One section for each manifest in `diff`. `after` holds the manifests as the change leaves them,
/// since the differences alone lack their names.
pub fn sections(diff: &[Difference], after: &[Manifest]) -> Vec<Section> {
    let section = |differences: &[Difference]| {
        let Difference { reference, path, before, after: new } = &differences[0];
        match (path.as_str(), new) {
            ("", Value::Null) => {
                let gone = |row: FieldRow| FieldRow { before: row.after, after: None, ..row };
                let whole = Section::whole(reference, before);
                let rows = whole.rows.into_iter().map(gone).collect();
                Section { effect: Effect::Removed, rows, ..whole }
            }
            ("", new) => Section::whole(reference, new),
            _ => Section::edited(
                differences,
                after.iter().find(|manifest| manifest.reference == *reference),
            ),
        }
    };
    diff.chunk_by(|a, b| a.reference == b.reference).map(section).collect()
}

impl Section {
    /// A section that shows a whole manifest: each field but its kind, id and name, as an `after`.
    pub fn whole(reference: &Ref, manifest: &Value) -> Self {
        let when = when(&manifest["schedule"]);
        let in_words = when.is_some();
        let mut rows = Vec::from_iter(when.map(|when| FieldRow::when(None, when)));
        let summary = Summary::of_whole(reference.kind, manifest);
        rows.extend(summary.iter().flat_map(|summary| summary.rows.clone()));
        let mut grids = Vec::new();
        each_field("", manifest, &mut |path, value| {
            let is_summarised = summary.as_ref().is_some_and(|summary| summary.covers(path));
            if is_summarised || translations::is_of_marks(path) {
                return;
            }
            if value.is_null() && path.starts_with("/spec/patch/") {
                let after = Some(Words::plain("removed"));
                return rows.push(FieldRow { field: field_name(path), before: None, after });
            }
            let heads = matches!(path, "/kind" | "/id" | "/name");
            if let Some(grid) = Grid::of(reference.kind, path, value) {
                grids.push(grid);
            } else if !(heads || in_words && is_in_when_row(path)) {
                rows.push(FieldRow::new(reference.kind, path, &Value::Null, value));
            }
        });
        let name = manifest["name"].as_str().unwrap_or(reference.id.as_str()).into();
        Self { reference: reference.clone(), name, effect: Effect::New, when: None, rows, grids }
    }

    fn edited(differences: &[Difference], manifest: Option<&Manifest>) -> Self {
        let reference = differences[0].reference.clone();
        let moved =
            manifest.and_then(|manifest| rescheduling(differences, &manifest.json()["schedule"]));
        let in_words = moved.is_some();
        let rest =
            differences.iter().filter(|difference| !(in_words && is_in_when_row(&difference.path)));
        let summaries = manifest.map_or_else(Vec::new, |manifest| {
            Summary::of_edit(reference.kind, differences, manifest.json())
        });
        let rest = rest
            .filter(|difference| !summaries.iter().any(|summary| summary.covers(&difference.path)));
        let rest = rest.filter(|difference| !translations::covers(&difference.path));
        let row = |difference: &Difference| {
            let mut row = FieldRow::new(
                reference.kind,
                &difference.path,
                &difference.before,
                &difference.after,
            );
            let of_a_price = manifest.and_then(|manifest| {
                prices::name_of_an_amount(&difference.path, differences, manifest.json())
            });
            if let Some(name) = of_a_price {
                row.field = name;
            }
            if difference.path == "/schedule" {
                let whole =
                    |json| Schedule::deserialize(json).ok().as_ref().map(Words::of_schedule);
                row.before = whole(&difference.before).or(row.before);
                row.after = whole(&difference.after).or(row.after);
            }
            row
        };
        let summarised = summaries.iter().flat_map(|summary| summary.rows.clone());
        let translated =
            translations::rows(differences, manifest.map_or(&Value::Null, Manifest::json));
        let rows =
            moved.into_iter().chain(summarised).chain(rest.map(row)).chain(translated).collect();
        let schedule =
            manifest.and_then(|manifest| manifest.schedule.as_ref()).filter(|_| !in_words);
        let name =
            manifest.map_or_else(|| reference.id.to_string(), |manifest| manifest.name.clone());
        let when = schedule.map(Words::of_schedule);
        Self { reference, name, effect: Effect::Edited, when, rows, grids: Vec::new() }
    }

    /// A section that shows what an override makes of its `target`.
    pub fn overridden(target: &NamedRef, fields: &[AlteredField]) -> Self {
        let NamedRef { reference, name } = target.clone();
        let row = |field: &AlteredField| {
            FieldRow::new(reference.kind, &field.path, &field.plain, &field.altered)
        };
        let rows = fields.iter().map(row).collect();
        Self { reference, name, effect: Effect::Edited, when: None, rows, grids: Vec::new() }
    }

    /// The other manifests that this section mentions.
    pub fn references(&self) -> impl Iterator<Item = &Ref> {
        let rows = self.rows.iter().flat_map(|row| [&row.before, &row.after]);
        let cells = self.grids.iter().flat_map(|grid| grid.rows.iter().flatten());
        rows.chain(cells).chain([&self.when]).flatten().flat_map(Words::references)
    }
}

impl FieldRow {
    fn new(kind: Kind, path: &str, before: &Value, after: &Value) -> Self {
        let [before, after] = [before, after].map(|value| Words::of(kind, path, value));
        Self { field: field_name(path), before, after }
    }

    fn when(before: Option<Words>, after: Words) -> Self {
        Self { field: "When".into(), before, after: Some(after) }
    }
}

impl Grid {
    fn of(kind: Kind, path: &str, value: &Value) -> Option<Self> {
        let items = value.as_array().filter(|items| is_grid(path, items))?;
        let keys = items.iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
        let keys: BTreeSet<_> = keys.collect();
        let row = |item: &Value| {
            let cell = |key: &&String| {
                Words::of(kind, &json::pointer(&format!("{path}/0"), key), &item[key])
            };
            keys.iter().map(cell).collect()
        };
        Some(Self {
            title: field_name(path),
            columns: keys.iter().map(|key| field_name(&json::pointer("", key))).collect(),
            rows: items.iter().map(row).collect(),
        })
    }
}

fn is_record(value: &Value) -> bool {
    value.as_object().is_some_and(|fields| shorthand(fields).is_none())
}

fn is_grid(path: &str, items: &[Value]) -> bool {
    path.starts_with("/spec/") && !items.is_empty() && items.iter().all(is_record)
}

/// Visits the fields of `value`, descending only until a value makes a readable row or grid, such
/// as a price, a list of tags or a pass's tiers.
fn each_field(path: &str, value: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    let is_nested = |item: &Value| is_record(item) || item.is_array();
    match value {
        Value::Object(fields) if is_record(value) && path != SCHEMA => {
            for (key, value) in fields {
                each_field(&json::pointer(path, key), value, visit);
            }
        }
        Value::Array(items) if !is_grid(path, items) && items.iter().any(is_nested) => {
            for (index, item) in items.iter().enumerate() {
                visit(&json::pointer(path, index), item);
            }
        }
        _ => visit(path, value),
    }
}

/// The row that gives the old and the new schedule in words, so that nobody has to read cron to
/// review it. The old schedule is found by undoing the differences.
fn rescheduling(differences: &[Difference], after: &Value) -> Option<FieldRow> {
    let mut before = after.as_object()?.clone();
    for difference in differences.iter().filter(|difference| is_in_when_row(&difference.path)) {
        let key = difference.path.strip_prefix("/schedule/")?;
        match &difference.before {
            Value::Null => before.remove(key),
            value => before.insert(key.into(), value.clone()),
        };
    }
    let before = when(&before.into())?;
    let after = when(after)?;
    (before != after).then(|| FieldRow::when(Some(before), after))
}

fn when(schedule: &Value) -> Option<Words> {
    let mut fields = schedule.as_object()?.clone();
    fields.retain(|key, _| !AMENDMENTS.contains(&key.as_str()));
    Schedule::deserialize(Value::from(fields)).ok().as_ref().map(Words::of_schedule)
}

fn is_in_when_row(path: &str) -> bool {
    let key = path.strip_prefix("/schedule/").and_then(|rest| rest.split('/').next());
    key.is_some_and(|key| !AMENDMENTS.contains(&key))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn weekend(cron: &str, multiplier: u32, except: &[&str]) -> Manifest {
        let mut json = json!({
            "kind": "event", "id": "xp", "name": "Double XP", "spec": {"xpMultiplier": multiplier},
            "schedule": {"type": "cron", "zone": "UTC", "cron": cron, "duration": "P3D"},
        });
        if !except.is_empty() {
            json["schedule"]["except"] = except.into();
        }
        Manifest::from_json(json).unwrap()
    }

    fn described(before: Option<&Manifest>, after: Option<&Manifest>) -> (Effect, Vec<String>) {
        let diff = manifests::diff(&"event/xp".parse().unwrap(), before, after);
        let section = sections(&diff, after.cloned().as_slice()).remove(0);
        assert_eq!(section.name, "Double XP");
        let line = |row: FieldRow| {
            let [before, after] = [row.before, row.after].map(Option::unwrap_or_default);
            format!("{}: {before} > {after}", row.field)
        };
        (section.effect, section.rows.into_iter().map(line).collect())
    }

    #[test]
    fn a_new_manifest_lists_its_fields_with_the_schedule_in_words() {
        let (effect, rows) = described(None, Some(&weekend("0 10 * * FRI", 2, &[])));
        assert_eq!(effect, Effect::New);
        assert_eq!(rows, ["When:  > Fridays at 10:00 UTC, for 3 days", "XP multiplier:  > 2"]);
    }

    #[test]
    fn an_edited_cron_is_shown_in_words_and_a_skipped_window_by_its_date() {
        let after = weekend("0 10 * * SAT", 3, &["2027-01-09T10:00"]);
        let (_, rows) = described(Some(&weekend("0 10 * * FRI", 2, &[])), Some(&after));
        let expected = [
            "When: Fridays at 10:00 UTC, for 3 days > Saturdays at 10:00 UTC, for 3 days",
            "Schedule, except:  > 9 Jan 2027, 10:00",
            "XP multiplier: 2 > 3",
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn an_edit_that_words_cannot_tell_apart_is_still_shown() {
        let [before, after] = ["0 10 * * FRI", "0 10 * * 5"].map(|cron| weekend(cron, 2, &[]));
        let (_, rows) = described(Some(&before), Some(&after));
        assert_eq!(rows, ["Schedule, cron: 0 10 * * FRI > 0 10 * * 5"]);
    }

    #[test]
    fn a_pass_shows_its_tiers_as_a_grid_below_its_other_fields() {
        let tiers = json!([{"free": [{"item": "hat"}]}, {"xp": 1200}]);
        let pass = json!({"name": "Pass", "spec": {"season": "one", "tiers": tiers}});
        let section = Section::whole(&"battlePass/one".parse().unwrap(), &pass);
        let [Grid { title, columns, rows }] = &section.grids[..] else { panic!("no grid") };
        assert_eq!((title.as_str(), columns.join(" "), rows.len()), ("Tiers", "Free XP".into(), 2));
        assert!(section.references().map(Ref::to_string).eq(["season/one", "item/hat"]));
    }

    #[test]
    fn a_removed_manifest_shows_what_goes() {
        let (effect, rows) = described(Some(&weekend("0 10 * * FRI", 2, &[])), None);
        assert_eq!((effect, rows[1].as_str()), (Effect::Removed, "XP multiplier: 2 > "));
    }
}
