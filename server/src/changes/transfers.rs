//! Comparing what is or was published, and opening changes from the difference.

use api::{Comparison, Excerpt, Promotion, Rollback, Sides};
use axum::Json;
use axum::extract::State;
use decisions::Refusal;
use events::access::Permission;
use events::{Command, EnvironmentId, Proposal};
use manifests::{Catalogue, Edit};
use projections::{Environment, read_models};
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::answers::Opened;
use super::excerpts::Part;
use super::steps;
use crate::http::{ApiError, Db, EnvironmentPath, Params, Path, REFS, Result, Scope, Table, UpTo};

pub fn routes() -> Table {
    Table::default()
        .on("GET E/compare", compare, "Compares two releases, of one environment or of two")
        .lists()
        .on("POST E/promote", promote, "Opens a change from another environment")
        .takes::<Promotion>()
        .on("POST E/rollback", roll_back, "Opens a change that returns to a release")
        .takes::<Rollback>()
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    #[serde(flatten)]
    sides: Sides,
    #[serde(flatten)]
    excerpt: Excerpt,
}

/// Compares two releases, of one environment or of two.
async fn compare(
    State(db): Db,
    scope: Scope,
    Params(Asked { sides, excerpt }): Params<Asked>,
) -> Result<Json<Comparison>> {
    let own = &scope.environment;
    let name = sides.base.unwrap_or_else(|| own.id.name.clone());
    let base = scope
        .staff
        .context()
        .environment(&EnvironmentId { name, ..own.id.clone() }, Permission::Read)?;
    let release = sides.release.unwrap_or(own.release);
    let base_release = sides.base_release.unwrap_or(base.release);
    let before = catalogue_at(&db, base, base_release).await?;
    let after = catalogue_at(&db, own, release).await?;
    block_in_place(|| {
        let mut whole = before.edit_towards(&after, before.refs().chain(after.refs()));
        if base.id != own.id {
            whole.put.retain(|theirs| !before.differs_only_by_marks(&after, theirs));
        }
        let base = base.id.name.clone();
        let version = format!("{release}.{base}.{base_release}");
        let part = Part::of(&whole, &before, &version, &excerpt)?;
        let (edit, next, totals) = match part {
            Some(Part { edit, next, totals, .. }) => (edit, next, Some(totals)),
            None => (whole, None, None),
        };
        let diff = edit.diff(&before);
        let Edit { put, remove, .. } = edit;
        Ok(Json(Comparison { release, base, base_release, put, remove, diff, next, totals }))
    })
}

/// The manifests of a release. Only those that have been written since are read from Postgres.
pub(super) async fn catalogue_at(
    db: &PgPool,
    environment: &Environment,
    release: u32,
) -> Result<Catalogue> {
    if release > environment.release {
        return Err(ApiError::not_found(format!("release {release} of {}", environment.id.name)));
    }
    if release == environment.release {
        return Ok(environment.catalogue.clone());
    }
    let back = read_models::edit_back_to(db, &environment.id, release).await?;
    Ok(block_in_place(|| environment.catalogue.edited(&back)))
}

/// Opens a change that brings content from another environment.
async fn promote(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<REFS>,
) -> Result<Opened> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Promotion { from, refs } = write.json()?;
    let command = Command::Promote { environment, from, refs };
    Ok(Opened(steps::take(&db, &write, command).await?))
}

/// Opens a change that returns to an earlier release. Zone rules stay as they are pinned now.
async fn roll_back(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<REFS>,
) -> Result<Opened> {
    let id = EnvironmentId::from(path);
    write.catch_up().await;
    let present = write.staff.context().environment(&id, Permission::Edit)?;
    let Rollback { release, refs } = write.json()?;
    let now = &present.catalogue;
    let then = catalogue_at(&db, present, release).await?;
    if let Some(unknown) =
        refs.iter().flatten().find(|reference| now.get(reference).or(then.get(reference)).is_none())
    {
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
    // Whoever wrote the restored content without review must not approve it, here or once it is
    // promoted. The state forgets them when a manifest is removed, even if it exists again now.
    let restored: Vec<_> = edit.refs().cloned().collect();
    let earlier_authors = read_models::unreviewed_authors(&db, &id, &restored, release).await?;
    let Edit { put, remove, .. } = edit;
    let proposal = Proposal {
        title,
        put,
        remove,
        bases,
        standalone: true,
        earlier_authors,
        ..Proposal::default()
    };
    let command = Command::OpenChange { environment: id, proposal };
    Ok(Opened(steps::take(&db, &write, command).await?))
}
