use std::process::Command;

use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV, PROD};

#[test]
fn an_event_that_an_editor_schedules_and_an_approver_approves_reaches_game_servers() {
    let server = Almanac::demo();
    let browser = Browser::open(&server.url);
    browser.click("Editor");
    browser.click("+ Schedule");
    browser.fill("Name", "Triple XP Tuesday");
    browser.fill("XP multiplier", "3");
    browser.click("Weekly");
    browser.choose("Time zone", "Europe/Berlin");
    browser.click("Tue");
    browser.click("Fri");
    browser.type_into("Starts at", "0630PM");
    browser.fill("Lasts", "4");
    browser.choose("Lasts, unit", "hours");
    browser.type_into("From", "010120201200AM");
    browser.see("Tuesdays at 18:30 Berlin, for 4 hours, from 1 January 2020");
    browser.click("Save and review");

    browser.click("Submit");
    browser.see("You wrote this change, so someone else must approve it.");
    browser.see_disabled("Approve");
    browser.see_disabled("Publish");
    browser.sign_out();

    browser.click("Approver");
    browser.click("Approve");
    browser.see("Approvals: 1 of 1");
    assert_eq!(curl_snapshot(&server)["manifests"].get("event/triple-xp-tuesday"), None);
    browser.click("Publish");
    browser.click("Publish to prod");
    browser.see("Game servers have it");

    let snapshot = curl_snapshot(&server);
    let expected = json!({
        "kind": "event", "id": "triple-xp-tuesday", "name": "Triple XP Tuesday",
        "schedule": {
            "type": "cron", "zone": "Europe/Berlin", "cron": "30 18 * * TUE", "duration": "PT4H",
            "from": "2020-01-01T00:00",
        },
        "spec": { "xpMultiplier": 3 },
    });
    assert_eq!(snapshot["manifests"]["event/triple-xp-tuesday"], expected);
    let windows = snapshot["windows"].as_array().unwrap();
    assert!(windows.iter().any(|window| window["ref"] == "event/triple-xp-tuesday"));
}

#[test]
fn a_refused_form_keeps_what_was_typed_and_its_draft_can_be_edited_later() {
    let server = Almanac::demo();
    let browser = Browser::open(&server.url);
    browser.click("Editor");
    browser.click("+ Schedule");
    browser.fill("Name", "Café Night");
    browser.fill("XP multiplier", "0");
    browser.click("Save and review");
    browser.text_at("//div[div/label/span = 'XP multiplier']/p[@role = 'alert']");
    browser.see("Mend what is marked");
    assert_eq!(browser.value_of("Id"), "cafe-night");

    browser.fill("XP multiplier", "1.5");
    browser.click("Save and review");
    browser.see("Event · Café Night");
    browser.click("Edit");
    browser.fill("Name", "Café Weekend");
    browser.click("Save and review");
    browser.see("Editor revised");
    browser.reload();
    browser.see("Event · Café Weekend");
    browser.see("event/cafe-night");
    assert_eq!(browser.text_at("//tr[th = 'XP multiplier']/td"), "1.5");
}

#[test]
fn an_overtaken_change_is_brought_up_to_date_and_its_risk_needs_a_reason() {
    let server = Almanac::demo();
    let running = |name| {
        let schedule = json!({ "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" });
        [json!({ "kind": "event", "id": "siege", "name": name, "schedule": schedule })]
    };
    server.publish(DEV, &running("Siege"));
    let browser = Browser::open(&format!("{}/g/vanguard/dev/catalogue", server.url));
    browser.click("Editor");
    browser.click("Siege");
    browser.click("Propose removing it");
    browser.see("Players are in this window now");

    server.publish(DEV, &running("The Long Siege"));
    browser.reload();
    browser.see_disabled("Submit");
    browser.click("Keep mine");
    browser.click("Bring up to date");
    browser.see("Event · The Long Siege");
    browser.click("Submit");
    browser.click("Publish");
    browser.fill("Why is this acceptable?", "The walls can be walked through");
    browser.click("Publish to dev");
    browser.see("This is release 3.");
    browser.go_to_page("Releases");
    browser.see("The walls can be walked through");
}

fn curl_snapshot(server: &Almanac) -> Value {
    let output = Command::new("curl")
        .args(["--silent", "--show-error", "--fail", "--noproxy", "*", "--header"])
        .arg(format!("Authorization: Bearer {}", server.token("server")))
        .arg(format!("{}{PROD}/snapshot", server.url))
        .output()
        .expect("this test needs curl on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
