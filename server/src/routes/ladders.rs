//! Ladder statistics: a backend posts histograms, and staff read them.

use api::{HistogramReceipt, LadderView, NewHistogram, Page, Reading};
use axum::Json;
use axum::extract::State;
use chrono::NaiveDate;
use manifests::kinds::{Ladder, OfKind, Season};
use manifests::{Catalogue, Id, Manifest};
use projections::ladders::{Histogram, current_season, measured_span, words};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::clock;
use crate::http::{ApiError, App, Body, LadderBackend, Paging, Params, Path, Result, SMALL, Scope};
use crate::ladders::Series;
use crate::node::Node;

#[derive(Deserialize)]
pub struct LadderPath {
    id: Id,
}

#[derive(Deserialize, JsonSchema)]
pub struct InSeason {
    /// The current one by default.
    season: Option<Id>,
}

#[derive(Deserialize, JsonSchema)]
pub struct PageInSeason {
    /// The current one by default.
    season: Option<Id>,
    #[serde(flatten)]
    paging: Paging,
}

/// Takes a histogram. What is embargoed is refused exactly as what does not exist.
pub async fn post(
    State(node): App,
    LadderBackend(environment): LadderBackend,
    Path(LadderPath { id }): Path<LadderPath>,
    Body(NewHistogram { season, taken_at, buckets }): Body<NewHistogram, SMALL>,
) -> Result<Json<HistogramReceipt>> {
    let catalogue = &environment.catalogue;
    let now = clock::now();
    let revealed = |reference| catalogue.get(&reference).filter(|it| it.is_revealed(now));
    revealed(Ladder::reference(&id)).ok_or_else(|| no_ladder(&id))?;
    let span = revealed(Season::reference(&season)).and_then(|it| measured_span(catalogue, it));
    let histogram = Histogram { taken_at: taken_at.map_or(now, |it| it.0), buckets };
    let faults = histogram.faults(span.ok_or_else(|| no_season(&season))?, now);
    if !faults.is_empty() {
        return Err(faults.into());
    }
    let series = Series { environment: &environment.id, season: &season, ladder: &id };
    let day = histogram.taken_at.date_naive();
    Ok(Json(HistogramReceipt { day, kept: series.keep(&node.pool, &[histogram]).await? > 0 }))
}

/// Lists the ladders by id, each with its latest reading of the season.
pub async fn list(
    State(node): App,
    scope: Scope,
    Params(asked): Params<PageInSeason>,
) -> Result<Json<Page<LadderView>>> {
    let season = season(&scope, asked.season)?;
    let ladders = scope.environment.catalogue.of_kind::<Ladder>();
    let page = asked.paging.page_of_sorted(ladders, |(it, _)| it.reference.id.clone())?;
    let mut items = Vec::new();
    for ladder in page.items {
        items.push(view(&node, &scope, ladder, season.as_ref()).await?);
    }
    Ok(Json(Page { items, next: page.next }))
}

pub async fn read(
    State(node): App,
    scope: Scope,
    Path(LadderPath { id }): Path<LadderPath>,
    Params(asked): Params<InSeason>,
) -> Result<Json<LadderView>> {
    let ladder = ladder(&scope.environment.catalogue, &id)?;
    let season = season(&scope, asked.season)?;
    view(&node, &scope, ladder, season.as_ref()).await.map(Json)
}

/// Lists a season's readings, newest first.
pub async fn readings(
    State(node): App,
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
    let held = series.newest(&node.pool, before, paging.limit() + 1).await?;
    let ranks = ladder.ranks_in(Some(&season));
    let readings =
        held.iter().enumerate().map(|(index, it)| it.reading(ranks, held.get(index + 1)));
    Ok(Json(paging.page(readings, |reading| reading.taken_at.date_naive())))
}

async fn view(
    node: &Node,
    scope: &Scope,
    (manifest, ladder): (&Manifest, &Ladder),
    season: Option<&Id>,
) -> Result<LadderView> {
    let environment = &scope.environment.id;
    let catalogue = &scope.environment.catalogue;
    let mut held = Vec::new();
    if let Some(season) = season {
        let series = Series { environment, season, ladder: &manifest.reference.id };
        held = series.newest(&node.pool, None, 2).await?;
    }
    Ok(LadderView {
        manifest: manifest.clone(),
        season: season.cloned(),
        rewards: words::rewards(ladder, season, |item| Some(catalogue.name_of(item))),
        latest: held.first().map(|latest| latest.reading(ladder.ranks_in(season), held.get(1))),
    })
}

fn ladder<'a>(catalogue: &'a Catalogue, id: &Id) -> Result<(&'a Manifest, &'a Ladder)> {
    let manifest = catalogue.get(&Ladder::reference(id));
    manifest.and_then(|it| Some((it, it.spec_as()?))).ok_or_else(|| no_ladder(id))
}

/// The season that was asked for, or else the current one.
fn season(scope: &Scope, asked: Option<Id>) -> Result<Option<Id>> {
    let catalogue = &scope.environment.catalogue;
    match asked {
        Some(id) if catalogue.get(&Season::reference(&id)).is_none() => Err(no_season(&id)),
        Some(id) => Ok(Some(id)),
        None => Ok(current_season(catalogue, clock::now()).map(|it| it.reference.id.clone())),
    }
}

fn no_ladder(id: &Id) -> ApiError {
    ApiError::not_found(format!("ladder {id}"))
}

fn no_season(id: &Id) -> ApiError {
    ApiError::invalid("/season", format!("there is no season {id} here"))
}
