//! How far community goals have come.
//!
//! An outcome is a total so far, so a goal's progress is its latest outcome and never a sum of them.
//! That is why a repeated post counts once, and a later one corrects it.

use api::GoalView;
use axum::Json;
use axum::extract::State;
use manifests::kinds::{Goal, OfKind};
use manifests::rules::MilestoneStanding;
use manifests::time::Span;
use manifests::{Id, Manifest};
use projections::Environment;
use serde::Deserialize;
use sqlx::PgPool;

use crate::clock;
use crate::http::{ApiError, Caller, Db, EnvironmentPath, Path, Result, Table};
use crate::outcomes::Shelf;

pub fn routes() -> Table {
    Table::default().on("GET E/goals/{id}", read, "A community goal's total and its milestones")
}

#[derive(Deserialize)]
struct GoalPath {
    id: Id,
}

/// To a game server, a goal that is embargoed or stopped is one that does not exist.
async fn read(
    State(db): Db,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    Path(GoalPath { id }): Path<GoalPath>,
) -> Result<Json<GoalView>> {
    let environment = caller.environment(&path.into())?;
    let reference = Goal::reference(&id);
    let absent = || ApiError::absent(format!("there is no {reference}"));
    let manifest = {
        let view = environment.view(clock::now());
        let is_staff = matches!(caller, Caller::Staff(_));
        let known = environment.catalogue.get(&reference).filter(|own| is_staff || view.shows(own));
        known.and_then(|plain| view.effective(plain)).ok_or_else(absent)?
    };
    progress(&db, environment, &manifest).await?.map(Json).ok_or_else(absent)
}

/// The progress of `manifest`, which is a goal of `environment` with any overrides applied.
pub async fn progress(
    db: &PgPool,
    environment: &Environment,
    manifest: &Manifest,
) -> sqlx::Result<Option<GoalView>> {
    let window = environment.catalogue.first_window(manifest, Span::ALWAYS);
    let (Some(goal), Some(window)) = (manifest.spec_as::<Goal>(), window) else { return Ok(None) };
    let shelf = Shelf { environment: &environment.id, reference: &manifest.reference };
    let latest = shelf.latest(db, &goal.metric, window.extent.start).await?;
    // The cast rounds down, and takes a negative sum for 0.
    let total = latest.as_ref().map_or(0, |latest| latest.sum as u64);
    Ok(Some(GoalView {
        reference: manifest.reference.clone(),
        name: manifest.name.clone(),
        metric: goal.metric.clone(),
        start: window.extent.start,
        end: window.extent.end,
        total,
        players: latest.as_ref().map_or(0, |latest| latest.players),
        taken_at: latest.as_ref().map(|latest| latest.taken_at),
        synthetic: latest.is_some_and(|latest| latest.is_synthetic),
        reached: goal.reached(total).len(),
        share: goal.share(total),
        milestones: MilestoneStanding::all_of(goal, total),
    }))
}
