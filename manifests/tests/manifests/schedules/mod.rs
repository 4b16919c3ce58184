use almanac_manifests::schedule::Plan;
use almanac_manifests::time::{Instant, Span, tzdb};
use almanac_manifests::{Window, read};
use serde_json::{Value, json};

use crate::support::days;

mod anchored;
mod rules;
mod words;

#[track_caller]
fn expand(schedule: &Value, span: Span) -> Vec<Window> {
    let schedule = read::schedule(schedule).unwrap();
    let rules = schedule.zone().and_then(|zone| tzdb::rules(zone.name()?));
    Plan::new(&schedule, rules.as_ref(), None).windows(span)
}

fn minute(instant: Instant) -> String {
    instant.format("%Y-%m-%d %H:%M").to_string()
}

/// Each window as `start / end`, in UTC.
#[track_caller]
fn windows(schedule: &Value, from: &str, to: &str) -> Vec<String> {
    let spell = |Window { extent, .. }: Window| {
        format!("{} / {}", minute(extent.start), extent.end.map_or("open".into(), minute))
    };
    expand(schedule, days(from, to)).into_iter().map(spell).collect()
}

/// Each fault as `path: message`.
#[track_caller]
fn refusal(schedule: &Value) -> String {
    let faults = read::schedule(schedule).unwrap_err();
    faults.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

fn once(zone: &str, start: &str, duration: &str) -> Value {
    json!({ "type": "once", "zone": zone, "start": start, "duration": duration })
}

fn cron(zone: &str, line: &str, duration: &str) -> Value {
    json!({ "type": "cron", "zone": zone, "cron": line, "duration": duration })
}

fn rrule(zone: &str, start: &str, rule: &str) -> Value {
    json!({ "type": "rrule", "zone": zone, "start": start, "rule": rule, "duration": "PT1H" })
}

fn lunar(zone: &str, calendar: &str, offset: i32, duration: &str) -> Value {
    json!({ "type": "lunarNewYear", "zone": zone, "calendar": calendar, "offsetDays": offset, "duration": duration })
}

/// Each window's start, in UTC.
#[track_caller]
fn starts(schedule: &Value, from: &str, to: &str) -> Vec<String> {
    expand(schedule, days(from, to)).iter().map(|window| minute(window.extent.start)).collect()
}

fn with(mut schedule: Value, more: &Value) -> Value {
    schedule.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    schedule
}

const LOS_ANGELES: &str = "America/Los_Angeles";

#[test]
fn calendar_days_keep_the_time_of_day_across_a_clock_change_and_hours_do_not() {
    let in_2027 = |schedule| windows(&schedule, "2027-01-01", "2028-01-01");
    let season = "2027-01-12T10:00";
    let weekend = "2027-03-13T10:00";
    assert_eq!(in_2027(once(LOS_ANGELES, season, "P90D")), ["2027-01-12 18:00 / 2027-04-12 17:00"]);
    assert_eq!(
        in_2027(once(LOS_ANGELES, weekend, "PT48H")),
        ["2027-03-13 18:00 / 2027-03-15 18:00"]
    );
}

#[test]
fn a_window_is_over_at_its_end() {
    let february = json!({ "type": "once", "zone": "UTC", "start": "2027-02-01T00:00", "end": "2027-03-01T00:00" });
    assert_eq!(windows(&february, "2027-03-01", "2027-04-01"), [""; 0]);
    assert_eq!(windows(&february, "2027-02-28", "2027-03-01").len(), 1);
}

#[test]
fn a_skipped_start_moves_forward_by_the_gap() {
    assert_eq!(
        windows(&cron("America/New_York", "30 2 * * 0", "PT1H"), "2027-03-08", "2027-03-22"),
        ["2027-03-14 07:30 / 2027-03-14 08:30", "2027-03-21 06:30 / 2027-03-21 07:30"]
    );
    assert_eq!(
        windows(&cron("America/Santiago", "0 0 * * *", "PT1H"), "2027-09-04", "2027-09-07"),
        [
            "2027-09-04 04:00 / 2027-09-04 05:00",
            "2027-09-05 04:00 / 2027-09-05 05:00",
            "2027-09-06 03:00 / 2027-09-06 04:00",
        ]
    );
}

#[test]
fn starts_that_a_clock_change_makes_equal_merge() {
    let twice_nightly = cron("America/New_York", "0 2,3 * * *", "PT30M");
    assert_eq!(
        windows(&twice_nightly, "2027-03-14", "2027-03-15"),
        ["2027-03-14 07:00 / 2027-03-14 07:30"]
    );
}

#[test]
fn a_repeated_start_happens_once_unless_the_cron_is_hourly() {
    let nightly = cron("Europe/Berlin", "30 2 * * *", "PT10M");
    assert_eq!(
        windows(&nightly, "2027-10-31", "2027-11-01"),
        ["2027-10-31 00:30 / 2027-10-31 00:40"]
    );

    let from = crate::support::instant("2027-10-30T22:00Z");
    let hour = chrono::TimeDelta::hours(1);
    let hourly =
        expand(&cron("Europe/Berlin", "0 * * * *", "PT30M"), Span { from, to: from + hour * 25 });
    let expected = (0..25).map(|n| (from + hour * n, Some(from + hour * n + hour / 2)));
    assert!(hourly.iter().map(|window| (window.extent.start, window.extent.end)).eq(expected));
}

#[test]
fn weekdays_are_crontabs() {
    let first_week = |line: &str| windows(&cron("UTC", line, "P1D"), "2027-01-01", "2027-01-08");
    for sunday in ["0 0 * * 0", "0 0 * * 7", "0 0 * * sun"] {
        assert_eq!(first_week(sunday), ["2027-01-03 00:00 / 2027-01-04 00:00"]);
    }
    assert_eq!(first_week("0 0 * * 1"), ["2027-01-04 00:00 / 2027-01-05 00:00"]);
    assert_eq!(
        windows(&cron("UTC", "0 12 * * 5-7", "PT1H"), "2027-01-01", "2027-01-08"),
        [1, 2, 3].map(|day| format!("2027-01-0{day} 12:00 / 2027-01-0{day} 13:00"))
    );
}

#[test]
fn a_window_that_began_before_the_span_is_listed() {
    let monthly = cron("Asia/Tokyo", "0 0 1 * *", "P1M");
    assert_eq!(
        windows(&monthly, "2027-03-15", "2027-03-16"),
        ["2027-02-28 15:00 / 2027-03-31 15:00"]
    );
}

#[test]
fn from_is_included_and_until_and_except_are_not() {
    let bounds = json!({ "from": "2027-03-12T18:00", "until": "2027-04-09T18:00", "except": ["2027-03-19T18:00"] });
    assert_eq!(
        windows(
            &with(cron("Europe/Berlin", "0 18 * * FRI", "P2D"), &bounds),
            "2027-03-01",
            "2027-05-01"
        ),
        [
            "2027-03-12 17:00 / 2027-03-14 17:00",
            "2027-03-26 17:00 / 2027-03-28 16:00",
            "2027-04-02 16:00 / 2027-04-04 16:00",
        ]
    );
}

#[test]
fn a_moved_window_keeps_its_key_and_an_added_one_has_its_own() {
    let amended = json!({
        "moved": [{ "key": "2027-01-01T18:00", "start": "2027-02-02T20:00", "end": "2027-02-02T22:00" }],
        "also": [{ "start": "2027-02-03T09:00", "end": "2027-02-03T10:00" }],
    });
    let schedule = with(cron("UTC", "0 18 1 * *", "PT1H"), &amended);
    let windows = expand(&schedule, days("2027-01-01", "2027-03-01"));
    let keys: Vec<_> = windows
        .iter()
        .map(|window| format!("{} at {}", window.key, minute(window.extent.start)))
        .collect();
    assert_eq!(
        keys,
        [
            "2027-02-01T18:00 at 2027-02-01 18:00",
            "2027-01-01T18:00 at 2027-02-02 20:00",
            "2027-02-03T09:00 at 2027-02-03 09:00",
        ]
    );
}

#[test]
fn december_to_february_is_one_window_in_leap_and_common_years() {
    let winter =
        json!({ "type": "yearly", "zone": LOS_ANGELES, "first": "12-01", "last": "02-29" });
    assert_eq!(
        windows(&winter, "2027-06-01", "2028-06-01"),
        ["2027-12-01 08:00 / 2028-03-01 08:00"]
    );
    assert_eq!(
        windows(&winter, "2027-01-15", "2027-01-16"),
        ["2026-12-01 08:00 / 2027-03-01 08:00"]
    );
    let leap_day = json!({ "type": "yearly", "zone": "UTC", "first": "02-29", "last": "02-29" });
    assert_eq!(
        windows(&leap_day, "2027-01-01", "2030-01-01"),
        ["2028-02-29 00:00 / 2028-03-01 00:00"]
    );
}

#[test]
fn a_local_window_spans_the_world() {
    let afternoon = json!({ "type": "once", "zone": "local", "start": "2027-01-16T14:00", "end": "2027-01-16T17:00" });
    assert_eq!(
        windows(&afternoon, "2027-01-01", "2027-02-01"),
        ["2027-01-16 00:00 / 2027-01-17 05:00"]
    );
}

#[test]
fn vancouver_stays_on_utc_minus_7_in_winter() {
    let morning = once("America/Vancouver", "2027-01-15T10:00", "PT1H");
    assert_eq!(
        windows(&morning, "2027-01-01", "2027-02-01"),
        ["2027-01-15 17:00 / 2027-01-15 18:00"]
    );
}

#[test]
fn phases_surround_a_window_and_keep_it_listed() {
    let phases = json!({ "preview": "P7D", "endingSoon": "PT12H", "review": "P3D" });
    let schedule = with(once(LOS_ANGELES, "2027-03-15T10:00", "P2D"), &phases);
    let [window] = &expand(&schedule, days("2027-03-08", "2027-03-09"))[..] else { panic!() };
    let expected = json!([
        { "name": "preview", "start": "2027-03-08T18:00:00Z", "end": "2027-03-15T17:00:00Z" },
        { "name": "endingSoon", "start": "2027-03-17T05:00:00Z", "end": "2027-03-17T17:00:00Z" },
        { "name": "review", "start": "2027-03-17T17:00:00Z", "end": "2027-03-20T17:00:00Z" },
    ]);
    assert_eq!(json!(window.phases), expected);
    assert_eq!(windows(&schedule, "2027-03-20", "2027-03-21").len(), 1);
    assert_eq!(windows(&schedule, "2027-03-21", "2027-03-22").len(), 0);
}

#[test]
fn lunar_new_year_follows_its_calendar() {
    assert_eq!(
        windows(&lunar("Asia/Shanghai", "chinese", -1, "P7D"), "2027-01-01", "2031-01-01"),
        [
            "2027-02-04 16:00 / 2027-02-11 16:00",
            "2028-01-24 16:00 / 2028-01-31 16:00",
            "2029-02-11 16:00 / 2029-02-18 16:00",
            "2030-02-01 16:00 / 2030-02-08 16:00"
        ]
    );
    assert_eq!(
        windows(&lunar("Asia/Seoul", "korean", 0, "P1D"), "2027-01-01", "2029-01-01"),
        ["2027-02-06 15:00 / 2027-02-07 15:00", "2028-01-26 15:00 / 2028-01-27 15:00"]
    );
    assert_eq!(
        starts(&lunar("UTC", "chinese", -40, "P1D"), "2026-12-01", "2027-01-01"),
        ["2026-12-28 00:00"]
    );
}

#[test]
fn an_unusable_schedule_is_refused_with_its_cause() {
    let daily = || cron("UTC", "0 9 * * *", "PT1H");
    let backwards = json!({ "type": "once", "zone": "UTC", "start": "2027-02-02T00:00", "end": "2027-02-01T00:00" });
    for (schedule, cause) in [
        (cron("UTC", "0 0 1-7 3 5", "P1D"), "use an rrule schedule"),
        (cron("UTC", "0 0 30 2 *", "P1D"), "this schedule never occurs"),
        (cron("UTC", "* * * * *", "PT1M"), "more than 5000 windows"),
        (cron("UTC", "0 * * * *", "P1Y"), "more than 5000 windows"),
        (cron("UTC", "0 9 * * *", "PT0S"), "/duration: a window must last"),
        (rrule("UTC", "2027-01-01T00:00", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"), "never occurs"),
        (rrule("UTC", "2027-01-01T00:00", "FREQ=DAILY;UNTIL=20261231"), "never occurs"),
        (rrule("UTC", "2027-01-01T00:00", "FREQ=MINUTELY"), "more than 5000 windows"),
        (rrule("UTC", "2027-01-01T00:00", "FREQ=SECONDLY"), "expected FREQ to be MINUTELY"),
        (rrule("UTC", "2027-01-01T00:00", "FREQ=DAILY;COUNT=2;UNTIL=20280101"), "COUNT or UNTIL"),
        (rrule("UTC", "2027-01-01T00:00", "FREQ=DAILY;EVERY=2"), "\"EVERY\" is unknown"),
        (json!({ "type": "relative", "to": "season/a" }), "give startDay or afterEnd"),
        (json!({ "type": "relative", "to": "season/a", "afterEnd": "P1D" }), "needs a duration"),
        (with(daily(), &json!({ "during": "season/a", "from": "2027-01-01T00:00" })), "not both"),
        (
            json!({ "type": "once", "zone": "UTC", "start": "2027-01-01T00:00", "review": "P1D" }),
            "a window that ends",
        ),
        (backwards, "/end: the end, 2027-02-01T00:00, must come after the start"),
        (
            once("Pacific Time", "2027-02-02T00:00", "P1D"),
            "/zone: \"Pacific Time\" is not an IANA zone",
        ),
        (once("europe/berlin", "2027-02-02T00:00", "P1D"), "did you mean \"Europe/Berlin\"?"),
        (with(daily(), &json!({ "except": ["2027-01-01T10:00"] })), "/except/0: no window"),
        (with(daily(), &json!({ "start": "2027-01-01T10:00" })), "/start: unknown field"),
        (with(daily(), &json!({ "type": "corn" })), "did you mean \"cron\"?"),
    ] {
        assert!(refusal(&schedule).contains(cause), "{}", refusal(&schedule));
    }
}

#[test]
fn a_dense_schedule_is_allowed_within_the_limit() {
    let one_day = json!({ "from": "2027-01-01T00:00", "until": "2027-01-02T00:00" });
    let minutely = with(cron("UTC", "* * * * *", "PT30S"), &one_day);
    assert_eq!(windows(&minutely, "2026-01-01", "2028-01-01").len(), 1440);
    assert!(read::schedule(&cron("UTC", "*/15 * * * *", "PT5M")).is_ok());
}
