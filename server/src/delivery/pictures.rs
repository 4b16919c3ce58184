//! `GET E/pictures/{hash}`: the pictures that published content names, for games.

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use events::{ChangeId, EnvironmentId};
use manifests::answer::Recipient;
use manifests::time::Moment;
use manifests::{Digest, Id, Viewpoint};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Delivery, signed};
use crate::clock;
use crate::http::{
    ApiError, Asker, Db, Game, Own, Params, Path, Placement, Result, Table, require_own,
};
use crate::pictures::{self, KEPT_FOR_GOOD, ORIGINALS};

/// Sending this many bytes counts against a client's address as one more request.
const BYTES_OF_A_REQUEST: usize = 256 << 10;

pub fn routes() -> Table<Delivery> {
    Table::default()
        .on("GET E/pictures/{hash}", picture, "A picture that revealed content names")
        .placed(Placement::AnyOrigin)
        .reads("If-None-Match")
        .sends(200, &["image/*"])
        .sends(304, &[])
}

#[derive(Deserialize)]
struct PicturePath {
    game: Id,
    environment: Id,
    hash: Digest,
}

#[derive(Deserialize, JsonSchema)]
struct Setting {
    /// For staff and preview tokens: as it will be at this instant.
    at: Option<Moment>,
    /// For staff and preview tokens: as if this open change were published.
    change: Option<ChangeId>,
}

async fn picture(
    State(delivery): Own<Delivery>,
    State(db): Db,
    asker: Asker,
    Path(PicturePath { game, environment, hash }): Path<PicturePath>,
    Params(Setting { at, change }): Params<Setting>,
    headers: HeaderMap,
) -> Result<Response> {
    let id = EnvironmentId { game, name: environment };
    let (game, instant) = match asker {
        Asker::Game(game) => {
            require_own(&game.environment.id, &id)?;
            if at.is_some() || change.is_some() {
                return Err(ApiError::forbidden("at and change are for staff and preview tokens"));
            }
            (game, clock::now())
        }
        // Staff and test builds get what a game server would.
        Asker::Other(caller) => {
            let (environment, instant) = delivery.setting(&caller, &id, at, change).await?;
            let pin = Viewpoint::default();
            (Game { recipient: Recipient::Server, environment, pin, allowance: None }, instant)
        }
    };
    let Game { recipient, environment, pin, allowance } = game;
    // What is secret, what is only for staff and what was never uploaded all get this one answer.
    let absent = || ApiError::absent("there is no such picture");
    if !environment.view(instant).seen_from(pin).shows_picture(hash, recipient) {
        return Err(absent());
    }
    let etag = HeaderValue::try_from(format!("\"{hash}\"")).expect("hex is ASCII");
    let is_unchanged = signed::matches_etag(&headers, &etag);
    let etag = [(header::ETAG, etag)];
    if is_unchanged {
        let caching = [(header::CACHE_CONTROL, KEPT_FOR_GOOD)];
        return Ok((StatusCode::NOT_MODIFIED, etag, caching).into_response());
    }
    let state = delivery.log.state();
    let bytes = ORIGINALS.get(&db, &state, &id.game, hash).await?.ok_or_else(absent)?;
    if let Some(allowance) = allowance {
        allowance.charge(bytes.len() / BYTES_OF_A_REQUEST);
    }
    Ok((etag, pictures::respond(bytes, KEPT_FOR_GOOD)).into_response())
}
