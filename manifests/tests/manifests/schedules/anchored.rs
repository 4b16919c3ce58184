//! Schedules that take their times from other manifests, and what newer zone rules do to them.

use std::sync::Arc;

use almanac_manifests::time::{ZoneName, ZoneRules};
use almanac_manifests::{Catalogue, Manifest};

use super::*;
use crate::support::{catalogue, instant, manifest};

fn scheduled(reference: &str, schedule: &Value) -> Manifest {
    manifest(reference, json!({ "schedule": schedule }))
}

fn season(duration: &str) -> Manifest {
    scheduled("season/one", &once(LOS_ANGELES, "2027-01-12T10:00", duration))
}

/// The windows in 2027 of the last of `manifests`.
fn of_last(manifests: &[Manifest]) -> Vec<String> {
    let windows =
        catalogue(manifests).windows(manifests.last().unwrap(), days("2027-01-01", "2028-01-01"));
    windows
        .iter()
        .map(|window| {
            format!("{} / {}", minute(window.extent.start), minute(window.extent.end.unwrap()))
        })
        .collect()
}

#[test]
fn a_relative_window_counts_days_in_the_others_zone_and_moves_with_it() {
    let finale = scheduled(
        "event/finale",
        &json!({ "type": "relative", "to": "season/one", "startDay": 80 }),
    );
    assert_eq!(of_last(&[season("P90D"), finale.clone()]), ["2027-04-01 17:00 / 2027-04-12 17:00"]);
    assert_eq!(of_last(&[season("P97D"), finale]), ["2027-04-01 17:00 / 2027-04-19 17:00"]);

    let next = scheduled(
        "season/two",
        &json!({ "type": "relative", "to": "season/one", "afterEnd": "P10D", "duration": "P90D" }),
    );
    let pass =
        manifest("battlePass/two", json!({ "spec": { "season": "two", "tiers": [{ "xp": 1 }] } }));
    let opening = scheduled(
        "event/opening",
        &json!({ "type": "relative", "to": "battlePass/two", "startDay": 1, "duration": "PT2H" }),
    );
    assert_eq!(
        of_last(&[season("P97D"), next, pass, opening]),
        ["2027-04-29 17:00 / 2027-04-29 19:00"]
    );
}

#[test]
fn during_keeps_the_starts_inside_the_others_window_whatever_their_zone() {
    let tuesdays = |zone, line| {
        scheduled("event/a", &with(cron(zone, line, "PT1H"), &json!({ "during": "season/one" })))
    };
    assert_eq!(
        of_last(&[season("P14D"), tuesdays("UTC", "0 18 * * TUE")]),
        ["2027-01-12 18:00 / 2027-01-12 19:00", "2027-01-19 18:00 / 2027-01-19 19:00"]
    );
    assert_eq!(
        of_last(&[season("P14D"), tuesdays("UTC", "59 17 * * TUE")]),
        ["2027-01-19 17:59 / 2027-01-19 18:59", "2027-01-26 17:59 / 2027-01-26 18:59"]
    );
}

#[test]
fn a_rotation_counts_slots_from_its_first_window_and_a_skipped_one_takes_no_turn() {
    let bounds = json!({ "from": "2026-12-30T00:00", "until": "2027-01-07T00:00", "except": ["2027-01-03T00:00"] });
    let slots = json!({ "slots": [["event/a"], ["event/b"], []] });
    let shop = manifest(
        "rotation/shop",
        json!({ "schedule": with(cron("UTC", "0 0 * * *", "P1D"), &bounds), "spec": slots }),
    );
    let member = |reference| manifest(reference, json!({}));
    assert_eq!(
        of_last(&[shop.clone(), member("event/b"), member("event/a")]),
        ["2027-01-02 00:00 / 2027-01-03 00:00", "2027-01-06 00:00 / 2027-01-07 00:00"]
    );
    assert_eq!(
        of_last(&[shop, member("event/a"), member("event/b")]),
        ["2027-01-04 00:00 / 2027-01-05 00:00"]
    );
}

/// As if Los Angeles had decided to keep summer time from 2027 on.
fn permanent_summer_time(zone: &ZoneName) -> Option<Arc<ZoneRules>> {
    let mut rules = ZoneRules::clone(&*tzdb::rules(zone)?);
    rules.transitions.retain(|(at, _)| *at < instant("2027-06-01T00:00Z").timestamp());
    Some(rules.into())
}

#[test]
fn newer_rules_are_reported_with_the_first_coming_window_of_each_manifest_that_they_move() {
    let planned: Catalogue = catalogue(&[
        scheduled("event/summer", &once(LOS_ANGELES, "2027-07-01T10:00", "P30D")),
        scheduled("event/autumn", &once(LOS_ANGELES, "2027-10-01T10:00", "P60D")),
        scheduled(
            "event/after",
            &json!({ "type": "relative", "to": "event/autumn", "afterEnd": "P1D", "duration": "P1D" }),
        ),
        scheduled("event/weekly", &cron(LOS_ANGELES, "0 10 * * FRI", "PT1H")),
    ]);
    let moved = |now: &str| {
        let updates = planned.zone_updates(permanent_summer_time, instant(now));
        let moves = updates.into_iter().flat_map(|update| update.moves);
        let ends = |moved: almanac_manifests::Move| {
            [moved.before, moved.after.unwrap()].map(|extent| minute(extent.end.unwrap()))
        };
        moves
            .map(|moved| format!("{} ends {}", moved.reference.clone(), ends(moved).join(" then ")))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        moved("2027-01-01T00:00Z"),
        [
            "event/autumn ends 2027-11-30 18:00 then 2027-11-30 17:00",
            "event/weekly ends 2027-11-12 19:00 then 2027-11-12 18:00",
            "event/after ends 2027-12-02 18:00 then 2027-12-02 17:00",
        ]
    );
    assert_eq!(moved("2028-01-01T00:00Z").len(), 1, "what is over cannot move");
    assert_eq!(planned.zone_updates(tzdb::rules, instant("2027-01-01T00:00Z")), []);
}
