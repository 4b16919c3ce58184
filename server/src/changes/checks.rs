//! Findings outside a change: of what someone is still typing, and of what is published.

use std::collections::HashSet;

use api::{Page, Trial};
use axum::Json;
use axum::extract::State;
use events::EnvironmentId;
use events::access::Permission;
use manifests::{Finding, checks};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use super::{proposals, unless_published};
use crate::gifts::leaks::Addition;
use crate::http::{Db, EnvironmentPath, LARGE, Paging, Params, Path, Result, Scope, Table, UpTo};

pub fn routes() -> Table {
    Table::default()
        .on("POST E/checks", trial, "The findings that manifests would get, storing nothing")
        .takes::<Trial>()
        .on("GET E/findings", standing, "Lists what needs attention in the published catalogue")
}

#[derive(Deserialize, JsonSchema)]
struct Brevity {
    /// The most findings to give that concern none of the manifests in the request. The worst are kept.
    others: Option<usize>,
}

/// Says what would be found in a change of these manifests, malformed ones included.
async fn trial(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    Params(Brevity { others }): Params<Brevity>,
    UpTo(write): UpTo<LARGE>,
) -> Result<Json<Page<Finding>>> {
    let cx = write.staff.context();
    let environment = cx.environment(&EnvironmentId::from(path), Permission::Read)?;
    let (Trial { remove, change, .. }, mut entries) = proposals::read(&write)?;
    let change = unless_published(&db, &write.staff, &environment.id, change).await?;
    entries.name("remove", &remove);
    // These faults would let someone who cannot read codes try guesses at them.
    if entries.faults.is_empty() && cx.environment(&environment.id, Permission::Edit).is_ok() {
        let change = change.map(|id| cx.change_in(environment, id)).transpose()?;
        let addition =
            Addition { environment, change, put: &entries.put, remove: &[], remarks: Vec::new() };
        let faults = addition.faults(&db).await?;
        entries.faults = faults;
    }
    let mut items = if entries.faults.is_empty() {
        block_in_place(|| cx.findings_with(environment, change, &entries.put, &remove))?
    } else {
        entries.faults
    };
    if let Some(most) = others {
        let sent: HashSet<_> =
            entries.put.iter().map(|manifest| &manifest.reference).chain(&remove).collect();
        let mut room = 0..most;
        items.retain(|finding| {
            finding.reference.as_ref().is_none_or(|reference| sent.contains(reference))
                || finding.related.iter().any(|related| sent.contains(related))
                || room.next().is_some()
        });
    }
    Ok(Json(Page { items, next: None }))
}

/// Lists what needs attention in the published catalogue, worst first.
async fn standing(scope: Scope, Params(paging): Params<Paging>) -> Result<Json<Page<Finding>>> {
    let now = scope.staff.context().now;
    paging
        .page_by_place(block_in_place(|| checks::standing(&scope.environment.catalogue, now)))
        .map(Json)
}
