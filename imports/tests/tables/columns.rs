//! Every column is used, left out by agreement, or asked about.

use super::*;

fn kind(kind: &str) -> Value {
    json!({ "kind": kind, "zone": "UTC", "pass": "p", "season": "s" })
}

fn of(kind_name: &str, file: &str) -> Import {
    try_onto(&[item("gems", "Gems"), item("cape", "Red Cape")], file, &kind(kind_name)).unwrap()
}

fn only(kind: &str, file: &str) -> Value {
    whole(&of(kind, file)).remove(0)
}

fn answers(import: &Import) -> Vec<&str> {
    import
        .questions
        .iter()
        .flat_map(|question| &question.answers)
        .map(|answer| answer.value.as_str())
        .collect()
}

#[test]
fn a_column_that_is_not_understood_is_a_question_until_it_is_mapped_or_left_out() {
    let file = "Name,Start,Shuts,Owner,Spare\nGala,2031-05-01 10:00,2031-05-04 10:00,QA,\n";
    let open = import(file, &json!({}));
    assert_eq!(open.questions.len(), 2, "an empty column cannot change the result");
    assert!(open.questions[0].message.starts_with("column C (“Shuts”) is not understood."));
    assert_eq!(answers(&open), ["C:end", "C:revealAt", "C:", "D:params.owner", "D:"]);

    let mapped = whole(&import(file, &json!({ "columns": "C:end,Owner:params.owner" }))).remove(0);
    assert_eq!(mapped["schedule"]["end"], "2031-05-04T10:00");
    assert_eq!(mapped["params"], json!({ "owner": "QA" }));
    let scripted = import(file, &json!({ "columns": "C:end", "leaveOut": "rest" }));
    assert_eq!(whole(&scripted)[0]["params"], Value::Null);
    assert!(scripted.notes.contains(&"Left out: column D (“Owner”).".into()));
    let wrong = try_onto(&[], file, &json!({ "columns": "C:ending" })).unwrap_err();
    assert!(wrong.to_string().contains("“C:ending” names no field"));
}

#[test]
fn answers_are_remembered_for_files_with_those_headings_in_any_order() {
    let first = import(
        "Name,Start,Shuts,Owner\nGala,2031-05-01,2031-05-04,QA\n",
        &json!({ "columns": "C:end,D:" }),
    );
    let precedents = Precedents { layouts: vec![first.layout.unwrap()], ..Precedents::default() };
    let again = |file: &str, options: Value| after(&precedents, &[], file, &options).unwrap();

    let next = again("OWNER,Name,Shuts,Start\nArt,Raid,2031-06-04,2031-06-01\n", json!({}));
    assert_eq!(whole(&next)[0]["schedule"]["end"], "2031-06-05T00:00");
    assert!(
        next.notes[0].contains("A (“OWNER”) is left out and C (“Shuts”) holds End"),
        "{:?}",
        next.notes
    );
    let overruled = again(
        "Name,Start,Shuts,Owner\nRaid,2031-06-01,2031-06-04,Art\n",
        json!({ "columns": "D:notes" }),
    );
    assert_eq!(whole(&overruled)[0]["notes"], "Art");

    let wider =
        again("Name,Start,Shuts,Owner,Status\nRaid,2031-06-01,2031-06-04,Art,cut\n", json!({}));
    assert!(asked(&wider).contains("column E (“Status”)"));
    let rivalled =
        again("Name,Start,Shuts,Owner,End\nRaid,2031-06-01,2031-06-04,Art,2031-06-09\n", json!({}));
    assert!(asked(&rivalled).contains("claims the same field"));
    assert!(
        asked(&again("Name,Start,Owner\nRaid,2031-06-01,Art\n", json!({}))).contains("“Owner”")
    );
}

#[test]
fn two_columns_that_claim_one_field_are_a_question_unless_they_agree() {
    let file = "Name,Start (draft),End (draft),Start,End\nFair,2031-03-01,2031-03-09,2031-04-01,2031-04-09\n";
    assert!(import(file, &json!({})).questions[0].message.contains("says “draft”"));
    let rest = json!({ "leaveOut": "rest" });
    assert_eq!(whole(&import(file, &rest))[0]["schedule"]["start"], "2031-04-01T00:00");

    let twice = "Name,Start,Start\nFair,2031-03-01,2031-04-01\n";
    assert!(asked(&import(twice, &rest)).contains("C (“Start”) claims the same field as column B"));
    let chosen = import(twice, &json!({ "columns": "C:start" }));
    assert_eq!(whole(&chosen)[0]["schedule"]["start"], "2031-04-01T00:00");
    assert_eq!(whole(&import(twice.replace("04-01", "03-01"), &json!({}))).len(), 1);
    for file in ["Name,Region,Regions\nA,eu,na\n", "Name,Title\nA,B\n"] {
        assert!(asked(&import(file, &json!({}))).contains("claims the same field"), "{file}");
    }
}

