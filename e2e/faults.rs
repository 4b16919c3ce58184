//! Writers and pollers against two nodes, while nodes and Postgres are killed and commits are cut.
//!
//! `FAULTS=200 SEED=7 cargo test --test e2e faults:: -- --nocapture` makes a longer run. The seed
//! fixes the faults and the pauses, and not how they fall among the requests. `MANIFESTS=5000` runs it
//! on a large catalogue, for which `ALMANAC_BINARY` should name a release build.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use client::{Client, Error};
use fastrand::Rng;
use manifests::sample::large_game;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{
    Almanac, Api, Cut, DEV, Proxy, assert_says, event, eventually, said, scratch,
};

const WRITERS: u64 = 4;

#[derive(Debug, Clone, Copy)]
enum Fault {
    KillNode,
    KillPostgres,
    KillBoth,
    Cut(Cut),
}

const FAULTS: [Fault; 5] = [
    Fault::KillNode,
    Fault::KillPostgres,
    Fault::KillBoth,
    Fault::Cut(Cut::BeforeCommit),
    Fault::Cut(Cut::AfterCommit),
];

struct Run {
    /// The demo, which takes none of the writes and polls. It keeps Postgres running.
    host: Almanac,
    urls: [Mutex<String>; 2],
    is_over: AtomicBool,
    acknowledged: AtomicUsize,
    retries: AtomicUsize,
    /// The longest that a poller rests after a slow poll.
    longest_pause: Duration,
}

/// Ends the run even if the faults panic, so that the other threads can be joined.
struct EndOnDrop<'a>(&'a AtomicBool);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

#[test]
fn whatever_fails_each_acknowledged_command_is_there_once_and_no_release_goes_backwards() {
    let setting =
        |name, usual| std::env::var(name).map_or(usual, |text| text.parse::<u64>().unwrap());
    let count = setting("FAULTS", 10);
    let seed = setting("SEED", 1);
    let host = Almanac::demo();
    let size = setting("MANIFESTS", 0) as usize;
    if size > 0 {
        host.publish(DEV, &large_game(size, 3));
    }
    let folder = scratch();
    let token = host.dev_token();
    let proxy = Proxy::to(&host.database());
    let before = host.log_size();
    let mut nodes = [(); 2].map(|()| host.another_node_at(&proxy.url));
    let urls = nodes.each_ref().map(|node| node.url.clone().into());
    let run = &Run {
        host,
        urls,
        is_over: false.into(),
        acknowledged: 0.into(),
        retries: 0.into(),
        longest_pause: Duration::from_millis(size as u64),
    };

    let (published, seen) = thread::scope(|scope| {
        let writers: Vec<_> =
            (0..WRITERS).map(|number| scope.spawn(move || run.write(number, seed))).collect();
        let token = token.as_str();
        let folder = folder.path();
        let pollers = [&[0][..], &[1], &[0, 1]]
            .map(|nodes| scope.spawn(move || run.poll(nodes, token, folder)));
        let ending = EndOnDrop(&run.is_over);
        run.inflict(count, seed, &mut nodes, &proxy);
        drop(ending);
        let published: BTreeMap<_, _> =
            writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect();
        (published, pollers.map(|poller| poller.join().unwrap()))
    });

    let mut logged = BTreeMap::<_, Vec<_>>::new();
    for line in &run.host.api("auditor").list("/v1/log/events?limit=1000")[before as usize..] {
        if let Some(change) = line["data"]["change"].as_str() {
            logged
                .entry(change.to_owned())
                .or_default()
                .push((line["entry"]["type"].clone(), line["data"]["release"].clone()));
        }
    }
    let steps = |release: &Value| {
        vec![
            (json!("change.opened"), Value::Null),
            (json!("change.submitted"), Value::Null),
            (json!("release.published"), release.clone()),
        ]
    };
    assert_eq!(
        logged,
        published.iter().map(|(change, release)| (change.clone(), steps(release))).collect()
    );
    for node in &nodes {
        eventually("it has caught up", || {
            node.metric("log_size").filter(|size| *size == run.host.log_size())
        });
        assert_says(node.verified(&[]), 0, "Sound");
    }
    assert_says(said(&mut run.host.shell("rebuild --check")), 0, "The read models are what");
    assert!(seen.iter().all(|releases| *releases > 1), "{seen:?}");
    println!(
        "{count} faults: {:?} commands acknowledged, {:?} retries, and clients saw {seen:?} releases",
        run.acknowledged, run.retries
    );
}

