//! What a change, or something that is still being typed, does to the odds of loot tables.

use api::{OddsComparison, Page, Trial};
use axum::Json;
use axum::extract::State;
use events::access::Permission;
use events::{ChangeId, EnvironmentId};
use manifests::time::{Instant, tzdb};
use manifests::{Catalogue, Edit, Kind};
use projections::odds::Comparer;
use projections::read_models;
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::reading::recorded;
use super::transfers::catalogue_at;
use super::{proposals, unless_published};
use crate::http::{Db, EnvironmentPath, LARGE, Paging, Params, Path, Result, Staff, Table, UpTo};

pub fn routes() -> Table {
    Table::default()
        .on("GET /v1/changes/{id}/odds", list, "Lists what a change does to loot tables' odds")
        .on("POST E/odds/checks", trial, "The odds that manifests would give, storing nothing")
        .takes::<Trial>()
}

/// Lists the odds before and after a change: of the tables that it writes, of those that hold them, and
/// under overrides. For a published change, those are of its release and the one before. A change that
/// was closed otherwise has none.
async fn list(
    State(db): Db,
    staff: Staff,
    Path(id): Path<ChangeId>,
    Params(paging): Params<Paging<100>>,
) -> Result<Json<Page<OddsComparison>>> {
    let cx = staff.context();
    let Ok((change, environment)) = cx.open_change(id, Permission::Read) else {
        return of_a_closed_change(&db, &staff, id, &paging).await;
    };
    block_in_place(|| {
        let edit = cx.pinned(change, environment);
        let after = environment.catalogue.edited(&edit);
        compared([&environment.catalogue, &after], &edit, cx.now, &paging)
    })
}

async fn of_a_closed_change(
    db: &PgPool,
    staff: &Staff,
    id: ChangeId,
    paging: &Paging<100>,
) -> Result<Json<Page<OddsComparison>>> {
    let none = || Ok(Json(Page { items: Vec::new(), next: None }));
    let summary = recorded(db, staff, id).await?;
    let Some(release) = summary.release else { return none() };
    let Some((_, content)) = read_models::last_written(db, id).await? else { return none() };
    // Most changes cannot alter odds, and need no earlier release to be read.
    let can_alter = |kind| matches!(kind, Kind::LootTable | Kind::Override | Kind::Experiment);
    if !content.edit.refs().any(|written| can_alter(written.kind)) {
        return none();
    }
    let environment = staff.context().environment(&summary.environment_id(), Permission::Read)?;
    let before = catalogue_at(db, environment, release.saturating_sub(1)).await?;
    block_in_place(|| {
        let after = before.edited(&content.edit);
        compared([&before, &after], &content.edit, summary.updated_at, paging)
    })
}

/// Compares the published odds with those that these manifests would give, on top of any open change.
/// Malformed manifests give none.
async fn trial(
    State(db): Db,
    Path(path): Path<EnvironmentPath>,
    Params(paging): Params<Paging<100>>,
    UpTo(write): UpTo<LARGE>,
) -> Result<Json<Page<OddsComparison>>> {
    let cx = write.staff.context();
    let environment = cx.environment(&EnvironmentId::from(path), Permission::Read)?;
    let (Trial { remove, change, .. }, entries) = proposals::read(&write)?;
    let change = unless_published(&db, &write.staff, &environment.id, change).await?;
    let change = change.map(|id| cx.change_in(environment, id)).transpose()?;
    block_in_place(|| {
        let published = &environment.catalogue;
        let drafted = change.map(|change| published.edited(&cx.pinned(change, environment)));
        let drafted = drafted.as_ref().unwrap_or(published);
        let edit = Edit { put: entries.put, remove, ..Edit::default() };
        let after = drafted.edited(&drafted.pin_zones(&edit, tzdb::rules));
        compared([published, &after], &edit, cx.now, &paging)
    })
}

fn compared(
    [before, after]: [&Catalogue; 2],
    edit: &Edit,
    now: Instant,
    paging: &Paging<100>,
) -> Result<Json<Page<OddsComparison>>> {
    let comparer = Comparer::new(before, after, now);
    Ok(Json(paging.page_by_place(comparer.cases(edit))?.map(|case| comparer.compare(case))))
}
