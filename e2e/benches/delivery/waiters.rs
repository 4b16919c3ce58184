//! How long a stop takes to reach 5,000 waiting game servers, against one plain poll by each.
//! Each game server is a connection of its own, and reads the whole of a 10 kB snapshot.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::polls::publish_items;
use crate::shared::memory_of;
use crate::support::{Almanac, DEV, eventually};
use crate::{Comparison, print_row};

const SERVERS: usize = 5000;

pub fn run() {
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, most, most).unwrap();
    let demo = Almanac::demo();
    publish_items(&demo, 50);
    let node = demo.another_node();
    let token = demo.dev_token();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let path = format!("{DEV}/snapshot");
    let etag = || node.anonymous().bearer(&token).get(&path).expect(200).header("etag");
    let _ = etag();
    let idle = memory_of(node.id(), "VmRSS:").unwrap();
    let connect =
        |_| runtime.block_on(TcpStream::connect(node.url.trim_start_matches("http://"))).unwrap();
    let mut servers: Vec<_> = (0..SERVERS).map(connect).collect();
    let mut rounds = Vec::new();
    let mut waiting = 0;
    for round in 0..7 {
        let ask = |servers: &mut [TcpStream], query: &str, more: &str| {
            for (name, server) in servers.iter_mut().enumerate() {
                let request = format!(
                    "GET {path}{query} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {token}\r\nAlmanac-Server: {name}\r\n{more}\r\n"
                );
                runtime.block_on(server.write_all(request.as_bytes())).unwrap();
            }
        };
        let hear = |servers: &mut [TcpStream], since: Instant| {
            runtime.block_on(join_all(servers.iter_mut().map(read_snapshot)));
            since.elapsed().as_secs_f64() * 1000.0
        };
        let start = Instant::now();
        ask(&mut servers, "", "");
        let polled = hear(&mut servers, start);

        ask(&mut servers, "?wait=60", &format!("If-None-Match: {}\r\n", etag()));
        eventually("they all wait", || {
            node.metric("waiting").filter(|count| *count == SERVERS as u64)
        });
        std::thread::sleep(Duration::from_millis(300));
        waiting = waiting.max(memory_of(node.id(), "VmRSS:").unwrap());
        demo.api("editor")
            .post(
                &format!("{DEV}/stops"),
                &json!({ "ref": format!("item/hat-{round:04}"), "reason": "Bench" }),
            )
            .expect(201);
        rounds.push(Comparison { ours: hear(&mut servers, Instant::now()), baseline: polled });
    }
    let each = (waiting - idle) as f64 / SERVERS as f64 / 1000.0;
    print_row(
        &format!("A stop to 5,000 servers, at {each:.0} kB each"),
        Comparison::median_of(&rounds),
        "ms",
    );
}

async fn read_snapshot(server: &mut TcpStream) {
    let mut answer = Vec::with_capacity(16 << 10);
    // `windows` is a snapshot's last key, so the answer is complete once it has arrived.
    while !answer.ends_with(b"\"windows\":[]}") {
        assert!(
            server.read_buf(&mut answer).await.unwrap() > 0 && answer.starts_with(b"HTTP/1.1 200")
        );
    }
}
