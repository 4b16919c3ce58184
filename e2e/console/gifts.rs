use serde_json::json;

use super::browser::Browser;
use crate::support::{Almanac, PROD};

#[test]
fn a_code_is_read_on_its_gifts_page_and_added_in_the_form_by_its_id() {
    let demo = Almanac::demo();
    let prod = format!("{}/g/vanguard/prod", demo.url);
    let browser = Browser::open(&format!("{prod}/catalogue/gift/stream-drop"));
    browser.click("Editor");
    browser.see("FROST-BYTE-27");

    browser.click("Edit");
    browser.fill("New code", "snow");
    browser.click("Add the code");
    browser.see("short enough to guess");
    browser.expect_refusals(422);
    browser.fill("New code", "quartz owl 27");
    browser.click("Add the code");
    browser.see("QUARTZ OWL 27");
    browser.click("Save");
    browser.see("Everything is saved.");

    let editor = demo.api("editor");
    let kept = editor.post("/v1/games/vanguard/codes", &json!({ "code": "QUARTZOWL27" })).json();
    let changes = editor.list(&format!("{PROD}/changes?open=true"));
    let draft = changes.iter().find(|change| change["state"] == "draft").unwrap();
    let saved = editor.get(&format!("/v1/changes/{}", draft["id"].as_str().unwrap())).text;
    assert!(saved.contains(kept["id"].as_str().unwrap()) && !saved.contains("QUARTZ"), "{saved}");
}
