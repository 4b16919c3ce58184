//! `almanac follow` misses no stop, or else ends and says why.

use std::fs::{self, File};
use std::path::PathBuf;

use base64::prelude::*;
use chrono::{TimeDelta, Utc};
use client::Error;
use ed25519_dalek::{Signer, SigningKey};
use manifests::time::{Civil, rfc3339};
use nix::sys::signal::Signal;
use serde_json::json;
use tempfile::TempDir;

use crate::stop_messages::Gate;
use crate::support::{
    Almanac, Finished, Nginx, PROD, Running, assert_says, event, eventually, said, scratch, soon,
};

/// The folder that `follow` runs in, which outlasts its restarts.
struct Host(TempDir);

impl Host {
    fn new() -> Self {
        Self(scratch())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn follow(&self, demo: &Almanac, flags: &[&str]) -> Running {
        let mut command = demo.command("server", "prod", "follow --out snapshot.json");
        let output = File::create(self.path("output")).unwrap();
        command.args(flags).current_dir(&self.0).stderr(output.try_clone().unwrap()).stdout(output);
        Running::new(command.spawn().unwrap())
    }

    #[track_caller]
    fn wait_for(&self, name: &str, text: &str) {
        let has_text = |found: &String| found.contains(text);
        eventually(text, || fs::read_to_string(self.path(name)).ok().filter(has_text));
    }

    #[track_caller]
    fn wait_for_the_end(&self, mut following: Running) -> Finished {
        let status = eventually("it ends", || following.child.try_wait().unwrap());
        let output = fs::read_to_string(self.path("output")).unwrap();
        Finished { code: status.code().unwrap(), output }
    }
}

/// Adds a key and retires the old one, and waits until only the new one signs.
fn rotate(demo: &Almanac) {
    let old = demo.snapshot_key();
    for words in ["keys add", &format!("keys retire --yes {}", &old[..8])] {
        assert_says(said(&mut demo.shell(words)), 0, "");
    }
    eventually("the old key signs no more", || {
        let polled = demo.api("server").get(&format!("{PROD}/snapshot"));
        (!polled.header("almanac-signature").contains(&old[..8])).then_some(())
    });
}

#[test]
fn with_no_key_it_gets_stops_across_rotations_and_starts_again_while_almanac_is_away() {
    let mut demo = Almanac::demo();
    let host = Host::new();
    let following = host.follow(&demo, &[]);
    host.wait_for("snapshot.json", r#""stopped":[]"#);
    rotate(&demo);
    demo.place_a_stop("dlc/blacksite");
    host.wait_for("snapshot.json", r#""stopped":["dlc/blacksite"]"#);

    // `follow` is not running during this rotation, and misses all of it.
    drop(following);
    rotate(&demo);
    demo.place_a_stop("dlc/nyx");
    let following = host.follow(&demo, &[]);
    let both = r#""stopped":["dlc/blacksite","dlc/nyx"]"#;
    host.wait_for("snapshot.json", both);
    assert!(!fs::read_to_string(host.path("output")).unwrap().contains("not starting from"));

    drop(following);
    demo.stop(Signal::SIGKILL);
    fs::remove_file(host.path("snapshot.json")).unwrap();
    let _following = host.follow(&demo, &[]);
    host.wait_for("snapshot.json", both);
}

#[test]
fn with_a_wrong_or_retired_key_it_ends_and_leaves_the_file() {
    let demo = Almanac::demo();
    let host = Host::new();
    let wrong = host.follow(&demo, &["--key", "k:O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik="]);
    assert_says(host.wait_for_the_end(wrong), 2, "--key is wrong or retired");

    let following = host.follow(&demo, &["--key", &demo.snapshot_key()]);
    host.wait_for("snapshot.json", "release");
    rotate(&demo);
    assert_says(host.wait_for_the_end(following), 2, &demo.snapshot_key());
    assert!(host.path("snapshot.json").exists());
}

#[test]
fn with_a_revoked_token_it_ends() {
    let demo = Almanac::demo();
    let host = Host::new();
    let request = json!({ "name": "Fleet", "game": "vanguard", "environment": "prod" });
    let issued = demo.api("admin").post("/v1/tokens", &request).expect(201).json();
    let following = host.follow(&demo, &["--wait=1", "--token", issued["token"].as_str().unwrap()]);
    host.wait_for("snapshot.json", "release");
    demo.api("admin").delete(&format!("/v1/tokens/{}", issued["id"].as_str().unwrap())).expect(204);
    assert_says(host.wait_for_the_end(following), 2, "--token has been revoked");
}

#[test]
fn with_no_key_it_starts_afresh_on_another_installation() {
    let demo = Almanac::demo();
    let host = Host::new();
    demo.place_a_stop("dlc/nyx");
    let following = host.follow(&demo, &[]);
    host.wait_for("snapshot.json", r#""stopped":["dlc/nyx"]"#);
    drop(following);
    let another = Almanac::new_demo(&[]);
    let _following = host.follow(&another, &[]);
    host.wait_for("snapshot.json", r#""stopped":[]"#);
}

#[test]
fn it_recovers_from_a_copy_that_is_dated_in_the_future() {
    let demo = Almanac::demo();
    let host = Host::new();
    let later = rfc3339(Utc::now() + TimeDelta::days(2));
    let early = demo.api("editor").get(&format!("{PROD}/snapshot?at={later}")).expect(200).text;
    // Sign the snapshot as a node with a wrong clock would have.
    let seed = fs::read_to_string(demo.data().join("keys/snapshot.key")).unwrap();
    let signer = SigningKey::from_bytes(&seed.trim().parse::<events::Hash>().unwrap().0);
    let signature = BASE64_STANDARD.encode(signer.sign(early.as_bytes()).to_bytes());
    let key = demo.snapshot_key();
    let copy = format!("{}:{signature}\n\"early\"\n{early}", &key[..8]);
    fs::write(host.path("snapshot.json.signed"), copy).unwrap();

    let _following = host.follow(&demo, &["--key", &key]);
    eventually("it has the right one", || {
        let served = demo.api("server").get(&format!("{PROD}/snapshot")).bytes;
        fs::read(host.path("snapshot.json")).ok().filter(|written| *written == served)
    });
    assert!(!fs::read_to_string(host.path("output")).unwrap().contains("warning"));
}

#[test]
fn its_wait_suits_a_balancer_that_gives_up_at_30_seconds_and_can_be_set() {
    let demo = Almanac::demo();
    let host = Host::new();
    let balancer = Nginx::start(
        "log_format waits 'wait=$arg_wait $status';",
        &format!(
            "access_log waits waits; proxy_read_timeout 30s; location / {{ proxy_pass {}; }}",
            demo.url
        ),
    );
    let wait_for_line = |line: &str| {
        eventually(line, || {
            fs::read_to_string(balancer.path("waits")).ok().filter(|log| log.contains(line))
        })
    };
    let following = host.follow(&demo, &["--url", &balancer.url]);
    wait_for_line("wait=25 200");
    drop(following);
    let _following = host.follow(&demo, &["--url", &balancer.url, "--wait", "1"]);
    wait_for_line("wait=1 304");
    assert_says(host.wait_for_the_end(host.follow(&demo, &["--wait", "121"])), 2, "--wait");
}

#[test]
fn in_an_outage_the_hook_runs_when_a_window_for_some_builds_starts() {
    let mut demo = Almanac::demo();
    let host = Host::new();
    let start = soon();
    let mut limited = event("limited");
    limited["schedule"] =
        json!({ "type": "once", "zone": "UTC", "start": Civil(start.naive_utc()) });
    limited["audience"] = json!({ "minBuild": "2" });
    demo.publish(PROD, &[limited]);
    let _following = host.follow(&demo, &["--on-change", "date +%s > hooked"]);
    host.wait_for("snapshot.json", "event/limited");
    demo.stop(Signal::SIGKILL);
    eventually("the hook has run since the start", || {
        let hooked: i64 = fs::read_to_string(host.path("hooked")).ok()?.trim().parse().ok()?;
        (hooked >= start.timestamp()).then_some(())
    });
}

#[test]
fn a_copy_that_could_not_be_written_is_written_at_a_later_poll() {
    let demo = Almanac::demo();
    let host = Host::new();
    let mut client = demo.client(&demo.url);
    client.keep_in(host.path("later/copy")).unwrap();
    assert!(matches!(client.poll(), Err(Error::Disk(_))));
    fs::create_dir(host.path("later")).unwrap();
    client.poll().unwrap();
    assert!(host.path("later/copy").exists());
}

#[test]
fn with_another_environments_token_it_ends_even_if_it_has_a_copy() {
    let demo = Almanac::demo();
    let host = Host::new();
    let first = host.follow(&demo, &["--wait=1"]);
    host.wait_for("snapshot.json.signed", "release");
    drop(first);
    let following = host.follow(&demo, &["--wait=1", "--token", &demo.dev_token()]);
    assert_says(host.wait_for_the_end(following), 2, "not a server token of this environment");
}

#[test]
fn a_stop_reaches_the_file_while_snapshots_are_held_back_and_outlasts_a_restart_in_an_outage() {
    let mut demo = Almanac::demo();
    let gate = Gate::before(&demo);
    let host = Host::new();
    let hook = "cp snapshot.json hooked";
    let flags = ["--url", &gate.nginx.url, "--wait=1", "--on-change", hook];
    let following = host.follow(&demo, &flags);
    host.wait_for("snapshot.json", r#""dlc/blacksite":"#);

    // The stop message is then signed by a key that the snapshot on disk knows nothing of.
    gate.hold_snapshots_back();
    rotate(&demo);
    demo.place_a_stop("dlc/blacksite");
    let stopped = r#""stopped":["dlc/blacksite"]"#;
    host.wait_for("hooked", stopped);
    assert!(
        !fs::read_to_string(host.path("snapshot.json")).unwrap().contains(r#""dlc/blacksite":"#)
    );
    host.wait_for("snapshot.json.signed", r#""stopped":[]"#);

    drop(following);
    demo.stop(Signal::SIGKILL);
    fs::remove_file(host.path("snapshot.json")).unwrap();
    let _following = host.follow(&demo, &flags);
    host.wait_for("snapshot.json", stopped);
}

#[test]
fn with_a_language_it_writes_only_those_translations() {
    let demo = Almanac::demo();
    let host = Host::new();
    let once = host.follow(&demo, &["--once", "--language", "ja"]);
    assert_says(host.wait_for_the_end(once), 0, "Wrote release");
    let written = fs::read_to_string(host.path("snapshot.json")).unwrap();
    assert!(written.contains(r#""language":"ja""#) && written.contains(r#""ja":{"#));
    assert!(!written.contains(r#""de":{"#));
}
