//! Posting and reading rating histograms.

use std::sync::Arc;

use api::{HistogramReceipt, LadderView, NewHistogram, Page, Reading};
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use chrono::NaiveDate;
use events::event::Bearer;
use manifests::kinds::{Ladder, OfKind, Season};
use manifests::{Catalogue, Id, Manifest};
use projections::Environment;
use projections::ladders::{Histogram, current_season, measured_span, words};
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::PgPool;

use super::Series;
use crate::clock;
use crate::http::operation::{Describe, Operation};
use crate::http::{
    ApiError, Body, Db, EnvironmentPath, Paging, Params, Path, Result, RouteState, SMALL, Scope,
    Table, require_own,
};

pub fn routes() -> Table {
    Table::default()
        .on("GET E/ladders", list, "Lists ladders with their distributions")
        .on("GET E/ladders/{id}", read, "A ladder with its distribution")
        .on("GET E/ladders/{id}/histograms", readings, "Lists a ladder's readings in a season")
        .on(
            "POST E/ladders/{id}/histograms",
            post,
            "Posts a rating histogram, with a ladders token",
        )
}

/// A caller with a ladders token for the environment in the path.
struct LadderBackend(Arc<Environment>);

impl FromRequestParts<RouteState> for LadderBackend {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, route: &RouteState) -> Result<Self> {
        let (Bearer::Ladders(own), state) = route.common.identify(parts).await? else {
            return Err(ApiError::forbidden("this needs a token with the scope \"ladders\""));
        };
        let Path(path) = Path::<EnvironmentPath>::from_request_parts(parts, &()).await?;
        require_own(&own, &path.into())?;
        let environment = state.environments.get(&own).cloned();
        environment.map(Self).ok_or_else(|| ApiError::not_found(format!("environment {own}")))
    }
}

impl Describe for LadderBackend {
    fn describe(operation: &mut Operation) {
        operation.needs_token = true;
    }
}

#[derive(Deserialize)]
struct LadderPath {
    id: Id,
}

#[derive(Deserialize, JsonSchema)]
struct InSeason {
    /// The current one by default.
    season: Option<Id>,
}

#[derive(Deserialize, JsonSchema)]
struct PageInSeason {
    /// The current one by default.
    season: Option<Id>,
    #[serde(flatten)]
    paging: Paging,
}

/// Takes a histogram. What is embargoed is refused exactly as what does not exist.
async fn post(
    State(db): Db,
    LadderBackend(environment): LadderBackend,
    Path(LadderPath { id }): Path<LadderPath>,
    Body(NewHistogram { season, taken_at, buckets }): Body<NewHistogram, SMALL>,
) -> Result<Json<HistogramReceipt>> {
    let catalogue = &environment.catalogue;
    let now = clock::now();
    let revealed =
        |reference| catalogue.get(&reference).filter(|manifest| manifest.is_revealed(now));
    revealed(Ladder::reference(&id)).ok_or_else(|| no_ladder(&id))?;
    let span = revealed(Season::reference(&season))
        .and_then(|manifest| measured_span(catalogue, manifest));
    let histogram = Histogram { taken_at: taken_at.map_or(now, |moment| moment.0), buckets };
    let faults = histogram.faults(span.ok_or_else(|| no_season(&season))?, now);
    if !faults.is_empty() {
        return Err(faults.into());
    }
    let series = Series { environment: &environment.id, season: &season, ladder: &id };
    let day = histogram.taken_at.date_naive();
    Ok(Json(HistogramReceipt { day, kept: series.keep(&db, &[histogram]).await? > 0 }))
}

/// Lists the ladders by id, each with its latest reading of the season.
async fn list(
    State(db): Db,
    scope: Scope,
    Params(asked): Params<PageInSeason>,
) -> Result<Json<Page<LadderView>>> {
    let season = season(&scope, asked.season)?;
    let ladders = scope.environment.catalogue.of_kind::<Ladder>();
    let page =
        asked.paging.page_of_sorted(ladders, |(manifest, _)| manifest.reference.id.clone())?;
    let mut items = Vec::new();
    for ladder in page.items {
        items.push(view(&db, &scope, ladder, season.as_ref()).await?);
    }
    Ok(Json(Page { items, next: page.next }))
}

async fn read(
    State(db): Db,
    scope: Scope,
    Path(LadderPath { id }): Path<LadderPath>,
    Params(asked): Params<InSeason>,
) -> Result<Json<LadderView>> {
    let ladder = ladder(&scope.environment.catalogue, &id)?;
    let season = season(&scope, asked.season)?;
    view(&db, &scope, ladder, season.as_ref()).await.map(Json)
}

/// Lists a season's readings, newest first.
async fn readings(
    State(db): Db,
    scope: Scope,
    Path(LadderPath { id }): Path<LadderPath>,
    Params(PageInSeason { season: asked, paging }): Params<PageInSeason>,
) -> Result<Json<Page<Reading>>> {
    let (_, ladder) = ladder(&scope.environment.catalogue, &id)?;
    let Some(season) = season(&scope, asked)? else {
        return Ok(Json(Page { items: Vec::new(), next: None }));
    };
    let series = Series { environment: &scope.environment.id, season: &season, ladder: &id };
    // Postgres's dates start later than chrono's, and no histogram is older than 1970.
    let before = paging.cursor::<NaiveDate>()?.map(|day| day.max(NaiveDate::default()));
    let held = series.newest(&db, before, paging.limit() + 1).await?;
    let ranks = ladder.all_ranks_in(Some(&season));
    let readings = held
        .iter()
        .enumerate()
        .map(|(index, histogram)| histogram.reading(&ranks, held.get(index + 1)));
    Ok(Json(paging.page(readings, |reading| reading.taken_at.date_naive())))
}

async fn view(
    db: &PgPool,
    scope: &Scope,
    (manifest, ladder): (&Manifest, &Ladder),
    season: Option<&Id>,
) -> Result<LadderView> {
    let environment = &scope.environment.id;
    let catalogue = &scope.environment.catalogue;
    let mut held = Vec::new();
    if let Some(season) = season {
        let series = Series { environment, season, ladder: &manifest.reference.id };
        held = series.newest(db, None, 2).await?;
    }
    Ok(LadderView {
        manifest: manifest.clone(),
        season: season.cloned(),
        rewards: words::rewards(ladder, season, |item| Some(catalogue.name_of(item))),
        latest: held
            .first()
            .map(|latest| latest.reading(&ladder.all_ranks_in(season), held.get(1))),
    })
}

fn ladder<'a>(catalogue: &'a Catalogue, id: &Id) -> Result<(&'a Manifest, &'a Ladder)> {
    let manifest = catalogue.get(&Ladder::reference(id));
    manifest.and_then(|manifest| Some((manifest, manifest.spec_as()?))).ok_or_else(|| no_ladder(id))
}

/// The season that was asked for, or else the current one.
fn season(scope: &Scope, asked: Option<Id>) -> Result<Option<Id>> {
    let catalogue = &scope.environment.catalogue;
    match asked {
        Some(id) if catalogue.get(&Season::reference(&id)).is_none() => Err(no_season(&id)),
        Some(id) => Ok(Some(id)),
        None => {
            Ok(current_season(catalogue, clock::now()).map(|season| season.reference.id.clone()))
        }
    }
}

fn no_ladder(id: &Id) -> ApiError {
    ApiError::not_found(format!("ladder {id}"))
}

fn no_season(id: &Id) -> ApiError {
    ApiError::invalid("/season", format!("there is no season {id} here"))
}
