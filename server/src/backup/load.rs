//! Loads a backup into an empty database.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use events::store;
use projections::State;
use sqlx::{PgConnection, PgPool};
use zip::ZipArchive;

use super::{FORMAT, LABEL_FILE, Label, TABLES};
use crate::log::keys::{self, Keys};
use crate::log::{history, rebuild};
use crate::postgres::{self, Job};

pub fn open(file: &Path) -> Result<(ZipArchive<File>, Label)> {
    let not_a_backup = "it is not a whole backup of Almanac";
    let mut zip = ZipArchive::new(File::open(file)?).context(not_a_backup)?;
    let label: Label = serde_json::from_str(&text_of(&mut zip, LABEL_FILE).context(not_a_backup)?)
        .context(not_a_backup)?;
    ensure!(
        label.format == FORMAT && postgres::MIGRATIONS.version_exists(label.migration),
        "a later version of Almanac made it; restore it with that one"
    );
    Ok((zip, label))
}

/// Loads the backup into a database with no log. The rows commit together, and only once their events
/// have given the root that the backup records.
pub async fn load(
    (mut zip, label): (ZipArchive<File>, Label),
    pool: &PgPool,
    keys: &Path,
) -> Result<Label> {
    if !postgres::is_migrated(pool).await {
        postgres::migrate_to(label.migration, pool).await.map_err(|why| {
            anyhow!("could not create the tables, which only the database's owner may: {why}")
        })?;
    }
    let mut db = postgres::begin(pool, Job::Load).await?;
    let size =
        sqlx::query_scalar!("SELECT size FROM log_head FOR UPDATE").fetch_one(&mut *db).await?;
    ensure!(
        size == 0,
        "the database already holds a log of {size} events, and a restore overwrites nothing. Name an empty one in \
         DATABASE_URL, or stop Almanac and move the folder `postgres` out of its data folder"
    );
    for table in TABLES {
        // A table that is newer than the backup is not in it.
        if let Ok(rows) = zip.by_name(&format!("tables/{table}")) {
            copy(&mut db, table, rows).await.with_context(|| format!("could not load {table}"))?;
        }
    }
    sqlx::query!("SELECT setval(pg_get_serial_sequence('webhook_deliveries', 'number'), max(number)) FROM webhook_deliveries")
        .fetch_one(&mut *db)
        .await?;
    let mut state = State::default();
    history::catch_up(&mut db, &mut state, label.size).await?;
    ensure!(state.tree.root() == label.root, "its events do not give the root that it records");
    put_keys(&mut zip, &state, keys)?;
    store::mark_restored(&mut db, &state.tree, state.epoch).await?;
    db.commit().await?;
    postgres::migrate(pool).await?;
    rebuild::always(pool).await?;
    Ok(label)
}

async fn copy(db: &mut PgConnection, table: &str, mut rows: impl Read) -> Result<()> {
    let mut copy = db.copy_in_raw(&format!("COPY {table} FROM STDIN")).await?;
    let mut buffer = vec![0; 1 << 20];
    while let length @ 1.. = rows.read(&mut buffer)? {
        copy.send(&buffer[..length]).await?;
    }
    copy.finish().await?;
    Ok(())
}

fn put_keys(zip: &mut ZipArchive<File>, state: &State, folder: &Path) -> Result<()> {
    let saved: Vec<_> = keys::file_names(state)
        .filter_map(|name| Some((text_of(zip, &format!("keys/{name}")).ok()?, name)))
        .collect();
    for (text, name) in &saved {
        let is_another =
            fs::read_to_string(folder.join(name)).is_ok_and(|there| there.trim() != text.trim());
        ensure!(
            !is_another,
            "{} holds the keys of another log; name an empty folder with --keys",
            folder.display()
        );
    }
    saved.iter().try_for_each(|(text, name)| keys::keep(folder, name, text))?;
    Keys::of_log(state, folder, true).map(drop)
}

fn text_of(zip: &mut ZipArchive<File>, name: &str) -> Result<String> {
    Ok(io::read_to_string(zip.by_name(name)?.take(4096))?)
}
