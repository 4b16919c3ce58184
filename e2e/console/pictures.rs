//! Takes the manual's pictures. `scripts/screenshots` copies them into it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::browser::Browser;
use crate::paging::publish_offers;
use crate::review_groups::repriced;
use crate::support::{Almanac, DEV};

/// Each picture's name, its page, and words that show that the page has loaded.
const PICTURES: &[(&str, &str, &str)] = &[
    ("timeline", "timeline?zoom=quarter", "Cold Front Pass"),
    ("overview", "overview", "Season 3 challenges and shop"),
    ("tie-ins", "tie-ins", "Night Market Radio"),
    ("drive", "drives/light-the-way", "in the signed log"),
    ("fleet", "fleet", "eu-west-1"),
    ("editor", "edit/event/double-xp-weekend", "The checks find nothing wrong."),
    ("next-season", "next-season/season-02", "It will be called Season 4."),
    ("experiment", "catalogue/experiment/price-test", "The winner is cheap"),
    ("shop", "browse/shop", "Lamplighter Cape"),
    ("loot", "catalogue/lootTable/harbour-crate", "A guaranteed reward comes within 20 rolls"),
    ("languages", "languages", "Export all as"),
];

const SPRING_PLAN: &str = "\
Event,Start (PT),End (PT),XP bonus,Name (fr),Owner
Spring Cup,13/03/2090 10:00,20/03/2090 10:00,50%,Coupe de printemps,Events team
Egg Hunt,02/04/2090 10:00,09/04/2090 10:00,25%,Chasse aux œufs,Art team
";

#[test]
fn the_pages_that_the_manual_shows_have_what_it_says() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures");
    fs::create_dir_all(&folder).unwrap();
    let demo = Almanac::demo();
    let mut servers: Vec<_> = (1..=7)
        .map(|number| demo.client(&demo.url).with_name(&format!("eu-west-{number}")))
        .collect();
    servers.iter_mut().for_each(|server| drop(server.poll().unwrap()));
    let browser = Browser::open(&demo.url);
    browser.click("Admin");
    browser.see("Live now");
    browser.evaluate(include_str!("every_page.js"), &Value::Null);
    for (name, page, words) in PICTURES {
        browser.evaluate("return visit(input)", &format!("/g/vanguard/prod/{page}").into());
        browser.see(words);
        fs::write(folder.join(format!("{name}.png")), browser.screenshot()).unwrap();
    }

    let sheet = folder.join("spring-plan.csv");
    fs::write(&sheet, SPRING_PLAN).unwrap();
    browser.evaluate("return visit(input)", &"/g/vanguard/prod/import".into());
    browser.attach("File", &sheet);
    browser.see("(“Owner”) is not understood.");
    fs::write(folder.join("import.png"), browser.screenshot()).unwrap();
    browser.click("Leave it out");
    browser.see("2 new");

    publish_offers(&demo, 200);
    let change = json!({ "title": "Spring prices", "put": repriced(200, 137) });
    let change = demo.approved(DEV, &change).replace("/v1", "/g/vanguard/dev");
    browser.evaluate("return visit(input)", &change.into());
    browser.see("1 unlike the rest");
    fs::write(folder.join("review.png"), browser.screenshot()).unwrap();
}
