//! Saved views: a list's filters, order and columns under a name.

use api::{NewSavedView, Page, SavedView, SavedViewEdit};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::UserId;
use events::access::Permission;
use manifests::{Id, json};
use serde::Deserialize;
use sqlx::PgPool;

use super::or_name_taken;
use crate::http::{ApiError, Body, Db, NoContent, Paging, Params, Path, Result, Staff, Table};

/// How many views one person may have in one game.
const MOST_VIEWS: i64 = 100;

pub fn routes() -> Table {
    Table::default()
        .on(
            "GET /v1/games/{game}/views",
            list,
            "Lists the caller's saved views and the shared ones",
        )
        .on("PUT /v1/games/{game}/views/{id}", save, "Saves a view of a list")
        .on("PATCH /v1/games/{game}/views/{id}", edit, "Renames a view, or shares it")
        .on("DELETE /v1/games/{game}/views/{id}", delete, "Deletes a view")
}

#[derive(Deserialize)]
struct GamePath {
    game: Id,
}

#[derive(Deserialize)]
struct ViewPath {
    game: Id,
    id: Id,
}

struct Row {
    id: String,
    owner: i64,
    name: String,
    shared: bool,
    settings: String,
}

impl Row {
    fn into_view(self) -> Option<SavedView> {
        Some(SavedView {
            id: self.id.parse().ok()?,
            name: self.name,
            owner: UserId(self.owner.cast_unsigned()),
            shared: self.shared,
            settings: serde_json::from_str(&self.settings).ok()?,
        })
    }
}

async fn list(
    State(db): Db,
    staff: Staff,
    Path(GamePath { game }): Path<GamePath>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<SavedView>>> {
    staff.context().require(Permission::Read, Some(&game))?;
    let rows = sqlx::query_as!(
        Row,
        "SELECT id, owner, name, shared, settings FROM saved_views
         WHERE game = $1 AND (shared OR owner = $2) ORDER BY lower(name), id",
        game.as_str(),
        staff.user.0.cast_signed(),
    );
    let views = rows.fetch_all(&db).await?.into_iter().filter_map(Row::into_view);
    paging.page_by_place(views.collect()).map(Json)
}

/// Saves a new view, or replaces one of the caller's own.
async fn save(
    State(db): Db,
    staff: Staff,
    Path(ViewPath { game, id }): Path<ViewPath>,
    Body(NewSavedView { name, shared, settings }): Body<NewSavedView>,
) -> Result<Json<SavedView>> {
    staff.context().require(Permission::Read, Some(&game))?;
    let name = name.trim().to_owned();
    let owner = staff.user.0.cast_signed();
    let mut db = db.begin().await?;
    // The lock makes one person's saves take turns, so that the count holds.
    sqlx::query_scalar!("SELECT id FROM people WHERE id = $1 FOR NO KEY UPDATE", owner)
        .fetch_optional(&mut *db)
        .await?
        .ok_or_else(|| ApiError::forbidden("you have been erased"))?;
    let others = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM saved_views WHERE owner = $1 AND game = $2 AND id <> $3"#,
        owner,
        game.as_str(),
        id.as_str(),
    );
    if others.fetch_one(&mut *db).await? >= MOST_VIEWS {
        let message = format!("you have {MOST_VIEWS} views of this game already; delete one");
        return Err(ApiError::invalid("", message));
    }
    let saved = sqlx::query!(
        "INSERT INTO saved_views VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (game, id) DO UPDATE
         SET name = excluded.name, shared = excluded.shared, settings = excluded.settings
         WHERE saved_views.owner = excluded.owner",
        game.as_str(),
        id.as_str(),
        owner,
        name,
        shared,
        json::canonical(&settings),
    );
    if saved.execute(&mut *db).await.map_err(name_taken)?.rows_affected() == 0 {
        let detail = "a colleague's view has this id; choose another";
        return Err(ApiError::new(StatusCode::CONFLICT, "already-exists", detail));
    }
    db.commit().await?;
    Ok(Json(SavedView { id, name, owner: staff.user, shared, settings }))
}

async fn edit(
    State(db): Db,
    staff: Staff,
    Path(path): Path<ViewPath>,
    Body(SavedViewEdit { name, shared }): Body<SavedViewEdit>,
) -> Result<Json<SavedView>> {
    require_say_over(&db, &staff, &path).await?;
    let edited = sqlx::query_as!(
        Row,
        "UPDATE saved_views SET name = coalesce($3, name), shared = coalesce($4, shared)
         WHERE game = $1 AND id = $2 RETURNING id, owner, name, shared, settings",
        path.game.as_str(),
        path.id.as_str(),
        name.as_deref().map(str::trim),
        shared,
    );
    let edited = edited.fetch_optional(&db).await.map_err(name_taken)?;
    edited.and_then(Row::into_view).map(Json).ok_or_else(|| absent(&path))
}

async fn delete(State(db): Db, staff: Staff, Path(path): Path<ViewPath>) -> Result<NoContent> {
    require_say_over(&db, &staff, &path).await?;
    sqlx::query!(
        "DELETE FROM saved_views WHERE game = $1 AND id = $2",
        path.game.as_str(),
        path.id.as_str(),
    )
    .execute(&db)
    .await?;
    Ok(NoContent)
}

/// Its owner may alter a view. So may an administrator if it is shared, since its owner may have left.
/// To others, a private view does not exist.
async fn require_say_over(db: &PgPool, staff: &Staff, path: &ViewPath) -> Result<()> {
    staff.context().require(Permission::Read, Some(&path.game))?;
    let user = staff.user.0.cast_signed();
    let owner = sqlx::query_scalar!(
        "SELECT owner FROM saved_views WHERE game = $1 AND id = $2 AND (shared OR owner = $3)",
        path.game.as_str(),
        path.id.as_str(),
        user,
    );
    let owner = owner.fetch_optional(db).await?.ok_or_else(|| absent(path))?;
    if owner != user && staff.context().require(Permission::Administer, Some(&path.game)).is_err() {
        return Err(ApiError::forbidden("only its owner or an administrator can alter this view"));
    }
    Ok(())
}

fn absent(path: &ViewPath) -> ApiError {
    ApiError::not_found(format!("view {}", path.id))
}

fn name_taken(error: sqlx::Error) -> ApiError {
    or_name_taken(error, "one_view_per_name", "its owner has a view of this name; choose another")
}
