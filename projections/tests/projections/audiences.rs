//! Who gets what, and from when.

use almanac_projections::timeline::Timeline;
use almanac_projections::{Environment, compile};
use manifests::Player;
use manifests::snapshot::Snapshot;
use manifests::time::{Span, rfc3339};
use serde_json::{Value, json};

use crate::support::{instant, released};

const NOON: &str = "2027-03-01T12:00Z";

fn seen(environment: &Environment, at: &str, viewpoint: Value) -> Snapshot {
    compile(environment, instant(at), &serde_json::from_value(viewpoint).unwrap())
}

fn held(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.manifests.keys().map(String::as_str).collect()
}

fn week() -> Value {
    json!({ "type": "once", "zone": "UTC", "start": "2027-03-01T00:00", "duration": "P7D" })
}

#[test]
fn an_audience_that_the_poll_settles_is_active_or_gone_and_one_that_it_leaves_open_is_conditional()
{
    let event = |id: &str, audience| json!({ "kind": "event", "id": id, "name": id, "schedule": week(), "audience": audience });
    let environment = released(&json!([
        event("pc", json!({ "platforms": ["pc"] })),
        event("pc-eu", json!({ "platforms": ["pc"], "regions": ["eu"] })),
        event("new-builds", json!({ "minBuild": "1.4" })),
    ]));
    let live = |viewpoint| {
        let snapshot = seen(&environment, NOON, viewpoint);
        assert_eq!(snapshot.manifests.len(), snapshot.windows.len());
        json!([snapshot.live.active, snapshot.live.conditional])
    };
    assert_eq!(live(json!({})), json!([[], ["event/new-builds", "event/pc", "event/pc-eu"]]));
    assert_eq!(
        live(json!({ "platform": "pc" })),
        json!([["event/pc"], ["event/new-builds", "event/pc-eu"]])
    );
    assert_eq!(
        live(json!({ "platform": "pc", "region": "na" })),
        json!([["event/pc"], ["event/new-builds"]])
    );
    assert_eq!(live(json!({ "platform": "xbox" })), json!([[], ["event/new-builds"]]));
}

#[test]
fn a_target_leaves_out_the_modes_that_its_gate_refuses_even_from_a_playlist() {
    let environment = released(&json!([
        { "kind": "mode", "id": "duel", "name": "Duel", "spec": { "cabinet": true, "requiresOnline": true } },
        { "kind": "mode", "id": "raid", "name": "Raid", "spec": { "dedicatedServer": true } },
        { "kind": "playlist", "id": "all", "name": "All", "spec": { "entries": [{ "mode": "duel" }, { "mode": "raid" }] } },
    ]));
    let target = |target| seen(&environment, NOON, json!({ "target": target }));
    assert_eq!(held(&target("DedicatedServer")), ["mode/raid", "playlist/all"]);
    assert_eq!(held(&target("ArcadeCabinet")), ["mode/duel", "playlist/all"]);
    assert_eq!(target("ArcadeCabinet").manifests["mode/duel"]["spec"]["requiresOnline"], false);
    assert_eq!(target("Editor").manifests["mode/duel"]["spec"]["requiresOnline"], true);
}

#[test]
fn an_embargoed_manifest_changes_nothing_but_the_end_of_the_span_until_its_reveal() {
    let secret = json!({
        "kind": "season", "id": "secret", "name": "Secret", "revealAt": "2027-03-01T15:00:00Z",
        "schedule": { "type": "once", "zone": "UTC", "start": "2027-03-08T13:00", "duration": "P90D", "preview": "P7D" },
    });
    let with = released(&json!([secret]));
    let without = released(&json!([]));
    let before = seen(&with, "2027-03-01T14:59:59Z", json!({}));
    assert_eq!(rfc3339(before.valid_until), "2027-03-01T15:00:00Z");
    assert_eq!(
        before,
        Snapshot { valid_until: before.valid_until, ..seen(&without, NOON, json!({})) }
    );

    let after = seen(&with, "2027-03-01T15:00Z", json!({}));
    assert_eq!((after.valid_from, held(&after)), (before.valid_until, vec!["season/secret"]));
}

