//! Makes the tables hold what the log gives. It works in place and writes only the rows that are
//! wrong, so analysts' views, keys and grants stay, and nodes go on reading and writing meanwhile.

use serde_json::Value;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection, Result};

use super::tables::{self, CHANGES, PendingRows, TABLES, Table};
use super::{Rows, VERSION};
use crate::State;

/// The tables in `read` that have a read model's name, and that Almanac did not make.
pub async fn foreign_tables(db: &mut PgConnection) -> Result<Vec<String>> {
    sqlx::query_scalar!(
        r#"SELECT 'read.' || wanted AS "name!" FROM unnest($1::text[]) AS wanted
           WHERE to_regclass('read.' || wanted) IS NOT NULL
               AND wanted NOT IN (SELECT name FROM read_models)"#,
        &tables::names() as _,
    )
    .fetch_all(db)
    .await
}

/// A repair in progress. All of its steps belong in one transaction.
pub struct Repair {
    pending: PendingRows,
}

impl Repair {
    /// Creates the tables that are missing.
    pub async fn begin(db: &mut PgConnection) -> Result<Self> {
        const SCRIPT: &str = concat!(
            include_str!("schema.sql"),
            "CREATE TEMPORARY TABLE due_keys (table_name text, key text) ON COMMIT DROP;",
            "CREATE TEMPORARY TABLE suspects (table_name text, place tid) ON COMMIT DROP"
        );
        sqlx::raw_sql(SCRIPT).execute(db).await?;
        Ok(Self { pending: PendingRows::default() })
    }

    /// Writes a batch of `rows`, which are those of the events that led to `state`.
    pub async fn add(&mut self, db: &mut PgConnection, rows: Rows, state: &State) -> Result<()> {
        for (table, rows) in self.pending.take_final(rows, state) {
            put(db, &table, &rows).await?;
        }
        Ok(())
    }

    /// Notes the rows that no event has given so far. This scan of every table is the slow part of
    /// deleting them, and needs no lock.
    pub async fn find_suspects(&self, db: &mut PgConnection) -> Result<()> {
        // Without statistics, Postgres may plan to scan the keys once for each row.
        sqlx::raw_sql("ANALYZE due_keys").execute(&mut *db).await?;
        for Table { name, key, .. } in TABLES {
            let sql = format!(
                "INSERT INTO suspects SELECT '{name}', ctid FROM read.{name} WHERE {}",
                is_not_due(name, key)
            );
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *db).await?;
        }
        sqlx::raw_sql("TRUNCATE due_keys").execute(db).await.map(drop)
    }

    /// Deletes the suspects that no later event gave either. The caller holds the log's head, and has
    /// added every event.
    pub async fn finish(mut self, db: &mut PgConnection) -> Result<()> {
        put(db, &CHANGES, &self.pending.take()).await?;
        sqlx::raw_sql("ANALYZE due_keys").execute(&mut *db).await?;
        for Table { name, key, .. } in TABLES {
            let sql = format!(
                "DELETE FROM read.{name}
                 WHERE ctid = ANY(ARRAY(SELECT place FROM suspects WHERE table_name = '{name}')) AND {}",
                is_not_due(name, key),
            );
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *db).await?;
        }
        sqlx::query!(
            "INSERT INTO read_models SELECT unnest($1::text[]), $2
             ON CONFLICT (name) DO UPDATE SET version = excluded.version",
            &tables::names() as _,
            VERSION
        )
        .execute(db)
        .await?;
        Ok(())
    }
}

fn is_not_due(name: &str, key: &str) -> String {
    format!(
        "NOT EXISTS (SELECT FROM due_keys WHERE table_name = '{name}' AND key = ROW({key})::text)"
    )
}

async fn put(db: &mut PgConnection, table: &Table, rows: &[Value]) -> Result<()> {
    let Table { name, key, .. } = table;
    let values = table.values.join(", ");
    let sql = format!(
        "WITH due AS (SELECT * FROM {due_rows}),
         noted AS (INSERT INTO due_keys SELECT '{name}', ROW({key})::text FROM due)
         INSERT INTO read.{name} AS held ({key}, {values}) SELECT {key}, {values} FROM due
         ON CONFLICT ({key}) DO UPDATE SET ({values}) = {right} WHERE {held} IS DISTINCT FROM {right}",
        due_rows = table.due_rows(),
        held = table.values_of("held"),
        right = table.values_of("excluded"),
    );
    sqlx::query(AssertSqlSafe(sql)).bind(Json(rows)).execute(db).await.map(drop)
}
