//! A Postgres that hangs, stands behind a pooler, is on another host, or has been uninstalled.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;
use tempfile::TempDir;

use crate::support::{
    Almanac, PROD, Proxy, Replica, Running, assert_says, event, eventually, said, scratch,
};

/// Every process of a node's private Postgres, stopped until this is dropped.
struct Frozen(Vec<Pid>);

impl Frozen {
    fn postgres_of(node: &Almanac) -> Self {
        let postmaster = fs::read_to_string(node.data().join("postgres/postmaster.pid")).unwrap();
        let postmaster = postmaster.lines().next().unwrap();
        let pid = |text: &str| Pid::from_raw(text.parse().unwrap());
        kill(pid(postmaster), Signal::SIGSTOP).unwrap();
        let children = said(Command::new("ps").args(["-o", "pid=", "--ppid", postmaster])).output;
        let frozen = Self(children.split_whitespace().chain([postmaster]).map(pid).collect());
        frozen.signal(Signal::SIGSTOP);
        frozen
    }

    fn signal(&self, signal: Signal) {
        for process in &self.0 {
            // A process may have ended since it was listed.
            let _ = kill(*process, signal);
        }
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        self.signal(Signal::SIGCONT);
    }
}

#[test]
fn when_postgres_hangs_during_a_write_the_node_says_so_and_refuses_at_once() {
    let demo = Almanac::demo();
    let mut database = demo.database();
    let stop = |reference: &str| {
        let stop = json!({ "ref": reference, "reason": "A test" });
        demo.api("editor").post(&format!("{PROD}/stops"), &stop)
    };
    database.run("BEGIN; SELECT size FROM log_head FOR UPDATE");
    let frozen = thread::scope(|scope| {
        let under_way = scope.spawn(|| stop("dlc/nyx"));
        database.wait_for_a_blocked_writer();
        let frozen = Frozen::postgres_of(&demo);
        for refused in [stop("dlc/blacksite"), under_way.join().unwrap()] {
            assert!(
                refused
                    .refusal(503)
                    .starts_with("nothing was written: Postgres has stopped answering")
            );
        }
        frozen
    });
    assert_eq!(demo.metric("postgres_up"), Some(0));
    demo.api("server").get(&format!("{PROD}/snapshot")).expect(200);

    drop(frozen);
    database.run("COMMIT");
    eventually("it is reached again", || demo.metric("postgres_up").filter(|up| *up == 1));
    stop("dlc/nyx").expect(201);
}

struct PgBouncer {
    url: String,
    _process: Running,
    _folder: TempDir,
}

impl PgBouncer {
    /// Starts PgBouncer in front of a new database, `pooled`, in the private Postgres of `host`.
    fn start(host: &Almanac, settings: &str) -> Self {
        host.database().run("CREATE DATABASE pooled");
        let folder = scratch();
        let owner = fs::metadata(host.data().join("postgres")).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let sockets = host.database().socket().parent().unwrap().display().to_string();
        let configuration = format!(
            "[databases]\npooled = host={sockets} user=almanac\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\n{settings}\n"
        );
        fs::write(folder.path().join("pgbouncer.ini"), configuration).unwrap();
        let mut command = Command::new(Self::program());
        command.arg("pgbouncer.ini").current_dir(&folder).uid(owner.uid()).gid(owner.gid());
        let process = Running::new(command.stderr(Stdio::null()).spawn().unwrap());
        eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).ok());
        Self {
            url: format!("postgres://almanac@127.0.0.1:{port}/pooled"),
            _process: process,
            _folder: folder,
        }
    }

    fn program() -> String {
        std::env::var("PGBOUNCER").unwrap_or("/usr/sbin/pgbouncer".into())
    }

    fn carries_prepared_statements() -> bool {
        // The first line is like "PgBouncer 1.18.0".
        let version = said(Command::new(Self::program()).arg("--version")).output;
        version.split('.').nth(1).unwrap().parse::<u32>().unwrap() >= 21
    }
}

