//! Requests to the server's HTTP API, with one function for each route. Pages read through a
//! `Remote` and write through a `Submission`. The bodies and answers are the types of the `api`
//! crate.

mod attempt;
mod bulk;
mod call;
mod changes;
mod claims;
mod codes;
mod drives;
mod effects;
mod exports;
mod goals;
mod languages;
mod odds;
mod outcomes;
mod people;
mod pictures;
mod remote;
mod submission;
mod switches;
mod tiers;
mod webhooks;

use std::fmt::Display;

use api::*;
pub use bulk::*;
pub use call::Call;
pub use changes::*;
pub use claims::*;
pub use codes::*;
pub use drives::*;
pub use effects::*;
use events::event::Freeze;
use events::{ChangeId, EnvironmentId, ExportLine, FreezeId};
pub use exports::*;
pub use goals::*;
pub use languages::*;
use manifests::rules::Rule;
use manifests::time::{Instant, Moment, Span};
use manifests::{Digest, Finding, Id, Kind, Ref, Viewpoint};
pub use odds::*;
pub use outcomes::*;
pub use people::*;
pub use pictures::*;
pub use remote::{Refresh, Remote};
use serde::de::IgnoredAny;
use serde_json::Value;
pub use submission::Submission;
pub use switches::*;
pub use tiers::*;
pub use webhooks::*;

use crate::targeting::shelf::Verdicts;

pub fn path(environment: &EnvironmentId, rest: impl Display) -> String {
    format!("/v1/games/{}/environments/{}/{rest}", environment.game, environment.name)
}

pub fn games() -> Call<Page<GameView>> {
    Call::get("/v1/games")
}

pub fn create_game(request: &NewGame) -> Call<GameView> {
    Call::post("/v1/games").json(request)
}

pub fn create_environment(game: &Id, request: &NewEnvironment) -> Call<EnvironmentView> {
    Call::post(format!("/v1/games/{game}/environments")).json(request)
}

pub fn environment(EnvironmentId { game, name }: &EnvironmentId) -> Call<EnvironmentView> {
    Call::get(format!("/v1/games/{game}/environments/{name}"))
}

pub fn set_approvals(environment: &EnvironmentId, approvals: u8) -> Call<ApprovalsInForce> {
    Call::put(path(environment, "approvals")).json(&WantedApprovals { approvals })
}

pub fn freezes(environment: &EnvironmentId) -> Call<Page<FreezeView>> {
    Call::get(path(environment, "freezes"))
}

pub fn declare_freeze(environment: &EnvironmentId, terms: &Freeze) -> Call<IgnoredAny> {
    Call::post(path(environment, "freezes")).json(terms)
}

pub fn lift_freeze(environment: &EnvironmentId, freeze: FreezeId) -> Call<IgnoredAny> {
    Call::delete(path(environment, format!("freezes/{freeze}")))
}

pub fn tie_ins(environment: &EnvironmentId) -> Call<Page<TieInView>> {
    Call::get(path(environment, "tie-ins"))
}

pub fn upload_artwork(game: &Id, file: web_sys::File) -> Call<Uploaded> {
    Call::post(format!("/v1/games/{game}/artwork")).body("application/octet-stream", file.into())
}

pub fn artwork_address(game: &Id, hash: Digest) -> String {
    format!("/v1/games/{game}/artwork/{hash}")
}

pub fn compare(environment: &EnvironmentId, sides: &Sides, excerpt: &Excerpt) -> Call<Comparison> {
    Call::get(path(environment, "compare")).params(sides).params(excerpt)
}

pub fn schema(kind: Kind) -> Call<Value> {
    Call::get(format!("/v1/schemas/{kind}"))
}

pub fn zones() -> Call<Page<String>> {
    Call::get("/v1/zones")
}

pub fn zone_updates(environment: &EnvironmentId) -> Call<Page<manifests::ZoneUpdate>> {
    Call::get(path(environment, "zone-updates"))
}

