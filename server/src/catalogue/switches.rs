//! Switches: published manifests that are off until someone starts them.

use api::{Page, SwitchEnd, SwitchFilter, SwitchStart, SwitchView};
use axum::Json;
use events::access::Permission;
use events::event::{SwitchEnded, SwitchStarted};
use events::{Command, EnvironmentId, Event};
use manifests::Ref;
use schemars::JsonSchema;
use serde::Deserialize;

use super::published::ManifestPath;
use crate::clock;
use crate::gifts::leaks;
use crate::http::{
    ApiError, Created, EnvironmentPath, Paging, Params, Path, Result, Scope, Table, Write,
};
use crate::log::{Outcome, Reply};

pub fn routes() -> Table {
    Table::default()
        .on("GET E/switches", list, "Lists the switches, with who started each and why")
        .on("POST E/switches", start, "Starts a switch at once")
        .takes::<SwitchStart>()
        .on("GET E/switches/{kind}/{id}", read, "One switch, with its run")
        .on("POST E/switches/{kind}/{id}/end", end, "Ends a running switch at once")
        .takes::<SwitchEnd>()
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    #[serde(flatten)]
    filter: SwitchFilter,
    #[serde(flatten)]
    paging: Paging,
}

/// Lists the published switches, by ref.
async fn list(
    scope: Scope,
    Params(Search { filter, paging }): Params<Search>,
) -> Result<Json<Page<SwitchView>>> {
    let environment = &scope.environment;
    let now = clock::now();
    let refs: Vec<&Ref> = match filter.running {
        Some(true) => environment.running(now).collect(),
        _ => environment
            .catalogue
            .manifests()
            .filter(|manifest| manifest.is_a_switch())
            .map(|switch| &switch.reference)
            .collect(),
    };
    let switches = refs.into_iter().filter_map(|reference| environment.switch_view(reference, now));
    let wanted = switches
        .filter(|switch| filter.running.is_none_or(|running| running == switch.run.is_some()));
    paging.page_of_sorted(wanted, |switch| switch.reference.clone()).map(Json)
}

async fn read(scope: Scope, Path(path): Path<ManifestPath>) -> Result<Json<SwitchView>> {
    let reference = Ref::from(path);
    let switch = scope.environment.switch_view(&reference, clock::now());
    switch.map(Json).ok_or_else(|| ApiError::not_found(format!("switch {reference}")))
}

async fn start(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<Created<Reply<SwitchView>>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Publish).map(drop)).await?;
    let SwitchStart { reference, reason } = write.json()?;
    let reason = leaks::masked(&write, &environment, &reference, reason).await;
    let command = Command::StartSwitch { environment, reference, reason };
    Ok(Created(write.execute_and_answer(command, switched).await?))
}

async fn end(
    Path(environment): Path<EnvironmentPath>,
    Path(manifest): Path<ManifestPath>,
    mut write: Write,
) -> Result<Json<Reply<SwitchView>>> {
    let environment = EnvironmentId::from(environment);
    write.authorise(|cx| cx.environment(&environment, Permission::Stop).map(drop)).await?;
    let SwitchEnd { reason } = write.json()?;
    let reference = Ref::from(manifest);
    let reason = leaks::masked(&write, &environment, &reference, reason).await;
    let command = Command::EndSwitch { environment, reference, reason };
    Ok(Json(write.execute_and_answer(command, switched).await?))
}

/// The switch that a command has just started or ended.
fn switched(outcome: &Outcome) -> Option<SwitchView> {
    let (Event::SwitchStarted(SwitchStarted { environment, reference, .. })
    | Event::SwitchEnded(SwitchEnded { environment, reference, .. })) = outcome.first_event()?
    else {
        return None;
    };
    outcome.after.environments.get(environment)?.switch_view(reference, outcome.after.time)
}
