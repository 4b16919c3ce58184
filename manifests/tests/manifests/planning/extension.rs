//! What an extension does to series, and what its preview says.

use almanac_manifests::planning::Retiming;
use chrono::TimeDelta;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The season's end before the extension, a Thursday.
const OLD_END: &str = "2027-04-01T00:00";

fn scheduled(reference: &str, schedule: &Value) -> Manifest {
    manifest(reference, json!({ "schedule": schedule }))
}

fn next() -> Manifest {
    let schedule =
        json!({ "type": "relative", "to": "season/s-09", "afterEnd": "P0D", "duration": "P91D" });
    scheduled("season/s-10", &schedule)
}

fn weekly(day: &str, duration: &str, more: &Value) -> Value {
    let mut schedule = json!({ "type": "cron", "zone": "UTC", "cron": format!("0 0 * * {day}"), "duration": duration });
    schedule.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    schedule
}

/// The catalogue after an extension. `tick` says which suggestions are chosen, by their index in
/// the catalogue.
fn extended(before: &Catalogue, days: u16, tick: impl Fn(usize) -> bool) -> Catalogue {
    let choices = before.refs().enumerate().map(|(n, source)| (source.clone(), tick(n))).collect();
    let plan = planning::extension(before, season(before), days, &choices).unwrap();
    before.edited(&planning::chosen_edit(&plan))
}

fn preview<'a>(before: &'a Catalogue, after: &Catalogue) -> Vec<Retiming<'a>> {
    planning::retimings(before, after, instant(&format!("{OLD_END}Z")))
}

#[test]
fn only_what_moves_is_listed() {
    let placed = |more: Value| {
        let mut schedule = json!({ "type": "relative", "to": "season/s-09", "startDay": 45 });
        schedule.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        schedule
    };
    let before = live_year(&[
        scheduled("event/party", &placed(json!({ "duration": "P3D" }))),
        scheduled("event/push", &placed(json!({}))),
    ]);
    let moves = preview(&before, &extended(&before, 7, |_| true));
    let mut names: Vec<_> = moves.iter().map(|moved| moved.manifest.name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["Frost Pass", "Season 9: Frost", "finale", "push", "shop", "weekly"]);
    let added = moves[5].windows.iter().map(|window| (window.before, window.after.unwrap().start));
    assert_eq!(added.collect::<Vec<_>>(), [(None, instant("2027-04-02T00:00Z"))]);
}

#[test]
fn a_series_after_the_season_takes_its_skipped_and_moved_windows_along() {
    let mut exceptions = json!({
        "except": ["2027-04-15T00:00"],
        "moved": [{ "key": OLD_END, "start": "2027-04-02T12:00", "end": "2027-04-03T12:00" }],
    });
    let mut dated = exceptions.clone();
    dated["from"] = OLD_END.into();
    dated["until"] = "2027-06-01T00:00".into();
    exceptions["during"] = "season/s-10".into();
    let before = live_year(&[
        next(),
        scheduled("event/dated", &weekly("THU", "P1D", &dated)),
        scheduled("event/unbroken", &weekly("THU", "P7D", &exceptions)),
        scheduled("event/thursdays", &weekly("THU", "P1D", &exceptions)),
    ]);
    for days in [1, 3, 7, 10, 30] {
        let after = extended(&before, days, |_| true);
        let by = TimeDelta::days(days.into());
        for series in ["event/dated", "event/unbroken"] {
            let expected: Vec<_> =
                extents(&before, series).iter().map(|old| old.start + by).collect();
            let starts: Vec<_> = extents(&after, series).iter().map(|new| new.start).collect();
            assert_eq!(starts, expected, "{series} by {days}");
        }
        // This one keeps its Thursdays, and its moved window its Friday noon.
        let thursdays = extents(&after, "event/thursdays");
        let moved =
            thursdays.iter().filter(|window| window.start.format("%a %H").to_string() == "Fri 12");
        assert_eq!(moved.count(), 1, "by {days}");
    }
}

