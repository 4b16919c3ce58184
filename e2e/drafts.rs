//! Building a change up piece by piece, and browsing the catalogue with it applied.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, event};

fn renamed(id: &str, name: &str) -> Value {
    let mut manifest = event(id);
    manifest["name"] = name.into();
    manifest
}

#[test]
fn amending_alters_only_what_it_names_and_never_hides_a_conflict() {
    let demo = Almanac::demo();
    demo.publish(DEV, &[event("a"), event("b")]);
    let editor = demo.api("editor");
    let opened = editor.post(
        &format!("{DEV}/changes"),
        &json!({ "title": "Mine", "put": [renamed("a", "Mine")] }),
    );
    let change = opened.expect(201).header("location");
    let amend =
        |body: Value| editor.send("PATCH", &change, body.to_string().as_bytes()).expect(200).json();
    demo.publish(DEV, &[renamed("a", "Theirs")]);

    let grown = amend(json!({ "put": [event("c")], "remove": ["event/b"] }));
    assert_eq!((&grown["title"], &grown["manifests"]), (&json!("Mine"), &json!(3)));
    assert_eq!(grown["overtaken"], json!(["event/a"]));

    let undone = amend(json!({ "title": "Less", "put": [event("b")], "remove": ["event/c"] }));
    assert_eq!((&undone["title"], &undone["manifests"]), (&json!("Less"), &json!(1)));
    assert_eq!(amend(json!({ "restore": ["event/a"] }))["diff"], json!([]));
}

#[test]
fn a_trial_gives_the_findings_of_unsaved_manifests_and_appends_nothing() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let hat = json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } });
    let change = editor
        .post(&format!("{DEV}/changes"), &json!({ "title": "Hat", "put": [hat] }))
        .expect(201)
        .json();
    let size = demo.log_size();
    let codes = |items: Value, change: &Value| {
        let theme = json!({ "kind": "theme", "id": "t", "name": "T", "spec": { "items": items } });
        let found = editor
            .post(&format!("{DEV}/checks"), &json!({ "put": [theme], "change": change }))
            .expect(200)
            .json();
        found["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["code"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(codes(json!("hat"), &Value::Null), ["invalid-value"]);
    assert_eq!(codes(json!(["hat"]), &Value::Null), ["missing-reference"]);
    assert!(codes(json!(["hat"]), &change["id"]).is_empty());
    assert_eq!(demo.log_size(), size);
}

#[test]
fn manifests_are_searched_sorted_and_traced_with_a_change_applied() {
    let demo = Almanac::demo();
    let ending =
        json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00", "duration": "P1D" });
    let season = json!({ "kind": "season", "id": "old", "name": "Old", "schedule": ending });
    demo.publish(DEV, &[renamed("a", "Zebra Fête"), renamed("b", "Aardvark fête"), season]);
    let editor = demo.api("editor");
    let mut sequel = event("sequel");
    sequel["schedule"] = json!({ "type": "relative", "to": "event/a", "startDay": 2 });
    let change = editor
        .post(&format!("{DEV}/changes"), &json!({ "title": "x", "put": [sequel] }))
        .expect(201)
        .json();
    let change = change["id"].as_str().unwrap();
    let refs = |query: &str| -> Vec<_> {
        editor.list(&format!("{DEV}/{query}")).iter().map(|view| view["ref"].clone()).collect()
    };

    assert_eq!(refs("manifests?q=F%C3%8ATE&sort=name&limit=1"), ["event/b", "event/a"]);
    assert_eq!(refs("manifests?kind=season,theme&status=ended"), ["season/old"]);
    assert_eq!(
        refs(&format!("manifests?kind=event&descending=true&change={change}")),
        ["event/sequel", "event/b", "event/a"]
    );
    assert_eq!(refs(&format!("manifests/event/a/uses?change={change}")), ["event/sequel"]);
    assert_eq!(editor.list(&format!("{DEV}/findings"))[0]["code"], "running-dry");
    editor.get(&format!("{DEV}/manifests?change=999")).problem(422);
}
