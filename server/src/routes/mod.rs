//! The HTTP API. Handlers read input and word answers; the rules are in `decisions`.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{Method, StatusCode};
use axum::response::Response;
use axum::{Router, middleware};
use futures_util::future::Either;
use tower::Service;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::SizeAbove;

use self::table::Table;
use crate::http::{ApiError, export, guard, refuse_query};
use crate::node::Node;
use crate::{console, delivery, public};

mod calendars;
mod catalogue;
mod changes;
mod checks;
mod drives;
mod entries;
mod fleet;
mod freezes;
mod games;
mod health;
mod imports;
mod ladders;
mod log;
mod metrics;
mod people;
mod proofs;
mod proposals;
mod reports;
mod rules;
mod schemas;
mod seasons;
mod session;
mod sso;
mod stops;
mod table;
mod tie_ins;
mod timeline;
mod tokens;
mod transfers;
mod webhooks;

/// All that a node answers. Most polls never reach the router.
pub fn service(
    node: Arc<Node>,
) -> impl Service<Request, Response = Response, Error = Infallible, Future: Send> + Clone + Send {
    let router =
        if node.can_write() { router(node.clone()) } else { delivery_router(node.clone()) };
    tower::service_fn(move |request: Request| match delivery::shortcut(&node, &request) {
        Some(response) => Either::Left(ready(Ok(response))),
        None => Either::Right(Box::pin(router.clone().call(request))),
    })
}

fn delivery_router(node: Arc<Node>) -> Router {
    let detail =
        "this node only delivers snapshots; use one that was started without --delivery-only";
    let absent = async move || ApiError::new(StatusCode::NOT_FOUND, "delivery-only", detail);
    for_game_servers()
        .router
        .fallback(absent)
        .method_not_allowed_fallback(wrong_method)
        .with_state(node)
}

fn router(node: Arc<Node>) -> Router {
    // Only lists are long enough to gain, and none of them holds a secret.
    let compression = CompressionLayer::new().compress_when(SizeAbove::new(4096));
    (without_a_query().router.route_layer(middleware::from_fn(refuse_query)))
        .merge(with_a_query().router.layer(middleware::from_fn(export)).layer(compression))
        .merge(with_a_query_and_no_list().router)
        .merge(with_any_query().router)
        .fallback(console::page)
        .layer(middleware::from_fn(guard))
        .merge(for_game_servers().router)
        .method_not_allowed_fallback(wrong_method)
        .with_state(node)
}

/// Each method and path that the router takes, but for the console's pages.
pub fn listed() -> impl Iterator<Item = String> {
    let tables = [
        for_game_servers(),
        with_a_query(),
        with_a_query_and_no_list(),
        without_a_query(),
        with_any_query(),
    ];
    tables.into_iter().flat_map(|table| table.routes)
}

/// Polls pay for no middleware. These are all that a delivery node has.
fn for_game_servers() -> Table {
    Table::default()
        .on("GET E/rules/{rule}", rules::evaluate.layer(middleware::from_fn(guard)))
        .on("GET E/snapshot", delivery::poll)
        .on("GET E/stream", delivery::stream)
        .on("GET /healthz", health::alive)
        .on("GET /metrics", metrics::metrics)
        .on("GET /readyz", health::ready.layer(middleware::from_fn(guard)))
        .on("GET /v1/keys", log::keys)
}

/// Links and providers add parameters of their own.
fn with_any_query() -> Table {
    Table::default()
        .on("GET /assets/{version}/{file}", console::asset)
        .on("GET /public/{game}/{environment}", public::page)
        .on("GET /public/{game}/{environment}/drives/{id}", public::drive)
        .on("GET /v1/session/sso/callback", sso::finish)
}

/// Each of these reads its query with `Params`, which refuses what it does not know.
fn with_a_query() -> Table {
    Table::default()
        .on("GET E/changes", changes::list)
        .on("GET E/compare", transfers::compare)
        .on("GET E/drives", drives::list)
        .on("GET E/drives/{id}/lines", drives::lines)
        .on("GET E/findings", checks::standing)
        .on("GET E/fleet", fleet::list)
        .on("GET E/fleet/releases", fleet::releases)
        .on("GET E/freezes", freezes::list)
        .on("POST E/imports", imports::import)
        .on("GET E/ladders", ladders::list)
        .on("GET E/ladders/{id}", ladders::read)
        .on("GET E/ladders/{id}/histograms", ladders::readings)
        .on("GET E/log", log::of_environment)
        .on("GET E/manifests", catalogue::list)
        .on("GET E/manifests/{kind}/{id}", catalogue::read)
        .on("GET E/manifests/{kind}/{id}/dependents", stops::dependents)
        .on("GET E/manifests/{kind}/{id}/history", catalogue::history)
        .on("GET E/manifests/{kind}/{id}/uses", catalogue::uses)
        .on("GET E/releases", catalogue::list_releases)
        .on("GET E/stops", stops::list)
        .on("GET E/tie-ins", tie_ins::queue)
        .on("GET E/timeline", timeline::list)
        .on("GET E/webhooks", webhooks::list)
        .on("GET E/zone-updates", timeline::zone_updates)
        .on("GET /v1/calendars/{secret}", calendars::feed)
        .on("GET /v1/changes/{id}/activity", changes::activity)
        .on("GET /v1/changes/{id}/conflicts", changes::conflicts)
        .on("GET /v1/games", games::list)
        .on("GET /v1/log/events", log::events)
        .on("GET /v1/log/index", log::index)
        .on("POST /v1/schedules/preview", timeline::preview)
        .on("GET /v1/schemas", schemas::list)
        .on("GET /v1/session/sso", sso::begin)
        .on("GET /v1/tokens", tokens::list)
        .on("GET /v1/users", people::list)
        .on("GET /v1/webhooks/{id}/deliveries", webhooks::deliveries)
        .on("GET /v1/zones", timeline::zones)
}

