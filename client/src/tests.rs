use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use crate::{Core, Error, Held, Instant, Live, Player, Signed, Tracker, TrustedKey, Update};

fn keys() -> Vec<TrustedKey> {
    let key = |seed| BASE64_STANDARD.encode(SigningKey::from_bytes(&[seed; 32]).verifying_key());
    [format!("k0:{}", key(2)), format!("k1:{}", key(3))].map(|text| text.parse().unwrap()).into()
}

fn empty_core() -> Core {
    Core::new("vanguard", "prod", keys())
}

fn at(time: &str) -> Instant {
    format!("2027-01-{time}:00Z").parse().unwrap()
}

/// A snapshot with these fields in place of its own.
fn signed(fields: &Value) -> Signed {
    let window = |reference, key, start, end| json!({ "ref": reference, "key": key, "seed": 1, "start": at(start), "end": at(end) });
    let mut local = window("event/raid", "2027-01-12T18:00", "12T04:00", "13T07:00");
    local["localStart"] = "2027-01-12T18:00".into();
    local["localEnd"] = "2027-01-12T19:00".into();
    local["conditional"] = true.into();
    let mut limited = window("theme/new", "2027-01-12T00:00", "12T00:00", "20T00:00");
    limited["conditional"] = true.into();
    limited["phases"] = json!([{ "name": "encore", "start": at("20T00:00") }]);
    let mut snapshot = json!({
        "format": 1, "game": "vanguard", "environment": "prod", "audience": {}, "later": true,
        "release": 1, "epoch": 0, "logPosition": 5, "validFrom": at("12T00:00"), "validUntil": at("12T04:00"), "horizon": at("14T00:00"),
        "live": { "season": null, "theme": null, "active": ["quest/daily"], "conditional": [] },
        "windows": [window("quest/daily", "2027-01-12T00:00", "12T00:00", "13T00:00"), limited, local, window("quest/daily", "2027-01-13T00:00", "13T00:00", "14T00:00")],
        "manifests": { "theme/new": { "audience": { "minBuild": "1.10", "maxBuild": "2" } } },
        "stopped": [],
    });
    snapshot.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let body = snapshot.to_string().into_bytes();
    let signature = BASE64_STANDARD.encode(SigningKey::from_bytes(&[3; 32]).sign(&body).to_bytes());
    Signed { bytes: body, signatures: format!("other:AAAA, k1:{signature}"), etag: "\"e\"".into() }
}

fn held_with(fields: &Value) -> Arc<Held> {
    empty_core().accept(signed(fields), at("12T01:00")).unwrap()
}

fn held() -> Arc<Held> {
    held_with(&json!({}))
}

#[test]
fn an_altered_misdirected_or_older_snapshot_is_refused_and_the_held_one_stays() {
    let mut core = empty_core();
    let now = at("12T01:00");
    assert_eq!(core.etag(), "\"0-0-none\"");
    core.accept(signed(&json!({})), now).unwrap();
    let mut refusal = |offered| core.accept(offered, now).unwrap_err().to_string();
    let altered = Signed { bytes: signed(&json!({ "release": 2 })).bytes, ..signed(&json!({})) };
    assert!(refusal(altered).contains("not signed"));
    assert!(refusal(signed(&json!({ "format": 2 }))).ends_with("its format is 2"));
    assert!(
        refusal(signed(&json!({ "environment": "dev" }))).ends_with("found one of vanguard/dev")
    );
    assert!(refusal(signed(&json!({ "audience": { "region": "eu" } }))).ends_with("for region eu"));
    assert!(refusal(signed(&json!({ "logPosition": 4 }))).contains("older"));
    assert_eq!(core.held().unwrap().snapshot, held().snapshot);
    assert_eq!(core.etag(), "\"e\"");
    assert!(core.accept(signed(&json!({ "epoch": 1, "logPosition": 1 })), now).is_ok());
}

#[test]
fn an_earlier_date_is_taken_only_in_place_of_one_in_the_future() {
    let is_stale_at = |now| {
        let mut core = empty_core();
        core.accept(signed(&json!({})), now).unwrap();
        let earlier = signed(&json!({ "validFrom": at("11T00:00") }));
        matches!(core.accept(earlier, now), Err(Error::Stale))
    };
    assert!(is_stale_at(at("12T01:00")));
    assert!(is_stale_at(at("12T00:00") - Duration::from_secs(5)), "clocks differ a little");
    assert!(!is_stale_at(at("11T12:00")));
}

#[test]
fn a_start_from_a_copy_dated_in_the_future_recovers_but_never_to_a_lower_epoch_or_position() {
    let now = at("11T00:00");
    let dated = |from: Instant, epoch: u32, position: u64| json!({ "validFrom": from, "epoch": epoch, "logPosition": position });
    let saved = held_with(&dated(at("12T00:00"), 1, 5)).to_saved();

    let mut core = empty_core();
    core.accept(Signed::from_saved(&saved), now).unwrap();
    assert!(matches!(core.accept(signed(&dated(now, 1, 4)), now), Err(Error::Stale)));
    assert!(matches!(core.accept(signed(&dated(now, 0, 9)), now), Err(Error::Stale)));
    assert_eq!(core.accept(signed(&dated(now, 1, 5)), now).unwrap().snapshot.valid_from, now);
}

