//! What is published, and how it came to be.

use axum::Json;
use axum::extract::State;
use manifests::{Id, Kind, Ref};
use projections::api::{ManifestVersion, ManifestView, Page, ReleaseView};
use projections::read_models;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::{ApiError, App, Paging, Params, Path, Result, Scope};

#[derive(Deserialize, JsonSchema)]
pub struct Filter {
    kind: Option<Kind>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize)]
pub struct ManifestPath {
    kind: Kind,
    id: Id,
}

#[derive(Deserialize)]
pub struct ReleasePath {
    release: u32,
}

/// Lists the published manifests, by ref.
pub async fn list(
    scope: Scope,
    Params(filter): Params<Filter>,
) -> Result<Json<Page<ManifestView>>> {
    let all = scope.environment.catalogue.manifests();
    let wanted = all.filter(|manifest| filter.kind.is_none_or(|kind| kind == manifest.kind()));
    let page = filter.paging.page_of_sorted(wanted, |manifest| manifest.reference.clone())?;
    Ok(Json(page.map(|manifest| scope.environment.manifest_view(manifest))))
}

pub async fn read(scope: Scope, Path(path): Path<ManifestPath>) -> Result<Json<ManifestView>> {
    let reference = Ref { kind: path.kind, id: path.id };
    let manifest = scope.environment.catalogue.get(&reference);
    let view = manifest.map(|manifest| scope.environment.manifest_view(manifest));
    view.map(Json).ok_or(ApiError::not_found(reference.to_string()))
}

/// Lists every version of a manifest, newest first. A removed one keeps its history.
pub async fn history(
    State(node): App,
    scope: Scope,
    Path(path): Path<ManifestPath>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<ManifestVersion>>> {
    let (reference, slice) = (Ref { kind: path.kind, id: path.id }, paging.slice()?);
    let versions =
        read_models::history(&node.pool, &scope.environment.id, &reference, slice).await?;
    if versions.is_empty() && slice.cursor.is_none() {
        return Err(ApiError::not_found(reference.to_string()));
    }
    Ok(Json(paging.page(versions, |version| version.release)))
}

/// Lists the releases, newest first.
pub async fn list_releases(
    State(node): App,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<ReleaseView>>> {
    let releases =
        read_models::releases(&node.pool, &scope.environment.id, paging.slice()?).await?;
    Ok(Json(paging.page(releases, |release| release.release)))
}

pub async fn read_release(
    State(node): App,
    scope: Scope,
    Path(ReleasePath { release }): Path<ReleasePath>,
) -> Result<Json<ReleaseView>> {
    let view = read_models::release(&node.pool, &scope.environment.id, release).await?;
    view.map(Json).ok_or(ApiError::not_found(format!("release {release}")))
}
