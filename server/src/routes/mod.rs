//! The HTTP API. Handlers read input and word answers; the rules are in `decisions`.

use std::sync::Arc;

use axum::http::{Method, StatusCode};
use axum::routing::{delete, get, post, put};
use axum::{Router, middleware};
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::SizeAbove;

use crate::http::{ApiError, guard, refuse_query};
use crate::node::Node;
use crate::{console, delivery, public};

mod catalogue;
mod changes;
mod checks;
mod games;
mod health;
mod imports;
mod ladders;
mod log;
mod people;
mod proposals;
mod rules;
mod schemas;
mod seasons;
mod session;
mod stops;
mod timeline;
mod tokens;
mod transfers;

const ENVIRONMENT: &str = "/v1/games/{game}/environments/{environment}";

pub fn router(node: Arc<Node>) -> Router {
    without_a_query()
        .route_layer(middleware::from_fn(refuse_query))
        // Only lists are long enough to gain, and none of them holds a secret.
        .merge(with_a_query().layer(CompressionLayer::new().compress_when(SizeAbove::new(4096))))
        .route("/healthz", get(health::alive))
        .route("/readyz", get(health::ready))
        .route("/assets/{version}/{file}", get(console::asset))
        .route("/public/{game}/{environment}", get(public::page))
        .fallback(console::page)
        .layer(middleware::from_fn(guard))
        // After the layer, so that a poll pays for no middleware.
        .route(&format!("{ENVIRONMENT}/snapshot"), get(delivery::poll))
        .method_not_allowed_fallback(wrong_method)
        .with_state(node)
}

/// Each of these reads its query with `Params`, which refuses what it does not know.
fn with_a_query() -> Router<Arc<Node>> {
    let environment = Router::new()
        .route("/changes", get(changes::list))
        .route("/findings", get(checks::standing))
        .route("/imports", post(imports::import))
        .route("/ladders", get(ladders::list))
        .route("/ladders/{id}", get(ladders::read))
        .route("/ladders/{id}/histograms", get(ladders::readings))
        .route("/log", get(log::of_environment))
        .route("/manifests", get(catalogue::list))
        .route("/manifests/{kind}/{id}", get(catalogue::read))
        .route("/manifests/{kind}/{id}/dependents", get(stops::dependents))
        .route("/manifests/{kind}/{id}/history", get(catalogue::history))
        .route("/manifests/{kind}/{id}/uses", get(catalogue::uses))
        .route("/releases", get(catalogue::list_releases))
        .route("/rules/{rule}", get(rules::evaluate))
        .route("/stops", get(stops::list))
        .route("/timeline", get(timeline::list))
        .route("/zone-updates", get(timeline::zone_updates));
    Router::new()
        .nest(ENVIRONMENT, environment)
        .route("/v1/changes/{id}/activity", get(changes::activity))
        .route("/v1/games", get(games::list))
        .route("/v1/log/events", get(log::events))
        .route("/v1/log/index", get(log::index))
        .route("/v1/schedules/preview", post(timeline::preview))
        .route("/v1/schemas", get(schemas::list))
        .route("/v1/tokens", get(tokens::list))
        .route("/v1/users", get(people::list))
        .route("/v1/zones", get(timeline::zones))
}

fn without_a_query() -> Router<Arc<Node>> {
    let environment = Router::new()
        .route("/", get(games::read_environment))
        .route("/changes", post(changes::open))
        .route("/checks", post(checks::trial))
        .route("/promote", post(transfers::promote))
        .route("/rollback", post(transfers::roll_back))
        .route("/seasons/{id}/extension", post(seasons::extension))
        .route("/seasons/{id}/next", post(seasons::next))
        .route("/stops", post(stops::place))
        .route("/stops/{kind}/{id}", delete(stops::lift))
        .route("/ladders/{id}/histograms", post(ladders::post))
        .route("/releases/{release}", get(catalogue::read_release));
    let change = Router::new()
        .route("/", get(changes::read).put(changes::revise).patch(changes::amend))
        .route("/approve", post(changes::approve))
        .route("/comments", post(changes::comment))
        .route("/publish", post(changes::publish))
        .route("/reject", post(changes::reject))
        .route("/submit", post(changes::submit))
        .route("/withdraw", post(changes::withdraw));
    Router::new()
        .nest(ENVIRONMENT, environment)
        .nest("/v1/changes/{id}", change)
        .route("/v1/games", post(games::create))
        .route("/v1/games/{game}", get(games::read))
        .route("/v1/games/{game}/environments", post(games::add_environment))
        .route("/v1/join", post(session::join))
        .route("/v1/keys", get(log::keys))
        .route("/v1/log/checkpoint", get(log::checkpoint))
        .route("/v1/log/head", get(log::head))
        .route("/v1/schemas/{name}", get(schemas::read))
        .route("/v1/session", get(session::read).post(session::sign_in).delete(session::sign_out))
        .route("/v1/session/demo", post(session::sign_in_to_demo))
        .route("/v1/setup", post(session::set_up))
        .route("/v1/tokens", post(tokens::issue))
        .route("/v1/tokens/{id}", delete(tokens::revoke))
        .route("/v1/users", post(people::invite))
        .route("/v1/users/{id}/grants", put(people::set_grants))
        .route("/v1/users/{id}/invitation", post(people::invite_again))
}

async fn wrong_method(method: Method) -> ApiError {
    let detail = format!("this route does not take {method}; the Allow header lists what it takes");
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", detail)
}
