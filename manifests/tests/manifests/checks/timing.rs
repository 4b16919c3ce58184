//! Windows are where their author thinks, and running ones stay.

use super::*;

#[test]
fn season_overlap_counts_the_pre_season() {
    let first = timed("season/one", "2027-03-01T00:00", "P30D", &json!({}));
    let second =
        |days| timed("season/two", "2027-04-10T00:00", "P30D", &json!({ "preSeasonDays": days }));
    assert_eq!(found("season-overlap", &[first.clone(), second(11)]), ["season/two"]);
    assert_eq!(found("season-overlap", &[first, second(10)]), NONE);
}

#[test]
fn never_occurs_when_a_clock_change_swallows_the_window() {
    let night = |end| {
        let schedule = json!({ "type": "once", "zone": "Europe/Berlin", "start": "2027-03-28T02:30", "end": end });
        [manifest("event/a", json!({ "schedule": schedule }))]
    };
    assert_eq!(found("never-occurs", &night("2027-03-28T03:30")), ["event/a"]);
    assert_eq!(found("never-occurs", &night("2027-03-28T03:31")), NONE);
}

#[test]
fn live_window_cut() {
    let code = "live-window-cut";
    let gala = |start, duration| [timed("event/gala", start, duration, &json!({}))];
    let running = gala("2027-02-01T12:00", "P7D");
    assert_eq!(found_by(code, &running, &gala("2027-02-01T12:00", "P6D"), &[]), ["event/gala"]);
    assert_eq!(found_by(code, &running, &gala("2027-02-02T12:00", "P7D"), &[]), ["event/gala"]);
    assert_eq!(found_by(code, &running, &[], &["event/gala"]), ["event/gala"]);
    assert_eq!(found_by(code, &running, &gala("2027-02-01T12:00", "P8D"), &[]), NONE);
    assert_eq!(found_by(code, &gala("2027-02-01T12:01", "P7D"), &[], &["event/gala"]), NONE);
}

#[test]
fn shortening_a_season_cuts_its_pass_too() {
    let season = |duration| timed("season/one", "2027-01-01T00:00", duration, &json!({}));
    let pass = spec("battlePass/one", &json!({ "season": "one", "tiers": [{ "xp": 1 }] }));
    let cut = found_by("live-window-cut", &[season("P90D"), pass], &[season("P80D")], &[]);
    assert_eq!(cut, ["battlePass/one", "season/one"]);
}

#[test]
fn in_the_past() {
    let morning = |duration| [timed("event/a", "2027-02-01T11:00", duration, &json!({}))];
    assert_eq!(found("in-the-past", &morning("PT60M")), ["event/a"]);
    assert_eq!(found("in-the-past", &morning("PT61M")), NONE);
}

#[test]
fn season_gap() {
    let first = timed("season/one", "2027-03-01T00:00", "P30D", &json!({}));
    let second =
        |days| timed("season/two", "2027-04-10T00:00", "P30D", &json!({ "preSeasonDays": days }));
    assert_eq!(found("season-gap", &[first.clone(), second(9)]), ["season/two"]);
    assert_eq!(found("season-gap", &[first, second(10)]), NONE);
}

#[test]
fn running_dry() {
    let season = |duration| [timed("season/one", "2027-02-01T12:00", duration, &json!({}))];
    assert_eq!(found("running-dry", &season("P29D")), ["season/one"]);
    assert_eq!(found("running-dry", &season("P30D")), NONE);
}

#[test]
fn after_the_end() {
    let season =
        |day| [timed("season/one", "2027-03-01T12:00", "P30D", &json!({ "balancePatchDay": day }))];
    assert_eq!(found("after-the-end", &season(31)), ["season/one"]);
    assert_eq!(found("after-the-end", &season(30)), NONE);
}

#[test]
fn never_occurs_when_a_season_ends_before_what_hangs_on_it() {
    let season = |duration| timed("season/one", "2027-03-01T00:00", duration, &json!({}));
    let finale = manifest(
        "event/finale",
        json!({ "schedule": { "type": "relative", "to": "season/one", "startDay": 80 } }),
    );
    let planned = [season("P90D"), finale];
    assert_eq!(found_by("never-occurs", &planned, &[season("P79D")], &[]), ["event/finale"]);
    assert_eq!(found_by("never-occurs", &planned, &[season("P80D")], &[]), NONE);
}

#[test]
fn clock_change() {
    let nightly = |line: &str, duration: &str| {
        let schedule = json!({ "type": "cron", "zone": "America/New_York", "cron": line, "duration": duration });
        found("clock-change", &[manifest("event/a", json!({ "schedule": schedule }))])
    };
    assert_eq!(nightly("59 2 * * *", "PT1M"), ["event/a"], "starts in the skipped hour");
    assert_eq!(nightly("0 1 * * SUN", "PT1M"), ["event/a"], "starts in the repeated hour");
    assert_eq!(nightly("0 2 * * FRI", "P2D"), ["event/a"], "ends in the skipped hour");
    assert_eq!(nightly("0 3 * * *", "PT1H"), NONE);
    assert_eq!(nightly("0 2 * * FRI", "P1D"), NONE);
    assert_eq!(nightly("0 * * * *", "PT5M"), NONE, "follows real time");
}