/// Three modes and a playlist of them, in a snapshot for `audience`.
fn held_modes(audience: &Value) -> Arc<Held> {
    let entries = json!([{ "mode": "pc" }, { "mode": "tool" }, { "mode": "any" }]);
    let manifests = json!({
        "mode/pc": { "kind": "mode", "audience": { "platforms": ["pc"] } },
        "mode/tool": { "kind": "mode", "spec": { "editorOnly": true } },
        "mode/any": { "kind": "mode", "spec": { "plugin": "Any", "localPlay": [{ "kind": "lan", "players": [2] }] } },
        "playlist/all": { "kind": "playlist", "spec": { "entries": entries } },
        "battlePass/1": { "kind": "battlePass", "spec": { "season": "s", "xpPerTier": 10, "tiers": [{}, {}] } },
        "ladder/duel": { "kind": "ladder", "spec": { "ranks": [{ "id": "Gold", "minRating": 0 }] } },
        "settings/game": { "kind": "settings", "spec": { "platforms": ["pc", "xbox"] } },
    });
    let mut core = empty_core().with_viewpoint(serde_json::from_value(audience.clone()).unwrap());
    let offered = signed(&json!({ "manifests": manifests, "audience": audience }));
    core.accept(offered, at("12T01:00")).unwrap()
}

#[test]
fn every_rule_is_asked_by_name_with_values_or_with_text() {
    let held = held_modes(&json!({}));
    let cases = json!({
        "pass-progress": [{ "pass": 1, "xp": "15", "premium": true }, { "tier": 1, "xpIntoTier": 5, "xpToNext": 5, "rewards": [] }],
        "rank-decay": [{ "ladder": "duel", "rank": "Gold", "idleDays": 3 }, { "decays": false, "ratingLost": 0.0 }],
        "rank": [{ "ladder": "duel", "rating": 1.5e10, "season": null }, { "rank": "Gold", "rewards": [], "afterReset": 1.5e10 }],
        "match-fairness": [{ "ladder": "duel", "rating": 9, "rd": 1, "opponentRating": "9", "opponentRd": 2 }, { "expected": 0.5, "fair": true }],
        "quick-play": [{ "playlist": "all", "seed": i64::MIN }, { "mode": "any" }],
        "mode-gate": [{ "mode": "tool", "target": "ListenServer" }, { "enabled": false, "reason": "the mode is for the editor only" }],
        "mode-transition": [{ "from": "pc", "to": "any", "target": "LANOffline" }, { "result": "Succeeded", "plugin": "Any" }],
        "local-play": [{ "mode": "any", "kind": "lan", "players": 2, "platformClass": "pc" }, { "allowed": true, "reason": "the mode offers LAN play for 2 players on PC" }],
    });
    for rule in crate::rules::Rule::ALL {
        let case = &cases[rule.name()];
        assert_eq!(held.ask_by_name_at(rule.name(), &case[0], at("12T01:00")).unwrap(), case[1]);
    }
}

#[test]
fn a_rule_asked_by_name_sees_only_what_its_viewpoint_gets() {
    let picked = |polled: Value, mut parameters: Value| {
        parameters["playlist"] = "all".into();
        parameters["seed"] = 0.into();
        let answer = held_modes(&polled).ask_by_name_at("quick-play", &parameters, at("12T01:00"));
        answer.map_or_else(|why| why.to_string(), |pick| pick["mode"].as_str().unwrap().into())
    };
    assert_eq!(picked(json!({}), json!({})), "pc");
    assert_eq!(picked(json!({}), json!({ "platform": "xbox" })), "tool");
    assert_eq!(picked(json!({}), json!({ "platform": "xbox", "target": "ShippingClient" })), "any");
    assert_eq!(
        picked(json!({ "platform": "pc" }), json!({ "platform": "xbox" })),
        "expected a snapshot of vanguard/prod for platform xbox, \
         found one of vanguard/prod for platform pc"
    );
}

