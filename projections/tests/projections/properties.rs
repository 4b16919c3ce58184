//! What holds for any schedule in any zone.

use almanac_projections::{Compiled, Environment, Stock, compile};
use chrono::TimeDelta;
use manifests::time::{Civil, Instant, Span, rfc3339, tzdb};
use manifests::{Viewpoint, read};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{instant, released};

/// A quarter of an hour in 2027, most often in a week when clocks change.
fn time() -> impl Strategy<Value = Instant> {
    let day = prop_oneof![0..365_i64, 68..96_i64, 274..314_i64];
    (day, 0..96_i64).prop_map(|(day, quarter)| {
        instant("2027-01-01T00:00Z") + TimeDelta::minutes(day * 1440 + quarter * 15)
    })
}

fn civil() -> impl Strategy<Value = Civil> {
    time().prop_map(|time| Civil(time.naive_utc()))
}

/// Any zone, and often one whose clocks change by half an hour, by two, or at midnight.
fn zone() -> impl Strategy<Value = &'static str> {
    let odd = [
        "local",
        "Australia/Lord_Howe",
        "Antarctica/Troll",
        "America/Santiago",
        "America/Havana",
        "Europe/Dublin",
    ];
    prop_oneof![select(odd.to_vec()), select(tzdb::names().collect::<Vec<_>>())]
}

fn duration() -> impl Strategy<Value = &'static str> {
    select(&["PT30M", "PT1H", "PT25H", "P1D", "P3DT12H", "P1M"][..])
}

fn pattern() -> impl Strategy<Value = Value> {
    let crons = ["0 2,3 * * *", "30 * * * SUN", "0 0 * * *", "15 1 * * SAT,SUN", "0 10 1,31 * *"];
    let rules = [
        "FREQ=DAILY;BYHOUR=0,1,2,3",
        "FREQ=WEEKLY;INTERVAL=2;COUNT=9",
        "FREQ=HOURLY;INTERVAL=7",
        "FREQ=MONTHLY;BYDAY=-1SU",
    ];
    let month_day = || civil().prop_map(|civil| civil.0.format("%m-%d").to_string());
    prop_oneof![
        (select(crons.to_vec()), duration()).prop_map(|(cron, duration)| json!({ "type": "cron", "cron": cron, "duration": duration })),
        (civil(), select(rules.to_vec()), duration()).prop_map(|(start, rule, duration)| json!({ "type": "rrule", "start": start, "rule": rule, "duration": duration })),
        (month_day(), month_day()).prop_map(|(first, last)| json!({ "type": "yearly", "first": first, "last": last })),
        (-60..60, duration()).prop_map(|(days, duration)| json!({ "type": "lunarNewYear", "calendar": "korean", "offsetDays": days, "duration": duration })),
    ]
}

fn schedule() -> impl Strategy<Value = Value> {
    let recurring =
        (pattern(), zone(), any::<bool>()).prop_map(|(mut schedule, zone, is_bounded)| {
            schedule["zone"] = zone.into();
            schedule["during"] = is_bounded.then_some("season/one").into();
            schedule
        });
    let bare = prop_oneof![
        4 => recurring,
        1 => (zone(), civil(), duration()).prop_map(|(zone, start, duration)| json!({ "type": "once", "zone": zone, "start": start, "duration": duration })),
        1 => (1..90, prop::option::of(duration())).prop_map(|(day, duration)| json!({ "type": "relative", "to": "season/one", "startDay": day, "duration": duration })),
    ];
    let phases = prop::array::uniform3(prop::option::weighted(0.3, duration()));
    (bare, phases, prop::collection::vec(civil(), 0..3)).prop_map(|(mut schedule, phases, also)| {
        for (name, length) in ["preview", "endingSoon", "review"].into_iter().zip(phases) {
            schedule[name] = length.into();
        }
        let added =
            |start: Civil| json!({ "start": start, "end": Civil(start.0 + TimeDelta::hours(5)) });
        schedule["also"] = also.into_iter().map(added).collect();
        schedule
    })
}

