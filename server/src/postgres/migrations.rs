//! Brings a database's tables up to this version.

use anyhow::{Result, anyhow, ensure};
use sqlx::PgPool;
use sqlx::migrate::Migrator;

use super::{Job, begin};

pub static MIGRATIONS: Migrator = sqlx::migrate!("../migrations");

const REMEDY: &str =
    "As its owner, run `almanac migrate` of the latest version, and then deploy/roles.sql";

pub fn latest_migration() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or_default()
}

/// Applies the migrations that are missing. If none is, this only reads, so a node's role need not own the tables.
pub async fn migrate(pool: &PgPool) -> Result<()> {
    let encoding = sqlx::query_scalar!(r#"SELECT current_setting('server_encoding') AS "name!""#);
    let encoding = encoding.fetch_one(pool).await?;
    ensure!(encoding == "UTF8", "the database's encoding is {encoding}, and Almanac needs UTF8");
    if is_migrated(pool).await {
        return Ok(());
    }
    let migrated = migrate_to(latest_migration(), pool).await;
    migrated.map_err(|why| anyhow!("could not migrate the database: {why}. {REMEDY}"))
}

pub async fn migrate_to(version: i64, pool: &PgPool) -> Result<()> {
    let mut migrator = Migrator::with_migrations(MIGRATIONS.iter().cloned().collect());
    // sqlx's own lock belongs to a session, which a pooler may hand to another client with the lock held.
    migrator.set_locking(false);
    let mut transaction = begin(pool, Job::Migrate).await?;
    migrator.run_direct(Some(version), &mut *transaction, false).await?;
    Ok(transaction.commit().await?)
}

pub async fn require_migrated(pool: &PgPool) -> Result<()> {
    ensure!(is_migrated(pool).await, "the database is not at this version of Almanac. {REMEDY}");
    Ok(())
}

pub async fn is_migrated(pool: &PgPool) -> bool {
    let applied = sqlx::query_scalar::<_, Vec<u8>>(
        "SELECT checksum FROM _sqlx_migrations WHERE success ORDER BY version",
    );
    applied.fetch_all(pool).await.is_ok_and(|applied| {
        MIGRATIONS
            .iter()
            .map(|migration| &*migration.checksum)
            .eq(applied.iter().map(Vec::as_slice))
    })
}
