use events::event::ZonePinned;
use manifests::time::ZoneRules;
use serde_json::json;

use super::browser::Browser;
use crate::support::{Almanac, DEV, almanac, assert_says, event, said};

#[test]
fn staff_are_told_of_newer_zone_rules_and_adopt_them_in_a_change() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    demo.publish(DEV, &[event("gala")]);
    // The next release pins these, as if an older tz database had said so.
    let rules = ZoneRules { first_offset: 3 * 3600, transitions: Vec::new() }.into();
    let environment = "vanguard/dev".parse().unwrap();
    let zone = "Europe/Berlin".parse().unwrap();
    demo.database().append(&ZonePinned { environment, zone, rules }.into());
    demo.publish(DEV, &[event("fair")]);
    let start =
        || editor.list(&format!("{DEV}/timeline?from=2090-03-01T00:00Z"))[0]["start"].clone();
    assert_eq!(start(), "2090-03-01T07:00:00Z");
    let written =
        editor.post(&format!("{DEV}/changes"), &json!({ "title": "x", "put": [event("ball")] }));
    assert_eq!(written.expect(201).json()["findings"][0]["code"], "outdated-zone");

    let browser = Browser::open(&format!("{}/g/vanguard/dev/timeline", demo.url));
    browser.click("Editor");
    browser.see("The clock rules of Berlin have changed. Until you adopt them, 2 manifests will");
    browser.click("Adopt in a change");
    browser.click("Submit");
    browser.click("Publish");
    browser.click("Publish to dev");
    crate::support::eventually("the window moves", || {
        (start() == "2090-03-01T09:00:00Z").then_some(())
    });
    assert!(editor.list(&format!("{DEV}/zone-updates")).is_empty());
}

#[test]
fn the_console_and_the_version_name_the_tz_database() {
    let named = format!("(tz database {})", manifests::time::tzdb::version());
    assert_says(said(almanac().arg("--version")), 0, &named);
    let demo = Almanac::demo();
    let browser = Browser::open(&demo.url);
    browser.click("Editor");
    browser.see(&named);
}
