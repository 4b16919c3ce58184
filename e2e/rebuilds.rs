//! The read models are made again from any log, and cost analysts nothing.

use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::support::{Almanac, DEV, Database, PROD, almanac, assert_says, event, said, scratch};

fn read_models(database: &mut Database) -> Vec<Vec<String>> {
    let tables = ["changes", "releases", "manifest_versions", "audit_index", "subtrees"];
    tables
        .map(|table| database.run(&format!("SELECT t::text FROM read.{table} AS t ORDER BY 1")))
        .into()
}

#[test]
fn dropped_read_models_are_rebuilt_with_identical_rows() {
    let demo = Almanac::demo();
    demo.publish(PROD, &[event("a")]);
    let removal = demo.approved(PROD, &json!({ "title": "Drop", "remove": ["event/a"] }));
    demo.api("editor").post(&format!("{removal}/comments"), &json!({ "text": "Why?" })).expect(201);
    demo.api("editor").post(&format!("{removal}/publish"), &json!({})).expect(200);
    let mut database = demo.database();
    let rows = read_models(&mut database);
    assert!(rows.iter().all(|table| !table.is_empty()));

    let rebuild =
        |flags: &[&str]| said(almanac().arg("rebuild").args(flags).arg("--data").arg(demo.data()));
    assert_says(rebuild(&["--check"]), 0, "The read models are what");
    database.run("UPDATE read.changes SET title = 'Doctored' WHERE id IN (2, 12)");
    database.run("DELETE FROM read.audit_index WHERE position = 5");
    database.run("INSERT INTO read.subtrees VALUES (1, 1, '')");
    let doctored = read_models(&mut database);
    let output = assert_says(
        rebuild(&["--check"]),
        1,
        "read.changes has 0 rows missing, 2 altered and 0 extra",
    );
    assert!(
        output.contains("1 row missing, 0 altered and 0 extra. One has the key (5)")
            && output.contains("1 extra"),
        "{output}"
    );
    assert_eq!(read_models(&mut database), doctored);

    assert_says(rebuild(&[]), 0, "Rebuilt");
    assert_eq!(read_models(&mut database), rows);

    database.run("DROP SCHEMA read CASCADE");
    demo.api("server").get(&format!("{PROD}/snapshot")).expect(200);
    assert_says(rebuild(&[]), 0, "Rebuilt");
    assert_eq!(read_models(&mut database), rows);

    database.run("DROP TABLE read.releases");
    let _a_start_notices = demo.another_node();
    assert_eq!(read_models(&mut database), rows);
    demo.publish(PROD, &[event("b")]);
}

#[test]
fn a_rebuild_that_is_slow_over_a_page_ends_well_and_holds_up_no_stop() {
    let demo = Almanac::demo();
    let mut database = demo.database();
    database.run("ALTER DATABASE postgres SET idle_in_transaction_session_timeout = '5s'");
    database.run("BEGIN; LOCK events");
    let rebuild =
        demo.shell("rebuild").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let process = Pid::from_raw(rebuild.id().cast_signed());
    database.wait_for_a_blocked_writer();
    // To Postgres, a frozen process and a long fold look the same.
    kill(process, Signal::SIGSTOP).unwrap();
    database.run("COMMIT");
    let stop = demo
        .api("editor")
        .post(&format!("{PROD}/stops"), &json!({ "ref": "dlc/nyx", "reason": "A test" }));
    std::thread::sleep(Duration::from_secs(11));
    kill(process, Signal::SIGCONT).unwrap();

    stop.expect(201);
    let output = rebuild.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_says(said(&mut demo.shell("rebuild --check")), 0, "The read models are what");
}

