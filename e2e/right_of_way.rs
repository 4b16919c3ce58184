//! A stop waits for nothing: not for a snapshot, a large release or a busy writer.

use std::io::Write;
use std::net::TcpStream;
use std::thread;

use base64::prelude::*;
use chrono::Utc;
use ed25519_dalek::{Signature, VerifyingKey};
use manifests::sample::large_game;
use manifests::stop_message;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::{Almanac, DEV, Database, PROD, assert_says, event, eventually, said, soon};

fn wait_for_blocked_writers(database: &mut Database, count: usize) {
    let blocked = "SELECT pid FROM pg_locks WHERE NOT granted";
    eventually("the writers wait", || (database.run(blocked).len() == count).then_some(()));
}

#[test]
fn a_stop_message_lists_what_the_snapshot_would_and_needs_no_snapshot() {
    let demo = Almanac::demo();
    let node = demo.another_node();
    let reveal = soon();
    let mut secret = event("secret");
    secret["revealAt"] = json!(reveal);
    let mut for_pc = event("for-pc");
    for_pc["audience"] = json!({ "platforms": ["pc"] });
    demo.publish(DEV, &[secret, for_pc, event("open")]);
    let server = node.anonymous().bearer(&demo.dev_token());
    let stop = |id: &str| {
        let body = json!({ "ref": format!("event/{id}"), "reason": "A test" });
        demo.api("editor").post(&format!("{DEV}/stops"), &body).expect(201);
    };
    stop("secret");
    stop("for-pc");
    eventually("the node has them", || {
        node.metric("log_size").filter(|size| *size == demo.log_size())
    });
    let path = format!("{DEV}/stopped?platform=xbox");
    let before = server.get(&path).expect(200);
    assert!(before.json()["stopped"] == json!([]) || Utc::now() >= reveal, "{}", before.text);

    // The reveal alone wakes a long poll, and then a stop does.
    let wait_with = |etag: &str| {
        server.header("if-none-match", etag).get(&format!("{path}&wait=60")).expect(200)
    };
    let revealed = if before.json()["stopped"] == json!([]) {
        wait_with(&before.header("etag"))
    } else {
        before
    };
    assert!(revealed.json()["stopped"] == json!(["event/secret"]) && Utc::now() >= reveal);
    let message = thread::scope(|scope| {
        let poll = scope.spawn(|| wait_with(&revealed.header("etag")));
        eventually("it waits", || node.metric("waiting_for_stops").filter(|count| *count == 1));
        stop("open");
        poll.join().unwrap()
    });
    assert_eq!(node.metric("snapshots_compiled_total"), Some(0));
    let snapshot = server.get(&format!("{DEV}/snapshot?platform=xbox")).json();
    for field in ["game", "environment", "audience", "epoch", "logPosition", "stopped"] {
        assert_eq!(message.json()[field], snapshot[field]);
    }

    let decoded = |text: String| BASE64_STANDARD.decode(text.split_once(':').unwrap().1).unwrap();
    let key = VerifyingKey::try_from(&decoded(demo.snapshot_key())[..]).unwrap();
    let signature = Signature::from_slice(&decoded(message.header("almanac-signature"))).unwrap();
    assert!(key.verify_strict(&stop_message::signed_bytes(&message.bytes), &signature).is_ok());
    assert!(
        key.verify_strict(&message.bytes, &signature).is_err(),
        "it must not pass for a snapshot"
    );

    server.header("if-none-match", "\"stops-0-999999-later\"").get(&path).expect(304);
    let of_a_snapshot = server.get(&format!("{DEV}/snapshot?platform=xbox")).header("etag");
    server.header("if-none-match", &of_a_snapshot).get(&path).expect(200);
    server.get(&format!("{PROD}/stopped")).problem(403);
    demo.api("server").get(&format!("{PROD}/stopped?platform=amiga")).problem(422);
}

