//! Stop messages in the core. `projections` compares their effect with the compiler's snapshots.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{at, empty_core, message, message_with, signatures, signed, signed_at};
use crate::{Core, Error, Signed, Snapshot, StopFault, Tracker, Update};

fn holding(offered: Signed) -> Core {
    let mut core = empty_core();
    core.accept(offered, at("12T01:00")).unwrap();
    core
}

fn stopped(core: &Core) -> Vec<String> {
    core.held().unwrap().snapshot.stopped.clone()
}

#[test]
fn an_altered_misdirected_or_older_message_is_refused_and_changes_nothing() {
    let mut core = holding(signed_at(5));
    core.accept_stops(message(7, &[])).unwrap();
    let mut refusal = |offered| core.accept_stops(offered).unwrap_err().to_string();
    let later = |mut fields: Value| {
        fields["logPosition"] = 8.into();
        message_with(&fields)
    };
    let altered = Signed { bytes: message(8, &["theme/new"]).bytes, ..message(8, &[]) };
    assert!(refusal(altered).contains("not signed"));
    assert!(refusal(later(json!({ "format": 2 }))).ends_with("its format is 2"));
    assert!(refusal(later(json!({ "stopped": 1 }))).contains("cannot be read"));
    assert!(refusal(later(json!({ "game": "orbit" }))).ends_with("one of orbit/prod"));
    assert!(refusal(later(json!({ "environment": "dev" }))).ends_with("one of vanguard/dev"));
    assert!(refusal(later(json!({ "audience": { "region": "eu" } }))).ends_with("for region eu"));
    assert!(refusal(message(6, &["quest/daily"])).contains("older"));
    assert!(stopped(&core).is_empty());
    assert_eq!(core.stops_etag(), Some("\"s7\""));

    core.accept_stops(message_with(&json!({ "epoch": 1, "logPosition": 1 }))).unwrap();
    core.accept(signed_at(100), at("12T01:00")).unwrap();
    assert_eq!(stopped(&core), ["quest/daily"]);
}

#[test]
fn a_snapshot_does_not_verify_as_a_stop_message_nor_the_reverse() {
    let mut core = empty_core();
    let refusal = core.accept_stops(signed_at(5));
    assert!(matches!(refusal, Err(Error::StopMessage(StopFault::Unsigned))));
    let covered = manifests::stop_message::signed_bytes(&signed_at(5).bytes);
    let as_message = Signed { signatures: signatures(&covered), ..signed_at(5) };
    assert!(matches!(core.accept(as_message, at("12T01:00")), Err(Error::Unsigned)));
}

#[test]
fn in_any_order_a_stop_holds_until_a_snapshot_has_caught_up_even_across_restarts() {
    let now = at("12T01:00");
    let refs = ["event/raid", "quest/daily", "theme/new"];
    // Each digit of a number in turn picks the next arrival, so this tries many orders of four.
    let arrivals = [
        (5, None),
        (7, None),
        (9, None),
        (6, Some(&refs[..2])),
        (8, Some(&refs[1..2])),
        (8, Some(&refs[2..])),
        (9, Some(&refs[..0])),
    ];
    let offers = arrivals.map(|(position, listed)| match listed {
        Some(listed) => message(position, listed),
        None => signed_at(position),
    });
    for order in (0..7_usize.pow(4)).step_by(5) {
        let mut core = empty_core();
        let mut accepted = Vec::new();
        for pick in (0..4).map(|digit| order / 7_usize.pow(digit) % 7) {
            match arrivals[pick] {
                (_, None) => drop(core.accept(offers[pick].clone(), now)),
                (position, Some(listed)) => {
                    let is_fresh = accepted.iter().all(|(earlier, _)| *earlier <= position);
                    assert_eq!(core.accept_stops(offers[pick].clone()).is_ok(), is_fresh);
                    accepted.extend(is_fresh.then_some((position, listed)));
                }
            }
        }
        let Ok(held) = core.held() else { continue };
        let ahead = accepted.iter().filter(|(position, _)| *position > held.snapshot.log_position);
        let expected: BTreeSet<_> = ahead.flat_map(|(_, listed)| *listed).copied().collect();
        assert_eq!(held.snapshot.stopped, Vec::from_iter(expected), "order {order}");

        let mut restarted = holding(Signed::from_saved(&held.to_saved()));
        restarted.restore_stops(&core.saved_stops()).unwrap();
        assert_eq!(restarted.held().unwrap().snapshot, held.snapshot, "order {order}");
    }
}

