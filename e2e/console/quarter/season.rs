//! What the rest builds on. It all gathers in one draft, and is the first release.

use chrono::TimeDelta;
use serde_json::json;

use super::producer::Producer;

const ITEMS: &str = "\
Name,Type
Gems,Currency
Frost Skin,Cosmetic
Gold Skin,Cosmetic
";

const TIERS: &str = "\
Tier,XP,Free,Premium
1,1000,100 Gems,200 Gems
2,1000,,300 Gems
3,1500,Frost Skin,400 Gems
";

pub fn list_the_regions(producer: &Producer) {
    let browser = &producer.browser;
    browser.go_to_page("Overview");
    browser.click("list your regions");
    for (number, region) in (1..).zip(["us", "eu", "br"]) {
        browser.click("+ Add region");
        browser.fill(&format!("Region {number}"), region);
    }
    producer.save();
}

pub fn import_the_items(producer: &Producer) {
    let browser = &producer.browser;
    browser.go_to_page("Overview");
    browser.click("import your items");
    producer.attach("File", "items.csv", ITEMS);
    browser.click("Import 3 manifests");
    browser.see("Your draft holds 4 manifests");
}

pub fn add_a_season_and_import_its_pass(producer: &Producer) {
    let browser = &producer.browser;
    producer.begin("Seasons", "New season", "Season 1");
    producer.enter_today("Starts");
    browser.fill("Lasts", "13");
    browser.choose("Lasts, unit", "weeks");
    producer.save();

    producer.open_list("Battle passes");
    browser.click("Import");
    producer.attach("File", "tiers.csv", TIERS);
    browser.fill("Name of a new pass", "Harbour Pass");
    browser.choose("Season", "Season 1");
    browser.text_at("//td/strong[. = 'Harbour Pass']");
    browser.click("Import 1 manifest");
    browser.see("Your draft holds 6 manifests");
    browser.click("Review the change");
    producer.publish();

    let snapshot = producer.snapshot();
    let windows = snapshot["windows"].as_array().unwrap();
    let season = windows.iter().find(|window| window["ref"] == "season/season-1").unwrap();
    let midnight_in = |days| format!("{}T00:00:00Z", producer.today + TimeDelta::days(days));
    assert_eq!(season["end"], midnight_in(13 * 7));
    let progress = producer.ask("pass-progress?pass=harbour-pass&xp=3500");
    let payouts = progress["payouts"].as_array().unwrap().iter();
    let paid: Vec<_> = payouts.map(|payout| json!([payout["item"], payout["quantity"]])).collect();
    assert_eq!(paid, [json!(["gems", 100]), json!(["frost-skin", 1])]);
    assert_eq!(progress["claimUntil"], midnight_in(13 * 7 + 14));
}
