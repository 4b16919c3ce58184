//! A scheduled change says at once when it will not be published.

use serde_json::{Value, json};

use crate::reviews::gala;
use crate::support::{Almanac, PROD, Receiver, event, eventually};

const AT: &str = "2089-01-01T12:00:00Z";

pub fn scheduled(demo: &Almanac, manifest: &Value) -> String {
    let change = demo.approved(PROD, &json!({ "title": "Launch", "put": [manifest] }));
    demo.api("editor").post(&format!("{change}/publish"), &json!({ "at": AT })).expect(200);
    change
}

#[test]
fn each_cause_is_foretold_and_then_shows_on_the_change_in_its_list_and_by_webhook() {
    let demo = Almanac::demo_with(&[Receiver::ALLOWED]);
    let receiver = Receiver::start();
    let admin = demo.api("admin");
    let _second_node = demo.another_node();
    let webhook = json!({ "name": "Ops", "url": receiver.url, "topics": ["change.blocked"] });
    admin.post(&format!("{PROD}/webhooks"), &webhook).expect(201);
    let change = scheduled(&demo, &event("a"));
    let foretold = |step: Value| {
        admin.post("/v1/hindrances", &step).expect(200).json()["items"][0]["blocked"].clone()
    };
    let settles_on = |words: Option<&str>| {
        let blocked = admin.get(&change).json()["blocked"].clone();
        assert_eq!(
            blocked.as_str().map(|why| why.contains(words.unwrap_or("nothing"))),
            words.map(|_| true),
            "{blocked}"
        );
        let listed =
            || admin.list(&format!("{PROD}/changes?open=true&q=Launch"))[0]["blocked"].clone();
        eventually("its list agrees", || (listed() == blocked).then_some(()));
        blocked
    };
    settles_on(None);

    let freeze =
        json!({ "name": "Finals", "start": "2089-01-01T00:00:00Z", "end": "2089-01-02T00:00:00Z" });
    let warning = foretold(json!({ "game": "vanguard", "environment": "prod", "freeze": freeze }));
    let declared = admin.post(&format!("{PROD}/freezes"), &freeze).expect(201).json();
    assert_eq!(settles_on(Some("frozen for “Finals”")), warning);
    receiver.wait_for("will not be published at its time");
    admin.delete(&format!("{PROD}/freezes/{}", declared["id"].as_str().unwrap())).expect(204);
    settles_on(None);
    receiver.wait_for("after all");

    let warning = foretold(json!({ "user": "u3", "grants": [] }));
    admin.put("/v1/users/u3/grants", &json!({ "grants": [] })).expect(200);
    assert_eq!(settles_on(Some("needs 1 approval")), warning);
    let approval = json!({ "digest": admin.get(&change).json()["digest"] });
    admin.post(&format!("{change}/approve"), &approval).expect(200);
    settles_on(None);

    let warning = foretold(json!({ "game": "vanguard", "environment": "prod", "approvals": 2 }));
    admin.put(&format!("{PROD}/approvals"), &json!({ "approvals": 2 })).expect(200);
    assert_eq!(settles_on(Some("needs 1 approval")), warning);
    let activity = admin.get(&format!("{change}/activity")).text;
    assert_eq!(activity.matches("change.blocked").count(), 5, "two nodes note each once");
}

#[test]
fn a_sale_and_its_revert_cannot_both_be_scheduled_and_a_release_that_overtakes_one_is_warned() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    demo.publish(PROD, &[gala("Gala", &["full"])]);
    let revert =
        demo.approved(PROD, &json!({ "title": "Revert", "put": [gala("Gala", &["full"])] }));
    let schedule_the_revert =
        || editor.post(&format!("{revert}/publish"), &json!({ "at": "2089-01-03T00:00:00Z" }));
    let sale = scheduled(&demo, &gala("Gala", &["sale"]));
    assert!(schedule_the_revert().refusal(409).contains("both write “Gala”"));
    editor.post(&format!("{sale}/unschedule"), &json!({})).expect(200);
    schedule_the_revert().expect(200);
    editor.post(&format!("{sale}/publish"), &json!({ "at": AT })).problem(409);

    assert!(editor.get(&sale).text.contains("overtakes-scheduled"));
    editor.post(&format!("{sale}/publish"), &json!({})).expect(200);
    assert_eq!(editor.get(&revert).json()["blocked"], "another release has changed “Gala”");
}
