//! Names, logs, counts and limits every request but the polls.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use events::UserId;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tracing::Instrument;

use super::{ApiError, App, Result};
use crate::secret::random_bytes;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub struct Traffic {
    /// By the first digit of their status, less one.
    pub answers: [AtomicU64; 5],
    pub microseconds: AtomicU64,
    limit: NonZeroU32,
    rates: DefaultKeyedRateLimiter<UserId>,
}

impl Traffic {
    pub fn new(limit: NonZeroU32) -> Self {
        let (answers, microseconds) = Default::default();
        Self { answers, microseconds, limit, rates: RateLimiter::keyed(Quota::per_second(limit)) }
    }

    /// By person, so that one runaway script cannot keep another's stop out.
    pub fn admit(&self, user: UserId) -> Result<()> {
        self.rates.check_key(&user).map_err(|_| ApiError::too_fast(self.limit.get()))
    }
}

/// It logs the route and never the path or the query, which can hold a secret or an embargoed name.
pub async fn observe(State(node): App, request: Request, next: Next) -> Response {
    let is_plain = |id: &&str| {
        (1..=128).contains(&id.len())
            && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.=".contains(&it))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|it| it.to_str().ok()).filter(is_plain);
    let id = given.map_or_else(|| hex::encode(&random_bytes()[..12]), String::from);
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str);
    let span = tracing::error_span!("request", id, method = %request.method(), route, user = tracing::field::Empty);
    let began = Instant::now();
    let is_read = request.method().is_safe();

    let mut response = next.run(request).instrument(span.clone()).await;
    let status = response.status().as_u16();
    let microseconds = began.elapsed().as_micros() as u64;
    node.traffic.answers[usize::from(status / 100).clamp(1, 5) - 1].fetch_add(1, Ordering::Relaxed);
    node.traffic.microseconds.fetch_add(microseconds, Ordering::Relaxed);
    span.in_scope(|| match status {
        500.. => tracing::warn!(status, microseconds, "answered"),
        ..400 if is_read => tracing::debug!(status, microseconds, "answered"),
        _ => tracing::info!(status, microseconds, "answered"),
    });
    response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (REQUEST_ID, id)));
    response
}