#[test]
fn leaving_out_the_rest_never_drops_the_only_embargo_dates_or_audience() {
    for file in [
        "Name,Start,Reveal (legal)\nA,2031-03-01,2031-02-01\n",
        "Name,Dates (north),Dates (south)\nA,March 1 – March 9,\n",
        "Name,Start,Regions (blocked)\nA,2031-03-01,cn\n",
    ] {
        assert!(
            asked(&import(file, &json!({ "leaveOut": "rest" }))).contains("not understood"),
            "{file}"
        );
    }
}

#[test]
fn a_heading_says_the_unit_and_currency_of_its_prices() {
    let prices = |headings: &str, cells: &str| {
        only("offer", &format!("Name,Items,{headings}\nPile,Gems,{cells}\n"))["spec"]["prices"]
            .clone()
    };
    let one = |amount: &str, currency: &str| json!([{ "amount": amount, "currency": currency }]);
    for (headings, cells) in [
        ("Price (cents),Currency", "1299,USD"),
        ("\"Price (USD, in cents)\"", "\"1,299\""),
        ("price_usd_cents", "1299"),
        ("priceMicros,currencyCode", "12990000,usd"),
        ("PRICEUSD", "12.99"),
        ("Price ($),Currency", "12.99,USD"),
    ] {
        assert_eq!(prices(headings, cells), one("12.99", "USD"), "{headings}");
    }
    assert_eq!(prices("Price (minor units),Currency", "1200,JPY"), one("1200", "JPY"));
    assert_eq!(prices("Price €", "4.5"), one("4.50", "EUR"));
    assert_eq!(prices("Price (USD),Price,Currency", "5,4,EUR")[1]["currency"], "EUR");
    for (headings, cells) in [
        ("Price (cents),Currency", "4.99,USD"),
        ("Price (cents),Currency", "499,JPY"),
        ("Price (USD)", "4.99 EUR"),
        ("Price (USD),Currency", "4.99,EUR"),
        ("Price ($),Currency", "4.99,EUR"),
        ("Price 1,Price 2", "4.99 EUR,5.99 EUR"),
    ] {
        let import = of("offer", &format!("Name,Items,{headings}\nPile,Gems,{cells}\n"));
        assert_eq!((import.taken.len(), import.rejected.len()), (0, 1), "{headings}: {import:#?}");
    }
    assert!(
        asked(&of("offer", "Name,Items,Price (excl. VAT)\nPile,Gems,4 EUR\n"))
            .contains("not understood")
    );
}

#[test]
fn a_percent_is_read_where_its_field_says_how_and_else_is_a_question() {
    let multiplier = |heading: &str, cell: &str, options: Value| {
        let import = import(format!("Name,{heading}\nRush,{cell}\n"), &options);
        match import.questions.first() {
            Some(question) => question.parameter.as_str().into(),
            None => whole(&import)[0]["spec"]["xpMultiplier"].clone(),
        }
    };
    for (heading, cell, expected) in [
        ("XP bonus", "25%", json!(1.25)),
        ("XP bonus (%)", "25", json!(1.25)),
        ("XP", "+100%", json!(2)),
        ("XP multiplier", "150%", json!(1.5)),
        ("XP boost", "2x", json!(2)),
        ("XP multiplier", "50%", json!("percents")),
        ("XP boost", "200%", json!("percents")),
        ("XP bonus", "0.5", json!("percents")),
        ("XP bonus", "50", json!("percents")),
    ] {
        assert_eq!(multiplier(heading, cell, json!({})), expected, "{heading}: {cell}");
    }
    assert_eq!(multiplier("XP bonus", "0.5", json!({ "percents": "added" })), 1.5);
    assert_eq!(multiplier("XP boost", "200%", json!({ "percents": "fraction" })), 2);
}

