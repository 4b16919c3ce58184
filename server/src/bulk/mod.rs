//! Work on many manifests at once: actions on a selection, templates, and saved views of the lists.

use axum::http::StatusCode;
use manifests::Id;
use serde::Deserialize;

use crate::http::{ApiError, Table};

mod acting;
mod codes;
mod preview;
mod priced_in;
mod templates;
mod views;

pub fn routes() -> Table {
    acting::routes().merge(priced_in::routes()).merge(templates::routes()).merge(views::routes())
}

/// The `{id}` of a view or a template.
#[derive(Deserialize)]
struct IdPath {
    id: Id,
}

/// The refusal for a name that the unique index `constraint` has refused, or else the error itself.
fn or_name_taken(error: sqlx::Error, constraint: &str, detail: &str) -> ApiError {
    match error.as_database_error().and_then(|error| error.constraint()) == Some(constraint) {
        true => ApiError::new(StatusCode::CONFLICT, "already-exists", detail),
        false => error.into(),
    }
}
