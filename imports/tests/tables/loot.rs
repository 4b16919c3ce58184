//! Sheets with a row for each entry of a loot table.

use almanac_imports::Import;
use almanac_imports::table::Format;
use serde_json::{Value, json};

use super::exports::assert_comes_back;
use super::{asked, catalogue, item, try_onto, whole};

fn items() -> Vec<Value> {
    vec![item("gems", "Gems"), item("cape", "Snow Cape"), item("crown", "Crown")]
}

fn read(file: &str) -> Import {
    try_onto(&items(), file, &json!({ "kind": "lootTable" })).unwrap()
}

fn weights(import: &Import) -> Value {
    let entries = whole(import)[0]["spec"]["entries"].clone();
    entries.as_array().unwrap().iter().map(|entry| entry["weight"].clone()).collect()
}

const CHEST: &str = "Table,Item,Qty,Weight,Pity\n\
                     Chest,Gems,50,70.5,\n,Nothing,,24.5,\n,Rare Skins,,5,20\n\
                     Rare Skins,Snow Cape,,3,\nRare Skins,Crown,,1,\n";

#[test]
fn rows_become_tables_that_nest_and_export_back() {
    let tables = whole(&read(CHEST));
    let entries = json!([
        { "item": "gems", "quantity": 50, "weight": 70.5 },
        { "nothing": true, "weight": 24.5 },
        { "table": "rare-skins", "weight": 5, "guaranteed": true },
    ]);
    assert_eq!(tables[0]["spec"], json!({ "entries": entries, "pity": 20 }));
    assert_eq!(tables[1]["name"], "Rare Skins");

    let manifests: Vec<_> = catalogue(&tables).manifests().cloned().collect();
    assert_comes_back(&manifests);
}

#[test]
fn a_sheet_of_new_weights_keeps_the_pity() {
    let tables = whole(&read(CHEST));
    let file = "Table,Item,Weight\nChest,Gems,90\nChest,Rare Skins,10\n";
    let again =
        try_onto(&[items(), tables].concat(), file, &json!({ "kind": "lootTable" })).unwrap();
    let entries = json!([{ "item": "gems", "weight": 90 }, { "table": "rare-skins", "weight": 10, "guaranteed": true }]);
    assert_eq!(whole(&again)[0]["spec"], json!({ "entries": entries, "pity": 20 }));
}

#[test]
fn chances_are_read_however_they_are_headed() {
    for (heading, common, rare) in [
        ("Chance", "99.4%", "0.6%"),
        ("Odds (%)", "99.4", "0.6"),
        ("%", "99.4", "0.6"),
        ("Probability", "0.994", "0.006"),
    ] {
        let file = format!("Table,Item,{heading}\nChest,Gems,{common}\nChest,Crown,{rare}\n");
        assert_eq!(weights(&read(&file)), json!([99.4, 0.6]), "{heading}");
    }
}

#[test]
fn percentages_that_miss_100_are_asked_about_with_their_sum() {
    for (heading, common, sum) in
        [("Chance", "96%", "116%"), ("Chance", "79", "99%"), ("Weight", "96%", "116%")]
    {
        let import = read(&format!("Table,Item,{heading}\nChest,Gems,{common}\nChest,Crown,20\n"));
        assert!(asked(&import).contains(&format!("add up to {sum}")), "{import:?}");
        assert_eq!(import.questions[0].answers[0].value, "C:weight");
        assert!(import.taken.is_empty());
    }
    let file = "Table,Item,Chance\nChest,Gems,96%\nChest,Crown,20%\n";
    let answered = try_onto(&items(), file, &json!({ "kind": "lootTable", "columns": "C:weight" }));
    assert_eq!(weights(&answered.unwrap()), json!([96, 20]));
}

#[test]
fn a_chance_beside_a_weight_must_agree_with_it() {
    let file = |rare: &str| {
        format!("Table,Item,Weight,Chance\nChest,Gems,2,66.7%\nChest,Crown,1,{rare}\n")
    };
    assert_eq!(weights(&read(&file("33.3%"))), json!([2, 1]));
    assert!(asked(&read(&file("5%"))).contains("is not the 33.3333% that its weight gives"));
}

#[test]
fn a_table_may_be_named_in_a_row_of_its_own() {
    let import = read("Table,Item,Weight\nChest,,\n,Gems,9\n,Crown,1\n");
    assert_eq!(weights(&import), json!([9, 1]));
}

#[test]
fn one_bad_row_keeps_its_whole_table_out() {
    let import = read("Table,Item,Weight\nChest,Gems,9\nChest,No Such Hat,1\nBag,Gems,1\n");
    let taken: Vec<_> = import.taken.iter().map(|taken| taken.manifest.name.as_str()).collect();
    assert_eq!(taken, ["Bag"]);
    assert!(import.rejected[0].message.contains("B3"), "{import:?}");
}

#[test]
fn a_sheet_of_entries_is_noticed_without_its_kind() {
    let import = try_onto(&items(), CHEST, &json!({})).unwrap();
    let kind = import.questions.iter().find(|question| question.parameter == "kind").unwrap();
    assert!(kind.answers.iter().any(|answer| answer.value == "lootTable"), "{kind:?}");
}

#[test]
fn an_export_has_a_row_for_each_entry_and_loses_nothing() {
    let entries = json!([
        { "item": "gems", "quantity": 1000, "weight": 1.125 }, { "nothing": true, "weight": 0.000_001 },
        { "table": "bag", "weight": 1_000_000_000, "guaranteed": true },
    ]);
    let tables = [
        json!({ "kind": "lootTable", "id": "bag", "name": "Bag ", "description": "Small", "tags": ["winter"],
                "spec": { "entries": [{ "item": "cape", "weight": 1, "guaranteed": true }], "pity": 2 } }),
        json!({ "kind": "lootTable", "id": "c1", "name": "Chest", "spec": { "entries": entries, "pity": 20 } }),
    ];
    let manifests: Vec<_> = catalogue(&tables).manifests().cloned().collect();
    assert_comes_back(&manifests);

    let file = almanac_imports::sheet::export(&manifests).write(Format::Csv).unwrap();
    let file = String::from_utf8(file).unwrap();
    assert_eq!(file.lines().count(), 5);
    assert!(file.contains("lootTable,c1,Chest,gems,1000,,1.125"), "{file}");
    let edited = file.replace("1.125", "2").replace("Chest", "Crate");
    let again = whole(&try_onto(&tables, &edited, &json!({})).unwrap());
    assert_eq!(again[1]["name"], "Crate");
    assert_eq!(again[1]["spec"]["entries"][0]["weight"], 2);
}