#[test]
fn a_time_a_quantity_and_a_unit_go_with_their_own_columns() {
    let window = |file: &str| {
        let schedule = only("event", file)["schedule"].clone();
        json!([schedule["start"], schedule.get("end").or(schedule.get("duration"))])
    };
    let expected = json!(["2031-03-01T18:00", "2031-03-03T09:00"]);
    let row = "Cup,2031-03-01,18:00,2031-03-03,09:00\n";
    for header in [
        "Name,Start,Time,End,Time\n",
        "Name,Start,,End,\n,Date,Time,Date,Time\n",
        "Name,Start,Start,End,End\nName,Date,Time,Date,Time\n",
        ",Start,,End,\nName,Date,Time,Date,Time\n",
    ] {
        assert_eq!(window(&format!("{header}{row}")), expected, "{header}");
    }
    assert!(
        asked(&of("event", "Name,Start,End,Time\nCup,2031-03-01,2031-03-03,09:00\n"))
            .contains("which date")
    );
    for header in ["Duration (min)", "duration_minutes", "Minutes", "Duration\n,,min"] {
        assert_eq!(
            window(&format!("Name,Start,{header}\nRush,2031-07-03 10:00,90\n"))[1],
            "PT1H30M"
        );
    }

    let both = json!([{ "item": "gems", "quantity": 250 }, { "item": "cape", "quantity": 1 }]);
    for file in [
        "Name,Item,Amount,Item,Amount,Price\nPile,Gems,250,Red Cape,1,5 USD\n",
        "Name,Qty 1,Item 1,Qty 2,Item 2\nPile,250,Gems,1,Red Cape\n",
    ] {
        assert_eq!(only("offer", file)["spec"]["items"], both, "{file}");
    }
    assert!(
        asked(&of("offer", "Name,Item,Amount\nPile,Gems,5\n")).contains("a quantity or a price")
    );
}

#[test]
fn cells_that_contradict_their_row_are_not_passed_over() {
    for file in
        ["Name,Start,End,Days\nA,2031-03-01,2031-03-03,5\n", "Name,Start,Year\nA,2031-03-01,2032\n"]
    {
        assert!(asked(&of("event", file)).contains("Mend the row"), "{file}");
    }
    assert_eq!(whole(&of("event", "Name,Start,End,Days\nA,2031-03-01,2031-03-03,3\n")).len(), 1);
    assert_eq!(of("event", "Name,Start,Start time\nA,2031-03-01 10:00,18:00\n").rejected.len(), 1);
    assert!(asked(&of("battlePass", "Tier,XP,Total XP\n1,100,100\n2,100,300\n")).contains("C3"));
}

#[test]
fn a_row_of_types_is_no_data_and_a_title_that_bears_on_the_rows_is_a_question() {
    let typed = import("id,name,start\nint32,string,DateTime\n7,Fair,2031-03-01\n", &json!({}));
    assert_eq!(whole(&typed).len(), 1);
    let table = "Name,Start\nFair,2031-03-01 10:00\n";
    for title in ["All times PST", "Zone:,Asia/Tokyo", "Embargoed until the showcase"] {
        let file = format!("{title}\n\n{table}");
        assert!(asked(&import(&file, &json!({}))).starts_with("header: A1"), "{title}");
        assert_eq!(whole(&import(&file, &json!({ "header": 3 }))).len(), 1);
    }
    let agreeing =
        import(format!("All times PST\n{table}"), &json!({ "zone": "America/Los_Angeles" }));
    assert_eq!(whole(&agreeing).len(), 1);
}

#[test]
fn tiers_may_be_cumulative_start_at_nothing_and_have_a_row_for_each_track() {
    let tiers = |file: &str| only("battlePass", file)["spec"]["tiers"].clone();
    for heading in ["XP (cumulative)", "Cumulative XP", "XP (total)", "Total XP"] {
        let read = of("battlePass", &format!("Level,{heading}\n1,0\n2,400\n3,900\n"));
        let expected = json!([{ "xp": 0 }, { "xp": 400 }, { "xp": 500 }]);
        assert_eq!(whole(&read)[0]["spec"]["tiers"], expected, "{heading}");
    }
    assert!(
        of("battlePass", "Tier,XP\n1,10\n2,0\n").rejected[0]
            .message
            .contains("only the first tier")
    );
    assert_eq!(tiers("Tier,XP (thousands)\n1,1.5\n"), json!([{ "xp": 1500 }]));

    let expected = json!([{ "xp": 70, "free": [{ "item": "gems", "quantity": 20 }], "premium": [{ "item": "cape", "quantity": 1 }] }]);
    assert_eq!(
        tiers("Tier,XP,Track,Reward,Qty\n1,70,Free,Gems,20\n1,70,Paid,Red Cape,1\n"),
        expected
    );
    assert_eq!(
        tiers("Tier,XP,Free,,Premium,\n,,Item,Qty,Item,Qty\n1,70,Gems,20,Red Cape,1\n"),
        expected
    );
    assert_eq!(
        answers(&of("battlePass", "Tier,XP,Reward\n1,70,Gems\n")),
        ["C:free", "C:premium", "C:"]
    );

    let bare = of("battlePass", "key,0\nint32,uint16\n1,200\n2,300\n");
    assert!(asked(&bare).contains("the tier and its XP"));
    assert_eq!(answers(&bare), ["A:tier,B:xp"]);
}

