//! Reaching Postgres: the operator's own, or a private one that this process runs.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

mod account;
mod binaries;
mod fetch;
mod private;

pub use account::is_root;
pub use private::{Private, running_in};

/// A pool of up to `size` connections, once one has been seen to work.
pub async fn connect(options: PgConnectOptions, size: u32) -> Result<PgPool> {
    // Not through the pool, which would retry a refused connection and report only a time-out.
    let first = tokio::time::timeout(Duration::from_secs(20), options.connect()).await;
    let place = match options.get_socket() {
        Some(socket) => socket.display().to_string(),
        None => format!("{}:{}", options.get_host(), options.get_port()),
    };
    let failed = || format!("could not connect to Postgres at {place}; check DATABASE_URL");
    first.with_context(failed)?.with_context(failed)?.close().await?;
    let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(Duration::from_secs(5));
    Ok(pool.connect_lazy_with(options.disable_statement_logging()))
}

pub async fn migrate(pool: &PgPool) -> Result<()> {
    let encoding = sqlx::query_scalar!(r#"SELECT current_setting('server_encoding') AS "name!""#);
    let encoding = encoding.fetch_one(pool).await?;
    ensure!(encoding == "UTF8", "the database's encoding is {encoding}, and Almanac needs UTF8");
    sqlx::migrate!("../migrations").run(pool).await.context("could not migrate the database")
}

/// What a caller may be told of a failed query: its cause, without addresses or data.
pub fn in_words(error: &sqlx::Error) -> String {
    match error {
        sqlx::Error::Database(error) => format!("Postgres answered: {}", error.message()),
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
            "Postgres cannot be reached; try again shortly".into()
        }
        _ => "Postgres gave an answer that Almanac could not use".into(),
    }
}
