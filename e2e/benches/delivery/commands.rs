//! Durable commands on a large catalogue, against an empty one and `pgbench` appending rows. All use the same Postgres, with `fsync` on.

use std::fs;
use std::process::Command;

use crate::large::{LARGE, LargeGame};
use crate::support::DEV;
use crate::{figure, in_turns, print_row};

const TABLES: &str = "CREATE TABLE bench_head (size bigint); INSERT INTO bench_head VALUES (0);
    CREATE TABLE bench_events (position bigint PRIMARY KEY, entry text, hash bytea, salt bytea, data text)";

/// The baseline's append. It is one statement, which is the quickest that an append under a lock can be.
const APPEND: &str = "WITH head AS (UPDATE bench_head SET size = size + 1 RETURNING size)
    INSERT INTO bench_events SELECT size, repeat('e', 200), sha256(''), sha256(''), repeat('d', 70) FROM head;";

pub fn run() {
    let game = LargeGame::of(20_000);
    let demo = &game.demo;
    let statement = demo.data().join("append.sql");
    let mut database = demo.database();
    fs::write(&statement, APPEND).unwrap();
    database.run(TABLES);
    let comments = |environment| figure(&mut game.commenters(environment, 4), "Requests/sec:");
    let pgbench = |clients: &str, label| {
        let mut pgbench = Command::new(demo.postgres_program("pgbench"));
        figure(
            pgbench
                .args(["-n", "-M", "prepared", "-T", "4", "-c", clients, "-f"])
                .arg(&statement)
                .arg(database.url()),
            label,
        )
    };
    let rates = in_turns(5, || comments(LARGE), || comments(DEV));
    print_row("Comments at 20,000 manifests, against an empty catalogue", rates, "/s");
    let rates = in_turns(5, || comments(LARGE), || pgbench("32", "tps ="));
    let commit = pgbench("1", "latency average =");
    print_row(
        &format!("The same, against pgbench, with a commit taking {commit:.2} ms"),
        rates,
        "/s",
    );
}
