//! What game servers get.

use std::io::Read;

use chrono::Utc;
use manifests::time::rfc3339;
use serde_json::json;

use crate::support::{Almanac, DEV, PROD, event, eventually};

#[test]
fn a_poll_is_signed_and_gets_304_until_a_release() {
    let demo = Almanac::demo();
    let server = demo.api("server");
    let snapshot = format!("{PROD}/snapshot");
    let mut client = demo.client(&demo.url);
    let release = client.poll().unwrap().snapshot.release;
    assert_eq!(client.poll().unwrap().snapshot.release, release);

    // Neither another environment's release nor an open change alters this one's bytes.
    let first = eventually("two polls fall in one span", || {
        let first = server.get(&snapshot).expect(200);
        demo.publish(DEV, &[event("elsewhere")]);
        demo.approved(PROD, &json!({ "title": "Not yet", "put": [event("unpublished")] }));
        let second = server.header("if-none-match", &first.header("etag")).get(&snapshot);
        let span_is_over =
            Utc::now() >= first.json()["validUntil"].as_str()?.parse().unwrap_or(Utc::now());
        assert!(span_is_over || (second.status, second.text.as_str()) == (304, ""));
        (!span_is_over).then_some(first)
    });
    assert_eq!(first.header("vary"), "Authorization, Accept-Encoding");
    assert_eq!(first.header("cache-control"), "private, max-age=1");

    let noted =
        json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } });
    let mut written = noted.clone();
    written["notes"] = "For staff".into();
    demo.publish(PROD, &[written]);
    let next = server.header("if-none-match", &first.header("etag")).get(&snapshot).expect(200);
    assert_eq!(next.json()["manifests"]["item/hat"], noted);
    assert_eq!(client.poll().unwrap().snapshot.release, release + 1);
}

#[test]
fn each_encoding_has_the_same_signed_bytes_and_an_etag_of_its_own() {
    let demo = Almanac::demo();
    let server = demo.api("server");
    let path = format!("{PROD}/snapshot?platform=pc");
    let [plain, gzip, zstd] = ["identity", "gzip", "gzip, zstd"]
        .map(|encoding| server.header("accept-encoding", encoding).get(&path).expect(200));
    let mut unzipped = Vec::new();
    flate2::read::GzDecoder::new(&gzip.bytes[..]).read_to_end(&mut unzipped).unwrap();
    assert_eq!(
        (&unzipped, &zstd::decode_all(&zstd.bytes[..]).unwrap()),
        (&plain.bytes, &plain.bytes)
    );
    assert_eq!(
        [gzip.header("content-encoding"), zstd.header("content-encoding")],
        ["gzip", "zstd"]
    );
    assert_eq!(zstd.header("almanac-signature"), plain.header("almanac-signature"));

    let listed = server.header("if-none-match", &format!("\"other\", W/{}", gzip.header("etag")));
    assert_eq!(
        (listed.header("accept-encoding", "gzip").get(&path).status, listed.get(&path).status),
        (304, 200)
    );
    let head = server.send("HEAD", &path, b"").expect(200);
    assert_eq!(
        (head.bytes.len(), head.header("content-length"), head.header("etag")),
        (0, plain.bytes.len().to_string(), plain.header("etag"))
    );
    for query in ["platform=pc&platform=xbox", "platform=amiga", "wait=121", "platfrom=pc"] {
        server.get(&format!("{PROD}/snapshot?{query}")).problem(422);
    }
}

#[test]
fn staff_preview_any_instant_any_past_and_any_open_change_unsigned() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let preview = |query: &str| editor.get(&format!("{DEV}/snapshot?{query}")).expect(200);
    let during = "at=2090-03-02T00:00:00Z";
    let before = rfc3339(Utc::now());
    demo.publish(DEV, &[event("gala")]);
    let open = demo.approved(DEV, &json!({ "title": "More", "put": [event("parade")] }));

    let reply = preview(during);
    assert_eq!(reply.json()["live"]["active"], json!(["event/gala"]));
    assert_eq!(reply.header("cache-control"), "no-store");
    assert!(!reply.headers.contains_key("almanac-signature"));
    let then = preview(&format!("{during}&asOf={before}")).json();
    assert_eq!((&then["release"], &then["manifests"]), (&json!(0), &json!({})));
    let applied = preview(&format!("{during}&change={}", open.rsplit('/').next().unwrap())).json();
    assert_eq!(applied["live"]["active"], json!(["event/gala", "event/parade"]));
}

#[test]
fn a_server_token_reaches_its_own_current_snapshot_and_nothing_else() {
    let demo = Almanac::demo();
    let server = demo.api("server");
    for path in [
        format!("{PROD}/snapshot?at=2090-03-02T00:00:00Z"),
        format!("{PROD}/snapshot?change=1"),
        format!("{DEV}/snapshot"),
        format!("{PROD}/manifests"),
        format!("{PROD}/timeline"),
        "/v1/changes/1".into(),
        "/v1/log/events".into(),
    ] {
        server.get(&path).problem(403);
    }
    server.get("/v1/games/other/environments/prod/snapshot").problem(404);
    demo.anonymous().get(&format!("{PROD}/snapshot")).problem(401);
    demo.anonymous().bearer("alm_guess").get(&format!("{PROD}/snapshot")).problem(401);
}