/// A season, an event that may be under embargo, and a rotation.
fn environment() -> impl Strategy<Value = Environment> {
    let season = (zone().prop_filter("a season needs a zone", |zone| *zone != "local"), civil());
    let manifests = (season, schedule(), prop::option::of(time()), schedule()).prop_map(|((zone, start), event, reveal, mut rotation)| {
        if rotation["during"].is_null() && !["once", "relative"].iter().any(|name| rotation["type"] == *name) {
            rotation["from"] = "2026-12-01T00:00".into();
        }
        let season = json!({ "type": "once", "zone": zone, "start": start, "duration": "P90D" });
        json!([
            { "kind": "season", "id": "one", "name": "One", "schedule": season, "spec": { "preSeasonDays": 10 } },
            { "kind": "event", "id": "a", "name": "A", "schedule": event, "revealAt": reveal.map(rfc3339) },
            { "kind": "event", "id": "member", "name": "Member" },
            { "kind": "rotation", "id": "a", "name": "A", "schedule": rotation, "spec": { "slots": [[], ["event/member"], []] } },
        ])
    });
    let is_readable = |all: &Value| {
        all.as_array().unwrap().iter().all(|manifest| read::manifest(manifest).is_ok())
    };
    manifests.prop_filter("a schedule is refused", is_readable).prop_map(|all| released(&all))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Default::default() })]

    #[test]
    fn windows_come_in_order_and_a_span_in_pieces_equals_it_whole(
        Environment { catalogue, .. } in environment(), mut cuts in prop::collection::vec(time(), 3..6)
    ) {
        cuts.sort();
        cuts.dedup();
        prop_assume!(cuts.len() > 1);
        for manifest in catalogue.manifests() {
            let whole = catalogue.windows(manifest, Span { from: cuts[0], to: cuts[cuts.len() - 1] });
            prop_assert!(whole.is_sorted_by(|a, b| a.extent.start < b.extent.start));
            prop_assert!(whole.iter().all(|window| window.extent.end.is_none_or(|end| window.extent.start < end)));

            let piece = |[from, to]: &[Instant; 2]| catalogue.windows(manifest, Span { from: *from, to: *to });
            let mut pieces: Vec<_> = cuts.array_windows().flat_map(piece).collect();
            pieces.sort_by_key(|window| window.extent.start);
            pieces.dedup();
            prop_assert_eq!(pieces, whole);
        }
    }

    #[test]
    fn a_snapshots_bytes_are_constant_inside_its_span_and_the_next_span_starts_at_its_end(
        environment in environment(), at in time(), part in 1..100_i32
    ) {
        let snapshot = |at| compile(&environment, at, &Viewpoint::default());
        let first = snapshot(at);
        let from = first.valid_from;
        let until = first.valid_until;
        prop_assert!((from..until).contains(&at));
        for inside in [from, from + (until - from) / 100 * part, until - TimeDelta::nanoseconds(1)] {
            prop_assert_eq!(snapshot(inside).to_json(), first.to_json());
            prop_assert_eq!(&first.live_at(inside), &first.live);
        }
        prop_assert_eq!(snapshot(until).valid_from, until);
    }

    #[test]
    fn a_stock_that_takes_over_from_the_last_release_gives_the_bytes_of_a_fresh_one(
        first in environment(), other in environment(), kept in any::<[bool; 4]>(), at in time()
    ) {
        let taken = other.catalogue.refs().zip(kept).filter_map(|(reference, is_kept)| (!is_kept).then_some(reference));
        let edit = first.catalogue.edit_towards(&other.catalogue, taken);
        let second = first.released(&first.catalogue.pin_zones(&edit, tzdb::rules), 9);
        let stock = Stock::new(&second, at, Some(&Stock::new(&first, at, None)));
        let everyone = Viewpoint::default();
        let compiled = Compiled::from_stock(stock.into(), &second, at, &everyone, None);
        prop_assert_eq!(compiled.to_json(), compile(&second, at, &everyone).to_json());
    }

    #[test]
    fn no_snapshot_lists_more_windows_of_a_schedule_than_the_limits_reckon_with(environment in environment(), at in time()) {
        let snapshot = compile(&environment, at, &Viewpoint::default());
        let event = environment.catalogue.get(&"event/a".parse().unwrap()).unwrap();
        let listed = snapshot.windows.iter().filter(|listed| listed.reference == "event/a").count();
        prop_assert!(listed <= event.weight().windows, "{listed} of {:?}", event.weight());
    }
}
