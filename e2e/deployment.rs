//! What `deploy/` holds, and what an operator sets up around a node.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{
    Almanac, Database, Nginx, PROD, Replica, almanac, assert_says, event, eventually, said, scratch,
};

#[test]
fn nodes_run_with_the_least_privilege_and_cannot_rewrite_the_log() {
    let host = Almanac::serve();
    let mut superuser = host.database();
    for statement in [
        "CREATE ROLE almanac_owner LOGIN",
        "CREATE ROLE almanac_node LOGIN",
        "CREATE ROLE almanac_delivery LOGIN",
        "CREATE DATABASE live OWNER almanac_owner",
    ] {
        superuser.run(statement);
    }
    let [owner, node, delivery] = ["owner", "node", "delivery"].map(|role| {
        superuser
            .url()
            .replace("almanac@", &format!("almanac_{role}@"))
            .replace("/postgres?", "/live?")
    });
    assert_says(
        said(host.shell("serve --listen 127.0.0.1:0").env("DATABASE_URL", &node)),
        2,
        "run `almanac migrate`",
    );
    assert_says(said(almanac().args(["migrate", "--database-url", &owner])), 0, "ready");
    Database::connect(&owner).run(include_str!("../deploy/roles.sql"));
    assert_says(said(almanac().args(["rebuild", "--database-url", &owner])), 0, "Rebuilt");

    // The demo would take a migrated database with no log, and it writes to nearly every table.
    let demo = Almanac::new_demo(&[("DATABASE_URL", &node)]);
    let edge = demo.delivery_node(&delivery);
    demo.publish(PROD, &[event("a")]);
    eventually("the edge follows", || {
        (demo.client(&edge.url).poll().unwrap().snapshot.release == 12).then_some(())
    });
    assert_says(
        said(demo.shell("backup").arg(demo.data().join("backup.zip")).env("DATABASE_URL", &node)),
        0,
        "Backed up",
    );
    for (role, forbidden) in [
        (&node, "ALTER TABLE events DISABLE TRIGGER append_only"),
        (&node, "DELETE FROM events"),
        (&node, "DROP SCHEMA read CASCADE"),
        (&delivery, "SELECT name FROM people"),
    ] {
        let refusal = Database::connect(role).try_run(forbidden).unwrap_err().to_string();
        assert!(
            refusal.contains("permission denied") || refusal.contains("must be owner"),
            "{refusal}"
        );
    }
    assert!(!demo.output().contains("WARN"), "{}", demo.output());
}

#[test]
fn postgres_is_reached_over_tls_and_only_with_the_certificate_that_is_trusted() {
    let demo = Almanac::demo();
    let folder = scratch();
    let path = |name: &str| folder.path().join(name).display().to_string();
    for name in ["ours", "other"] {
        let mut openssl = Command::new("openssl");
        openssl.args(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=postgres"
                .split(' '),
        );
        openssl.args([
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-addext",
            "basicConstraints=CA:FALSE",
        ]);
        assert_says(
            said(openssl.args(["-keyout", &path(&format!("{name}.key")), "-out", &path(name)])),
            0,
            "",
        );
    }
    chown(path("ours.key"), Some(fs::metadata(demo.data().join("postgres")).unwrap().uid()), None)
        .unwrap();
    fs::write(path("hba"), "local all all trust\nhostssl all all 127.0.0.1/32 trust\n").unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let flags = format!(
        "--port={port} --listen_addresses=127.0.0.1 --ssl=on --ssl_cert_file={} --ssl_key_file={} --hba_file={}",
        path("ours"),
        path("ours.key"),
        path("hba")
    );
    let _replica = Replica::with(&demo, &flags.split(' ').collect::<Vec<_>>());
    let trusting = |name| {
        format!(
            "postgres://almanac@127.0.0.1:{port}/postgres?sslmode=verify-full&sslrootcert={}",
            path(name)
        )
    };

    let mut edge = demo.delivery_node(&trusting("ours"));
    assert_eq!(demo.client(&edge.url).poll().unwrap().snapshot.release, 11);
    edge.stop(nix::sys::signal::Signal::SIGTERM);
    // The node has a copy to serve from, but must not mistake a bad certificate for an outage.
    assert_says(
        said(
            edge.shell("serve --delivery-only --listen 127.0.0.1:0")
                .env("DATABASE_URL", trusting("other")),
        ),
        2,
        "certificate",
    );
}

