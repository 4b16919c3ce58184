//! The table of codes. They belong to the game, so a gift keeps its codes when it is promoted. A row is
//! never altered or deleted, so an id that was reviewed always stands for the same code.

use std::collections::HashMap;

use api::CodeView;
use manifests::kinds::{Code, CodeId};
use manifests::{Digest, Id};
use sqlx::{PgPool, Result};

use crate::secret::random_bytes;

/// The ids of those of `codes` that the game has, by their keys.
pub async fn ids_of(db: &PgPool, game: &Id, codes: &[Code]) -> Result<HashMap<String, CodeId>> {
    let keys: Vec<String> = codes.iter().map(|code| code.key().into()).collect();
    let rows = sqlx::query!(
        "SELECT key, id FROM codes WHERE game = $1 AND key = ANY($2)",
        game.as_str(),
        &keys
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows.filter_map(|row| Some((row.key, row.id.parse().ok()?))).collect())
}

/// Those of `ids` that the game has.
pub async fn read(db: &PgPool, game: &Id, ids: &[CodeId]) -> Result<HashMap<CodeId, Code>> {
    let ids: Vec<String> = ids.iter().map(CodeId::to_string).collect();
    let rows = sqlx::query!(
        "SELECT id, shown FROM codes WHERE game = $1 AND id = ANY($2)",
        game.as_str(),
        &ids
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows.filter_map(|row| row.id.parse().ok().zip(row.shown.parse().ok())).collect())
}

/// Keeps those of `codes` that are new, and gives the ids of all, by their keys.
pub async fn keep(db: &PgPool, game: &Id, codes: &[Code]) -> Result<HashMap<String, CodeId>> {
    let fresh: Vec<_> = codes.iter().map(|code| (CodeId(random()), code)).collect();
    insert(db, game, &fresh, None).await?;
    ids_of(db, game, codes).await
}

/// Keeps a new random code, unless `request` has made one already, which is then given instead.
pub async fn generate(db: &PgPool, game: &Id, request: Digest) -> Result<Option<CodeView>> {
    let code = Code::generated(random());
    insert(db, game, &[(CodeId(random()), &code)], Some(request)).await?;
    let row = sqlx::query!(
        "SELECT id, shown FROM codes WHERE game = $1 AND request = $2",
        game.as_str(),
        &request.0[..]
    );
    let row = row.fetch_optional(db).await?;
    Ok(row.and_then(|row| Some(CodeView { id: row.id.parse().ok()?, code: row.shown })))
}

/// A conflict must be no error, since Postgres would write the code into its own log. The rows go in
/// the order of their keys, so that two imports at once cannot deadlock.
pub async fn insert(
    db: &PgPool,
    game: &Id,
    codes: &[(CodeId, &Code)],
    request: Option<Digest>,
) -> Result<()> {
    let ids: Vec<String> = codes.iter().map(|(id, _)| id.to_string()).collect();
    let keys: Vec<String> = codes.iter().map(|(_, code)| code.key().into()).collect();
    let shown: Vec<String> = codes.iter().map(|(_, code)| code.shown().into()).collect();
    sqlx::query!(
        "INSERT INTO codes
         SELECT $1, id, key, shown, $5::bytea FROM unnest($2::text[], $3::text[], $4::text[]) AS fresh (id, key, shown)
         ORDER BY key ON CONFLICT DO NOTHING",
        game.as_str(),
        &ids,
        &keys,
        &shown,
        request.as_ref().map(|request| &request.0[..])
    )
    .execute(db)
    .await?;
    Ok(())
}

fn random() -> u128 {
    random_bytes().into_iter().take(16).fold(0, |number, byte| (number << 8) | u128::from(byte))
}
