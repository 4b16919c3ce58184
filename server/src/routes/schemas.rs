//! JSON Schemas for editors. They hold nothing of any game, so they need no token.

use axum::Json;
use manifests::{Kind, schema};
use projections::api::{KindView, Page};
use serde_json::Value;

use crate::http::{ApiError, Paging, Params, Path, Result};

/// Lists the kinds.
pub async fn list(Params(paging): Params<Paging>) -> Result<Json<Page<KindView>>> {
    let views = Kind::ALL.iter().map(|kind| KindView {
        kind: *kind,
        title: kind.label().into(),
        description: kind.schema()["description"].as_str().unwrap_or_default().into(),
        schema: format!("/v1/schemas/{kind}"),
    });
    paging.page_of_sorted(views, |view| view.kind).map(Json)
}

/// The schema of one kind, or as `manifest`, of a file that holds any manifest or a list of them.
pub async fn read(Path(name): Path<String>) -> Result<Json<Value>> {
    match name.strip_suffix(".json").unwrap_or(&name) {
        "manifest" => Ok(Json(schema::of_a_file())),
        kind => (kind.parse::<Kind>().map(|kind| Json(kind.schema().clone())))
            .map_err(|_| ApiError::not_found(format!("kind {kind:?}"))),
    }
}
