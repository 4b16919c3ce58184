//! Postgres tables for history, lists and search. They are written in the append's transaction, so
//! a user always reads their own write, and can be rebuilt from the log.

use sqlx::{PgConnection, Result};

mod comparison;
mod contents;
mod index;
mod proofs;
mod queries;
mod repair;
mod rows;
mod tables;

pub use comparison::Comparison;
pub use proofs::roots;
pub use queries::*;
pub use repair::{Repair, foreign_tables};
pub use rows::Rows;

const VERSION: &str = "6";

/// Whether the tables are all there, as this build writes them.
pub async fn are_current(db: &mut PgConnection) -> Result<bool> {
    sqlx::query_scalar!(
        r#"SELECT count(*) = cardinality($1::text[]) AS "current!" FROM read_models
           WHERE name = ANY($1) AND version = $2 AND to_regclass('read.' || name) IS NOT NULL"#,
        &tables::names() as _,
        VERSION
    )
    .fetch_one(db)
    .await
}
