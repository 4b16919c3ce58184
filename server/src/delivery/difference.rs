//! `dcz` (RFC 9842): a snapshot compressed with the one that the game server holds as its dictionary,
//! so that only what differs is sent.

use axum::http::{HeaderMap, HeaderName};
use base64::prelude::*;
use manifests::Digest;
use zstd::zstd_safe::{self, CCtx, CParameter};

use crate::http::offered_codings;

pub const CODING: &str = "dcz";
pub const AVAILABLE_DICTIONARY: HeaderName = HeaderName::from_static("available-dictionary");

/// The start of a frame that Zstandard's decoders skip, and that holds the dictionary's hash.
const MAGIC: [u8; 8] = [0x5e, 0x2a, 0x4d, 0x18, 0x20, 0, 0, 0];

/// The hash of the snapshot that a request holds, if it takes a difference from it.
pub fn dictionary_of(request: &HeaderMap) -> Option<Digest> {
    let field = request.get(AVAILABLE_DICTIONARY)?.to_str().ok()?;
    let hash = BASE64_STANDARD.decode(field.trim().strip_prefix(':')?.strip_suffix(':')?).ok()?;
    let mut codings = offered_codings(request);
    codings.find(|(name, weight)| name.eq_ignore_ascii_case(CODING) && *weight > 0.0)?;
    hash.try_into().ok().map(Digest)
}

/// Whether every decoder must accept the frame. Its window is the whole of the new snapshot, and the
/// RFC lets a decoder refuse more than 8 MB or 1.25 times the dictionary, whichever is larger.
pub fn fits_the_window(dictionary_length: usize, length: usize) -> bool {
    length <= (dictionary_length + dictionary_length / 4).max(8_000_000)
}

pub fn encode(dictionary: &[u8], hash: Digest, snapshot: &[u8]) -> Vec<u8> {
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(snapshot.len()));
    let mut context = CCtx::create();
    let reach = (dictionary.len() + snapshot.len()).next_power_of_two().ilog2().max(10);
    let mut compress = || {
        context.set_parameter(CParameter::CompressionLevel(3))?;
        context.set_parameter(CParameter::WindowLog(reach))?;
        // Each match lies a whole snapshot back, where the usual search does not look.
        context.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
        context.ref_prefix(dictionary)?;
        context.compress2(&mut frame, snapshot)
    };
    compress().expect("the parameters are in range, and the frame has room");
    [&MAGIC[..], &hash.0, &frame].concat()
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn one_altered_byte_in_megabytes_takes_a_few_hundred_and_decodes() {
        let mut random = fastrand::Rng::with_seed(1);
        let old: Vec<u8> = (0..3_000_000).map(|_| random.alphanumeric() as u8).collect();
        let mut new = old.clone();
        new.insert(1_234_567, b'!');
        let encoded = encode(&old, Digest::of(&old), &new);
        assert!(encoded.len() < 1000, "{}", encoded.len());
        assert_eq!(encoded[8..40], Digest::of(&old).0);
        let mut decoded = Vec::new();
        let mut decoder =
            zstd::stream::read::Decoder::with_ref_prefix(&encoded[40..], &old).unwrap();
        // The least window that the RFC asks of a decoder.
        decoder.window_log_max(23).unwrap();
        decoder.read_to_end(&mut decoded).unwrap();
        assert!(decoded == new);
    }

    #[test]
    fn a_dictionary_counts_only_with_the_coding_and_in_its_proper_form() {
        let hash = BASE64_STANDARD.encode([7; 32]);
        let asked = |codings: &str, field: &str| {
            dictionary_of(&HeaderMap::from_iter([
                (axum::http::header::ACCEPT_ENCODING, codings.parse().unwrap()),
                (AVAILABLE_DICTIONARY, field.parse().unwrap()),
            ]))
        };
        assert_eq!(asked("gzip, DCZ", &format!(":{hash}:")), Some(Digest([7; 32])));
        for codings in ["gzip", "*", "dcz;q=0"] {
            assert_eq!(asked(codings, &format!(":{hash}:")), None);
        }
        for field in [&hash, ":", "::", ":AAAA:"] {
            assert_eq!(asked("dcz", field), None);
        }
    }
}
