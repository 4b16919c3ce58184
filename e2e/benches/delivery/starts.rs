//! How long a node takes to start on a log of 1,000,000 events, against one of 100,000. Both logs
//! are of one catalogue of 20,000 manifests, which each release rewrites.

use std::time::Instant;

use manifests::sample::large_game;

use crate::large::{LARGE, LargeGame};
use crate::shared::peak_of;
use crate::support::{Almanac, eventually};
use crate::{Comparison, in_turns, print_row};

pub fn run() {
    let [large, small] = [1_000_000, 100_000].map(with_a_log_of);
    let first = Comparison { ours: first_start(&large), baseline: first_start(&small) };
    print_row("First start with 1,000,000 events", first, "ms");
    let mut peak = 0;
    let of_the_large = || {
        let (node, time) = restart(&large);
        peak = peak.max(peak_of(node.id()).unwrap());
        time
    };
    let times = in_turns(5, of_the_large, || restart(&small).1);
    print_row(&format!("Restart with 1,000,000 events, in {peak} MB"), times, "ms");
}

/// A second node, and the milliseconds that it took to be ready.
fn start(primary: &Almanac) -> (Almanac, f64) {
    let began = Instant::now();
    (primary.another_node(), began.elapsed().as_secs_f64() * 1000.0)
}

fn first_start(primary: &Almanac) -> f64 {
    let (node, time) = start(primary);
    eventually("it has saved its state", || {
        node.metric("saved_state_size").filter(|size| *size > 0)
    });
    time
}

fn restart(primary: &Almanac) -> (Almanac, f64) {
    let (node, time) = start(primary);
    assert!(node.metric("start_size") > Some(0));
    (node, time)
}

fn with_a_log_of(size: u64) -> Almanac {
    let game = LargeGame::of(0);
    let mut manifests = large_game(20_000, 0);
    // Two versions take turns, so each is written out only once.
    let changes = [0, 1].map(|version| {
        manifests.iter_mut().for_each(|manifest| manifest["params"] = version.into());
        serde_json::json!({ "title": "Bench", "put": manifests }).to_string()
    });
    for change in changes.iter().cycle().take_while(|_| game.demo.log_size() < size) {
        let opened = game.staff.send("POST", &format!("{LARGE}/changes"), change.as_bytes());
        game.release(&opened.expect(201).header("location"));
    }
    game.demo
}
