//! The tables, and the rows that a replay of the log gives each of them.

use std::collections::BTreeMap;

use events::{ChangeId, ChangeState};
use serde_json::{Value, json};

use super::Rows;
use crate::State;

pub struct Table {
    pub name: &'static str,
    /// The columns of the primary key.
    pub key: &'static str,
    /// The other columns. An analyst may have added more, which are left alone.
    pub values: &'static [&'static str],
}

impl Table {
    /// A row of the other columns, each taken from `source`.
    pub fn values_of(&self, source: &str) -> String {
        let columns: Vec<_> = self.values.iter().map(|name| format!("{source}.{name}")).collect();
        format!("ROW({})", columns.join(", "))
    }

    /// For a `FROM` clause: the rows in the JSON array `$1`.
    pub fn due_rows(&self) -> String {
        format!("jsonb_populate_recordset(NULL::read.{}, $1) AS due", self.name)
    }
}

pub const CHANGES: Table = Table {
    name: "changes",
    key: "id",
    values: &[
        "game",
        "environment",
        "title",
        "state",
        "opened_at",
        "updated_at",
        "content_position",
        "view",
    ],
};
const RELEASES: Table = Table {
    name: "releases",
    key: "game, environment, release",
    values: &["change", "published_at", "published_by", "view"],
};
const VERSIONS: Table = Table {
    name: "manifest_versions",
    key: "game, environment, ref, release",
    values: &["manifest"],
};
const INDEX: Table = Table {
    name: "audit_index",
    key: "position",
    values: &[
        "time",
        "type",
        "actor",
        "game",
        "environment",
        "change",
        "ref",
        "summary",
        "comment",
        "capacity",
    ],
};
const SUBTREES: Table = Table { name: "subtrees", key: "first, size", values: &["root"] };

pub const TABLES: [Table; 5] = [CHANGES, RELEASES, VERSIONS, INDEX, SUBTREES];

pub fn names() -> [&'static str; 5] {
    TABLES.map(|table| table.name)
}

/// Holds back the rows that a later event could still alter, so that a replay gives each row once.
#[derive(Default)]
pub struct PendingRows(BTreeMap<ChangeId, Value>);

impl PendingRows {
    /// Takes the rows of the events that led to `state`, and gives those that are now final.
    pub fn take_final(&mut self, rows: Rows, state: &State) -> Vec<(Table, Vec<Value>)> {
        self.0.extend(rows.changes);
        // A change that was rejected or withdrawn can be reopened.
        let published = json!(ChangeState::Published);
        let closed = self
            .0
            .extract_if(.., |id, row| !state.changes.contains_key(id) && row["state"] == published);
        let mut settled = vec![
            (CHANGES, closed.map(|(_, row)| row).collect()),
            (RELEASES, rows.releases),
            (VERSIONS, rows.versions.iter().map(|row| json!(row)).collect()),
            (INDEX, rows.index.iter().map(|row| json!(row)).collect()),
            (SUBTREES, rows.subtrees),
        ];
        settled.retain(|(_, rows)| !rows.is_empty());
        settled
    }

    /// The rows of `CHANGES` that are left at the end of the log.
    pub fn take(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.0).into_values().collect()
    }
}
