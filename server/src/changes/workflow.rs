//! The steps of a change, from opening it to publishing it.

use api::{Amendment, Approval, ChangeRequest, Comment, Publication, Rejection, RequestedChanges};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use decisions::Refusal;
use events::access::Permission;
use events::{ChangeAction, ChangeId, Command, EnvironmentId};
use manifests::Digest;
use manifests::time::Moment;
use sqlx::PgPool;

use super::answers::{Changed, Commented, Opened};
use super::reading::recorded;
use super::{proposals, reopening, steps};
use crate::http::{
    ApiError, Db, EnvironmentPath, LARGE, Nothing, Path, Result, Table, UpTo, Write,
};
use crate::log::Failure;

pub fn routes() -> Table {
    Table::default()
        .on("POST E/changes", open, "Opens a change")
        .takes::<ChangeRequest>()
        .on("PUT /v1/changes/{id}", revise, "Replaces a change's content")
        .reads("If-Match")
        .takes::<ChangeRequest>()
        .on("PATCH /v1/changes/{id}", amend, "Alters some of a change's entries")
        .reads("If-Match")
        .takes::<Amendment>()
        .on("POST /v1/changes/{id}/submit", submit, "Submits a change for review")
        .takes::<Nothing>()
        .on("POST /v1/changes/{id}/withdraw", withdraw, "Withdraws a change")
        .takes::<Nothing>()
        .on("POST /v1/changes/{id}/approve", approve, "Approves or signs off a change")
        .takes::<Approval>()
        .on("POST /v1/changes/{id}/reject", reject, "Rejects a change")
        .takes::<Rejection>()
        .on(
            "POST /v1/changes/{id}/request-changes",
            request_changes,
            "Returns a change to draft, with a comment",
        )
        .takes::<RequestedChanges>()
        .on(
            "POST /v1/changes/{id}/reopen",
            reopen,
            "Brings a rejected or withdrawn change back as a draft",
        )
        .takes::<Nothing>()
        .on("POST /v1/changes/{id}/comments", comment, "Comments on a change")
        .takes::<Comment>()
        .on("POST /v1/changes/{id}/publish", publish, "Publishes a change, now or at a set time")
        .takes::<Publication>()
        .on("POST /v1/changes/{id}/unschedule", unschedule, "Cancels a timed publish")
        .takes::<Nothing>()
}

/// Opens a change. A malformed manifest is refused; one that breaks a rule is saved with findings.
async fn open(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<LARGE>,
) -> Result<Opened> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let command = Command::OpenChange { environment, proposal: proposals::whole(&write)? };
    Ok(Opened(steps::take(&db, &write, command).await?))
}

/// Replaces a change's content. It returns to draft, up to date and with no approvals.
async fn revise(
    State(db): Db,
    Path(id): Path<ChangeId>,
    headers: HeaderMap,
    UpTo(write): UpTo<LARGE>,
) -> Result<Changed> {
    act(&db, id, write, Permission::Edit, |write| {
        Ok(ChangeAction::Revise {
            expected: if_match(&headers)?,
            proposal: proposals::whole(write)?,
        })
    })
    .await
}

/// Alters some of a change's entries. It returns to draft, with no approvals.
async fn amend(
    State(db): Db,
    Path(id): Path<ChangeId>,
    headers: HeaderMap,
    UpTo(write): UpTo<LARGE>,
) -> Result<Changed> {
    act(&db, id, write, Permission::Edit, |write| {
        let (proposal, restore) = proposals::amendment(write)?;
        Ok(ChangeAction::Amend { expected: if_match(&headers)?, proposal, restore })
    })
    .await
}

async fn submit(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Changed> {
    act(&db, id, write, Permission::Edit, |write| {
        write.json().map(|Nothing {}| ChangeAction::Submit)
    })
    .await
}

async fn withdraw(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Changed> {
    act(&db, id, write, Permission::Edit, |write| {
        write.json().map(|Nothing {}| ChangeAction::Withdraw)
    })
    .await
}

async fn approve(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Changed> {
    let action = |Approval { digest, comment, capacity }| ChangeAction::Approve {
        digest,
        comment,
        capacity,
    };
    act(&db, id, write, Permission::Review, |write| write.json().map(action)).await
}

async fn reject(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Changed> {
    let action = |Rejection { comment }| ChangeAction::Reject { comment };
    act(&db, id, write, Permission::Review, |write| write.json().map(action)).await
}

async fn request_changes(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Changed> {
    let action = |RequestedChanges { comment }| ChangeAction::RequestChanges { comment };
    act(&db, id, write, Permission::Review, |write| write.json().map(action)).await
}

/// Brings a rejected or withdrawn change back as a draft.
async fn reopen(State(db): Db, Path(id): Path<ChangeId>, mut write: Write) -> Result<Changed> {
    // The decision refuses a reading that another reopening may have outdated.
    let mut retries = 0..reopening::RETRIES;
    loop {
        let command = reopening::command(&db, id, &mut write).await?;
        match steps::execute(&write, command).await {
            Err(Failure::Refused(Refusal::ReopenedMeanwhile)) if retries.next().is_some() => {}
            outcome => return Ok(Changed(steps::answer(&db, &write, outcome?).await?)),
        }
    }
}

async fn comment(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Commented> {
    let action = |Comment { text }| ChangeAction::Comment { text };
    act(&db, id, write, Permission::Comment, |write| write.json().map(action)).await.map(Commented)
}

/// Publishes a change now, or with `at`, then. The body may accept a risk for each manifest.
async fn publish(
    State(db): Db,
    Path(id): Path<ChangeId>,
    UpTo(write): UpTo<LARGE>,
) -> Result<Changed> {
    let action = |Publication { digest: seen, accept, at }| match at {
        Some(Moment(at)) => ChangeAction::Schedule { seen, at, accept },
        None => ChangeAction::Publish { seen, accept },
    };
    act(&db, id, write, Permission::Publish, |write| write.json().map(action)).await
}

async fn unschedule(State(db): Db, Path(id): Path<ChangeId>, write: Write) -> Result<Changed> {
    act(&db, id, write, Permission::Publish, |write| {
        write.json().map(|Nothing {}| ChangeAction::Unschedule)
    })
    .await
}

/// Authorises the caller, then reads the action from the body, and executes it.
pub(super) async fn act(
    db: &PgPool,
    id: ChangeId,
    mut write: Write,
    permission: Permission,
    action: impl FnOnce(&Write) -> Result<ChangeAction>,
) -> Result<Changed> {
    // A closed change goes on to the writer, which may hold the answer to an earlier try.
    match write.authorise(|cx| cx.open_change(id, permission).map(drop)).await {
        Ok(()) | Err(Refusal::NotOpen(_)) => {}
        Err(refusal) => return Err(refusal.into()),
    }
    let command = Command::OnChange { change: id, action: action(&write)? };
    match steps::execute(&write, command).await {
        Ok(reply) => Ok(Changed(steps::answer(db, &write, reply).await?)),
        Err(Failure::Refused(Refusal::NotOpen(_))) => {
            let closed = recorded(db, &write.staff, id).await?;
            write.staff.context().environment(&closed.environment_id(), permission)?;
            let refusal = Refusal::WrongState { state: closed.state, done: "acted on" };
            Err(closed.release.map_or(refusal, Refusal::AlreadyReleased).into())
        }
        Err(failure) => Err(failure.into()),
    }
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
