//! What a load balancer or a service manager asks of a node.

use std::time::Instant;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::Node;
use crate::clock;
use crate::http::{ApiError, Own, Placement, Result, Table};

pub fn routes() -> Table<Node> {
    Table::default()
        .on("GET /healthz", alive, "Whether the process is up")
        .placed(Placement::EveryNode)
        .on("GET /readyz", ready, "Whether this node should get traffic")
        .placed(Placement::EveryNode)
}

/// Whether the process is up.
async fn alive() -> Json<Value> {
    Json(json!({ "status": "alive" }))
}

/// Whether this node should get traffic. It stays ready while Postgres is away, because it can
/// still answer polls and every other node would be as badly off.
async fn ready(State(node): Own<Node>) -> Result<Json<Value>> {
    let state = node.writer.reader.state();
    let lacks_keys = node.keys.missing(&state) == state.snapshot_keys.len();
    let no_keys = "this node has none of the keys that now sign snapshots; copy their files to it";
    let fault = (node.writer.reader.halted().map(|why| why.to_string()))
        .or_else(|| lacks_keys.then(|| no_keys.into()))
        .or_else(clock::fault)
        .or_else(|| node.driver.fault(Instant::now()));
    match fault {
        Some(why) => Err(ApiError::unavailable(why)),
        None => Ok(Json(json!({ "status": "ready" }))),
    }
}
