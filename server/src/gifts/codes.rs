//! Staff keep a code and read it back. Neither is a command, so the writer stores nothing of it.

use std::slice;

use api::{CodeView, NewCode};
use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use events::access::Permission;
use manifests::kinds::{Code, CodeId};
use manifests::{Digest, Id, Invalid};
use sqlx::PgPool;

use super::{read_without_quoting, store};
use crate::http::{ApiError, Created, Db, Path, RawBody, Result, Staff, Table};
use crate::secret::random_bytes;

pub fn routes() -> Table {
    Table::default()
        .on("POST /v1/games/{game}/codes", keep, "Keeps or generates a code, and gives its id")
        .takes::<NewCode>()
        .reads("Idempotency-Key")
        .on("GET /v1/games/{game}/codes/{id}", read, "The code that has this id")
}

/// A code that the game has already keeps its id, so sending one again changes nothing.
async fn keep(
    State(db): Db,
    staff: Staff,
    Path(game): Path<Id>,
    headers: HeaderMap,
    RawBody(body): RawBody<4096>,
) -> Result<Created<CodeView>> {
    staff.context().require_somewhere(Permission::Edit, &game)?;
    let NewCode { code } = read_without_quoting(&body)?;
    let kept = match code {
        Some(typed) => {
            let code: Code =
                typed.parse().map_err(|Invalid(why)| ApiError::invalid("/code", why))?;
            match store::keep(&db, &game, slice::from_ref(&code)).await?.remove(code.key()) {
                Some(id) => view(&db, &game, id).await?,
                None => None,
            }
        }
        None => store::generate(&db, &game, request_of(&staff, &headers)).await?,
    };
    kept.map(Created).ok_or_else(|| ApiError::unavailable("the code was not kept; try again"))
}

/// What is the same in a request to generate a code and in its repeats.
fn request_of(staff: &Staff, headers: &HeaderMap) -> Digest {
    match headers.get("idempotency-key") {
        Some(key) => Digest::of([format!("{} ", staff.user).as_bytes(), key.as_bytes()].concat()),
        None => Digest::of(random_bytes()),
    }
}

async fn read(
    State(db): Db,
    staff: Staff,
    Path((game, id)): Path<(Id, String)>,
) -> Result<Json<CodeView>> {
    let may = |permission| staff.context().require_somewhere(permission, &game);
    may(Permission::Review).or_else(|_| may(Permission::Edit))?;
    let absent = || ApiError::absent("this game has no code with that id");
    let id: CodeId = id.parse().map_err(|_| absent())?;
    view(&db, &game, id).await?.map(Json).ok_or_else(absent)
}

async fn view(db: &PgPool, game: &Id, id: CodeId) -> Result<Option<CodeView>> {
    let code = store::read(db, game, &[id]).await?.remove(&id);
    Ok(code.map(|code| CodeView { id, code: code.shown().into() }))
}