#[test]
fn a_large_release_gives_way_to_a_stop_from_either_node_and_is_then_published() {
    let demo = Almanac::demo();
    let other = demo.another_node();
    let mut database = demo.database();
    for (round, (stopper, reference)) in
        [(&demo, "dlc/nyx"), (&other, "dlc/blacksite")].into_iter().enumerate()
    {
        let mut manifests = large_game(1100, 0);
        manifests.iter_mut().for_each(|manifest| manifest["params"] = round.into());
        let publish =
            demo.approved(DEV, &json!({ "title": "Large", "put": manifests })) + "/publish";
        let before = demo.log_size();
        // The release is held in mid-write until the stop is queueing behind it.
        database.run("BEGIN; LOCK read.manifest_versions");
        thread::scope(|scope| {
            scope.spawn(|| demo.api("editor").post(&publish, &json!({})).expect(200));
            wait_for_blocked_writers(&mut database, 1);
            scope.spawn(|| stopper.place_a_stop(reference));
            wait_for_blocked_writers(&mut database, 2);
            database.run("COMMIT");
        });
        let next = demo.api("auditor").get(&format!("/v1/log/events?after={}&limit=1", before - 1));
        assert_eq!(next.json()["items"][0]["entry"]["type"], "stop.placed");
    }
    assert_says(demo.verified(&[]), 0, "Sound");
    assert_says(said(&mut demo.shell("rebuild --check")), 0, "The read models are what");
}

#[test]
fn a_release_whose_client_hangs_up_is_published_all_the_same() {
    let demo = Almanac::demo();
    let change = demo.approved(DEV, &json!({ "title": "Large", "put": large_game(1100, 0) }));
    let mut database = demo.database();
    database.run("BEGIN; SELECT size FROM log_head FOR UPDATE");
    let mut connection = TcpStream::connect(demo.url.trim_start_matches("http://")).unwrap();
    let token = demo.token("editor");
    write!(connection, "POST {change}/publish HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: 0\r\n\r\n").unwrap();
    database.wait_for_a_blocked_writer();
    drop(connection);
    // The release must then give way, and start again with nobody waiting for it.
    thread::scope(|scope| {
        scope.spawn(|| demo.place_a_stop("dlc/nyx"));
        wait_for_blocked_writers(&mut database, 2);
        database.run("COMMIT");
    });
    let state = || demo.api("editor").get(&format!("{change}?limit=0")).json()["state"].take();
    eventually("it is published", || (state() == "published").then_some(()));
}

#[test]
fn a_node_whose_writer_is_waiting_still_follows_the_log() {
    let demo = Almanac::demo();
    let node = demo.another_node();
    let mut database = demo.database();
    let stopped = format!("{PROD}/stopped");
    node.signal(Signal::SIGSTOP);
    demo.place_a_stop("dlc/nyx");
    database.run("BEGIN; SELECT size FROM log_head FOR UPDATE");
    thread::scope(|scope| {
        let write = scope.spawn(|| {
            node.api("admin").post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" }))
        });
        node.signal(Signal::SIGCONT);
        database.wait_for_a_blocked_writer();
        eventually("the stop is served", || {
            node.api("server").get(&stopped).text.contains("dlc/nyx").then_some(())
        });
        assert!(!write.is_finished());
        database.run("COMMIT");
        write.join().unwrap().expect(201);
    });
}

#[test]
fn releases_that_overtake_each_other_on_two_nodes_are_all_checked_and_published() {
    let demo = Almanac::demo();
    let nodes = [&demo, &demo.another_node()];
    // Of each pair, whose ids differ only in case, one must be refused.
    let ids = ["a", "A", "b", "B", "c", "C", "d", "D"];
    let changes = ids.map(|id| demo.approved(DEV, &json!({ "title": id, "put": [event(id)] })));
    let statuses = thread::scope(|scope| {
        let publishes = changes.iter().zip(nodes.iter().cycle()).map(|(change, node)| {
            scope.spawn(move || {
                eventually("it is decided", || {
                    let status =
                        node.api("editor").post(&format!("{change}/publish"), &json!({})).status;
                    (status != 503).then_some(status)
                })
            })
        });
        let publishes: Vec<_> = publishes.collect();
        publishes.into_iter().map(|publish| publish.join().unwrap()).collect::<Vec<_>>()
    });
    assert!(
        statuses.chunks(2).all(|pair| pair == [200, 422] || pair == [422, 200]),
        "{statuses:?}"
    );
    assert_says(demo.verified(&[]), 0, "Sound");
}
