//! Stops, each of which takes one manifest off the air in an emergency.

use api::{Casualty, NewStop, Page, StopView};
use axum::Json;
use axum::extract::State;
use events::access::Permission;
use events::{Command, EnvironmentId, Event};
use projections::read_models::{self, Slice};

use super::published::ManifestPath;
use crate::gifts::leaks;
use crate::http::{
    ApiError, Created, Db, EnvironmentPath, NoContent, Paging, Params, Path, Result, Scope, Table,
    Write,
};
use crate::log::{Outcome, Reply};

pub fn routes() -> Table {
    Table::default()
        .on("GET E/stops", list, "Lists the stops in force")
        .on("POST E/stops", place, "Takes a manifest off the air at once")
        .takes::<NewStop>()
        .on("DELETE E/stops/{kind}/{id}", lift, "Lifts a stop")
        .on(
            "GET E/manifests/{kind}/{id}/dependents",
            dependents,
            "Lists what a stop would take down with it",
        )
}

/// Lists the stops that are in force, by ref.
async fn list(
    State(db): Db,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<StopView>>> {
    let environment = &scope.environment;
    let stops = environment.stops.keys().filter_map(|reference| environment.stop_view(reference));
    let mut page = paging.page_of_sorted(stops, |stop| stop.reference.clone())?;
    // A stop outlasts the removal of its manifest, whose name is then only in its history.
    for stop in &mut page.items {
        if environment.catalogue.get(&stop.reference).is_some() {
            continue;
        }
        let last_two = Slice { cursor: None, limit: 2 };
        let versions =
            read_models::history(&db, &environment.id, &stop.reference, last_two).await?;
        if let Some(last) = versions.into_iter().find_map(|version| version.manifest) {
            stop.name = last.name.clone();
        }
    }
    Ok(Json(page))
}

/// Lists what a stop of this manifest would take down with it.
async fn dependents(
    scope: Scope,
    Path(path): Path<ManifestPath>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Casualty>>> {
    let reference = path.into();
    if scope.environment.catalogue.get(&reference).is_none() {
        return Err(ApiError::not_found(reference.to_string()));
    }
    paging
        .page_of_sorted(scope.environment.casualties(&reference), |casualty| {
            casualty.reference.clone()
        })
        .map(Json)
}

/// Takes a manifest off the air at once.
async fn place(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<Created<Reply<StopView>>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Stop).map(drop)).await?;
    let NewStop { reference, reason } = write.json()?;
    let reason = leaks::masked(&write, &environment, &reference, reason).await;
    let command = Command::Stop { environment, reference, reason };
    Ok(Created(write.execute_and_answer(command, placed_stop).await?))
}

async fn lift(
    Path(environment): Path<EnvironmentPath>,
    Path(manifest): Path<ManifestPath>,
    write: Write,
) -> Result<NoContent> {
    let command = Command::LiftStop { environment: environment.into(), reference: manifest.into() };
    write.execute(command).await?;
    Ok(NoContent)
}

fn placed_stop(outcome: &Outcome) -> Option<StopView> {
    let Event::StopPlaced(stop) = outcome.first_event()? else { return None };
    outcome.after.environments.get(&stop.environment)?.stop_view(&stop.reference)
}
