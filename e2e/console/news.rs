use std::fs;

use manifests::Digest;

use super::editors::{drafted, open};
use super::tie_ins::GIF;
use crate::support::{Almanac, scratch};

#[test]
fn news_is_written_with_a_picture_and_a_goals_page_shows_its_progress() {
    let demo = Almanac::demo();
    let folder = scratch();
    let file = folder.path().join("banner.gif");
    fs::write(&file, GIF).unwrap();
    let browser = open(&demo, "new/news");
    browser.fill("Name", "Servers are back");
    browser.fill("Body", "Thanks for waiting.");
    browser.fill("Link", "http://studio.example/status");
    browser.see("is not safe for players");
    browser.fill("Link", "https://studio.example/status");
    browser.attach("Choose a picture", &file);
    browser.text_at("//fieldset[legend = 'Picture'][.//img]");
    browser.click("Save and review");
    browser.text_at("//main//table[.//img]");
    let picture = drafted(&demo, "news/servers-are-back")["spec"]["picture"].clone();
    assert_eq!(picture, Digest::of(GIF).to_string());

    browser.go(&format!("{}/g/vanguard/prod/catalogue/goal/hold-the-pass", demo.url));
    browser.see("of 1,000,000");
    browser.text_at("//tr[th = 'The gate holds'][td = 'reached']");
    browser.text_at("//tr[th = 'The pass is safe'][contains(., 'to go')]");
}
