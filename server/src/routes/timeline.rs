//! Windows for staff: of a release and its open changes, or of a schedule that is being written.

use axum::Json;
use manifests::schedule::Plan;
use manifests::time::{Moment, Span, tzdb};
use manifests::{Finding, read, snapshot};
use projections::api::{Page, PreviewRequest, SchedulePreview, TimelineWindow};
use projections::timeline::{Timeline, windows_within_limit};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::http::{ApiError, Body, Paging, Params, Result, Scope, Staff};

type WindowPaging = Paging<20_000>;

#[derive(Deserialize, JsonSchema)]
pub struct View {
    /// The start of the UTC day by default.
    from: Option<Moment>,
    /// 35 days after `from` by default.
    to: Option<Moment>,
    /// An open change's id, or `open` for all of them.
    change: Option<String>,
    #[serde(flatten)]
    paging: WindowPaging,
}

/// Lists the windows that overlap `[from, to)`, or whose phases do.
pub async fn list(scope: Scope, Params(view): Params<View>) -> Result<Json<Page<TimelineWindow>>> {
    let (cx, environment) = (scope.staff.context(), &*scope.environment);
    let from = view.from.unwrap_or(Moment(snapshot::outlook(cx.now).from));
    let span = span(from, view.to.unwrap_or(Moment(from.0 + snapshot::HORIZON)))?;
    let wanted = view.change.as_deref();
    let changes: Vec<_> = (cx.state.changes_in(&environment.id))
        .filter(|change| wanted.is_some_and(|id| id == "open" || id == change.id.to_string()))
        .collect();
    if changes.is_empty() && wanted.is_some_and(|id| id != "open") {
        return Err(ApiError::invalid("/change", "expected \"open\", or an open change here"));
    }
    block_in_place(|| {
        let mut timeline = Timeline::of(&environment.catalogue, span)?;
        for change in changes {
            timeline.add_change(
                change.id,
                &environment.catalogue,
                &cx.pinned(change, environment),
            )?;
        }
        view.paging.page_by_place(timeline.into_windows()).map(Json)
    })
}

/// Expands a schedule with this build's zone rules, and says it in words. Nothing is stored.
pub async fn preview(
    _: Staff,
    Params(paging): Params<WindowPaging>,
    Body(request): Body<PreviewRequest>,
) -> Result<Json<SchedulePreview>> {
    let span = span(request.from, request.to)?;
    block_in_place(|| {
        let schedule = read::schedule(&request.schedule).map_err(|faults| {
            faults.into_iter().map(|fault| fault.under("/schedule")).collect::<Vec<Finding>>()
        })?;
        let rules = schedule.zone().name().and_then(tzdb::rules);
        let windows = windows_within_limit(&Plan::new(&schedule, rules.as_deref()), span, 0)?;
        Ok(Json(SchedulePreview {
            when: schedule.in_words(),
            windows: paging.page_by_place(windows)?,
        }))
    })
}

/// Lists the zones that a schedule can name, besides `local`.
pub async fn zones(_: Staff, Params(paging): Params<WindowPaging>) -> Result<Json<Page<String>>> {
    paging.page_of_sorted(tzdb::names().map(String::from), String::clone).map(Json)
}

fn span(Moment(from): Moment, Moment(to): Moment) -> Result<Span> {
    if from < to {
        Ok(Span { from, to })
    } else {
        Err(ApiError::invalid("/to", "this must be after from"))
    }
}
