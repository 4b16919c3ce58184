use chrono::NaiveDateTime;
use manifests::schedule::shifting::WHOLE_DAYS;

use super::*;
use crate::timeline::window;

const FRIDAY: &str = "2027-03-12T10:00";

/// A drag of a window that lasts `hours`. `by` holds the hours that its start and its end move.
fn drag(start: &str, hours: i64, by: [i64; 2]) -> Move {
    let key: Civil = start.parse().unwrap();
    let at = |hours| key.0 + TimeDelta::hours(hours);
    let from = Times { start: key.0, end: Some(at(hours)) };
    Move { key, from, to: Times { start: at(by[0]), end: Some(at(hours + by[1])) } }
}

fn with(schedule: &Value, fields: Value) -> Value {
    let Value::Object(fields) = fields else { panic!() };
    let mut schedule = schedule.clone();
    schedule.as_object_mut().unwrap().extend(fields);
    schedule
}

fn only(schedule: &Value, step: Move) -> Value {
    let Ok(Outcome::Only(edited)) = moved(schedule, step) else { panic!("{schedule}") };
    assert_eq!(read(&edited).unwrap().faults(), []);
    edited
}

fn either(schedule: &Value, step: Move) -> (Value, Result<Value, Refusal>) {
    let Ok(Outcome::Either { one, all }) = moved(schedule, step) else { panic!("{schedule}") };
    for edited in all.iter().chain([&one]) {
        assert_eq!(read(edited).unwrap().faults(), []);
    }
    (one, all)
}

fn weekends() -> Value {
    json!({ "type": "cron", "zone": "America/Los_Angeles", "cron": "0 10 * * FRI", "duration": "P3D" })
}

#[test]
fn a_single_window_keeps_the_way_its_end_was_written() {
    let open = json!({ "type": "once", "zone": "UTC", "start": FRIDAY });
    for (end, expected) in [
        (json!({ "end": "2027-03-14T10:00" }), json!({ "end": "2027-03-16T10:00" })),
        (json!({ "duration": "P2D" }), json!({ "duration": "P3D" })),
        (json!({ "duration": "PT48H" }), json!({ "duration": "PT72H" })),
        (json!({}), json!({})),
    ] {
        let expected = with(&with(&open, expected), json!({ "start": "2027-03-13T10:00" }));
        assert_eq!(only(&with(&open, end), drag(FRIDAY, 48, [24, 48])), expected);
    }
}

#[test]
fn a_month_less_a_day_is_given_in_days() {
    let month = json!({ "type": "once", "zone": "UTC", "start": FRIDAY, "duration": "P1M" });
    assert_eq!(only(&month, drag(FRIDAY, 31 * 24, [0, -24]))["duration"], "P30D");
    assert_eq!(only(&month, drag(FRIDAY, 31 * 24, [0, 24]))["duration"], "P1M1D");
}

#[test]
fn one_window_moves_again_under_its_first_key_and_moving_it_back_leaves_no_trace() {
    let there = drag(FRIDAY, 72, [24, 24]);
    let (once, _) = either(&weekends(), there);
    let (twice, _) = either(&once, Move { from: there.to, ..drag(FRIDAY, 72, [48, 48]) });
    assert_eq!(
        twice["moved"],
        json!([{ "key": FRIDAY, "start": "2027-03-14T10:00", "end": "2027-03-17T10:00" }])
    );
    assert_eq!(either(&once, Move { from: there.to, to: there.from, ..there }).0, weekends());
}

#[test]
fn a_whole_series_takes_its_bounds_and_exceptions_along() {
    let amended = |day: u8, cron: &str| {
        let at = |offset: u8| format!("2027-03-{:02}T10:00", day + offset);
        let moved = json!([{ "key": at(21), "start": at(22), "end": at(23) }]);
        with(
            &weekends(),
            json!({ "cron": cron, "from": at(0), "except": [at(14)], "moved": moved }),
        )
    };
    let (_, all) = either(&amended(5, "0 10 * * FRI"), drag(FRIDAY, 72, [24, 24]));
    assert_eq!(all, Ok(amended(6, "0 10 * * SAT")));
}