/// These read their query too, but `format` is not the export of a list, and none is compressed.
fn with_a_query_and_no_list() -> Table {
    Table::default()
        .on("GET E/drives/{id}/evidence", drives::evidence)
        .on("POST E/drives/{id}/reports", reports::record)
        .on("GET E/drives/{id}/statement", drives::statement)
        .on("GET /v1/log/proofs/consistency", proofs::consistency)
        .on("GET /v1/log/proofs/inclusion", proofs::inclusion)
}

fn without_a_query() -> Table {
    Table::default()
        .on("GET E", games::read_environment)
        .on("PUT E/approvals", games::set_approvals)
        .on("POST E/changes", changes::open)
        .on("POST E/checks", checks::trial)
        .on("GET E/drives/{id}", drives::read)
        .on("POST E/drives/{id}/decisions", entries::decide)
        .on("GET E/drives/{id}/files/{hash}", reports::download)
        .on("DELETE E/drives/{id}/files/{hash}", reports::erase)
        .on("POST E/drives/{id}/rates", entries::rate)
        .on("POST E/drives/{id}/receipts", reports::upload_receipt)
        .on("POST E/drives/{id}/remittances", entries::remit)
        .on("POST E/drives/{id}/reversals", entries::reverse)
        .on("POST E/drives/{id}/sign-off", entries::sign_off)
        .on("POST E/freezes", freezes::declare)
        .on("DELETE E/freezes/{id}", freezes::lift)
        .on("POST E/ladders/{id}/histograms", ladders::post)
        .on("POST E/promote", transfers::promote)
        .on("GET E/releases/{release}", catalogue::read_release)
        .on("POST E/rollback", transfers::roll_back)
        .on("POST E/seasons/{id}/extension", seasons::extension)
        .on("POST E/seasons/{id}/next", seasons::next)
        .on("POST E/stops", stops::place)
        .on("DELETE E/stops/{kind}/{id}", stops::lift)
        .on("POST E/webhooks", webhooks::add)
        .on("GET /v1/changes/{id}", changes::read)
        .on("PUT /v1/changes/{id}", changes::revise)
        .on("PATCH /v1/changes/{id}", changes::amend)
        .on("POST /v1/changes/{id}/approve", changes::approve)
        .on("POST /v1/changes/{id}/comments", changes::comment)
        .on("POST /v1/changes/{id}/publish", changes::publish)
        .on("POST /v1/changes/{id}/reject", changes::reject)
        .on("POST /v1/changes/{id}/submit", changes::submit)
        .on("POST /v1/changes/{id}/unschedule", changes::unschedule)
        .on("POST /v1/changes/{id}/withdraw", changes::withdraw)
        .on("POST /v1/games", games::create)
        .on("GET /v1/games/{game}", games::read)
        .on("POST /v1/games/{game}/artwork", tie_ins::upload)
        .on("GET /v1/games/{game}/artwork/{hash}", tie_ins::picture)
        .on("DELETE /v1/games/{game}/artwork/{hash}", tie_ins::erase)
        .on("POST /v1/games/{game}/environments", games::add_environment)
        .on("GET /v1/groups", people::groups)
        .on("PUT /v1/groups", people::map_groups)
        .on("POST /v1/join", session::join)
        .on("GET /v1/log/checkpoint", log::checkpoint)
        .on("GET /v1/log/export", log::export)
        .on("GET /v1/log/head", log::head)
        .on("GET /v1/schemas/{name}", schemas::read)
        .on("GET /v1/session", session::read)
        .on("POST /v1/session", session::sign_in)
        .on("DELETE /v1/session", session::sign_out)
        .on("POST /v1/session/demo", session::sign_in_to_demo)
        .on("PUT /v1/session/password", session::set_password)
        .on("POST /v1/setup", session::set_up)
        .on("POST /v1/tokens", tokens::issue)
        .on("DELETE /v1/tokens/{id}", tokens::revoke)
        .on("POST /v1/users", people::invite)
        .on("DELETE /v1/users/{id}", people::erase)
        .on("PUT /v1/users/{id}/grants", people::set_grants)
        .on("POST /v1/users/{id}/invitation", people::invite_again)
        .on("DELETE /v1/webhooks/{id}", webhooks::remove)
        .on("POST /v1/webhooks/{id}/deliveries/{number}/retry", webhooks::retry)
        .on("POST /v1/webhooks/{id}/test", webhooks::test)
}

async fn wrong_method(method: Method) -> ApiError {
    let detail = format!("this route does not take {method}; the Allow header lists what it takes");
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", detail)
}
