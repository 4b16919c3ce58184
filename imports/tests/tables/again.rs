//! Importing over what is published.

use almanac_imports::Sources;

use super::*;

fn offer() -> Value {
    let prices =
        json!([{ "amount": "4.99", "currency": "USD" }, { "amount": "4.49", "currency": "EUR" }]);
    json!({
        "kind": "offer", "id": "pile", "name": "Pile", "revealAt": "2031-01-01T00:00:00Z",
        "translations": { "de": { "name": "Haufen" }, "fr": { "description": "Des gemmes" } },
        "schedule": { "type": "once", "zone": "Asia/Tokyo", "start": "2031-02-01T10:00", "end": "2031-02-08T10:00" },
        "spec": { "items": [{ "item": "gems" }], "prices": prices },
    })
}

#[test]
fn what_the_file_does_not_mention_stays() {
    for (file, path, value) in [
        ("id,Price (EUR)\npile,5\n", "/spec/prices/1/amount", json!("5.00")),
        ("id,Price,Currency\nPILE,5,EUR\n", "/spec/prices/1/amount", json!("5.00")),
        ("Name,Price\nPile,5 USD\n", "/spec/prices/0/amount", json!("5.00")),
        ("id,Price (EUR)\npile,\n", "/spec/prices", json!([offer()["spec"]["prices"][0]])),
        (
            "id,Name (fr)\npile,Tas\n",
            "/translations/fr",
            json!({ "name": "Tas", "description": "Des gemmes" }),
        ),
        (
            "id,Name,Items,Description (French)\npile,,,Un tas\n",
            "/translations/fr/description",
            json!("Un tas"),
        ),
        ("id,End\npile,2031-02-20 10:00\n", "/schedule/end", json!("2031-02-20T10:00")),
        ("id,End (UTC)\npile,2031-02-20 10:00\n", "/schedule/end", json!("2031-02-20T19:00")),
        (
            r#"[{"id":"pile","translations":{"de":{"name":"Berg"}}}]"#,
            "/translations/de/name",
            json!("Berg"),
        ),
        (
            r#"[{"kind":"offer","id":"pile","spec":{"items":[{"item":"gold"}]}}]"#,
            "/spec/items/0/item",
            json!("gold"),
        ),
        ("id,name,more\npile,Heap,\n", "/name", json!("Heap")),
    ] {
        let mut expected = offer();
        *expected.pointer_mut(path).unwrap() = value;
        let options = json!({ "kind": "offer", "zone": null });
        assert_eq!(whole(&try_onto(&[offer()], file, &options).unwrap()), [expected], "{file}");
    }
}

#[test]
fn a_record_clears_a_field_with_null_and_not_by_lacking_its_key() {
    let mut other = offer();
    other["id"] = "heap".into();
    let file = r#"[{"id":"pile","notes":"x"},{"id":"heap","revealAt":null}]"#;
    let read = whole(&try_onto(&[offer(), other], file, &json!({ "kind": "offer" })).unwrap());
    assert_eq!((&read[0]["revealAt"], &read[1]["revealAt"]), (&offer()["revealAt"], &Value::Null));
}

#[test]
fn a_partial_row_needs_no_required_field_unless_its_id_is_unknown() {
    let import = try_onto(
        &[item("hat", "Hat")],
        "id,type,rarity\nhat,,epic\nhta,,rare\n",
        &json!({ "kind": "item" }),
    )
    .unwrap();
    assert_eq!(
        import.taken[0].manifest.json()["spec"],
        json!({ "type": "cosmetic", "rarity": "epic" })
    );
    assert!(import.rejected[0].message.ends_with("no item has this id yet"), "{import:#?}");
}

