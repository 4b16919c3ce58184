//! Templates: an event and what belongs to it, kept under a name to be copied again and again.

use std::collections::BTreeSet;

use api::{NewTemplate, Page, TemplateName, TemplateView};
use axum::Json;
use axum::extract::State;
use events::EnvironmentId;
use events::access::Permission;
use manifests::planning::bulk;
use manifests::{Id, Manifest, json};
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::preview::named;
use super::{IdPath, or_name_taken};
use crate::http::{
    ApiError, Body, Db, NoContent, Paging, Params, Path, Result, SMALL, Scope, Table,
};

/// How many templates one environment may have.
const MOST_TEMPLATES: i64 = 100;

/// How many bytes of JSON one template may hold.
const MOST_BYTES: usize = 4 << 20;

pub fn routes() -> Table {
    Table::default()
        .on("GET E/templates", list, "Lists templates")
        .on("PUT E/templates/{id}", keep, "Keeps manifests as a template")
        .on("PATCH E/templates/{id}", rename, "Renames a template")
        .on("DELETE E/templates/{id}", delete, "Deletes a template")
}

struct Row {
    id: String,
    name: String,
    contents: String,
}

impl Row {
    fn into_view(self) -> Option<TemplateView> {
        let manifests = serde_json::from_str(&self.contents).ok()?;
        Some(TemplateView { id: self.id.parse().ok()?, name: self.name, manifests })
    }
}

async fn list(
    State(db): Db,
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<TemplateView>>> {
    let EnvironmentId { game, name } = &scope.environment.id;
    let rows = sqlx::query_as!(
        Row,
        "SELECT id, name, contents FROM templates
         WHERE game = $1 AND environment = $2 ORDER BY lower(name), id",
        game.as_str(),
        name.as_str(),
    );
    let templates = rows.fetch_all(&db).await?.into_iter().filter_map(Row::into_view);
    paging.page_by_place(templates.collect()).map(Json)
}

/// Keeps the manifests as they are now, as a new template or in place of what one held.
async fn keep(
    State(db): Db,
    scope: Scope,
    Path(IdPath { id }): Path<IdPath>,
    request: Result<Body<NewTemplate, SMALL>>,
) -> Result<Json<TemplateView>> {
    let place = &scope.environment.id;
    let staff = scope.staff.at(scope.staff.log.fresh_state().await);
    let environment = staff.context().environment(place, Permission::Edit)?.clone();
    let Body(NewTemplate { name, refs, change }) = request?;
    let held = block_in_place(|| -> Result<_> {
        let catalogue = staff.context().catalogue(&environment, change)?;
        let selected = BTreeSet::from_iter(&refs).into_iter().map(|reference| {
            catalogue.get(reference).ok_or_else(|| ApiError::not_found(reference.to_string()))
        });
        let selected = selected.collect::<Result<Vec<_>>>()?;
        if selected.iter().map(|manifest| manifest.canonical().len()).sum::<usize>() > MOST_BYTES {
            let message = format!("a template holds up to {} MiB; keep fewer", MOST_BYTES >> 20);
            return Err(ApiError::invalid("/refs", message));
        }
        let held = bulk::template(&catalogue, &selected, staff.context().now);
        Ok(held.map_err(|fault| vec![fault])?)
    })?;
    let template =
        TemplateView { id, name: name.trim().into(), manifests: held.iter().map(named).collect() };
    let mut db = db.begin().await?;
    // The lock makes an environment's saves take turns, so that the count holds.
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('templates'), hashtext($1))")
        .bind(place.to_string())
        .execute(&mut *db)
        .await?;
    let kept = sqlx::query!(
        "INSERT INTO templates SELECT $1, $2, $3, $4, $5, $6
         WHERE (SELECT count(*) FROM templates WHERE game = $1 AND environment = $2 AND id <> $3) < $7
         ON CONFLICT (game, environment, id) DO UPDATE
         SET name = excluded.name, contents = excluded.contents, manifests = excluded.manifests",
        place.game.as_str(),
        place.name.as_str(),
        template.id.as_str(),
        template.name,
        json::canonical(&template.manifests),
        json::canonical(&held),
        MOST_TEMPLATES,
    );
    if kept.execute(&mut *db).await.map_err(name_taken)?.rows_affected() == 0 {
        let message = format!("there are {MOST_TEMPLATES} templates already; delete one");
        return Err(ApiError::invalid("", message));
    }
    db.commit().await?;
    Ok(Json(template))
}

async fn rename(
    State(db): Db,
    scope: Scope,
    Path(IdPath { id }): Path<IdPath>,
    request: Result<Body<TemplateName>>,
) -> Result<Json<TemplateView>> {
    let place = &scope.environment.id;
    scope.staff.context().environment(place, Permission::Edit)?;
    let Body(TemplateName { name }) = request?;
    let renamed = sqlx::query_as!(
        Row,
        "UPDATE templates SET name = $4 WHERE game = $1 AND environment = $2 AND id = $3
         RETURNING id, name, contents",
        place.game.as_str(),
        place.name.as_str(),
        id.as_str(),
        name.trim(),
    );
    let renamed = renamed.fetch_optional(&db).await.map_err(name_taken)?;
    renamed.and_then(Row::into_view).map(Json).ok_or_else(|| absent(&id))
}

async fn delete(
    State(db): Db,
    scope: Scope,
    Path(IdPath { id }): Path<IdPath>,
) -> Result<NoContent> {
    let place = &scope.environment.id;
    scope.staff.context().environment(place, Permission::Edit)?;
    let deleted = sqlx::query!(
        "DELETE FROM templates WHERE game = $1 AND environment = $2 AND id = $3",
        place.game.as_str(),
        place.name.as_str(),
        id.as_str(),
    );
    let is_deleted = deleted.execute(&db).await?.rows_affected() > 0;
    is_deleted.then_some(NoContent).ok_or_else(|| absent(&id))
}

/// What a template holds.
pub async fn manifests(db: &PgPool, place: &EnvironmentId, id: &Id) -> Result<Vec<Manifest>> {
    let written = sqlx::query_scalar!(
        "SELECT manifests FROM templates WHERE game = $1 AND environment = $2 AND id = $3",
        place.game.as_str(),
        place.name.as_str(),
        id.as_str(),
    );
    let written = written.fetch_optional(db).await?.ok_or_else(|| absent(id))?;
    block_in_place(|| serde_json::from_str(&written)).map_err(|why| {
        ApiError::invalid("/template", format!("this template cannot be read: {why}"))
    })
}

fn absent(id: &Id) -> ApiError {
    ApiError::not_found(format!("template {id}"))
}

fn name_taken(error: sqlx::Error) -> ApiError {
    or_name_taken(error, "one_template_per_name", "a template has this name; choose another")
}