#[test]
fn a_series_that_stops_with_the_season_goes_on_however_its_end_is_written() {
    let rule = |end: &str| json!({ "type": "rrule", "zone": "UTC", "start": "2027-01-01T00:00", "rule": format!("FREQ=WEEKLY;{end}"), "duration": "P1D" });
    let until = |until| {
        weekly(
            "FRI",
            "P1D",
            &json!({ "from": "2027-01-01T00:00", "until": until, "except": ["2027-02-05T00:00"] }),
        )
    };
    for (schedule, more) in [
        (until(OLD_END), 2),
        (until("2027-03-27T00:00"), 2),
        (rule("COUNT=13"), 2),
        (rule("UNTIL=20270331"), 2),
        (until("2027-03-20T00:00"), 0),
        (rule("COUNT=20"), 0),
    ] {
        let before = live_year(&[scheduled("event/fridays", &schedule)]);
        let [old, new] = [&before, &extended(&before, 14, |_| true)]
            .map(|catalogue| extents(catalogue, "event/fridays"));
        assert_eq!((&new[..old.len()], new.len() - old.len()), (&old[..], more), "{schedule}");
    }
}

#[test]
fn a_series_with_no_end_is_listed_in_part_and_says_so() {
    let before =
        live_year(&[scheduled("event/ever", &weekly("THU", "P1D", &json!({ "from": OLD_END })))]);
    let moves = preview(&before, &extended(&before, 3, |_| true));
    let ever = moves.iter().find(|moved| moved.manifest.name == "ever").unwrap();
    assert!(ever.is_partial && ever.windows.len() > 100);
    for window in &ever.windows {
        assert_eq!(window.after.unwrap().start - window.before.unwrap().start, TimeDelta::days(3));
    }
}

/// A schedule of any sort, in either season or near the day that parts them.
fn any_schedule() -> impl Strategy<Value = Value> {
    let numbers = (0..5, 0..2_usize, -30..30_i64, 1..9_i64, 0..3_usize, 0..4);
    numbers.prop_map(|(sort, season, offset, length, zone, exceptions)| {
        let day = |days: i64| instant(&format!("{OLD_END}Z")) + TimeDelta::days(offset + days);
        let at = |days: i64| day(days).format("%FT%R").to_string();
        let season = ["season/s-09", "season/s-10"][season];
        let duration = format!("P{length}D");
        let weekday = day(0).format("%a").to_string().to_uppercase();
        let mut schedule = match sort {
            0 => return json!({ "type": "relative", "to": season, "startDay": 50 + offset, "duration": duration }),
            1 => once(&at(0), &duration),
            2 => weekly(&weekday, &duration, &json!({ "during": season })),
            3 => weekly(&weekday, &duration, &json!({ "from": at(0), "until": at(29) })),
            _ => json!({ "type": "rrule", "start": at(0), "rule": "FREQ=WEEKLY;COUNT=5", "duration": duration }),
        };
        schedule["zone"] = ["UTC", "America/Los_Angeles", "local"][zone].into();
        if sort > 1 && exceptions & 1 == 1 {
            schedule["except"] = json!([at(7)]);
        }
        if sort > 1 && exceptions & 2 == 2 {
            schedule["moved"] = json!([{ "key": at(14), "start": at(15), "end": at(17) }]);
        }
        schedule
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default() })]

    /// Applying the preview to the old windows gives the new ones, for every manifest.
    #[test]
    fn the_preview_is_the_real_difference(
        schedules in prop::collection::vec(any_schedule(), 1..6),
        days in 1..40_u16,
        ticks in any::<u32>(),
    ) {
        let mut more = vec![next()];
        for (n, schedule) in schedules.iter().enumerate() {
            more.push(scheduled(&format!("event/e{n}"), schedule));
        }
        let slots = json!({ "slots": [["offer/always"], [], ["offer/weekly"]] });
        more.push(manifest("rotation/more", json!({ "schedule": schedules[0], "spec": slots })));
        let before = live_year(&more);
        let after = extended(&before, days, |n| ticks >> n & 1 == 1);
        let moves = preview(&before, &after);
        for reference in before.refs() {
            let mut expected = extents(&before, &reference.to_string());
            for moved in moves.iter().filter(|moved| moved.manifest.reference == *reference) {
                prop_assert!(!moved.is_partial && !moved.windows.is_empty());
                for window in &moved.windows {
                    prop_assert_ne!(window.before, window.after);
                    if let Some(old) = window.before {
                        expected.remove(expected.iter().position(|window| *window == old).unwrap());
                    }
                }
                expected.extend(moved.windows.iter().filter_map(|window| window.after));
            }
            let mut real = extents(&after, &reference.to_string());
            for windows in [&mut expected, &mut real] {
                windows.sort_by_key(|window| (window.start, window.end));
            }
            prop_assert_eq!(expected, real, "{}", reference);
        }
    }
}
