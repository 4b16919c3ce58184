//! Changes that are made from what is, or was, published.

use axum::http::StatusCode;
use axum::response::Response;
use events::access::Permission;
use events::{Command, EnvironmentId, Proposal};
use manifests::Edit;
use projections::api::{Promotion, Rollback};
use projections::read_models;

use super::changes::{change_answer, respond};
use crate::decisions::Refusal;
use crate::http::{ApiError, EnvironmentPath, Path, Result, Write};

/// Opens a change that brings content from another environment.
pub async fn promote(Path(path): Path<EnvironmentPath>, mut write: Write) -> Result<Response> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Promotion { from, refs } = write.json()?;
    let reply = write.execute(Command::Promote { environment, from, refs }, change_answer).await?;
    Ok(respond(StatusCode::CREATED, reply.answer))
}

/// Opens a change that returns to an earlier release. Zone rules stay as they are pinned now.
pub async fn roll_back(Path(path): Path<EnvironmentPath>, mut write: Write) -> Result<Response> {
    let id = EnvironmentId::from(path);
    write.staff.state = write.node.writer.fresh_state().await;
    let present = write.staff.context().environment(&id, Permission::Edit)?;
    let Rollback { release, refs } = write.json()?;
    if release > present.release {
        return Err(ApiError::not_found(format!("release {release}")));
    }
    let (now, then) =
        (&present.catalogue, read_models::catalogue_at(&write.node.pool, &id, release).await?);
    if let Some(unknown) = refs.iter().flatten().find(|it| now.get(it).or(then.get(it)).is_none()) {
        return Err(ApiError::not_found(format!("{unknown} now or in release {release}")));
    }
    let (edit, title) = match &refs {
        Some(refs) => {
            (now.edit_towards(&then, refs), format!("Roll back in part to release {release}"))
        }
        None => (
            now.edit_towards(&then, now.refs().chain(then.refs())),
            format!("Roll back to release {release}"),
        ),
    };
    if edit == Edit::default() {
        return Err(Refusal::NoDifference(format!("release {release}")).into());
    }
    let (bases, Edit { put, remove, .. }) = (present.bases(&edit), edit);
    let proposal = Proposal { title, put, remove, bases, ..Proposal::default() };
    let reply =
        write.execute(Command::OpenChange { environment: id, proposal }, change_answer).await?;
    Ok(respond(StatusCode::CREATED, reply.answer))
}
