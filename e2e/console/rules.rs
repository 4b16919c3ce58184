use serde_json::json;

use super::browser::Browser;
use crate::rules::content;
use crate::support::{Almanac, DEV};

#[test]
fn staff_try_rules_by_picking_and_see_one_audiences_snapshot() {
    let server = Almanac::demo();
    let mut manifests = content("", 2090);
    manifests.extend([
        json!({ "kind": "settings", "id": "game", "name": "Game", "spec": { "platforms": ["pc", "deck"] } }),
        json!({ "kind": "mode", "id": "heist", "name": "Heist", "revealAt": "2080-01-01T00:00:00Z" }),
        json!({
            "kind": "event", "id": "lan-party", "name": "LAN Party", "audience": { "platforms": ["pc"] },
            "schedule": { "type": "once", "zone": "UTC", "start": "2020-01-01T00:00" },
        }),
    ]);
    server.publish(DEV, &manifests);
    let browser = Browser::open(&server.url);
    browser.click("Editor");
    browser.choose("Environment", "dev");
    browser.see("LAN Party");
    browser.go_to_page("Rules");
    browser.see("The pass is complete, with 1500 XP to spare.");
    browser.fill("XP", "2000");
    browser.choose("Track", "Premium");
    browser.see("It earns 100 × Coin.");
    browser.see("/rules/pass-progress?pass=pass&xp=2000&premium=true");

    browser.choose("Rule", "Rank decay");
    browser.choose("Rank", "Diamond");
    browser.see("2.5 rating is lost in all.");
    browser.reload();
    browser.see("2.5 rating is lost in all.");
    assert_eq!(browser.value_of("Rank"), "Diamond");

    for (rule, answer) in [
        ("Rank", "The next season starts at 1500."),
        ("Match fairness", "A fair match"),
        ("Quick play", "This seed draws that mode."),
        ("Mode transition", "Its plugin is Duel."),
        ("Local play", "The mode does not offer split-screen play."),
        ("Mode gate", "The editor admits every mode."),
    ] {
        browser.choose("Rule", rule);
        browser.see(answer);
    }
    browser.choose("Mode", "Heist (embargoed)");
    browser.see("There is no mode/heist.");
    let page = format!("{}/g/vanguard/dev/rules", server.url);
    browser.go(&format!("{page}?rule=mode-gate&mode=heist&at=2080-01-01T00:00:00Z"));
    browser.see("The editor admits every mode.");

    browser.go_to_page("Game servers");
    browser.click_at("//tr[th = 'Events'][td = 'LAN Party (some players)']");
    browser.choose("Platform", "pc");
    browser.choose("Target", "ListenServer");
    browser.click_at("//tr[th = 'Events'][td = 'LAN Party']");
    browser.see("/snapshot?platform=pc&target=ListenServer");
}
