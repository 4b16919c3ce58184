//! Reaching Postgres: the operator's own, or a private one that this process runs.

use std::time::Duration;

use anyhow::Result;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

mod account;
mod address;
mod binaries;
mod fetch;
mod heartbeat;
mod jobs;
mod migrations;
mod pooler;
mod private;
mod programs;
mod saved_copy;
mod timeouts;

pub use account::is_root;
pub use address::{options_of, place};
pub use binaries::NoPrograms;
pub use heartbeat::Heartbeat;
pub use jobs::{Job, begin};
pub use migrations::{
    MIGRATIONS, is_migrated, latest_migration, migrate, migrate_to, require_migrated,
};
pub use pooler::can_listen;
pub use private::{Private, running_in};
pub use timeouts::{Lease, in_time};

/// Checks that Postgres can be reached, and gives a pool of up to `size` connections.
pub async fn connect(options: PgConnectOptions, size: u32) -> Result<PgPool> {
    reach(&options).await?;
    Ok(pool(options, size))
}

/// A pool of up to `size` connections, which are opened only when they are needed.
pub fn pool(options: PgConnectOptions, size: u32) -> PgPool {
    let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(Duration::from_secs(5));
    pool.connect_lazy_with(options.disable_statement_logging())
}

/// Checks that Almanac can work with what answers at `options`. It connects directly, because a pool
/// would retry a refused connection and report only a time-out.
pub async fn reach(options: &PgConnectOptions) -> Result<()> {
    let options = options.clone().disable_statement_logging();
    let check = async {
        let mut connection = options.connect().await?;
        pooler::require_prepared_statements(&mut connection, &options).await?;
        anyhow::Ok(connection.close().await?)
    };
    let checked = tokio::time::timeout(Duration::from_secs(10), check).await;
    checked.map_err(Into::into).flatten().map_err(|error| {
        let remedy = address::remedy(&error, &options);
        error.context(format!("could not connect to Postgres at {}; {remedy}", place(&options)))
    })
}

/// Whether a failure to `reach` may pass by itself. A wrong password or certificate will not.
pub fn is_outage(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(sqlx::Error::Database(refusal)) => {
            // Postgres's error class 53 is a lack of resources, and 57 covers starting and stopping.
            let code = refusal.code().unwrap_or_default();
            code.starts_with("53") || code.starts_with("57") || pooler::has_no_server(&**refusal)
        }
        Some(sqlx::Error::Io(failure)) => failure.kind() != std::io::ErrorKind::InvalidData,
        Some(_) => false,
        None => error.is::<tokio::time::error::Elapsed>(),
    }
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
