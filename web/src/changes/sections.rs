//! A diff, grouped by manifest and put into words.

use manifests::schedule::Schedule;
use manifests::{Difference, Manifest, Ref, json};
use serde::Deserialize;
use serde_json::Value;

use super::wording::{field_name, reward_or_price, value_words};

/// A schedule's words only count these, so their entries get rows of their own.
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
    pub rows: Vec<FieldRow>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FieldRow {
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// `after` holds the manifests as they become, which the differences alone do not name.
pub fn sections(diff: &[Difference], after: &[Manifest]) -> Vec<Section> {
    let section = |differences: &[Difference]| {
        let first = &differences[0];
        let manifest = after.iter().find(|it| it.reference == first.reference).map(Manifest::json);
        let (effect, named, rows) = match (first.path.as_str(), &first.after) {
            ("", Value::Null) => {
                let gone = |row: FieldRow| FieldRow { before: row.after, after: None, ..row };
                let rows = FieldRow::all_of(&first.before).into_iter().map(gone).collect();
                (Effect::Removed, Some(&first.before), rows)
            }
            ("", new) => (Effect::New, Some(new), FieldRow::all_of(new)),
            _ => (Effect::Edited, manifest, edits(differences, manifest)),
        };
        let name = named.and_then(|it| it["name"].as_str()).unwrap_or(first.reference.id.as_str());
        Section { reference: first.reference.clone(), name: name.into(), effect, rows }
    };
    diff.chunk_by(|a, b| a.reference == b.reference).map(section).collect()
}

impl FieldRow {
    /// Every field of a manifest but those that head it, each as an `after`.
    pub fn all_of(manifest: &Value) -> Vec<Self> {
        let when = when(&manifest["schedule"]);
        let in_words = when.is_some();
        let mut rows = Vec::from_iter(when.map(|when| Self::when(None, when)));
        let mut add = |path: &str, value: &Value| {
            let heads = matches!(path, "/kind" | "/id" | "/name");
            if !(heads || in_words && is_told_by_when(path)) {
                rows.push(Self::new(path, &Value::Null, value));
            }
        };
        each_field("", manifest, &mut add);
        rows
    }

    fn new(path: &str, before: &Value, after: &Value) -> Self {
        let [before, after] = [before, after].map(|value| value_words(path, value));
        Self { field: field_name(path), before, after }
    }

    fn when(before: Option<String>, after: String) -> Self {
        Self { field: "When".into(), before, after: Some(after) }
    }
}

/// Goes down as far as makes a readable row: a tier, a price, a list of tags.
fn each_field(path: &str, value: &Value, visit: &mut impl FnMut(&str, &Value)) {
    let is_record =
        |value: &Value| value.as_object().is_some_and(|it| reward_or_price(it).is_none());
    match value {
        Value::Object(fields) if is_record(value) => {
            for (key, value) in fields {
                each_field(&json::pointer(path, key), value, visit);
            }
        }
        Value::Array(items) if items.iter().any(is_record) => {
            for (index, item) in items.iter().enumerate() {
                visit(&json::pointer(path, index), item);
            }
        }
        _ => visit(path, value),
    }
}

fn edits(differences: &[Difference], manifest: Option<&Value>) -> Vec<FieldRow> {
    let when = manifest.and_then(|manifest| rescheduling(differences, &manifest["schedule"]));
    let in_words = when.is_some();
    let rest = differences.iter().filter(|it| !(in_words && is_told_by_when(&it.path)));
    let row = |it: &Difference| {
        let mut row = FieldRow::new(&it.path, &it.before, &it.after);
        if it.path == "/schedule" {
            let whole = |schedule| Schedule::deserialize(schedule).ok().map(|it| it.in_words());
            row.before = whole(&it.before).or(row.before);
            row.after = whole(&it.after).or(row.after);
        }
        row
    };
    when.into_iter().chain(rest.map(row)).collect()
}

/// Nobody should have to read cron to review it. Undoing the differences gives the old schedule,
/// and then both can be said in words.
fn rescheduling(differences: &[Difference], after: &Value) -> Option<FieldRow> {
    let mut before = after.as_object()?.clone();
    for difference in differences.iter().filter(|it| is_told_by_when(&it.path)) {
        let key = difference.path.strip_prefix("/schedule/")?;
        match &difference.before {
            Value::Null => before.remove(key),
            value => before.insert(key.into(), value.clone()),
        };
    }
    let (before, after) = (when(&before.into())?, when(after)?);
    (before != after).then(|| FieldRow::when(Some(before), after))
}

fn when(schedule: &Value) -> Option<String> {
    let mut fields = schedule.as_object()?.clone();
    fields.retain(|key, _| !AMENDMENTS.contains(&key.as_str()));
    Schedule::deserialize(Value::from(fields)).ok().map(|schedule| schedule.in_words())
}

fn is_told_by_when(path: &str) -> bool {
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

    fn told(before: Option<&Manifest>, after: Option<&Manifest>) -> (Effect, Vec<String>) {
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
        let (effect, rows) = told(None, Some(&weekend("0 10 * * FRI", 2, &[])));
        assert_eq!(effect, Effect::New);
        assert_eq!(rows, ["When:  > Fridays at 10:00 UTC, for 3 days", "XP multiplier:  > 2"]);
    }

    #[test]
    fn an_edited_cron_is_shown_in_words_and_a_skipped_window_by_its_date() {
        let after = weekend("0 10 * * SAT", 3, &["2027-01-09T10:00"]);
        let (_, rows) = told(Some(&weekend("0 10 * * FRI", 2, &[])), Some(&after));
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
        let (_, rows) = told(Some(&before), Some(&after));
        assert_eq!(rows, ["Schedule, cron: 0 10 * * FRI > 0 10 * * 5"]);
    }

    #[test]
    fn a_removed_manifest_shows_what_goes() {
        let (effect, rows) = told(Some(&weekend("0 10 * * FRI", 2, &[])), None);
        assert_eq!((effect, rows[1].as_str()), (Effect::Removed, "XP multiplier: 2 > "));
    }
}
