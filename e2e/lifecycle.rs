//! Starting and stopping.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal;

use crate::support::{Almanac, Database, PROD, almanac, event, eventually, scratch};

/// Runs a start that must fail, and returns what it printed.
fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn start(mode: &str) -> Command {
    let mut command = almanac();
    command.args([mode, "--listen", "127.0.0.1:0"]);
    command
}

#[test]
fn the_demo_starts_with_something_live_and_stops_cleanly_on_ctrl_c() {
    let mut demo = Almanac::new_demo(&[]);
    demo.anonymous().get("/readyz").expect(200);
    assert!(demo.anonymous().get("/").expect(200).text.contains("<title>Almanac</title>"));
    let live =
        demo.api("server").get(&format!("{PROD}/snapshot")).expect(200).json()["live"].clone();
    assert_eq!(live["season"]["id"], "season-02");
    assert!(live["theme"].is_string());
    assert_eq!(demo.database().run("SHOW fsync"), ["on"]);

    assert!(demo.stop(Signal::SIGINT).success());
    assert!(!demo.data().join("postgres/postmaster.pid").exists(), "Postgres is still running");
    assert!(!demo.output().contains("WARN"), "{}", demo.output());
}

#[test]
fn after_kill_9_it_starts_again_with_its_data_and_its_tokens() {
    let mut killed = Almanac::new_demo(&[]);
    killed.publish(PROD, &[event("survivor")]);
    let token = killed.token("server");
    let size = killed.log_size();
    let socket_folder = fs::read_link(killed.data().join("socket")).unwrap();
    killed.stop(Signal::SIGKILL);

    let demo = killed.start_again();
    assert!(!socket_folder.exists());
    assert_eq!((demo.token("server"), demo.log_size()), (token, size));
    demo.api("editor").get(&format!("{PROD}/manifests/event/survivor")).expect(200);
}

#[test]
fn a_data_folder_serves_one_process_at_a_time() {
    let demo = Almanac::demo();
    let output = failure(start("demo").arg("--data").arg(demo.data()));
    assert!(output.contains("another Almanac is running there"), "{output}");
    demo.anonymous().get("/readyz").expect(200);
}

#[test]
fn a_node_without_the_logs_keys_refuses_to_start() {
    let demo = Almanac::demo();
    let keys = scratch();
    let mut node = start("serve");
    node.env("DATABASE_URL", demo.database().url()).arg("--keys").arg(keys.path());
    node.arg("--data").arg(demo.data());
    assert!(failure(&mut node).contains("name their folder with --keys"));

    for name in ["log.key", "snapshot.key"] {
        fs::write(keys.path().join(name), format!("{}=", "A".repeat(43))).unwrap();
    }
    assert!(failure(&mut node).contains("are not this log's"));
}

#[test]
fn the_demo_refuses_a_real_database_a_strangers_and_any_address_but_loopback() {
    let real = Almanac::serve();
    let data = scratch();
    let mut database = real.database();
    let demo_on =
        |url: &str| failure(start("demo").env("DATABASE_URL", url).arg("--data").arg(data.path()));
    assert!(demo_on(&database.url()).contains("not a demo's"));

    database.run("CREATE DATABASE payroll");
    let payroll = database.url().replace("/postgres?", "/payroll?");
    Database::connect(&payroll).run("CREATE TABLE salaries ()");
    assert!(demo_on(&payroll).contains("not a demo's"));

    let output =
        failure(almanac().args(["demo", "--listen", "0.0.0.0:0", "--data"]).arg(data.path()));
    assert!(output.contains("loopback only"), "{output}");
}

#[test]
fn a_bad_setting_is_named_before_anything_starts() {
    for (name, value, words) in [
        ("ALMANAC_LOG", "almanac=loud", "--log"),
        ("ALMANAC_LOG", "warning", "\"warning\" is not off, error, warn"),
        ("ALMANAC_LOG_FORMAT", "xml", "text, json"),
        ("ALMANAC_RATE_LIMIT", "0", "--rate-limit"),
        ("ALMANAC_IDLE_TIMEOUT", "1m", "1 to 3600"),
        ("ALMANAC_PUBLIC_URL", "https://example.com/almanac", "no path"),
        ("ALMANAC_LISTEN", "8080", "--listen"),
        ("DATABASE_URL", "mysql://localhost/almanac", "postgres://"),
    ] {
        let data = scratch();
        let output = failure(
            almanac()
                .args(["serve", "--data"])
                .arg(data.path())
                .env("ALMANAC_LISTEN", "127.0.0.1:0")
                .env(name, value),
        );
        assert!(output.contains(words) && fs::read_dir(&data).unwrap().count() == 0, "{output}");
    }
}

#[test]
fn a_write_that_is_under_way_at_a_stop_is_answered() {
    let demo = Almanac::demo();
    let node = demo.another_node();
    let mut database = demo.database();
    database.run("BEGIN; SELECT size FROM log_head FOR UPDATE");
    std::thread::scope(|scope| {
        let write = scope.spawn(|| {
            node.api("admin")
                .post("/v1/games", &serde_json::json!({ "id": "orbit", "name": "Orbit" }))
        });
        database.wait_for_a_blocked_writer();
        node.signal(Signal::SIGTERM);
        eventually("it takes no more", || node.anonymous().try_send("GET", "/healthz", b"").err());
        database.run("COMMIT");
        write.join().unwrap().expect(201);
    });
    eventually("it stops", || node.output().contains("Stopped.").then_some(()));
}
