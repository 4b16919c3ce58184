//! A node saves its state, starts from it, answers `asOf` from it, and drops it when in doubt.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use chrono::{SecondsFormat, Utc};
use manifests::Digest;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Almanac, DEV, PROD, Proxy, assert_says, event, eventually, said};

/// Logs a few megabytes, and gives the size of the state that the node then saves.
fn save_a_state(node: &Almanac) -> u64 {
    let before = node.log_size();
    let editor = node.api("editor");
    let noted = |number| {
        let mut noted = event(&format!("noted-{number}"));
        noted["notes"] = "x".repeat(19_000).into();
        noted
    };
    let change = json!({ "title": "Bulky", "put": (0..250).map(noted).collect::<Vec<_>>() });
    // An earlier state may have been saved with such a change open, and the next waits for as many bytes as it took.
    let times = if node.metric("saved_state_size") > Some(0) { 2 } else { 1 };
    for _ in 0..times {
        let path = editor.post(&format!("{DEV}/changes"), &change).expect(201).header("location");
        editor.post(&format!("{path}/withdraw"), &json!({})).expect(200);
    }
    eventually("a state is saved", || node.metric("saved_state_size").filter(|size| *size > before))
}

fn beside_the_copy(node: &Almanac, name: &str) -> PathBuf {
    node.data().join("copies/0").join(name)
}

fn snapshot(node: &Almanac, query: &str) -> Vec<u8> {
    node.api("admin").get(&format!("{PROD}/snapshot?at=2090-03-02T00:00Z{query}")).expect(200).bytes
}

#[test]
fn a_restart_begins_from_the_saved_state_with_or_without_postgres() {
    let demo = Almanac::demo();
    let proxy = Proxy::to(&demo.database());
    let mut node = demo.delivery_node(&proxy.url);
    save_a_state(&demo);
    let saved =
        eventually("it saves too", || node.metric("saved_state_size").filter(|size| *size > 0));
    demo.place_a_stop("dlc/blacksite");
    let size = demo.log_size();
    eventually("it has the stop", || node.metric("log_copy_size").filter(|held| *held == size));
    let file = beside_the_copy(&node, &format!("state-{saved}"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);

    for database in [Some(demo.database()), None] {
        node.stop(Signal::SIGKILL);
        proxy.forward_to(database.as_ref());
        node = node.start_again();
        assert_eq!((node.metric("start_size"), node.metric("log_size")), (Some(saved), Some(size)));
        let poll = node.anonymous().bearer(&demo.token("server")).get(&format!("{PROD}/snapshot"));
        assert_eq!(poll.expect(200).json()["stopped"], json!(["dlc/blacksite"]));
    }
}

#[test]
fn a_damaged_or_foreign_saved_state_is_dropped() {
    let mut demo = Almanac::demo();
    let other = Almanac::demo();
    let saved = save_a_state(&demo);
    let name = format!("state-{saved}");
    let of_another_history = beside_the_copy(&other, &format!("state-{}", save_a_state(&other)));
    let sound = fs::read(beside_the_copy(&demo, &name)).unwrap();
    let expected = snapshot(&demo, "");

    let mut flipped = sound.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let mut of_another_build = sound.clone();
    let (checksum, body) = of_another_build.split_at_mut(32);
    body[r#"{"build":""#.len()] = b'z';
    checksum.copy_from_slice(&Digest::of(body).0);
    let cut = sound[..10].to_vec();

    for unsound in [flipped, cut, of_another_build, fs::read(of_another_history).unwrap()] {
        demo.stop(Signal::SIGTERM);
        // The replay before may have saved its state an event earlier.
        let _ = fs::remove_file(beside_the_copy(&demo, &format!("state-{}", saved - 1)));
        fs::write(beside_the_copy(&demo, &name), unsound).unwrap();
        demo = demo.start_again();
        assert!(demo.output().contains("dropped a saved state"));
        assert_eq!(demo.metric("start_size"), Some(0));
        assert!(snapshot(&demo, "") == expected);
    }
}

#[test]
fn damage_that_a_start_skips_is_reported_and_then_mended() {
    let mut demo = Almanac::demo();
    let saved = save_a_state(&demo);
    let expected = snapshot(&demo, "");
    demo.stop(Signal::SIGTERM);
    let copy = beside_the_copy(&demo, "events.jsonl");
    let whole = fs::read(&copy).unwrap();
    let mut damaged = whole.clone();
    damaged[2000] ^= 1;
    fs::write(&copy, damaged).unwrap();

    demo = demo.start_again();
    assert!(snapshot(&demo, "") == expected);
    assert_eq!(demo.metric("start_size"), Some(saved));
    eventually("it says so", || demo.output().contains("is damaged at position").then_some(()));
    demo.stop(Signal::SIGTERM);
    demo = demo.start_again();
    assert!(snapshot(&demo, "") == expected && fs::read(&copy).unwrap().starts_with(&whole));
}

#[test]
fn a_restore_drops_the_saved_states_and_loses_no_stop() {
    let mut demo = Almanac::demo();
    let from_before = Almanac::demo();
    demo.place_a_stop("dlc/blacksite");
    save_a_state(&demo);
    demo.stop(Signal::SIGTERM);

    let url = from_before.database().url();
    let mut node = demo.another_node_at(&url);
    assert!(node.anonymous().get("/readyz").refusal(503).contains("does not continue"));
    assert_eq!(node.metric("start_size"), Some(0));
    assert!(node.metric("saved_state_size") > Some(0));
    let accepted = said(demo.shell("accept-restore --yes").env("DATABASE_URL", &url));
    assert_says(accepted, 0, "the stop of dlc/blacksite");
    eventually("it follows", || node.metric("epoch").filter(|epoch| *epoch == 1));
    assert_eq!(node.metric("saved_state_size"), Some(0));

    node.stop(Signal::SIGTERM);
    let node = node.start_again();
    assert_eq!((node.metric("start_size"), node.metric("epoch")), (Some(0), Some(1)));
    let poll = node.api("server").get(&format!("{PROD}/snapshot"));
    assert_eq!(poll.expect(200).json()["stopped"], json!(["dlc/blacksite"]));
}

#[test]
fn the_past_is_folded_from_the_last_saved_state_before_it() {
    let demo = Almanac::demo();
    let publish_and_look = |id| {
        demo.publish(PROD, &[event(id)]);
        let as_of = format!("&asOf={}", Utc::now().to_rfc3339_opts(SecondsFormat::Micros, true));
        (as_of, snapshot(&demo, ""))
    };
    let before_any = publish_and_look("first");
    let first_saved = save_a_state(&demo);
    let between = publish_and_look("second");
    save_a_state(&demo);
    let after_both = publish_and_look("third");
    publish_and_look("fourth");
    for (as_of, expected) in [&before_any, &between, &after_both] {
        assert!(snapshot(&demo, as_of) == *expected, "{as_of}");
    }

    // With the first event unreadable, only an answer that skips it can be given.
    demo.database().run(
        "ALTER TABLE events DISABLE TRIGGER append_only; UPDATE events SET data = '{}' WHERE position = 0",
    );
    let status = |as_of| demo.api("admin").get(&format!("{PROD}/snapshot?{as_of}")).status;
    assert!(snapshot(&demo, &between.0) == between.1);
    assert!(status(&before_any.0) >= 500);
    fs::write(beside_the_copy(&demo, &format!("state-{first_saved}")), "Damaged").unwrap();
    assert!(status(&between.0) >= 500);
    assert!(snapshot(&demo, &after_both.0) == after_both.1);
}
