//! The emergency stop.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, event};

fn arena() -> Vec<Value> {
    let always = json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" });
    let manifests = json!([
        { "kind": "mode", "id": "duel", "name": "Duel" },
        { "kind": "mode", "id": "raid", "name": "Raid" },
        { "kind": "event", "id": "cup", "name": "Cup", "schedule": always, "spec": { "mode": "duel" } },
        { "kind": "event", "id": "secret", "name": "Secret", "revealAt": "2090-01-01T00:00:00Z", "spec": { "mode": "duel" } },
        { "kind": "playlist", "id": "all", "name": "All", "spec": { "entries": [{ "mode": "duel" }, { "mode": "raid" }] } },
    ]);
    manifests.as_array().unwrap().clone()
}

#[test]
fn a_stop_takes_down_what_needs_the_manifest_outlasts_releases_and_is_lifted_by_an_approver() {
    let demo = Almanac::demo();
    demo.publish(DEV, &arena());
    let editor = demo.api("editor");
    let stops = format!("{DEV}/stops");
    let read = |route: &str| editor.get(&format!("{DEV}/{route}")).expect(200).json();
    let foreseen = editor.list(&format!("{DEV}/manifests/mode/duel/dependents"));
    assert_eq!(
        json!(foreseen),
        json!([{ "ref": "event/cup", "name": "Cup" }, { "ref": "event/secret", "name": "Secret" }])
    );
    assert_eq!(read("snapshot")["live"]["active"], json!(["event/cup"]));

    let stop = json!({ "ref": "mode/duel", "reason": "Spawn exploit" });
    demo.api("finance").post(&stops, &stop).problem(403);
    editor.post(&stops, &json!({ "ref": "mode/duel", "reason": " " })).problem(422);
    editor.post(&stops, &json!({ "ref": "mode/none", "reason": "x" })).problem(404);
    assert_eq!(editor.post(&stops, &stop).expect(201).json()["takesDown"], json!(foreseen));
    editor.post(&stops, &stop).problem(409);

    demo.publish(DEV, &[event("later")]);
    let snapshot = read("snapshot");
    assert_eq!(snapshot["stopped"], json!(["event/cup", "mode/duel"]));
    assert_eq!((&snapshot["live"]["active"], &snapshot["windows"]), (&json!([]), &json!([])));
    assert!(snapshot["manifests"].as_object().unwrap().keys().eq(["mode/raid", "playlist/all"]));
    assert_eq!(read("rules/quick-play?playlist=all&seed=0")["mode"], "raid");
    assert_eq!(read("rules/mode-transition?from=raid&to=duel&target=Editor")["result"], "Blocked");
    assert_eq!(read("manifests/event/cup")["status"], "stopped");
    assert_eq!(read("timeline")["items"][0]["stopped"], true);

    let lift = |who| demo.api(who).send("DELETE", &format!("{stops}/mode/duel"), b"");
    lift("editor").problem(403);
    lift("approver").expect(204);
    lift("approver").problem(404);
    assert_eq!(read("snapshot")["live"]["active"], json!(["event/cup"]));
}
