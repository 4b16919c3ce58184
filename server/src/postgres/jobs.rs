//! Transactions whose length grows with the log.

use sqlx::{AssertSqlSafe, PgPool, Postgres, Result, Transaction};

/// Work that may take long. Its transaction is exempt from the database's time-outs, which are meant for requests.
#[derive(Clone, Copy)]
pub enum Job {
    /// Reads the database as it was at one moment.
    ReadOneMoment,
    /// Loads a backup.
    Load,
    Migrate,
    Rebuild,
}

/// Begins the transaction of `job`. A lock lets only one migration or rebuild run at a time, across all nodes.
pub async fn begin(pool: &PgPool, job: Job) -> Result<Transaction<'static, Postgres>> {
    let (isolation, lock) = match job {
        Job::ReadOneMoment => ("REPEATABLE READ READ ONLY", ""),
        Job::Load => ("READ COMMITTED", ""),
        Job::Migrate | Job::Rebuild => {
            ("READ COMMITTED", "SELECT pg_advisory_xact_lock(hashtext('almanac tables'))")
        }
    };
    // The idle limit frees the locks of a process that has frozen. `extra_float_digits` has floats
    // written in full, whatever the database's default.
    let script = format!(
        "BEGIN ISOLATION LEVEL {isolation};
         SET LOCAL statement_timeout = 0;
         SET LOCAL lock_timeout = 0;
         SET LOCAL idle_in_transaction_session_timeout = '10min';
         SET LOCAL extra_float_digits = 3;
         SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout';
         {lock}"
    );
    pool.begin_with(AssertSqlSafe(script)).await
}