#[test]
fn taking_an_available_mode_away_is_a_cut() {
    let code = "live-window-cut";
    let mode = [spec("mode/duel", &json!({}))];
    let scheduled = |start| [amended(&mode[0], "/schedule", once(start, "P1D"))];
    assert_eq!(found_by(code, &mode, &[], &["mode/duel"]), ["mode/duel"]);
    assert_eq!(found_by(code, &mode, &scheduled("2027-02-01T12:01"), &[]), ["mode/duel"]);
    assert_eq!(found_by(code, &mode, &scheduled("2027-02-01T12:00"), &[]), NONE);
    assert_eq!(found_by(code, &[cosmetic("hat")], &[], &["item/hat"]), NONE);
}

#[test]
fn closing_a_modes_gate_or_moving_a_running_event_to_a_narrower_mode_is_a_cut() {
    let code = "live-window-cut";
    let duel = |is_for_cabinets: bool| spec("mode/duel", &json!({ "cabinet": is_for_cabinets }));
    assert_eq!(found_by(code, &[duel(true)], &[duel(false)], &[]), ["mode/duel"]);
    assert_eq!(found_by(code, &[duel(false)], &[duel(true)], &[]), NONE);

    let gala = |mode| timed("event/gala", "2027-02-01T00:00", "P7D", &json!({ "mode": mode }));
    let running_in = |mode| [duel(true), spec("mode/raid", &json!({})), gala(mode)];
    assert_eq!(found_by(code, &running_in("duel"), &[gala("raid")], &[]), ["event/gala"]);
    assert_eq!(found_by(code, &running_in("raid"), &[gala("duel")], &[]), NONE);
}

#[test]
fn narrowing_the_mode_of_a_running_event_is_a_cut_even_before_the_modes_own_window() {
    let duel = |is_for_cabinets: bool| {
        timed("mode/duel", "2027-06-01T00:00", "P7D", &json!({ "cabinet": is_for_cabinets }))
    };
    let gala = timed("event/gala", "2027-02-01T00:00", "P7D", &json!({ "mode": "duel" }));
    let code = "live-window-cut";
    assert_eq!(found_by(code, &[duel(true), gala.clone()], &[duel(false)], &[]), ["event/gala"]);
    assert_eq!(found_by(code, &[duel(false), gala], &[duel(true)], &[]), NONE);
}

#[test]
fn narrowing_a_running_windows_audience_is_a_cut() {
    let gala = timed("event/gala", "2027-02-01T00:00", "P7D", &json!({}));
    let on = |platforms: &[&str]| [amended(&gala, "/audience", json!({ "platforms": platforms }))];
    assert_eq!(
        found_by("live-window-cut", &on(&["pc", "xbox"]), &on(&["pc"]), &[]),
        ["event/gala"]
    );
    assert_eq!(found_by("live-window-cut", &on(&["pc"]), &on(&["pc", "xbox"]), &[]), NONE);
}

#[test]
fn reordering_a_rotation_cuts_the_member_that_is_on_the_air() {
    let schedule = json!({ "type": "cron", "zone": "UTC", "cron": "0 0 * * *", "duration": "P1D", "from": "2027-02-01T00:00" });
    let shop = |slots| {
        manifest("rotation/shop", json!({ "schedule": schedule, "spec": { "slots": slots } }))
    };
    let before = [shop(json!([["item/a"], ["item/b"]])), cosmetic("a"), cosmetic("b")];
    assert_eq!(
        found_by("live-window-cut", &before, &[shop(json!([["item/b"], ["item/a"]]))], &[]),
        ["item/a"]
    );
    assert_eq!(
        found_by("live-window-cut", &before, &[shop(json!([["item/a"], [], ["item/b"]]))], &[]),
        NONE
    );
}

#[test]
fn opens_late() {
    // 2 March 2027 is a Tuesday.
    let weekly = |start, duration| {
        let schedule = json!({ "type": "cron", "zone": "UTC", "cron": "0 17 * * TUE", "duration": duration, "during": "season/one" });
        let challenge = manifest(
            "challenge/a",
            json!({ "schedule": schedule, "spec": { "objective": "Win", "xp": 1 } }),
        );
        [timed("season/one", start, "P60D", &json!({})), challenge]
    };
    assert_eq!(found("opens-late", &weekly("2027-03-01T17:00", "P7D")), ["challenge/a"]);
    assert_eq!(found("opens-late", &weekly("2027-03-01T17:01", "P7D")), NONE);
    assert_eq!(found("opens-late", &weekly("2027-03-01T17:00", "P2D")), NONE);
}
