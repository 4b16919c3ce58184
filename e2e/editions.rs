//! Many audiences and languages of a large catalogue, and what is sent when it changes.

use std::io::Read;

use base64::prelude::*;
use manifests::Digest;
use manifests::sample::large_game;
use serde_json::{Value, json};

use crate::support::{Almanac, Api, DEV, Reply};

fn with_a_large_game(settings: &[(&str, &str)]) -> (Almanac, Api) {
    let demo = Almanac::demo_with(settings);
    demo.publish(DEV, &large_game(600, 3));
    let server = demo.anonymous().bearer(&demo.dev_token());
    (demo, server)
}

fn reprice(demo: &Almanac, amount: &str) {
    let mut offer =
        demo.api("editor").get(&format!("{DEV}/manifests/offer/offer-1")).json()["manifest"].take();
    offer["spec"]["prices"][0]["amount"] = amount.into();
    demo.publish(DEV, &[offer]);
}

fn holding(server: &Api, held: &Reply) -> Api {
    let hash = BASE64_STANDARD.encode(Digest::of(&held.bytes).0);
    server
        .header("accept-encoding", "dcz, zstd")
        .header("available-dictionary", &format!(":{hash}:"))
}

#[test]
fn a_price_change_is_sent_as_a_difference_from_any_recent_snapshot() {
    let (demo, server) = with_a_large_game(&[]);
    let path = format!("{DEV}/snapshot?platform=platform-1");
    let first = server.get(&path).expect(200);
    // It is too large to be kept whole, and so is streamed.
    assert!(first.bytes.len() > 300_000);
    assert_eq!(first.header("content-length"), first.bytes.len().to_string());
    for amount in ["7.49", "8.49"] {
        reprice(&demo, amount);
        let difference = holding(&server, &first).get(&path).expect(200);
        let whole = server.get(&path);
        assert_eq!(difference.header("content-encoding"), "dcz");
        assert!(difference.header("vary").contains("Available-Dictionary"));
        assert!(difference.bytes.len() < 1000, "{}", difference.bytes.len());
        assert_eq!(difference.header("almanac-signature"), whole.header("almanac-signature"));
        let mut decoded = Vec::new();
        let mut decoder =
            zstd::Decoder::with_ref_prefix(&difference.bytes[40..], &first.bytes).unwrap();
        decoder.read_to_end(&mut decoded).unwrap();
        assert!(decoded == whole.bytes && whole.text.contains(amount));
        holding(&server, &whole)
            .header("if-none-match", &difference.header("etag"))
            .get(&path)
            .expect(304);
    }

    // Another audience's snapshot is no dictionary here, or the difference would tell of it.
    let elsewhere = holding(&server, &first).get(&format!("{DEV}/snapshot?platform=platform-2"));
    assert_eq!(elsewhere.header("content-encoding"), "zstd");
}

#[test]
fn a_language_narrows_the_translations_and_an_audit_gives_the_same_bytes() {
    let (demo, server) = with_a_large_game(&[]);
    let german = server.get(&format!("{DEV}/snapshot?language=de-AT")).expect(200);
    let snapshot = german.json();
    let languages: Vec<_> =
        snapshot["manifests"]["item/item-0"]["translations"].as_object().unwrap().keys().collect();
    assert_eq!(languages, ["de"]);
    assert_eq!(snapshot["language"], "de-AT");
    assert_eq!(server.get(&format!("{DEV}/snapshot")).json()["language"], Value::Null);
    for wrong in ["", "de_DE", "german!", &format!("de-x{}", "-abcdefgh".repeat(4))] {
        server.get(&format!("{DEV}/snapshot?language={wrong}")).problem(422);
    }

    let at = snapshot["validFrom"].as_str().unwrap();
    let mut replay = demo.shell(&format!(
        "audit snapshot --game vanguard --environment dev --language de-AT --at {at}"
    ));
    assert!(replay.arg(demo.export().folder).output().unwrap().stdout == german.bytes);
}

#[test]
fn made_up_audiences_stay_within_the_budget_and_the_one_in_use_stays_ready() {
    let (demo, server) = with_a_large_game(&[("ALMANAC_SNAPSHOT_CACHE", "1")]);
    demo.publish(DEV, &[json!({ "kind": "settings", "id": "settings", "name": "Any region" })]);
    let plain = server.clone();
    let server = server.header("accept-encoding", "zstd");
    let usual = format!("{DEV}/snapshot?region=region-1");
    let first = server.get(&usual).expect(200);
    let compiled = || demo.metric("snapshots_compiled_total").unwrap();
    let before = compiled();
    for number in 0..120 {
        // A few bodies are enough to fill the budget, and compressing is slow in a test build.
        let asker = if number % 8 == 0 { &server } else { &plain };
        asker.send("HEAD", &format!("{DEV}/snapshot?region=made-up-{number}"), b"").expect(200);
        server.header("if-none-match", &first.header("etag")).get(&usual).expect(304);
    }
    assert_eq!(compiled() - before, 120);
    // Room is made before each body, so the last may lie on top of the budget.
    assert!(
        demo.metric("snapshot_cache_bytes").unwrap() < (1 << 20) + 2 * first.bytes.len() as u64
    );
    assert!(server.get(&usual).bytes == first.bytes);
    server.get(&format!("{DEV}/snapshot?region=made-up-0")).expect(200);
    assert_eq!(compiled() - before, 121, "the one that was used least was dropped");
}
