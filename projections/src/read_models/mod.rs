//! Postgres tables for history, lists and search. They are written in the append's transaction, so
//! a user always reads their own write, and can be dropped and rebuilt from the log.

use sqlx::{PgConnection, Result};

mod comparison;
mod index;
mod proofs;
mod queries;
mod rows;

pub use comparison::Comparison;
pub use proofs::roots;
pub use queries::*;
pub use rows::Rows;

const VERSION: &str = "3";

/// Whether the tables are all there, as this build writes them.
pub async fn are_current(db: &mut PgConnection) -> Result<bool> {
    sqlx::query_scalar!(
        r#"SELECT coalesce(obj_description(to_regnamespace('read'), 'pg_namespace') = $1, false)
                  AND bool_and(to_regclass('read.' || name) IS NOT NULL) AS "current!"
           FROM unnest(ARRAY['changes', 'releases', 'manifest_versions', 'audit_index', 'subtrees']) AS name"#,
        VERSION
    )
    .fetch_one(db)
    .await
}

/// Replaces the tables with empty ones. The caller holds the log's head, and refills them before
/// it commits.
pub async fn recreate(db: &mut PgConnection) -> Result<()> {
    let script = format!("{}COMMENT ON SCHEMA read IS '{VERSION}'", include_str!("schema.sql"));
    sqlx::raw_sql(sqlx::AssertSqlSafe(script)).execute(db).await?;
    Ok(())
}
