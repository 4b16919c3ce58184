//! Compares the tables with what the log gives, and writes nothing.

use std::collections::BTreeMap;

use manifests::counted;
use serde_json::Value;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection, Result};

use super::Rows;
use super::tables::{self, CHANGES, PendingRows, Table};
use crate::State;

#[derive(Default)]
pub struct Comparison {
    pending: PendingRows,
    /// What has been found so far, by the table's name.
    counts: BTreeMap<&'static str, Count>,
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
    /// Compares a batch of `rows`, which are those of the events that led to `state`.
    pub async fn add(&mut self, db: &mut PgConnection, rows: Rows, state: &State) -> Result<()> {
        for (table, rows) in self.pending.take_final(rows, state) {
            self.compare(db, &table, &rows).await?;
        }
        Ok(())
    }

    /// A sentence for each table that differs.
    pub async fn differences(mut self, db: &mut PgConnection) -> Result<Vec<String>> {
        let open = self.pending.take();
        self.compare(db, &CHANGES, &open).await?;
        let mut differences = Vec::new();
        for table in tables::names() {
            let Count { expected, missing, altered, example } =
                self.counts.remove(table).unwrap_or_default();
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
        table: &Table,
        rows: &[Value],
    ) -> Result<()> {
        let Table { name, key, .. } = table;
        let sql = format!(
            "SELECT count(*) FILTER (WHERE held IS NULL), count(*), min(ROW({key})::text)
             FROM {due_rows} LEFT JOIN read.{name} AS held USING ({key})
             WHERE held IS NULL OR {held} IS DISTINCT FROM {due}",
            due_rows = table.due_rows(),
            held = table.values_of("held"),
            due = table.values_of("due"),
        );
        let count = self.counts.entry(name).or_default();
        let (missing, differing, example): (i64, i64, Option<String>) =
            sqlx::query_as(AssertSqlSafe(sql)).bind(Json(rows)).fetch_one(db).await?;
        count.expected += rows.len() as i64;
        count.missing += missing;
        count.altered += differing - missing;
        count.example = count.example.take().or(example);
        Ok(())
    }
}
