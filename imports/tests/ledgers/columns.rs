//! Every column of a report is read, known to change nothing, left out by agreement, or asked about.

use rust_xlsxwriter::{Format, Workbook};

use super::*;

/// What a shop's file leaves owed, or its refusal or question.
fn owed(file: &str, hints: &Value) -> String {
    let mut drive = drive("shop", &json!({}));
    match drive.read(file, hints) {
        Ok(_) => {
            drive.record(file, hints);
            drive.says("owed")
        }
        Err(why) => why,
    }
}

#[test]
fn a_headings_currency_and_scale_are_those_of_its_amounts() {
    for (heading, cell) in [
        ("Net (USD)", "12.50"),
        ("net_usd", "12.50"),
        ("Net [USD, cents]", "1250"),
        ("Net (USD micros)", "12500000"),
        ("Proceeds (USD thousands)", "0.0125"),
    ] {
        let file = format!("Date,SKU,Currency,\"{heading}\"\n2027-03-09,hat,KRW,{cell}\n");
        assert_eq!(owed(&file, &json!({})), "12.50", "{heading}");
    }
    assert_eq!(owed("Date,SKU,Net\n2027-03-09,hat,12.50 USD\n", &json!({})), "12.50");
    assert_eq!(owed("Date,SKU,Net\n2027-03-09,hat,$12.50\n", &json!({})), "? currency");
    assert_eq!(
        owed("Date,SKU,Net (USD)\n2027-03-09,hat,12.50 EUR\n", &json!({})),
        "C2 (“12.50 EUR”), under Net (USD), is not in USD"
    );
}

#[test]
fn what_players_paid_can_be_in_another_currency_than_the_receipts() {
    let mut drive = drive("shop", &json!({ "basis": "gross", "currency": "JPY" }));
    drive.record("Date,SKU,Currency,Gross,Net (USD)\n2027-03-09,hat,JPY,800,3.60\n", &json!({}));
    assert_eq!(drive.says("owed byCurrency/USD/net"), "800 3.60");
}

#[test]
fn a_headings_zone_places_each_sale_and_a_time_with_none_is_asked_about_near_an_edge() {
    // The drive starts at 08:00 UTC, and ends at 07:00 UTC on 1 April.
    let rows =
        "2027-03-01 07:30,hat,USD,100\n2027-03-01 08:30,hat,USD,20\n2027-04-01 06:30,hat,USD,3\n";
    let file = |date: &str| format!("{date},SKU,Currency,Net\n{rows}");
    assert_eq!(owed(&file("Date (UTC)"), &json!({})), "23.00");
    assert_eq!(owed(&file("Date PT"), &json!({})), "120.00");
    assert_eq!(owed(&file("Date (CST)"), &json!({})), "? zone");
    assert_eq!(owed(&file("Date"), &json!({})), "? zone");
    assert_eq!(owed(&file("Date"), &json!({ "zone": "Europe/Berlin" })), "3.00");
    assert_eq!(owed("Date,SKU,Currency,Net\n2027-03-15 07:30,hat,USD,9\n", &json!({})), "9.00");
    let apart = "Date,Time (UTC),SKU,Currency,Net\n2027-03-01,07:30,hat,USD,100\n2027-03-01,08:30,hat,USD,20\n";
    assert_eq!(owed(apart, &json!({})), "20.00");
    assert_eq!(owed("Date (DD/MM/YYYY),SKU,Net (USD)\n04/03/2027,hat,9\n", &json!({})), "9.00");
}

#[test]
fn running_totals_and_percents_are_never_summed() {
    let rows = "2027-03-08,hat,USD,5,5\n2027-03-09,hat,USD,7,12\n";
    let both = format!("Date,SKU,Currency,Net,Net (cumulative)\n{rows}");
    assert_eq!(owed(&both, &json!({})), "12.00");
    assert!(owed(&both, &json!({ "columns": "E:net" })).contains("holds running totals"));
    let rate = format!("Date,SKU,Currency,Net,Tax (%)\n{rows}");
    assert_eq!(owed(&rate, &json!({})), "? columns");
    assert!(owed(&rate, &json!({ "columns": "E:tax" })).contains("holds percents"));
}

