//! A request's body, which may be neither too large nor too slow.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;

use super::{ApiError, Result};

/// What fits a few short fields, such as those of a sign-in, which strangers can send.
pub const TINY: u64 = 16 << 10;

/// What fits any request that holds no manifests, no list of refs and no file.
pub const SMALL: u64 = 256 << 10;

/// What fits a ref for each manifest of a large catalogue.
pub const REFS: u64 = 4 << 20;

/// What fits the manifests themselves: as many as a snapshot can hold.
pub const LARGE: u64 = manifests::limits::SNAPSHOT_BYTES as u64;

/// A refused body of up to this size is read to its end and dropped. Most clients send all before
/// they read, and would otherwise see a broken pipe in place of the refusal.
const LARGEST_TO_DISCARD: u64 = 2 * LARGE;

pub struct Incoming {
    chunks: BodyDataStream,
    idle_timeout: Duration,
    most: u64,
    /// The size that the request says it has, or 0.
    stated: u64,
    size: u64,
}

impl Incoming {
    /// `idle_timeout` is how long the body may stall. A body that says that it is far larger than
    /// `most` is refused unread.
    pub(super) fn new(body: Body, most: u64, idle_timeout: Duration) -> Result<Self> {
        let stated = body.size_hint().lower();
        if stated > most.max(LARGEST_TO_DISCARD) {
            return Err(too_large(most));
        }

        Ok(Self { chunks: body.into_data_stream(), idle_timeout, most, stated, size: 0 })
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let chunk = self.receive().await?;
        if self.size.max(self.stated) <= self.most {
            return Ok(chunk);
        }
        while self.size <= LARGEST_TO_DISCARD && matches!(self.receive().await, Ok(Some(_))) {}
        Err(too_large(self.most))
    }

    pub async fn whole(mut self) -> Result<Bytes> {
        let mut whole = Vec::new();
        while let Some(chunk) = self.next().await? {
            whole.extend_from_slice(&chunk);
        }
        Ok(whole.into())
    }

    async fn receive(&mut self) -> Result<Option<Bytes>> {
        let chunk =
            tokio::time::timeout(self.idle_timeout, self.chunks.next()).await.map_err(|_| {
                let detail =
                    format!("nothing of the body came for {} s", self.idle_timeout.as_secs());
                ApiError::new(StatusCode::REQUEST_TIMEOUT, "too-slow", detail)
            })?;
        let chunk = chunk.transpose().map_err(|_| {
            ApiError::new(StatusCode::BAD_REQUEST, "cut-short", "the body was cut short")
        })?;
        self.size += chunk.as_ref().map_or(0, Bytes::len) as u64;
        Ok(chunk)
    }
}

fn too_large(most: u64) -> ApiError {
    let limit =
        if most >> 20 > 0 { format!("{} MiB", most >> 20) } else { format!("{} KiB", most >> 10) };
    ApiError::too_large(format!("the body is larger than {limit}"))
}
