//! People and manifests by name, in exports and in the log's search.

use serde_json::json;

use super::exported;
use crate::people::invite;
use crate::support::{Almanac, Api, DEV, event};

fn found(api: &Api, log: &str, words: &str) -> Vec<String> {
    let words: String = form_urlencoded::byte_serialize(words.as_bytes()).collect();
    let events = api.list(&format!("{log}?q={words}"));
    events.iter().map(|event| event["type"].as_str().unwrap().into()).collect()
}

#[test]
fn a_person_is_named_and_found_by_name_until_they_are_erased() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let auditor = demo.api("auditor");
    let (id, writer) = invite(&demo, &admin, "ÉCRIVAIN", &json!([{ "role": "editor" }]));
    let change = json!({ "title": "Gala", "put": [event("gala")] });
    let change = writer.post(&format!("{DEV}/changes"), &change).expect(201).header("location");
    writer.post(&format!("{change}/withdraw"), &json!({})).expect(200);
    // A title that only mentions the person's id must not be taken for a reference to them.
    let mention = json!({ "title": format!("For {id}"), "put": [event("raid")] });
    admin.post(&format!("{DEV}/changes"), &mention).expect(201);

    let changes = format!("{DEV}/changes?q=gala");
    let log = "/v1/log/index";
    assert_eq!(exported(&auditor, &changes, "authors authors.name"), [format!("{id}|ÉCRIVAIN")]);
    assert_eq!(
        found(&auditor, log, "écriv"),
        ["change.withdrawn", "change.opened", "user.created"]
    );
    assert_eq!(found(&auditor, &format!("{DEV}/log"), "gala écrivain opened"), ["change.opened"]);
    let about = exported(&auditor, &format!("{log}?q=%C3%A9crivain"), "actor.name person.name");
    assert_eq!(about, ["ÉCRIVAIN|", "ÉCRIVAIN|", "Admin|ÉCRIVAIN"]);

    admin.delete(&format!("/v1/users/{id}")).expect(204);
    assert_eq!(exported(&auditor, &changes, "authors authors.name"), [format!("{id}|(erased)")]);
    assert_eq!(found(&auditor, log, "écriv"), [""; 0]);
}

#[test]
fn someone_whom_the_reader_may_not_see_has_no_name() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    admin.post("/v1/games", &json!({ "id": "orbit", "name": "Orbit" })).expect(201);
    let on = |game: &str| json!([{ "role": "admin", "game": game }]);
    let (_, vanguarder) = invite(&demo, &admin, "vanguarder", &on("vanguard"));
    let (_, orbiter) = invite(&demo, &admin, "orbiter", &on("orbit"));
    vanguarder
        .post(&format!("{DEV}/changes"), &json!({ "title": "A", "put": [event("a")] }))
        .expect(201);
    vanguarder.post("/v1/tokens", &json!({ "name": "Mine" })).expect(201);
    let orbit = "/v1/games/orbit/environments/dev";
    orbiter
        .post(&format!("{orbit}/changes"), &json!({ "title": "B", "put": [event("b")] }))
        .expect(201);

    let log = format!("{orbit}/log");
    assert_eq!(found(&orbiter, &log, "orbiter"), ["change.opened"]);
    assert_eq!(found(&orbiter, &log, "vanguarder"), [""; 0]);
    for list in [&*log, "/v1/tokens", "/v1/users"] {
        let file = orbiter.get(&format!("{list}?format=csv")).expect(200).text;
        assert!(!file.contains("vanguarder"), "{file}");
    }
    assert!(exported(&admin, "/v1/tokens", "name user.name").contains(&"Mine|vanguarder".into()));
}

#[test]
fn a_manifest_that_was_retired_keeps_its_last_name_in_every_environments_events() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    demo.publish(DEV, &[event("gala")]);
    let removal = demo.approved(DEV, &json!({ "title": "Off", "remove": ["event/gala"] }));
    editor.post(&format!("{removal}/publish"), &json!({})).expect(200);
    let mut other = event("gala");
    other["name"] = "Another gala".into();
    demo.publish("/v1/games/vanguard/environments/staging", &[other]);

    let events = exported(&demo.api("auditor"), "/v1/log/index?q=event/gala", "environment name");
    let expected =
        ["vanguard/staging|Another gala", "vanguard/dev|Event gala", "vanguard/dev|Event gala"];
    assert_eq!(events, expected);
}