#[test]
fn a_column_that_is_not_understood_is_asked_about_once() {
    let file =
        |day| format!("Date,SKU,Net (USD),Rebate,Notes,Spare\n2027-03-{day},hat,10,2,Hello,\n");
    let mut drive = drive("shop", &json!({}));
    let asked = drive.question(file(10), &json!({}));
    assert!(asked.message.starts_with("column D (Rebate), with cells such as “2”"), "{asked:?}");
    assert_eq!(owed(&file(10), &json!({ "leaveOut": "rest" })), "10.00");
    drive.record(file(10), &json!({ "columns": asked.answers[0].value }));
    drive.record(file(11), &json!({}));
    drive.record("Rebate,Net (USD),SKU,Date\n2,10,hat,2027-03-12\n", &json!({}));
    assert_eq!(drive.says("owed"), "30.00");
    // The column Spare was empty when the answer was given.
    let filled = file(13).replace("Hello,", "Hello,4");
    assert!(drive.question(filled, &json!({})).message.starts_with("column F (Spare)"));
}

#[test]
fn content_far_down_a_column_is_asked_about_too() {
    let rows = "2027-03-09,hat,1,\n".repeat(2500);
    let file = format!("Date,SKU,Net (USD),Voided\n{rows}2027-03-09,hat,1,yes\n");
    assert_eq!(owed(&file, &json!({})), "? columns");
}

#[test]
fn two_columns_that_claim_one_field_are_a_question_whatever_a_script_says() {
    let file = "Order Date,Sale Date,SKU,Net (USD)\n2027-02-20,2027-03-09,hat,10\n";
    let asked = drive("shop", &json!({})).question(file, &json!({ "leaveOut": "rest" }));
    let outcomes: Vec<_> = asked
        .answers
        .iter()
        .map(|answer| owed(file, &json!({ "columns": answer.value })))
        .collect();
    assert_eq!(outcomes, ["0.00", "10.00"]);
    let older = "Date,SKU,Currency,Net (old),Net\n2027-03-09,hat,USD,99,10\n";
    assert_eq!(owed(older, &json!({})), "? columns");
    assert_eq!(owed(older, &json!({ "leaveOut": "rest" })), "10.00");
}

#[test]
fn a_stores_own_file_with_a_column_added_or_repeated_is_asked_about_and_stays_the_stores() {
    let file = |extra: &str, day: u8| {
        format!(
            "Date,Product(ID#),Net Units Sold,Gross Steam Sales (USD),Net Steam Sales (USD),{extra}\n2027-03-{day},hat,1,10,10,20\n"
        )
    };
    let mut drive = drive("steam", &json!({}));
    let share = json!({ "storeShare": "30" });
    assert_eq!(drive.read(file("Corrected", 10), &share).unwrap_err(), "? columns");
    assert!(drive.question(file("Net Units Sold", 10), &share).message.contains("could both be"));
    drive.record(file("Corrected", 10), &json!({ "storeShare": "30", "columns": "F:" }));
    drive.record(file("Corrected", 11), &share);
    assert_eq!(drive.says("owed reports/1/format"), "14.00 steam");
}

#[test]
fn a_status_decides_whether_a_row_counts_and_one_in_doubt_is_asked_about_once() {
    let file = |day: u8, statuses: &[&str]| {
        let rows: String =
            statuses.iter().map(|status| format!("2027-03-{day},hat,8,{status}\n")).collect();
        format!("Date,SKU,Net (USD),Payment status\n{rows}")
    };
    assert_eq!(owed(&file(10, &["Paid", "Declined"]), &json!({})), "8.00");
    assert_eq!(owed(&file(10, &["Paid", ""]), &json!({})), "? rows");
    let refunded = file(10, &["Paid", "Paid", "Refunded"]);
    let mut drive = drive("shop", &json!({}));
    let asked = drive.question(&refunded, &json!({}));
    assert!(asked.message.starts_with("D4 (“Refunded”), under Payment status"), "{asked:?}");
    let outcomes: Vec<_> = asked
        .answers
        .iter()
        .map(|answer| owed(&refunded, &json!({ "rows": answer.value })))
        .collect();
    assert_eq!(outcomes, ["16.00", "24.00", "8.00", "24.00"]);
    drive.record(&refunded, &json!({ "rows": "refunded:leaveOut" }));
    drive.record(file(11, &["Refunded", "Paid"]), &json!({}));
    assert_eq!(drive.says("units owed"), "3 24.00");
}

