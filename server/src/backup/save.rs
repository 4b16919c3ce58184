//! Writes a backup.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use events::store;
use futures_util::TryStreamExt;
use projections::State;
use sqlx::PgPool;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{FORMAT, LABEL_FILE, Label, TABLES};
use crate::log::history;
use crate::log::keys::{self, Keys};
use crate::postgres::{self, Job};

/// Saves the database as it is at one moment, without blocking writes. The log is folded first, so
/// that a damaged log is not saved as sound.
pub async fn save(pool: &PgPool, keys: &Path, to: &File) -> Result<Label> {
    ensure!(
        postgres::is_migrated(pool).await,
        "the database is not at this version of Almanac; back it up with the version that runs on it"
    );
    let mut db = postgres::begin(pool, Job::ReadOneMoment).await?;
    let head = store::head(&mut *db).await?;
    let mut state = State::default();
    history::reach(&mut db, &mut state, &head).await?;
    let missing = Keys::of_log(&state, keys, true)?.missing(&state);
    ensure!(missing == 0, "{} lacks a snapshot key that is in use", keys.display());

    let migration = postgres::latest_migration();
    let label =
        Label { format: FORMAT, migration, time: head.clock, size: head.size, root: head.root };
    let mut zip = ZipWriter::new(to);
    let options = SimpleFileOptions::default().large_file(true).unix_permissions(0o600);
    zip.start_file(LABEL_FILE, options)?;
    serde_json::to_writer_pretty(&mut zip, &label)?;
    for name in keys::file_names(&state).filter(|name| keys.join(name).exists()) {
        zip.start_file(format!("keys/{name}"), options)?;
        zip.write_all(&fs::read(keys.join(name))?)?;
    }
    for table in TABLES {
        zip.start_file(format!("tables/{table}"), options)?;
        let mut rows = db
            .copy_out_raw(&format!("COPY {table} TO STDOUT"))
            .await
            .with_context(|| format!("could not read {table}"))?;
        while let Some(bytes) = rows.try_next().await? {
            zip.write_all(&bytes)?;
        }
    }
    zip.finish()?.sync_all()?;
    Ok(label)
}
