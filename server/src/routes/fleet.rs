//! Which game servers hold which release.

use api::{FleetFilter, FleetServer, FleetShare, Page};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::{App, Paging, Params, Result, Scope};

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[serde(flatten)]
    filter: FleetFilter,
    #[serde(flatten)]
    paging: Paging,
}

pub async fn list(
    State(node): App,
    scope: Scope,
    Params(Search { filter, paging }): Params<Search>,
) -> Result<Json<Page<FleetServer>>> {
    let after = paging.cursor::<String>()?.unwrap_or_default();
    let servers = node
        .delivery
        .fleet
        .servers(&node.pool, &scope.environment, &filter, &after, paging.limit() + 1)
        .await?;
    Ok(Json(paging.page(servers, |it| it.name.clone())))
}

/// Counts the servers by release, and by whether they lag.
pub async fn releases(
    State(node): App,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<FleetShare>>> {
    paging
        .page_by_place(node.delivery.fleet.shares(&node.pool, &scope.environment).await?)
        .map(Json)
}