pub fn preview(request: &PreviewRequest, limit: usize) -> Call<SchedulePreview> {
    Call::post("/v1/schedules/preview").query("limit", Some(limit)).json(request)
}

/// The windows in `span`. `change` is the id of a change to include, or `open` for every open one.
pub fn timeline(
    environment: &EnvironmentId,
    span: Span,
    change: Option<impl Display>,
) -> Call<Page<TimelineWindow>> {
    Call::get(path(environment, "timeline"))
        .query("from", Some(Moment(span.from)))
        .query("to", Some(Moment(span.to)))
        .query("change", change)
        // Parsing a page blocks the browser, so pages are kept small enough for it to draw in
        // between.
        .in_pages_of(2_000)
}

/// The windows of the release and of every open change, less those that `viewpoint` does not get.
pub fn timeline_for(
    environment: &EnvironmentId,
    span: Span,
    viewpoint: &Viewpoint,
) -> Call<Page<TimelineWindow>> {
    timeline(environment, span, Some("open"))
        .query("platform", viewpoint.platform.as_ref())
        .query("region", viewpoint.region.as_ref())
}

pub fn manifests(environment: &EnvironmentId, kind: Option<Kind>) -> Call<Page<ManifestView>> {
    Call::get(path(environment, "manifests")).query("kind", kind)
}

/// Searches and sorts, with an open change applied if the filter names one.
pub fn search(environment: &EnvironmentId, filter: &ManifestFilter) -> Call<Page<ManifestView>> {
    Call::get(path(environment, "manifests")).params(filter)
}

/// Like `search`, but without the manifests' content, for a list that may run to thousands.
pub fn summaries(
    environment: &EnvironmentId,
    filter: &ManifestFilter,
) -> Call<Page<ManifestSummary>> {
    Call::get(path(environment, "manifest-summaries")).params(filter).in_pages_of(20_000)
}

/// A manifest as `change` would leave it.
pub fn manifest_in(
    environment: &EnvironmentId,
    reference: &Ref,
    change: Option<ChangeId>,
) -> Call<ManifestView> {
    Call::get(path(environment, format!("manifests/{reference}"))).query("change", change)
}

pub fn uses(
    environment: &EnvironmentId,
    reference: &Ref,
    change: Option<ChangeId>,
) -> Call<Page<Use>> {
    Call::get(path(environment, format!("manifests/{reference}/uses"))).query("change", change)
}

/// The findings of the trial's own manifests, and the worst `others` of the rest of its change.
pub fn trial(environment: &EnvironmentId, trial: &Trial, others: usize) -> Call<Page<Finding>> {
    Call::post(path(environment, "checks")).query("others", Some(others)).json(trial)
}

pub fn standing_findings(environment: &EnvironmentId) -> Call<Page<Finding>> {
    Call::get(path(environment, "findings"))
}

pub fn next_season(
    environment: &EnvironmentId,
    model: &Id,
    request: &NextSeasonRequest,
) -> Call<SeasonPlan> {
    Call::post(path(environment, format!("seasons/{model}/next"))).json(request)
}

pub fn extension(
    environment: &EnvironmentId,
    season: &Id,
    request: &ExtensionRequest,
) -> Call<SeasonPlan> {
    Call::post(path(environment, format!("seasons/{season}/extension"))).json(request)
}

pub fn roll_back(environment: &EnvironmentId, request: &Rollback) -> Call<ChangeSummary> {
    Call::post(path(environment, "rollback")).json(request).minimal()
}

pub fn promote(environment: &EnvironmentId, request: &Promotion) -> Call<ChangeSummary> {
    Call::post(path(environment, "promote")).json(request).minimal()
}

pub fn stops(environment: &EnvironmentId) -> Call<Page<StopView>> {
    Call::get(path(environment, "stops"))
}

pub fn dependents(environment: &EnvironmentId, reference: &Ref) -> Call<Page<Casualty>> {
    Call::get(path(environment, format!("manifests/{reference}/dependents")))
}

