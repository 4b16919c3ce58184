//! The log under concurrency and faults.

use std::collections::BTreeSet;
use std::thread;

use events::{Actor, Entry, Hash, Record, StreamId};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Almanac, Cut, DEV, PROD, Proxy, assert_says, event, eventually};

fn game(id: &str) -> Value {
    json!({ "id": id, "name": id })
}

fn assert_verifies(node: &Almanac) {
    assert_says(node.verified(&[]), 0, "Sound");
}

#[test]
fn two_nodes_with_32_clients_leave_a_gapless_log_and_equal_state() {
    const CLIENTS: usize = 32;
    const ROUNDS: usize = 3;
    let first = Almanac::demo();
    let nodes = [&first, &first.another_node()];
    let client = |number: usize| -> Vec<u64> {
        // Each step goes to the other node, which must already know of the step before.
        let step =
            |n: usize, path: &str, body| nodes[(number + n) % 2].api("editor").post(path, &body);
        let rounds = (0..ROUNDS).map(|round| {
            let change = json!({ "title": "Load", "put": [event(&format!("e{number}-{round}"))] });
            let path = step(0, &format!("{DEV}/changes"), change).expect(201).header("location");
            step(1, &format!("{path}/submit"), json!({})).expect(200);
            step(2, &format!("{path}/publish"), json!({})).expect(200).json()["release"].as_u64()
        });
        rounds.flatten().collect()
    };
    let releases: BTreeSet<u64> = thread::scope(|scope| {
        let clients: Vec<_> =
            (0..CLIENTS).map(|number| scope.spawn(move || client(number))).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });

    assert_eq!(releases, (1..=(CLIENTS * ROUNDS) as u64).collect());
    let log = first.api("auditor").list("/v1/log/events");
    let positions = log.iter().map(|line| line["entry"]["position"].as_u64().unwrap());
    assert!(positions.eq(0..first.log_size()));
    let manifests = format!("{DEV}/manifests?limit=1000");
    assert_eq!(first.api("admin").list(&manifests).len(), CLIENTS * ROUNDS);
    let snapshot = format!("{DEV}/snapshot?at=2090-03-02T00:00:00Z");
    for from_memory in ["/v1/log/checkpoint", "/v1/games", &manifests, &snapshot] {
        let [ours, theirs] = nodes.map(|node| node.api("admin").get(from_memory).expect(200).text);
        assert_eq!(ours, theirs, "{from_memory}");
    }
    let tokens = nodes.map(|node| node.api("admin").list("/v1/tokens"));
    let [ours, theirs] =
        tokens.map(|all| all.iter().map(|token| token["id"].clone()).collect::<Vec<_>>());
    assert_eq!(ours, theirs);
    assert_verifies(nodes[1]);
}

#[test]
fn a_rule_holds_when_two_nodes_race() {
    let first = Almanac::demo();
    let nodes = [&first, &first.another_node()];
    let created = thread::scope(|scope| {
        let race = |n: usize| {
            scope.spawn(move || nodes[n % 2].api("admin").post("/v1/games", &game("orbit")))
        };
        let racers: Vec<_> = (0..16).map(race).collect();
        racers.into_iter().map(|racer| racer.join().unwrap().status).collect::<Vec<_>>()
    });
    let count = |status| created.iter().filter(|answered| **answered == status).count();
    assert_eq!((count(201), count(409)), (1, 15));
}

#[test]
fn waiting_commands_share_a_commit_and_one_that_fails_in_sql_fails_alone() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let mut database = demo.database();
    let mut behind_a_lock = |requests: Vec<(&str, Value)>| -> Vec<u16> {
        database.run("BEGIN; SELECT size FROM log_head FOR UPDATE");
        thread::scope(|scope| {
            let send = |(path, body): &(&str, Value)| admin.post(path, body).status;
            let sent: Vec<_> =
                requests.iter().map(|request| scope.spawn(move || send(request))).collect();
            database.wait_for_a_blocked_writer();
            // Nothing shows when the other commands have queued. If they have not, fewer share a
            // commit.
            thread::sleep(std::time::Duration::from_secs(1));
            database.run("COMMIT");
            sent.into_iter().map(|request| request.join().unwrap()).collect()
        })
    };
    let games =
        |prefix: &'static str| (0..8).map(move |n| ("/v1/games", game(&format!("{prefix}{n}"))));
    let taken =
        ("/v1/users", json!({ "name": "Twin", "email": "editor@vanguard.example", "grants": [] }));

    assert_eq!(behind_a_lock(games("shared").collect()), [201; 8]);
    let statuses = behind_a_lock(games("mixed").chain([taken]).collect());
    assert_eq!(statuses, [201, 201, 201, 201, 201, 201, 201, 201, 409]);
    let commits = database.run("SELECT DISTINCT xmin::text FROM events WHERE data LIKE '%shared%'");
    assert!(commits.len() < 8, "each command had a commit of its own");
    assert_verifies(&demo);
}

