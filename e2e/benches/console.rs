//! The timeline in a real browser, with 5,000 windows in view and with few.
//!
//! `cargo bench --bench console`. The environments take turns, and the medians are compared.
#![expect(clippy::unwrap_used, reason = "a step that fails should end the benchmark")]
#![expect(dead_code, unused_imports, reason = "it borrows a part of the tests' harness")]

use chrono::{NaiveDate, TimeDelta};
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
    let demo = Almanac::demo();
    let cases = [
        ("few", "70 windows of 2 series", 70, series(2)),
        ("series", "5,005 windows of 143 series", 5005, series(143)),
        ("singles", "5,000 windows of as many manifests", 5000, singles(5000)),
    ];
    for (id, _, _, manifests) in &cases {
        demo.api("admin")
            .post("/v1/games/vanguard/environments", &json!({ "id": id, "approvals": 0 }))
            .expect(201);
        demo.publish(&format!("/v1/games/vanguard/environments/{id}"), manifests);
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
    let medians = times.map(|both| {
        both.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        })
    });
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
