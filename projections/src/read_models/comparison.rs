//! Compares the tables with what the log gives, and writes nothing.

use std::collections::BTreeMap;

use events::ChangeId;
use manifests::counted;
use serde::Serialize;
use serde_json::Value;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection, Result};

use super::Rows;
use crate::State;

/// Each table, with its key.
const TABLES: [(&str, &str); 5] = [
    ("changes", "id"),
    ("releases", "game, environment, release"),
    ("manifest_versions", "game, environment, ref, release"),
    ("audit_index", "position"),
    ("subtrees", "first, size"),
];

#[derive(Default)]
pub struct Comparison {
    /// The rows of changes that are still open, and so may change again.
    open: BTreeMap<ChangeId, Value>,
    tables: [Count; TABLES.len()],
}

#[derive(Default)]
struct Count {
    expected: i64,
    missing: i64,
    altered: i64,
    /// The key of a row that is missing or altered.
    example: Option<String>,
}

impl Comparison {
    /// `rows` are those of the events that led to `state`.
    pub async fn add(&mut self, db: &mut PgConnection, rows: Rows, state: &State) -> Result<()> {
        self.open.extend(rows.changes);
        let closed = self.open.extract_if(.., |id, _| !state.changes.contains_key(id));
        let closed: Vec<_> = closed.map(|(_, row)| row).collect();
        self.compare(db, 0, &closed).await?;
        self.compare(db, 1, &rows.releases).await?;
        self.compare(db, 2, &rows.versions).await?;
        self.compare(db, 3, &rows.index).await?;
        self.compare(db, 4, &rows.subtrees).await
    }

    /// A sentence for each table that differs.
    pub async fn differences(mut self, db: &mut PgConnection) -> Result<Vec<String>> {
        let open: Vec<_> = std::mem::take(&mut self.open).into_values().collect();
        self.compare(db, 0, &open).await?;
        let mut differences = Vec::new();
        for ((table, _), Count { expected, missing, altered, example }) in
            TABLES.iter().zip(self.tables)
        {
            let sql = AssertSqlSafe(format!("SELECT count(*) FROM read.{table}"));
            let extra =
                sqlx::query_scalar::<_, i64>(sql).fetch_one(&mut *db).await? - (expected - missing);
            let example = example.map(|key| format!(" One has the key {key}.")).unwrap_or_default();
            differences.extend(((missing, altered, extra) != (0, 0, 0)).then(|| {
                format!(
                    "read.{table} has {} missing, {altered} altered and {extra} extra.{example}",
                    counted(missing, "row")
                )
            }));
        }
        Ok(differences)
    }

    async fn compare(
        &mut self,
        db: &mut PgConnection,
        table: usize,
        rows: &[impl Serialize + Sync],
    ) -> Result<()> {
        let ((name, key), count) = (TABLES[table], &mut self.tables[table]);
        let sql = format!(
            "SELECT count(*) FILTER (WHERE held IS NULL), count(*), min(ROW({key})::text)
             FROM jsonb_populate_recordset(NULL::read.{name}, $1) AS due
             LEFT JOIN read.{name} AS held USING ({key})
             WHERE held IS DISTINCT FROM due"
        );
        let (missing, differing, example): (i64, i64, Option<String>) =
            sqlx::query_as(AssertSqlSafe(sql)).bind(Json(rows)).fetch_one(db).await?;
        count.expected += rows.len() as i64;
        count.missing += missing;
        count.altered += differing - missing;
        count.example = count.example.take().or(example);
        Ok(())
    }
}
