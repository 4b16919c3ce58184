//! A manifest being edited, and how a colleague's edit is merged into it.

use std::collections::BTreeSet;

use manifests::json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pointer;

/// All that must outlive a reload.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// The manifest as it was last read or saved.
    pub base: Value,
    pub value: Value,
    pub clashes: Vec<Clash>,
}

/// A field that both changed. It holds the user's value until they choose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clash {
    pub path: String,
    /// Null where they removed it.
    pub theirs: Value,
}

impl Work {
    pub fn on(base: Value) -> Self {
        Self { value: base.clone(), base, clashes: Vec::new() }
    }

    pub fn is_unsaved(&self) -> bool {
        !same(&self.value, &self.base)
    }

    pub fn is_behind(&self, latest: &Value) -> bool {
        !same(&self.base, latest)
    }

    /// Takes in what a colleague changed, and returns where, clashes aside.
    pub fn catch_up(&mut self, theirs: &Value) -> Vec<String> {
        let (base, mine) = (std::mem::replace(&mut self.base, theirs.clone()), self.value.clone());
        let mut taken = Vec::new();
        self.merge("", [&base, &mine, theirs], &mut taken);
        taken
    }

    pub fn settle(&mut self, path: &str, take_theirs: bool) {
        let Some(index) = self.clashes.iter().position(|it| it.path == path) else { return };
        let clash = self.clashes.remove(index);
        if take_theirs {
            self.write(path, clash.theirs);
        }
    }

    fn merge(&mut self, path: &str, versions: [&Value; 3], taken: &mut Vec<String>) {
        let [base, mine, theirs] = versions;
        if same(base, theirs) {
            return;
        }
        self.clashes.retain(|it| it.path != path);
        if same(mine, theirs) {
            return;
        }
        // The fields of one type of schedule mean nothing to another.
        let comparable = path != "/schedule" || mine["type"] == theirs["type"];
        match versions {
            [Value::Object(_) | Value::Null, Value::Object(_), Value::Object(_)] if comparable => {
                let fields = versions.iter().filter_map(|it| it.as_object());
                for key in fields.flat_map(|it| it.keys()).collect::<BTreeSet<_>>() {
                    self.merge(&json::pointer(path, key), versions.map(|it| &it[key]), taken);
                }
            }
            _ if same(base, mine) => {
                self.clashes.retain(|it| !pointer::is_within(&it.path, path));
                self.write(path, theirs.clone());
                taken.push(path.into());
            }
            [Value::Array(base), Value::Array(mine), Value::Array(theirs)]
                if is_in_place(base, mine) && is_in_place(base, theirs) =>
            {
                for index in 0..base.len() {
                    self.merge(&json::pointer(path, index), versions.map(|it| &it[index]), taken);
                }
            }
            _ => self.clashes.push(Clash { path: path.into(), theirs: theirs.clone() }),
        }
    }

    fn write(&mut self, path: &str, value: Value) {
        if value.is_null() {
            pointer::remove(&mut self.value, path, path);
        } else {
            pointer::put(&mut self.value, path, value);
        }
    }
}

/// The server writes 2.0 as 2.
fn same(one: &Value, other: &Value) -> bool {
    one == other || json::canonical(one) == json::canonical(other)
}

/// Whether rows were only edited, so that a row's place still says which it is. A row that turns
/// into one that the list had, and had only once, has been moved.
fn is_in_place(before: &[Value], after: &[Value]) -> bool {
    let was_moved = |row: &Value| before.iter().filter(|it| *it == row).count() == 1;
    before.len() == after.len()
        && before.iter().zip(after).all(|(old, new)| old == new || !was_moved(new))
}
