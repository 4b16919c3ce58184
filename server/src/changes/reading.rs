//! Reading changes, open or closed.

use api::{
    Activity, ChangeState, ChangeSummary, ChangeView, EarlierReview, Excerpt, Narrowing, Page,
    SinceReview, Totals,
};
use axum::Json;
use axum::extract::State;
use decisions::{Assessment, Context, Refusal};
use events::access::Permission;
use events::{ChangeId, EnvironmentId};
use manifests::{Catalogue, Digest};
use projections::{Change, Environment, read_models};
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::answers::{self, Changed};
use super::excerpts::Part;
use crate::http::{Db, Paging, Params, Path, Result, Scope, Staff, Table};
use crate::log::Reply;

pub fn routes() -> Table {
    Table::default()
        .on("GET E/changes", list, "Lists changes, newest first")
        .on("GET /v1/changes/{id}", read, "A change, whole or a page at a time")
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

/// A change, whole or a page at a time.
async fn read(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(asked): Params<Excerpt>,
) -> Result<Changed<ChangeView>> {
    let cx = staff.context();
    let view = match cx.open_change(id, Permission::Read) {
        Ok((change, environment)) => block_in_place(|| open(cx, change, environment, &asked))?,
        Err(_) => closed(&db, &staff, id, &asked).await?,
    };
    Ok(Changed(Reply::First(view)))
}

fn open(
    cx: Context,
    change: &Change,
    environment: &Environment,
    asked: &Excerpt,
) -> Result<ChangeView> {
    let whole = &change.content.edit;
    let version = change.digest.to_string();
    let Some(part) = Part::of(whole, &environment.catalogue, &version, asked)? else {
        return Ok(answers::view(cx, change, environment));
    };
    let Assessment { findings, blocked } = answers::assessment(cx, change, environment);
    let view = change.view_of(&part.edit, environment, findings, blocked);
    Ok(part.into_page(whole, view))
}

/// A closed change, compared with the versions that it was written against.
pub(super) async fn closed(
    db: &PgPool,
    staff: &Staff,
    id: ChangeId,
    asked: &Excerpt,
) -> Result<ChangeView> {
    recorded(db, staff, id).await?;
    let (summary, content) =
        read_models::last_written(db, id).await?.ok_or(Refusal::NotOpen(id))?;
    let removed = match asked.q {
        Some(_) => read_models::bases(db, &content, &content.edit.remove).await?,
        None => Catalogue::default(),
    };
    let version = summary.digest.to_string();
    let part = block_in_place(|| Part::of(&content.edit, &removed, &version, asked))?;
    let shown = part.as_ref().map_or(&content.edit, |part| &part.edit);
    let refs: Vec<_> = shown.refs().cloned().collect();
    let bases = read_models::bases(db, &content, &refs).await?;
    let view = block_in_place(|| ChangeView::of_part(summary, &content, shown, &bases));
    Ok(match part {
        Some(part) => part.into_page(&content.edit, view),
        None => view,
    })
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
    Params(asked): Params<Excerpt>,
) -> Result<Json<SinceReview>> {
    let cx = staff.context();
    let nothing = SinceReview {
        totals: (asked != Excerpt::default()).then(Totals::default),
        ..SinceReview::default()
    };
    let Ok((change, environment)) = cx.open_change(id, Permission::Read) else {
        return recorded(&db, &staff, id).await.map(|_| Json(nothing));
    };
    let Some((by, at, reviewed)) = read_models::earlier_review(&db, id, cx.actor).await? else {
        return Ok(Json(nothing));
    };
    block_in_place(|| {
        // What a version of the change leaves out stays as it is published.
        let [then, now] =
            [&reviewed, &change.content].map(|content| environment.catalogue.edited(&content.edit));
        let whole = then.edit_towards(&now, reviewed.edit.refs().chain(change.content.edit.refs()));
        let review = Some(EarlierReview { by, at });
        let version = Digest::of_json(&(change.digest, at, environment.release)).to_string();
        let Some(Part { edit, next, totals, .. }) = Part::of(&whole, &then, &version, &asked)?
        else {
            let mut diff = whole.diff(&then);
            diff.sort_by(|one, other| one.reference.cmp(&other.reference));
            return Ok(Json(SinceReview { review, diff, ..nothing }));
        };
        let diff = edit.diff(&then);
        Ok(Json(SinceReview { review, diff, put: edit.put, next, totals: Some(totals) }))
    })
}

/// A change's summary from the read models, if the caller may see it.
pub(super) async fn recorded(db: &PgPool, staff: &Staff, id: ChangeId) -> Result<ChangeSummary> {
    let grants = staff.context().grants();
    let is_visible =
        |summary: &ChangeSummary| grants.allow_in(Permission::Read, &summary.environment_id());
    let summary = read_models::change_summary(db, id).await?.filter(is_visible);
    Ok(summary.ok_or(Refusal::NotOpen(id))?)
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
    let is_published = read_models::change_summary(db, id).await?.is_some_and(|summary| {
        summary.release.is_some() && summary.environment_id() == *environment
    });
    Ok(change.filter(|_| !is_published))
}