#[test]
fn behind_the_proxy_that_is_shipped_logs_are_json_with_its_request_ids_and_no_secret() {
    let demo = Almanac::demo_with(&[("ALMANAC_LOG_FORMAT", "json"), ("ALMANAC_LOG", "debug")]);
    let nginx = Nginx::start(
        "",
        &include_str!("../deploy/nginx.conf").replace("http://127.0.0.1:8080", &demo.url),
    );
    let outside = crate::support::Api::new(&nginx.url);
    let password = "a password for nobody";
    let request =
        json!({ "name": "Feed", "game": "vanguard", "environment": "prod", "scope": "calendar" });
    let issued = outside
        .bearer(&demo.token("admin"))
        .header("origin", &nginx.url)
        .post("/v1/tokens", &request)
        .expect(201);
    let secret = issued.json()["token"].as_str().unwrap().to_owned();
    outside.get(&format!("/v1/calendars/{secret}.ics")).expect(200);
    outside
        .post("/v1/session", &json!({ "email": "editor@vanguard.example", "password": password }))
        .problem(401);
    outside.get("/metrics").expect(404);
    let made_up =
        demo.anonymous().header("x-request-id", "two words").get("/healthz").header("x-request-id");
    assert_eq!((issued.header("x-request-id").len(), made_up.len()), (32, 24));

    let output = demo.output();
    let lines: Vec<Value> = output
        .lines()
        .filter(|line| line.starts_with('{'))
        .map(|line| line.parse().unwrap())
        .collect();
    let line = lines
        .iter()
        .find(|line| {
            line["span"]["id"] == issued.header("x-request-id") && line["message"] == "answered"
        })
        .unwrap();
    assert_eq!(
        [&line["span"]["route"], &line["span"]["user"], &line["status"]],
        [&json!("/v1/tokens"), &json!("u1"), &json!(201)]
    );
    assert!(output.contains("/v1/calendars/{secret}"));
    for secret in ["alm_", password, "@vanguard.example"] {
        assert!(!output.contains(secret), "{secret} is in the log");
    }

    let metrics = demo.anonymous().get("/metrics").text;
    let words = include_str!("../deploy/alerts.yml")
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let unknown: Vec<_> = words
        .filter(|word| {
            word.starts_with("almanac_") && !metrics.contains(&format!("# TYPE {word} "))
        })
        .collect();
    assert_eq!((unknown, demo.metric(r#"requests_total{class="4xx"}"#)), (vec![], Some(1)));
    demo.api("server").get(&format!("{PROD}/snapshot")).expect(200);
    for (histogram, count) in [
        (r#"request_duration_seconds_count{method="POST",route="/v1/tokens"}"#, 1),
        (r#"request_duration_seconds_bucket{method="other",route="other",le="+Inf"}"#, 1),
    ] {
        assert_eq!(demo.metric(histogram), Some(count), "{histogram}");
    }
    for histogram in ["command_duration_seconds_count", "snapshot_compile_duration_seconds_count"] {
        assert!(demo.metric(histogram).unwrap() >= 1, "{histogram}");
    }
}

#[test]
fn the_image_names_its_bases_in_full_and_has_a_certificate_store() {
    let file = include_str!("../Containerfile");
    let images = file.lines().filter_map(|line| line.strip_prefix("FROM "));
    // Podman asks which registry is meant by a short name, and fails where it cannot ask.
    let has_a_host =
        |image: &str| image.split_once('/').is_some_and(|(host, _)| host.contains('.'));
    assert_eq!(images.map(has_a_host).collect::<Vec<_>>(), [true, true]);
    assert!(file.rsplit("FROM ").next().unwrap().contains("ca-certificates"));
}
