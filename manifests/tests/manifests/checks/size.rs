//! How large a catalogue may grow. `projections/tests` compares the estimate with real snapshots.

use almanac_manifests::json::Tally;
use almanac_manifests::{Budget, limits, read, sample};

use super::*;

fn codes(findings: Vec<Finding>) -> Vec<String> {
    findings.into_iter().map(|finding| finding.code).collect()
}

/// Events that each list at most 38 days of 96 windows, in the middle of `year`.
fn dense(year: usize, count: usize) -> Vec<Manifest> {
    let schedule = json!({
        "type": "cron", "zone": "UTC", "cron": "*/15 * * * *", "duration": "PT5M",
        "from": format!("{year}-03-01T00:00"), "until": format!("{year}-09-01T00:00"),
    });
    let event =
        |number| manifest(&format!("event/{year}-{number}"), json!({ "schedule": schedule }));
    (0..count).map(event).collect()
}

#[test]
fn snapshot_too_large_counts_only_what_is_listed_together() {
    let found = |before: &[Manifest], put: &[Manifest]| codes(all_found_by(before, put, &[]));
    assert_eq!(found(&dense(2090, 13), &dense(2090, 14)[13..]), ["snapshot-too-large"]);
    assert_eq!(found(&dense(2089, 13), &dense(2090, 13)), NONE);
    assert_eq!(all_found_by(&dense(2090, 16), &[], &["event/2090-0"]), [], "it may always shrink");
}

#[test]
fn moving_windows_into_a_crowded_year_is_growth() {
    let published = [dense(2089, 1), dense(2090, 13), dense(2091, 1)].concat();
    for outsider in [&published[0], &published[14]] {
        let moved = amended(outsider, "/schedule", published[1].json()["schedule"].clone());
        assert_eq!(codes(all_found_by(&published, &[moved], &[])), ["snapshot-too-large"]);
    }
    let sparse = amended(&dense(2090, 14)[13], "/schedule/cron", "0 0 * * *");
    let published = [dense(2090, 13), vec![sparse]].concat();
    assert_eq!(
        codes(all_found_by(&published, &dense(2090, 14)[13..], &[])),
        ["snapshot-too-large"]
    );
}

#[test]
fn growing_past_four_fifths_of_the_windows_gets_a_warning_that_stands() {
    let events = dense(2090, 11);
    let standing = |events| codes(checks::standing(&catalogue(events), instant(NOW)));
    assert_eq!(all_found_by(&events[..9], &events[9..10], &[]), []);
    assert_eq!(standing(&events[..10]), NONE);
    assert_eq!(codes(all_found_by(&events[..10], &events[10..], &[])), ["snapshot-near-limit"]);
    assert_eq!(standing(&events), ["snapshot-near-limit"]);
    assert_eq!(all_found_by(&events, &[cosmetic("hat")], &[]), [], "it adds no window");
    assert_eq!(checks::too_large(&catalogue(&events), instant(NOW)), []);

    let faulty = [events[10].clone(), spec("event/a", &json!({ "mode": "gone" }))];
    let found = codes(all_found_by(&events[..10], &faulty, &[]));
    assert_eq!(found, ["missing-reference", "snapshot-near-limit"], "the other checks still run");
}

#[test]
fn the_bytes_that_count_are_those_that_game_servers_get() {
    // Each of these weighs about a megabyte, most of it in its windows and their phases.
    let heavy = |number: usize| {
        let schedule = json!({
            "type": "cron", "zone": "local", "cron": "0 * * * *", "duration": "PT50M",
            "preview": "PT5M", "endingSoon": "PT5M", "review": "PT5M",
        });
        let fields = json!({ "schedule": schedule, "params": "x".repeat(300_000) });
        manifest(&format!("event/{number:0128}"), fields)
    };
    let each = heavy(0).weight().bytes();
    let fitting = limits::SNAPSHOT_BYTES / each;
    let quiet = limits::SNAPSHOT_BYTES / 5 * 4 / each;
    let events: Vec<_> = (0..=fitting).map(heavy).collect();
    let of_bytes = |count: usize| {
        let findings = all_found_by(&events[..count - 1], &events[count - 1..count], &[]);
        codes(findings.into_iter().filter(|finding| finding.message.contains("KiB")).collect())
    };
    assert_eq!(of_bytes(quiet), NONE);
    assert_eq!(of_bytes(quiet + 1), ["snapshot-near-limit"]);
    assert_eq!(of_bytes(fitting), ["snapshot-near-limit"]);
    assert_eq!(of_bytes(fitting + 1), ["snapshot-too-large"]);

    let noted = amended(&cosmetic("hat"), "/notes", "x".repeat(10_000));
    assert_eq!(noted.weight(), cosmetic("hat").weight());
}

#[test]
fn twenty_thousand_manifests_in_ten_languages_fit_in_a_request_and_with_room_in_a_snapshot() {
    // A fortieth of the game is counted forty times, which keeps the test quick.
    const PARTS: usize = 40;
    let part = sample::large_game(20_000 / PARTS, 10);
    let body = serde_json::to_vec(&part).unwrap();
    let mut tally = Tally::default();
    (0..PARTS).for_each(|_| tally.add(&body).unwrap());

    // Only a studio's own types draw on the budget that the manifests of a request share.
    let budget = Budget::of(1);
    let read = |written| read::manifest_within(written, &budget).unwrap();
    let manifests: Vec<_> = part.iter().map(read).collect();
    let mut findings = all_found_by(&[], &manifests, &[]);
    // The objectives of its challenges are in no other language.
    findings.retain(|finding| !finding.message.starts_with("give the objective"));
    assert_eq!(findings, []);
    let bytes = PARTS * checks::most_snapshot_bytes(&catalogue(&manifests), instant(NOW));
    assert!((PARTS * body.len()..limits::SNAPSHOT_BYTES / 4 * 3).contains(&bytes), "{bytes}");
}
