//! Finds out whether a pooler such as PgBouncer stands in front of Postgres, and what it can do. A pooler
//! does not announce itself, so these checks go by how it behaves.

use anyhow::{Result, ensure};
use sqlx::error::DatabaseError;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection, Row};

/// A pooler that shares sessions must carry each client's prepared statements from one to another.
pub async fn require_prepared_statements(
    connection: &mut PgConnection,
    options: &PgConnectOptions,
) -> Result<()> {
    ensure!(
        !shares_sessions(connection, options).await? || renames_statements(connection).await?,
        "a pooler there shares sessions between transactions, and does not carry prepared \
         statements over. In PgBouncer 1.21 or later, set max_prepared_statements = 200. In an \
         earlier one, set pool_mode = session"
    );
    Ok(())
}

/// Whether `LISTEN` would hear anything. A replica refuses it, and a shared session passes nothing on.
pub async fn can_listen(options: &PgConnectOptions) -> sqlx::Result<bool> {
    let mut connection = options.connect().await?;
    let is_replica = ask(&mut connection, "SELECT pg_is_in_recovery()").await? == "t";
    let can_listen = !is_replica && !shares_sessions(&mut connection, options).await?;
    connection.close().await?;
    Ok(can_listen)
}

/// Whether `refusal` is PgBouncer saying that it cannot reach Postgres. PgBouncer has one code for all
/// its errors, so only the message tells.
pub fn has_no_server(refusal: &dyn DatabaseError) -> bool {
    let message = refusal.message();
    let causes = [
        "server_login_retry",
        "cannot connect",
        "_timeout",
        "server conn crashed",
        "no more connections",
    ];
    refusal.code().is_some_and(|code| code == "08P01")
        && causes.iter().any(|cause| message.contains(cause))
}

/// Whether clients share Postgres's sessions between transactions. While a second client holds a
/// transaction open, such a pooler gives it the first client's session, or moves the first client to
/// another. A pooler that deals sessions round robin can take a few rounds to show this.
async fn shares_sessions(
    first: &mut PgConnection,
    options: &PgConnectOptions,
) -> sqlx::Result<bool> {
    const SESSION: &str = "SELECT pg_backend_pid()";
    let mut second = options.connect().await?;
    let session = ask(first, SESSION).await?;
    let mut is_shared = false;
    for _ in 0..3 {
        let mut holder = second.begin().await?;
        is_shared = is_shared
            || ask(&mut holder, SESSION).await? == session
            || ask(first, SESSION).await? != session;
        holder.commit().await?;
    }
    second.close().await?;
    Ok(is_shared)
}

/// A pooler that carries statements over gives them names of its own, since clients' names clash.
async fn renames_statements(connection: &mut PgConnection) -> sqlx::Result<bool> {
    const DUPLICATE_STATEMENT: &str = "42P05";
    const PROBE: &str =
        "SELECT NOT EXISTS (SELECT FROM pg_prepared_statements WHERE name LIKE 'sqlx%')";
    let mut transaction = connection.begin().await?;
    let renames = match sqlx::query_scalar(PROBE).fetch_one(&mut *transaction).await {
        Err(sqlx::Error::Database(clash))
            if clash.code().is_some_and(|code| code == DUPLICATE_STATEMENT) =>
        {
            false
        }
        other => other?,
    };
    transaction.clear_cached_statements().await?;
    transaction.rollback().await?;
    Ok(renames)
}

/// The one value that `sql` selects, as text. No prepared statement is used, since a pooler may lose it.
async fn ask(connection: &mut PgConnection, sql: &'static str) -> sqlx::Result<String> {
    sqlx::raw_sql(sql).fetch_one(connection).await?.try_get_unchecked(0)
}
