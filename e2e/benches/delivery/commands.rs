//! Durable commands against `pgbench` appending rows. Both use the same Postgres, with `fsync` on.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Almanac, DEV, event};
use crate::{figure, in_turns, print_row};

const TABLES: &str = "CREATE TABLE bench_head (size bigint); INSERT INTO bench_head VALUES (0);
    CREATE TABLE bench_events (position bigint PRIMARY KEY, entry text, hash bytea, salt bytea, data text)";

/// The baseline's append. It is one statement, which is the quickest that an append under a lock can be.
const APPEND: &str = "WITH head AS (UPDATE bench_head SET size = size + 1 RETURNING size)
    INSERT INTO bench_events SELECT size, repeat('e', 200), sha256(''), sha256(''), repeat('d', 70) FROM head;";

pub fn run() {
    let demo = Almanac::demo_with(&[("ALMANAC_RATE_LIMIT", "1000000")]);
    let change = demo
        .api("editor")
        .post(&format!("{DEV}/changes"), &json!({ "title": "Bench", "put": [event("bench")] }))
        .expect(201)
        .header("location");
    let script = demo.data().join("post.lua");
    let statement = demo.data().join("append.sql");
    let mut database = demo.database();
    fs::write(&script, r#"wrk.method = "POST"; wrk.body = '{"text": "Checked against the plan for this quarter."}'"#).unwrap();
    fs::write(&statement, APPEND).unwrap();
    database.run(TABLES);
    let ours = || {
        let mut wrk = Command::new("wrk");
        wrk.args([
            "-t1",
            "-c32",
            "-d5s",
            "-H",
            &format!("Authorization: Bearer {}", demo.token("editor")),
            "-s",
        ])
        .arg(&script);
        figure(wrk.arg(format!("{}{change}/comments", demo.url)), "Requests/sec:")
    };
    let pgbench = |clients: &str, label| {
        let mut pgbench = Command::new(demo.postgres_program("pgbench"));
        figure(
            pgbench
                .args(["-n", "-M", "prepared", "-T", "5", "-c", clients, "-f"])
                .arg(&statement)
                .arg(database.url()),
            label,
        )
    };
    let rates = in_turns(5, ours, || pgbench("32", "tps ="));
    print_row(
        &format!("Commands, with a commit taking {:.2} ms", pgbench("1", "latency average =")),
        rates,
        "/s",
    );
}