#[test]
fn a_wrong_name_or_parameter_is_named_in_the_error() {
    let held = held_modes(&json!({}));
    for (rule, parameters, why) in [
        ("luck", json!({}), "expected a rule"),
        ("rank", json!([]), "expected a JSON object"),
        ("pass-progress", json!({ "pass": "1" }), "missing field `xp`"),
        ("pass-progress", json!({ "pass": "1", "xp": -1 }), "xp: "),
        ("pass-progress", json!({ "pass": "1", "xp": [1] }), "xp: expected text"),
        ("pass-progress", json!({ "pass": "1", "xp": 1, "premuim": true }), "premuim: there is no"),
        (
            "pass-progress",
            json!({ "pass": "1", "xp": 1, "target": "Editor" }),
            "target: there is no",
        ),
        (
            "pass-progress",
            json!({ "pass": "1", "xp": 1, "platform": "fridge" }),
            "fridge is not among",
        ),
        ("pass-progress", json!({ "pass": "2", "xp": 1 }), "there is no battlePass/2"),
        ("rank", json!({ "ladder": "duel", "rating": "NaN" }), "rating: expected a number"),
        ("mode-gate", json!({ "mode": "any", "target": "Toaster" }), "target: "),
    ] {
        let error = held.ask_by_name_at(rule, &parameters, at("12T01:00")).unwrap_err().to_string();
        assert!(error.starts_with(why), "{error}");
    }
}

#[test]
fn local_windows_and_build_limits_are_settled_by_what_is_known_of_the_player() {
    let live = |time, build: Option<&str>, hours: Option<i32>| {
        let player = Player {
            build: build.map(|text| text.parse().unwrap()),
            utc_offset: hours.map(|hours| hours * 3600),
            ..Player::default()
        };
        let Live { active, conditional, theme, .. } = held().live_at(at(time), &player).unwrap();
        format!("{active:?} {conditional:?} {theme:?}").replace('"', "")
    };
    assert_eq!(live("12T09:00", None, None), "{quest/daily} {event/raid, theme/new} None");
    assert_eq!(
        live("12T09:00", Some("1.10"), Some(9)),
        "{event/raid, quest/daily, theme/new} {} Some(new)"
    );
    assert_eq!(live("12T10:00", Some("1.9"), Some(9)), "{quest/daily} {} None");
    assert_eq!(live("12T08:59", Some("2.0.1"), Some(9)), "{quest/daily} {} None");
    assert!(matches!(
        held().live_at(at("14T00:00"), &Player::default()),
        Err(Error::NotCovered { .. })
    ));
}

#[test]
fn each_transition_is_told_once_at_its_instant() {
    let held = held();
    let mut tracker = Tracker::new(Player { utc_offset: Some(3600), ..Player::default() });
    let mut now = at("12T00:00");
    let mut told = Vec::new();
    while now <= at("14T00:00") {
        told.extend(tracker.advance(&held, now).into_iter().map(|update| match update {
            Update::Started(window) => format!("{} +{}", now.format("%dT%H"), window.reference),
            Update::Ended(window) => format!("{} -{}", now.format("%dT%H"), window.reference),
            Update::Snapshot(_) => "snapshot".into(),
            other => format!("{other:?}"),
        }));
        assert!(tracker.advance(&held, now).is_empty());
        now += tracker.until_next(&held, now).unwrap();
    }
    let expected = "snapshot, 12T00 +quest/daily, 12T17 +event/raid, 12T18 -event/raid, 13T00 -quest/daily, 13T00 +quest/daily, 14T00 -quest/daily, PastHorizon";
    assert_eq!(told.join(", "), expected);
}

#[test]
fn both_windows_of_a_repeated_hour_are_told() {
    let window = |start, end| json!({ "ref": "event/hourly", "key": "2027-01-12T02:00", "seed": 1, "start": at(start), "end": at(end) });
    let windows = [window("12T00:00", "12T01:00"), window("12T01:00", "12T02:00")];
    let held = held_with(&json!({ "windows": windows }));
    let mut tracker = Tracker::default();
    tracker.advance(&held, at("12T00:30"));
    let updates = tracker.advance(&held, at("12T01:00"));
    assert!(matches!(updates[..], [Update::Ended(_), Update::Started(_)]), "{updates:?}");
}

#[cfg(feature = "polling")]
#[test]
fn the_copy_on_disk_is_trusted_no_more_than_the_network() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let start = || {
        let mut client =
            crate::Client::new("http://127.0.0.1", "vanguard", "prod", "token", keys());
        client.keep_in(&file).and_then(|()| client.held())
    };
    assert!(matches!(start(), Err(Error::NoSnapshot)));
    crate::write_atomically(&file, &held().to_saved()).unwrap();
    assert_eq!(start().unwrap().snapshot, held().snapshot);
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("quest", "event"))
        .unwrap();
    assert!(matches!(start(), Err(Error::Unsigned)));
}

#[test]
fn a_window_that_is_moved_while_it_runs_goes_on() {
    let starting = |start| {
        let window = json!({ "ref": "event/daily", "key": "2027-01-12T02:00", "seed": 1, "start": at(start), "end": at("12T09:00") });
        held_with(&json!({ "windows": [window] }))
    };
    let mut tracker = Tracker::default();
    tracker.advance(&starting("12T01:00"), at("12T03:00"));
    let updates = tracker.advance(&starting("12T00:30"), at("12T03:00"));
    assert!(matches!(updates[..], [Update::Snapshot(_)]), "{updates:?}");
}
