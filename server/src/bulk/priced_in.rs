//! What a selection is priced in, so that a repricing is narrowed by ticking.

use api::BulkSelection;
use axum::Json;
use events::access::Permission;
use manifests::bulk::PricedIn;
use manifests::planning::bulk;
use tokio::task::block_in_place;

use crate::http::{Body, REFS, Result, Scope, Table};

pub fn routes() -> Table {
    Table::default().on(
        "POST E/bulk/priced-in",
        priced_in,
        "Lists the currencies, regions and items in which some manifests are priced",
    )
}

async fn priced_in(
    scope: Scope,
    request: Result<Body<BulkSelection, REFS>>,
) -> Result<Json<PricedIn>> {
    let cx = scope.staff.context();
    let environment = cx.environment(&scope.environment.id, Permission::Edit)?;
    let Body(BulkSelection { refs, change }) = request?;
    block_in_place(|| {
        let catalogue = cx.catalogue(environment, change)?;
        Ok(Json(bulk::priced_in(refs.iter().filter_map(|reference| catalogue.get(reference)))))
    })
}
