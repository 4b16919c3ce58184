//! What an open change would do to what players get.

use api::{ManifestEffect, Page};
use axum::Json;
use axum::extract::State;
use events::ChangeId;
use events::access::Permission;
use projections::effects::Effects;
use tokio::task::block_in_place;

use super::reading::recorded;
use crate::http::{Db, Paging, Params, Path, Result, Staff, Table};

pub fn routes() -> Table {
    Table::default().on(
        "GET /v1/changes/{id}/effects",
        list,
        "Lists what a change would do to what players get",
    )
}

/// Lists the manifests whose availability or content an open change alters, from now or from its
/// set time. Those that it does not write come first. A closed change has none.
async fn list(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<ManifestEffect>>> {
    let start = paging.cursor()?.unwrap_or(0);
    let cx = staff.context();
    let Ok((change, environment)) = cx.open_change(id, Permission::Read) else {
        recorded(&db, &staff, id).await?;
        return Ok(Json(Page { items: Vec::new(), next: None }));
    };
    let from = change.appointment.as_ref().map_or(cx.now, |set| set.at.max(cx.now));
    block_in_place(|| {
        let after = environment.catalogue.edited(&cx.pinned(change, environment));
        let (items, next) = Effects::new(environment, &after, from).page(start, paging.limit())?;
        Ok(Json(Page { items, next: next.map(|place| place.to_string()) }))
    })
}
