//! Compressed answers, and differences from the held snapshot.

use std::io::Write;

use base64::prelude::*;
use flate2::Compression;
use flate2::write::GzEncoder;
use manifests::Digest;

use super::mock::Mock;
use super::signed_at;
use crate::polling::encoding::{Dictionary, DictionaryHash, LARGEST_BODY, decoded};
use crate::{Error, Signed};

fn difference(held: &[u8], next: &[u8], window_log: u32) -> Vec<u8> {
    let header = [b"\x5e\x2a\x4d\x18\x20\0\0\0", &Digest::of(held).0[..]].concat();
    let mut encoder = zstd::Encoder::with_ref_prefix(header, 1, held).unwrap();
    encoder.window_log(window_log).unwrap();
    encoder.long_distance_matching(true).unwrap();
    encoder.write_all(next).unwrap();
    encoder.finish().unwrap()
}

fn as_difference(held: &Signed, next: Signed) -> Signed {
    Signed { bytes: difference(&held.bytes, &next.bytes, 23), etag: "W/\"weak\"".into(), ..next }
}

fn dictionary(bytes: &[u8]) -> Option<Dictionary<'_>> {
    Some(Dictionary { hash: DictionaryHash::of(Digest::of(bytes)), bytes })
}

fn gzipped(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_encoding_gives_the_same_bytes_and_fails_if_it_is_cut_off() {
    let held = signed_at(5).bytes;
    let plain = signed_at(6).bytes;
    assert_eq!(decoded(plain.clone(), None).unwrap(), plain);
    let zstd = zstd::bulk::compress(&plain, 1).unwrap();
    for body in [gzipped(&plain), zstd, difference(&held, &plain, 23)] {
        assert_eq!(decoded(body.clone(), dictionary(&held)).unwrap(), plain);
        assert!(decoded(body[..body.len() - 1].to_vec(), dictionary(&held)).is_err());
    }
    for offered in [None, dictionary(&plain)] {
        assert!(decoded(difference(&held, &plain, 23), offered).is_err());
    }
}

#[test]
fn a_difference_may_reach_back_over_more_than_8_mb() {
    let mut held = vec![0; 10 << 20];
    fastrand::Rng::with_seed(1).fill(&mut held);
    let next = [&held[..1000], b"14.99", &held[1005..]].concat();
    let body = difference(&held, &next, 24);
    assert!(body.len() < 100_000, "{}", body.len());
    assert!(decoded(body, dictionary(&held)).unwrap() == next);
}

#[test]
fn a_body_that_swells_past_the_limit_is_an_error() {
    let zeros = vec![0; usize::try_from(LARGEST_BODY).unwrap() + 1];
    let at_the_limit = zstd::bulk::compress(&zeros[1..], 1).unwrap();
    assert_eq!(decoded(at_the_limit, None).unwrap().len() as u64, LARGEST_BODY);
    let over = decoded(zstd::bulk::compress(&zeros, 1).unwrap(), None);
    assert_eq!(over.err().unwrap().to_string(), "it is over 64 MiB");
}

#[test]
fn a_poll_offers_the_signed_bytes_as_a_dictionary_and_sends_a_weak_etag_back() {
    let mock = Mock::start();
    let mut client = mock.client();
    let (_, request) = mock.poll(&mut client, &signed_at(5));
    assert_eq!(request.header("accept-encoding"), Some("zstd, gzip"));
    assert_eq!(request.header("available-dictionary"), None);

    mock.poll_stops(&mut client, &super::message(6, &["quest/daily"])).unwrap();
    let (held, request) = mock.poll(&mut client, &as_difference(&signed_at(5), signed_at(7)));
    assert_eq!(held.unwrap().bytes, signed_at(7).bytes);
    assert_eq!(request.header("accept-encoding"), Some("dcz, zstd, gzip"));
    let hash = BASE64_STANDARD.encode(Digest::of(signed_at(5).bytes).0);
    assert_eq!(request.header("available-dictionary").unwrap(), format!(":{hash}:"));

    let (held, request) = mock.poll(&mut client, &as_difference(&signed_at(7), signed_at(8)));
    assert_eq!(held.unwrap().bytes, signed_at(8).bytes);
    assert_eq!(request.header("if-none-match"), Some("W/\"weak\""));
}

#[test]
fn after_a_bad_difference_the_next_poll_asks_for_the_whole() {
    let from_other_bytes = as_difference(&signed_at(4), signed_at(6));
    let forged = Signed {
        signatures: signed_at(9).signatures,
        ..as_difference(&signed_at(5), signed_at(6))
    };
    for bad in [from_other_bytes, forged] {
        let mock = Mock::start();
        let mut client = mock.client();
        mock.poll(&mut client, &signed_at(5)).0.unwrap();
        let (outcome, _) = mock.poll(&mut client, &bad);
        assert!(matches!(outcome, Err(Error::Unreadable(_) | Error::Unsigned)), "{outcome:?}");

        let (held, request) = mock.poll(&mut client, &signed_at(6));
        assert_eq!(held.unwrap().snapshot.log_position, 6);
        assert_eq!(request.header("accept-encoding"), Some("zstd, gzip"));
        assert_eq!(request.header("available-dictionary"), None);
        let (_, request) = mock.poll(&mut client, &signed_at(7));
        assert!(request.header("available-dictionary").is_some());
    }
}