#[test]
fn a_stop_is_told_once_and_a_message_with_nothing_new_is_not_told() {
    let now = at("12T01:00");
    let mut core = holding(signed_at(5));
    let mut tracker = Tracker::default();
    tracker.advance(&core.held().unwrap(), now);

    core.accept_stops(message(6, &["quest/daily"])).unwrap();
    let held = core.held().unwrap();
    let updates = tracker.advance(&held, now);
    assert!(matches!(updates[..], [Update::Snapshot(_), Update::Ended(_)]), "{updates:?}");
    assert_eq!(held.bytes, signed_at(5).bytes);

    for later in [message(7, &["quest/daily"]), message(8, &[])] {
        core.accept_stops(later).unwrap();
        assert!(Arc::ptr_eq(&held, &core.held().unwrap()));
    }
    let updates = tracker.advance(&core.accept(signed_at(8), now).unwrap(), now);
    assert!(matches!(updates[..], [Update::Snapshot(_), Update::Started(_)]), "{updates:?}");
}

#[test]
fn the_json_has_the_stops_applied_and_keeps_unknown_fields() {
    let window = |reference| json!({ "ref": reference, "key": "2027-01-12T00:00", "seed": 1, "start": at("12T00:00"), "later": 1 });
    let mut member = window("event/member");
    member["rotation"] = "rotation/daily".into();
    let offered = signed(&json!({
        "live": { "season": null, "theme": null, "conditional": [], "later": 2,
                  "active": ["event/member", "quest/daily", "rotation/daily"] },
        "windows": [member, window("quest/daily"), window("rotation/daily")],
        "manifests": {
            "event/member": {},
            "quest/daily": { "later": 3 },
            "rotation/daily": { "spec": { "slots": [["event/member"]] } },
        },
        "rotating": ["event/member"],
    }));
    let mut core = holding(offered.clone());
    assert_eq!(*core.held().unwrap().to_json().unwrap(), offered.bytes);

    core.accept_stops(message(6, &["rotation/daily"])).unwrap();
    let held = core.held().unwrap();
    let written = held.to_json().unwrap();
    let mut expected: Value = serde_json::from_slice(&offered.bytes).unwrap();
    expected["live"]["active"] = json!(["quest/daily"]);
    expected["windows"] = json!([window("quest/daily")]);
    expected["manifests"] = json!({ "quest/daily": { "later": 3 } });
    expected["stopped"] = json!(["rotation/daily"]);
    expected.as_object_mut().unwrap().remove("rotating");
    assert_eq!(serde_json::from_slice::<Value>(&written).unwrap(), expected);
    assert_eq!(serde_json::from_slice::<Snapshot>(&written).unwrap(), held.snapshot);
}

#[test]
fn what_is_kept_does_not_grow_with_the_number_of_messages() {
    let mut core = empty_core();
    for position in 100..400 {
        let listed: [&[_]; 3] = [&["quest/daily"], &["theme/new"], &[]];
        core.accept_stops(message(position, listed[position as usize % 3])).unwrap();
    }
    assert_eq!(String::from_utf8(core.saved_stops()).unwrap().lines().count(), 2);
}

#[test]
fn long_lists_that_shrink_are_kept_within_a_budget_and_still_hold_after_a_restart() {
    let refs: Vec<_> = (10..30).map(|number| format!("item/{number}{:40000}", "")).collect();
    let refs: Vec<_> = refs.iter().map(String::as_str).collect();
    let mut core = empty_core();
    for lifted in 0..refs.len() {
        core.accept_stops(message(6 + lifted as u64, &refs[lifted..])).unwrap();
    }
    let saved = core.saved_stops();
    assert!(saved.len() < 5 << 20, "the messages take 8 MB in all, and {} are kept", saved.len());
    let mut restarted = holding(signed_at(5));
    restarted.restore_stops(&saved).unwrap();
    assert!(stopped(&restarted) == refs);
}
