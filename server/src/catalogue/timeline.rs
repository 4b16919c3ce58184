//! Windows for staff: of a release and its open changes, or of a schedule that is being written.

use std::sync::LazyLock;

use api::{Page, PreviewRequest, SchedulePreview, TimelineWindow};
use axum::Json;
use axum::extract::State;
use decisions::Context;
use events::access::Permission;
use events::{ChangeId, EnvironmentId};
use manifests::schedule::{Plan, Zone};
use manifests::time::{Moment, Span, tzdb};
use manifests::{Catalogue, Finding, Id, Kind, Viewpoint, ZoneUpdate, read, snapshot};
use projections::timeline::{Timeline, TooManyWindows, WindowFilter, windows_within_limit};
use projections::{Change, Environment};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use super::unfinished_lists::UnfinishedLists;
use crate::changes::unless_published;
use crate::http::{
    ApiError, Body, Db, Fixed, Paging, Params, Past, Result, SMALL, Scope, Staff, Table, known_at,
};

pub fn routes() -> Table {
    Table::default()
        .on("GET E/timeline", list, "Lists the windows in a span of time")
        .on("POST /v1/schedules/preview", preview, "The windows that a schedule would have")
        .on("GET E/zone-updates", zone_updates, "Lists the pinned zones whose rules have changed")
        .on("GET /v1/zones", zones, "Lists the names of zones")
}

type WindowPaging = Paging<20_000>;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct View {
    /// By default the start of the UTC day, of `asOf` or else of now.
    from: Option<Moment>,
    /// 35 days after `from` by default.
    to: Option<Moment>,
    /// Use only the events up to this time.
    as_of: Option<Moment>,
    /// An open change's id, or `open` for all of them.
    change: Option<String>,
    /// Leaves out what is meant for other platforms.
    platform: Option<Id>,
    /// Leaves out what is meant for other regions.
    region: Option<Id>,
    kind: Option<Kind>,
    /// Words that must each be in its name or ref, in any case.
    #[schemars(length(max = 300))]
    q: Option<String>,
    #[serde(flatten)]
    paging: WindowPaging,
}

/// All that a list of windows depends on, besides the state.
#[derive(PartialEq)]
struct Question {
    environment: EnvironmentId,
    span: Span,
    changes: Vec<ChangeId>,
    viewpoint: Viewpoint,
    filter: WindowFilter,
}

/// The console reads a large game's timeline in dozens of pages.
static BEING_READ: UnfinishedLists<projections::State, Question, TimelineWindow> =
    UnfinishedLists::new();

/// Lists the windows that overlap `[from, to)`, or whose phases do.
async fn list(
    State(db): Db,
    scope: Scope,
    Params(view): Params<View>,
) -> Result<Json<Page<TimelineWindow>>> {
    let named = view.change.as_deref().and_then(|id| id.parse().ok());
    let is_published = named.is_some()
        && view.as_of.is_none()
        && unless_published(&db, &scope.staff, &scope.environment.id, named).await?.is_none();
    let (state, environment) =
        &known_at(view.as_of.map(Past::as_of), &db, &scope.staff, &scope.environment.id).await?;
    let cx = Context { state, ..scope.staff.context() };
    let today = snapshot::outlook(view.as_of.map_or(cx.now, |Moment(then)| then));
    let from = view.from.unwrap_or(Moment(today.from));
    let span = span(from, view.to.unwrap_or(Moment(from.0 + snapshot::HORIZON)))?;
    let wanted = view.change.as_deref().filter(|_| !is_published);
    let changes: Vec<_> = (cx.state.changes_in(&environment.id))
        .filter(|change| wanted.is_some_and(|id| id == "open" || id == change.id.to_string()))
        .collect();
    if changes.is_empty() && wanted.is_some_and(|id| id != "open") {
        return Err(ApiError::invalid("/change", "expected \"open\", or an open change here"));
    }
    let question = Question {
        environment: environment.id.clone(),
        span,
        changes: changes.iter().map(|change| change.id).collect(),
        viewpoint: Viewpoint { platform: view.platform, region: view.region, target: None },
        filter: WindowFilter { kind: view.kind, words: view.q.unwrap_or_default().to_lowercase() },
    };
    block_in_place(|| {
        let windows = match BEING_READ.take(state, &question) {
            Some(windows) => windows,
            None => windows(cx, environment, &changes, &question).map_err(|too_many| {
                ApiError::invalid("/to", format!("{too_many}, or filter by kind or by name"))
            })?,
        };
        let page = view.paging.page_by_place(windows.iter().collect())?.map(TimelineWindow::clone);
        if page.next.is_some() {
            BEING_READ.keep(state, question, windows);
        }
        Ok(Json(page))
    })
}

