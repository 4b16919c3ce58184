use serde_json::json;

use super::browser::Browser;
use crate::support::{Almanac, DEV, PROD};

#[test]
fn a_tie_in_is_promoted_signed_off_three_times_published_stopped_and_rolled_back() {
    let demo = Almanac::demo();
    let spec = json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T", "signOffs": ["legal", "brand", "platform"] });
    demo.publish(
        DEV,
        &[
            json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } }),
            json!({ "kind": "tieIn", "id": "hat", "name": "Hat Trick", "spec": spec }),
        ],
    );
    let snapshot = || demo.api("server").get(&format!("{PROD}/snapshot")).expect(200).json();
    let browser = Browser::open(&format!("{}/g/vanguard/dev/catalogue/tieIn/hat", demo.url));
    let turn_of = |who: &str| {
        browser.click("Sign out");
        browser.click(who);
    };
    browser.click("Editor");
    browser.click("Promote to prod");
    browser.click("Submit");
    browser.see("Approvals: 0 of 3");
    let review = browser.address();
    let change = format!("/v1/changes/{}", review.rsplit('/').next().unwrap());
    let editor = demo.api("editor");
    let digest = editor.get(&change).json()["digest"].clone();
    demo.api("legal")
        .post(&format!("{change}/approve"), &json!({ "digest": digest, "capacity": "legal" }))
        .expect(200);
    browser.see("Legal, for legal");
    editor.send("PATCH", &change, br#"{"title": "Hat Trick goes live"}"#).expect(200);
    browser.see("Approvals: 0 of 3");
    browser.click("Submit");
    browser.see_disabled("Approve");

    for (count, who) in (1..).zip(["Legal", "Brand", "Platform"]) {
        turn_of(who);
        browser.click(&format!("Sign off for {}", who.to_lowercase()));
        browser.see(&format!("Approvals: {count} of 3"));
    }
    browser.click("Publish");
    browser.click("Publish to prod");
    browser.see("Game servers have it");
    assert_eq!(snapshot()["manifests"]["tieIn/hat"]["name"], "Hat Trick");

    turn_of("Editor");
    browser.click("Hat Trick");
    browser.click("Stop");
    browser.see("This also takes down Hat.");
    browser.fill("Why?", "The partner asked");
    browser.click("Stop it now");
    browser.see("Lift the stop");
    assert_eq!(snapshot()["stopped"], json!(["item/hat", "tieIn/hat"]));

    browser.click("Releases");
    browser.click("Roll back to this");
    browser.see("Roll back to release");
    browser.see("A sign-off for legal");
    assert_eq!(editor.list(&format!("{PROD}/changes?open=true"))[0]["manifests"], 2);
}
