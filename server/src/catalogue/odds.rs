//! The odds that are or were on the air, for staff.

use api::{OddsQuery, Page, TableOdds};
use axum::Json;
use axum::extract::State;
use manifests::Player;
use projections::odds;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::delivery::{Preview, require_known_player};
use crate::http::{Db, Paging, Params, Past, Result, Scope, Table};

pub fn routes() -> Table {
    Table::default().on(
        "GET E/odds",
        list,
        "Lists loot tables' odds at an instant, as they were then",
    )
}

#[derive(Deserialize, JsonSchema)]
struct Asked {
    #[serde(flatten)]
    query: OddsQuery,
    /// One player, as JSON. Without one, only what holds for everyone applies.
    player: Option<Player>,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists the tables that can be rolled at an instant, with their odds. For one in the past, those are
/// the odds that game servers really had.
async fn list(
    State(db): Db,
    scope: Scope,
    Params(Asked { query, player, paging }): Params<Asked>,
) -> Result<Json<Page<TableOdds>>> {
    let OddsQuery { table, at, change, viewpoint } = query;
    // An open change applies to today's plan.
    let past = at.filter(|_| change.is_none()).map(|time| Past { time, path: "/at" });
    let preview = Preview { at, as_of: None, change };
    let (environment, at) =
        preview.setting(past, &db, &scope.staff, &scope.environment.id, &viewpoint).await?;
    block_in_place(|| {
        let mut view = environment.view(at).seen_from(viewpoint);
        if let Some(player) = &player {
            require_known_player(&environment, player)?;
            view = view.for_player(player);
        }
        let tables = odds::on_air(&view, table.as_ref());
        let page = paging.page_of_sorted(tables, |drops| drops.table().clone())?;
        Ok(Json(page.map(|drops| odds::published(&view, &drops))))
    })
}
