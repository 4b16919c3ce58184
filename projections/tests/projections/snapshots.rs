use almanac_projections::{Environment, compile};
use manifests::Viewpoint;
use manifests::snapshot::Snapshot;
use manifests::time::rfc3339;
use serde_json::{Value, json};

use crate::support::{empty, instant, released};

fn at(environment: &Environment, time: &str) -> Snapshot {
    compile(environment, instant(time), &Viewpoint::default())
}

fn span(snapshot: &Snapshot) -> [String; 2] {
    [snapshot.valid_from, snapshot.valid_until].map(rfc3339)
}

fn event(id: &str, start: &str, end: &str) -> Value {
    let schedule = json!({ "type": "once", "zone": "UTC", "start": start, "end": end });
    json!({ "kind": "event", "id": id, "name": id, "schedule": schedule })
}

fn season_with_pass() -> Environment {
    released(&json!([
        {
            "kind": "season", "id": "one", "name": "One",
            "schedule": { "type": "once", "zone": "America/Los_Angeles", "start": "2027-01-12T10:00", "duration": "P90D" },
            "spec": { "preSeasonDays": 10, "balancePatchDay": 45 },
        },
        { "kind": "battlePass", "id": "one", "name": "Pass", "spec": { "season": "one", "tiers": [{ "xp": 1 }] } },
    ]))
}

#[test]
fn before_any_release_the_snapshot_is_release_0_and_empty() {
    assert_eq!(
        at(&empty(), "2027-02-25T18:00Z").to_json(),
        concat!(
            r#"{"audience":{},"environment":"prod","epoch":0,"format":1,"game":"orbit","#,
            r#""horizon":"2027-04-01T00:00:00Z","#,
            r#""live":{"active":[],"conditional":[],"season":null,"theme":null},"#,
            r#""logPosition":0,"manifests":{},"release":0,"stopped":[],"#,
            r#""validFrom":"2027-02-25T00:00:00Z","validUntil":"2027-02-26T00:00:00Z","windows":[]}"#,
        )
    );
}

#[test]
fn a_seasons_days_turn_at_its_civil_start_time() {
    let environment = season_with_pass();
    let season = |time: &str| json!(at(&environment, time).live.season);
    let day = |phase, day, patch| json!({ "id": "one", "phase": phase, "day": day, "balancePatchDay": patch });
    assert_eq!(season("2027-01-02T17:59:59Z"), Value::Null);
    assert_eq!(season("2027-01-02T18:00Z"), day("preSeason", 1, false));
    assert_eq!(season("2027-01-12T17:59:59Z"), day("preSeason", 10, false));
    assert_eq!(season("2027-01-12T18:00Z"), day("active", 1, false));
    assert_eq!(season("2027-02-25T17:59:59Z"), day("active", 44, false));
    assert_eq!(season("2027-02-25T18:00Z"), day("active", 45, true));
    assert_eq!(season("2027-04-11T16:59:59Z"), day("active", 89, false));
    assert_eq!(season("2027-04-11T17:00Z"), day("active", 90, false));
    assert_eq!(season("2027-04-12T17:00Z"), Value::Null);
}

#[test]
fn a_pass_runs_with_its_season_but_not_its_pre_season() {
    let active = |time| json!(at(&season_with_pass(), time).live.active);
    assert_eq!(active("2027-01-12T17:59Z"), json!([]));
    assert_eq!(active("2027-01-12T18:00Z"), json!(["battlePass/one", "season/one"]));
}

#[test]
fn a_windows_start_ends_the_span_before_it() {
    let environment = released(&json!([event("a", "2027-02-25T18:00", "2027-03-05T00:00")]));
    let before = at(&environment, "2027-02-25T17:59:59Z");
    let after = at(&environment, "2027-02-25T18:00Z");
    assert_eq!(span(&before), ["2027-02-25T00:00:00Z", "2027-02-25T18:00:00Z"]);
    assert_eq!(span(&after), ["2027-02-25T18:00:00Z", "2027-02-26T00:00:00Z"]);
    assert!(before.live.active.is_empty() && after.live.active.contains("event/a"));
}

#[test]
fn at_a_shared_boundary_one_window_is_over_and_the_other_is_new() {
    let daily = json!({ "type": "cron", "zone": "UTC", "cron": "0 0 * * *", "duration": "P1D" });
    let environment = released(&json!([
        event("a", "2027-02-01T00:00", "2027-03-01T00:00"),
        { "kind": "event", "id": "b", "name": "b", "schedule": daily },
    ]));
    let snapshot = at(&environment, "2027-03-01T00:00Z");
    assert_eq!(json!(snapshot.live.active), json!(["event/b"]));
    assert_eq!(snapshot.windows[0].window.key.to_string(), "2027-03-01T00:00");
    assert_eq!(span(&snapshot), ["2027-03-01T00:00:00Z", "2027-03-02T00:00:00Z"]);
    assert_eq!((snapshot.windows.len(), snapshot.manifests.len()), (35, 1));
}

#[test]
fn the_live_theme_has_the_highest_priority_and_a_window_has_a_seed() {
    let theme = |id, first, last, priority| {
        let schedule = json!({ "type": "yearly", "zone": "America/Los_Angeles", "first": first, "last": last });
        json!({ "kind": "theme", "id": id, "name": id, "schedule": schedule, "spec": { "priority": priority } })
    };
    let environment = released(&json!([
        theme("winter-operation", "12-01", "02-29", 0),
        theme("lights", "12-20", "12-26", 1)
    ]));
    assert_eq!(at(&environment, "2026-12-25T00:00Z").live.theme.unwrap(), "lights");
    let february = at(&environment, "2027-02-25T18:00Z");
    assert_eq!(february.live.theme.unwrap(), "winter-operation");
    // printf 'theme/winter-operation@2026-12-01T00:00' | sha256sum, less the top bit.
    assert_eq!(february.windows[0].seed, 541_998_750);
}

#[test]
fn a_manifest_beyond_the_horizon_is_delivered_only_if_something_nearer_refers_to_it() {
    let mut hat = event("hat", "2028-01-01T00:00", "2028-02-01T00:00");
    hat["kind"] = "item".into();
    hat["spec"] = json!({ "type": "cosmetic" });
    let mut gala = event("gala", "2027-04-01T00:00", "2027-04-02T00:00");
    gala["spec"] = json!({ "rewards": [{ "item": "hat" }] });
    let environment = released(&json!([hat, gala]));
    assert!(at(&environment, "2027-02-25T23:59Z").manifests.is_empty());
    assert!(at(&environment, "2027-02-26T00:00Z").manifests.keys().eq(["event/gala", "item/hat"]));
}