#[test]
fn tiers_past_the_tables_last_are_removed_only_by_agreement() {
    let pass = json!({ "kind": "battlePass", "id": "p", "name": "P", "spec": { "season": "s", "tiers": [{ "xp": 1 }, { "xp": 2 }, { "xp": 3 }] } });
    let read = |file: &str, later: Value| {
        try_onto(
            std::slice::from_ref(&pass),
            file,
            &json!({ "kind": "battlePass", "pass": "p", "laterTiers": later }),
        )
        .unwrap()
    };
    let costs = |import: Import| {
        whole(&import)[0]["spec"]["tiers"]
            .to_string()
            .replace(|character: char| !character.is_ascii_digit(), "")
    };
    assert_eq!(costs(read("Tier,XP\n2,7\n", Value::Null)), "173");
    assert!(
        asked(&read("Tier,XP\n1,7\n", Value::Null))
            .starts_with("laterTiers: the table ends at tier 1")
    );
    assert_eq!(costs(read("Tier,XP\n1,7\n", "keep".into())), "723");
    assert_eq!(costs(read("Tier,XP\n1,7\n", "remove".into())), "7");
}

/// An environment that remembers its imports, as the server does.
#[derive(Default)]
struct Studio {
    published: Vec<Value>,
    precedents: Precedents,
}

impl Studio {
    fn read(&self, rows: &[&str], options: &Value) -> Import {
        let file = format!("Name,Start,Days\n{},2\n", rows.join(",2\n"));
        after(&self.precedents, &self.published, file, options).unwrap()
    }

    fn publish(&mut self, rows: &[&str], options: &Value) -> Vec<String> {
        let import = self.read(rows, options);
        let sources: &mut Sources =
            self.precedents.sources.entry(import.family.clone()).or_default();
        sources.0.extend(import.refs().into_iter().map(|reference| (reference, rows.concat())));
        for manifest in whole(&import) {
            self.published.retain(|earlier| earlier["id"] != manifest["id"]);
            self.published.push(manifest);
        }
        ids(&import)
    }
}

fn ids(import: &Import) -> Vec<String> {
    whole(import).iter().map(|manifest| manifest["id"].as_str().unwrap().into()).collect()
}

const QUARTER: [&str; 4] =
    ["Rush,2031-01-10", "Rush,2031-02-07", "Rush,2031-03-07", "Gala,2031-02-14"];

fn after_a_quarter() -> (Studio, Vec<String>) {
    let mut studio = Studio::default();
    let ids = studio.publish(&QUARTER, &json!({}));
    assert_eq!(ids, ["rush", "rush-2031", "rush-2031-03-07", "gala"]);
    (studio, ids)
}

#[test]
fn moving_any_one_row_moves_what_it_made() {
    let (studio, made) = after_a_quarter();
    for (place, moved) in
        ["Rush,2031-01-17", "Rush,2031-02-21", "Rush,2031-03-14", "Gala,2031-03-01"]
            .into_iter()
            .enumerate()
    {
        let mut rows = QUARTER;
        rows[place] = moved;
        let import = studio.read(&rows, &json!({}));
        assert_eq!(ids(&import), made);
        let preview = import.preview(&catalogue(&studio.published));
        assert_eq!(
            [preview.new, preview.moved, preview.unchanged, preview.gone_count],
            [0, 1, 3, 0]
        );
        let other_way = json!({ "rows": preview.rows[place].alternative.as_ref().unwrap().value });
        let apart = studio.read(&rows, &other_way);
        assert!(!made.contains(&ids(&apart)[place]));
        assert_eq!(apart.gone[0].reference.id.as_str(), made[place]);
    }
}

#[test]
fn next_quarters_sheet_overwrites_nothing() {
    let (mut studio, made) = after_a_quarter();
    let next = ["Rush,2031-04-04", "Rush,2031-05-02", "Rush,2031-06-06", "Gala,2031-05-16"];
    assert!(
        asked(&studio.read(&next, &json!({})))
            .starts_with("unclear: row 2 (“Rush”) has no id, and may be event/rush ")
    );
    assert_eq!(ids(&studio.read(&next, &json!({ "unclear": "same" }))), made);
    let second = studio.publish(&next, &json!({ "unclear": "new" }));
    assert_eq!(studio.published.len(), 8);

    // Each quarter's sheet now revises its own, and asks nothing.
    let longer = studio.read(&[&next[..], &["Rush,2031-06-27"]].concat(), &json!({}));
    assert_eq!(ids(&longer), [&second[..], &["rush-2031-06-27".into()]].concat());
    let shorter = studio.read(&QUARTER[1..], &json!({}));
    assert_eq!(
        (ids(&shorter), shorter.gone[0].reference.id.as_str()),
        (made[1..].to_vec(), "rush")
    );

    studio.precedents.now = "2031-07-01T00:00:00Z".parse().ok();
    assert_eq!(
        ids(&studio.read(&["Gala,2031-08-15"], &json!({}))),
        ["gala-2031-08-15"],
        "what is over is not moved"
    );
}

