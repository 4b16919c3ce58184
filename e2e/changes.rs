//! A change's way from draft to release.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, PROD, event};

fn changing(id: &str, multiplier: u32) -> Value {
    let mut manifest = event(id);
    manifest["spec"] = json!({ "xpMultiplier": multiplier });
    json!({ "title": format!("XP times {multiplier}"), "put": [manifest] })
}

#[test]
fn a_change_is_published_only_once_someone_else_has_approved_its_digest() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let editor = demo.api("editor");
    let approver = demo.api("approver");
    let opened = editor.post(&format!("{PROD}/changes"), &changing("gala", 2)).expect(201);
    let path = opened.header("location");
    let first = opened.json()["digest"].clone();
    assert_eq!(opened.header("etag"), first.to_string());
    assert_eq!(opened.json()["state"], "draft");
    let at = |step: &str| format!("{path}/{step}");
    let nothing = json!({});

    editor.post(&at("publish"), &nothing).problem(409);
    assert_eq!(editor.post(&at("submit"), &nothing).expect(200).json()["state"], "inReview");
    assert_eq!(
        editor.post(&at("publish"), &nothing).refusal(409),
        "the change still needs 1 approval"
    );
    editor.post(&at("approve"), &json!({ "digest": first })).problem(403);
    let approved = approver.post(&at("approve"), &json!({ "digest": first })).expect(200).json();
    assert_eq!(approved["state"], "approved");

    let revised = admin.header("if-match", &first.to_string()).put(&path, &changing("gala", 3));
    let revised = revised.expect(200).json();
    assert_eq!((&revised["state"], &revised["approvals"]), (&json!("draft"), &json!([])));
    editor.header("if-match", &first.to_string()).put(&path, &changing("gala", 4)).problem(412);
    editor.post(&at("submit"), &nothing).expect(200);
    approver.post(&at("approve"), &json!({ "digest": first })).problem(409);
    let second = json!({ "digest": revised["digest"] });
    assert!(admin.post(&at("approve"), &second).refusal(403).contains("you wrote part of this"));
    approver.post(&at("approve"), &second).expect(200);

    let before = editor.get(PROD).json()["release"].as_u64().unwrap();
    assert_eq!(editor.post(&at("publish"), &nothing).expect(200).json()["release"], before + 1);
    assert!(
        editor
            .post(&at("publish"), &nothing)
            .refusal(409)
            .contains("already published, as release")
    );
    let published = editor.get(&format!("{PROD}/manifests/event/gala")).expect(200).json();
    assert_eq!(published["manifest"]["spec"]["xpMultiplier"], 3);
    let steps = editor.list(&format!("{}?limit=2", at("activity")));
    let steps: Vec<_> = steps.iter().map(|step| step["type"].as_str().unwrap()).collect();
    let expected = "change.opened change.submitted change.approved change.revised \
                    change.submitted change.approved release.published";
    assert_eq!(steps.join(" "), expected);
}

#[test]
fn an_overtaken_change_is_refused_until_it_is_revised() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let [first, second] =
        [2, 3].map(|multiplier| demo.approved(DEV, &changing("gala", multiplier)));
    editor.post(&format!("{first}/publish"), &json!({})).expect(200);

    assert_eq!(editor.get(&second).json()["overtaken"], json!(["event/gala"]));
    assert!(
        editor.post(&format!("{second}/publish"), &json!({})).refusal(409).contains("event/gala")
    );
    let revised = editor.put(&second, &changing("gala", 3)).expect(200).json();
    let diff =
        json!([{ "ref": "event/gala", "path": "/spec/xpMultiplier", "before": 2, "after": 3 }]);
    assert_eq!((&revised["overtaken"], &revised["diff"]), (&json!([]), &diff));
    editor.post(&format!("{second}/submit"), &json!({})).expect(200);
    editor.post(&format!("{second}/publish"), &json!({})).expect(200);

    let removal = demo.approved(DEV, &json!({ "title": "Drop it", "remove": ["event/gala"] }));
    editor.post(&format!("{removal}/publish"), &json!({})).expect(200);
    assert_eq!(editor.get(&second).json()["diff"], diff, "a closed change keeps its diff");
    editor.get(&format!("{DEV}/manifests/event/gala")).problem(404);
    let history = editor.list(&format!("{DEV}/manifests/event/gala/history?limit=1"));
    assert_eq!(history.iter().map(|version| &version["release"]).collect::<Vec<_>>(), [3, 2, 1]);
    assert_eq!((&history[0]["manifest"], &history[1]["diff"]), (&Value::Null, &diff));
    assert_eq!(editor.get(&format!("{DEV}/releases/2")).expect(200).json()["title"], "XP times 3");
    assert_eq!(editor.list(&format!("{DEV}/changes?state=published&limit=2")).len(), 3);
}

