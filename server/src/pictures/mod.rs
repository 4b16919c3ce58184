//! Uploaded pictures: those that players see, and tie-ins' artwork. These routes are for staff. Games
//! fetch pictures from `delivery`, and the public page has a route of its own.

use api::Uploaded;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use events::Command;
use events::access::Permission;
use manifests::{Digest, Id};

use crate::http::{ApiError, Created, Db, NoContent, Path, Result, Staff, Table, UpTo, Write};

mod reduction;
mod shelves;
pub mod store;

pub use shelves::{BANNERS, ORIGINALS};

/// A hash always names the same bytes, so whoever has been let in may keep them for good.
pub const KEPT_FOR_GOOD: &str = "private, max-age=31536000, immutable";

/// Staff's browsers soon lose a picture that is erased.
const KEPT_AN_HOUR: &str = "private, max-age=3600";

/// An uploaded file, which commits with its `artwork.uploaded`.
pub struct Picture(pub Bytes);

pub fn routes() -> Table {
    Table::default()
        .on("POST /v1/games/{game}/artwork", upload, "Keeps the picture in the body")
        .takes_a_file()
        .on("GET /v1/games/{game}/artwork/{hash}", original, "A picture")
        .sends(200, &["image/*"])
        .on("GET /v1/games/{game}/artwork/{hash}/thumbnail", thumbnail, "A small copy of a picture")
        .sends(200, &["image/*"])
        .on("GET /v1/games/{game}/artwork/{hash}/preview", preview, "A copy that fits a page")
        .sends(200, &["image/*"])
        .on("DELETE /v1/games/{game}/artwork/{hash}", erase, "Erases a picture")
}

/// A picture as an answer, with this `Cache-Control`.
pub fn respond(bytes: Bytes, caching: &'static str) -> Response {
    let media_type = store::media_type(&bytes).unwrap_or("application/octet-stream");
    ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, caching)], bytes).into_response()
}

/// Keeps a picture for all of a game's environments. The same file again changes nothing.
async fn upload(
    Path(game): Path<Id>,
    UpTo(mut write): UpTo<{ store::LARGEST as u64 }>,
) -> Result<Created<Uploaded>> {
    write.authorise(|cx| cx.require_somewhere(Permission::Edit, &game)).await?;
    if store::media_type(&write.body).is_none() {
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

async fn original(
    State(db): Db,
    staff: Staff,
    Path((game, hash)): Path<(Id, Digest)>,
) -> Result<Response> {
    staff.context().require(Permission::Read, Some(&game))?;
    let bytes = store::read(&db, &game, hash).await?.ok_or_else(|| absent(hash))?;
    Ok(respond(bytes.into(), KEPT_AN_HOUR))
}

async fn thumbnail(
    State(db): Db,
    staff: Staff,
    Path((game, hash)): Path<(Id, Digest)>,
) -> Result<Response> {
    staff.context().require(Permission::Read, Some(&game))?;
    let bytes = shelves::THUMBNAILS.get(&db, &staff.state, &game, hash).await?;
    Ok(respond(bytes.ok_or_else(|| absent(hash))?, KEPT_FOR_GOOD))
}

async fn preview(
    State(db): Db,
    staff: Staff,
    Path((game, hash)): Path<(Id, Digest)>,
) -> Result<Response> {
    staff.context().require(Permission::Read, Some(&game))?;
    let bytes = shelves::PREVIEWS.get(&db, &staff.state, &game, hash).await?;
    Ok(respond(bytes.ok_or_else(|| absent(hash))?, KEPT_AN_HOUR))
}

async fn erase(Path((game, hash)): Path<(Id, Digest)>, write: Write) -> Result<NoContent> {
    write.execute(Command::EraseArtwork { game, hash }).await?;
    Ok(NoContent)
}

fn absent(hash: Digest) -> ApiError {
    ApiError::not_found(format!("artwork {}", hash.short()))
}