#[test]
fn a_rotation_puts_its_slot_on_the_air_and_lends_it_its_audience() {
    let daily = json!({ "type": "cron", "zone": "UTC", "cron": "0 0 * * *", "duration": "P1D", "from": "2027-02-28T00:00" });
    let environment = released(&json!([
        { "kind": "event", "id": "a", "name": "A" },
        { "kind": "event", "id": "b", "name": "B" },
        {
            "kind": "rotation", "id": "shop", "name": "Shop", "schedule": daily, "audience": { "regions": ["eu"] },
            "spec": { "slots": [["event/a"], ["event/b"]] },
        },
    ]));
    let europe = seen(&environment, NOON, json!({ "region": "eu" }));
    assert_eq!(json!(europe.live.active), json!(["event/b", "rotation/shop"]));
    assert_eq!(
        json!(europe.live_at(instant("2027-03-02T00:00Z")).active),
        json!(["event/a", "rotation/shop"])
    );
    assert_eq!(json!(europe.rotating), json!(["event/a", "event/b"]));
    assert_eq!(
        json!(seen(&environment, NOON, json!({})).live.conditional),
        json!(["event/b", "rotation/shop"])
    );
    assert!(held(&seen(&environment, NOON, json!({ "region": "na" }))).is_empty());

    let in_doubt = |snapshot: &Snapshot| -> Vec<bool> {
        snapshot
            .running_for(instant(NOON), &Player::default())
            .map(|(_, in_doubt)| in_doubt)
            .collect()
    };
    assert_eq!(in_doubt(&europe), [false, false]);
    assert_eq!(in_doubt(&seen(&environment, NOON, json!({}))), [true, true]);
}

#[test]
fn staff_only_fields_stay_behind_and_a_config_brings_what_its_value_names() {
    let licence = json!({ "end": "2028-01-01T00:00:00Z" });
    let far = json!({ "type": "once", "zone": "UTC", "start": "2030-01-01T00:00" });
    let environment = released(&json!([
        { "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } },
        { "kind": "tieIn", "id": "a", "name": "A", "spec": { "partner": "P", "items": ["hat"], "approvalTicket": "T", "licence": licence, "signOffs": ["legal"] } },
        { "kind": "dlc", "id": "nyx", "name": "Nyx", "schedule": far, "spec": { "type": "operator", "plugin": "Nyx" } },
        { "kind": "configType", "id": "pick", "name": "Pick", "spec": { "schema": { "format": "almanac-ref" } } },
        { "kind": "config", "id": "featured", "name": "Featured", "spec": { "type": "pick", "value": "dlc/nyx" } },
    ]));
    let manifests = seen(&environment, NOON, json!({})).manifests;
    assert_eq!(manifests["tieIn/a"]["spec"], json!({ "partner": "P", "items": ["hat"] }));
    assert_eq!(manifests["dlc/nyx"]["spec"]["pluginUrl"], "plugin://Nyx");
}

#[test]
fn an_event_reaches_no_further_than_its_mode() {
    let environment = released(&json!([
        { "kind": "mode", "id": "duel", "name": "Duel", "audience": { "platforms": ["pc"] } },
        { "kind": "event", "id": "cup", "name": "Cup", "schedule": week(), "spec": { "mode": "duel" } },
    ]));
    let live = |viewpoint| {
        let live = seen(&environment, NOON, viewpoint).live;
        (live.active.len(), live.conditional.len())
    };
    assert_eq!([live(json!({ "platform": "pc" })), live(json!({}))], [(1, 0), (0, 1)]);
    assert_eq!(
        [live(json!({ "platform": "xbox" })), live(json!({ "target": "ArcadeCabinet" }))],
        [(0, 0); 2]
    );
    let open = seen(&environment, NOON, json!({}));
    let span = Span::at(instant(NOON));
    for (platform, count) in [("pc", 1), ("xbox", 0)] {
        let viewpoint = || serde_json::from_value(json!({ "platform": platform })).unwrap();
        let live =
            open.live_for(instant(NOON), &Player { viewpoint: viewpoint(), ..Player::default() });
        assert_eq!((live.active.len(), live.conditional.len()), (count, 0));
        assert_eq!(
            Timeline::of(&environment, span, viewpoint()).unwrap().into_windows().len(),
            count
        );
    }
}

#[test]
fn an_audience_of_null_is_everyone() {
    let mut schedule = week();
    schedule["zone"] = json!("local");
    let event = json!({ "kind": "event", "id": "cup", "name": "Cup", "schedule": schedule, "audience": null });
    let snapshot = seen(&released(&json!([event])), NOON, json!({}));
    let live =
        snapshot.live_for(instant(NOON), &Player { utc_offset: Some(0), ..Player::default() });
    assert_eq!(json!(live.active), json!(["event/cup"]));
}
