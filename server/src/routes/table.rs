//! A router that remembers its routes, so that they can be listed.

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, on};

use crate::node::Node;

const ENVIRONMENT: &str = "/v1/games/{game}/environments/{environment}";

#[derive(Default)]
pub struct Table {
    pub router: Router<Arc<Node>>,
    /// Each as `GET /v1/games`.
    pub routes: Vec<String>,
}

impl Table {
    /// `route` is a method and a path, in which a leading `E` is the environment's.
    pub fn on<T: 'static>(mut self, route: &str, handler: impl Handler<T, Arc<Node>>) -> Self {
        let route = route.replacen(" E", &format!(" {ENVIRONMENT}"), 1);
        let (method, path) = route.split_once(' ').expect("a method and a path");
        let method = method.parse::<Method>().ok().and_then(|it| MethodFilter::try_from(it).ok());
        self.router = self.router.route(path, on(method.expect("a method"), handler));
        self.routes.push(route);
        self
    }
}
