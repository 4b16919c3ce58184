//! `GET E/snapshot`.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{RawQuery, Request, State};
use axum::http::header::{ACCEPT_ENCODING, AUTHORIZATION, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::response::{IntoResponse, Response};
use decisions::Refusal;
use events::event::Bearer;
use futures_util::future::BoxFuture;
use manifests::Viewpoint;
use manifests::snapshot::{LONGEST_WAIT, Snapshot};
use manifests::time::Instant;
use schemars::JsonSchema;
use serde::Deserialize;

use super::feed::Feed;
use super::prepared::{Prepared, Version};
use super::preview::Preview;
use super::{Delivery, require_known_audience};
use crate::clock;
use crate::http::{
    ApiError, Caller, Db, EnvironmentPath, Own, Params, Path, Placement, Result, RouteState, Table,
    presented_token,
};

pub fn routes() -> Table<Delivery> {
    Table::default()
        .on("GET E/snapshot", poll, "The signed snapshot, or for staff, an unsigned preview")
        .placed(Placement::Poll)
        .asks::<Poll>()
        .reads("If-None-Match")
        .reads("Almanac-Server")
        .gives::<Snapshot>(200)
        .sends(304, &[])
}

#[derive(Default, Deserialize, JsonSchema)]
struct Poll {
    #[serde(flatten)]
    viewpoint: Viewpoint,
    /// Seconds for which to hold the answer while it would be 304.
    #[schemars(range(max = LONGEST_WAIT))]
    wait: Option<u64>,
    #[serde(flatten)]
    preview: Preview,
}

pub enum Shortcut {
    Answer(Response),
    Wait(BoxFuture<'static, Response>),
}

/// Takes a game server's poll whose snapshot is ready, with no routing. Whatever is unusual or wrong is left to `poll`,
/// which would give the same answer to the rest.
pub fn shortcut<B>(
    RouteState { common, feature: delivery }: &RouteState<Delivery>,
    request: &Request<B>,
) -> Option<Shortcut> {
    let uri = request.uri();
    let headers = request.headers();
    let names = uri
        .path()
        .strip_suffix("/snapshot")?
        .strip_prefix("/v1/games/")?
        .split_once("/environments/")?;
    let state = delivery.log.state();
    let now = clock::now();
    let token = state.tokens.get(&presented_token(headers).ok()??)?;
    let Bearer::Server(id) = &token.bearer else { return None };
    let is_authorised = request.method() == Method::GET
        && names == (id.game.as_str(), id.name.as_str())
        && token.is_live(now);
    let environment = state.environments.get(id).filter(|_| is_authorised)?;
    let (viewpoint, wait) = plain_query(uri.query())?;
    require_known_audience(environment, &viewpoint).ok()?;
    let feed = delivery.feed(id, &viewpoint);
    let prepared = feed.ready(environment, now)?;
    common.note_use(token.id);
    record_poll(
        delivery,
        &feed,
        headers,
        Version::claimed_by(headers).unwrap_or(prepared.version),
        now,
    );
    let Some(seconds) = wait.filter(|_| prepared.is_held_by(headers)) else {
        return Some(Shortcut::Answer(prepared.respond(headers, now)));
    };
    let delivery = delivery.clone();
    let headers = detached(headers);
    Some(Shortcut::Wait(Box::pin(async move {
        wait_for_change(&delivery, &feed, &headers, seconds).await.into_response()
    })))
}

/// The signed snapshot, or with `at`, `asOf` or `change`, an unsigned preview for staff.
async fn poll(
    State(delivery): Own<Delivery>,
    State(db): Db,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response> {
    let environment = caller.environment(&path.into())?;
    let asked = query.map(|query| Params::<Poll>::parse(Some(&query))).transpose()?;
    let Poll { viewpoint, wait, preview } = asked.unwrap_or_default();
    match &caller {
        _ if !preview.is_asked_for() => require_known_audience(environment, &viewpoint)?,
        Caller::Staff(_) if wait.is_some() => {
            return Err(ApiError::invalid("/wait", "a preview cannot be waited for"));
        }
        // The preview's future is boxed, or every waiting poll would be as large as it is.
        Caller::Staff(staff) => {
            return Box::pin(preview.respond(&db, staff, environment, &viewpoint)).await;
        }
        Caller::Server(_) => {
            return Err(ApiError::forbidden(
                "at, asOf and change are for staff, not for a server token",
            ));
        }
    }
    let feed = delivery.feed(&environment.id, &viewpoint);
    let (prepared, now) = feed.current(&delivery, environment).await;
    if matches!(caller, Caller::Server(_)) {
        record_poll(
            &delivery,
            &feed,
            &headers,
            Version::claimed_by(&headers).unwrap_or(prepared.version),
            now,
        );
    }
    match wait {
        Some(seconds) => wait_for_change(&delivery, &feed, &headers, seconds).await,
        None => Ok(prepared.respond(&headers, now)),
    }
}

/// Answers once the snapshot is not the one that the request holds, or the time is up.
async fn wait_for_change(
    delivery: &Delivery,
    feed: &Feed,
    headers: &HeaderMap,
    seconds: u64,
) -> Result<Response> {
    let mut changes = feed.changes();
    let mut is_time_up = false;
    let mut timeout = std::pin::pin!(tokio::time::sleep(Duration::from_secs(seconds)));
    loop {
        let (prepared, now) = renewed(delivery, feed, headers).await?;
        if is_time_up || !prepared.is_held_by(headers) || delivery.is_closing() {
            return Ok(prepared.respond(headers, now));
        }
        is_time_up = tokio::select! { _ = changes.changed() => false, () = &mut timeout => true };
    }
}

/// Copies the headers that an answer depends on. The originals would pin the connection's 8 kB
/// buffer for the whole wait.
fn detached(headers: &HeaderMap) -> HeaderMap {
    let needed = headers
        .iter()
        .filter(|(name, _)| [AUTHORIZATION, IF_NONE_MATCH, ACCEPT_ENCODING].contains(name));
    needed
        .filter_map(|(name, value)| {
            Some((name.clone(), HeaderValue::from_bytes(value.as_bytes()).ok()?))
        })
        .collect()
}

/// The current snapshot for someone who has waited, and whose token may meanwhile have ended.
pub(super) async fn renewed(
    delivery: &Delivery,
    feed: &Feed,
    headers: &HeaderMap,
) -> Result<(Arc<Prepared>, Instant)> {
    let state = delivery.log.state();
    let is_live = |hash| state.tokens.get(&hash).is_some_and(|token| token.is_live(clock::now()));
    let environment = state
        .environments
        .get(&feed.environment)
        .filter(|_| presented_token(headers).ok().flatten().is_none_or(is_live));
    Ok(feed.current(delivery, environment.ok_or(Refusal::Revoked)?).await)
}

pub(super) fn record_poll(
    delivery: &Delivery,
    feed: &Feed,
    headers: &HeaderMap,
    held: Version,
    now: Instant,
) {
    feed.note_poll(now);
    delivery.polls.inc();
    delivery.fleet.note(feed, headers, held, now);
}

/// A query that is an audience and a wait at most, with nothing escaped or given twice.
fn plain_query(query: Option<&str>) -> Option<(Viewpoint, Option<u64>)> {
    let mut viewpoint = Viewpoint::default();
    let mut wait = None;
    for pair in query.into_iter().flat_map(|query| query.split('&')) {
        let was_given = match pair.split_once('=')? {
            ("platform", text) => viewpoint.platform.replace(text.parse().ok()?).is_some(),
            ("region", text) => viewpoint.region.replace(text.parse().ok()?).is_some(),
            ("target", text) => viewpoint.target.replace(text.parse().ok()?).is_some(),
            ("wait", text) => wait
                .replace(
                    serde_json::from_str(text).ok().filter(|seconds| *seconds <= LONGEST_WAIT)?,
                )
                .is_some(),
            _ => true,
        };
        if was_given {
            return None;
        }
    }
    Some((viewpoint, wait))
}
