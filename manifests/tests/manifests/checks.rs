//! Each check has a case that trips it and one that narrowly does not.

use almanac_manifests::{Manifest, checks};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, instant, manifest, once};

const NOW: &str = "2027-02-01T12:00Z";

/// The refs that get a finding with `code` when `put` and `remove` are applied to `before`.
fn found_by(code: &str, before: &[Manifest], put: &[Manifest], remove: &[&str]) -> Vec<String> {
    let before = catalogue(before);
    let findings = checks::findings(&before, &edit(&before, put, remove), instant(NOW));
    let matching = findings.into_iter().filter(|finding| finding.code == code);
    matching.map(|finding| finding.reference.unwrap().to_string()).collect()
}

/// The same, for a first change.
fn found(code: &str, put: &[Manifest]) -> Vec<String> {
    found_by(code, &[], put, &[])
}

const NONE: [&str; 0] = [];

fn spec(reference: &str, spec: &Value) -> Manifest {
    manifest(reference, json!({ "spec": spec }))
}

fn timed(reference: &str, start: &str, duration: &str, spec: &Value) -> Manifest {
    manifest(reference, json!({ "schedule": once(start, duration), "spec": spec }))
}

fn cosmetic(id: &str) -> Manifest {
    spec(&format!("item/{id}"), &json!({ "type": "cosmetic" }))
}

#[test]
fn missing_reference() {
    let code = "missing-reference";
    let theme = spec("theme/winter", &json!({ "items": ["hat"] }));
    let both = [theme.clone(), cosmetic("hat")];
    assert_eq!(found(code, &[theme, cosmetic("Hat")]), ["theme/winter"]);
    assert_eq!(found(code, &both), NONE);
    assert_eq!(found_by(code, &both, &[], &["item/hat"]), ["theme/winter"]);
    assert_eq!(found_by(code, &both, &[], &["item/hat", "theme/winter"]), NONE);
    assert_eq!(found_by(code, &both, &[], &["item/cap"]), ["item/cap"]);
}

#[test]
fn an_old_fault_counts_only_against_a_change_that_touches_it() {
    let broken = [spec("theme/winter", &json!({ "items": ["hat"] }))];
    assert_eq!(found_by("missing-reference", &broken, &[cosmetic("cap")], &[]), NONE);
    assert_eq!(found_by("missing-reference", &broken, &broken, &[]), ["theme/winter"]);
}

#[test]
fn id_clash() {
    assert_eq!(found_by("id-clash", &[cosmetic("hat")], &[cosmetic("HAT")], &[]), ["item/hat"]);
    assert_eq!(found_by("id-clash", &[cosmetic("hat")], &[cosmetic("HAT")], &["item/hat"]), NONE);
}

#[test]
fn season_overlap_counts_the_pre_season() {
    let first = timed("season/one", "2027-03-01T00:00", "P30D", &json!({}));
    let second =
        |days| timed("season/two", "2027-04-10T00:00", "P30D", &json!({ "preSeasonDays": days }));
    assert_eq!(found("season-overlap", &[first.clone(), second(11)]), ["season/two"]);
    assert_eq!(found("season-overlap", &[first, second(10)]), NONE);
}

#[test]
fn cosmetic_affects_gameplay() {
    let item = |kind| [spec("item/hat", &json!({ "type": kind, "gameplayStatsAffected": true }))];
    assert_eq!(found("cosmetic-affects-gameplay", &item("cosmetic")), ["item/hat"]);
    assert_eq!(found("cosmetic-affects-gameplay", &item("boost")), NONE);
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
