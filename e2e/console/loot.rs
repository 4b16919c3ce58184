use super::editors::open;
use crate::loot::recipe;
use crate::support::{Almanac, DEV};

#[test]
fn a_new_weight_shows_its_odds_in_the_form_and_in_the_review_for_every_table_that_it_alters() {
    let server = Almanac::demo();
    server.publish(DEV, &recipe());
    let browser = open(&server, "catalogue/lootTable/supply-drop");
    browser
        .see("A guaranteed reward comes within 20 rolls, and in 7.7941% of rolls in the long run.");

    let gold_in = |table: &str, was: &str, is: &str| {
        let row =
            format!("//table[@aria-label = 'Odds of {table}']//tr[contains(th, 'Gold Skin')]");
        browser.text_at(&format!("{row}/td[del = '{was}'][span = '{is}']"));
    };
    browser.go(&format!("{}/g/vanguard/dev/edit/lootTable/rare-skins", server.url));
    browser.fill("Weight", "9");
    browser.text_at("//*[@aria-label = 'Entry 2']//output[. = '10%']");
    gold_in("Rare Skins", "20%", "10%");
    browser.click("Save and review");
    browser.see("the change alters its odds through a nested table");
    gold_in("Supply Drop", "1%", "0.5%");
}
