//! Long polls and server-sent events.

use std::io::{BufRead, BufReader};
use std::thread;

use chrono::Utc;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Almanac, PROD, Reply, eventually};

/// Sends `count` long polls, calls `wake` once all are waiting, and returns their answers.
fn long_polls(node: &Almanac, count: u64, wake: impl FnOnce()) -> Vec<Reply> {
    let server = node.api("server");
    let holder =
        server.header("if-none-match", &server.get(&format!("{PROD}/snapshot")).header("etag"));
    thread::scope(|scope| {
        let polls: Vec<_> = (0..count)
            .map(|_| scope.spawn(|| holder.get(&format!("{PROD}/snapshot?wait=80"))))
            .collect();
        eventually("they all wait", || (node.metric("waiting") == Some(count)).then_some(()));
        wake();
        polls.into_iter().map(|poll| poll.join().unwrap()).collect()
    })
}

#[test]
fn a_crowd_of_long_polls_is_woken_from_another_node_and_compiles_each_snapshot_once() {
    let demo = Almanac::demo();
    let node = demo.another_node();
    let stopped = long_polls(&node, 40, || demo.place_a_stop("dlc/blacksite"));
    assert!(stopped.iter().all(|reply| reply.json()["stopped"] == json!(["dlc/blacksite"])));
    let compiled = || node.metric("snapshots_compiled_total").unwrap();
    // One snapshot is compiled before the stop and one after it. Each may be joined by a second, if
    // a boundary was near enough to prepare for.
    assert!((2..=4).contains(&compiled()), "{}", compiled());

    let start = demo.publish_one_that_starts_soon();
    let server = node.api("server");
    eventually("the release arrives", || {
        server.get(&format!("{PROD}/snapshot")).text.contains("event/soon").then_some(())
    });
    let mut ahead = 0;
    let started = long_polls(&node, 40, || {
        thread::sleep((start - Utc::now()).to_std().unwrap() * 3 / 4);
        ahead = compiled();
    });
    assert!(
        Utc::now() >= start
            && started.iter().all(|reply| reply.json()["validFrom"] == json!(start))
    );
    assert_eq!(compiled(), ahead, "it was ready before its boundary");

    let holder = server.header("if-none-match", &started[0].header("etag"));
    holder.get(&format!("{PROD}/snapshot?wait=1")).expect(304);
    assert_eq!(long_polls(&node, 1, || node.signal(Signal::SIGTERM))[0].status, 304);
}

#[test]
fn a_stream_has_an_event_for_each_snapshot_and_ends_with_its_token() {
    let demo = Almanac::demo();
    let request = json!({ "name": "Stream", "game": "vanguard", "environment": "prod" });
    let token = demo.api("admin").post("/v1/tokens", &request).expect(201).json();
    let request = ureq::get(format!("{}{PROD}/stream", demo.url))
        .header("authorization", format!("Bearer {}", token["token"].as_str().unwrap()));
    let mut lines = BufReader::new(request.call().unwrap().into_body().into_reader())
        .lines()
        .map(Result::unwrap);
    let mut next = || {
        let id = lines.find_map(|line| Some(line.strip_prefix("id: ")?.to_owned()))?;
        Some((id, lines.next()?.strip_prefix("data: ")?.to_owned()))
    };
    let polled = demo.api("server").get(&format!("{PROD}/snapshot"));
    assert_eq!(next(), Some((polled.header("almanac-signature"), polled.text)));

    let start = demo.publish_one_that_starts_soon();
    let mut is_live = || {
        next().unwrap().1.parse::<Value>().unwrap()["live"]["active"]
            .to_string()
            .contains("event/soon")
    };
    assert!(!is_live());
    assert!(is_live() && Utc::now() >= start);

    demo.api("admin").delete(&format!("/v1/tokens/{}", token["id"].as_str().unwrap())).expect(204);
    demo.place_a_stop("event/soon");
    assert_eq!(next(), None);
}
