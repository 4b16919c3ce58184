//! Secrets stay secret until their reveal.

use super::*;

const LEAK: &str = "embargo-leak";
const REVEAL: &str = "2027-03-01T00:00:00Z";
const JUST_BEFORE: &str = "2027-02-28T23:59:59Z";

fn revealed(manifest: &Manifest, at: &str) -> Manifest {
    amended(manifest, "/revealAt", at)
}

#[test]
fn nothing_is_revealed_before_what_it_names() {
    let theme = spec("theme/a", &json!({ "items": ["hat"] }));
    let hat = revealed(&cosmetic("hat"), REVEAL);
    assert_eq!(found(LEAK, &[theme.clone(), hat.clone()]), ["theme/a"]);
    assert_eq!(found(LEAK, &[revealed(&theme, JUST_BEFORE), hat.clone()]), ["theme/a"]);
    assert_eq!(found(LEAK, &[revealed(&theme, REVEAL), hat.clone()]), NONE);
    assert_eq!(found(LEAK, &[theme, revealed(&hat, "2027-02-01T12:00:00Z")]), NONE, "it is out");
}

#[test]
fn a_schedule_names_what_it_hangs_on() {
    let season = revealed(&timed("season/two", "2027-04-01T00:00", "P90D", &json!({})), REVEAL);
    let event = manifest(
        "event/a",
        json!({ "schedule": { "type": "relative", "to": "season/two", "startDay": 1 } }),
    );
    assert_eq!(found(LEAK, &[season.clone(), event.clone()]), ["event/a"]);
    assert_eq!(found(LEAK, &[season, revealed(&event, REVEAL)]), NONE);
}

#[test]
fn a_tie_ins_item_is_not_revealed_before_the_tie_in() {
    let tie_in =
        spec("tieIn/a", &json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T" }));
    let pair = |item| [revealed(&tie_in, REVEAL), revealed(&cosmetic("hat"), item)];
    assert_eq!(found(LEAK, &pair(JUST_BEFORE)), ["item/hat"]);
    assert_eq!(found(LEAK, &pair(REVEAL)), NONE);
}

#[test]
fn no_window_starts_before_its_reveal() {
    let starting = |start| [revealed(&timed("event/a", start, "PT1S", &json!({})), REVEAL)];
    assert_eq!(found(LEAK, &starting("2027-02-28T23:59")), ["event/a"]);
    assert_eq!(found(LEAK, &starting("2027-03-01T00:00")), NONE);

    // The reveal is on a Monday.
    let fridays = |duration| {
        let schedule =
            json!({ "type": "cron", "zone": "UTC", "cron": "0 0 * * FRI", "duration": duration });
        [revealed(&manifest("event/a", json!({ "schedule": schedule })), REVEAL)]
    };
    assert_eq!(found(LEAK, &fridays("P3DT1S")), ["event/a"]);
    assert_eq!(found(LEAK, &fridays("P3D")), NONE);
}

#[test]
fn late_reveal() {
    let starting = |start| [revealed(&timed("event/a", start, "P1D", &json!({})), REVEAL)];
    assert_eq!(found("late-reveal", &starting("2027-03-01T23:59")), ["event/a"]);
    assert_eq!(found("late-reveal", &starting("2027-03-02T00:00")), NONE);
}
