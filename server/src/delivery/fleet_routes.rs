//! Which game servers hold which release.

use api::{FleetFilter, FleetServer, FleetShare, Page};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Delivery;
use crate::http::{Db, Own, Paging, Params, Result, Scope, Table};

pub fn routes() -> Table<Delivery> {
    Table::default().on("GET E/fleet", list, "Lists the game servers that named themselves").on(
        "GET E/fleet/releases",
        releases,
        "Counts game servers by release",
    )
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    #[serde(flatten)]
    filter: FleetFilter,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    State(delivery): Own<Delivery>,
    State(db): Db,
    scope: Scope,
    Params(Search { filter, paging }): Params<Search>,
) -> Result<Json<Page<FleetServer>>> {
    let after = paging.cursor::<String>()?.unwrap_or_default();
    let servers = delivery
        .fleet
        .servers(&db, &scope.environment, &filter, &after, paging.limit() + 1)
        .await?;
    Ok(Json(paging.page(servers, |server| server.name.clone())))
}

/// Counts the servers by release, and by whether they lag.
async fn releases(
    State(delivery): Own<Delivery>,
    State(db): Db,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<FleetShare>>> {
    paging.page_by_place(delivery.fleet.shares(&db, &scope.environment).await?).map(Json)
}
