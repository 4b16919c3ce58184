//! Answers whose type says their status, so that the OpenAPI document follows from a handler's signature.

use axum::Json;
use axum::http::StatusCode;
pub use axum::response::NoContent;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;

/// 201, with a `T` as JSON.
pub struct Created<T>(pub T);

/// 202, with no body.
pub struct Accepted;

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}

impl IntoResponse for Accepted {
    fn into_response(self) -> Response {
        StatusCode::ACCEPTED.into_response()
    }
}

pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("the API's types have string keys")
}
