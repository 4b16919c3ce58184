use serde_json::json;

use super::browser::Browser;
use crate::people::invite;
use crate::support::{Almanac, PROD, assert_says, event, said, scratch};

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
    browser.go_to_page("Releases");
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

#[test]
fn a_reviewer_hands_a_tester_all_that_a_test_build_needs() {
    let demo = Almanac::demo();
    let change = demo.approved(PROD, &json!({ "title": "Spring", "put": [event("spring")] }));
    let id = change.rsplit('/').next().unwrap();
    let browser = Browser::open(&format!("{}/g/vanguard/prod/changes/{id}", demo.url));
    browser.click("Approver");
    browser.click("Preview in a test build");
    browser.type_into("Set its clock to", "030320900900AM");
    browser.click("Issue");

    let folder = scratch();
    let command = browser.text_at("//dialog//pre[contains(., 'almanac follow')]");
    let command = command.replace(" almanac ", &format!(" {} ", env!("CARGO_BIN_EXE_almanac")));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("{command} --once")]).current_dir(&folder);
    assert_says(said(&mut shell), 0, "Wrote a preview");
    let written = std::fs::read_to_string(folder.path().join("preview.json")).unwrap();
    assert!(written.contains("event/spring"));

    browser.click("Done");
    browser.go_to_page("People and tokens");
    let row = browser.text_at(&format!("//tr[td = 'Test of change {id}']"));
    assert!(row.contains("Test builds of vanguard/prod") && row.contains("2090"), "{row}");
}

#[test]
fn an_administrator_issues_a_token_to_ship_on_one_platform() {
    let demo = Almanac::demo();
    let browser = Browser::open(&format!("{}/g/vanguard/prod/people", demo.url));
    browser.click("Admin");
    browser.click("Issue a token");
    browser.fill("Name", "PC build");
    browser.choose("For", "Game clients of vanguard/prod");
    browser.choose("Platform", "Only pc");
    browser.click("Issue");
    browser.see("You may ship this one in your game.");
    let shown = [2, 3].map(|place| browser.text_at(&format!("(//dialog//pre)[{place}]")));
    assert_eq!(shown, [demo.url.clone(), demo.snapshot_key()]);
    let game = demo.anonymous().bearer(browser.text_at("//dialog//pre").trim());
    browser.click("Done");
    let row = browser.text_at("//tr[td = 'PC build']");
    assert!(row.contains("Game clients of vanguard/prod") && row.contains("Only on pc"), "{row}");

    let on = |platform| json!({ "player": { "platform": platform }, "kinds": [] });
    game.post(&format!("{PROD}/resolve"), &on("pc")).expect(200);
    game.post(&format!("{PROD}/resolve"), &on("xbox")).problem(422);
}
