//! The columns of each kind.

use super::*;

#[test]
fn items_themes_and_seasons_have_columns_of_their_own() {
    let spec = |published: &[Value], kind: &str, file: &str| {
        whole(&try_onto(published, file, &json!({ "kind": kind })).unwrap())[0]["spec"].clone()
    };
    let expected = json!({ "type": "cosmetic", "rarity": "Epic", "passExclusive": true });
    assert_eq!(
        spec(&[], "item", "Item,Type,Rarity,Pass exclusive?\nHat,Cosmetic,Epic,Yes\n"),
        expected
    );
    let expected = json!({ "items": ["hat", "scarf"], "priority": -1 });
    assert_eq!(
        spec(
            &[item("hat", "Top Hat")],
            "theme",
            "Theme;Dates;Items;Priority\nWinter;Dec 1 - Feb 29;top hat, scarf;-1\n"
        ),
        expected
    );
    let expected = json!({ "preSeasonDays": 10, "balancePatchDay": 45 });
    assert_eq!(
        spec(&[], "season", "Name,Start,Pre-season days,Patch day\nOne,2027-01-01,10,45\n"),
        expected
    );
}

#[test]
fn prices_are_exact_and_their_currency_and_decimal_mark_are_never_guessed() {
    let offers = |file: &str, mut options: Value| {
        options["kind"] = "offer".into();
        try_onto(&[item("credits", "Credits")], file, &options).unwrap()
    };
    let file = "Offer;Item;Qty;Price (USD);EUR;Price JPY\nPile;Credits;1.000;$4,9;1.234,50;1,200\n";
    let prices = [("4.90", "USD"), ("1234.50", "EUR"), ("1200", "JPY")]
        .map(|(amount, currency)| json!({ "amount": amount, "currency": currency }));
    let expected = json!({ "items": [{ "item": "credits", "quantity": 1000 }], "prices": prices });
    assert_eq!(whole(&offers(file, json!({})))[0]["spec"], expected);

    let open = "Name;Items;Price\nPile;100 Credits;$1,500\n";
    assert!(asked(&offers(open, json!({}))).starts_with("currency: C2 (“$1,500”)"));
    assert!(asked(&offers(open, json!({ "currency": "CAD" }))).starts_with("decimalMark: C2"));
    let answered = offers(open, json!({ "currency": "CAD", "decimalMark": "point" }));
    assert_eq!(
        whole(&answered)[0]["spec"]["prices"],
        json!([{ "amount": "1500.00", "currency": "CAD" }])
    );
    assert_eq!(
        offers("Name,Items,Price (EUR)\nA,Credits,$5\nB,Credits,¥5\n", json!({})).rejected.len(),
        2
    );
    for price in ["-4.99 USD", "4.99 dollars", "free"] {
        assert_eq!(
            offers(&format!("Name,Items,Price\nPile,Credits,{price}\n"), json!({})).rejected.len(),
            1,
            "{price}"
        );
    }
}

#[test]
fn a_tier_that_cannot_be_read_moves_no_other() {
    let published = [item("credits", "Credits"), item("hat", "Top Hat")];
    let file = "Tier,Total XP,Free,Premium,Premium qty\n1,\"1,000\",100 Credits,Top Hat,\n2,2500,No Such Thing,,\n3,4500,-,Credits,50\n,,,Top Hat,\n";
    let tiers = |mut options: Value| {
        options["kind"] = "battlePass".into();
        try_onto(&published, file, &options).unwrap()
    };
    assert!(asked(&tiers(json!({}))).starts_with("pass: row 2"));
    assert!(asked(&tiers(json!({ "pass": "p" }))).starts_with("season: "));

    let pass = json!({ "kind": "battlePass", "id": "p", "name": "Pass", "spec": { "season": "s", "xpPerTier": 1000, "tiers": [{}, { "xp": 7 }] } });
    let import = try_onto(
        &[&published[..], &[pass]].concat(),
        file,
        &json!({ "kind": "battlePass", "pass": "p" }),
    )
    .unwrap();
    assert!(
        import.rejected[0].row == 3
            && import.rejected[0].message.contains("no one item is called “No Such Thing”")
    );
    let expected = json!([
        { "xp": 1000, "free": [{ "item": "credits", "quantity": 100 }], "premium": [{ "item": "hat" }] },
        { "xp": 7 },
        { "xp": 2000, "premium": [{ "item": "credits", "quantity": 50 }, { "item": "hat" }] },
    ]);
    assert_eq!(import.taken[0].manifest.json()["spec"]["tiers"], expected);
}

#[test]
fn a_workbooks_sheet_is_the_one_named_for_the_kind_or_the_one_asked_for() {
    let sheet = |name: &str| json!([["Name", "Type"], [name, "boost"]]);
    let file = workbook(&[("Notes", sheet("First")), ("Items", sheet("Second"))]);
    assert_eq!(whole(&import(&file, &json!({ "kind": "item" })))[0]["name"], "Second");
    assert_eq!(
        whole(&import(&file, &json!({ "kind": "item", "sheet": "notes" })))[0]["name"],
        "First"
    );
    let error = try_onto(&[], &file, &json!({ "sheet": "Plan" })).unwrap_err();
    assert_eq!(error.to_string(), "there is no sheet Plan, only Notes and Items");
}

#[test]
fn a_json_array_of_manifests_is_taken_as_it_is() {
    let manifests = [item("hat", "Hat"), item("cap", " Cap ")];
    assert_eq!(whole(&import(json!(manifests).to_string(), &json!({}))), manifests);
}
