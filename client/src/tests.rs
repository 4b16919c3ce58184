use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use crate::tracker::Tracker;
use crate::*;

fn client() -> Client {
    let key = |seed| BASE64_STANDARD.encode(SigningKey::from_bytes(&[seed; 32]).verifying_key());
    let keys = [format!("k0:{}", key(2)), format!("k1:{}", key(3))].map(|it| it.parse().unwrap());
    Client::new("http://127.0.0.1", "vanguard", "prod", "token", keys.into())
}

fn at(time: &str) -> Instant {
    format!("2027-01-{time}:00Z").parse().unwrap()
}

/// A snapshot with these fields in place of its own.
fn signed(fields: &Value) -> (Vec<u8>, String) {
    let window = |reference, key, start, end| json!({ "ref": reference, "key": key, "seed": 1, "start": at(start), "end": at(end) });
    let mut local = window("event/raid", "2027-01-12T18:00", "12T04:00", "13T07:00");
    (local["localStart"], local["localEnd"], local["conditional"]) =
        ("2027-01-12T18:00".into(), "2027-01-12T19:00".into(), true.into());
    let mut limited = window("theme/new", "2027-01-12T00:00", "12T00:00", "20T00:00");
    (limited["conditional"], limited["phases"]) =
        (true.into(), json!([{ "name": "encore", "start": at("20T00:00") }]));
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
    (body, format!("other:AAAA, k1:{signature}"))
}

fn verdict(client: &Client, (body, signatures): (Vec<u8>, String)) -> Result<Arc<Held>, Error> {
    client.verified(body, signatures, String::new()).map(Arc::new)
}

fn held() -> Arc<Held> {
    verdict(&client(), signed(&json!({}))).unwrap()
}

#[test]
fn an_altered_misdirected_or_older_snapshot_is_refused() {
    let mut client = client();
    client.held = Some(held());
    let refusal = |signed| verdict(&client, signed).unwrap_err().to_string();
    assert!(
        refusal((signed(&json!({ "release": 2 })).0, signed(&json!({})).1)).contains("not signed")
    );
    assert!(
        refusal(signed(&json!({ "environment": "dev" }))).ends_with("found one of vanguard/dev")
    );
    assert!(refusal(signed(&json!({ "audience": { "region": "eu" } }))).ends_with("for region eu"));
    assert!(refusal(signed(&json!({ "logPosition": 4 }))).contains("older"));
    assert!(verdict(&client, signed(&json!({ "epoch": 1, "logPosition": 1 }))).is_ok());
}

#[test]
fn an_earlier_date_is_taken_only_in_place_of_one_in_the_future() {
    let earlier = verdict(&client(), signed(&json!({ "validFrom": at("11T00:00") }))).unwrap();
    let is_stale_at = |now| client::is_stale(&earlier.snapshot, &held().snapshot, now);
    assert!(is_stale_at(at("12T01:00")));
    assert!(is_stale_at(at("12T00:00") - Duration::from_secs(5)), "clocks differ a little");
    assert!(!is_stale_at(at("11T12:00")));
}

#[test]
fn a_start_from_a_copy_dated_in_the_future_recovers_but_never_to_a_lower_epoch_or_position() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let now = Instant::from(std::time::SystemTime::now());
    let dated = |from: Instant, epoch: u32, position: u64| {
        signed(&json!({ "validFrom": from, "epoch": epoch, "logPosition": position }))
    };
    let tomorrow = dated(now + Duration::from_secs(86_400), 1, 5);
    disk::save(&file, &verdict(&client(), tomorrow).unwrap()).unwrap();

    let mut client = client();
    client.keep_in(&file).unwrap();
    assert!(matches!(verdict(&client, dated(now, 1, 4)), Err(Error::Stale)));
    assert!(matches!(verdict(&client, dated(now, 0, 9)), Err(Error::Stale)));
    assert_eq!(verdict(&client, dated(now, 1, 5)).unwrap().snapshot.valid_from, now);
}

#[test]
fn local_windows_and_build_limits_are_settled_by_what_is_known_of_the_player() {
    let live = |time, build: Option<&str>, hours: Option<i32>| {
        let player = Player {
            build: build.map(|it| it.parse().unwrap()),
            utc_offset: hours.map(|it| it * 3600),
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
            Update::Started(it) => format!("{} +{}", now.format("%dT%H"), it.reference),
            Update::Ended(it) => format!("{} -{}", now.format("%dT%H"), it.reference),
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
    let held = verdict(&client(), signed(&json!({ "windows": windows }))).unwrap();
    let mut tracker = Tracker::default();
    tracker.advance(&held, at("12T00:30"));
    let updates = tracker.advance(&held, at("12T01:00"));
    assert!(matches!(updates[..], [Update::Ended(_), Update::Started(_)]), "{updates:?}");
}

#[test]
fn the_copy_on_disk_is_trusted_no_more_than_the_network() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let start = || {
        let mut client = client();
        client.keep_in(&file).and_then(|()| client.held())
    };
    assert!(matches!(start(), Err(Error::NoSnapshot)));
    disk::save(&file, &held()).unwrap();
    assert_eq!(start().unwrap().snapshot, held().snapshot);
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("quest", "event"))
        .unwrap();
    assert!(matches!(start(), Err(Error::Unsigned)));
}

#[test]
fn pauses_double_up_to_a_limit_and_are_spread() {
    let millis = |failures, chance| follower::pause(failures, chance).as_millis();
    assert_eq!([millis(1, 0.0), millis(1, 1.0), millis(3, 1.0)], [100, 1000, 4000]);
    assert_eq!(follower::pause(u32::MAX, 1.0), Duration::from_secs(30));
}

#[test]
fn a_window_that_is_moved_while_it_runs_goes_on() {
    let starting = |start| {
        let window = json!({ "ref": "event/daily", "key": "2027-01-12T02:00", "seed": 1, "start": at(start), "end": at("12T09:00") });
        verdict(&client(), signed(&json!({ "windows": [window] }))).unwrap()
    };
    let mut tracker = Tracker::default();
    tracker.advance(&starting("12T01:00"), at("12T03:00"));
    let updates = tracker.advance(&starting("12T00:30"), at("12T03:00"));
    assert!(matches!(updates[..], [Update::Snapshot(_)]), "{updates:?}");
}
