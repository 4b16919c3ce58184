//! Two people at one change.

use fantoccini::key::Key;
use serde_json::json;

use super::browser::Browser;
use crate::hindrances::scheduled;
use crate::reviews::gala;
use crate::support::{Almanac, DEV, PROD, event};

fn at_change(demo: &Almanac, environment: &str, change: &str, who: &str) -> Browser {
    let browser = Browser::open(&format!(
        "{}/g/vanguard/{environment}{}",
        demo.url,
        change.replace("/v1", "")
    ));
    browser.click(who);
    browser
}

#[test]
fn an_editor_hears_that_changes_are_wanted_and_the_approver_then_sees_what_differs() {
    let demo = Almanac::demo();
    let change = demo.approved(PROD, &json!({ "title": "A gala", "put": [gala("Gala", &["a"])] }));
    let approver = at_change(&demo, "prod", &change, "Approver");
    approver.click("Request changes");
    approver.fill("What should change?", "A grander name");
    approver.click("Request changes");
    approver.see("Approver asked for changes.");

    let editor = Browser::open(&format!("{}/g/vanguard/prod", demo.url));
    editor.click("Editor");
    editor.text_at("//li[contains(., 'changes requested')][contains(., 'A grander name')]");
    editor.click("A gala");
    editor.click("Edit");
    editor.fill("Name", "Grand Gala");
    editor.click("Save and review");
    editor.click("Submit");

    approver.text_at("//section[contains(., 'Since the last review')]//tr[th = 'Name'][td/del = 'Gala'][td/ins = 'Grand Gala']");
    approver.see("It was edited while you were reading it.");
    approver.see_disabled("Approve");
    approver.click("I have read the new version");
    approver.click("Reject");
    approver.click_at("//dialog//button[. = 'Reject']");
    approver.see("Approver rejected this.");
    editor.go_to_page("Overview");
    editor.text_at("//li[contains(., 'rejected')]");
    editor.click("A gala");
    editor.click("Reopen");
    editor.click("Submit");
    approver.click("Approve");
    approver.see("Approvals: 1 of 1");
}

#[test]
fn a_clash_is_a_question_whose_answer_outlasts_a_redraw() {
    let demo = Almanac::demo();
    demo.publish(DEV, &[gala("Gala", &["a"])]);
    let change =
        demo.approved(DEV, &json!({ "title": "Mine", "put": [gala("My Gala", &["a", "mine"])] }));
    demo.publish(DEV, &[gala("Their Gala", &["a", "theirs"])]);
    let browser = at_change(&demo, "dev", &change, "Editor");
    browser.see("You both changed Name.");
    browser.see_disabled("Bring up to date");
    browser.click("Use theirs");
    demo.api("admin")
        .post(&format!("{change}/comments"), &json!({ "text": "Meanwhile" }))
        .expect(201);
    browser.see("Meanwhile");
    browser.click("Bring up to date");
    browser.see("Editor revised");
    assert_eq!(
        demo.api("editor").get(&change).json()["put"],
        json!([gala("Their Gala", &["a", "theirs", "mine"])])
    );
}

#[test]
fn an_open_publish_dialog_publishes_neither_on_enter_at_its_tick_nor_what_was_revised() {
    let demo = Almanac::demo();
    let change = demo.approved(DEV, &json!({ "title": "Gala", "put": [event("a")] }));
    let browser = at_change(&demo, "dev", &change, "Editor");
    browser.click("Publish");
    browser.see("get it at once");
    browser.keys_at("//dialog//input[@type = 'checkbox']", &Key::Enter.to_string());
    browser.see("Schedule for dev");

    let admin = demo.api("admin");
    admin.put(&change, &json!({ "title": "Gala", "put": [event("b")] })).expect(200);
    admin.post(&format!("{change}/submit"), &json!({})).expect(200);
    browser.see("Someone has edited this change since you chose Publish.");
    assert_eq!(browser.count("//dialog//button[contains(., 'dev')]"), 0);
    assert_eq!(admin.get(&change).json()["state"], "approved");
}

#[test]
fn an_administrator_is_warned_before_blocking_a_launch_and_its_pages_then_say_so() {
    let demo = Almanac::demo();
    let change = scheduled(&demo, &event("a"));
    let browser = at_change(&demo, "prod", &change, "Admin");
    browser.see("Almanac publishes this on");
    browser.go_to_page("Games");
    browser.click("Set the approvals of vanguard/prod");
    browser.choose("Approvals that a change needs", "2");
    browser.see("If you do this, “Launch” will not be published on");
    browser.click("Set approvals");
    browser.go_to_page("Overview");
    browser.see("It will not be published at its time, because the change still needs 1 approval.");
    browser.click_at("//li[contains(., 'blocked')]//a");
    browser.see("As things stand, this will not be published on");
    assert_eq!(browser.count("//p[contains(., 'Almanac publishes this on')]"), 0);
}

#[test]
fn a_rollback_that_has_errors_does_not_swallow_the_next_edit() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let request = json!({ "release": 0, "refs": ["season/season-02"] });
    let rollback =
        editor.post(&format!("{PROD}/rollback"), &request).expect(201).header("location");
    editor.post(&format!("{rollback}/submit"), &json!({})).problem(422);
    let browser = Browser::open(&demo.url);
    browser.click("Editor");
    browser.click("+ Schedule");
    browser.fill("Name", "Unrelated");
    browser.click("Save and review");
    browser.see("Event · Unrelated");
    assert_eq!(editor.get(&rollback).json()["put"], json!([]));
}
