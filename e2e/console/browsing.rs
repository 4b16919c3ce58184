use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV, event, eventually};

#[test]
fn a_list_is_searched_sorted_filtered_and_paged_in_its_url() {
    let demo = Almanac::demo();
    let mut manifests: Vec<_> = (10..70).map(|number| event(&format!("e{number}"))).collect();
    manifests.push(json!({ "kind": "theme", "id": "snow", "name": "Snow" }));
    demo.publish(DEV, &manifests);
    let browser = Browser::open(&format!("{}/g/vanguard/dev/browse/events", demo.url));
    let starts_with = |name: &str| browser.text_at(&format!("//tbody/tr[1][td/a = '{name}']"));
    browser.click("Editor");
    browser.choose("Order", "Name, Z to A");
    starts_with("Snow");
    browser.click("Next page");
    starts_with("Event e20");
    browser.reload();
    starts_with("Event e20");
    browser.see_disabled("Next page");

    browser.choose("Kind", "Events");
    starts_with("Event e69");
    browser.fill("Search", "E4");
    starts_with("Event e49");
    browser.reload();
    starts_with("Event e49");
    assert_eq!((browser.value_of("Search"), browser.count("//tbody/tr")), ("E4".into(), 10));
    browser.choose("Status", "Live now");
    browser.click("Clear the filters");
    starts_with("Event e10");

    browser.go_to_page("Log");
    browser.fill("Search", "published release");
    eventually("one event is left", || (browser.count("//tbody/tr") == 1).then_some(()));
    browser.choose("Person", "By Auditor");
    browser.see("Nothing matches");
}

#[test]
fn what_only_a_draft_has_is_listed_has_a_page_and_can_be_taken_out() {
    let demo = Almanac::demo();
    demo.publish(DEV, &[json!({ "kind": "mode", "id": "duel", "name": "The Duel" })]);
    let mut cup = event("cup");
    cup["spec"] = json!({ "mode": "duel" });
    let draft = json!({ "title": "Untitled", "put": [cup, event("fair")] });
    demo.api("editor").post(&format!("{DEV}/changes"), &draft).expect(201);
    let browser = Browser::open(&format!("{}/g/vanguard/dev/catalogue", demo.url));
    browser.click("Editor");
    browser.click_at("//td[contains(., 'new in your draft')]/a[. = 'Event cup']");
    browser.see("Only your draft has this.");
    browser.see("1 Mar 2090, 09:00");
    browser.click("The Duel");
    browser.text_at("//section[h2 = 'Where it is used']//a[. = 'Event cup']");

    browser.click("Review draft");
    browser.click("Rename");
    browser.fill("Title", "Spring fair");
    browser.click("Save the title");
    browser.text_at("//h1[. = 'Spring fair']");
    browser.click_at("//section[contains(., 'Event cup')]//button[. = 'Take out']");
    browser.click("Take it out");
    eventually("the draft holds one manifest", || {
        let open = demo.api("editor").list(&format!("{DEV}/changes?q=FAIR+spring"));
        (open[0]["manifests"] == 1).then_some(())
    });
}

#[test]
fn the_palette_finds_manifests_and_commands_and_a_theme_is_remembered() {
    let demo = Almanac::demo();
    let browser = Browser::open(&demo.url);
    browser.click("Editor");
    let pick = |typed: &str, first: &str| {
        browser.type_into("Game", &format!("{}k", Key::Control));
        browser.text_at("//dialog//input");
        let type_keys = |keys: &str| browser.type_into("What to find", keys);
        type_keys(typed);
        browser.text_at(&format!("//li[@aria-selected = 'true'][span = '{first}']"));
        type_keys(&Key::Enter.to_string());
    };
    pick("cold front pass", "Cold Front Pass");
    browser.see("Tiers · 20");
    assert_eq!(
        browser.evaluate("return document.title", &Value::Null),
        "Cold Front Pass · Almanac"
    );
    pick("switch dev", "Switch to Vanguard dev");
    browser.see("Nothing published yet");

    let page_colour =
        || browser.evaluate("return getComputedStyle(document.body).backgroundColor", &Value::Null);
    let light = page_colour();
    pick("dark", "Dark theme");
    browser.text_at("//button[. = 'Dark'][@aria-pressed = 'true']");
    browser.reload();
    assert_ne!(page_colour(), light);
    browser.click("Light");
    assert_eq!(page_colour(), light);
}
