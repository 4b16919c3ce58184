use std::collections::{BTreeMap, BTreeSet};

use api::{
    Activity, Approval, ChangeState, ChangeSummary, ChangeView, Comment, EarlierReview, Narrowing,
    Page, Publication, Rejection, RequestedChanges, SinceReview,
};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use events::access::Permission;
use events::{ChangeAction, ChangeId, Command, EnvironmentId};
use manifests::time::Moment;
use manifests::{Digest, diff};
use projections::{Change, Environment, read_models};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::block_in_place;

use super::proposals;
use crate::http::{
    ApiError, App, EnvironmentPath, LARGE, Nothing, Paging, Params, Path, Result, Scope, Staff,
    UpTo, Write, to_json,
};
use crate::node::Node;
use crate::writer::{Failure, Outcome};
use decisions::{Assessment, Context, Refusal};

#[derive(Deserialize, JsonSchema)]
pub struct Filter {
    state: Option<ChangeState>,
    open: Option<bool>,
    #[serde(flatten)]
    narrowing: Narrowing,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists an environment's changes, newest first.
pub async fn list(
    State(node): App,
    scope: Scope,
    Params(filter): Params<Filter>,
) -> Result<Json<Page<ChangeSummary>>> {
    let mut states = ChangeState::ALL.to_vec();
    states.retain(|state| filter.state.is_none_or(|wanted| wanted == *state));
    states.retain(|state| filter.open.is_none_or(|open| open == state.is_open()));
    let slice = filter.paging.slice()?;
    let changes =
        read_models::changes(&node.pool, &scope.environment.id, &states, &filter.narrowing, slice)
            .await?;
    Ok(Json(filter.paging.page(changes, |change| change.id)))
}

pub async fn read(State(node): App, staff: Staff, Path(id): Path<ChangeId>) -> Result<Response> {
    let view = match staff.context().open_change(id, Permission::Read) {
        Ok((change, environment)) => block_in_place(|| view(staff.context(), change, environment)),
        Err(_) => recorded(&node, &staff, id).await?,
    };
    Ok(respond(StatusCode::OK, to_json(&view)))
}

/// Lists who did what to a change, oldest first.
pub async fn activity(
    State(node): App,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Activity>>> {
    if staff.context().open_change(id, Permission::Read).is_err() {
        recorded(&node, &staff, id).await?;
    }
    let steps = read_models::activity(&node.pool, id, paging.slice()?).await?;
    Ok(Json(paging.page(steps, |step| step.position)))
}

/// What differs from the change as it was last reviewed.
pub async fn since_review(
    State(node): App,
    staff: Staff,
    Path(id): Path<ChangeId>,
) -> Result<Json<SinceReview>> {
    let cx = staff.context();
    let Ok((change, environment)) = cx.open_change(id, Permission::Read) else {
        return recorded(&node, &staff, id).await.map(|_| Json::default());
    };
    let Some((by, at, reviewed)) = read_models::earlier_review(&node.pool, id, cx.actor).await?
    else {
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

/// Opens a change. A malformed manifest is refused; one that breaks a rule is saved with findings.
pub async fn open(
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<LARGE>,
) -> Result<Response> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let command = Command::OpenChange { environment, proposal: proposals::whole(&write)? };
    Ok(respond(StatusCode::CREATED, write.execute(command, change_answer).await?.answer))
}

/// Replaces a change's content. It returns to draft, up to date and with no approvals.
pub async fn revise(
    Path(id): Path<ChangeId>,
    headers: HeaderMap,
    UpTo(write): UpTo<LARGE>,
) -> Result<Response> {
    act(id, write, Permission::Edit, |write| {
        Ok(ChangeAction::Revise {
            expected: if_match(&headers)?,
            proposal: proposals::whole(write)?,
        })
    })
    .await
}

/// Alters some of a change's entries. It returns to draft, with no approvals.
pub async fn amend(
    Path(id): Path<ChangeId>,
    headers: HeaderMap,
    UpTo(write): UpTo<LARGE>,
) -> Result<Response> {
    act(id, write, Permission::Edit, |write| {
        let (proposal, restore) = proposals::amendment(write)?;
        Ok(ChangeAction::Amend { expected: if_match(&headers)?, proposal, restore })
    })
    .await
}

pub async fn submit(Path(id): Path<ChangeId>, write: Write) -> Result<Response> {
    act(id, write, Permission::Edit, |it| it.json().map(|Nothing {}| ChangeAction::Submit)).await
}

pub async fn withdraw(Path(id): Path<ChangeId>, write: Write) -> Result<Response> {
    act(id, write, Permission::Edit, |it| it.json().map(|Nothing {}| ChangeAction::Withdraw)).await
}

pub async fn approve(Path(id): Path<ChangeId>, write: Write) -> Result<Response> {
    let action = |Approval { digest, comment, capacity }| ChangeAction::Approve {
        digest,
        comment,
        capacity,
    };
    act(id, write, Permission::Review, |write| write.json().map(action)).await
}

pub async fn reject(Path(id): Path<ChangeId>, write: Write) -> Result<Response> {
    let action = |Rejection { comment }| ChangeAction::Reject { comment };
    act(id, write, Permission::Review, |write| write.json().map(action)).await
}

pub async fn request_changes(Path(id): Path<ChangeId>, write: Write) -> Result<Response> {
    let action = |RequestedChanges { comment }| ChangeAction::RequestChanges { comment };
    act(id, write, Permission::Review, |write| write.json().map(action)).await
}

/// Brings a rejected or withdrawn change back as a draft.
pub async fn reopen(Path(id): Path<ChangeId>, mut write: Write) -> Result<Response> {
    let content =
        read_models::last_content(&write.node.pool, id).await?.ok_or(Refusal::NotOpen(id))?;
    let may_see = |cx: Context| cx.environment(&content.environment, Permission::Read).map(drop);
    write.admit(may_see).await.map_err(|_| Refusal::NotOpen(id))?;
    let Nothing {} = write.json()?;
    let reply = write.execute(Command::ReopenChange { change: id, content }, change_answer).await?;
    Ok(respond(StatusCode::OK, reply.answer))
}

pub async fn comment(Path(id): Path<ChangeId>, write: Write) -> Result<(StatusCode, Response)> {
    let action = |Comment { text }| ChangeAction::Comment { text };
    let response = act(id, write, Permission::Comment, |write| write.json().map(action)).await?;
    Ok((StatusCode::CREATED, response))
}

/// Publishes a change now, or with `at`, then. The body may accept a risk for each manifest.
pub async fn publish(Path(id): Path<ChangeId>, UpTo(write): UpTo<LARGE>) -> Result<Response> {
    let action = |Publication { digest: seen, accept, at }| match at {
        Some(Moment(at)) => ChangeAction::Schedule { seen, at, accept },
        None => ChangeAction::Publish { seen, accept },
    };
    act(id, write, Permission::Publish, |write| write.json().map(action)).await
}

pub async fn unschedule(Path(id): Path<ChangeId>, write: Write) -> Result<Response> {
    act(id, write, Permission::Publish, |it| it.json().map(|Nothing {}| ChangeAction::Unschedule))
        .await
}

pub(super) async fn act(
    id: ChangeId,
    mut write: Write,
    permission: Permission,
    action: impl FnOnce(&Write) -> Result<ChangeAction>,
) -> Result<Response> {
    // A closed change goes on to the writer, which may hold the answer to an earlier try.
    match write.admit(|cx| cx.open_change(id, permission).map(drop)).await {
        Ok(()) | Err(Refusal::NotOpen(_)) => {}
        Err(refusal) => return Err(refusal.into()),
    }
    let command = Command::OnChange { change: id, action: action(&write)? };
    match write.node.writer.execute(write.order(command, change_answer)).await {
        Ok(reply) => Ok(respond(StatusCode::OK, reply.answer)),
        Err(Failure::Refused(Refusal::NotOpen(_))) => {
            let closed = recorded(&write.node, &write.staff, id).await?.summary;
            write.staff.context().environment(&closed.environment_id(), permission)?;
            let refusal = Refusal::WrongState { state: closed.state, done: "acted on" };
            Err(closed.release.map_or(refusal, Refusal::AlreadyReleased).into())
        }
        Err(failure) => Err(failure.into()),
    }
}

/// A change from the read models, if the caller may see it.
pub(super) async fn recorded(node: &Node, staff: &Staff, id: ChangeId) -> Result<ChangeView> {
    let grants = staff.context().grants();
    let is_visible =
        |view: &ChangeView| grants.allow_in(Permission::Read, &view.summary.environment_id());
    let view = read_models::change(&node.pool, id).await?.filter(is_visible);
    Ok(view.ok_or(Refusal::NotOpen(id))?)
}

/// A change as staff see it, with what the rules say of it now.
fn view(cx: Context, change: &Change, environment: &Environment) -> ChangeView {
    let Assessment { findings, blocked } = cx.assess(change, environment);
    change.view(environment, findings, blocked)
}

/// The change as a command left it.
pub(super) fn change_answer(Outcome { before, events, .. }: &Outcome) -> Value {
    let change = events.iter().rev().find_map(|last| before.state.change_after(last));
    to_json(&change.and_then(|change| {
        Some(view(*before, &change, before.state.environments.get(&change.content.environment)?))
    }))
}

pub(super) fn respond(status: StatusCode, view: Value) -> Response {
    let text = |field: &str| view[field].as_str().unwrap_or_default();
    let etag = [(header::ETAG, format!("\"{}\"", text("digest")))];
    let location = [(header::LOCATION, format!("/v1/changes/{}", text("id")))];
    (status, etag, (status == StatusCode::CREATED).then_some(location), Json(view)).into_response()
}

fn if_match(headers: &HeaderMap) -> Result<Option<Digest>> {
    let Some(value) = headers.get(header::IF_MATCH).filter(|value| *value != "*") else {
        return Ok(None);
    };
    // A proxy that compresses an answer marks its ETag as weak.
    let digest = value.to_str().unwrap_or_default().trim_start_matches("W/").trim_matches('"');
    digest.parse().map(Some).map_err(|_| {
        let detail = "If-Match is not this change's digest; read the change and send its ETag";
        ApiError::new(StatusCode::PRECONDITION_FAILED, "stale-digest", detail)
    })
}
