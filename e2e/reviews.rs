//! Sending a change back, reopening it, merging it, and publishing only what was seen.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, PROD, Receiver, assert_says, event, said};

pub fn gala(name: &str, tags: &[&str]) -> Value {
    let mut gala = event("gala");
    gala["name"] = name.into();
    gala["tags"] = json!(tags);
    gala
}

#[test]
fn a_change_that_is_sent_back_or_rejected_goes_on_and_its_reviewer_sees_what_differs() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    let editor = demo.api("editor");
    let approver = demo.api("approver");
    admin
        .post(&format!("{PROD}/webhooks"), &json!({ "name": "Ops", "url": receiver.url }))
        .expect(201);
    let change = demo
        .approved(PROD, &json!({ "title": "Gala", "put": [gala("Gala", &["a"]), event("other")] }));
    let step = |who: &crate::support::Api, step: &str, body: Value| {
        who.post(&format!("{change}/{step}"), &body)
    };
    let since_review = || approver.get(&format!("{change}/since-review")).expect(200).json();
    assert_eq!(since_review(), json!({ "review": null, "diff": [] }));

    let returned = step(&approver, "request-changes", json!({ "comment": "A grander name" }))
        .expect(200)
        .json();
    assert_eq!((&returned["state"], &returned["approvals"]), (&json!("draft"), &json!([])));
    assert_eq!(returned["returned"], json!({ "by": "u3", "comment": "A grander name" }));
    receiver.wait_for("needs changes");
    let renamed = json!({ "put": [gala("Grand Gala", &["a"])] });
    admin.send("PATCH", &change, renamed.to_string().as_bytes()).expect(200);
    assert!(step(&editor, "submit", json!({})).expect(200).json()["returned"].is_null());
    let difference =
        json!({ "ref": "event/gala", "path": "/name", "before": "Gala", "after": "Grand Gala" });
    assert_eq!(since_review()["diff"], json!([difference]));

    step(&editor, "reopen", json!({})).problem(409);
    let rejected = step(&approver, "reject", json!({})).expect(200).json();
    receiver.wait_for("is rejected");
    let reopened = step(&editor, "reopen", json!({})).expect(200).json();
    assert_eq!((&reopened["state"], &reopened["put"]), (&json!("draft"), &rejected["put"]));
    step(&editor, "submit", json!({})).expect(200);
    let approval = json!({ "digest": reopened["digest"] });
    // Closing a change does not clear anyone of having written it.
    step(&admin, "approve", approval.clone()).problem(403);
    step(&approver, "approve", approval.clone()).expect(200);
    step(&editor, "publish", approval).expect(200);
    step(&editor, "reopen", json!({})).problem(409);
    assert_says(demo.verified(&[]), 0, "Sound");
    assert_says(said(&mut demo.shell("rebuild --check")), 0, "The read models are what");
}

#[test]
fn bringing_a_change_up_to_date_keeps_both_lists_and_asks_about_a_true_clash() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    demo.publish(DEV, &[gala("Gala", &["a"]), event("gone")]);
    let change = json!({ "title": "Mine", "put": [gala("My Gala", &["a", "mine"])], "remove": ["event/gone"] });
    let change = demo.approved(DEV, &change);
    let update = |body: &Value| editor.post(&format!("{change}/update"), body);
    update(&json!({})).problem(409);
    demo.publish(DEV, &[gala("Their Gala", &["a", "theirs"])]);

    let conflicts = editor.list(&format!("{change}/conflicts"));
    assert_eq!(
        conflicts[0]["clashes"],
        json!([{ "path": "/name", "mine": "My Gala", "theirs": "Their Gala" }])
    );
    let choice = |release: u32| json!({ "choices": [{ "ref": "event/gala", "release": release, "path": "/name", "keep": "theirs" }] });
    for unanswered in [json!({}), choice(1)] {
        assert_eq!(update(&unanswered).problem(409)["findings"][0]["path"], "/name");
    }
    let once = || {
        editor
            .header("idempotency-key", "once")
            .post(&format!("{change}/update"), &choice(2))
            .expect(200)
            .json()
    };
    let updated = once();
    assert_eq!(updated["put"], json!([gala("Their Gala", &["a", "theirs", "mine"])]));
    assert_eq!((&updated["remove"], &updated["overtaken"]), (&json!(["event/gone"]), &json!([])));
    assert_eq!(once(), updated);
}

#[test]
fn publishing_with_a_digest_that_is_stale_publishes_nothing() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let change = demo.approved(DEV, &json!({ "title": "Gala", "put": [event("a")] }));
    let seen = editor.get(&change).json()["digest"].clone();
    demo.api("admin").put(&change, &json!({ "title": "Gala", "put": [event("b")] })).expect(200);
    editor.post(&format!("{change}/submit"), &json!({})).expect(200);
    for request in [json!({ "digest": seen }), json!({ "digest": seen, "at": "2089-01-01T00:00Z" })]
    {
        assert!(
            editor
                .post(&format!("{change}/publish"), &request)
                .refusal(409)
                .contains("edited since you read it")
        );
    }
}

