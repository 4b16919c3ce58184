//! Bodies too large for memory, in and out.

use std::fs::File;
use std::io::{Read, Seek, Write};

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use manifests::Digest;
use sha2::{Digest as _, Sha256};
use tokio::task::block_in_place;

use super::{ApiError, Incoming, Result};

pub const ZIP: &str = "application/zip";

/// Copies a body to a file that goes when it is dropped, and gives its hash.
pub(super) async fn spool(mut body: Incoming) -> Result<(File, Digest)> {
    let mut file = tempfile::tempfile()?;
    let mut hash = Sha256::new();
    let mut size = 0;
    while let Some(chunk) = body.next().await? {
        size += chunk.len();
        hash.update(&chunk);
        block_in_place(|| file.write_all(&chunk))?;
    }
    if size == 0 {
        return Err(ApiError::invalid("", "this file is empty"));
    }
    Ok((file, Digest(hash.finalize().into())))
}

/// The next mebibyte, or nothing at the end.
pub fn next_part(file: &mut File) -> std::io::Result<Option<Bytes>> {
    let mut part = Vec::new();
    block_in_place(|| file.take(1 << 20).read_to_end(&mut part))?;
    Ok((!part.is_empty()).then(|| part.into()))
}

pub fn body_of(mut file: File) -> Result<Body> {
    file.rewind()?;
    Ok(Body::from_stream(stream::iter(std::iter::from_fn(move || {
        next_part(&mut file).transpose()
    }))))
}

/// A download. A browser never shows it, whatever it holds.
pub fn attachment(name: &str, media_type: &'static str, body: impl Into<Body>) -> Response {
    let plain = name
        .replace(|symbol: char| !(symbol.is_ascii_alphanumeric() || "._- ".contains(symbol)), "_");
    let disposition = format!("attachment; filename=\"{plain}\"");
    (
        [(header::CONTENT_TYPE, media_type.into()), (header::CONTENT_DISPOSITION, disposition)],
        body.into(),
    )
        .into_response()
}