#[test]
fn a_change_that_breaks_a_rule_is_saved_with_its_findings_and_cannot_be_submitted() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let mut manifest = event("gala");
    manifest["spec"] = json!({ "rewards": [{ "item": "credit", "quantity": 5 }] });
    let change = json!({ "title": "Gala", "put": [manifest] });
    let opened = editor.post(&format!("{PROD}/changes"), &change).expect(201);

    let finding = &opened.json()["findings"][0];
    assert_eq!(finding["code"], "missing-reference");
    assert_eq!(finding["path"], "/spec/rewards/0/item");
    assert!(finding["message"].as_str().unwrap().ends_with("did you mean \"credits\"?"));
    let submit = format!("{}/submit", opened.header("location"));
    assert_eq!(editor.send("POST", &submit, b"").problem(422)["findings"][0], *finding);
}

#[test]
fn a_risk_is_published_only_with_a_reason_which_the_release_keeps() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let mut running = event("gala");
    running["schedule"] = json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" });
    demo.publish(DEV, &[running]);
    let publish =
        demo.approved(DEV, &json!({ "title": "End", "remove": ["event/gala"] })) + "/publish";

    assert_eq!(editor.post(&publish, &json!({})).problem(422)["findings"][0]["severity"], "risk");
    let accept =
        json!([{ "code": "live-window-cut", "ref": "event/gala", "reason": "An exploit" }]);
    editor.post(&publish, &json!({ "accept": accept })).expect(200);
    assert_eq!(editor.get(&format!("{DEV}/releases/2")).json()["accepted"], accept);
}

#[test]
fn an_edit_of_a_version_that_has_moved_on_is_overtaken_from_the_start() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let read = editor.list(&format!("{PROD}/manifests?kind=theme")).remove(0);
    let reference = read["ref"].as_str().unwrap();
    let overtaken = |release: &serde_json::Value| {
        let change =
            json!({ "title": "x", "put": [read["manifest"]], "bases": { reference: release } });
        editor.post(&format!("{PROD}/changes"), &change).expect(201).json()["overtaken"].clone()
    };
    assert_eq!(overtaken(&read["release"]), json!([]));
    assert_eq!(overtaken(&json!(0)), json!([reference]));
}

#[test]
fn changes_releases_and_the_log_are_narrowed_by_words_and_by_person() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    for (title, id) in [("50% off hats", "hats"), ("500 off boots", "boots")] {
        let change = demo.approved(DEV, &json!({ "title": title, "put": [event(id)] }));
        editor.post(&format!("{change}/publish"), &json!({})).expect(200);
    }
    let person = |who| demo.api(who).get("/v1/session").json()["user"]["id"].clone();
    let author = person("editor");
    let other = person("auditor");
    for list in ["changes?", "releases?", "log?q=release.published+"] {
        let count = |words: &str, by: &Value| {
            let list = if list.ends_with('?') { format!("{list}q=") } else { list.into() };
            editor.list(&format!("{DEV}/{list}{words}&by={}", by.as_str().unwrap())).len()
        };
        let counts = [count("OFF", &author), count("50%25", &author), count("off", &other)];
        assert_eq!(counts, [2, 1, 0], "{list}");
    }
    editor.get(&format!("{DEV}/log?q=%00")).problem(422);
    assert_eq!(editor.list(&format!("{DEV}/manifests?refs=event/hats,event/none")).len(), 1);
    editor.get(&format!("{DEV}/manifests?refs=hats")).problem(422);
}
