//! Answers that hold a change. Each has the change's digest as its ETag, for a later `If-Match`.

use api::{ChangeView, Imported};
use axum::Json;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use decisions::{Assessment, Context};
use projections::{Change, Environment};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::operation::{Describe, Operation};
use crate::log::{Outcome, Reply};

/// 200, with the change.
pub struct Changed(pub Reply<ChangeView>);

/// 201 for the comment, with the change.
pub struct Commented(pub Changed);

/// 201, with a new change and its `Location`.
pub struct Opened<A = ChangeView>(pub Reply<A>);

/// An open change with its findings.
pub fn view(cx: Context, change: &Change, environment: &Environment) -> ChangeView {
    let Assessment { findings, blocked } = cx.assess(change, environment);
    change.view(environment, findings, blocked)
}

/// The change as a command left it.
pub fn change_after(Outcome { before, events, .. }: &Outcome) -> Option<ChangeView> {
    let change = events.iter().rev().find_map(|last| before.state.change_after(last))?;
    Some(view(*before, &change, before.state.environments.get(&change.content.environment)?))
}

/// An answer that has the fields of a change at its top level.
pub trait HoldsChange {
    fn change(&self) -> &ChangeView;
}

impl HoldsChange for ChangeView {
    fn change(&self) -> &ChangeView {
        self
    }
}

impl HoldsChange for Imported {
    fn change(&self) -> &ChangeView {
        &self.change
    }
}

fn etag(reply: &Reply<impl HoldsChange>) -> (HeaderName, String) {
    let etag = match reply {
        Reply::First(answer) => format!("\"{}\"", answer.change().summary.digest),
        Reply::Repeated(stored) => stored["digest"].to_string(),
    };
    (header::ETAG, etag)
}

fn location(reply: &Reply<impl HoldsChange>) -> (HeaderName, String) {
    let id = match reply {
        Reply::First(answer) => answer.change().summary.id.to_string(),
        Reply::Repeated(stored) => stored["id"].as_str().unwrap_or_default().into(),
    };
    (header::LOCATION, format!("/v1/changes/{id}"))
}

impl IntoResponse for Changed {
    fn into_response(self) -> Response {
        ([etag(&self.0)], Json(self.0)).into_response()
    }
}

impl IntoResponse for Commented {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, self.0).into_response()
    }
}

impl<A: HoldsChange + Serialize> IntoResponse for Opened<A> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, [etag(&self.0), location(&self.0)], Json(self.0)).into_response()
    }
}

impl Describe for Changed {
    fn describe(operation: &mut Operation) {
        operation.gives::<ChangeView>(200);
    }
}

impl Describe for Commented {
    fn describe(operation: &mut Operation) {
        operation.gives::<ChangeView>(201);
    }
}

impl<A: JsonSchema> Describe for Opened<A> {
    fn describe(operation: &mut Operation) {
        operation.gives::<A>(201);
    }
}
