//! Offers, a sale and a loot box.

use serde_json::json;

use super::producer::Producer;

pub fn import_200_offers_with_regional_prices(producer: &Producer) {
    let browser = &producer.browser;
    let mut sheet = String::from("Name,Contents,Price USD,Price EUR (Europe),Price BRL (Brazil)\n");
    sheet.extend(
        (1..=200).map(|pack| format!("Gem Pack {pack},{} Gems,9.99,8.99,29.90\n", 1000 + pack)),
    );
    producer.open_list("Shop and DLC");
    browser.click("Import");
    producer.attach("File", "shop.csv", sheet);
    browser.click("Import 200 manifests");
    browser.click("Review the change");
    producer.publish();

    assert_eq!(prices_of(producer, "gem-pack-200"), ["9.99 USD", "8.99 EUR", "29.90 BRL"]);
}

pub fn put_an_offer_on_sale(producer: &Producer) {
    let browser = &producer.browser;
    producer.open_list("Shop and DLC");
    browser.click("Select Gem Pack 1");
    browser.click("Put on sale");
    browser.fill("Name", "Launch Sale");
    browser.fill("Percent off", "20");
    producer.enter_today("Starts");
    producer.save();
    producer.publish_the_draft();

    assert_eq!(prices_of(producer, "gem-pack-1"), ["7.99 USD", "7.19 EUR", "23.92 BRL"]);
}

pub fn sell_a_limited_starter_pack(producer: &Producer) {
    let browser = &producer.browser;
    begin_an_offer(producer, "Starter Pack", "Gems", "4.99");
    browser.fill("Quantity", "600");
    browser.fill("Limit", "1");
    producer.save();
    producer.publish_the_draft();

    let first = producer.ask("purchase?offer=starter-pack&bought=0");
    assert_eq!(first["allowed"], true);
    assert_eq!(first["rewards"], json!([{ "item": "gems", "quantity": 600 }]));
    assert_eq!(producer.ask("purchase?offer=starter-pack&bought=1")["reason"], "limitReached");
}

pub fn sell_a_loot_box(producer: &Producer) {
    let browser = &producer.browser;
    producer.begin("Loot", "New loot table", "Supply Drop");
    producer.pick("Item or table", "Gems");
    browser.fill("Quantity", "100");
    browser.fill("Weight", "95");
    browser.click("+ Add entry");
    let second = |label| format!("//*[@aria-label = 'Entry 2']//label[span = '{label}']/input");
    browser.keys_at(&second("Item or table"), "Gold Skin");
    browser.click_at("//li[@role = 'option'][span = 'Gold Skin']");
    browser.keys_at(&second("Weight"), "5");
    browser.click_at(&second("Guaranteed"));
    browser.fill("Pity", "20");
    browser.see("within 20 rolls");
    producer.save();

    producer.begin("Shop and DLC", "New item", "Supply Box");
    browser.choose("Type", "Cosmetic");
    producer.pick("Opens", "Supply Drop");
    producer.save();
    begin_an_offer(producer, "One Supply Box", "Supply Box", "1.99");
    producer.save();
    producer.publish_the_draft();

    assert_eq!(producer.ask("purchase?offer=one-supply-box")["rewards"][0]["item"], "supply-box");
    assert_eq!(producer.snapshot()["manifests"]["item/supply-box"]["spec"]["opens"], "supply-drop");
    let odds = producer.ask("loot-odds?table=supply-drop");
    let rewards = odds["rewards"].as_array().unwrap();
    let gold = rewards.iter().find(|reward| reward["item"] == "gold-skin").unwrap();
    assert_eq!(gold["base"]["fraction"], "1/20");
    let at_pity = producer.ask("loot-roll?table=supply-drop&seed=7&misses=19");
    assert_eq!(at_pity["rewards"], json!([{ "item": "gold-skin", "quantity": 1 }]));
}

pub fn reprice_200_offers(producer: &Producer) {
    let browser = &producer.browser;
    producer.open_list("Shop and DLC");
    browser.see("Frost Skin");
    browser.fill("Search", "Gem Pack");
    browser.text_at("//main[not(.//a[. = 'Frost Skin'])]");
    browser.click("Select all that match");
    browser.see("200 selected");
    browser.click("Reprice");
    browser.fill("Percent", "10");
    browser.fill("Round to end in", ".99");
    browser.text_at("//td[contains(., '26.99 BRL')]");
    browser.click("Add to my draft");
    browser.see("Reprice 200 offers");
    producer.publish();

    let snapshot = producer.snapshot();
    for pack in 2..=200 {
        let offer = &snapshot["manifests"][format!("offer/gem-pack-{pack}")];
        assert_eq!(offer["spec"]["prices"][0]["amount"], "8.99", "{offer}");
    }
    assert_eq!(prices_of(producer, "gem-pack-200"), ["8.99 USD", "7.99 EUR", "26.99 BRL"]);
    let on_sale = prices_of(producer, "gem-pack-1");
    assert_eq!(on_sale, ["7.19 USD", "6.39 EUR", "21.59 BRL"]);
    assert_eq!(prices_of(producer, "starter-pack"), ["4.99 USD"; 3]);
}

fn begin_an_offer(producer: &Producer, name: &str, item: &str, dollars: &str) {
    let browser = &producer.browser;
    producer.begin("Shop and DLC", "New offer", name);
    producer.pick("Item", item);
    browser.click("+ Add price");
    browser.fill("Amount", dollars);
    browser.fill("Currency", "USD");
}

/// What players pay in the United States, Europe and Brazil.
fn prices_of(producer: &Producer, offer: &str) -> [String; 3] {
    ["us", "eu", "br"].map(|region| {
        let price = &producer.ask(&format!("purchase?offer={offer}&region={region}"))["price"];
        format!("{} {}", price["amount"].as_str().unwrap(), price["currency"].as_str().unwrap())
    })
}