#[test]
fn a_recipe_of_the_first_release_opens_unchanged_and_its_assumptions_are_not_trusted() {
    let stored = |columns: Value, order: Value, share: Value| {
        let stored = json!({
            "hints": {
                "store": if columns.is_null() { "steam" } else { "shop" }, "sku": null, "currency": null, "storeShare": share,
                "from": null, "to": null, "columns": columns, "dayOrder": order, "decimalMark": "point",
            },
            "skus": { "shop": ["hat"], "steam": ["hat"] },
            "cuts": [],
        });
        let recipe: Recipe = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(json!(recipe), stored);
        recipe
    };
    let read = |file: &str, recipe: Recipe| {
        reports::read(&mut Cursor::new(file), &recipe, &[]).unwrap().outcome
    };
    let shop = "Date,SKU,Currency,Net,Status,Batch\n2027-03-09,hat,USD,8,Paid,1\n2027-03-09,hat,USD,8,Failed,1\n";
    let mapped = stored("A:date,B:sku,C:currency,D:net,E:,F:".into(), Value::Null, Value::Null);
    assert_eq!(read(shop, mapped).unwrap().1.lines[0].net.to_string(), "8");
    let steam = "Date,Product(ID#),Net Units Sold,Gross Steam Sales (USD),Net Steam Sales (USD)\n04/03/2027,hat,1,10,10\n";
    let assumed = stored(Value::Null, "monthFirst".into(), "30".into());
    assert_eq!(read(steam, assumed).unwrap_err().parameter, "dayOrder");
}

#[test]
fn a_workbook_is_read_as_it_shows_and_what_it_hides_is_asked_about() {
    let file = |has_second_sheet: bool| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().set_name("March").unwrap();
        sheet.write_row(0, 0, ["Date", "SKU", "Net"]).unwrap();
        let euros = Format::new().set_num_format("#,##0.00 [$€-407]");
        for (row, net) in [(1, 1500.0), (2, 20.0)] {
            sheet.write_row(row, 0, ["2027-03-09", "hat"]).unwrap();
            sheet.write_number_with_format(row, 2, net, &euros).unwrap();
        }
        sheet.set_row_hidden(2).unwrap();
        let other = workbook.add_worksheet();
        if has_second_sheet {
            other.write_row(0, 0, ["Date", "SKU", "Net"]).unwrap();
        }
        workbook.save_to_buffer().unwrap()
    };
    let drive = drive("shop", &json!({}));
    let net = |file, hints| {
        let line = drive.read(file, &hints).map(|report| report.contents.lines[0].clone());
        line.map_or_else(|why| why, |line| format!("{} {}", line.net, line.currency))
    };
    assert_eq!(net(file(false), json!({})), "? hidden");
    assert_eq!(net(file(false), json!({ "hidden": "leaveOut" })), "1500 EUR");
    assert_eq!(net(file(true), json!({ "hidden": "read" })), "? sheet");
    assert_eq!(net(file(true), json!({ "hidden": "read", "sheet": "March" })), "1520 EUR");
}

#[test]
fn a_sign_in_a_heading_is_not_overruled_by_the_buyers_currency() {
    let file = "Date,SKU,Currency,Net ($)\n2027-03-09,hat,JPY,4\n";
    assert_eq!(owed(file, &json!({ "columns": "D:net" })), "? currency");
    assert_eq!(owed(file, &json!({ "columns": "D:net", "currency": "USD" })), "4.00");
}

#[test]
fn a_row_of_a_sheet_that_names_no_sku_is_asked_about() {
    let file = "Date,SKU,Net (USD),Order\n2027-03-09,hat,4,A\n2027-03-10,,5,B\n2027-03-11,,-1,A\n";
    assert_eq!(owed(file, &json!({})), "? sku");
    assert_eq!(owed(file, &json!({ "sku": "hat" })), "8.00");
    assert_eq!(owed(file, &json!({ "sku": "other" })), "3.00");
}
