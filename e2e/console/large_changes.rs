//! Changes of hundreds of manifests, which the console reads a page at a time.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::paging::{bygone, offer, publish_offers};
use crate::review_groups::repriced;
use crate::support::{Almanac, DEV, event};

const SIZE: usize = 300;

fn as_editor(demo: &Almanac, page: &str) -> Browser {
    let browser = Browser::open(&format!("{}/g/vanguard/dev{}", demo.url, page.replace("/v1", "")));
    browser.click("Editor");
    browser
}

/// The size of the largest answer that the page has had from the API, schemas apart.
fn largest_answer(browser: &Browser) -> usize {
    let script = "return Math.max(...performance.getEntriesByType('resource')
        .filter(({ name }) => /v1\\/(changes|games)/.test(name))
        .map(request => request.decodedBodySize))";
    serde_json::from_value(browser.evaluate(script, &Value::Null)).unwrap()
}

#[test]
fn a_review_pages_by_keyboard_and_starts_again_when_a_colleague_saves() {
    let demo = Almanac::demo();
    let put: Vec<_> = (0..SIZE).map(bygone).collect();
    let change = demo.approved(DEV, &json!({ "title": "History", "put": put }));
    let browser = as_editor(&demo, &change);
    browser.see("300 like this:");
    browser.click("Cards");
    browser.see("Manifests 1 to 40 of 300");
    assert_eq!(browser.count("//section/header[contains(., 'Event e')]"), 40);

    browser.keys_at("(//button[. = 'Next page'])[1]", &Key::Enter.to_string());
    browser.see("Manifests 41 to 80 of 300");
    browser.keys_at_the_focus(&Key::Enter.to_string());
    browser.see("Manifests 81 to 120 of 300");
    browser.keys_at("(//button[. = 'Previous page'])[2]", &Key::Enter.to_string());
    browser.see("Event · Event e040");
    let focus = browser.evaluate("return document.activeElement.ariaLabel", &Value::Null);
    assert_eq!(focus, "Pages of the change");
    let admin = demo.api("admin");
    assert!(largest_answer(&browser) < admin.get(&change).bytes.len() / 5);

    admin
        .send("PATCH", &change, json!({ "put": [event("late")] }).to_string().as_bytes())
        .expect(200);
    admin.post(&format!("{change}/submit"), &json!({})).expect(200);
    browser.see("Manifests 1 to 40 of 301");
    browser.see("This change has been edited since you opened the page");
    browser.see_disabled("Publish");
    browser.expect_refusals(409);

    browser.fill("Search", "late");
    browser.see("Event · Event late");
    assert_eq!(browser.count("//button[. = 'Next page']"), 0);
}

#[test]
fn repricing_200_offers_fits_two_screens_with_its_odd_price_first() {
    let demo = Almanac::demo();
    publish_offers(&demo, 200);
    let change = demo.approved(DEV, &json!({ "title": "Cheaper", "put": repriced(200, 137) }));
    let browser = as_editor(&demo, &change);
    browser.see("200 offers: prices, −10% to −30.1%");
    browser.see("1 unlike the rest");
    let first = browser.text_at("//table[@class = 'change-rows']/tbody/tr[1]");
    assert!(first.contains("Offer 137") && first.contains("4.99 → 3.49 USD −30.1%"), "{first}");
    browser
        .text_at("//ul[@aria-label = 'Effects'] | //p[contains(., 'Players will get the same')]");
    let height = browser.evaluate("return document.documentElement.scrollHeight", &Value::Null);
    assert!(height.as_u64().unwrap() < 1800, "{height}");

    browser.click("Show all 200");
    browser.click("Next page");
    browser.see("Manifests 41 to 80 of 200");
    browser.click("Offer 050");
    browser.see("Offer · Offer 050");
    browser.click("Take out");
    browser.click("Take it out");
    browser.see("199 offers: prices");
    // The page in view may have been asked for once more, with the cursor of the old version.
    assert!(browser.errors().iter().all(|error| error.contains("409")));
}

#[test]
fn neither_the_editor_nor_a_save_fetches_the_whole_draft() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let draft = json!({ "title": "History", "put": (0..SIZE).map(bygone).collect::<Vec<_>>() });
    let change = editor.post(&format!("{DEV}/changes"), &draft).expect(201).header("location");
    let browser = as_editor(&demo, "/new/event");
    browser.see("300 edits, no errors.");
    browser.fill("Name", "One more");
    browser.click("Save");
    browser.see("301 edits, no errors.");
    let whole = editor.get(&change).expect(200);
    assert_eq!(whole.json()["manifests"], 301);
    assert!(largest_answer(&browser) < whole.bytes.len() / 20);
}

