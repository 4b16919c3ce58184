use api::{Page, TieInFilter, TieInView, Uploaded};
use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use events::Command;
use events::access::Permission;
use manifests::{Digest, Id};
use projections::tie_ins;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::artwork;
use crate::clock;
use crate::http::{ApiError, App, Paging, Params, Path, Result, Scope, Staff, UpTo, Write};
use crate::writer::Unlogged;

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[serde(flatten)]
    filter: TieInFilter,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists the tie-ins, with those in an open change first.
pub async fn queue(
    scope: Scope,
    Params(Search { filter, paging }): Params<Search>,
) -> Result<Json<Page<TieInView>>> {
    paging
        .page_by_place(tie_ins::queue(
            &scope.staff.state,
            &scope.environment,
            &filter,
            clock::now(),
        ))
        .map(Json)
}

/// Keeps a picture for a game's tie-ins. The same file again changes nothing.
pub async fn upload(
    Path(game): Path<Id>,
    UpTo(mut write): UpTo<{ artwork::LARGEST as u64 }>,
) -> Result<(StatusCode, Json<Uploaded>)> {
    write.admit(|cx| cx.require_somewhere(Permission::Edit, &game)).await?;
    if artwork::media_type(&write.body).is_none() {
        return Err(ApiError::invalid(
            "",
            "this is not a PNG, JPEG, GIF or WebP picture; export it as one",
        ));
    }
    let hash = Digest::of(&write.body);
    let order = write.order(Command::UploadArtwork { game, hash }, |_| Value::Null);
    write.node.writer.execute(order.with(Unlogged::Picture(write.body.clone()))).await?;
    Ok((StatusCode::CREATED, Json(Uploaded { hash })))
}

pub async fn picture(
    State(node): App,
    staff: Staff,
    Path((game, hash)): Path<(Id, Digest)>,
) -> Result<Response> {
    staff.context().require(Permission::Read, Some(&game))?;
    let bytes = artwork::read(&node.pool, &game, hash).await?;
    let bytes = bytes.ok_or_else(|| ApiError::not_found(format!("artwork {}", hash.short())))?;
    let headers = [
        (header::CONTENT_TYPE, artwork::media_type(&bytes).unwrap_or("application/octet-stream")),
        (header::CACHE_CONTROL, "private, max-age=3600"),
    ];
    Ok((headers, bytes).into_response())
}

pub async fn erase(Path((game, hash)): Path<(Id, Digest)>, write: Write) -> Result<StatusCode> {
    write.execute(Command::EraseArtwork { game, hash }, |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}
