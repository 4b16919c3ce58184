//! How checking a change and compiling a snapshot grow from 1,000 manifests to 10,000.
//!
//! `cargo bench -p almanac-projections`. The two sizes take turns, and the medians are compared.

use std::hint::black_box;
use std::time::{Duration, Instant};

use almanac_projections::{Environment, compile};
use events::EnvironmentId;
use manifests::time::{self, tzdb};
use manifests::{Edit, Manifest, Severity, Viewpoint, checks, read};
use serde_json::{Value, json};

const SIZES: [usize; 2] = [1_000, 10_000];
const ROUNDS: usize = 31;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let now: time::Instant = "2027-02-18T12:00:00Z".parse()?;
    let id: EnvironmentId = "bench/prod".parse()?;
    let environments = SIZES.map(|size| environment(&id, size, now));
    let one_offer = Edit { put: vec![manifest(&offer(0, 0, 900))], ..Edit::default() };
    let longer_season = Edit { put: vec![manifest(&season("P97D"))], ..Edit::default() };
    let check = |edit| {
        move |environment: &Environment| checks::findings(&environment.catalogue, edit, now).len()
    };

    println!("| Work | 1,000 manifests | 10,000 manifests | Ratio |\n| --- | --- | --- | --- |");
    compare("Check a change to one offer", &environments, check(&one_offer));
    compare(
        "Check a longer season, which moves 30% of the rest",
        &environments,
        check(&longer_season),
    );
    compare("Compile and serialise a snapshot", &environments, |environment| {
        // A new release starts with nothing worked out.
        let released = environment.released(&one_offer, 2);
        compile(&released, now, &Viewpoint::default()).to_json().len()
    });
    Ok(())
}

fn compare(name: &str, environments: &[Environment; 2], work: impl Fn(&Environment) -> usize) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (environment, times) in environments.iter().zip(&mut times) {
            let start = Instant::now();
            black_box(work(environment));
            times.push(start.elapsed());
        }
    }
    let [small, large] = times.map(|mut times: Vec<Duration>| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1000.0
    });
    println!("| {name} | {small:.1} ms | {large:.1} ms | {:.1} |", large / small);
}

/// Shelves of ten manifests each, and one of each thing without which a check has nothing to do.
fn environment(id: &EnvironmentId, size: usize, now: time::Instant) -> Environment {
    let gold =
        json!({ "kind": "item", "id": "gold", "name": "Gold", "spec": { "type": "currency" } });
    let tie_in = json!({ "partner": "P", "items": ["0-0"], "approvalTicket": "T" });
    let tie_in = json!({ "kind": "tieIn", "id": "a", "name": "A", "spec": tie_in });
    let secret =
        json!({ "kind": "mode", "id": "a", "name": "A", "revealAt": "2030-01-01T00:00:00Z" });
    let written = [season("P90D"), gold, tie_in, secret].into_iter().chain((0..).flat_map(shelf));
    let put = written.take(size + 4).map(|json| manifest(&json)).collect();
    let empty = Environment::new(id.clone(), 0, 0);
    let edit = empty.catalogue.pin_zones(&Edit { put, ..Edit::default() }, tzdb::rules);
    let findings = checks::findings(&empty.catalogue, &edit, now);
    assert!(findings.iter().all(|finding| finding.severity != Severity::Error), "{}", findings[0]);
    empty.released(&edit, 1)
}

/// Four items, two offers in a weekly rotation, a weekly challenge, and two events.
fn shelf(n: usize) -> Vec<Value> {
    let weekly = json!({
        "type": "cron", "zone": "Europe/Berlin", "cron": format!("0 10 * * {}", n % 7), "duration": "P7D", "during": "season/one",
    });
    let dated = json!({ "type": "once", "zone": "Asia/Seoul", "start": format!("2027-{:02}-10T10:00", n % 12 + 1), "duration": "P7D" });
    let relative = json!({ "type": "relative", "to": "season/one", "startDay": n % 80 + 1, "duration": "P3D" });
    let rewards = |item: usize| json!({ "rewards": [{ "item": format!("{n}-{item}") }] });
    let slots = json!({ "slots": [[format!("offer/{n}-0")], [format!("offer/{n}-1")]] });
    let named = |kind: &str, part: usize, schedule: &Value, spec: Value| json!({ "kind": kind, "id": format!("{n}-{part}"), "name": format!("Name {n}-{part}"), "schedule": schedule, "spec": spec });
    let items = (0..4).map(|part| named("item", part, &Value::Null, json!({ "type": "cosmetic" })));
    let rest = [
        offer(n, 0, 800),
        offer(n, 1, 1200),
        named("rotation", 0, &weekly, slots),
        named("challenge", 0, &weekly, json!({ "objective": "Win", "xp": 500 })),
        named("event", 0, &dated, rewards(2)),
        named("event", 1, &relative, rewards(3)),
    ];
    items.chain(rest).collect()
}

fn offer(n: usize, part: usize, cost: u32) -> Value {
    let id = format!("{n}-{part}");
    json!({ "kind": "offer", "id": id, "name": id, "spec": { "items": [{ "item": id }], "cost": { "item": "gold", "quantity": cost } } })
}

fn season(duration: &str) -> Value {
    let schedule = json!({ "type": "once", "zone": "America/Los_Angeles", "start": "2027-01-12T10:00", "duration": duration });
    json!({ "kind": "season", "id": "one", "name": "One", "schedule": schedule })
}

fn manifest(written: &Value) -> Manifest {
    read::manifest(written).expect("the benchmark's manifests are valid")
}