#[test]
fn a_skipped_second_friday_becomes_the_second_saturday_of_the_same_month() {
    let monthly = json!({
        "type": "rrule", "zone": "UTC", "start": "2027-01-01T10:00", "rule": "FREQ=MONTHLY;BYDAY=2FR",
        "duration": "PT3H", "except": ["2027-05-14T10:00"],
    });
    let all = either(&monthly, drag(FRIDAY, 3, [24, 25])).1.unwrap();
    assert_eq!((&all["except"][0], &all["duration"]), (&json!("2027-05-08T10:00"), &json!("PT4H")));
}

#[test]
fn yearly_and_lunar_series_move_by_whole_days_only() {
    let winter = json!({ "type": "yearly", "zone": "UTC", "first": "12-01", "last": "02-29" });
    let all = |by| either(&winter, drag("2026-12-01T00:00", 90 * 24, by)).1;
    assert_eq!(all([-24, 0]), Ok(with(&winter, json!({ "first": "11-30" }))));
    assert_eq!(all([48, 48]), Ok(with(&winter, json!({ "first": "12-03", "last": "03-02" }))));
    assert_eq!(all([1, 1]), Err(WHOLE_DAYS.into()));

    let lunar =
        json!({ "type": "lunarNewYear", "zone": "UTC", "calendar": "chinese", "duration": "P7D" });
    let (_, all) = either(&lunar, drag("2027-02-06T00:00", 168, [-48, 0]));
    assert_eq!(all, Ok(with(&lunar, json!({ "offsetDays": -2, "duration": "P9D" }))));
}

#[test]
fn a_relative_window_stays_relative() {
    let within = json!({ "type": "relative", "to": "season/one", "startDay": 3 });
    assert_eq!(only(&within, drag(FRIDAY, 240, [48, 0])), with(&within, json!({ "startDay": 5 })));
    assert_eq!(only(&within, drag(FRIDAY, 240, [0, -24]))["duration"], "P9D");
    let too_early = moved(&within, drag(FRIDAY, 240, [-72, -72])).unwrap_err();
    assert_eq!(too_early.instead, "season/one".parse().ok());

    let after =
        json!({ "type": "relative", "to": "season/one", "afterEnd": "P1D", "duration": "P2D" });
    assert_eq!(
        only(&after, drag(FRIDAY, 48, [6, 6])),
        with(&after, json!({ "afterEnd": "P1DT6H" }))
    );
    assert!(moved(&after, drag(FRIDAY, 48, [-48, -48])).is_err());
}

#[test]
fn an_added_window_moves_or_goes_by_itself() {
    let added = |start, end| with(&weekends(), json!({ "also": [{ "start": start, "end": end }] }));
    let schedule = added("2027-03-10T08:00", "2027-03-10T09:00");
    let step = drag("2027-03-10T08:00", 1, [1, 2]);
    assert_eq!(only(&schedule, step), added("2027-03-10T09:00", "2027-03-10T11:00"));
    assert_eq!(skipped(&schedule, step.key), Ok(weekends()));
}

#[test]
fn skipping_a_moved_window_forgets_the_move() {
    let step = drag(FRIDAY, 72, [24, 24]);
    let skipping = with(&weekends(), json!({ "except": [FRIDAY] }));
    assert_eq!(skipped(&either(&weekends(), step).0, step.key), Ok(skipping));
}

#[test]
fn a_window_that_the_schedule_no_longer_has_is_not_moved() {
    let step = drag("2027-03-11T10:00", 72, [24, 24]);
    let once = json!({ "type": "once", "zone": "UTC", "start": FRIDAY });
    for schedule in [weekends(), once] {
        assert_eq!(moved(&schedule, step), Err(OVERTAKEN.into()));
    }
}

