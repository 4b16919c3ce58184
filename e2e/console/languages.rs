use serde_json::json;

use super::browser::Browser;
use crate::support::{Almanac, DEV, scratch};

#[test]
fn a_language_is_added_imported_mended_and_confirmed() {
    let demo = Almanac::demo();
    demo.publish(
        DEV,
        &[json!({ "kind": "event", "id": "gala", "name": "Gala", "description": "Dance" })],
    );
    let browser = Browser::open(&format!("{}/g/vanguard/dev/languages", demo.url));
    browser.click("Editor");
    browser.click("Add a language");
    browser.choose("Language to add", "German");
    browser.click("Add");
    browser.see("Coverage");

    let folder = scratch();
    let file = folder.path().join("de.csv");
    let rows = "Key,Source,Translation (de)\nevent/gala#name,Ball,Fest\nevent/gone#name,Gone,Weg\n";
    std::fs::write(&file, rows).unwrap();
    browser.click("Import translations");
    browser.attach("File of translations", &file);
    browser.see("1 stale on arrival and 1 refused");
    browser.see("there is no event/gone");
    browser.click("Add to my draft");
    browser.click("Still right");
    browser.see("50%");
    browser.fill("German for Gala: description", "Tanz");
    browser.click("Save");
    browser.see("100%");

    browser.go(&format!("{}/g/vanguard/dev/edit/event/gala", demo.url));
    browser.fill("Description", "Dance all night");
    browser.see("Still right");
    assert_eq!(browser.value_of("German for the description"), "Tanz");
}
