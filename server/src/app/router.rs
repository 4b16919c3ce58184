//! Makes one router of every feature's routes.

use std::sync::Arc;

use axum::Router;
use axum::http::{Extensions, HeaderMap, Method, StatusCode};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::MethodRouter;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{Predicate, SizeAbove};

use super::{Node, health, metrics, reference};
use crate::exports::{Exporter, export};
use crate::http::operation::Operation;
use crate::http::{
    ApiError, Contract, Placement, Prebuilt, QueryUse, Table, any_origin, cross_origin_rules,
    guard, observe, refuse_query,
};
use crate::{
    audit, bulk, catalogue, cdn, changes, charity, console, delivery, games, gifts, goals,
    importing, ladders, languages, outcomes, people, pictures, public, tie_ins, webhooks,
};

/// Every feature's routes, each with the part of the node that is the feature's own state.
fn features() -> impl Iterator<Item = Mounted> {
    let stateless = |_: &Arc<Node>| Arc::new(());
    let features = [
        mount(audit::routes(), |node| node.keys.clone()),
        mount(bulk::routes(), stateless),
        mount(catalogue::routes(), stateless),
        mount(cdn::routes(), |node| node.cdn.clone()),
        mount(changes::routes(), stateless),
        mount(charity::routes(), |node| node.charity.clone()),
        mount(console::routes(), stateless),
        mount(delivery::routes(), |node| node.delivery.clone()),
        mount(games::routes(), stateless),
        mount(goals::routes(), stateless),
        mount(gifts::routes(), stateless),
        mount(importing::routes(), stateless),
        mount(ladders::routes(), stateless),
        mount(languages::routes(), stateless),
        mount(outcomes::routes(), stateless),
        mount(people::routes(), |node| node.people.clone()),
        mount(pictures::routes(), stateless),
        mount(public::routes(), |node| node.public_pages.clone()),
        mount(reference::routes(), stateless),
        mount(tie_ins::routes(), stateless),
        mount(webhooks::routes(), |node| node.webhooks.clone()),
        // These report on the whole node.
        mount(health::routes().merge(metrics::routes()), Arc::clone),
    ];
    features.into_iter().flatten()
}

/// A route that needs only a node to be served. The documents are made without one.
struct Mounted {
    contract: Contract,
    serve: Serve,
}

type Serve = Box<dyn FnOnce(&Arc<Node>) -> MethodRouter>;

fn mount<F: 'static>(table: Table<F>, state_of: fn(&Arc<Node>) -> Arc<F>) -> Vec<Mounted> {
    let mounted = table.routes.into_iter().map(|route| Mounted {
        contract: route.contract,
        serve: Box::new(move |node| (route.serve)(node.route_state(state_of(node)))),
    });
    mounted.collect()
}

pub fn router(node: &Arc<Node>) -> Router {
    let mut polls = Router::new();
    let mut for_any_origin = Router::new();
    let mut others = match node.can_write() {
        true => Router::new().fallback(console::page),
        false => Router::new().fallback(delivery_only),
    };
    for Mounted { contract, serve } in features() {
        let path = &contract.operation.path;
        match contract.placement {
            Placement::Poll => polls = polls.route(path, serve(node)),
            Placement::AnyOrigin => {
                let route = with_query_middleware(serve(node), &contract, node);
                for_any_origin = for_any_origin.route(path, route);
            }
            Placement::FullNodes if !node.can_write() => {}
            Placement::FullNodes | Placement::EveryNode => {
                others = others.route(path, with_query_middleware(serve(node), &contract, node));
            }
        }
    }
    // A preflight has a method that its route lacks, so that fallback must lie inside the layers.
    let for_any_origin = for_any_origin
        .method_not_allowed_fallback(wrong_method)
        .route_layer(cross_origin_rules())
        .route_layer(from_fn(any_origin));
    others
        .layer(from_fn(guard))
        .merge(for_any_origin)
        .layer(from_fn_with_state(node.traffic.clone(), observe))
        .merge(polls)
        .method_not_allowed_fallback(wrong_method)
}

fn with_query_middleware(route: MethodRouter, contract: &Contract, node: &Node) -> MethodRouter {
    match contract.query_use() {
        QueryUse::Untouched => route,
        QueryUse::Refused => route.route_layer(from_fn(refuse_query)),
        QueryUse::Exportable => {
            let exporter = Exporter {
                common: node.common.clone(),
                db: node.db.clone(),
                log: node.writer.reader.clone(),
                list: contract.is_exported().then(|| contract.operation.clone()),
            };
            // Only lists are long enough to gain from compression, and none of them holds a secret.
            let is_fresh =
                |_, _, _: &HeaderMap, marks: &Extensions| marks.get::<Prebuilt>().is_none();
            route.route_layer(from_fn_with_state(Arc::new(exporter), export)).route_layer(
                CompressionLayer::new().compress_when(SizeAbove::new(4096).and(is_fresh)),
            )
        }
    }
}

/// Each method and path that the router takes, but for the console's pages.
pub fn listed() -> impl Iterator<Item = String> {
    let operations = features().map(|route| route.contract.operation);
    operations.map(|Operation { method, path, .. }| format!("{method} {path}"))
}

/// What the OpenAPI document shows.
pub fn operations() -> impl Iterator<Item = Operation> {
    features().flat_map(|route| route.contract.into_documented())
}

async fn delivery_only() -> ApiError {
    let detail =
        "this node only delivers snapshots; use one that was started without --delivery-only";
    ApiError::new(StatusCode::NOT_FOUND, "delivery-only", detail)
}

async fn wrong_method(method: Method) -> ApiError {
    let detail = format!("this route does not take {method}; the Allow header lists what it takes");
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", detail)
}