#[test]
fn a_rolling_sheet_and_a_renamed_row_are_asked_about_and_a_draft_keeps_its_ids() {
    let (mut studio, _) = after_a_quarter();
    let rolled = [QUARTER[1], QUARTER[2], QUARTER[3], "Rush,2031-04-04"];
    let renamed = [QUARTER[0], QUARTER[1], QUARTER[2], "Winter Ball,2031-02-14"];
    for rows in [rolled, renamed] {
        assert!(asked(&studio.read(&rows, &json!({}))).starts_with("unclear: row 5"));
    }
    assert_eq!(ids(&studio.read(&renamed, &json!({ "unclear": "same" })))[3], "gala");

    studio.precedents.drafted =
        catalogue(&std::mem::take(&mut studio.published)).manifests().cloned().collect();
    assert_eq!(ids(&studio.read(&["Gala,2031-05-16"], &json!({}))), ["gala-2031"]);
    assert_eq!(ids(&studio.read(&QUARTER, &json!({})))[2], "rush-2031-03-07");
}

#[test]
fn rows_of_one_name_and_day_are_told_apart_by_their_audience() {
    let file = |regions: &[&str]| {
        let rows: String =
            regions.iter().map(|region| format!("Fair,{region},2031-07-03\n")).collect();
        format!("Name,Region,Start\n{rows}")
    };
    let first = import(file(&["eu", "na", "sa", "oce", "mea"]), &json!({}));
    assert_eq!(ids(&first), ["fair", "fair-na", "fair-sa", "fair-oce", "fair-mea"]);
    let again = try_onto(&whole(&first), file(&["oce", "eu", "eu"]), &json!({})).unwrap();
    assert_eq!(again.refs().len(), 2);
    assert_eq!(again.changed(&catalogue(&whole(&first))), []);
    assert_eq!(
        again.rejected[0].message,
        "Fair: row 3 has the same name, start and audience; make them one row, or give each an id"
    );
}

#[test]
fn a_sheet_that_only_updates_makes_nothing_of_a_slip_or_a_draft() {
    let gala = whole(&import("id,Name,Start,End\ngala,Gala,2031-03-01,2031-03-04\n", &json!({})));
    for file in
        ["id,Description\ngaal,x\n", "Name,Notes\nGala,x\nGaal,x\n", "id,Name (fr)\ngaal,x\n"]
    {
        let import = try_onto(&gala, file, &json!({})).unwrap();
        assert!(import.rejected[0].message.contains("lacks the columns to make one"), "{file}");
    }
    let drafted = Precedents {
        drafted: catalogue(&gala).manifests().cloned().collect(),
        ..Precedents::default()
    };
    let early = after(&drafted, &[], "Name,Notes\nGala,x\n", &json!({})).unwrap();
    assert_eq!(early.rejected[0].message, "Gala: it is only in an open change; publish that first");
    let endless = whole(&try_onto(&gala, "id,End\ngala,\n", &json!({})).unwrap());
    assert_eq!(endless[0]["schedule"]["end"], Value::Null);
}

