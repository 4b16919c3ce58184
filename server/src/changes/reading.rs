//! Reading changes, open or closed.

use std::collections::{BTreeMap, BTreeSet};

use api::{
    Activity, ChangeState, ChangeSummary, ChangeView, EarlierReview, Narrowing, Page, SinceReview,
};
use axum::Json;
use axum::extract::State;
use decisions::Refusal;
use events::access::Permission;
use events::{ChangeId, EnvironmentId};
use manifests::diff;
use projections::read_models;
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::answers::{self, Changed};
use crate::http::{Db, Paging, Params, Path, Result, Scope, Staff, Table};
use crate::log::Reply;

pub fn routes() -> Table {
    Table::default()
        .on("GET E/changes", list, "Lists changes, newest first")
        .on("GET /v1/changes/{id}", read, "A change")
        .on("GET /v1/changes/{id}/activity", activity, "Lists who did what to a change")
        .on(
            "GET /v1/changes/{id}/since-review",
            since_review,
            "What differs from the change as it was last reviewed",
        )
}

#[derive(Deserialize, JsonSchema)]
struct Filter {
    state: Option<ChangeState>,
    open: Option<bool>,
    #[serde(flatten)]
    narrowing: Narrowing,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists an environment's changes, newest first.
async fn list(
    State(db): Db,
    scope: Scope,
    Params(filter): Params<Filter>,
) -> Result<Json<Page<ChangeSummary>>> {
    let mut states = ChangeState::ALL.to_vec();
    states.retain(|state| filter.state.is_none_or(|wanted| wanted == *state));
    states.retain(|state| filter.open.is_none_or(|open| open == state.is_open()));
    let slice = filter.paging.slice()?;
    let changes =
        read_models::changes(&db, &scope.environment.id, &states, &filter.narrowing, slice).await?;
    Ok(Json(filter.paging.page(changes, |change| change.id)))
}

async fn read(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
) -> Result<Changed<ChangeView>> {
    let view = match staff.context().open_change(id, Permission::Read) {
        Ok((change, environment)) => {
            block_in_place(|| answers::view(staff.context(), change, environment))
        }
        Err(_) => recorded(&db, &staff, id).await?,
    };
    Ok(Changed(Reply::First(view)))
}

/// Lists who did what to a change, oldest first.
async fn activity(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Activity>>> {
    if staff.context().open_change(id, Permission::Read).is_err() {
        recorded(&db, &staff, id).await?;
    }
    let steps = read_models::activity(&db, id, paging.slice()?).await?;
    Ok(Json(paging.page(steps, |step| step.position)))
}

/// What differs from the change as it was last reviewed.
async fn since_review(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
) -> Result<Json<SinceReview>> {
    let cx = staff.context();
    let Ok((change, environment)) = cx.open_change(id, Permission::Read) else {
        return recorded(&db, &staff, id).await.map(|_| Json::default());
    };
    let Some((by, at, reviewed)) = read_models::earlier_review(&db, id, cx.actor).await? else {
        return Ok(Json::default());
    };
    let [then, now] = [&reviewed, &change.content]
        .map(|content| content.edit.entries().collect::<BTreeMap<_, _>>());
    let refs: BTreeSet<_> = then.keys().chain(now.keys()).copied().collect();
    let differences = refs.into_iter().flat_map(|reference| {
        // What a version of the change leaves out stays as it is published.
        let [before, after] = [&then, &now].map(|entries| {
            entries.get(reference).copied().unwrap_or(environment.catalogue.get(reference))
        });
        diff(reference, before, after)
    });
    Ok(Json(SinceReview { review: Some(EarlierReview { by, at }), diff: differences.collect() }))
}

/// A change from the read models, if the caller may see it.
pub(super) async fn recorded(db: &PgPool, staff: &Staff, id: ChangeId) -> Result<ChangeView> {
    let grants = staff.context().grants();
    let is_visible =
        |view: &ChangeView| grants.allow_in(Permission::Read, &view.summary.environment_id());
    let view = read_models::change(db, id).await?.filter(is_visible);
    Ok(view.ok_or(Refusal::NotOpen(id))?)
}

/// The change to apply for a request that names `change`, or none if it is published and so already
/// in the catalogue. A page goes on naming a change for a moment after someone else has published it.
pub async fn unless_published(
    db: &PgPool,
    staff: &Staff,
    environment: &EnvironmentId,
    change: Option<ChangeId>,
) -> Result<Option<ChangeId>> {
    let Some(id) = change.filter(|id| !staff.state.changes.contains_key(id)) else {
        return Ok(change);
    };
    let is_published = read_models::change(db, id).await?.is_some_and(|view| {
        let ChangeSummary { game, environment: name, release, .. } = view.summary;
        release.is_some() && EnvironmentId { game, name } == *environment
    });
    Ok(change.filter(|_| !is_published))
}
