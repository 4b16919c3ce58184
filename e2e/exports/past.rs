//! What was live, and what was planned, as it was known then.

use std::collections::BTreeSet;

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::exported;
use crate::support::{Almanac, DEV, PROD, event};

/// An event that began yesterday, and lasts a week.
fn running(id: &str, name: &str) -> Value {
    let mut event = event(id);
    event["name"] = name.into();
    event["schedule"]["start"] =
        format!("{}T00:00", Utc::now().date_naive() - TimeDelta::days(1)).into();
    event
}

#[test]
fn nothing_that_came_later_shows_in_an_export_of_the_past() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let auditor = demo.api("auditor");
    let stop = |reference: &str| {
        let stop = json!({ "ref": reference, "reason": "A fault" });
        editor.post(&format!("{DEV}/stops"), &stop).expect(201).json()["stoppedAt"].clone()
    };
    let mut secret = json!({ "kind": "event", "id": "secret", "name": "Secret" });
    secret["revealAt"] = "2089-01-01T00:00:00Z".into();
    let mut regional = running("regional", "Regional");
    regional["audience"] = json!({ "regions": ["eu"] });
    let plain = json!({ "kind": "event", "id": "plain", "name": "Plain" });
    let gala = running("gala", "Gala");
    let raid = running("raid", "Raid");
    demo.publish(DEV, &[gala, raid, secret, regional, plain, event("later")]);
    let then = stop("event/raid").as_str().unwrap().to_owned();

    demo.publish(DEV, &[running("gala", "Grand Gala"), running("late", "Backdated")]);
    demo.api("approver").delete(&format!("{DEV}/stops/event/raid")).expect(204);
    stop("event/plain");

    let live = |query: &str| exported(&auditor, &format!("{DEV}/live?{query}"), "name conditional");
    assert_eq!(live(&format!("at={then}")), ["Gala|false", "Plain|false", "Regional|true"]);
    assert_eq!(live(&format!("at={then}&region=na")), ["Gala|false", "Plain|false"]);
    assert_eq!(live("region=na"), ["Grand Gala|false", "Backdated|false", "Raid|false"]);
    assert_eq!(
        live(&format!("asOf={then}&at=2090-03-02T00:00Z")),
        ["Event later|false", "Plain|false", "Secret|false"]
    );

    let timeline =
        |query: &str| exported(&auditor, &format!("{DEV}/timeline?{query}"), "name stopped");
    assert_eq!(timeline(&format!("asOf={then}")), ["Gala|", "Raid|true", "Regional|"]);
    assert_eq!(timeline("kind=event&q=GRAND+gala"), ["Grand Gala|"]);
    assert_eq!(timeline("kind=season"), [""; 0]);
    let before = auditor.get(&format!("{DEV}/live?at=1990-01-01T00:00Z&format=csv")).refusal(422);
    assert!(before.starts_with("/at: vanguard/dev did not exist yet"), "{before}");
}

#[test]
fn what_was_live_is_what_the_snapshot_of_that_instant_says() {
    let demo = Almanac::demo();
    let auditor = demo.api("auditor");
    for release in [6, 9, 11] {
        let published = auditor.get(&format!("{PROD}/releases/{release}")).json();
        let at = published["publishedAt"].as_str().unwrap();
        let snapshot = auditor.get(&format!("{PROD}/snapshot?asOf={at}")).expect(200).json();
        let mut expected = BTreeSet::new();
        for (list, conditional) in [("active", false), ("conditional", true)] {
            let refs = snapshot["live"][list].as_array().unwrap().iter();
            expected.extend(
                refs.map(|reference| format!("{}|{conditional}|", reference.as_str().unwrap())),
            );
        }
        let rows = exported(&auditor, &format!("{PROD}/live?at={at}"), "ref conditional phase");
        let running = rows
            .iter()
            // The list also has what `live` leaves out: overrides, experiments, and the sample's gifts,
            // which are for a segment or need a code.
            .filter(|row| {
                !["override/", "experiment/", "gift/"].iter().any(|kind| row.starts_with(kind))
            })
            .filter_map(|row| row.strip_suffix("active").or(row.strip_suffix("endingSoon")));
        assert_eq!(
            running.map(String::from).collect::<BTreeSet<_>>(),
            expected,
            "release {release}"
        );
        assert!(!expected.is_empty());
    }
}