#[test]
fn a_log_of_large_events_is_read_a_few_megabytes_at_a_time_and_restores() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let heavy = (0..100).map(|number| {
        let mut manifest = event(&format!("e{number}"));
        manifest["notes"] = "n".repeat(20_000).into();
        manifest
    });
    let before = demo.log_size();
    let change = json!({ "title": "Heavy", "put": heavy.collect::<Vec<_>>() });
    for _ in 0..5 {
        editor.post(&format!("{DEV}/changes"), &change).expect(201);
    }

    let listing = format!("/v1/log/events?after={}", before - 1);
    let page = demo.api("auditor").get(&listing).expect(200).json();
    assert_eq!(page["items"].as_array().unwrap().len(), 3);
    assert_eq!(demo.api("auditor").list(&listing).len(), 5);
    assert_says(demo.verified(&[]), 0, "Sound");
    let backup = demo.data().join("almanac.zip");
    let elsewhere = scratch();
    assert_says(said(demo.shell("backup").arg(&backup)), 0, "Backed up");
    let there = |words: &str| {
        let mut command = almanac();
        command.args(words.split(' ')).env("ALMANAC_DATA", elsewhere.path());
        command
    };
    assert_says(said(there("restore").arg(&backup)), 0, "Restored");
    assert_says(said(&mut there("accept-restore --yes")), 0, "Epoch 1 has begun");
    assert_says(said(&mut there("rebuild --check")), 0, "The read models are what");
}

#[test]
fn a_rebuild_keeps_all_that_analysts_have_made() {
    let demo = Almanac::demo();
    let mut database = demo.database();
    database.run(
        "CREATE ROLE analyst;
         GRANT USAGE ON SCHEMA read TO analyst;
         GRANT SELECT ON read.releases TO analyst;
         CREATE SCHEMA reports;
         CREATE VIEW reports.titles AS SELECT title FROM read.changes WHERE id = 2;
         CREATE TABLE read.labels (change bigint REFERENCES read.changes ON DELETE CASCADE, label text);
         INSERT INTO read.labels VALUES (2, 'launch');
         ALTER TABLE read.changes ADD team text;
         UPDATE read.changes SET team = 'shop';
         ALTER TABLE read.audit_index ADD loaded_at timestamptz NOT NULL DEFAULT now();
         COMMENT ON SCHEMA read IS 'Ours'",
    );
    demo.place_a_stop("dlc/nyx");
    let title = database.run("SELECT title FROM reports.titles");
    database.run("UPDATE read.changes SET title = 'Doctored'");

    assert_says(said(&mut demo.shell("rebuild")), 0, "Rebuilt");
    // The read models are out of date, as after an upgrade.
    database.run("UPDATE read_models SET version = '0'");
    let _rebuilds_at_its_start = demo.another_node();

    assert_says(said(&mut demo.shell("rebuild --check")), 0, "The read models are what");
    assert_eq!(database.run("SELECT title FROM reports.titles"), title);
    assert_eq!(database.run("SELECT label FROM read.labels"), ["launch"]);
    assert_eq!(database.run("SELECT DISTINCT team FROM read.changes"), ["shop"]);
    assert_eq!(database.run("SELECT obj_description('read'::regnamespace)"), ["Ours"]);
    assert_eq!(database.run("SET ROLE analyst; SELECT count(*)::text FROM read.releases"), ["11"]);
}

#[test]
fn a_schema_that_was_there_before_is_shared_and_a_table_in_the_way_is_named() {
    let host = Almanac::serve();
    host.database().run("CREATE DATABASE warehouse");
    let url = host.database().url().replace("/postgres?", "/warehouse?");
    let mut warehouse = Database::connect(&url);
    warehouse.run("CREATE SCHEMA read; CREATE TABLE read.releases AS SELECT 'theirs' AS note");
    let migrate = || said(almanac().args(["migrate", "--database-url", &url]));

    assert_says(migrate(), 2, "Almanac did not make read.releases");
    warehouse.run("ALTER TABLE read.releases RENAME TO albums");
    assert_says(migrate(), 0, "ready");
    assert_eq!(warehouse.run("SELECT note FROM read.albums"), ["theirs"]);
}
