//! Findings outside a change: of what someone is still typing, and of what is published.

use api::{Page, Trial};
use axum::Json;
use axum::extract::State;
use events::EnvironmentId;
use events::access::Permission;
use manifests::{Finding, checks};
use tokio::task::block_in_place;

use super::{proposals, unless_published};
use crate::http::{Db, EnvironmentPath, LARGE, Paging, Params, Path, Result, Scope, Table, UpTo};

pub fn routes() -> Table {
    Table::default()
        .on("POST E/checks", trial, "The findings that manifests would get, storing nothing")
        .takes::<Trial>()
        .on("GET E/findings", standing, "Lists what needs attention in the published catalogue")
}

/// Says what would be found in a change of these manifests, malformed ones included.
async fn trial(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    UpTo(write): UpTo<LARGE>,
) -> Result<Json<Page<Finding>>> {
    let cx = write.staff.context();
    let environment = cx.environment(&EnvironmentId::from(path), Permission::Read)?;
    let (Trial { remove, change, .. }, mut entries) = proposals::read(&write)?;
    let change = unless_published(&db, &write.staff, &environment.id, change).await?;
    entries.name("remove", &remove);
    let items = if entries.faults.is_empty() {
        block_in_place(|| cx.findings_with(environment, change, &entries.put, &remove))?
    } else {
        entries.faults
    };
    Ok(Json(Page { items, next: None }))
}

/// Lists what needs attention in the published catalogue, worst first.
async fn standing(scope: Scope, Params(paging): Params<Paging>) -> Result<Json<Page<Finding>>> {
    let now = scope.staff.context().now;
    paging
        .page_by_place(block_in_place(|| checks::standing(&scope.environment.catalogue, now)))
        .map(Json)
}
