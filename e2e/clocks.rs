//! A node whose clock is ahead reveals nothing early.

use std::fs;
use std::path::Path;

use chrono::{TimeDelta, Utc};
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Almanac, PROD, Proxy, event, eventually, scratch};

/// A node whose wall clock is off by the amount in the file `offset`, such as `+1d`. The file may
/// change while the node runs.
fn node_with_a_clock(demo: &Almanac, database: &str, offset: &Path) -> Almanac {
    let library =
        format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    assert!(Path::new(&library).exists(), "this test needs libfaketime");
    demo.another_node_with(&[
        ("DATABASE_URL", database),
        ("LD_PRELOAD", &library),
        ("FAKETIME_TIMESTAMP_FILE", offset.to_str().unwrap()),
        ("FAKETIME_CACHE_DURATION", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ])
}

/// Publishes an event that is under embargo for twelve more hours, and starts then.
fn publish_a_secret(demo: &Almanac) {
    let reveal = (Utc::now() + TimeDelta::hours(12)).format("%Y-%m-%dT%H:%M").to_string();
    let mut secret = event("still-secret");
    secret["schedule"] =
        json!({ "type": "once", "zone": "UTC", "start": reveal, "duration": "P7D" });
    secret["revealAt"] = format!("{reveal}:00Z").into();
    demo.publish(PROD, &[secret]);
}

fn assert_keeps_the_secret(demo: &Almanac, node: &Almanac) {
    let unready = || Some(node.anonymous().get("/readyz")).filter(|reply| reply.status != 200);
    assert!(eventually("it is not ready", unready).refusal(503).contains("set the clocks"));
    assert_eq!(node.metric("clock_disagrees"), Some(1));
    let snapshot = node.api("server").get(&format!("{PROD}/snapshot")).expect(200);
    assert!(!snapshot.text.contains("still-secret"));
    assert!(snapshot.json()["validFrom"].as_str().unwrap() <= json!(Utc::now()).as_str().unwrap());
    let page = node.anonymous().get("/public/vanguard/prod").expect(200);
    assert!(!page.text.contains("still-secret"));
    let tomorrow = (Utc::now() + TimeDelta::days(1)).format("%Y-%m-%dT%H:%M:%SZ");
    assert!(
        demo.api("editor")
            .get(&format!("{PROD}/snapshot?at={tomorrow}"))
            .text
            .contains("still-secret")
    );
}

#[test]
fn a_node_that_starts_a_day_ahead_keeps_embargoes_even_after_a_restart_without_postgres() {
    let demo = Almanac::demo();
    let folder = scratch();
    publish_a_secret(&demo);
    let proxy = Proxy::to(&demo.database());
    let offset = folder.path().join("offset");
    fs::write(&offset, "+1d\n").unwrap();
    let mut node = node_with_a_clock(&demo, &proxy.url, &offset);
    assert_keeps_the_secret(&demo, &node);
    let write = node.api("admin").post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" }));
    assert!(write.refusal(503).contains("set the clocks"));

    // The demo shares the node's folder. Its own clock is right, so it would remove the note that
    // the clock is ahead.
    demo.signal(Signal::SIGSTOP);
    eventually("the offset is noted", || demo.data().join("clock-ahead").exists().then_some(()));
    node.stop(Signal::SIGKILL);
    proxy.forward_to(None);
    let node = node.start_again();
    demo.signal(Signal::SIGCONT);
    assert_keeps_the_secret(&demo, &node);

    fs::write(&offset, "+0\n").unwrap();
    proxy.forward_to(Some(&demo.database()));
    eventually("it is ready", || (node.anonymous().get("/readyz").status == 200).then_some(()));
}

#[test]
fn a_clock_that_jumps_while_postgres_is_down_reveals_nothing() {
    let demo = Almanac::demo();
    let folder = scratch();
    publish_a_secret(&demo);
    let proxy = Proxy::to(&demo.database());
    let offset = folder.path().join("offset");
    fs::write(&offset, "+0\n").unwrap();
    let mut node = node_with_a_clock(&demo, &proxy.url, &offset);
    node.stop(Signal::SIGKILL);
    proxy.forward_to(None);
    let node = node.start_again();
    node.anonymous().get("/readyz").expect(200);

    fs::write(&offset, "+1d\n").unwrap();
    assert_keeps_the_secret(&demo, &node);
}
