//! The console in a real browser: the timeline with 5,000 windows in view and with few, and the
//! list, the editor and the review on a game of 20,000 manifests and on a small one.
//!
//! `cargo bench --bench console`. The environments take turns, and the medians are compared.
//! `ALMANAC_BINARY` names another build to measure.
#![expect(clippy::unwrap_used, reason = "a step that fails should end the benchmark")]
#![expect(dead_code, unused_imports, reason = "it borrows a part of the tests' harness")]

use chrono::{NaiveDate, TimeDelta};
use manifests::sample::large_game;
use serde_json::{Value, json};

#[path = "../console"]
mod console {
    pub mod browser;
    mod driver;
}
#[path = "../support/mod.rs"]
mod support;

use console::browser::Browser;
use support::Almanac;

const ROUNDS: usize = 7;

/// The timeline's month view, which shows five weeks.
const VIEW: &str = "timeline?from=2040-03-05&zoom=month";

fn main() {
    timeline();
    println!();
    editing();
}

/// Adds an environment that needs no approval, and returns its path.
fn add_environment(demo: &Almanac, id: &str) -> String {
    demo.api("admin")
        .post("/v1/games/vanguard/environments", &json!({ "id": id, "approvals": 0 }))
        .expect(201);
    format!("/v1/games/vanguard/environments/{id}")
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn timeline() {
    let demo = Almanac::demo();
    let cases = [
        ("few", "70 windows of 2 series", 70, series(2)),
        ("series", "5,005 windows of 143 series", 5005, series(143)),
        ("singles", "5,000 windows of as many manifests", 5000, singles(5000)),
    ];
    for (id, _, _, manifests) in &cases {
        demo.publish(&add_environment(&demo, id), manifests);
    }

    let browser = Browser::open(&format!("{}/g/vanguard/series/{VIEW}", demo.url));
    browser.click("Editor");
    browser.text_at("//*[@data-windows >= 5005]");
    browser.evaluate(include_str!("console.js"), &Value::Null);
    let measure = |call: &str, input: Value| {
        browser.evaluate(&format!("return {call}"), &input).as_f64().unwrap()
    };
    println!(
        "The first load, up to 5,005 windows drawn, transferred {:.0} kB.\n",
        measure("transferred()", Value::Null) / 1000.0
    );

    let mut times = cases.each_ref().map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for ((id, _, count, _), [draws, pans]) in cases.iter().zip(&mut times) {
            let place = format!("/g/vanguard/{id}");
            draws.push(measure(
                "draw(...input)",
                json!([format!("{place}/people"), format!("{place}/{VIEW}"), count]),
            ));
            pans.push(measure("longestFrameOfAPan()", Value::Null));
        }
    }
    let medians = times.map(|both| both.map(median));
    println!(
        "| In view | Fetch and draw | Ratio | Longest frame of a pan | Ratio |\n| --- | --- | --- | --- | --- |"
    );
    for ((_, name, ..), [draw, pan]) in cases.iter().zip(medians) {
        let [few_draw, few_pan] = medians[0];
        println!(
            "| {name} | {draw:.0} ms | {:.1} | {pan:.0} ms | {:.1} |",
            draw / few_draw,
            pan / few_pan
        );
    }
}

/// The steps that `editAndReview` in console.js takes, in its order.
const STEPS: [&str; 6] = [
    "Open the overview",
    "Open the list of manifests",
    "Open the editor",
    "Save into the change",
    "Open the review",
    "Turn the review's page",
];

/// What one step took.
#[derive(serde::Deserialize)]
struct Cost {
    milliseconds: f64,
    /// The bodies of the API's answers, once they are decompressed.
    bytes: f64,
}

/// Publishes a game of `size` manifests, and gives the editor a draft that reprices a quarter as
/// many offers. Returns the draft's id.
fn game_with_a_draft(demo: &Almanac, id: &str, size: usize) -> Value {
    let environment = add_environment(demo, id);
    let game = large_game(size, 3);
    for part in game.chunks(5000) {
        demo.publish(&environment, part);
    }
    let offers = game.into_iter().filter(|manifest| manifest["kind"] == "offer");
    let mut put: Vec<_> = offers.take(size / 4).collect();
    for offer in &mut put {
        offer["spec"]["prices"][0]["amount"] = "19.99".into();
    }
    let draft = json!({ "title": "New prices", "put": put });
    demo.api("editor").post(&format!("{environment}/changes"), &draft).expect(201).json()["id"]
        .take()
}

fn editing() {
    let demo = Almanac::demo();
    let games = [("small", 400), ("large", 20_000)]
        .map(|(id, size)| (format!("/g/vanguard/{id}"), game_with_a_draft(&demo, id, size)));
    let browser = Browser::open(&demo.url);
    browser.click("Editor");
    browser.see("Waiting for you");
    browser.evaluate(include_str!("console.js"), &Value::Null);
    let mut rounds = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for ((place, draft), rounds) in games.iter().zip(&mut rounds) {
            let costs =
                browser.evaluate("return editAndReview(...input)", &json!([place, draft, round]));
            rounds.push(serde_json::from_value::<[Cost; STEPS.len()]>(costs).unwrap());
        }
    }
    println!(
        "| Step | 400 manifests, a change of 100 | Fetched | 20,000, a change of 5,000 | Fetched | Ratio of times |\n\
         | --- | --- | --- | --- | --- | --- |"
    );
    for (step, name) in STEPS.iter().enumerate() {
        let medians = |figure: fn(&Cost) -> f64| {
            rounds
                .each_ref()
                .map(|rounds| median(rounds.iter().map(|costs| figure(&costs[step])).collect()))
        };
        let [small, large] = medians(|cost| cost.milliseconds);
        let [small_size, large_size] = medians(|cost| cost.bytes / 1000.0);
        println!(
            "| {name} | {small:.0} ms | {small_size:.0} kB | {large:.0} ms | {large_size:.0} kB | {:.1} |",
            large / small
        );
    }
}

fn event(number: usize, schedule: &Value) -> Value {
    json!({ "kind": "event", "id": format!("e{number}"), "name": format!("Event {number}"), "schedule": schedule })
}

fn series(count: usize) -> Vec<Value> {
    let daily = |n| json!({ "type": "cron", "zone": "UTC", "cron": format!("0 {} * * *", n % 12), "duration": "PT8H" });
    (0..count).map(|n| event(n, &daily(n))).collect()
}

fn singles(count: usize) -> Vec<Value> {
    let first = NaiveDate::from_ymd_opt(2040, 3, 5).unwrap();
    let once = |n: usize| {
        let start = format!("{}T{:02}:00", first + TimeDelta::days(n as i64 % 35), n % 12);
        json!({ "type": "once", "zone": "UTC", "start": start, "duration": "PT8H" })
    };
    (0..count).map(|n| event(n, &once(n))).collect()
}