pub fn stop(environment: &EnvironmentId, request: &NewStop) -> Call<StopView> {
    Call::post(path(environment, "stops")).json(request)
}

pub fn lift_stop(environment: &EnvironmentId, reference: &Ref) -> Call<IgnoredAny> {
    Call::delete(path(environment, format!("stops/{reference}")))
}

pub fn history(environment: &EnvironmentId, reference: &Ref) -> Call<Page<ManifestVersion>> {
    Call::get(path(environment, format!("manifests/{reference}/history")))
}

pub fn ladders(environment: &EnvironmentId) -> Call<Page<LadderView>> {
    Call::get(path(environment, "ladders"))
}

pub fn ladder(environment: &EnvironmentId, id: &Id, season: Option<Id>) -> Call<LadderView> {
    Call::get(path(environment, format!("ladders/{id}"))).query("season", season)
}

pub fn readings(
    environment: &EnvironmentId,
    ladder: &Id,
    season: Option<Id>,
) -> Call<Page<Reading>> {
    Call::get(path(environment, format!("ladders/{ladder}/histograms"))).query("season", season)
}

pub fn releases(environment: &EnvironmentId, narrowing: &Narrowing) -> Call<Page<ReleaseView>> {
    Call::get(path(environment, "releases")).params(narrowing)
}

pub fn release(environment: &EnvironmentId, number: u32) -> Call<ReleaseView> {
    Call::get(path(environment, format!("releases/{number}")))
}

/// The snapshot as plain JSON, so that the page can show all of it, whatever fields it has gained.
pub fn snapshot(
    environment: &EnvironmentId,
    viewpoint: &Viewpoint,
    at: Option<Instant>,
    as_of: Option<Instant>,
    change: Option<ChangeId>,
) -> Call<Value> {
    Call::get(path(environment, "snapshot"))
        .queries(&viewpoint.parameters())
        .query("at", at.map(Moment))
        .query("asOf", as_of.map(Moment))
        .query("change", change)
}

pub fn resolve(environment: &EnvironmentId, request: &Resolve) -> Call<Verdicts> {
    Call::post(path(environment, "resolve")).json(request)
}

pub fn rule(
    environment: &EnvironmentId,
    rule: Rule,
    query: &[(&'static str, String)],
    at: Option<Moment>,
) -> Call<Value> {
    Call::get(path(environment, format!("rules/{rule}"))).queries(query).query("at", at)
}

/// The events of one environment, or of the whole log if `environment` is `None`.
pub fn log(environment: Option<&EnvironmentId>, filter: &LogFilter) -> Call<Page<IndexedEvent>> {
    Call::get(
        environment.map_or_else(|| "/v1/log/index".into(), |environment| path(environment, "log")),
    )
    .params(filter)
}

pub fn log_head() -> Call<LogHead> {
    Call::get("/v1/log/head")
}

pub fn export_line(position: u64) -> Call<Page<ExportLine>> {
    Call::get("/v1/log/events").query("after", position.checked_sub(1)).query("limit", Some(1))
}

pub fn inclusion_proof(position: u64) -> Call<InclusionProof> {
    Call::get("/v1/log/proofs/inclusion").query("position", Some(position))
}

/// A signed note, to be read with `Call::text`.
pub fn checkpoint() -> Call<String> {
    Call::get("/v1/log/checkpoint")
}

pub fn keys() -> Call<Keys> {
    Call::get("/v1/keys")
}

pub fn fleet(environment: &EnvironmentId, filter: &FleetFilter) -> Call<Page<FleetServer>> {
    Call::get(path(environment, "fleet")).params(filter)
}

pub fn cdn(environment: &EnvironmentId) -> Call<Page<CdnAudience>> {
    Call::get(path(environment, "cdn"))
}

pub fn fleet_shares(environment: &EnvironmentId) -> Call<Page<FleetShare>> {
    Call::get(path(environment, "fleet/releases"))
}
