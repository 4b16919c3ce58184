//! Answers that hold a change. Each has the change's digest as its ETag, for a later `If-Match`.

use api::{ChangeSummary, ChangeView, Imported};
use axum::Json;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use decisions::{Assessment, Context};
use projections::{Change, Environment};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::task::block_in_place;

pub use super::remembered::assessment;
use crate::http::operation::{Describe, Operation};
use crate::log::Reply;

/// A change of more entries than this is not worked on by a thread that also answers polls.
pub const FEW_ENTRIES: usize = 20;

/// What a command on a change answers with.
#[derive(Serialize)]
#[serde(untagged)]
pub enum AfterStep {
    Whole(Box<ChangeView>),
    /// For `Prefer: return=minimal`.
    Summary(Box<ChangeSummary>),
}

/// 200, with the change.
pub struct Changed<A = AfterStep>(pub Reply<A>);

/// 201 for the comment, with the change.
pub struct Commented(pub Changed);

/// 201, with a new change and its `Location`.
pub struct Opened<A = AfterStep>(pub Reply<A>);

/// An open change with its findings.
pub fn view(cx: Context, change: &Change, environment: &Environment) -> ChangeView {
    let Assessment { findings, blocked } = assessment(cx, change, environment);
    change.view(environment, findings, blocked)
}

/// An answer that has the fields of a change's summary at its top level.
pub trait HoldsChange: Serialize {
    /// What the API's documents say that the answer is.
    type Documented: JsonSchema;
    /// Whether the route heeds `Prefer`.
    const CAN_BE_MINIMAL: bool = false;

    fn summary(&self) -> &ChangeSummary;
}

impl HoldsChange for ChangeView {
    type Documented = Self;

    fn summary(&self) -> &ChangeSummary {
        &self.summary
    }
}

impl HoldsChange for AfterStep {
    type Documented = ChangeView;
    const CAN_BE_MINIMAL: bool = true;

    fn summary(&self) -> &ChangeSummary {
        match self {
            Self::Whole(view) => &view.summary,
            Self::Summary(summary) => summary,
        }
    }
}

impl HoldsChange for Imported {
    type Documented = Self;

    fn summary(&self) -> &ChangeSummary {
        &self.change.summary
    }
}

fn etag(reply: &Reply<impl HoldsChange>) -> (HeaderName, String) {
    let etag = match reply {
        Reply::First(answer) => format!("\"{}\"", answer.summary().digest),
        Reply::Repeated(stored) => stored["digest"].to_string(),
    };
    (header::ETAG, etag)
}

fn location(reply: &Reply<impl HoldsChange>) -> (HeaderName, String) {
    let id = match reply {
        Reply::First(answer) => answer.summary().id.to_string(),
        Reply::Repeated(stored) => stored["id"].as_str().unwrap_or_default().into(),
    };
    (header::LOCATION, format!("/v1/changes/{id}"))
}

/// Writing out thousands of manifests takes long enough to hold up the polls that share this thread.
fn body(reply: Reply<impl HoldsChange>) -> Response {
    let entries = match &reply {
        Reply::First(answer) => answer.summary().manifests as u64,
        Reply::Repeated(stored) => stored["manifests"].as_u64().unwrap_or(0),
    };
    let write = || Json(reply).into_response();
    if entries > FEW_ENTRIES as u64 { block_in_place(write) } else { write() }
}

impl<A: HoldsChange> IntoResponse for Changed<A> {
    fn into_response(self) -> Response {
        ([etag(&self.0)], body(self.0)).into_response()
    }
}

impl IntoResponse for Commented {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, self.0).into_response()
    }
}

impl<A: HoldsChange> IntoResponse for Opened<A> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, [etag(&self.0), location(&self.0)], body(self.0)).into_response()
    }
}

fn describe<A: HoldsChange>(operation: &mut Operation, status: u16) {
    operation.gives::<A::Documented>(status);
    operation.headers.extend(A::CAN_BE_MINIMAL.then_some("Prefer"));
}

impl<A: HoldsChange> Describe for Changed<A> {
    fn describe(operation: &mut Operation) {
        describe::<A>(operation, 200);
    }
}

impl Describe for Commented {
    fn describe(operation: &mut Operation) {
        describe::<AfterStep>(operation, 201);
    }
}

impl<A: HoldsChange> Describe for Opened<A> {
    fn describe(operation: &mut Operation) {
        describe::<A>(operation, 201);
    }
}