#[test]
fn an_idempotency_key_repeats_the_first_answer_less_its_secret_on_any_node() {
    let demo = Almanac::demo();
    let keyed = |node: &Almanac, who| node.api(who).header("idempotency-key", "k1");
    let request = json!({ "name": "Scripts" });
    let mut first = keyed(&demo, "admin").post("/v1/tokens", &request).expect(201).json();
    let size = demo.log_size();

    let repeat = keyed(&demo.another_node(), "admin").post("/v1/tokens", &request).expect(201);
    assert!(first.as_object_mut().unwrap().remove("token").is_some());
    assert_eq!(repeat.json(), first);
    keyed(&demo, "admin").post("/v1/tokens", &json!({ "name": "Other" })).problem(422);
    assert_eq!(demo.log_size(), size);

    let publish = demo.approved(DEV, &json!({ "title": "Once", "put": [event("a")] })) + "/publish";
    let [first, again] =
        [(); 2].map(|()| keyed(&demo, "editor").post(&publish, &json!({})).expect(200));
    assert_eq!(first.text, again.text);

    demo.database().run("UPDATE idempotency SET answered_at = now() - interval '25 hours'");
    assert!(
        keyed(&demo, "admin").post("/v1/tokens", &request).expect(201).json()["token"].is_string()
    );
}

#[test]
fn a_commit_that_is_cut_off_is_carried_out_exactly_once() {
    let demo = Almanac::demo();
    let proxy = Proxy::to(&demo.database());
    let node = demo.another_node_at(&proxy.url);
    for cut in [Cut::BeforeCommit, Cut::AfterCommit] {
        let size = demo.log_size();
        proxy.plan(cut);
        node.api("editor").post(&format!("{DEV}/changes"), &json!({ "title": "Once" })).expect(201);
        assert!(proxy.has_cut());
        assert_eq!(demo.log_size(), size + 1, "{cut:?}");
    }
}

#[test]
fn a_frozen_node_cannot_keep_the_head() {
    let demo = Almanac::demo();
    let frozen = demo.another_node();
    let mut database = demo.database();
    database.run("BEGIN; SELECT size FROM log_head FOR UPDATE");
    thread::scope(|scope| {
        let stalled = scope.spawn(|| frozen.api("admin").post("/v1/games", &game("stalled")));
        database.wait_for_a_blocked_writer();
        frozen.signal(Signal::SIGSTOP);
        database.run("COMMIT");
        let meanwhile = demo.api("admin").post("/v1/games", &game("meanwhile"));
        frozen.signal(Signal::SIGCONT);
        meanwhile.expect(201);
        stalled.join().unwrap().expect(201);
    });
    assert_verifies(&frozen);
}

#[test]
fn the_database_itself_refuses_to_rewrite_the_log() {
    let demo = Almanac::demo();
    let mut database = demo.database();
    for rewrite in ["UPDATE events SET data = '{}'", "DELETE FROM events", "TRUNCATE events"] {
        let refusal = database.try_run(rewrite).unwrap_err().to_string();
        assert!(refusal.contains("the log is append-only"), "{refusal}");
    }
}

#[test]
fn a_node_that_meets_an_unknown_event_serves_polls_but_stops_writing() {
    let demo = Almanac::demo();
    let position = demo.log_size();
    let Record { entry, hash, salt, data } =
        Record::seal("{}".into(), Hash([0; 32]), |data_hash| Entry {
            position,
            time: chrono::Utc::now(),
            stream: StreamId(position),
            version: 1,
            r#type: "quest.invented".into(),
            schema: 1,
            actor: Actor::System,
            data_hash,
        });
    demo.database().run(&format!(
        "INSERT INTO events
         VALUES ({position}, '{entry}', decode('{hash}', 'base64'), decode('{salt}', 'base64'), '{data}');
         UPDATE log_head SET size = size + 1"
    ));

    // No notification is sent, so only the node's own polling can find the event.
    let unready = || Some(demo.anonymous().get("/readyz")).filter(|reply| reply.status != 200);
    assert!(eventually("it is not ready", unready).refusal(503).contains("quest.invented"));
    for node in [&demo, &demo.another_node()] {
        node.anonymous().get("/readyz").problem(503);
        node.api("admin").post("/v1/games", &game("orbit")).problem(503);
        node.api("server").get(&format!("{PROD}/snapshot")).expect(200);
    }
}
