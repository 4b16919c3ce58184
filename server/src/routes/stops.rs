use api::{Casualty, NewStop, Page, StopView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::access::Permission;
use events::{Command, EnvironmentId, Event};
use projections::read_models::{self, Slice};
use serde_json::Value;

use super::catalogue::ManifestPath;
use crate::http::{
    ApiError, App, EnvironmentPath, Paging, Params, Path, Result, Scope, Write, to_json,
};
use crate::writer::Outcome;

/// Lists the stops that are in force, by ref.
pub async fn list(
    State(node): App,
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
            read_models::history(&node.pool, &environment.id, &stop.reference, last_two).await?;
        if let Some(last) = versions.into_iter().find_map(|version| version.manifest) {
            stop.name = last.name.clone();
        }
    }
    Ok(Json(page))
}

/// Lists what a stop of this manifest would take down with it.
pub async fn dependents(
    scope: Scope,
    Path(path): Path<ManifestPath>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Casualty>>> {
    let reference = path.into();
    if scope.environment.catalogue.get(&reference).is_none() {
        return Err(ApiError::not_found(reference.to_string()));
    }
    paging
        .page_of_sorted(scope.environment.casualties(&reference), |it| it.reference.clone())
        .map(Json)
}

/// Takes a manifest off the air at once.
pub async fn place(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<(StatusCode, Json<Value>)> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Stop).map(drop)).await?;
    let NewStop { reference, reason } = write.json()?;
    let reply = write.execute(Command::Stop { environment, reference, reason }, answer).await?;
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

pub async fn lift(
    Path(environment): Path<EnvironmentPath>,
    Path(manifest): Path<ManifestPath>,
    write: Write,
) -> Result<StatusCode> {
    let command = Command::LiftStop { environment: environment.into(), reference: manifest.into() };
    write.execute(command, |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn answer(Outcome { after, events, .. }: &Outcome) -> Value {
    to_json(&events.iter().find_map(|recorded| match &recorded.event {
        Event::StopPlaced(it) => after.environments.get(&it.environment)?.stop_view(&it.reference),
        _ => None,
    }))
}
