//! Lets a stop on any node overtake a large write.
//!
//! The transaction of a stop takes an advisory lock before it queues for the head. A large write looks
//! for that lock between its statements, and if it is there, rolls back and starts again.

use events::store::{self, Head};
use sqlx::{Connection, PgConnection, Postgres, Result, Transaction};

/// The key of the advisory lock, which spells "stop".
const KEY: i64 = 0x7374_6f70;

/// As [`store::lock`], and asks whoever holds the head to give it up.
pub async fn claim(db: &mut PgConnection) -> Result<(Transaction<'_, Postgres>, Head)> {
    let mut transaction = db.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
    sqlx::query("SELECT pg_advisory_xact_lock_shared($1)")
        .bind(KEY)
        .execute(&mut *transaction)
        .await?;
    let head = store::lock_late(&mut transaction).await?;
    Ok((transaction, head))
}

pub async fn is_claimed(db: &mut PgConnection) -> Result<bool> {
    let claimed = sqlx::query_scalar(
        "SELECT EXISTS (
             SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
             WHERE locktype = 'advisory' AND classid = 0 AND objid::bigint = $1 AND datname = current_database()
         )",
    );
    claimed.bind(KEY).fetch_one(db).await
}
