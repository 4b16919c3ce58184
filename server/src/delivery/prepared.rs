//! A snapshot that is compiled, hashed and signed once, and then only copied.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use base64::prelude::*;
use chrono::TimeDelta;
use ed25519_dalek::{Signer, SigningKey};
use events::checkpoint::SnapshotKey;
use manifests::snapshot::SIGNATURE_HEADER;
use manifests::time::Instant;
use manifests::{Digest, Viewpoint};
use projections::{Environment, compile};

pub struct Prepared {
    log_position: u64,
    valid: std::ops::Range<Instant>,
    body: Bytes,
    etag: HeaderValue,
    signature: HeaderValue,
}

impl Prepared {
    pub fn new(
        environment: &Environment,
        viewpoint: &Viewpoint,
        now: Instant,
        key: &SigningKey,
    ) -> Self {
        let snapshot = compile(environment, now, viewpoint);
        let body = snapshot.to_json();
        let signature = BASE64_STANDARD.encode(key.sign(body.as_bytes()).to_bytes());
        let header = |text: String| HeaderValue::try_from(text).expect("hex and base64 are ASCII");
        Self {
            log_position: snapshot.log_position,
            valid: snapshot.valid_from..snapshot.valid_until,
            etag: header(format!("\"{}\"", Digest::of(&body))),
            signature: header(format!("{}:{signature}", SnapshotKey::of(key).id)),
            body: body.into(),
        }
    }

    /// One from a later release will do: the poll only read the state a moment too early.
    pub fn serves(&self, environment: &Environment, now: Instant) -> bool {
        self.log_position >= environment.log_position && self.valid.contains(&now)
    }

    pub fn respond(&self, request: &HeaderMap, now: Instant) -> Response {
        let mut response = Response::default();
        if self.is_held_by(request) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            *response.body_mut() = Body::from(self.body.clone());
            let headers = response.headers_mut();
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            headers.insert(SIGNATURE_HEADER, self.signature.clone());
        }
        let headers = response.headers_mut();
        headers.insert(header::ETAG, self.etag.clone());
        headers.insert(header::VARY, HeaderValue::from_static("Authorization"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(self.caching(request, now)));
        response
    }

    fn is_held_by(&self, request: &HeaderMap) -> bool {
        let lists = request.get_all(header::IF_NONE_MATCH).into_iter();
        let mut tags = lists.flat_map(|list| list.as_bytes().split(|byte| *byte == b','));
        tags.any(|tag| {
            let tag = tag.trim_ascii();
            tag == b"*" || tag.strip_prefix(b"W/").unwrap_or(tag) == self.etag.as_bytes()
        })
    }

    /// A second at most and never past the span's end, so that no cache hides a change for long.
    fn caching(&self, request: &HeaderMap, now: Instant) -> &'static str {
        if !request.contains_key(header::AUTHORIZATION) {
            // Signed in by cookie, which `Vary` does not cover.
            "no-store"
        } else if self.valid.end - now >= TimeDelta::seconds(1) {
            "max-age=1, must-revalidate"
        } else {
            "max-age=0, must-revalidate"
        }
    }
}
