//! The table of stores' reports and receipts.

use std::fs::File;
use std::io::{Seek, Write};
use std::pin::pin;

use events::DriveId;
use futures_util::{Stream, TryStreamExt, stream};
use manifests::Digest;
use sqlx::{PgConnection, PgPool};
use tokio::task::block_in_place;

use crate::http::Result;
use crate::http::files::next_part;

/// Stores a file. Call this before recording the event that names the file, so that a crash leaves
/// at worst a file that nothing names.
pub async fn keep(db: &PgPool, drive: &DriveId, hash: Digest, file: &mut File) -> Result<()> {
    let mut transaction = db.begin().await?;
    let drive = drive.to_string();
    let mut number = 0;
    file.rewind()?;
    while let Some(part) = next_part(file)? {
        sqlx::query!(
            "INSERT INTO drive_files VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            drive,
            &hash.0[..],
            number,
            &part[..]
        )
        .execute(&mut *transaction)
        .await?;
        number += 1;
    }
    Ok(transaction.commit().await?)
}

pub async fn exists(db: &PgPool, drive: &DriveId, hash: Digest) -> sqlx::Result<bool> {
    let query = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM drive_files WHERE drive = $1 AND hash = $2) AS "exists!""#,
        drive.to_string(),
        &hash.0[..]
    );
    query.fetch_one(db).await
}

/// Reads a stored file a part at a time, so that a slow download holds no connection.
pub fn parts(
    db: PgPool,
    drive: &DriveId,
    hash: Digest,
) -> impl Stream<Item = sqlx::Result<Vec<u8>>> + use<> {
    stream::try_unfold((db, drive.to_string(), 0), move |(db, drive, number)| async move {
        let query = sqlx::query_scalar!(
            "SELECT bytes FROM drive_files WHERE drive = $1 AND hash = $2 AND part = $3",
            drive,
            &hash.0[..],
            number
        );
        Ok(query.fetch_optional(&db).await?.map(|bytes| (bytes, (db, drive, number + 1))))
    })
}

/// A temporary copy of a stored file, or `None` if the file was erased.
pub async fn copy(db: &PgPool, drive: &DriveId, hash: Digest) -> Result<Option<File>> {
    let mut file = tempfile::tempfile()?;
    let mut parts = pin!(parts(db.clone(), drive, hash));
    while let Some(part) = parts.try_next().await? {
        block_in_place(|| file.write_all(&part))?;
    }
    let is_there = file.stream_position()? > 0;
    file.rewind()?;
    Ok(is_there.then_some(file))
}

pub async fn erase(db: &mut PgConnection, drive: &DriveId, hash: Digest) -> sqlx::Result<()> {
    sqlx::query!(
        "DELETE FROM drive_files WHERE drive = $1 AND hash = $2",
        drive.to_string(),
        &hash.0[..]
    )
    .execute(db)
    .await?;
    Ok(())
}
