//! Reaching Postgres: the operator's own, or a private one that this process runs.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

mod account;
mod binaries;
mod fetch;
mod private;

pub use account::is_root;
pub use private::{Private, running_in};

pub static MIGRATIONS: Migrator = sqlx::migrate!("../migrations");

/// A pool of up to `size` connections, once one has been seen to work.
pub async fn connect(options: PgConnectOptions, size: u32) -> Result<PgPool> {
    reach(&options).await?;
    Ok(pool(options, size))
}

pub fn pool(options: PgConnectOptions, size: u32) -> PgPool {
    let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(Duration::from_secs(5));
    pool.connect_lazy_with(options.disable_statement_logging())
}

/// Not through a pool, which would retry a refused connection and report only a time-out.
pub async fn reach(options: &PgConnectOptions) -> Result<()> {
    let first = tokio::time::timeout(Duration::from_secs(10), options.connect()).await;
    let failed =
        || format!("could not connect to Postgres at {}; check DATABASE_URL", place(options));
    Ok(first.with_context(failed)?.with_context(failed)?.close().await?)
}

pub fn place(options: &PgConnectOptions) -> String {
    options.get_socket().map_or_else(
        || format!("{}:{}", options.get_host(), options.get_port()),
        |it| it.display().to_string(),
    )
}

/// Whether a failure to `reach` may pass by itself. A wrong password or certificate will not.
pub fn is_outage(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        // Out of resources, or starting or stopping.
        Some(sqlx::Error::Database(it)) => {
            it.code().is_some_and(|code| code.starts_with("53") || code.starts_with("57"))
        }
        Some(sqlx::Error::Io(it)) => it.kind() != std::io::ErrorKind::InvalidData,
        Some(_) => false,
        None => true,
    }
}

/// With nothing to apply it only reads, so a node's role need not own the tables.
pub async fn migrate(pool: &PgPool) -> Result<()> {
    let encoding = sqlx::query_scalar!(r#"SELECT current_setting('server_encoding') AS "name!""#);
    let encoding = encoding.fetch_one(pool).await?;
    ensure!(encoding == "UTF8", "the database's encoding is {encoding}, and Almanac needs UTF8");
    if is_migrated(pool).await {
        return Ok(());
    }
    let remedy =
        "As its owner, run `almanac migrate` of the latest version, and then deploy/roles.sql";
    MIGRATIONS
        .run(pool)
        .await
        .map_err(|why| anyhow!("could not migrate the database: {why}. {remedy}"))
}

pub async fn is_migrated(pool: &PgPool) -> bool {
    let applied = sqlx::query_scalar::<_, Vec<u8>>(
        "SELECT checksum FROM _sqlx_migrations WHERE success ORDER BY version",
    );
    applied.fetch_all(pool).await.is_ok_and(|applied| {
        MIGRATIONS.iter().map(|it| &*it.checksum).eq(applied.iter().map(Vec::as_slice))
    })
}

/// What a caller may be told of a failed query: its cause, without addresses or data.
pub fn in_words(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(error) if error.code().is_some_and(|code| code == "53100") => {
            "Postgres's disk is full; try again once an operator has made room".into()
        }
        sqlx::Error::Database(error) => format!("Postgres answered: {}", error.message()),
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
            "Postgres cannot be reached; try again shortly".into()
        }
        _ => "Postgres gave an answer that Almanac could not use".into(),
    }
}
