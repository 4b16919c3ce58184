//! Polls as the `client` crate sends them, against nginx sending the same compressed bytes from a file.
//! The server under test has the first core, and `wrk` the second.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Almanac, Api, DEV, Nginx, PROD, assert_says, eventually, said, scratch};
use crate::{figure, in_turns, print_row};

/// The `If-None-Match` of a game server that holds no snapshot yet, and so gets a 200.
const NOTHING_HELD: &str = "\"0-0-none\"";

pub fn run() {
    let demo = Almanac::demo_with(&[("TOKIO_WORKER_THREADS", "1")]);
    let folder = scratch();
    let nginx = Nginx::start(
        "sendfile on; tcp_nopush on; keepalive_requests 1000000000;",
        &format!("root {}; add_header Content-Encoding gzip;", folder.path().display()),
    );
    for process in [demo.id(), worker_of(&nginx)] {
        assert_says(said(Command::new("taskset").args(["-apc", "0", &process.to_string()])), 0, "");
    }
    let servers = Servers { demo: &demo, nginx: &nginx, nginx_root: folder.path() };
    servers.compare("the sample game", PROD, &demo.token("server"));
    let token = demo.dev_token();
    for count in [500, 5000] {
        publish_items(&demo, count);
        servers.compare(&format!("{count} items"), DEV, &token);
    }
}

struct Servers<'a> {
    demo: &'a Almanac,
    nginx: &'a Nginx,
    nginx_root: &'a Path,
}

impl Servers<'_> {
    /// Prints a row for polls of `environment` that get a 200, and a row for those that get a 304.
    fn compare(&self, content: &str, environment: &str, token: &str) {
        let path = format!("{environment}/snapshot");
        let get = |base: &str, held: &str| {
            let client = Api::new(base).bearer(token).header("accept-encoding", "gzip");
            client.header("if-none-match", held).get(&path)
        };
        let snapshot = get(&self.demo.url, NOTHING_HELD).expect(200);
        assert_eq!(snapshot.header("content-encoding"), "gzip");
        let file = self.nginx_root.join(path.trim_start_matches('/'));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, &snapshot.bytes).unwrap();
        let kilobytes = snapshot.bytes.len() as f64 / 1000.0;

        for status in [200, 304] {
            let rate = |base: &str| {
                let held = match status {
                    200 => NOTHING_HELD.to_owned(),
                    _ => get(base, NOTHING_HELD).expect(200).header("etag"),
                };
                let rate = polls_per_second(&format!("{base}{path}"), token, &held);
                // `wrk` does not tell a 200 from a 304.
                get(base, &held).expect(status);
                rate
            };
            let rates = in_turns(5, || rate(&self.demo.url), || rate(&self.nginx.url));
            print_row(&format!("Poll of {content}, {kilobytes:.0} kB, {status}"), rates, "/s");
        }
    }
}

/// Loads `url` for three seconds, as game servers that hold the snapshot whose ETag is `held`.
fn polls_per_second(url: &str, token: &str, held: &str) -> f64 {
    let mut wrk = Command::new("taskset");
    wrk.args(["-c", "1", "wrk", "-t1", "-c64", "-d3s"]);
    for header in [
        &format!("Authorization: Bearer {token}"),
        "Accept-Encoding: gzip",
        "Almanac-Server: bench",
        &format!("If-None-Match: {held}"),
    ] {
        wrk.args(["-H", header]);
    }
    figure(wrk.arg(url), "Requests/sec:")
}

/// The id of nginx's one worker process.
fn worker_of(nginx: &Nginx) -> u32 {
    let master = nginx.process.child.id();
    eventually("nginx has a worker", || {
        let children = fs::read_to_string(format!("/proc/{master}/task/{master}/children"));
        children.unwrap().trim().parse().ok()
    })
}

/// Publishes `count` items to `dev`. Each adds about 200 bytes to the snapshot, before compression.
pub fn publish_items(demo: &Almanac, count: usize) {
    let item = |place: usize| {
        let description =
            manifests::Digest::of(place.to_string()).to_string() + " is one of the collection.";
        json!({ "kind": "item", "id": format!("hat-{place:04}"), "name": format!("Hat {place:04}"), "description": description, "spec": { "type": "cosmetic" } })
    };
    demo.publish(DEV, &(0..count).map(item).collect::<Vec<_>>());
}
