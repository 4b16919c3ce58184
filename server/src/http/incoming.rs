//! A request's body, which may be neither too large nor too slow.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;

use super::{ApiError, Result};
use crate::node::Node;

pub struct Incoming {
    chunks: BodyDataStream,
    patience: Duration,
    most: u64,
    size: u64,
}

impl Incoming {
    /// One that says that it is larger than `most` is refused unread.
    pub fn new(body: Body, most: u64, node: &Node) -> Result<Self> {
        require_within(body.size_hint().lower(), most)?;
        Ok(Self {
            chunks: body.into_data_stream(),
            patience: node.settings.idle_timeout,
            most,
            size: 0,
        })
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let chunk =
            tokio::time::timeout(self.patience, self.chunks.next()).await.map_err(|_| {
                let detail = format!("nothing of the body came for {} s", self.patience.as_secs());
                ApiError::new(StatusCode::REQUEST_TIMEOUT, "too-slow", detail)
            })?;
        let chunk = chunk.transpose().map_err(|_| {
            ApiError::new(StatusCode::BAD_REQUEST, "cut-short", "the body was cut short")
        })?;
        self.size += chunk.as_ref().map_or(0, Bytes::len) as u64;
        require_within(self.size, self.most).map(|()| chunk)
    }

    pub async fn whole(mut self) -> Result<Bytes> {
        let mut whole = Vec::new();
        while let Some(chunk) = self.next().await? {
            whole.extend_from_slice(&chunk);
        }
        Ok(whole.into())
    }
}

fn require_within(size: u64, most: u64) -> Result<()> {
    let limit = || {
        if most >> 20 > 0 { format!("{} MiB", most >> 20) } else { format!("{} KiB", most >> 10) }
    };
    (size <= most)
        .then_some(())
        .ok_or_else(|| ApiError::too_large(format!("the body is larger than {}", limit())))
}
