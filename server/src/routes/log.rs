//! The log, for auditors.

use api::{IndexedEvent, Keys, LogFilter, LogHead, Page};
use axum::Json;
use axum::extract::State;
use axum::response::Response;
use events::access::Permission;
use events::{EnvironmentId, ExportLine, store};
use projections::read_models;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::evidence;
use crate::http::files::{attachment, body_of};
use crate::http::{ApiError, App, Paging, Params, Result, Scope, Staff};
use crate::node::Node;
use crate::people::names;

#[derive(Deserialize, JsonSchema)]
pub struct After {
    /// The position before the first one wanted. Without it, or at -1, the list starts at 0.
    #[schemars(range(min = -1))]
    after: Option<i64>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[serde(flatten)]
    filter: LogFilter,
    #[serde(flatten)]
    paging: Paging,
}

/// The public keys that checkpoints and snapshots are signed with.
pub async fn keys(State(node): App) -> Json<Keys> {
    let state = node.writer.state();
    let log = state.identity.iter().map(|it| it.log_key.clone()).collect();
    Json(Keys { log, snapshot: state.snapshot_keys.to_vec() })
}

/// The signed root of all the events so far.
pub async fn checkpoint(State(node): App, staff: Staff) -> Result<String> {
    staff.context().require(Permission::Audit, None)?;
    evidence::checkpoint(&node, &staff.state)
}

/// The whole log with its checkpoint, as a zip.
pub async fn export(State(node): App, staff: Staff) -> Result<Response> {
    staff.context().require(Permission::Audit, None)?;
    let zip = evidence::pack(&node, &staff.state, None, false).await?;
    Ok(attachment("log.zip", "application/zip", body_of(zip)?))
}

/// Lists events as export lines, oldest first.
pub async fn events(
    State(node): App,
    staff: Staff,
    Params(After { after, paging }): Params<After>,
) -> Result<Json<Page<ExportLine>>> {
    staff.context().require(Permission::Audit, None)?;
    let last_seen = paging.cursor::<i64>()?.or(after).unwrap_or(-1);
    let first = u64::try_from(last_seen).map_or(0, |position| position + 1);
    let end = (first + paging.limit() as u64).min(staff.state.size());
    let records = store::read(&node.pool, first..end).await?;
    let lines = (first..).zip(records).map(|(position, record)| {
        let damaged = |why| ApiError::unavailable(format!("position {position} is damaged: {why}"));
        record.into_line().map_err(damaged)
    });
    let items = lines.collect::<Result<Vec<_>>>()?;
    // A page of large events is shorter than its limit, and yet not the last.
    let unread = first + items.len() as u64;
    let next = (!items.is_empty() && unread < staff.state.size()).then(|| (unread - 1).to_string());
    Ok(Json(Page { items, next }))
}

/// Lists all events in words, newest first.
pub async fn index(
    State(node): App,
    staff: Staff,
    Params(query): Params<Search>,
) -> Result<Json<Page<IndexedEvent>>> {
    staff.context().require(Permission::Audit, None)?;
    in_words(&node, &staff, &query).await
}

/// Lists one environment's events in words, newest first. All its staff may read them.
pub async fn of_environment(
    State(node): App,
    scope: Scope,
    Params(query): Params<Search>,
) -> Result<Json<Page<IndexedEvent>>> {
    let EnvironmentId { game, name } = scope.environment.id.clone();
    if query.filter.game.is_some() || query.filter.environment.is_some() {
        return Err(ApiError::invalid(
            "/game",
            "the path already names the game and the environment",
        ));
    }
    let filter = LogFilter { game: Some(game), environment: Some(name), ..query.filter };
    in_words(&node, &scope.staff, &Search { filter, ..query }).await
}

async fn in_words(
    node: &Node,
    staff: &Staff,
    Search { filter, paging }: &Search,
) -> Result<Json<Page<IndexedEvent>>> {
    let search = filter.narrowing.q.as_deref().unwrap_or_default();
    let found_by = names::matching(&node.pool, staff.context(), search).await?;
    let events = read_models::index(&node.pool, filter, &found_by, paging.slice()?).await?;
    Ok(Json(paging.page(events, |event| event.position)))
}

/// Says how many events there are. A console asks often, and reads again when that has grown.
pub async fn head(State(node): App, staff: Result<Staff>) -> Result<Json<LogHead>> {
    match staff {
        Ok(staff) => Ok(Json(LogHead {
            size: Some(staff.state.size()),
            halted: node.writer.halted().map(|why| why.to_string()),
        })),
        Err(error) if error.is_a_strangers() => Ok(Json(LogHead::default())),
        Err(error) => Err(error),
    }
}