impl Run {
    /// Causes `count` faults. They are dealt from a shuffled deck, so each round has every kind
    /// once.
    fn inflict(&self, count: u64, seed: u64, nodes: &mut [Almanac; 2], proxy: &Proxy) {
        let mut random = Rng::with_seed(seed);
        let mut deck = Vec::new();
        for _ in 0..count {
            if deck.is_empty() {
                deck.extend(FAULTS);
                random.shuffle(&mut deck);
            }
            let fault = deck.pop().unwrap();
            let which = random.usize(..2);
            let acknowledged = self.acknowledged.load(Ordering::SeqCst);
            eventually("writing goes on", || {
                (self.acknowledged.load(Ordering::SeqCst) > acknowledged + 2 * WRITERS as usize)
                    .then_some(())
            });
            sleep(Duration::from_millis(random.u64(..150)));
            if let Fault::KillPostgres | Fault::KillBoth = fault {
                self.host.kill_postgres();
            }
            if let Fault::KillNode | Fault::KillBoth = fault {
                nodes[which].stop(Signal::SIGKILL);
                nodes[which] = nodes[which].start_again();
                self.urls[which].lock().unwrap().clone_from(&nodes[which].url);
            }
            if let Fault::Cut(cut) = fault {
                proxy.plan(cut);
                eventually("a commit is cut", || proxy.has_cut().then_some(()));
            }
        }
    }

    /// Publishes changes until the run is over. Returns each change's id with its release number.
    fn write(&self, number: u64, seed: u64) -> Vec<(String, Value)> {
        let mut random = Rng::with_seed(seed + number + 1);
        let mut published = Vec::new();
        let token = self.host.token("editor");
        while !self.is_over.load(Ordering::SeqCst) {
            let mut post = |path: &str, body: &Value| {
                let key = format!("{number} {} {path}", published.len());
                eventually("a command is acknowledged", || {
                    let node = Api::new(&self.urls[random.usize(..2)].lock().unwrap())
                        .bearer(&token)
                        .header("idempotency-key", &key);
                    let reply = node
                        .try_send("POST", path, body.to_string().as_bytes())
                        .ok()
                        .filter(|reply| reply.status != 503);
                    assert!(
                        reply.as_ref().is_none_or(|reply| reply.status < 300),
                        "{path}: {reply:?}"
                    );
                    let counter = if reply.is_some() { &self.acknowledged } else { &self.retries };
                    counter.fetch_add(1, Ordering::SeqCst);
                    Some(reply?.json())
                })
            };
            let mut manifest = event(&format!("of-{number}"));
            manifest["name"] = format!("Take {}", published.len()).into();
            let draft = json!({ "title": "Under fire", "put": [manifest] });
            let opened = post(&format!("{DEV}/changes"), &draft);
            let change = opened["id"].as_str().unwrap().to_owned();
            post(&format!("/v1/changes/{change}/submit"), &json!({}));
            let release =
                post(&format!("/v1/changes/{change}/publish"), &json!({}))["release"].clone();
            published.push((change, release));
        }
        published
    }

    /// Polls `nodes` in turn until the run is over, and returns how many releases it saw.
    fn poll(&self, nodes: &[usize], token: &str, folder: &Path) -> u32 {
        let key = self.host.snapshot_key();
        let mut latest = 0;
        let mut seen = 0;
        for &node in nodes.iter().cycle().take_while(|_| !self.is_over.load(Ordering::SeqCst)) {
            let began = Instant::now();
            let mut client = Client::new(
                &self.urls[node].lock().unwrap(),
                "vanguard",
                "dev",
                token,
                vec![key.parse().unwrap()],
            );
            client.keep_in(folder.join(format!("{nodes:?}"))).unwrap();
            match client.poll() {
                Ok(held) => {
                    assert!(held.snapshot.release >= latest);
                    if held.snapshot.release > latest {
                        latest = held.snapshot.release;
                        seen += 1;
                    }
                }
                // One node may be behind the other, but never behind itself.
                Err(Error::Stale) if nodes.len() > 1 => {}
                Err(Error::Unreachable(_)) => {}
                Err(other) => panic!("polling {nodes:?}: {other}"),
            }
            // Reading a large snapshot would otherwise take the cores from the nodes.
            sleep(Duration::from_millis(20) + (began.elapsed() * 8).min(self.longest_pause));
        }
        seen
    }
}
