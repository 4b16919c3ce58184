use super::browser::Browser;
use crate::ladders::{histogram, histograms, ranked_game, season};
use crate::public_page::settings;
use crate::support::{Almanac, DEV};

#[test]
fn a_backend_gets_a_token_and_its_histograms_show_to_staff_and_to_the_public() {
    let server = Almanac::demo();
    server.publish(DEV, &[ranked_game(), vec![season("s2", 60), settings(true)]].concat());
    let browser = Browser::open(&server.url);
    browser.click("Admin");
    browser.choose("Environment", "dev");
    browser.go_to_page("Ladders");
    browser.click("Duel");
    browser.see("No histogram for this season yet");
    browser.click("ladder backend’s token");
    browser.click("Issue a token");
    browser.fill("Name", "Matchmaker");
    browser.choose("For", "Ladder backend of vanguard/dev");
    browser.click("Issue");
    let backend = server.anonymous().bearer(&browser.text_at("//dialog//pre"));
    for body in [histogram(2, "12:00", 0), histogram(1, "12:00", 300)] {
        backend.post(&histograms("duel"), &body).expect(200);
    }

    browser.go(&format!("{}/g/vanguard/dev/ladders/duel", server.url));
    browser.see("700 players");
    assert_eq!(
        browser.text_at("//tr[td/strong = 'Gold']"),
        "Gold 1500 350 50.0% +37.5 +37.5 Crown"
    );
    assert_eq!(browser.count("//*[@aria-label = 'Players by rating']/*[name() = 'rect']"), 4);
    browser.keys_at("(//*[@class = 'plot-area'])[1]", &fantoccini::key::Key::Home.to_string());
    browser.text_at("//*[contains(@class, 'readout')][contains(., 'players')]");
    browser.see("Gold and above lose 25 rating a day after 14 days without a match.");
    browser.choose("Season", "Season s2");
    browser.see("No histogram for this season yet");
    browser.reload();
    browser.see("No histogram for this season yet");

    browser.go_to_page("Ladders");
    browser.click("Public page");
    browser.see("Coming up");
    browser.see("700 players");
}
