//! The size that the checks reckon with, against the snapshots that the compiler makes.

use almanac_projections::{Environment, compile};
use chrono::TimeDelta;
use manifests::time::{Instant, tzdb};
use manifests::{Edit, Manifest, Target, Viewpoint, checks, sample};
use serde_json::{Value, json};

use crate::support::{empty, instant, released};
use crate::visibility::with_stops;

fn real_bytes(environment: &Environment, at: Instant, viewpoint: &Viewpoint) -> usize {
    compile(environment, at, viewpoint).to_json().len()
}

/// Compares the two every few weeks for half a year, for everyone and for a cabinet.
#[track_caller]
fn assert_never_underestimated(environment: &Environment) {
    let cabinet = Viewpoint {
        platform: Some(long("platform").parse().unwrap()),
        region: Some(long("region").parse().unwrap()),
        target: Some(Target::ArcadeCabinet),
    };
    for days in (0..180).step_by(43) {
        let at = instant("2027-01-01T12:00Z") + TimeDelta::days(days);
        let estimate = checks::most_snapshot_bytes(&environment.catalogue, at);
        for viewpoint in [&Viewpoint::default(), &cabinet] {
            let real = real_bytes(environment, at, viewpoint);
            assert!(real <= estimate, "{real} > {estimate} at {at}");
        }
    }
}

/// An id of the greatest length.
fn long(id: impl std::fmt::Display) -> String {
    format!("{:x<128}", id.to_string())
}

fn manifest(kind: &str, id: impl std::fmt::Display, schedule: &Value, spec: &Value) -> Value {
    json!({ "kind": kind, "id": long(id), "name": "A", "schedule": schedule, "spec": spec })
}

/// So many that an error of a few bytes in each outgrows the allowance for the snapshot's frame.
fn many(kind: &str, schedule: &Value, spec: &Value) -> Vec<Value> {
    (0..60).map(|number| manifest(kind, number, schedule, spec)).collect()
}

fn with_phases(mut schedule: Value) -> Value {
    for phase in ["preview", "endingSoon", "review"] {
        schedule[phase] = "PT1H".into();
    }
    schedule
}

fn once(zone: &str) -> Value {
    with_phases(
        json!({ "type": "once", "zone": zone, "start": "2027-01-10T10:00", "duration": "P120D" }),
    )
}

fn weekly() -> Value {
    with_phases(json!({
        "type": "cron", "zone": "local", "cron": "0 10 * * MON", "duration": "P7D", "from": "2027-01-01T00:00",
    }))
}

#[test]
fn windows_are_never_underestimated() {
    let relative = with_phases(
        json!({ "type": "relative", "to": format!("theme/{}", long(0)), "startDay": 2 }),
    );
    let anchor = manifest("theme", 0, &once("local"), &json!({}));
    for schedule in [once("UTC"), once("local"), weekly(), relative] {
        let mut manifests = many("event", &schedule, &json!({}));
        manifests.push(anchor.clone());
        assert_never_underestimated(&released(&manifests.into()));
    }
}

#[test]
fn seasons_passes_and_modes_are_never_underestimated() {
    let seasons = many(
        "season",
        &once("Europe/Berlin"),
        &json!({ "preSeasonDays": 60, "balancePatchDay": 9 }),
    );
    assert_never_underestimated(&released(&seasons[..10].into()));

    let pass = json!({ "season": long(0), "xpPerTier": 1, "tiers": [{}] });
    let passes = [&seasons[..1], &many("battlePass", &Value::Null, &pass)].concat();
    assert_never_underestimated(&released(&passes.into()));

    assert_never_underestimated(&released(&many("mode", &Value::Null, &Value::Null).into()));
}

#[test]
fn ledgers_and_claim_periods_are_never_underestimated() {
    let over =
        json!({ "type": "once", "zone": "UTC", "start": "2026-12-01T00:00", "duration": "P7D" });
    let game = released(&json!([
        manifest("season", 0, &over, &json!({})),
        manifest("item", 0, &Value::Null, &json!({ "type": "currency" })),
    ]));
    let game = (1..=3).fold(game, |game, quantity| {
        let tiers = json!([{ "free": [{ "item": long(0), "quantity": quantity }] }]);
        let spec = json!({ "season": long(0), "xpPerTier": 1, "tiers": tiers, "claimDays": 90 });
        let passes = many("battlePass", &Value::Null, &spec);
        let put = passes.iter().map(|pass| manifests::read::manifest(pass).unwrap()).collect();
        let edit = Edit { put, ..Edit::default() };
        game.released(&game.catalogue.pin_ledgers(edit, instant("2026-12-02T00:00Z")), 8)
    });
    assert_never_underestimated(&game);
}

