//! Undoes the compression of an answer: gzip, Zstandard, or the `dcz` of RFC 9842, which is the
//! difference from bytes that are already held.
//!
//! A body's first bytes say which it is. The headers cannot tell, since a proxy or a feature of
//! `ureq` may already have decompressed it.

use std::io::{self, Read};

use base64::prelude::*;
use flate2::read::GzDecoder;

use manifests::Digest;
use zstd::stream::read::Decoder;

/// The most bytes that are read of an answer, both before and after decompression.
pub const LARGEST_BODY: u64 = 64 << 20;
/// A difference may have a window of 1.25 times its dictionary, so up to 80 MiB.
const LARGEST_WINDOW_LOG: u32 = 27;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const DCZ_MAGIC: [u8; 8] = [0x5e, 0x2a, 0x4d, 0x18, 0x20, 0, 0, 0];

/// The SHA-256 by which a request and a difference name their dictionary.
#[derive(Clone, Copy)]
pub struct DictionaryHash([u8; 32]);

impl DictionaryHash {
    pub fn of(digest: Digest) -> Self {
        Self(digest.0)
    }

    /// The value of `Available-Dictionary`.
    pub fn header(self) -> String {
        format!(":{}:", BASE64_STANDARD.encode(self.0))
    }
}

#[derive(Clone, Copy)]
pub struct Dictionary<'a> {
    pub hash: DictionaryHash,
    pub bytes: &'a [u8],
}

pub fn is_difference(body: &[u8]) -> bool {
    body.starts_with(&DCZ_MAGIC)
}

/// `offered` is the dictionary that the request named, if any.
pub fn decoded(body: Vec<u8>, offered: Option<Dictionary>) -> io::Result<Vec<u8>> {
    if let Some(named) = body.strip_prefix(&DCZ_MAGIC) {
        let not_offered = || io::Error::other("it is a difference from bytes that are not held");
        let dictionary = offered.ok_or_else(not_offered)?;
        let frame = named.strip_prefix(&dictionary.hash.0).ok_or_else(not_offered)?;
        let mut decoder = Decoder::with_ref_prefix(frame, dictionary.bytes)?;
        decoder.window_log_max(LARGEST_WINDOW_LOG)?;
        read_whole(decoder)
    } else if body.starts_with(&ZSTD_MAGIC) {
        read_whole(Decoder::with_buffer(&body[..])?)
    } else if body.starts_with(&GZIP_MAGIC) {
        read_whole(GzDecoder::new(&body[..]))
    } else {
        Ok(body)
    }
}

fn read_whole(decoder: impl Read) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    if decoder.take(LARGEST_BODY + 1).read_to_end(&mut plain)? as u64 > LARGEST_BODY {
        return Err(io::Error::other(format!("it is over {} MiB", LARGEST_BODY >> 20)));
    }
    Ok(plain)
}