#[test]
fn behind_pgbouncer_nodes_start_write_follow_each_other_and_back_up() {
    let host = Almanac::serve();
    let pooler = PgBouncer::start(
        &host,
        match PgBouncer::carries_prepared_statements() {
            true => {
                "pool_mode = transaction\nmax_prepared_statements = 200\nserver_round_robin = 1"
            }
            false => "pool_mode = session\ndefault_pool_size = 40",
        },
    );
    let demo = Almanac::new_demo(&[("DATABASE_URL", &pooler.url)]);
    let edge = demo.delivery_node(&pooler.url);
    demo.publish(PROD, &[event("a")]);
    eventually("the edge follows", || {
        edge.metric("log_size").filter(|size| *size == demo.log_size())
    });
    let backup = format!("backup {}", demo.data().join("almanac.zip").display());
    for (words, answer) in [("rebuild", "Rebuilt"), (&backup, "Backed up")] {
        assert_says(said(demo.shell(words).env("DATABASE_URL", &pooler.url)), 0, answer);
    }
    assert!(
        host.database()
            .run("SELECT pid::text FROM pg_locks WHERE locktype = 'advisory'")
            .is_empty()
    );
    assert!(!demo.output().contains("WARN"), "{}", demo.output());
}

#[test]
fn a_pooler_that_would_lose_prepared_statements_is_named_at_the_start() {
    for dealing in ["server_round_robin = 0", "server_round_robin = 1", "default_pool_size = 1"] {
        let host = Almanac::serve();
        let off = if PgBouncer::carries_prepared_statements() {
            "max_prepared_statements = 0"
        } else {
            ""
        };
        let pooler = PgBouncer::start(&host, &format!("pool_mode = transaction\n{dealing}\n{off}"));
        for words in ["serve --listen 127.0.0.1:0", "migrate"] {
            let start = said(host.shell(words).env("DATABASE_URL", &pooler.url));
            assert_says(start, 2, "set max_prepared_statements = 200");
        }
    }
}

#[test]
fn postgres_on_another_host_must_show_a_certificate_unless_the_url_says_otherwise() {
    let demo = Almanac::demo();
    let proxy = Proxy::to(&demo.database());
    // `hostaddr` keeps the connection on loopback, whatever the host is called.
    let url = proxy
        .url
        .replace("127.0.0.1", "db.studio.example")
        .replace("sslmode=disable", "hostaddr=127.0.0.1");
    let check = |url: &str| said(demo.shell("rebuild --check").env("DATABASE_URL", url));
    assert_says(check(&url), 2, "its certificate must be for that name");
    assert_says(check(&format!("{url}&sslmode=prefer")), 0, "The read models are what");
}

#[test]
fn a_delivery_node_causes_no_error_on_its_replica() {
    let demo = Almanac::demo();
    let logs = scratch();
    fs::set_permissions(&logs, fs::Permissions::from_mode(0o777)).unwrap();
    let folder = format!("--log_directory={}", logs.path().display());
    let replica = Replica::with(
        &demo,
        &["--logging_collector=on", "--log_filename=log", "--log_statement=all", &folder],
    );
    let _edge = demo.delivery_node(&replica.database().url());
    let log = eventually("it has looked for a second or two", || {
        fs::read_to_string(logs.path().join("log"))
            .ok()
            .filter(|log| log.matches("FROM log_head").count() > 15)
    });
    assert!(!log.contains("ERROR"), "{log}");
}

#[test]
fn private_data_is_served_and_backed_up_once_only_a_newer_postgres_is_installed() {
    let mut node = Almanac::serve();
    let newer = scratch();
    node.stop(Signal::SIGTERM);
    for program in ["postgres", "initdb"] {
        let file = newer.path().join(program);
        fs::write(&file, format!("#!/bin/sh\necho '{program} (PostgreSQL) 99.1'\n")).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let only_newer = ("ALMANAC_POSTGRES_BIN", newer.path().to_str().unwrap());
    let backup = |name| said(node.shell("backup").arg(node.data().join(name)).envs([only_newer]));
    assert_says(backup("first.zip"), 0, "Backed up");

    let again = node.start_again_with(&[only_newer]);
    again.anonymous().get("/readyz").expect(200);
    assert!(again.postgres_program("postgres").starts_with(node.data().join("programs")));
    let refusal = again.database().try_run("DELETE FROM events").unwrap_err().to_string();
    assert!(refusal.contains("the log is append-only"), "{refusal}");
    drop(again);

    fs::remove_dir_all(node.data().join("programs")).unwrap();
    assert_says(backup("second.zip"), 78, "holds no working postgres");
    assert!(include_str!("../deploy/almanac.service").contains("RestartPreventExitStatus=78"));
}
