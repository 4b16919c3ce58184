use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV, PROD, event};

fn siege(name: &str) -> Value {
    let schedule = json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" });
    json!({ "kind": "event", "id": "siege", "name": name, "schedule": schedule })
}

/// The XPath of a row that says all of `words`, in the card with this title.
fn row(card: &str, words: &[&str]) -> String {
    let says: String = words.iter().map(|word| format!("[contains(., '{word}')]")).collect();
    format!("//section[h2 = '{card}']//li{says}")
}

#[test]
fn the_overview_follows_what_colleagues_do_without_a_reload() {
    let demo = Almanac::demo();
    let browser = Browser::open(&format!("{}/g/vanguard/dev", demo.url));
    browser.click("Admin");
    browser.see("Nothing is on the air.");
    browser.see("Nothing waits for you.");

    demo.publish(DEV, &[siege("Siege"), event("gala")]);
    browser.text_at(&row("Live now", &["Siege", "no end"]));
    browser.text_at(&row("Changing next", &["Event gala starts", "1 Mar 2090, 09:00 UTC"]));

    demo.approved(DEV, &json!({ "title": "A longer siege", "put": [siege("Long Siege")] }));
    browser.text_at(&row("Waiting for you", &["to publish", "A longer siege"]));
    demo.publish(DEV, &[siege("Short Siege")]);
    browser.text_at(&row("Needs attention", &["overtaken", "A longer siege"]));

    let stop = json!({ "ref": "event/siege", "reason": "Walls leak" });
    demo.api("editor").post(&format!("{DEV}/stops"), &stop).expect(201);
    browser.text_at(&row("Needs attention", &["Short Siege", "Walls leak", "Editor"]));
    browser.see("Nothing is on the air.");
    browser.click("Lift the stop");
    browser.click("Lift it now");
    browser.text_at(&row("Live now", &["Short Siege"]));
}

#[test]
fn an_approver_approves_and_stops_on_a_phone() {
    let demo = Almanac::demo();
    demo.publish(PROD, &[siege("Siege")]);
    let browser = Browser::open(&demo.url);
    browser.become_a_phone();
    let fits = || {
        let spare =
            "return document.documentElement.clientWidth - document.documentElement.scrollWidth";
        assert_eq!(browser.evaluate(spare, &Value::Null), 0);
    };
    browser.click("Approver");
    browser.see("Live to players");
    browser.click_at(&format!("{}//a", row("Waiting for you", &["to approve"])));
    browser.click("Approve");
    browser.see("Approvals: 1 of 1");
    fits();

    browser.click("Menu");
    browser.go_to_page("Events and themes");
    browser.fill("Search", "siege");
    browser.click("Siege");
    browser.click("Stop");
    browser.see("Nothing else depends on it.");
    browser.fill("Why?", "Walls leak");
    browser.click("Stop it now");
    browser.see("Lift the stop");
    fits();
    let snapshot = demo.api("server").get(&format!("{PROD}/snapshot")).expect(200).json();
    assert_eq!(snapshot["stopped"], json!(["event/siege"]));
}
