//! Time-outs for a Postgres that has stopped answering. A hung server keeps its connections open, so
//! a query would otherwise wait for ever.

use std::io::ErrorKind;
use std::ops::{Deref, DerefMut};
use std::pin::pin;
use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, PgPool, Postgres, Result};

/// A little longer than Postgres lets a writer wait for the lock on the log's head.
const LONGEST_ANSWER_SECONDS: u32 = 20;

/// The outcome of `query`, or a time-out error if Postgres takes longer than any query should.
pub async fn in_time<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    within(LONGEST_ANSWER_SECONDS, query)
        .await
        .unwrap_or(Err(sqlx::Error::Io(ErrorKind::TimedOut.into())))
}

/// The outcome of `work`, or `None` after `seconds`. They are counted one by one, so that a long pause
/// of this process counts as one second, and is not blamed on Postgres.
pub(super) async fn within<T>(seconds: u32, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    for _ in 0..seconds {
        if let Ok(outcome) = tokio::time::timeout(Duration::from_secs(1), &mut work).await {
            return Some(outcome);
        }
    }
    None
}

/// A pooled connection that is closed when dropped, unless `give_back` is called. If it went back with
/// an abandoned query, the pool would wait for the answer, and be one connection short until then.
pub struct Lease {
    connection: Option<PoolConnection<Postgres>>,
}

impl Lease {
    pub async fn of(pool: &PgPool) -> Result<Self> {
        Ok(Self { connection: Some(pool.acquire().await?) })
    }

    pub fn give_back(mut self) {
        self.connection.take();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        drop(self.connection.take().map(PoolConnection::detach));
    }
}

impl Deref for Lease {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        self.connection.as_ref().expect("only the end of a lease empties it")
    }
}

impl DerefMut for Lease {
    fn deref_mut(&mut self) -> &mut PgConnection {
        self.connection.as_mut().expect("only the end of a lease empties it")
    }
}
