//! What is or was on the air, for staff.

use api::{LiveManifest, LiveQuery, Page};
use axum::Json;
use axum::extract::State;
use projections::live::live;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::delivery::Preview;
use crate::http::{Db, Paging, Params, Past, Result, Scope, Table};

pub fn routes() -> Table {
    Table::default().on(
        "GET E/live",
        list,
        "Lists what is on the air at an instant, as it was known then",
    )
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    #[serde(flatten)]
    query: LiveQuery,
    /// Each page of the past folds the log again, so a page may be long.
    #[serde(flatten)]
    paging: Paging<20_000>,
}

/// Lists what is on the air at an instant. For one in the past, that is what game servers really got.
async fn list(
    State(db): Db,
    scope: Scope,
    Params(Asked { query, paging }): Params<Asked>,
) -> Result<Json<Page<LiveManifest>>> {
    let LiveQuery { at, as_of, change, viewpoint } = query;
    // An open change applies to today's plan.
    let then = at.filter(|_| change.is_none()).map(|time| Past { time, path: "/at" });
    let past = as_of.map(Past::as_of).or(then);
    let preview = Preview { at, as_of, change };
    let (environment, at) =
        preview.setting(past, &db, &scope.staff, &scope.environment.id, &viewpoint).await?;
    block_in_place(|| paging.page_by_place(live(&environment, at, &viewpoint))).map(Json)
}