#[test]
fn rotations_are_never_underestimated() {
    let members: Vec<_> = (0..60).map(|number| format!("event/{}", long(number))).collect();
    for slots in [json!([members]), json!([members[..50], [], members[50..]])] {
        let mut manifests = many("event", &Value::Null, &json!({}));
        manifests.push(manifest("rotation", 0, &weekly(), &json!({ "slots": slots })));
        assert_never_underestimated(&released(&manifests.into()));
    }
}

#[test]
fn a_stop_that_names_what_is_long_over_is_never_underestimated() {
    let over =
        json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00", "duration": "P1D" });
    let mut manifests = many("offer", &over, &json!({ "items": [{ "item": long(0) }] }));
    manifests.push(manifest("item", 0, &Value::Null, &json!({ "type": "currency" })));
    let environment = with_stops(released(&manifests.into()), &[&format!("item/{}", long(0))]);
    let snapshot = compile(&environment, instant("2027-01-01T12:00Z"), &Viewpoint::default());
    assert_eq!(snapshot.stopped.len(), 61);
    assert_never_underestimated(&environment);
}

/// A sale of all of `targets`, which are of `kind`.
fn overriding(kind: &str, targets: &[Value], mut spec: Value) -> Value {
    let refs = targets.iter().map(|target| format!("{kind}/{}", target["id"].as_str().unwrap()));
    spec["targets"] = refs.collect();
    manifest("override", spec["priority"].as_u64().unwrap_or(0), &once("UTC"), &spec)
}

#[test]
fn what_is_overridden_is_never_underestimated() {
    let prices =
        ["CLF", "KWD", "USD"].map(|currency| json!({ "amount": "7", "currency": currency }));
    let offer = json!({ "items": [{ "item": long(0) }], "prices": prices });
    let item = manifest("item", 0, &Value::Null, &json!({ "type": "currency" }));
    let sale = json!({ "percentOff": "15", "priority": 1 });
    let dearer = json!({ "patch": { "description": long("more"), "spec": { "prices": prices } } });
    for spec in [&offer, &json!({ "items": offer["items"] })] {
        let offers = many("offer", &Value::Null, spec);
        let mut manifests = [&offers[..], std::slice::from_ref(&item)].concat();
        for alteration in [&sale, &dearer] {
            manifests.push(overriding("offer", &offers, alteration.clone()));
            assert_never_underestimated(&released(&manifests.clone().into()));
        }
    }
    let mut dlc = many("dlc", &Value::Null, &json!({ "type": "mission", "plugin": "p" }));
    dlc.push(overriding("dlc", &dlc, json!({ "patch": { "spec": { "plugin": long("plugin") } } })));
    assert_never_underestimated(&released(&dlc.into()));
}

#[test]
fn limits_that_are_passed_down_are_never_underestimated() {
    let steps = [json!({ "at": "2027-03-01T00:00:00Z", "percent": 12.25 })];
    let targeted = |mut manifest: Value| {
        let rollout = json!({ "percent": 5, "salt": long("salt"), "steps": steps });
        manifest["audience"] = json!({ "rollout": rollout });
        manifest
    };
    let mut offers = many("offer", &Value::Null, &json!({ "items": [{ "item": long(0) }] }));
    offers.push(targeted(manifest("item", 0, &Value::Null, &json!({ "type": "currency" }))));
    assert_never_underestimated(&released(&offers.into()));

    let mut events = many("event", &Value::Null, &json!({}));
    assert_never_underestimated(&released(&events.iter().cloned().map(targeted).collect()));
    let members: Vec<_> = (0..60).map(|number| format!("event/{}", long(number))).collect();
    events.push(targeted(manifest("rotation", 0, &once("UTC"), &json!({ "slots": [members] }))));
    assert_never_underestimated(&released(&events.into()));
}

#[test]
fn the_sample_game_is_never_underestimated() {
    let today = instant("2027-02-18T12:00Z").date_naive();
    let game = sample::RELEASED.iter().fold(empty(), |game, chapter| {
        let put: Vec<Manifest> = chapter.manifests(today).unwrap();
        game.released(&game.catalogue.pin_zones(&Edit { put, ..Edit::default() }, tzdb::rules), 7)
    });
    assert_never_underestimated(&game);
}

#[test]
fn a_large_plain_game_is_overestimated_by_less_than_a_tenth() {
    let at = instant("2027-02-18T12:00Z");
    for languages in [0, 3] {
        let game = released(&sample::large_game(1000, languages).into());
        let real = real_bytes(&game, at, &Viewpoint::default());
        let estimate = checks::most_snapshot_bytes(&game.catalogue, at);
        assert!((real..real + real / 10).contains(&estimate), "{estimate} for {real}");
    }
}
