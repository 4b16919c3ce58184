//! What game servers get.

use chrono::{SubsecRound, TimeDelta, Utc};
use client::{Client, TrustedKey};
use manifests::time::{Civil, rfc3339};
use serde_json::json;

use crate::support::{Almanac, DEV, PROD, event, eventually};

#[test]
fn a_poll_is_signed_and_gets_304_until_a_release() {
    let demo = Almanac::demo();
    let (server, snapshot) = (demo.api("server"), format!("{PROD}/snapshot"));
    let key = demo.anonymous().get("/v1/keys").expect(200).json()["snapshot"][0].clone();
    let key = TrustedKey::new(key["id"].as_str().unwrap(), key["key"].as_str().unwrap()).unwrap();
    let mut client = Client::new(&demo.url, "vanguard", "prod", &demo.token("server"), vec![key]);
    let release = client.poll().unwrap().release;
    assert_eq!(client.poll().unwrap().release, release);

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
    assert_eq!(first.header("vary"), "Authorization");
    assert_eq!(first.header("cache-control"), "max-age=1, must-revalidate");

    let noted =
        json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } });
    let mut written = noted.clone();
    written["notes"] = "For staff".into();
    demo.publish(PROD, &[written]);
    let next = server.header("if-none-match", &first.header("etag")).get(&snapshot).expect(200);
    assert_eq!(next.json()["manifests"]["item/hat"], noted);
    assert_eq!(client.poll().unwrap().release, release + 1);
}

#[test]
fn a_window_starts_on_time_with_no_write_and_no_database() {
    let mut primary = Almanac::demo();
    let node = primary.another_node();
    let token = json!({ "name": "Fleet", "game": "vanguard", "environment": "dev" });
    let token = node.api("admin").post("/v1/tokens", &token).expect(201).json();
    let server = node.anonymous().bearer(token["token"].as_str().unwrap());
    let start = Utc::now().trunc_subsecs(0) + TimeDelta::seconds(5);
    let mut soon = event("soon");
    soon["schedule"] = json!({ "type": "once", "zone": "UTC", "start": Civil(start.naive_utc()) });
    node.publish(DEV, &[soon]);
    primary.stop(nix::sys::signal::Signal::SIGTERM);

    let mut etag = String::from("\"none\"");
    let started = eventually("the window starts", || {
        let asked = Utc::now();
        let reply = server.header("if-none-match", &etag).get(&format!("{DEV}/snapshot"));
        etag = reply.header("etag");
        let is_live =
            reply.status == 200 && reply.json()["live"]["active"] == json!(["event/soon"]);
        assert!(if is_live { Utc::now() >= start } else { asked < start }, "{reply:?}");
        is_live.then(|| reply.json())
    });
    assert_eq!(started["validFrom"], rfc3339(start));
    node.anonymous().get("/readyz").expect(200);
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
