//! The console saves what it shows, and says what will happen.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV, event};

fn open(server: &Almanac, who: &str, page: &str) -> Browser {
    let browser = Browser::open(&format!("{}/g/vanguard/{page}", server.url));
    browser.click(who);
    browser
}

fn drafted(server: &Almanac, reference: &str) -> Value {
    let editor = server.api("editor");
    let open = editor.list(&format!("{DEV}/changes?open=true"));
    let path = format!("{DEV}/manifests/{reference}?change={}", open[0]["id"].as_str().unwrap());
    editor.get(&path).expect(200).json()["manifest"].clone()
}

#[test]
fn a_count_that_a_schedule_cannot_hold_is_not_saved_as_another() {
    let server = Almanac::demo();
    let browser = open(&server, "Editor", "dev/new/event");
    let can_be_saved = || {
        browser
            .evaluate("return document.querySelector('form.editor').checkValidity()", &Value::Null)
    };
    browser.fill("Name", "Raid");
    browser.click("Weekly");
    browser.fill("Every", "0");
    browser.see("Enter a whole number from 1");
    assert_eq!(can_be_saved(), false);
    browser.fill("Every", "2");
    browser.fill("Lasts", "-3");
    browser.see("A length of time cannot be negative.");
    assert_eq!(can_be_saved(), false);
    browser.fill("Lasts", "1.5");
    browser.see("1 day and 12 hours");
    assert_eq!(browser.value_of("Lasts"), "1.5");
    browser.click("Save");
    browser.see("Everything is saved.");
    let schedule = &drafted(&server, "event/raid")["schedule"];
    assert_eq!(schedule["duration"], "P1DT12H");
    assert!(schedule["rule"].as_str().unwrap().contains("INTERVAL=2"), "{schedule}");
}

#[test]
fn a_config_type_orders_its_fields_refuses_crossed_bounds_and_a_new_flag_can_be_no() {
    let server = Almanac::demo();
    let schema = json!({ "type": "object", "properties": { "odds": { "type": "integer" } } });
    let of_type = json!({ "kind": "configType", "id": "chest", "name": "Chest", "spec": { "schema": schema } });
    let config = json!({ "kind": "config", "id": "winter", "name": "Winter", "spec": { "type": "chest", "value": { "odds": 5 } } });
    server.publish(DEV, &[of_type, config]);
    let browser = open(&server, "Editor", "dev/edit/configType/chest");
    browser.fill("Least", "10");
    browser.fill("Most", "9");
    browser.text_at("//div[div/label/span = 'Most']/p[contains(., 'No value can fit')]");
    browser.fill("Least", "1");
    browser.fill("New field", &format!("rare{}", Key::Enter));
    browser.choose("rare holds", "Yes or no");
    browser.click_at("//div[strong = 'rare']/label");
    browser.fill("New field", &format!("banner{}", Key::Enter));
    browser.click("Move banner up");
    browser.click("Save");
    browser.see("Everything is saved.");

    browser.go(&format!("{}/g/vanguard/dev/edit/config/winter", server.url));
    browser.see("Unsaved.");
    let labels = "return [...document.querySelectorAll('.group label')].map(label => label.innerText.trim())";
    assert_eq!(browser.evaluate(labels, &Value::Null), json!(["Odds", "Banner", "Rare"]));
    browser.click("Save");
    browser.see("Everything is saved.");
    assert_eq!(
        drafted(&server, "config/winter")["spec"]["value"],
        json!({ "odds": 5, "rare": false })
    );
}

#[test]
fn the_calendar_cuts_off_no_name_on_a_phone() {
    let server = Almanac::demo();
    let browser = open(&server, "Editor", "prod/timeline?zoom=calendar");
    browser.become_a_phone();
    browser.text_at("//*[@class = 'week']/button");
    let cut_off = "return [document.documentElement, ...document.querySelectorAll('.month :is(.body, .day button)')]
        .filter(part => part.scrollWidth > part.clientWidth).map(part => part.innerText.slice(0, 80))";
    assert_eq!(browser.evaluate(cut_off, &Value::Null), json!([]));
}

#[test]
fn an_approver_is_told_who_can_roll_back_and_what_lifting_a_stop_does() {
    let server = Almanac::demo();
    let editor = server.api("editor");
    let item =
        json!({ "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } });
    let prices = json!([{ "amount": "4.99", "currency": "USD" }]);
    let offer = json!({ "kind": "offer", "id": "sale", "name": "Sale", "spec": { "items": [{ "item": "hat" }], "prices": prices } });
    server.publish(DEV, &[event("gala"), item, offer]);
    for reference in ["event/gala", "item/hat", "offer/sale"] {
        editor
            .post(&format!("{DEV}/stops"), &json!({ "ref": reference, "reason": "Broken" }))
            .expect(201);
    }
    let removal = server.approved(DEV, &json!({ "title": "Remove", "remove": ["event/gala"] }));
    editor.post(&format!("{removal}/publish"), &json!({})).expect(200);

    let browser = open(&server, "Approver", "dev/releases");
    browser.see_disabled("Roll back to this");
    browser.see("Rolling back or promoting writes a change for review. This takes the editor");
    browser.go_to_page("Overview");
    for (name, outcome) in [
        ("Event gala", "It has been removed, so nothing goes back on the air."),
        ("Sale", "It stays off the air until the stop of “Hat” is lifted too."),
        (
            "Hat",
            "It goes back on the air at once, whenever its schedule has it on. So does the offer “Sale”.",
        ),
    ] {
        browser.click_at(&format!("//li[.//a = '{name}']//button[. = 'Lift the stop']"));
        browser.see(outcome);
        browser.click("Lift it now");
        browser.text_at(&format!("//main[not(.//dialog)][not(.//li[.//a = '{name}']//button)]"));
    }
}
