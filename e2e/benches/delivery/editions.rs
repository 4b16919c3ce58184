//! What many audiences cost in time and memory, and what a small change costs in bytes.

use std::thread;
use std::time::Instant;

use base64::prelude::*;
use manifests::Digest;
use serde_json::json;

use crate::large::{LARGE, LargeGame, audiences};
use crate::shared::{median, peak_of};
use crate::support::{Almanac, Api};
use crate::{Comparison, print_row};

pub fn run() {
    let game = LargeGame::of(20_000);
    further_audiences(&game);
    memory(&game);
    drop(game);
    bytes(&LargeGame::of(5000));
}

/// A HEAD with no encoding waits for the compile and the signature, and for nothing else.
fn milliseconds_to_sign(server: &Api, audience: &str) -> f64 {
    let began = Instant::now();
    server.send("HEAD", &format!("{LARGE}/snapshot?{audience}"), b"").expect(200);
    began.elapsed().as_secs_f64() * 1000.0
}

fn delivery_node(game: &LargeGame) -> (Almanac, Api) {
    let node = game.demo.delivery_node(&game.demo.database().url());
    let server = node.anonymous().bearer(&game.server_token);
    (node, server)
}

/// The baseline is the first audience of a node that has just started, and so has nothing to share.
fn further_audiences(game: &LargeGame) {
    let rounds = [0, 1, 2].map(|round| {
        let (_node, server) = delivery_node(game);
        let baseline = milliseconds_to_sign(&server, "");
        game.publish(&[game.repriced(round)]);
        // The node compiles the first audience again by itself.

        thread::sleep(std::time::Duration::from_secs(1));

        Comparison {
            ours: median(
                audiences()[..9].iter().map(|audience| milliseconds_to_sign(&server, audience)),
            ),
            baseline,
        }
    });
    print_row(
        "Each further audience, compiled and signed, against a whole compile",
        Comparison::median_of(&rounds),
        "ms",
    );
}

/// Every audience asks at once, in gzip as released clients do. Then a release comes, and they ask again.
fn memory(game: &LargeGame) {
    let (node, server) = delivery_node(game);
    let server = &server.header("accept-encoding", "gzip");
    let ask =
        |audience: &str| drop(server.get(&format!("{LARGE}/snapshot?{audience}")).expect(200));
    ask("");
    let with_one = peak_of(node.id()).unwrap();
    let mut seconds = 0.0;
    for round in [10, 11] {
        game.publish(&[game.repriced(round)]);
        let began = Instant::now();
        thread::scope(|scope| {
            for audience in audiences() {
                scope.spawn(move || ask(&audience));
            }
        });
        seconds = began.elapsed().as_secs_f64();
    }
    let peaks = Comparison { ours: peak_of(node.id()).unwrap() as f64, baseline: with_one as f64 };
    print_row(
        &format!("Peak memory with 100 audiences, all served in {seconds:.0} s, against one"),
        peaks,
        "MB",
    );
}

fn bytes(game: &LargeGame) {
    let server = game.demo.anonymous().bearer(&game.server_token);
    let path = format!("{LARGE}/snapshot?{}", audiences()[0]);
    let held = BASE64_STANDARD.encode(Digest::of(server.get(&path).expect(200).bytes).0);
    game.publish(&[game.repriced(0)]);
    let on_the_wire = |server: Api| {
        let reply = server.get(&path).expect(200);
        let headers =
            reply.headers.iter().map(|(name, value)| name.as_str().len() + value.len() + 4);
        (headers.sum::<usize>() + reply.bytes.len()) as f64
    };
    let ours = on_the_wire(
        server
            .header("accept-encoding", "dcz, zstd")
            .header("available-dictionary", &format!(":{held}:")),
    );
    let baseline = on_the_wire(server.header("accept-encoding", "gzip"));
    print_row(
        "One price change at 5,000, with its headers, against the whole in gzip",
        Comparison { ours, baseline },
        "bytes",
    );

    let mut database = game.demo.database();
    let mut last_logged = || {
        let sql = "SELECT (octet_length(entry) + octet_length(data))::text FROM events ORDER BY position DESC LIMIT 1";
        database.run(sql)[0].parse::<f64>().unwrap()
    };
    let change = game.open("/v1/games/large/environments/staging", &game.manifests);
    let baseline = last_logged();
    game.staff
        .send("PATCH", &change, json!({ "put": [game.repriced(1)] }).to_string().as_bytes())
        .expect(200);
    print_row(
        "One save into a change of 5,000, as logged, against opening it",
        Comparison { ours: last_logged(), baseline },
        "bytes",
    );
}
