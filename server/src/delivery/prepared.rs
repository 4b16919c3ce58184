//! A snapshot that is compiled, hashed, compressed and signed once, and then only sent.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use base64::prelude::*;
use chrono::TimeDelta;
use ed25519_dalek::Signer;
use manifests::snapshot::SIGNATURE_HEADER;
use manifests::time::Instant;
use manifests::{Digest, Viewpoint};
use projections::{Environment, compile};

use super::encoding::Encoding;
use crate::log::keys::Signers;

const SIGNATURE: HeaderName = HeaderName::from_static(SIGNATURE_HEADER);

pub struct Prepared {
    pub version: Version,
    epoch: u32,
    pub valid: std::ops::Range<Instant>,
    pub signature: HeaderValue,
    /// The snapshot in each encoding, in the order of `Encoding::ALL`.
    forms: [Form; 3],
}

struct Form {
    body: Bytes,
    etag: HeaderValue,
}

/// What a game server holds. An ETag starts with it, so a poll tells this at no cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Version {
    pub release: u32,
    pub log_position: u64,
}

impl Version {
    pub fn claimed_by(request: &HeaderMap) -> Option<Self> {
        let (_, tag) = request.get(header::IF_NONE_MATCH)?.to_str().ok()?.split_once('"')?;
        let mut parts = tag.split('-');
        // The position is parsed as an `i64`, so that it fits a Postgres `bigint`.
        Some(Self {
            release: parts.next()?.parse().ok()?,
            log_position: parts.next()?.parse::<i64>().ok()?.try_into().ok()?,
        })
    }
}

impl Prepared {
    pub fn new(
        environment: &Environment,
        viewpoint: &Viewpoint,
        at: Instant,
        signers: &Signers,
    ) -> Self {
        let snapshot = compile(environment, at, viewpoint);
        let body = snapshot.to_json();
        let release = snapshot.release;
        let log_position = snapshot.log_position;
        let signatures = signers.iter().map(|signer| {
            format!(
                "{}:{}",
                signer.public.id,
                BASE64_STANDARD.encode(signer.private.sign(body.as_bytes()).to_bytes())
            )
        });
        let signature = signatures.collect::<Vec<_>>().join(",");
        let header = |text: String| HeaderValue::try_from(text).expect("hex and base64 are ASCII");
        let form = |encoding: Encoding| {
            let bytes = encoding.applied_to(body.as_bytes());
            // The ETag covers the signatures, so that what a game server keeps on disk gets those
            // of a new key.
            let digest = Digest::of([&Digest::of(&bytes).0, signature.as_bytes()].concat());
            let etag =
                header(format!("\"{release}-{log_position}-{}\"", hex::encode(&digest.0[..12])));
            Form { body: bytes.into(), etag }
        };
        Self {
            version: Version { release, log_position },
            valid: snapshot.valid_from..snapshot.valid_until,
            epoch: snapshot.epoch,
            forms: Encoding::ALL.map(form),
            signature: header(signature),
        }
    }

    /// Whether this snapshot answers a poll of `environment` at `now`. One from a later release
    /// will do: the poll only read the state a moment too early.
    pub fn serves(&self, environment: &Environment, now: Instant) -> bool {
        (self.epoch, self.version.log_position) >= (environment.epoch, environment.log_position)
            && self.valid.contains(&now)
    }

    pub fn json(&self) -> Bytes {
        self.forms[Encoding::Identity as usize].body.clone()
    }

    /// Answers a GET or a HEAD. For a HEAD, the HTTP server leaves out the body.
    pub fn respond(&self, request: &HeaderMap, now: Instant) -> Response {
        let encoding = Encoding::accepted_by(request);
        let mut response = Response::default();
        let Form { body, etag } = &self.forms[encoding as usize];
        if matches_etag(request, etag) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            *response.body_mut() = Body::from(body.clone());
            let headers = response.headers_mut();
            headers.insert(
                header::CONTENT_TYPE,
                const { HeaderValue::from_static("application/json") },
            );
            headers.insert(SIGNATURE, self.signature.clone());
            if encoding != Encoding::Identity {
                headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static(encoding.name()));
            }
        }
        let headers = response.headers_mut();
        headers.insert(header::ETAG, etag.clone());
        headers.insert(
            header::VARY,
            const { HeaderValue::from_static("Authorization, Accept-Encoding") },
        );
        headers.insert(header::CACHE_CONTROL, self.caching(request, now));
        response
    }

    pub fn is_held_by(&self, request: &HeaderMap) -> bool {
        matches_etag(request, &self.forms[Encoding::accepted_by(request) as usize].etag)
    }

    /// A second at most and never past the span's end, so that no cache hides a change for long.
    /// Always private: a shared cache that ignores `Vary` would hand the snapshot to anyone. The
    /// manual's nginx cache, which heeds `Vary`, looks for the very text of the second case.
    fn caching(&self, request: &HeaderMap, now: Instant) -> HeaderValue {
        if !request.contains_key(header::AUTHORIZATION) {
            // Signed in by cookie, which `Vary` does not cover.
            const { HeaderValue::from_static("no-store") }
        } else if self.valid.end - now >= TimeDelta::seconds(2) {
            // nginx counts in whole seconds, and so keeps an answer for nearly two.
            const { HeaderValue::from_static("private, max-age=1") }
        } else {
            const { HeaderValue::from_static("private, max-age=0") }
        }
    }
}

fn matches_etag(request: &HeaderMap, etag: &HeaderValue) -> bool {
    let lists = request.get_all(header::IF_NONE_MATCH).into_iter();
    let mut tags = lists.flat_map(|list| list.as_bytes().split(|byte| *byte == b','));
    tags.any(|tag| {
        let tag = tag.trim_ascii();
        tag == b"*" || tag.strip_prefix(b"W/").unwrap_or(tag) == etag.as_bytes()
    })
}