#[test]
fn one_reason_accepts_hundreds_of_like_risks_and_compare_keeps_ticks_across_pages() {
    let demo = Almanac::demo();
    publish_offers(&demo, SIZE);
    let put: Vec<_> = (0..SIZE).map(|number| offer(number, &["USD"])).collect();
    let change = demo.approved(DEV, &json!({ "title": "Dollars only", "put": put }));
    let browser = as_editor(&demo, &change);
    browser.see("0 errors, 300 risks and 0 warnings.");
    browser.click("Publish");
    browser.click("And 297 more risks like these. One reason accepts all 300.");
    browser.text_at("//dialog//p[contains(., 'Offer 012')]");
    browser.fill("Why is this acceptable?", "We no longer sell in euros");
    browser.click("Publish to dev");
    browser.see("This is release 2.");
    let release = demo.api("editor").get(&format!("{DEV}/releases/2")).expect(200).json();
    let accepted = release["accepted"].as_array().unwrap();
    assert_eq!(accepted.len(), SIZE);
    assert!(accepted.iter().all(|risk| risk["reason"] == "We no longer sell in euros"));

    browser.go(&format!("{}/g/vanguard/dev/releases", demo.url));
    browser.see("Offer 000, Offer 001, Offer 002 and 297 more: “We no longer sell in euros”");
    assert_eq!(browser.count("//p[contains(., 'risk accepted')]"), 1);
    assert!(browser.requests_to("/manifests") < 5);

    browser.go(&format!("{}/g/vanguard/dev/compare?baseRelease=1", demo.url));
    browser.see("They differ in 300 manifests.");
    browser.click("Take the offer “Offer 001”");
    browser.see("1 ticked");
    browser.choose("Its release", "Release 0");
    browser.see("They differ in 301 manifests.");
    browser.see("Roll back everything to release 0");
    browser.click("Take the offer “Offer 002”");
    browser.click("Next page");
    browser.see("Manifests 41 to 80 of 301");
    browser.click("Clear the ticks");
    browser.see("Roll back everything to release 0");
    browser.click("Previous page");
    browser.see("Manifests 1 to 40 of 301");
    browser.choose("Its release", "Release 1");
    browser.see("Manifests 1 to 40 of 300");
    browser.click("Take the offer “Offer 000”");
    browser.click("Next page");
    browser.click("Take the offer “Offer 040”");
    browser.click("Roll back 2 manifests to release 1");
    browser.see("Roll back in part to release 1");
    assert_eq!(browser.count("//section/header[contains(., 'Offer 0')]"), 2);
}

#[test]
fn many_clashes_are_answered_at_once() {
    let demo = Almanac::demo();
    let named = |name: &str, count: usize| -> Vec<Value> {
        let one = |number| {
            let mut event = event(&format!("e{number:03}"));
            event["name"] = format!("{name} {number}").into();
            event
        };
        (0..count).map(one).collect()
    };
    demo.publish(DEV, &named("Old", 30));
    let change = demo.approved(DEV, &json!({ "title": "Mine", "put": named("Mine", 30) }));
    demo.publish(DEV, &named("Theirs", 30));
    let browser = as_editor(&demo, &change);
    browser.see("30 choices to make first.");
    browser.see("Show more (10 manifests left)");
    browser.click("Keep mine in the rest");
    browser.click("Bring up to date");
    browser.see("Editor revised");
    let updated = demo.api("editor").get(&change).json();
    assert_eq!(updated["put"], json!(named("Mine", 30)));
    assert_eq!(updated["overtaken"], json!([]));
}

#[test]
fn a_review_tells_of_a_removal_and_drops_its_search_when_a_colleague_saves() {
    let demo = Almanac::demo();
    let mut doomed = event("x");
    doomed["name"] = "Winter Gala".into();
    demo.publish(DEV, &[doomed]);
    let put: Vec<_> = (0..50).map(bygone).collect();
    let change = demo.approved(DEV, &json!({ "title": "Many", "put": put, "remove": ["event/x"] }));
    let browser = as_editor(&demo, &change);
    browser.see("50 written, 1 removed.");
    browser
        .text_at("(//section[table])[1][contains(header, 'removed')]//button[. = 'Winter Gala']");
    browser.click("Cards");
    browser.click("Only removals");
    browser.see("1 of 51 match.");
    browser.see("Event · Winter Gala");
    browser.click("Only removals");
    browser.see("Manifests 1 to 40 of 51");

    browser.fill("Search", "winter gala");
    browser.see("1 of 51 match.");
    browser.see("Event · Winter Gala");
    assert!(browser.requests_to("q=w") < 4, "a search waits for a pause in the typing");

    for id in ["a", "b", "c"] {
        let amendment = json!({ "put": [event(id)] }).to_string();
        demo.api("admin").send("PATCH", &change, amendment.as_bytes()).expect(200);
    }
    browser.see("53 written, 1 removed.");
    assert_eq!(browser.value_of("Search"), "");
    browser.see("Admin revised 3 times");
    assert_eq!(browser.count("//ol[@class = 'activity']/li[contains(., 'revised')]"), 1);
}