#[test]
fn a_price_list_may_have_a_row_for_each_currency_and_a_blank_clears_only_its_own() {
    let currencies = |file: &str, currency: Value| {
        let read = whole(
            &try_onto(&[offer()], file, &json!({ "kind": "offer", "currency": currency })).unwrap(),
        );
        let prices = read[0]["spec"]["prices"].as_array().unwrap().iter();
        prices.map(|price| price["currency"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        currencies("id,Currency,Price\npile,GBP,3.99\npile,CAD,6.99\npile,USD,\n", Value::Null),
        "EUR GBP CAD"
    );
    assert_eq!(currencies("id,Price\npile,\n", "USD".into()), "EUR");
    assert_eq!(currencies("id,Currency,Price\npile,,\n", Value::Null), "USD EUR");
    let twice = try_onto(
        &[offer()],
        "id,Currency,Price\npile,GBP,3\npile,gbp,4\n",
        &json!({ "kind": "offer" }),
    );
    assert!(twice.unwrap().rejected[0].message.contains("a second price"));
}

#[test]
fn a_season_follows_the_next_row_only_if_it_ran_up_to_it() {
    let seasons = json!({ "kind": "season" });
    let published =
        whole(&import("id,Start\na,2031-01-01\nb,2031-04-01\nc,2031-07-01\n", &seasons));
    let first_end = |file: &str| {
        whole(&try_onto(&published, file, &seasons).unwrap())[0]["schedule"]["end"].clone()
    };
    assert_eq!(first_end("id,Start\na,2031-01-01\nb,2031-04-08\n"), "2031-04-08T00:00");
    assert_eq!(first_end("id,Start\na,2031-01-01\nc,2031-07-08\n"), "2031-04-01T00:00");
}

#[test]
fn adding_a_row_does_not_change_how_the_others_end() {
    let weeks = "Name,Start,End\nW1,2031-09-01,2031-09-08\nW2,2031-09-08,2031-09-15\n";
    let published = whole(&import(weeks, &json!({})));
    let longer = format!("{weeks}Fair,2031-10-25,2031-10-31\n");
    assert!(asked(&try_onto(&published, &longer, &json!({})).unwrap()).starts_with("ends: 2 rows"));
    assert_eq!(
        whole(&try_onto(&published, &longer, &json!({ "ends": "excluded" })).unwrap())[..2],
        published
    );
}

#[test]
fn one_window_replaces_no_series_and_nothing_permanent_unasked() {
    let published =
        whole(&import("Name,Cron,Duration\nRaid,0 18 * * FRI,2h\nShop,,\n", &json!({})));
    let read = |file: &str, options: Value| try_onto(&published, file, &options).unwrap();
    for name in ["Raid", "Shop"] {
        assert!(
            asked(&read(&format!("Name,Start\n{name},2031-03-07 18:00\n"), json!({})))
                .starts_with("unclear:")
        );
    }
    let by_id = "id,Start\nevent/raid,2031-03-07 18:00\n";
    assert!(asked(&read(by_id, json!({}))).starts_with("schedules: the dates of row 2"));
    assert_eq!(whole(&read(by_id, json!({ "schedules": "keep" })))[0], published[0]);
    let once = json!({ "type": "once", "zone": "Europe/Berlin", "start": "2031-03-07T18:00", "duration": "PT2H" });
    assert_eq!(whole(&read(by_id, json!({ "schedules": "replace" })))[0]["schedule"], once);
}

#[test]
fn regions_keep_their_own_manifests_when_their_dates_cross() {
    let file = |eu: &str, na: &str| {
        format!("Name,Start,Region\nSale,2031-06-{eu},eu\nSale,2031-06-{na},na\n")
    };
    let published = whole(&import(file("01", "03"), &json!({})));
    let crossed = try_onto(&published, file("10", "05"), &json!({ "unclear": "same" }));
    assert_eq!(ids(&crossed.unwrap()), ["sale", "sale-na"]);
}

#[test]
fn another_hour_of_the_day_and_a_reused_row_number_overwrite_nothing_unasked() {
    let published = whole(&import("ID,Name,Start,Hours\n1,Flash,2031-10-01 10:00,1\n", &json!({})));
    for file in [
        "Name,Start,Hours\nFlash,2031-10-01 20:00,1\n",
        "ID,Name,Start,Hours\n1,Gala,2032-01-10 10:00,1\n",
    ] {
        assert!(
            asked(&try_onto(&published, file, &json!({})).unwrap()).starts_with("unclear: row 2"),
            "{file}"
        );
        assert_ne!(ids(&try_onto(&published, file, &json!({ "unclear": "new" })).unwrap()), ["1"]);
    }
}
