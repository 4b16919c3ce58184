//! Cosmetic tie-ins: the queue that approvers work through, and the pictures that they approve.

use api::{Page, TieInFilter, TieInView, Uploaded};
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use events::Command;
use events::access::Permission;
use manifests::{Digest, Id};
use projections::tie_ins;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::clock;
use crate::http::{
    ApiError, Created, Db, NoContent, Paging, Params, Path, Result, Scope, Staff, Table, UpTo,
    Write,
};

pub mod artwork;

/// An uploaded file, which commits with its `artwork.uploaded`.
pub struct Picture(pub Bytes);

pub fn routes() -> Table {
    Table::default()
        .on("GET E/tie-ins", queue, "Lists tie-ins, with those in an open change first")
        .on("POST /v1/games/{game}/artwork", upload, "Keeps the picture in the body")
        .takes_a_file()
        .on("GET /v1/games/{game}/artwork/{hash}", picture, "A picture")
        .sends(200, &["image/*"])
        .on("DELETE /v1/games/{game}/artwork/{hash}", erase, "Erases a picture")
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    #[serde(flatten)]
    filter: TieInFilter,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists the tie-ins, with those in an open change first.
async fn queue(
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
async fn upload(
    Path(game): Path<Id>,
    UpTo(mut write): UpTo<{ artwork::LARGEST as u64 }>,
) -> Result<Created<Uploaded>> {
    write.authorise(|cx| cx.require_somewhere(Permission::Edit, &game)).await?;
    if artwork::media_type(&write.body).is_none() {
        return Err(ApiError::invalid(
            "",
            "this is not a PNG, JPEG, GIF or WebP picture; export it as one",
        ));
    }
    let hash = Digest::of(&write.body);
    let picture = Picture(write.body.clone());
    write.execute_with(Command::UploadArtwork { game, hash }, picture, |_| Some(())).await?;
    Ok(Created(Uploaded { hash }))
}

async fn picture(
    State(db): Db,
    staff: Staff,
    Path((game, hash)): Path<(Id, Digest)>,
) -> Result<Response> {
    staff.context().require(Permission::Read, Some(&game))?;
    let bytes = artwork::read(&db, &game, hash).await?;
    let bytes = bytes.ok_or_else(|| ApiError::not_found(format!("artwork {}", hash.short())))?;
    let headers = [
        (header::CONTENT_TYPE, artwork::media_type(&bytes).unwrap_or("application/octet-stream")),
        (header::CACHE_CONTROL, "private, max-age=3600"),
    ];
    Ok((headers, bytes).into_response())
}

async fn erase(Path((game, hash)): Path<(Id, Digest)>, write: Write) -> Result<NoContent> {
    write.execute(Command::EraseArtwork { game, hash }).await?;
    Ok(NoContent)
}
