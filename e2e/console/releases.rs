use serde_json::json;

use super::browser::Browser;
use crate::support::{Almanac, DEV, PROD, event};

#[test]
fn scheduling_a_change_inside_a_freeze_asks_for_a_reason() {
    let demo = Almanac::demo();
    let change = demo.approved(PROD, &json!({ "title": "Gala", "put": [event("gala")] }));
    let browser = Browser::open(&format!("{}/g/vanguard/prod/releases", demo.url));
    browser.click("Admin");
    browser.click("Declare a freeze");
    browser.fill("What for?", "Finals");
    browser.type_into("From", "010120800900AM");
    browser.type_into("Until", "011020800900AM");
    browser.click("Declare");
    browser.see("to come");

    browser.go_to_page("Changes");
    browser.click("Gala");
    browser.click("Publish");
    browser.click("At a set time");
    browser.type_into("Publish at", "010520800900AM");
    browser.see("That is in the freeze “Finals”.");
    browser.fill("Why is this acceptable?", "It is for the finals");
    browser.click("Schedule for prod");
    browser.see("Almanac publishes this on 5 Jan 2080, 09:00");
    browser.see("It is for the finals");
    browser.click("Unschedule");
    browser.see("Admin unscheduled");
    assert_eq!(demo.api("editor").get(&change).json()["state"], "approved");
}

#[test]
fn a_part_of_a_comparison_is_promoted_and_lowering_approvals_goes_to_review() {
    let demo = Almanac::demo();
    demo.publish(DEV, &[event("a"), event("b")]);
    let browser = Browser::open(&format!("{}/g/vanguard/dev/releases", demo.url));
    browser.click("Admin");
    browser.click("Compare");
    browser.see("They differ in 2 manifests.");
    browser.choose("Before", "staging");
    browser.click("Take the event “Event b”");
    browser.click("Promote 1 manifest to staging");
    browser.see("Promote from dev");
    assert_eq!(browser.count("//h2[contains(., 'Event · ')]"), 1);

    browser.go_to_page("Games");
    browser.click("Set the approvals of vanguard/prod");
    browser.choose("Approvals that a change needs", "0");
    browser.click("Set approvals");
    browser.see("a change to prod needs 0 approvals");
    browser.see_disabled("Approve");
}

#[test]
fn bringing_a_change_up_to_date_shows_and_keeps_the_colleagues_edit() {
    let demo = Almanac::demo();
    let gala = |name: &str, multiplier: u8| {
        [
            json!({ "kind": "event", "id": "gala", "name": name, "spec": { "xpMultiplier": multiplier } }),
        ]
    };
    demo.publish(DEV, &gala("Gala", 2));
    let change = demo.approved(DEV, &json!({ "title": "More XP", "put": gala("Gala", 3) }));
    demo.publish(DEV, &gala("Grand Gala", 2));
    let browser =
        Browser::open(&format!("{}/g/vanguard/dev{}", demo.url, change.replace("/v1", "")));
    browser.click("Editor");
    browser.see("Release 2 has written Gala. That edit and this change’s are both kept.");
    browser.click("Bring up to date");
    browser.see("Editor revised");
    let revised = demo.api("editor").get(&change).json();
    assert_eq!(
        (&revised["put"], &revised["overtaken"]),
        (&json!(gala("Grand Gala", 3)), &json!([]))
    );
}
