//! A write is done, its answer is lost, and the user tries again.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{Almanac, DEV, event, eventually};

const NO_ANSWER: &str = "this may or may not have been done";

fn open(server: &Almanac, who: &str, page: &str) -> Browser {
    let browser = Browser::open(&format!("{}/g/vanguard/dev/{page}", server.url));
    browser.click(who);
    browser
}

fn only_open_change(server: &Almanac) -> Value {
    let editor = server.api("editor");
    let open = editor.list(&format!("{DEV}/changes?open=true"));
    assert_eq!(open.len(), 1, "{open:#?}");
    editor.get(&format!("/v1/changes/{}", open[0]["id"].as_str().unwrap())).expect(200).json()
}

#[test]
fn a_comment_is_made_once_and_can_then_be_made_again() {
    let server = Almanac::demo();
    let change = server.approved(DEV, &json!({ "title": "Gala", "put": [event("gala")] }));
    let comments = || {
        let activity = server.api("editor").list(&format!("{change}/activity"));
        activity.iter().filter(|step| step["comment"] == "Ready?").count()
    };
    let browser = open(&server, "Editor", change.trim_start_matches("/v1/"));
    browser.fill("Add a comment", "Ready?");
    browser.lose_the_answer_to("/comments$");
    browser.click("Comment");
    browser.see(NO_ANSWER);
    browser.click("Comment");
    eventually("it is sent", || browser.value_of("Add a comment").is_empty().then_some(()));
    assert_eq!(comments(), 1);

    browser.fill("Add a comment", "Ready?");
    browser.click("Comment");
    browser.text_at("(//blockquote[. = 'Ready?'])[2]");
    assert_eq!(comments(), 2);
}

#[test]
fn a_token_is_issued_once_and_its_secret_is_said_to_be_lost() {
    let server = Almanac::demo();
    let browser = open(&server, "Admin", "people");
    browser.click("Issue a token");
    browser.fill("Name", "Fleet in Oslo");
    browser.lose_the_answer_to("/tokens$");
    browser.click("Issue");
    browser.see(NO_ANSWER);
    browser.click("Issue");
    browser.see("The token “Fleet in Oslo” was lost");
    let tokens = server.api("admin").list("/v1/tokens");
    assert_eq!(tokens.iter().filter(|token| token["name"] == "Fleet in Oslo").count(), 1);
}

#[test]
fn the_users_own_save_is_neither_a_taken_id_nor_a_colleagues_edit() {
    let server = Almanac::demo();
    let browser = open(&server, "Editor", "new/event");
    browser.fill("Name", "Gala");
    browser.lose_the_answer_to("/changes$");
    browser.click("Save");
    browser.see(NO_ANSWER);
    browser.fill("Description", "First");
    browser.reload();
    browser.see("The checks find nothing wrong.");
    browser.click("Save");
    browser.see("Edit Gala");
    browser.see("Everything is saved.");

    browser.fill("Description", "Second");
    browser.lose_the_answer_to("/changes/\\d+$");
    browser.hold_requests("PATCH");
    browser.click("Save");
    browser.wait_for_a_held_request();
    browser.fill("Description", "Third");
    let before = server.log_size();
    browser.release_requests();
    eventually("it is saved", || (server.log_size() > before).then_some(()));
    browser
        .text_at("//*[@class = 'save-bar'][not(.//*[@role = 'alert'])][contains(., 'Unsaved.')]");
    browser.click("Save");
    browser.see("Everything is saved.");
    assert_eq!(browser.count("//*[contains(., 'since you began')]"), 0);
    assert_eq!(only_open_change(&server)["put"][0]["description"], "Third");
}

#[test]
fn a_rollback_opens_one_change_and_a_window_moves_once() {
    let server = Almanac::demo();
    server.publish(DEV, &[event("a")]);
    server.publish(DEV, &[event("b")]);
    let browser = open(&server, "Editor", "timeline?from=2090-02-20&zoom=month");
    let bar = "//button[@data-window = 'event/a@2090-03-01T10:00']";
    browser.text_at(bar);
    browser.lose_the_answer_to("/changes$");
    browser.keys_at(bar, &format!("{}{}", Key::Right, Key::Enter));
    browser.click("Try again");
    browser.see("Saved to your draft");
    let draft = only_open_change(&server);
    assert_eq!(draft["put"][0]["schedule"]["start"], "2090-03-02T10:00");
    let withdraw = format!("/v1/changes/{}/withdraw", draft["id"].as_str().unwrap());

    browser.go_to_page("Releases");
    browser.text_at("//tr[.//button = 'Roll back to this']");
    server.api("editor").post(&withdraw, &json!({})).expect(200);
    browser.lose_the_answer_to("/rollback$");
    browser.click("Roll back to this");
    browser.see(NO_ANSWER);
    browser.click("Roll back to this");
    browser.see("Editor submitted");
    assert_eq!(only_open_change(&server)["remove"], json!(["event/b"]));
}