#[test]
fn only_answers_to_questions_are_remembered() {
    let remembered = |file: &str, options: Value| {
        json!(import(file, &options).layout.map(|layout| layout.answers))
    };
    let file = "Name,Notes,Platforms,Owner,Title,Made\nGala,Secret,pc,QA,Winter Gala,2030-01-01\n";
    let options = json!({ "columns": "B:description,C:,E:name", "leaveOut": "rest" });
    assert_eq!(remembered(file, options), json!({ "name": "", "owner": "", "title": "name" }));
    assert_eq!(
        remembered("Name,Notes\nGala,x\n", json!({ "columns": "B:description" })),
        Value::Null
    );
}

#[test]
fn what_would_overwrite_more_than_it_says_is_a_question() {
    let rest = json!({ "leaveOut": "rest" });
    let by_row = import("id,Language,Name\ngala,fr,Bal\n", &rest);
    assert_eq!(answers(&by_row), ["C:translations.fr.name", "C:name", "C:"]);
    assert!(asked(&of("offer", "id,Item 2\npile,Gems\n")).contains("only a part of a list"));
    assert!(asked(&of("event", "Name,XP\nRush,500\n")).contains("large for a multiplier"));
    assert!(
        of("battlePass", "Free,Premium\nGems,\n,\nGems,\n").rejected[0]
            .message
            .contains("row 3 is blank")
    );
}

#[test]
fn a_number_is_no_item_and_an_audience_is_read_as_people_write_it() {
    for cell in ["500", "4.99", "TBD"] {
        let import = of("offer", &format!("Name,Items,Cost\nCape,Red Cape,{cell}\n"));
        assert!(import.rejected[0].message.contains("names no item"), "{cell}");
    }
    let options = json!({ "kind": "offer", "columns": "C:cost" });
    let headed =
        try_onto(&[item("gems", "Gems")], "Name,Items,Cost (Gems)\nCape,cape,500\n", &options);
    assert_eq!(
        whole(&headed.unwrap())[0]["spec"]["cost"],
        json!({ "item": "gems", "quantity": 500 })
    );

    let platforms = |cell: &str| {
        only("event", &format!("Name,Platforms\nA,{cell}\n"))["audience"]["platforms"].clone()
    };
    assert_eq!(["PC/PS5", "PC & PS5"].map(platforms), [json!(["pc", "ps5"]), json!(["pc", "ps5"])]);
    assert!(["All platforms", "Any", "N/A"].map(platforms).iter().all(Value::is_null));
}

#[test]
fn what_lies_round_a_table_or_is_broken_in_it_is_not_passed_over() {
    let table = "Name,Start,Notes\nFair,2031-03-01 10:00,x\n";
    assert!(
        asked(&import(format!("{table}\nAll times are PT\n"), &json!({})))
            .starts_with("header: A4")
    );
    assert!(
        asked(&import("Q2 2031 plan\nName,Dates\nFair,Apr 3 – Apr 5\n", &json!({})))
            .starts_with("header: A1")
    );
    let second = format!("{table}Name,Start (JST),Notes\nGala,2031-04-01 10:00,y\n");
    assert!(
        try_onto(&[], second, &json!({}))
            .unwrap_err()
            .to_string()
            .starts_with("row 3 is a second header")
    );
    assert_eq!(
        import(table.replace(",x", ",#N/A"), &json!({})).rejected[0].message,
        "Fair: C2 (“#N/A”) is a formula's error"
    );
    assert_eq!(import("Name,params.a,params.a.b\nA,1,2\n", &json!({})).rejected.len(), 1);
    assert!(
        asked(&of("event", "Name,Start,End,Days\nA,2031-03-01,2031-03-03,2\n"))
            .starts_with("ends: D2")
    );
}

#[test]
fn a_table_of_another_kind_is_not_taken_for_events_unasked() {
    let kinds = |file: &str| {
        let import = try_onto(&[item("hat", "Hat")], file, &json!({})).unwrap();
        let question = import.questions.iter().find(|question| question.parameter == "kind");
        question.map(|question| question.answers[0].value.clone())
    };
    assert_eq!(kinds("Name,Items,Price (USD)\nPile,Hat,5\n").unwrap(), "offer");
    assert_eq!(kinds("id,Name,Description\nhat,Hat,Warm\n").unwrap(), "item");
    assert_eq!(kinds("Name,Start,Type\nGala,2031-03-01,Party\n"), None);
    assert_eq!(
        whole(&import("Kind,Name,Type\nitem,Hat,cosmetic\n,Cap,cosmetic\n", &json!({})))[1]["kind"],
        "item"
    );
}
