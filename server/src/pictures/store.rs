//! The table of uploaded pictures.

use manifests::{Digest, Id};
use sqlx::{PgConnection, PgPool, Result};
use tokio::task::block_in_place;

pub const LARGEST: usize = 10 << 20;

/// A picture's media type by its first bytes, whatever the uploader called it. SVG is left out,
/// since it can hold scripts.
pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

pub async fn keep(db: &mut PgConnection, game: &Id, hash: Digest, bytes: &[u8]) -> Result<()> {
    sqlx::query!("INSERT INTO artwork VALUES ($1, $2, $3)", game.as_str(), &hash.0[..], bytes)
        .execute(db)
        .await?;
    Ok(())
}

/// A row that has been altered is not what was approved, and so is not found.
pub async fn read(db: &PgPool, game: &Id, hash: Digest) -> Result<Option<Vec<u8>>> {
    let row = sqlx::query_scalar!(
        "SELECT bytes FROM artwork WHERE game = $1 AND hash = $2",
        game.as_str(),
        &hash.0[..]
    );
    Ok(row.fetch_optional(db).await?.filter(|bytes| block_in_place(|| Digest::of(bytes)) == hash))
}

pub async fn erase(db: &mut PgConnection, game: &Id, hash: Digest) -> Result<()> {
    sqlx::query!("DELETE FROM artwork WHERE game = $1 AND hash = $2", game.as_str(), &hash.0[..])
        .execute(db)
        .await?;
    Ok(())
}
