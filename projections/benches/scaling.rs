//! How the cost of checks and rules follows the size of the catalogue.
//!
//! `cargo bench -p almanac-projections`. The two sides of a row take turns, and the medians are compared.

use std::hint::black_box;
use std::time::{Duration, Instant};

use almanac_projections::Environment;
use events::EnvironmentId;
use manifests::rules::{CatalogueAt, Question, QuickPlay};
use manifests::time::{self, tzdb};
use manifests::{Edit, Kind, Manifest, Ref, Severity, checks, read, sample};
use serde::Deserialize;
use serde_json::{Value, json};

const SIZES: [usize; 2] = [2_000, 20_000];
const ROUNDS: usize = 31;
/// A rule is too quick to time by itself.
const RULES_IN_A_ROUND: usize = 1_000;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let now: time::Instant = "2027-02-18T12:00:00Z".parse()?;
    let id: EnvironmentId = "bench/prod".parse()?;
    let plain = SIZES.map(|size| released(&id, &sample::large_game(size, 3), now));
    let environments = SIZES.map(|size| released(&id, &shelves(size), now));
    let one_offer = Edit { put: vec![manifest(&offer(0, 0, 900))], ..Edit::default() };
    let longer_season = Edit { put: vec![manifest(&season("P97D"))], ..Edit::default() };

    println!("| Work | 2,000 manifests | 20,000 manifests | Ratio |\n| --- | --- | --- | --- |");
    compare("Check a new price for one offer", &plain, |environment| {
        check(environment, &repriced(environment), now)
    });
    compare("Check a new cost for one offer in a rotation", &environments, |environment| {
        check(environment, &one_offer, now)
    });
    compare("Check a longer season, which moves half of the rest", &environments, |environment| {
        check(environment, &longer_season, now)
    });

    let [_, large] = &plain;
    rules_under_stops(large, now)
}

/// All that the server asks of the catalogue to judge a change.
fn check(environment: &Environment, edit: &Edit, now: time::Instant) -> usize {
    let catalogue = &environment.catalogue;
    let edit = catalogue.pin_zones(edit, tzdb::rules);
    checks::findings(catalogue, &edit, now).len()
        + checks::outdated_zones(catalogue, &edit, tzdb::rules, now).len()
        + catalogue.sign_offs(&edit).len()
}

fn repriced(environment: &Environment) -> Edit {
    let put = environment.catalogue.all(Kind::Offer).take(1).map(|offer| {
        let mut json = offer.json().clone();
        json["spec"]["prices"][0]["amount"] = "8.49".into();
        Manifest::from_json(json).expect("only the price differs")
    });
    Edit { put: put.collect(), ..Edit::default() }
}

/// Asks for quick play in `game`, once every offer costs gold and there is a playlist to draw from.
fn rules_under_stops(game: &Environment, now: time::Instant) -> Outcome {
    let costing_gold = game.catalogue.all(Kind::Offer).map(|offer| {
        let mut json = offer.json().clone();
        json["spec"]["cost"] = json!({ "item": "gold", "quantity": 800 });
        json
    });
    let modes = ["duel", "horde", "siege"];
    let entries = modes.map(|mode| json!({ "mode": mode }));
    let playlist =
        json!({ "kind": "playlist", "id": "all", "name": "All", "spec": { "entries": entries } });
    let modes = modes.map(|mode| json!({ "kind": "mode", "id": mode, "name": mode }));
    let put = costing_gold.chain(modes).chain([playlist, gold()]).map(|json| manifest(&json));
    let catalogue = game.catalogue.edited(&Edit { put: put.collect(), ..Edit::default() });
    let parameters = json!({ "playlist": "all", "seed": "7" });
    let ask = |stops: &Vec<Ref>| {
        let view = CatalogueAt::new(&catalogue, now).with_stops(stops);
        let question = QuickPlay::deserialize(black_box(&parameters)).expect("both are given");
        let answer = question.answer(&view).expect("the playlist is there");
        serde_json::to_vec(&answer).map_or(0, |bytes| bytes.len())
    };

    println!("\n| {RULES_IN_A_ROUND} rules at 20,000 manifests | No stop | Stopped | Ratio |");
    println!("| --- | --- | --- | --- |");
    for stop in ["offer/offer-0", "item/gold"] {
        let stops: Vec<Ref> = vec![stop.parse()?];
        let name =
            format!("A stop of {stop}, which takes down {}", catalogue.taken_down_by(&stops).len());
        compare(&name, &[Vec::new(), stops], |stops| {
            (0..RULES_IN_A_ROUND).map(|_| ask(stops)).sum()
        });
    }
    Ok(())
}

fn compare<T>(name: &str, sides: &[T; 2], work: impl Fn(&T) -> usize) {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (side, times) in sides.iter().zip(&mut times) {
            let start = Instant::now();
            black_box(work(side));
            times.push(start.elapsed());
        }
    }
    let [first, second] = times.map(|mut times: Vec<Duration>| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1000.0
    });
    println!("| {name} | {first:.3} ms | {second:.3} ms | {:.2} |", second / first);
}

/// An environment whose one release holds `written`, in which the checks find no error.
fn released(id: &EnvironmentId, written: &[Value], now: time::Instant) -> Environment {
    let put = written.iter().map(manifest).collect();
    let empty = Environment::new(id.clone(), 0, 0);
    let edit = empty.catalogue.pin_zones(&Edit { put, ..Edit::default() }, tzdb::rules);
    let findings = checks::findings(&empty.catalogue, &edit, now);
    assert!(findings.iter().all(|finding| finding.severity != Severity::Error), "{}", findings[0]);
    empty.released(&edit, 1)
}

/// Shelves of ten manifests each, and one of each thing without which a check has nothing to do.
fn shelves(size: usize) -> Vec<Value> {
    let tie_in = json!({ "partner": "P", "items": ["0-0"], "approvalTicket": "T" });
    let tie_in = json!({ "kind": "tieIn", "id": "a", "name": "A", "spec": tie_in });
    let secret =
        json!({ "kind": "mode", "id": "a", "name": "A", "revealAt": "2030-01-01T00:00:00Z" });
    let written = [season("P90D"), gold(), tie_in, secret].into_iter().chain((0..).flat_map(shelf));
    written.take(size + 4).collect()
}

fn gold() -> Value {
    json!({ "kind": "item", "id": "gold", "name": "Gold", "spec": { "type": "currency" } })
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