#[test]
fn a_pass_points_to_its_season_and_a_member_to_its_rotation() {
    let pass = json!({ "kind": "battlePass", "id": "p", "name": "P", "spec": { "season": "one", "tiers": [] } });
    let pass = Manifest::deserialize(&pass).unwrap();
    let mut listed = window("battlePass/p", "P", FRIDAY, 1);
    assert_eq!(schedule_of(&pass, &listed).unwrap_err().instead, "season/one".parse().ok());
    listed.rotation = "rotation/r".parse().ok();
    assert_eq!(schedule_of(&pass, &listed).unwrap_err().instead, listed.rotation);
}

/// When each slot of a rotation with this schedule starts, in a season that opens on `FRIDAY`.
fn turns(schedule: &Value) -> Vec<(Option<usize>, NaiveDateTime)> {
    let season = json!({ "type": "once", "zone": "UTC", "start": FRIDAY, "duration": "P91D" });
    let put = [
        json!({ "kind": "season", "id": "one", "name": "One", "schedule": season }),
        json!({ "kind": "rotation", "id": "shop", "name": "Shop", "schedule": schedule, "spec": { "slots": [[], [], []] } }),
    ]
    .map(|written| manifests::read::manifest(&written).unwrap());
    let empty = manifests::Catalogue::default();
    let edit = manifests::Edit { put: put.to_vec(), ..Default::default() };
    let catalogue = empty.edited(&empty.pin_zones(&edit, manifests::time::tzdb::rules));
    let windows = catalogue.windows(&put[1], manifests::time::Span::ALWAYS);
    windows.iter().map(|window| (window.slot, window.extent.start.naive_utc())).collect()
}

#[test]
fn moving_all_of_a_rotation_keeps_each_slot_in_its_week() {
    let shop = json!({
        "type": "cron", "zone": "UTC", "cron": "0 10 * * FRI", "duration": "P7D", "during": "season/one",
        "except": ["2027-03-26T10:00"],
        "moved": [{ "key": "2027-04-09T10:00", "start": "2027-04-10T10:00", "end": "2027-04-11T10:00" }],
        "also": [{ "start": "2027-04-15T20:00", "end": "2027-04-15T22:00" }],
    });
    let before = turns(&shop);
    assert_eq!(before.len(), 13);
    for hours in [-200, -168, -24, -1, 1, 24, 168, 200] {
        let by = TimeDelta::hours(hours);
        let all = either(&shop, drag(FRIDAY, 168, [hours, hours])).1.unwrap();
        let expected: Vec<_> = before.iter().map(|(slot, start)| (*slot, *start + by)).collect();
        assert_eq!(turns(&all), expected, "{hours}");
        let there = Civil(FRIDAY.parse::<Civil>().unwrap().0 + by).to_string();
        assert_eq!(either(&all, drag(&there, 168, [-hours, -hours])).1, Ok(shop.clone()));
    }
}

#[test]
fn a_monthly_rotation_keeps_its_first_month() {
    let monthly = json!({
        "type": "rrule", "zone": "UTC", "start": "2027-05-14T10:00",
        "rule": "FREQ=MONTHLY;BYDAY=2FR;COUNT=3", "duration": "P1D",
    });
    let all = either(&monthly, drag("2027-06-11T10:00", 24, [24, 24])).1.unwrap();
    assert_eq!(turns(&all)[0], (Some(0), "2027-05-08T10:00:00".parse().unwrap()));
}

#[test]
fn an_open_ended_window_moves_and_stays_open_until_it_is_given_an_end() {
    let patch =
        json!({ "type": "relative", "to": "season/one", "startDay": 45, "openEnded": true });
    let mut step = drag(FRIDAY, 48, [24, 24]);
    step.from.end = None;
    let expected =
        json!({ "type": "relative", "to": "season/one", "startDay": 46, "duration": "P2D" });
    assert_eq!(only(&patch, step), expected);
    step.to.end = None;
    assert_eq!(only(&patch, step), with(&patch, json!({ "startDay": 46 })));
}
