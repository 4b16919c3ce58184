//! `GET E/stream`: server-sent events, one for each new snapshot.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use manifests::Viewpoint;

use super::feed::{Changes, Feed};
use super::poll::{admit, note, renewed};
use crate::http::{ApiError, App, Caller, EnvironmentPath, Params, Path, Result};
use crate::node::Node;

/// A comment at least this often keeps proxies from hanging up, and shows a client that is gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

struct Listener {
    node: Arc<Node>,
    feed: Arc<Feed>,
    changes: Changes,
    headers: HeaderMap,
    /// The signature of the last snapshot that was sent, which is that event's id.
    sent: Option<HeaderValue>,
}

/// It is for server tokens alone, since it would outlast a person's role or sign-in.
pub async fn stream(
    State(node): App,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    viewpoint: Result<Params<Viewpoint>>,
    headers: HeaderMap,
) -> Result<Response> {
    let environment = caller.environment(&path.into())?;
    if !matches!(caller, Caller::Server(_)) {
        return Err(ApiError::forbidden("the stream is for a server token"));
    }
    let Params(viewpoint) = viewpoint?;
    admit(environment, &viewpoint)?;
    let feed = node.delivery.feed(&environment.id, &viewpoint);
    let sent = headers.get("last-event-id").cloned();
    let mut changes = feed.changes();
    changes.mark_changed();
    let chunks = stream::unfold(Listener { node, feed, changes, headers, sent }, Listener::next)
        .flat_map(stream::iter);
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-store"),
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, Body::from_stream(chunks.map(Ok::<_, Infallible>))).into_response())
}

impl Listener {
    /// In pieces, so that every stream shares the one copy of the snapshot.
    async fn next(mut self) -> Option<(Vec<Bytes>, Self)> {
        let _ = tokio::time::timeout(HEARTBEAT, self.changes.changed()).await;
        let renewed = renewed(&self.node, &self.feed, &self.headers).await;
        let (prepared, now) = renewed.ok().filter(|_| !self.node.delivery.is_closing())?;
        note(&self.node, &self.feed, &self.headers, prepared.version, now);
        if self.sent.replace(prepared.signature.clone()).as_ref() == Some(&prepared.signature) {
            return Some((vec![":\n\n".into()], self));
        }
        let head = [b"event: snapshot\nid: ", prepared.signature.as_bytes(), b"\ndata: "].concat();
        Some((vec![head.into(), prepared.json(), "\n\n".into()], self))
    }
}
