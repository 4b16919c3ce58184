use serde_json::json;

use super::editors::{drafted, open, pick};
use crate::support::{Almanac, DEV, eventually};

#[test]
fn an_offer_gets_a_limit_and_a_regional_price_whose_slipped_point_is_noticed() {
    let server = Almanac::demo();
    let boost = json!({
        "kind": "item", "id": "boost", "name": "One-hour XP boost", "spec": { "type": "boost" },
    });
    let settings = json!({
        "kind": "settings", "id": "settings", "name": "Settings", "spec": { "regions": ["latam"] },
    });
    server.publish(DEV, &[boost, settings]);
    let browser = open(&server, "new/offer");
    browser.fill("Name", "Boost pack");
    pick(&browser, "Item", "One-hour", "One-hour XP boost");
    browser.fill("Limit", "1");
    browser.click("+ Add regional price");
    browser.choose("Region", "latam");
    browser.choose("Store", "Steam");
    browser.fill("Currency", "BRL");
    browser.fill("Amount", "1.49");
    // The plain price stands above the table, so its fields are now the first with these labels.
    browser.click("+ Add price");
    browser.text_at("//fieldset[legend = 'Prices']//label[span = 'Amount']");
    browser.fill("Currency", "USD");
    browser.fill("Amount", "4.99");
    browser.see("1.49 BRL for Steam in latam");
    browser.click("Save and review");

    let price = json!({ "region": "latam", "store": "steam", "amount": "1.49", "currency": "BRL" });
    let spec = eventually("the offer is saved", || {
        let open = server.api("editor").list(&format!("{DEV}/changes?open=true"));
        (!open.is_empty()).then(|| drafted(&server, "offer/boost-pack")["spec"].clone())
    });
    assert_eq!((&spec["limit"], &spec["regionalPrices"]), (&json!(1), &json!([price])));
}