fn windows(
    cx: Context,
    environment: &Environment,
    changes: &[&Change],
    question: &Question,
) -> Result<Vec<TimelineWindow>, TooManyWindows> {
    let Question { span, viewpoint, filter, .. } = question;
    let mut timeline = Timeline::filtered(environment, *span, viewpoint.clone(), filter.clone())?;
    for change in changes {
        timeline.add_change(change.id, &environment.catalogue, &cx.pinned(change, environment))?;
    }
    Ok(timeline.into_windows())
}

/// Expands a schedule, and says it in words. Nothing is stored.
///
/// With an environment, its pinned zone rules apply and its manifests can be anchors. Without one,
/// this build's zone rules apply.
async fn preview(
    State(db): Db,
    staff: Staff,
    Params(paging): Params<WindowPaging>,
    Body(mut request): Body<PreviewRequest, SMALL>,
) -> Result<Json<SchedulePreview>> {
    let span = span(request.from, request.to)?;
    if let Some((game, name)) = request.game.clone().zip(request.environment.clone()) {
        let environment = EnvironmentId { game, name };
        request.change = unless_published(&db, &staff, &environment, request.change).await?;
    }
    let catalogue = &catalogue_for(staff.context(), &request)?;
    block_in_place(|| {
        let schedule = read::schedule(&request.schedule).map_err(|faults| {
            faults.into_iter().map(|fault| fault.under("/schedule")).collect::<Vec<Finding>>()
        })?;
        let zone = schedule.zone().and_then(Zone::name);
        let rules =
            zone.and_then(|name| catalogue.zone(name).cloned().or_else(|| tzdb::rules(name)));
        let anchor = schedule.anchor().map(|(field, reference)| {
            let window =
                catalogue.get(reference).and_then(|manifest| catalogue.plan(manifest)?.as_anchor());
            let message = match request.environment {
                Some(_) => format!("{reference} is not a manifest with one window here"),
                None => format!("to place this by {reference}, send game and environment"),
            };
            window.ok_or_else(|| ApiError::invalid(&format!("/schedule/{field}"), message))
        });
        let anchor = anchor.transpose()?;
        let plan = Plan::new(&schedule, rules.as_ref(), anchor.as_ref());
        if plan.first_in(Span::ALWAYS, |_| true).is_none() {
            let message =
                "once this is placed in time it has no window; check its start and its end";
            return Err(vec![Finding::error("never-occurs", "/schedule", message)].into());
        }
        Ok(Json(SchedulePreview {
            when: schedule.in_words_naming(|other| catalogue.name_of(other)),
            windows: paging.page_by_place(windows_within_limit(&plan, span)?)?,
        }))
    })
}

/// The catalogue that a previewed schedule would be part of.
fn catalogue_for(cx: Context, request: &PreviewRequest) -> Result<Catalogue> {
    let id = match (request.game.clone(), request.environment.clone()) {
        (Some(game), Some(name)) => EnvironmentId { game, name },
        (None, None) if request.change.is_none() => return Ok(Catalogue::default()),
        (game, _) => {
            let field = if game.is_some() { "/environment" } else { "/game" };
            return Err(vec![Finding::missing(field, "give game and environment together")].into());
        }
    };
    Ok(cx.catalogue(cx.environment(&id, Permission::Read)?, request.change)?)
}

/// Lists the pinned zones whose rules have changed since, with the windows that would move.
async fn zone_updates(
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<ZoneUpdate>>> {
    let cx = scope.staff.context();
    let updates = block_in_place(|| scope.environment.catalogue.zone_updates(cx.zones, cx.now));
    paging.page_of_sorted(updates, |update| update.zone.clone()).map(Json)
}

/// Lists the zones that a schedule can name, besides `local`.
async fn zones(_: Staff, Params(paging): Params<WindowPaging>) -> Result<Fixed<Page<String>>> {
    fn names() -> impl Iterator<Item = String> {
        tzdb::names().map(String::from)
    }
    static WHOLE: LazyLock<Fixed<Page<String>>> =
        LazyLock::new(|| Fixed::new(&Page { items: names().collect(), next: None }));
    if paging.holds_all(tzdb::names().count()) {
        return Ok(WHOLE.clone());
    }
    Ok(Fixed::new(&paging.page_of_sorted(names(), String::clone)?))
}

fn span(Moment(from): Moment, Moment(to): Moment) -> Result<Span> {
    if from < to {
        Ok(Span { from, to })
    } else {
        Err(ApiError::invalid("/to", "this must be after from"))
    }
}
