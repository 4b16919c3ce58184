//! `GET E/snapshot`.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::extract::{RawQuery, Request, State};
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use chrono::Utc;
use events::event::Bearer;
use manifests::Viewpoint;
use manifests::snapshot::LONGEST_WAIT;
use manifests::time::Instant;
use projections::Environment;
use schemars::JsonSchema;
use serde::Deserialize;

use super::feed::Feed;
use super::prepared::{Prepared, Version};
use super::preview::Preview;
use crate::decisions::Refusal;
use crate::http::{ApiError, App, Caller, EnvironmentPath, Params, Path, Result, presented_token};
use crate::node::Node;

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

/// Answers a game server's poll whose snapshot is ready, with no routing and no waiting. Whatever is
/// unusual or wrong is left to `poll`, which would give the same answer to the rest.
pub fn shortcut(node: &Node, request: &Request) -> Option<Response> {
    let (uri, headers) = (request.uri(), request.headers());
    let names = uri
        .path()
        .strip_suffix("/snapshot")?
        .strip_prefix("/v1/games/")?
        .split_once("/environments/")?;
    let (state, now) = (node.writer.state(), Utc::now());
    let token = state.tokens.get(&presented_token(headers).ok()??)?;
    let Bearer::Server(id) = &token.bearer else { return None };
    let is_admitted = request.method() == Method::GET
        && names == (id.game.as_str(), id.name.as_str())
        && token.expires_at.is_none_or(|at| now < at);
    let (environment, viewpoint) =
        (state.environments.get(id).filter(|_| is_admitted)?, plain_viewpoint(uri.query())?);
    admit(environment, &viewpoint).ok()?;
    let feed = node.delivery.feed(id, &viewpoint);
    let prepared = feed.ready(environment, now)?;
    node.token_uses.note(token.id);
    note(node, &feed, headers, Version::claimed_by(headers).unwrap_or(prepared.version), now);
    Some(prepared.respond(headers, now))
}

/// The signed snapshot, or with `at`, `asOf` or `change`, an unsigned preview for staff.
pub async fn poll(
    State(node): App,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response> {
    let environment = caller.environment(&path.into())?;
    let asked = query.map(|query| Params::<Poll>::parse(Some(&query))).transpose()?;
    let Poll { viewpoint, wait, preview } = asked.unwrap_or_default();
    match &caller {
        _ if !preview.is_asked_for() => admit(environment, &viewpoint)?,
        Caller::Staff(_) if wait.is_some() => {
            return Err(ApiError::invalid("/wait", "a preview cannot be waited for"));
        }
        // Boxed, or its size would be that of every waiting poll.
        Caller::Staff(staff) => {
            return Box::pin(preview.respond(&node, staff, environment, &viewpoint)).await;
        }
        Caller::Server(_) => {
            return Err(ApiError::forbidden(
                "at, asOf and change are for staff, not for a server token",
            ));
        }
    }
    let feed = node.delivery.feed(&environment.id, &viewpoint);
    let mut changes = wait.map(|_| feed.changes());
    let (mut prepared, mut now) = feed.current(&node, environment).await;
    if matches!(caller, Caller::Server(_)) {
        note(
            &node,
            &feed,
            &headers,
            Version::claimed_by(&headers).unwrap_or(prepared.version),
            now,
        );
    }
    let mut timeout = std::pin::pin!(tokio::time::sleep(Duration::from_secs(wait.unwrap_or(0))));
    while let Some(changed) =
        changes.as_mut().filter(|_| prepared.is_held_by(&headers) && !node.delivery.is_closing())
    {
        if tokio::select! { _ = changed.changed() => false, () = &mut timeout => true } {
            changes = None;
        }
        (prepared, now) = renewed(&node, &feed, &headers).await?;
    }
    Ok(prepared.respond(&headers, now))
}

/// The current snapshot for someone who has waited, and whose token may meanwhile have ended.
pub(super) async fn renewed(
    node: &Node,
    feed: &Feed,
    headers: &HeaderMap,
) -> Result<(Arc<Prepared>, Instant)> {
    let state = node.writer.state();
    let is_live = |hash| {
        state.tokens.get(&hash).is_some_and(|it| it.expires_at.is_none_or(|at| Utc::now() < at))
    };
    let environment = state
        .environments
        .get(&feed.environment)
        .filter(|_| presented_token(headers).ok().flatten().is_none_or(is_live));
    Ok(feed.current(node, environment.ok_or(Refusal::Revoked)?).await)
}

pub(super) fn note(node: &Node, feed: &Feed, headers: &HeaderMap, held: Version, now: Instant) {
    feed.note_poll(now);
    node.delivery.polls.fetch_add(1, Ordering::Relaxed);
    node.delivery.fleet.note(feed, headers, held, now);
}

/// A misspelt platform would get a snapshot without its content, and nobody would notice.
pub(super) fn admit(environment: &Environment, viewpoint: &Viewpoint) -> Result<()> {
    environment.catalogue.refuses(viewpoint).map_or(Ok(()), |fault| Err(vec![fault].into()))
}

/// A query that is an audience and nothing else, with nothing escaped or given twice.
fn plain_viewpoint(query: Option<&str>) -> Option<Viewpoint> {
    let mut viewpoint = Viewpoint::default();
    for pair in query.into_iter().flat_map(|it| it.split('&')) {
        let was_given = match pair.split_once('=')? {
            ("platform", text) => viewpoint.platform.replace(text.parse().ok()?).is_some(),
            ("region", text) => viewpoint.region.replace(text.parse().ok()?).is_some(),
            ("target", text) => viewpoint.target.replace(text.parse().ok()?).is_some(),
            _ => true,
        };
        if was_given {
            return None;
        }
    }
    Some(viewpoint)
}
