//! Regional prices, limits, and what offers and DLC hold.

use super::exports::assert_comes_back;
use super::*;

fn published() -> Vec<Value> {
    let settings = json!({ "regions": ["br", "latam", "nordics"] });
    vec![
        item("gems", "Gems"),
        json!({ "kind": "settings", "id": "s", "name": "S", "spec": settings }),
        json!({ "kind": "dlc", "id": "docks", "name": "The Docks", "spec": { "type": "mission" } }),
    ]
}

fn read_as(kind: &str, file: &str) -> Import {
    try_onto(&published(), file, &json!({ "kind": kind })).unwrap()
}

fn offer(id: &str, regional: &Value) -> Value {
    let spec = json!({ "items": [{ "item": "gems", "quantity": 5 }], "regionalPrices": regional });
    json!({ "kind": "offer", "id": id, "name": id, "spec": spec })
}

#[test]
fn a_heading_names_a_region_a_store_or_both() {
    let file = "Name,Items,Price USD,Price BRL (Brazil),Steam price EUR,\
                App Store price US$ (Latin America),Nordics SEK,Apple SKU (LATAM),Steam SKU\n\
                Pile,Gems,4.99,14.90,4.49,2.49,49,pile.latam,77\n";
    let spec = whole(&read_as("offer", file))[0]["spec"].clone();
    let expected = json!([
        { "region": "br", "amount": "14.90", "currency": "BRL" },
        { "store": "steam", "amount": "4.49", "currency": "EUR" },
        { "region": "latam", "store": "apple", "amount": "2.49", "currency": "USD", "sku": "pile.latam" },
        { "region": "nordics", "amount": "49.00", "currency": "SEK" },
    ]);
    assert_eq!(spec["regionalPrices"], expected);
    assert_eq!(spec["prices"], json!([{ "amount": "4.99", "currency": "USD" }]));
    assert_eq!(spec["skus"], json!({ "steam": ["77"] }));
}

#[test]
fn no_region_and_no_regions_currency_is_guessed() {
    let old = read_as("offer", "Name,Items,Price USD (old)\nPile,Gems,5\n");
    assert!(asked(&old).starts_with("columns"), "{old:#?}");
    let bare = read_as("offer", "Name,Items,Price,Currency,Price (Brazil)\nPile,Gems,5,USD,15\n");
    assert!(bare.rejected[0].message.contains("does not say its currency"), "{bare:#?}");
}

#[test]
fn a_column_alters_or_clears_only_its_own_market() {
    let steam = json!({ "store": "steam", "amount": "20.00", "currency": "BRL" });
    let brazil = |amount| json!({ "region": "br", "amount": amount, "currency": "BRL" });
    let before = [published(), vec![offer("a", &json!([brazil("14.90"), steam]))]].concat();
    let after = |cell: &str| {
        let file = format!("id,Price BRL (BR)\na,{cell}\n");
        let import = try_onto(&before, file, &json!({ "kind": "offer" })).unwrap();
        whole(&import)[0]["spec"]["regionalPrices"].clone()
    };
    assert_eq!(after("16.90"), json!([brazil("16.90"), steam]));
    for none in ["", "-", "n/a"] {
        assert_eq!(after(none), json!([steam]), "{none}");
    }
}

#[test]
fn a_sku_that_a_spreadsheet_has_formatted_is_not_taken_for_two() {
    let skus = |cell: &str| {
        let import = read_as("offer", &format!("Name,Items,PSN SKU\nPile,Gems,\"{cell}\"\n"));
        Some(import.taken.first()?.manifest.json()["spec"]["skus"]["playstation"].clone())
    };
    assert_eq!(skus("704,431"), None);
    assert_eq!(skus("1 704 431"), None);
    assert_eq!(skus("704; 431"), Some(json!(["704", "431"])));
    assert_eq!(skus("704431,704432"), Some(json!(["704431", "704432"])));
}

#[test]
fn limits_read_as_people_write_them() {
    let limit = |heading: &str, cell: &str| {
        let import = read_as("offer", &format!("Name,Items,{heading}\nPile,Gems,{cell}\n"));
        let spec = &import.taken.first()?.manifest.json()["spec"];
        Some(format!("{} {}", spec["limit"], spec["limitPer"].as_str().unwrap_or_default()))
    };
    assert_eq!(limit("Limit", "1").unwrap(), "1 ");
    assert_eq!(limit("Max per player", "Once").unwrap(), "1 ");
    assert_eq!(limit("Limit", "One-time").unwrap(), "1 ");
    assert_eq!(limit("Limit", "x3").unwrap(), "3 ");
    assert_eq!(limit("Limit", "Unlimited").unwrap(), "null ");
    assert_eq!(limit("Limit", "3 per window").unwrap(), "3 window");
    assert_eq!(limit("Limit (per window)", "3").unwrap(), "3 window");
    assert_eq!(limit("Limit,Limit per", "2,For ever").unwrap(), "2 ever");
    assert_eq!(limit("Limit", "3/day"), None);
    assert_eq!(limit("Max per window", "3 ever"), None);
}

#[test]
fn an_offer_sells_dlc_by_name_and_a_dlc_lists_its_contents() {
    let bundle = whole(&read_as("offer", "Name,Items,DLC\nBundle,,The Docks\n"));
    assert_eq!(bundle[0]["spec"], json!({ "dlc": ["docks"] }));
    let dlc = whole(&read_as("dlc", "Name,Type,Contents\nYard,Mission,500 Gems\n"));
    assert_eq!(dlc[0]["spec"]["contents"], json!([{ "item": "gems", "quantity": 500 }]));
}

#[test]
fn regional_prices_come_back_from_an_export_in_any_order_and_spelling() {
    let brazil = json!({ "region": "br", "amount": "14.90", "currency": "BRL" });
    let india = json!({ "region": "in", "store": "itch", "amount": "99.00", "currency": "INR", "sku": "007" });
    let odd = json!({ "store": "Web Shop", "amount": "4.5", "currency": "EUR", "sku": "w" });
    let mut limited = offer("a", &json!([brazil, india]));
    limited["spec"]["limit"] = 3.into();
    limited["spec"]["limitPer"] = "window".into();
    let all = [limited, offer("b", &json!([india, brazil])), offer("c", &json!([odd, brazil]))];
    let manifests = all.map(|offer| read::manifest(&offer).unwrap());
    assert_comes_back(&manifests);
    let table = almanac_imports::sheet::export(&manifests[..1]);
    let [headings, cells] = [0, 1].map(|row| &table.rows[row].cells);
    assert!(headings.iter().any(|cell| cell.text == "regional price (BRL, region br)"));
    assert!(cells.iter().all(|cell| !cell.text.contains('{')), "{cells:?}");
}
