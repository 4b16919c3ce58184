//! Comparing what is or was published, and opening changes from the difference.

use api::{Comparison, Promotion, Rollback, Sides};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use events::access::Permission;
use events::{Command, EnvironmentId, Proposal};
use manifests::{Catalogue, Edit};
use projections::{Environment, read_models};

use super::changes::{change_answer, respond};
use crate::http::{ApiError, App, EnvironmentPath, Params, Path, REFS, Result, Scope, UpTo};
use crate::node::Node;
use decisions::Refusal;

/// Compares two releases, of one environment or of two.
pub async fn compare(
    State(node): App,
    scope: Scope,
    Params(sides): Params<Sides>,
) -> Result<Json<Comparison>> {
    let own = &scope.environment;
    let name = sides.base.unwrap_or_else(|| own.id.name.clone());
    let base = scope
        .staff
        .context()
        .environment(&EnvironmentId { name, ..own.id.clone() }, Permission::Read)?;
    let release = sides.release.unwrap_or(own.release);
    let base_release = sides.base_release.unwrap_or(base.release);
    let before = catalogue_at(&node, base, base_release).await?;
    let after = catalogue_at(&node, own, release).await?;
    let edit = before.edit_towards(&after, before.refs().chain(after.refs()));
    let diff = edit.diff(&before);
    let Edit { put, remove, .. } = edit;
    Ok(Json(Comparison { release, base: base.id.name.clone(), base_release, put, remove, diff }))
}

async fn catalogue_at(node: &Node, environment: &Environment, release: u32) -> Result<Catalogue> {
    if release > environment.release {
        return Err(ApiError::not_found(format!("release {release} of {}", environment.id.name)));
    }
    Ok(read_models::catalogue_at(&node.pool, &environment.id, release).await?)
}

/// Opens a change that brings content from another environment.
pub async fn promote(
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<REFS>,
) -> Result<Response> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Promotion { from, refs } = write.json()?;
    let reply = write.execute(Command::Promote { environment, from, refs }, change_answer).await?;
    Ok(respond(StatusCode::CREATED, reply.answer))
}

/// Opens a change that returns to an earlier release. Zone rules stay as they are pinned now.
pub async fn roll_back(
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<REFS>,
) -> Result<Response> {
    let id = EnvironmentId::from(path);
    write.staff.state = write.node.writer.fresh_state().await;
    let present = write.staff.context().environment(&id, Permission::Edit)?;
    let Rollback { release, refs } = write.json()?;
    let now = &present.catalogue;
    let then = catalogue_at(&write.node, present, release).await?;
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
    let bases = present.bases(&edit);
    let Edit { put, remove, .. } = edit;
    let proposal = Proposal { title, put, remove, bases, standalone: true, ..Proposal::default() };
    let reply =
        write.execute(Command::OpenChange { environment: id, proposal }, change_answer).await?;
    Ok(respond(StatusCode::CREATED, reply.answer))
}
