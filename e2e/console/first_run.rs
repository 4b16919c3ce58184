use super::browser::Browser;
use crate::support::Almanac;

const PASSWORD: &str = "four unrelated little words";

#[test]
fn a_new_installation_gets_an_administrator_a_game_a_first_event_a_colleague_and_a_token() {
    let server = Almanac::serve();
    let browser = Browser::open(&server.url);
    browser.see("Almanac is not set up yet");
    browser.go(&server.setup_link());
    browser.fill("Your name", "Admin");
    browser.fill("Email", "admin@example.com");
    browser.fill("Password", PASSWORD);
    browser.click("Create administrator");

    browser.fill("Game name", "Star Harbour");
    browser.click("Create game");
    browser.click("Schedule your first event");
    browser.fill("Name", "Opening Night");
    browser.click("Save and review");
    browser.see("Event · Opening Night");
    browser.go_to_page("Overview");
    browser.click("Review and publish");
    browser.click("Submit");
    browser.click("Publish");
    browser.click("Publish to dev");
    browser.see("This is release 1.");
    browser.go_to_page("Overview");
    browser.see("Your first release is out");

    browser.click("Invite people and issue tokens");
    browser.click("Invite someone");
    browser.fill("Name", "Viewer");
    browser.fill("Email", "viewer@example.com");
    browser.click("viewer on Star Harbour");
    browser.click("Invite");
    let invitation = browser.text_at("//dialog//pre");
    browser.click("Done");

    browser.click("Issue a token");
    browser.fill("Name", "Europe fleet");
    browser.choose("For", "Game servers of star-harbour/prod");
    browser.click("Issue");
    let token = browser.text_at("//dialog//pre");
    browser.click("Done");
    let snapshot = "/v1/games/star-harbour/environments/prod/snapshot";
    let game_server = server.anonymous().bearer(&token);
    game_server.get(snapshot).expect(200);
    browser.click("Revoke");
    browser.click("Revoke token");
    browser.see("No tokens yet");
    game_server.get(snapshot).expect(401);

    browser.go_to_page("Log");
    browser.click("Whole log");
    browser.see("Admin created the game Star Harbour");
    browser.see("Admin added Viewer");
    browser.click_at("//tr[contains(., 'Europe fleet')]//button");
    browser.see("dataHash");
    browser.sign_out();
    browser.see("Sign in");

    browser.go(&invitation);
    browser.fill("Password", PASSWORD);
    browser.click("Join");
    browser.see_disabled("+ Schedule");
    browser.sign_out();

    browser.fill("Email", "viewer@example.com");
    browser.fill("Password", PASSWORD);
    browser.click("Sign in");
    browser.see("Opening Night");
}
