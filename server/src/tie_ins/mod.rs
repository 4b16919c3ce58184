//! Cosmetic tie-ins: the queue that approvers work through.

use api::{Page, TieInFilter, TieInView};
use axum::Json;
use projections::tie_ins;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::clock;
use crate::http::{Paging, Params, Result, Scope, Table};

pub fn routes() -> Table {
    Table::default().on("GET E/tie-ins", queue, "Lists tie-ins, with those in an open change first")
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    #[serde(flatten)]
    filter: TieInFilter,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists the tie-ins, with those in an open change first.
async fn queue(
    scope: Scope,
    Params(Search { filter, paging }): Params<Search>,
) -> Result<Json<Page<TieInView>>> {
    paging
        .page_by_place(tie_ins::queue(
            &scope.staff.state,
            &scope.environment,
            &filter,
            clock::now(),
        ))
        .map(Json)
}
