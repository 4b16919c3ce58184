//! Publishing at a set time, and freezes.

use chrono::{TimeDelta, Utc};
use manifests::time::rfc3339;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Almanac, PROD, Receiver, event, eventually, soon};

fn in_seconds(seconds: i64) -> String {
    rfc3339(Utc::now() + TimeDelta::seconds(seconds))
}

fn approved(demo: &Almanac, id: &str) -> String {
    demo.approved(PROD, &json!({ "title": id, "put": [event(id)] }))
}

fn settled(demo: &Almanac, change: &str) -> Value {
    let read = || {
        Some(demo.api("editor").get(change).json()).filter(|change| change["state"] != "scheduled")
    };
    eventually("its time has come", read)
}

#[test]
fn three_nodes_publish_a_change_once_at_its_time() {
    let demo = Almanac::demo();
    let _others = [demo.another_node(), demo.another_node()];
    let editor = demo.api("editor");
    let change = approved(&demo, "gala");
    let publish = format!("{change}/publish");
    assert!(
        editor.post(&publish, &json!({ "at": in_seconds(-1) })).refusal(422).contains("has passed")
    );
    let scheduled = editor.post(&publish, &json!({ "at": soon() })).expect(200).json();
    assert_eq!((&scheduled["state"], &scheduled["release"]), (&json!("scheduled"), &Value::Null));

    let release = settled(&demo, &change)["release"].clone();
    let releases = editor.list(&format!("{PROD}/releases?q=gala"));
    assert_eq!(
        (releases.len(), &releases[0]["release"], &releases[0]["publishedBy"]),
        (1, &release, &json!("system"))
    );
    let time = |json: &Value| json.as_str().unwrap().parse::<chrono::DateTime<Utc>>().unwrap();
    assert!(time(&releases[0]["publishedAt"]) >= time(&scheduled["publishAt"]));
}

#[test]
fn a_change_that_fell_due_during_an_outage_is_published_at_the_next_start() {
    let mut demo = Almanac::demo();
    let change = approved(&demo, "gala");
    let due = soon();
    demo.api("editor")
        .post(&format!("{change}/publish"), &json!({ "at": rfc3339(due) }))
        .expect(200);
    demo.stop(Signal::SIGKILL);
    eventually("it is due", || (Utc::now() > due).then_some(()));
    assert_eq!(settled(&demo.start_again(), &change)["state"], "published");
}

#[test]
fn a_freeze_suspends_what_was_scheduled_before_it_and_is_a_risk_that_a_publisher_can_accept() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    let editor = demo.api("editor");
    admin
        .post(&format!("{PROD}/webhooks"), &json!({ "name": "Ops", "url": receiver.url }))
        .expect(201);
    let change = approved(&demo, "gala");
    let publish = format!("{change}/publish");
    editor.post(&publish, &json!({ "at": soon() })).expect(200);
    let freeze = json!({ "name": "Finals", "start": in_seconds(-60), "end": in_seconds(3600) });
    let freeze = admin.post(&format!("{PROD}/freezes"), &freeze).expect(201).json();

    let suspended = settled(&demo, &change);
    assert_eq!(suspended["state"], "approved");
    assert!(
        suspended["suspended"].as_str().unwrap().contains("frozen for “Finals”"),
        "{suspended}"
    );
    receiver.wait_for("change.suspended");
    assert_eq!(editor.post(&publish, &json!({})).problem(422)["findings"][0]["code"], "freeze");
    editor
        .post(&format!("{PROD}/stops"), &json!({ "ref": "dlc/blacksite", "reason": "Crashes" }))
        .expect(201);
    editor.post(&publish, &json!({ "at": in_seconds(7200) })).expect(200);
    assert_eq!(
        editor.post(&format!("{change}/unschedule"), &json!({})).expect(200).json()["state"],
        "approved"
    );
    let accept = json!([{ "code": "freeze", "reason": "It mends the finals" }]);
    editor.post(&publish, &json!({ "accept": accept })).expect(200);
    assert_eq!(editor.list(&format!("{PROD}/releases"))[0]["accepted"], accept);

    admin.delete(&format!("{PROD}/freezes/{}", freeze["id"].as_str().unwrap())).expect(204);
    demo.publish(PROD, &[event("after")]);
}
