//! Each server has the first core, and `wrk` the second.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Almanac, Api, DEV, Nginx, assert_says, said, scratch};
use crate::{figure, in_turns, row};

pub fn run() {
    let demo = Almanac::demo_with(&[("TOKIO_WORKER_THREADS", "1")]);
    let folder = scratch();
    let nginx = Nginx::start(
        "sendfile on; tcp_nopush on; keepalive_requests 1000000000;",
        &format!("root {};", folder.path().display()),
    );
    let master = nginx.process.0.id();
    let worker = || {
        fs::read_to_string(format!("/proc/{master}/task/{master}/children"))
            .unwrap()
            .trim()
            .parse()
            .ok()
    };
    for process in [demo.id(), crate::support::eventually("nginx has a worker", worker)] {
        assert_says(said(Command::new("taskset").args(["-apc", "0", &process.to_string()])), 0, "");
    }
    let token = demo.dev_token();
    let path = format!("{DEV}/snapshot");
    for kilobytes in [10, 100] {
        fill(&demo, kilobytes);
        let snapshot = demo.anonymous().bearer(&token).get(&path).expect(200);
        fs::write(folder.path().join("snapshot"), &snapshot.bytes).unwrap();
        let static_etag = Api::new(&nginx.url).get("/snapshot").expect(200).header("etag");
        for (status, etags) in
            [(200, [None, None]), (304, [Some(snapshot.header("etag")), Some(static_etag)])]
        {
            let rate = |url: String, etag: &Option<String>| {
                let mut wrk = Command::new("taskset");
                wrk.args([
                    "-c",
                    "1",
                    "wrk",
                    "-t1",
                    "-c64",
                    "-d3s",
                    "-H",
                    &format!("Authorization: Bearer {token}"),
                    "-H",
                    "Almanac-Server: bench",
                ]);
                wrk.args(
                    etag.iter().flat_map(|tag| ["-H".into(), format!("If-None-Match: {tag}")]),
                );
                figure(wrk.arg(url), "Requests/sec:")
            };
            let rates = in_turns(
                5,
                || rate(format!("{}{path}", demo.url), &etags[0]),
                || rate(format!("{}/snapshot", nginx.url), &etags[1]),
            );
            row(
                &format!("Poll of {} kB, {status}", (snapshot.bytes.len() + 500) / 1000),
                rates,
                "/s",
            );
        }
    }
}

/// Gives `dev` a snapshot of about that size: items of 200 bytes.
pub fn fill(demo: &Almanac, kilobytes: usize) {
    let item = |place: usize| {
        let description =
            manifests::Digest::of(place.to_string()).to_string() + " is one of the collection.";
        json!({ "kind": "item", "id": format!("hat-{place:04}"), "name": format!("Hat {place:04}"), "description": description, "spec": { "type": "cosmetic" } })
    };
    demo.publish(DEV, &(0..5 * kilobytes).map(item).collect::<Vec<_>>());
}
