//! Merges two people's edits of one manifest, field by field and row by row.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::json;
use crate::translations::follow_rows;

mod origins;
mod rows;
#[cfg(test)]
mod tests;

use rows::Rows;

/// The fields that say what a row is about. If one changes, the row's other fields mean something
/// else.
const SUBJECTS: [&[&str]; 6] =
    [&["id"], &["key"], &["item"], &["currency"], &["mode"], &["season", "rank"]];

pub struct Merged {
    /// The merged manifest. Where the edits clash, it has my side.
    pub value: Value,
    /// The paths in `value` that took their edits.
    pub taken: Vec<String>,
    pub clashes: Vec<Clash>,
}

/// A path in [`Merged::value`] that both people changed, in different ways. Null stands for an
/// absent value.
#[derive(Debug, Clone, PartialEq)]
pub struct Clash {
    pub path: String,
    pub mine: Value,
    pub theirs: Value,
}

pub fn merge(base: &Value, mine: &Value, theirs: &Value) -> Merged {
    let versions =
        [base, mine, theirs].map(|version| Some(version).filter(|version| !version.is_null()));
    let run = |prefers_theirs| {
        let mut pass = Pass { prefers_theirs, taken: Vec::new(), clashes: Vec::new() };
        let mut value = pass.merge("", versions).unwrap_or_default();
        // One may have translated the rows of a list that the other has reordered.
        if pass.clashes.is_empty() {
            follow_rows(mine, &mut value);
            follow_rows(theirs, &mut value);
        }
        (value, pass)
    };
    // A second pass that prefers their side differs from the first only where the edits clash.
    let (value, pass) = run(false);
    let their_way = if pass.clashes.is_empty() {
        Value::Null
    } else {
        let (their_way, _) = run(true);
        their_way
    };
    let clash = |path: String| {
        let [mine, theirs] =
            [&value, &their_way].map(|whole| whole.pointer(&path).cloned().unwrap_or_default());
        Clash { path, mine, theirs }
    };
    let clashes = pass.clashes.into_iter().map(clash).collect();
    Merged { value, taken: pass.taken, clashes }
}

impl Clash {
    /// Puts their side of this clash in `merged`. The paths of other clashes stay valid.
    pub fn take_theirs(&self, merged: &mut Value) {
        let Some((parent, last)) = self.path.rsplit_once('/') else {
            return merged.clone_from(&self.theirs);
        };
        let key = last.replace("~1", "/").replace("~0", "~");
        match merged.pointer_mut(parent) {
            Some(Value::Object(fields)) if self.theirs.is_null() => drop(fields.remove(&key)),
            Some(Value::Object(fields)) => drop(fields.insert(key, self.theirs.clone())),
            _ => merged
                .pointer_mut(&self.path)
                .into_iter()
                .for_each(|row| row.clone_from(&self.theirs)),
        }
    }
}

/// The base, mine and theirs. `None` is a field or a row that is not there.
type Versions<'a> = [Option<&'a Value>; 3];

struct Pass {
    prefers_theirs: bool,
    taken: Vec<String>,
    clashes: Vec<String>,
}

impl Pass {
    fn merge(&mut self, path: &str, versions: Versions) -> Option<Value> {
        let [base, mine, theirs] = versions;
        if same(base, theirs) || same(mine, theirs) {
            return mine.cloned();
        }
        let is_list = |version: &Option<&Value>| version.is_none_or(Value::is_array);
        match versions {
            [None | Some(Value::Object(_)), Some(Value::Object(_)), Some(Value::Object(_))]
                if are_of_one_thing(path, versions) =>
            {
                Some(self.merge_fields(path, versions).into())
            }
            _ if same(base, mine) || !versions.iter().all(is_list) => {
                self.merge_whole(path, versions)
            }
            _ => self.merge_rows(path, versions),
        }
    }

    /// Takes one side entirely.
    fn merge_whole(&mut self, path: &str, [base, mine, theirs]: Versions) -> Option<Value> {
        if same(base, theirs) || same(mine, theirs) {
            return mine.cloned();
        }
        if same(base, mine) {
            self.taken.push(path.into());
            return theirs.cloned();
        }
        self.clashes.push(path.into());
        if self.prefers_theirs { theirs } else { mine }.cloned()
    }

    fn merge_fields(&mut self, path: &str, versions: Versions) -> Map<String, Value> {
        let objects = versions.iter().flatten().filter_map(|version| version.as_object());
        let keys: BTreeSet<_> = objects.flat_map(Map::keys).collect();
        let field = |key: &String| {
            let merged =
                self.merge(&json::pointer(path, key), versions.map(|version| version?.get(key)));
            Some((key.clone(), merged?))
        };
        keys.into_iter().filter_map(field).collect()
    }

    fn merge_rows(&mut self, path: &str, versions: Versions) -> Option<Value> {
        let lists = versions
            .map(|version| version.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
        let Rows { rows, are_disputed, have_moved, are_ambiguous } =
            Rows::of(lists, self.prefers_theirs);
        if are_ambiguous {
            return self.merge_whole(path, versions);
        }
        let taken_before = self.taken.len();
        let clashes_before = self.clashes.len();
        let mut merged = Vec::new();
        for row in rows {
            let place = json::pointer(path, merged.len());
            let is_in_both = matches!(row, [_, Some(_), Some(_)]);
            merged.extend(match is_in_both && have_one_subject(row) {
                true => self.merge(&place, row),
                false => self.merge_whole(&place, row),
            });
        }
        // The rows have no index that both sides agree on, so the whole merged list is one clash.
        if are_disputed {
            self.clashes.truncate(clashes_before);
            self.clashes.push(path.into());
        }
        if are_disputed || have_moved {
            self.taken.truncate(taken_before);
            self.taken.extend((!are_disputed).then(|| path.into()));
        }
        // An editor leaves out a list that it has emptied.
        let both_have_it = matches!(versions, [_, Some(_), Some(_)]);
        (!merged.is_empty() || both_have_it).then(|| merged.into())
    }
}

fn are_of_one_thing(path: &str, versions: Versions) -> bool {
    let [_, mine, theirs] = versions;
    // The fields of one type of schedule mean nothing to another.
    let is_one_type =
        path != "/schedule" || mine.map(|own| &own["type"]) == theirs.map(|own| &own["type"]);
    // An amount or a quantity means nothing without what it counts.
    let is_a_count = mine.is_some_and(|own| own.get("amount").or(own.get("quantity")).is_some());
    is_one_type && (!is_a_count || have_one_subject(versions))
}

fn have_one_subject(versions: Versions) -> bool {
    versions.into_iter().flatten().map(subject).collect::<BTreeSet<_>>().len() == 1
}

fn subject(value: &Value) -> Option<String> {
    SUBJECTS.iter().find_map(|fields| {
        let values: Option<Vec<_>> = fields.iter().map(|field| value.get(field)).collect();
        Some(json::canonical(&(fields, values?)))
    })
}

/// Whether two values are equal as canonical JSON, since the server writes 2.0 as 2.
fn same(one: Option<&Value>, other: Option<&Value>) -> bool {
    one == other
        || one.zip(other).is_some_and(|(one, other)| json::canonical(one) == json::canonical(other))
}
