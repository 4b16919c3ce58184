use serde_json::json;

use super::browser::Browser;
use crate::people::invite;
use crate::support::Almanac;

#[test]
fn an_administrator_issues_and_revokes_an_expiring_token_and_erases_a_person() {
    let demo = Almanac::demo();
    let browser = Browser::open(&format!("{}/g/vanguard/prod/people", demo.url));
    browser.click("Admin");
    browser.click("Issue a token");
    browser.fill("Name", "Trial fleet");
    browser.choose("Expires", "In 7 days");
    browser.click("Issue");
    browser.click("Done");
    assert!(browser.text_at("//tr[td = 'Trial fleet']").contains("days"));
    browser.click_at("//tr[td = 'Trial fleet']//button[. = 'Revoke']");
    // A colleague's new token makes the list redraw under the open dialog.
    let colleagues = json!({ "name": "Nightly job", "game": "vanguard", "environment": "prod", "scope": "server" });
    demo.api("admin").post("/v1/tokens", &colleagues).expect(201);
    browser.see("Nightly job");
    browser.click("Revoke token");
    browser.text_at("//main[not(contains(., 'Trial fleet'))]");

    browser.click_at("//tr[td/strong = 'Approver']//button[. = 'Erase']");
    browser.click("Erase for good");
    browser.text_at("//main[not(contains(., 'approver@vanguard.example'))]");
    browser.click("Releases");
    browser.see("Person u3");
}

#[test]
fn a_games_administrator_adds_a_role_to_someone_who_has_one_on_all_games() {
    let demo = Almanac::demo();
    invite(&demo, &demo.api("admin"), "lead", &json!([{ "role": "admin", "game": "vanguard" }]));
    let browser = Browser::open(&format!("{}/g/vanguard/prod/people", demo.url));
    browser.fill("Email", "lead@studio.example");
    browser.fill("Password", "a long enough password");
    browser.click("Sign in");
    browser.click_at("//tr[td/strong = 'Editor']//button[. = 'Roles']");
    browser.click("finance on Vanguard");
    browser.click("Save roles");
    browser.text_at("//tr[td/strong = 'Editor'][contains(., 'finance on vanguard')]");
}
