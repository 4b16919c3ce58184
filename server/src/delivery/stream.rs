//! `GET E/stream`: server-sent events, one for each new snapshot.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use manifests::{Language, Viewpoint};
use schemars::JsonSchema;
use serde::Deserialize;

use super::feed::{Changes, Edition, Feed};
use super::poll::{LONGEST_LANGUAGE, record_poll, renewed};
use super::{Delivery, require_known_audience};
use crate::clock;
use crate::http::{ApiError, Caller, EnvironmentPath, Own, Params, Path, Placement, Result, Table};

pub fn routes() -> Table<Delivery> {
    Table::default()
        .on("GET E/stream", stream, "A server-sent event for each new snapshot")
        .placed(Placement::Poll)
        .reads("Last-Event-ID")
        .sends(200, &["text/event-stream"])
}

/// A comment at least this often keeps proxies from hanging up, and shows a client that is gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Deserialize, JsonSchema)]
struct Asked {
    #[serde(flatten)]
    viewpoint: Viewpoint,
    /// Keeps only the translations that serve this language.
    #[schemars(length(max = LONGEST_LANGUAGE))]
    language: Option<Language>,
}

type Chunks = Box<dyn Iterator<Item = Bytes> + Send>;

struct Listener {
    delivery: Arc<Delivery>,
    feed: Arc<Feed>,
    changes: Changes,
    headers: HeaderMap,
    /// The signature of the last snapshot that was sent, which is that event's id.
    sent: Option<HeaderValue>,
}

/// The stream is for server tokens alone, since it would outlast a person's role or sign-in.
async fn stream(
    State(delivery): Own<Delivery>,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    asked: Result<Params<Asked>>,
    headers: HeaderMap,
) -> Result<Response> {
    let environment = caller.environment(&path.into())?;
    if !matches!(caller, Caller::Server(_)) {
        return Err(ApiError::forbidden("the stream is for a server token"));
    }
    let Params(Asked { viewpoint, language }) = asked?;
    require_known_audience(environment, &viewpoint)?;
    let feed = delivery.feeds.get(&environment.id, &Edition { viewpoint, language }, clock::now());
    let sent = headers.get("last-event-id").cloned();
    let mut changes = feed.changes();
    changes.mark_changed();
    let chunks =
        stream::unfold(Listener { delivery, feed, changes, headers, sent }, Listener::next)
            .flat_map(stream::iter);
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-store"),
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, Body::from_stream(chunks.map(Ok::<_, Infallible>))).into_response())
}

impl Listener {
    /// Waits for the next event or heartbeat. An event comes in pieces, so that a slow stream
    /// does not hold a whole snapshot in memory.
    async fn next(mut self) -> Option<(Chunks, Self)> {
        let _ = tokio::time::timeout(HEARTBEAT, self.changes.changed()).await;
        let renewed = renewed(&self.delivery, &self.feed, &self.headers).await;
        let prepared = renewed.ok().filter(|_| !self.delivery.is_closing())?;
        record_poll(&self.delivery, &self.feed, &self.headers, prepared.version, clock::now());
        if self.sent.replace(prepared.signature.clone()).as_ref() == Some(&prepared.signature) {
            return Some((Box::new(std::iter::once(":\n\n".into())), self));
        }
        let head = [b"event: snapshot\nid: ", prepared.signature.as_bytes(), b"\ndata: "].concat();
        let json = prepared.text.compiled.clone().into_chunks().map(Bytes::from);
        Some((Box::new(std::iter::once(head.into()).chain(json).chain(["\n\n".into()])), self))
    }
}