#[test]
fn reopening_gets_round_no_review() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let editor = demo.api("editor");
    let change = demo.approved(PROD, &json!({ "title": "Given up", "put": [event("a")] }));
    editor.post(&format!("{change}/withdraw"), &json!({})).expect(200);
    admin.post(&format!("{change}/reopen"), &json!({})).expect(200);
    let submitted = admin.post(&format!("{change}/submit"), &json!({})).expect(200).json();
    admin
        .post(&format!("{change}/approve"), &json!({ "digest": submitted["digest"] }))
        .problem(403);

    let lowering =
        admin.put(&format!("{PROD}/approvals"), &json!({ "approvals": 0 })).expect(200).json();
    let lowering = format!("/v1/changes/{}", lowering["change"].as_str().unwrap());
    admin.post(&format!("{lowering}/withdraw"), &json!({})).expect(200);
    editor.post(&format!("{lowering}/reopen"), &json!({})).problem(403);
    admin.post(&format!("{lowering}/reopen"), &json!({})).expect(200);
}

#[test]
fn removing_a_manifest_and_having_it_rolled_back_gets_round_no_review() {
    let demo = Almanac::demo();
    let step = |who, change: &str, step: &str| {
        demo.api(who).post(&format!("{change}/{step}"), &json!({})).expect(200).json()
    };
    let open = |who, path: String, body: Value| {
        let change = demo.api(who).post(&path, &body).expect(201).header("location");
        step(who, &change, "submit");
        change
    };
    let changes = || format!("{DEV}/changes");
    let written = open("admin", changes(), json!({ "title": "Mine", "put": [event("mine")] }));
    let release = step("admin", &written, "publish")["release"].take();
    let removal = open("editor", changes(), json!({ "title": "Gone", "remove": ["event/mine"] }));
    step("editor", &removal, "publish");
    let rollback = open("editor", format!("{DEV}/rollback"), json!({ "release": release }));
    step("editor", &rollback, "publish");

    let promotion = json!({ "from": "dev", "refs": ["event/mine"] });
    let promotion = open("editor", format!("{PROD}/promote"), promotion);
    let approval = json!({ "digest": demo.api("admin").get(&promotion).json()["digest"] });
    demo.api("admin").post(&format!("{promotion}/approve"), &approval).problem(403);
}

#[test]
fn a_closed_change_and_its_last_review_are_read_back_through_every_save() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let put: Vec<_> = (0..100).map(|number| event(&format!("e{number}"))).collect();
    let change = editor.post(&format!("{PROD}/changes"), &json!({ "title": "Many", "put": put }));
    let change = change.expect(201).header("location");
    let step = |who, step: &str, body: Value| {
        demo.api(who).post(&format!("{change}/{step}"), &body).expect(200).json()
    };
    let save = |body: Value| editor.send("PATCH", &change, body.to_string().as_bytes()).expect(200);
    for take in 0..40 {
        save(
            json!({ "put": [gala(&format!("Take {take}"), &["a"])], "restore": [format!("event/e{take}")] }),
        );
    }
    step("editor", "submit", json!({}));
    step("approver", "request-changes", json!({ "comment": "Once more" }));
    let last = save(json!({ "put": [gala("Last", &["a"])] })).json();
    let since_review =
        demo.api("approver").get(&format!("{change}/since-review")).expect(200).json();
    assert_eq!(
        since_review["diff"],
        json!([{ "ref": "event/gala", "path": "/name", "before": "Take 39", "after": "Last" }])
    );

    step("editor", "withdraw", json!({}));
    assert_eq!(editor.get(&change).expect(200).json()["put"], last["put"]);
    assert_eq!(step("editor", "reopen", json!({}))["digest"], last["digest"]);
    let longest = r#"SELECT max(length(data))::text FROM events WHERE entry LIKE '%"change.revised"%' AND data LIKE '%"gala"%'"#;
    assert!(demo.database().run(longest)[0].parse::<u32>().unwrap() < 1000);
    assert_says(demo.verified(&[]), 0, "Sound");
}

#[test]
fn the_log_names_what_was_stopped() {
    let demo = Almanac::demo();
    demo.publish(PROD, &[gala("Grand Gala", &["a"])]);
    demo.place_a_stop("event/gala");
    let latest = demo.api("editor").get(&format!("{PROD}/log?limit=1")).expect(200).json();
    assert_eq!(latest["items"][0]["summary"], "stopped event/gala, Grand Gala: A test");
}
