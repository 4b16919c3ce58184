//! A node whose own copy of the log is damaged.

use std::fs;
use std::path::PathBuf;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Almanac, PROD, Proxy, assert_says, eventually, said};

/// A delivery node that has read a stop and then exited, and the file that holds its copy of the
/// log.
fn stopped_node(demo: &Almanac, proxy: &Proxy) -> (Almanac, PathBuf) {
    let mut node = demo.delivery_node(&proxy.url);
    demo.place_a_stop("dlc/blacksite");
    eventually("it has the stop", || {
        node.metric("log_copy_size").filter(|size| *size == demo.log_size())
    });
    node.stop(Signal::SIGKILL);
    let file = node.data().join("copies/0/events.jsonl");
    (node, file)
}

#[test]
fn with_postgres_down_a_damaged_copy_is_not_served_and_once_it_is_back_the_damage_is_kept() {
    let demo = Almanac::demo();
    let proxy = Proxy::to(&demo.database());
    let (node, file) = stopped_node(&demo, &proxy);
    let whole = fs::read(&file).unwrap();
    let cut = whole[..whole.len() - 20].to_vec();
    let mut flipped = whole.clone();
    flipped[2000] ^= 1;

    let stray = [&whole[..], b"stray bytes"].concat();

    for damaged in [cut, flipped, stray] {
        fs::write(&file, &damaged).unwrap();
        proxy.forward_to(None);
        for _ in 0..2 {
            let mut start = node.shell("serve --delivery-only --listen 127.0.0.1:0");
            assert_says(said(start.env("DATABASE_URL", &proxy.url)), 2, "is damaged at position");
            assert!(fs::read(&file).unwrap() == damaged);
        }

        proxy.forward_to(Some(&demo.database()));
        let mended = node.start_again();
        let poll =
            mended.anonymous().bearer(&demo.token("server")).get(&format!("{PROD}/snapshot"));
        assert_eq!(poll.expect(200).json()["stopped"], json!(["dlc/blacksite"]));
        assert!(fs::read(&file).unwrap() == whole);
        let mut beside = fs::read_dir(file.parent().unwrap()).unwrap();
        assert!(beside.any(|entry| fs::read(entry.unwrap().path()).unwrap() == damaged));
    }
    proxy.forward_to(None);
    node.start_again().anonymous().get("/readyz").expect(200);
}

#[test]
fn damage_early_in_a_copy_does_not_hide_that_postgres_has_lost_a_stop() {
    let mut demo = Almanac::demo();
    let from_before_the_stop = Almanac::demo();
    demo.place_a_stop("dlc/blacksite");
    demo.stop(Signal::SIGTERM);
    let file = demo.data().join("copies/0/events.jsonl");
    let mut bytes = fs::read(&file).unwrap();
    bytes[2000] ^= 1;
    fs::write(&file, bytes).unwrap();
    let url = from_before_the_stop.database().url();
    let accept = || said(demo.shell("accept-restore").env("DATABASE_URL", &url));
    assert_says(accept(), 1, "the stop of dlc/blacksite");

    let node = demo.another_node_at(&url);
    assert!(node.anonymous().get("/readyz").refusal(503).contains("does not continue"));
    assert_says(accept(), 1, "the stop of dlc/blacksite");
}

#[test]
fn a_stop_behind_an_event_that_is_both_damaged_and_lost_is_still_made_again() {
    let mut demo = Almanac::demo();
    let from_before = Almanac::demo();
    demo.api("editor").post(&format!("{PROD}/changes"), &json!({ "title": "Damaged" })).expect(201);
    demo.place_a_stop("dlc/blacksite");
    demo.stop(Signal::SIGTERM);
    let file = demo.data().join("copies/0/events.jsonl");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("Damaged", "Dam4ged")).unwrap();
    from_before.database().run("CREATE DATABASE empty");
    let url = from_before.database().url();
    let run = |words, url: &str| said(demo.shell(words).env("DATABASE_URL", url));

    assert_says(
        run("serve --listen 127.0.0.1:0", &url.replace("/postgres?", "/empty?")),
        2,
        "cannot be mended",
    );
    assert_says(run("serve --listen 127.0.0.1:0", &url), 2, "run `almanac accept-restore`");
    let accepted = assert_says(run("accept-restore --yes", &url), 0, "The database lacks 2 events");
    assert!(accepted.contains("may have been a stop"), "{accepted}");
    let poll = demo.another_node_at(&url).api("server").get(&format!("{PROD}/snapshot"));
    assert_eq!(poll.expect(200).json()["stopped"], json!(["dlc/blacksite"]));
}
