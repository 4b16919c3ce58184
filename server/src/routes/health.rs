use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use crate::http::{ApiError, App, Result};

/// Whether the process is up.
pub async fn alive() -> Json<Value> {
    Json(json!({ "status": "alive" }))
}

/// Whether this node should get traffic. It stays ready while Postgres is away, because it can
/// still answer polls and every other node would be as badly off.
pub async fn ready(State(node): App) -> Result<Json<Value>> {
    let state = node.writer.state();
    match node.writer.halted() {
        Some(why) => Err(ApiError::unavailable(&*why)),
        None if node.keys.missing(&state) == state.snapshot_keys.len() => {
            Err(ApiError::unavailable(
                "this node has none of the keys that now sign snapshots; copy their files to it",
            ))
        }
        None => Ok(Json(json!({ "status": "ready" }))),
    }
}
