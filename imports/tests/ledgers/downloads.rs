//! The stores' usual downloads, and how each names what was sold.

use super::*;

const PLAY: &str = "Description,Transaction Date,Transaction Time,Transaction Type,Product Title,Package ID,SKU ID,Buyer Country,Merchant Currency,Amount (Merchant Currency)";

/// A Google earnings report. Each row is a day of March, a type, a package, a SKU, a country and an
/// amount.
fn earnings(rows: &[&str]) -> String {
    let row = |(order, row): (usize, &&str)| {
        let [day, kind, app, sku, country, amount] = row.split('|').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        format!(
            "GPA.{order},\"Mar {day}, 2027\",2:00:00 PM PDT,{kind},Hat,{app},{sku},{country},USD,{amount}\n"
        )
    };
    format!("{PLAY}\n{}", rows.iter().enumerate().map(row).collect::<String>())
}

fn steam(rows: &str) -> String {
    format!(
        "Date,Product(ID#),Product Name,Net Units Sold,Gross Steam Sales (USD),Net Steam Sales (USD)\n{rows}"
    )
}

fn share(percent: &str) -> Value {
    json!({ "storeShare": percent })
}

#[test]
fn a_sku_that_two_apps_have_is_asked_about_once() {
    let file = |day| {
        let [ours, theirs] = [
            format!("{day}|Charge|org.orbit|hat|US|4"),
            format!("{day}|Charge|org.comet|hat|US|50"),
        ];
        earnings(&[&ours, &theirs])
    };
    let mut drive = drive("googlePlay", &json!({}));
    let asked = drive.question(file(20), &json!({}));
    let answers: Vec<_> = asked.answers.iter().map(|answer| &*answer.value).collect();
    assert_eq!(answers, ["org.comet", "org.orbit", "org.comet,org.orbit"]);
    drive.record(file(20), &json!({ "app": "org.orbit" }));
    drive.record(file(21), &json!({}));
    assert_eq!((drive.says("owed"), drive.left_out()), ("8.00".into(), "OtherSku 2".into()));
    assert!(
        !json!(drive.ledger.reports.values().collect::<Vec<_>>()).to_string().contains("comet")
    );
}

#[test]
fn a_sku_that_turns_up_in_another_app_in_a_later_file_is_asked_about() {
    let mut drive = drive("googlePlay", &json!({}));
    drive.record(
        earnings(&["20|Charge|org.orbit|hat|US|4", "20|Charge|org.comet|cap|US|9"]),
        &json!({}),
    );
    let later = earnings(&["21|Charge|org.comet|hat|US|50"]);
    assert_eq!(drive.read(later, &json!({})).unwrap_err(), "? app");
}

#[test]
fn a_paid_app_is_named_by_its_package_and_a_sku_can_name_its_app() {
    let file = earnings(&[
        "20|Charge|org.orbit||US|100",
        "20|Google fee|org.orbit||US|-15",
        "20|Charge|org.orbit|hat|US|4",
        "20|Charge|org.comet|hat|US|50",
    ]);
    for (sku, owed) in [("org.orbit", "85.00"), ("org.comet:hat", "50.00")] {
        let mut drive = drive("googlePlay", &json!({ "skus": { "googlePlay": [sku] } }));
        drive.record(&file, &json!({}));
        assert_eq!(drive.says("units owed"), format!("1 {owed}"));
    }
}

#[test]
fn a_rebill_charges_again_and_a_new_type_is_asked_about_only_for_the_drives_skus() {
    let mut drive = drive("googlePlay", &json!({}));
    let file = earnings(&[
        "20|Charge rebill|org.orbit|hat|BR|20",
        "20|Google fee rebill|org.orbit|hat|BR|-3",
        "20|Tax rebill|org.orbit|hat|BR|-1",
        "20|Novelty|org.orbit|cap|US|7",
    ]);
    assert_eq!(drive.read(file.replace("cap", "hat"), &json!({})).unwrap_err(), "? rows");
    drive.record(file, &json!({}));
    assert_eq!(drive.says("units owed total/tax"), "1 16.00 -1.00");
}

#[test]
fn what_players_paid_at_google_play_needs_each_countrys_vat() {
    let mut drive = drive("googlePlay", &json!({ "basis": "gross" }));
    let file = earnings(&["20|Charge|org.orbit|hat|DE|100", "20|Charge|org.orbit|hat|US|10"]);
    assert!(drive.question(&file, &json!({})).message.contains("in DE and US?"));
    assert!(drive.question(&file, &json!({ "vat": "de:19" })).message.contains("in US?"));
    assert!(
        drive.read(&file, &json!({ "vat": "DE:lots" })).unwrap_err().contains("gives no percent")
    );
    for (vat, cause) in [("Germany:19,0", "names no country"), ("DE:19,5,0", "two numbers")] {
        assert!(drive.read(&file, &json!({ "vat": vat })).unwrap_err().contains(cause), "{vat}");
    }
    let british = drive.read(file.replace("DE", "GB"), &json!({ "vat": "UK:20,0" })).unwrap();
    assert!(british.contents.lines.iter().any(|line| line.tax.is_some_and(|tax| !tax.0.is_zero())));
    drive.record(file, &json!({ "vat": "DE:19,US:0" }));
    assert_eq!(drive.says("owed total/tax total/net"), "129.00 -19.00 110.00");
    let next = earnings(&["21|Charge|org.orbit|hat|DE|100", "21|Charge|org.orbit|hat|CH|100"]);
    assert!(drive.question(&next, &json!({})).message.contains("in CH?"));
    drive.record(next, &json!({ "vat": "CH:8.1%" }));
    assert_eq!(drive.says("owed"), "356.10");
}

#[test]
fn earnings_are_read_again_when_a_drive_comes_to_count_what_players_paid() {
    let gross = drive("googlePlay", &json!({ "basis": "gross" })).ledger.terms;
    let mut drive = drive("googlePlay", &json!({}));
    drive.record(earnings(&["20|Charge|org.orbit|hat|DE|100"]), &all_of_march());
    assert_eq!(drive.says("complete"), "true");
    drive.enter(TermsSet { drive: drive.ledger.drive.clone(), terms: gross });
    assert!(drive.says("complete obstacles/0/message").starts_with("false file was read before"));
}

#[test]
fn googles_sales_are_before_its_fee_and_sign_refunds_either_way() {
    let file = "Order Number,Order Charged Date,Order Charged Timestamp,Financial Status,Package ID,SKU ID,Currency of Sale,Item Price,Taxes Collected,Charged Amount,Country of Buyer\n\
        GPA.1,2027-03-01,1803884400,Charged,org.orbit,hat,USD,70,0,70,US\nGPA.2,2027-03-20,,Charged,org.orbit,hat,USD,40,8,48,US\n\
        GPA.3,2027-03-20,,Charged,org.orbit,hat,USD,40,8,48,US\nGPA.3,2027-03-21,,Refund,org.orbit,hat,USD,-40,-8,-48,US\n\
        GPA.2,2027-03-21,,Partial refund,org.orbit,hat,USD,20,4,24,US\n";
    let mut drive = drive("googlePlay", &json!({}));
    assert_eq!(drive.read(file, &json!({})).unwrap_err(), "? storeShare");
    drive.record(file, &share("15"));
    assert_eq!(drive.says("units owed reports/0/format"), "1 17.00 googleSales");
    assert_eq!(drive.left_out(), "OutsideWindow 1");
}

#[test]
fn a_steam_sku_is_its_number_however_written_or_its_name() {
    for (own, written) in [
        ("Top Hat", "704411"),
        ("top hat", "704411"),
        ("704411", "704411.0"),
        ("704411", "\"704,411\""),
        ("Top Hat (704411)", "704411"),
    ] {
        let mut drive = drive("steam", &json!({ "skus": { "steam": [own] } }));
        let rows = format!("2027-03-09,{written},Top Hat,2,20,20\n2027-03-09,70441,Cap,1,5,5\n");
        drive.record(steam(&rows), &share("30"));
        assert_eq!(drive.says("owed"), "14.00", "{own} as {written}");
    }
    let drive = drive("steam", &json!({ "skus": { "steam": ["704411"] } }));
    let rounded = drive.read(steam("2027-03-09,7.04E+05,Top Hat,2,20,20\n"), &share("30"));
    assert!(rounded.unwrap_err().contains("a spreadsheet has rounded it"));
}

#[test]
fn a_sku_that_is_nearly_the_drives_is_a_question() {
    for (own, written) in [("top-hat", "Top_Hat"), ("00417", "417")] {
        let drive = drive("shop", &json!({ "skus": { "shop": [own] } }));
        let file = format!("Date,SKU,Net (USD)\n2027-03-09,{written},5\n");
        let lines = |answer| {
            drive.read(&file, &json!({ "similarSkus": answer })).unwrap().contents.lines.len()
        };
        assert_eq!(drive.read(&file, &json!({})).unwrap_err(), "? similarSkus");
        assert_eq!((lines("count"), lines("leaveOut")), (1, 0));
    }
}

#[test]
fn steams_dates_are_not_guessed_at_once_a_spreadsheet_has_rewritten_them() {
    let mut drive = drive("steam", &json!({}));
    let file = steam("04/03/2027,1,hat,1,10,10\n");
    assert_eq!(drive.read(&file, &share("30")).unwrap_err(), "? dayOrder");
    drive.record(file, &json!({ "storeShare": "30", "dayOrder": "dayFirst" }));
    assert_eq!(drive.says("owed"), "7.00");
}

#[test]
fn steams_days_are_pacific_so_a_drive_in_tokyo_is_asked_about_its_edges() {
    let file =
        steam("2027-02-28,1,hat,1,100,100\n2027-03-01,1,hat,1,10,10\n2027-03-31,1,hat,1,1,1\n");
    let mut home = drive("steam", &json!({}));
    home.record(&file, &share("0"));
    assert_eq!(home.says("owed questions"), "11.00 []");

    let mut tokyo = drive("steam", &json!({ "zone": "Asia/Tokyo" }));
    let notes = tokyo.reading(file.as_bytes(), &share("0")).unwrap().notes;
    assert!(notes.iter().any(|note| note.contains("America/Los Angeles")), "{notes:?}");
    tokyo.record(&file, &share("0"));
    assert_eq!(
        (tokyo.says("owed complete"), tokyo.left_out()),
        ("10.00 false".into(), "Undecided 2".into())
    );
}

#[test]
fn steams_month_by_country_takes_its_days_from_its_title_or_asks() {
    let rows = "Country,Sku,Platform,Net Units Sold,Net Steam Sales (USD)\nPeru,hat (7),Mac,3,30.00\n\
        Chile,hat (7),Windows,-1,-10.00\nChile,Cap (8),Windows,1,4.00\nTotal,,,3,24.00\n";
    let mut drive = drive("steam", &json!({}));
    assert_eq!(drive.read(rows, &share("30")).unwrap_err(), "? from");
    let titled = format!("sep=,\nSteam Sales data for Orbit: 2027-03-01 - 2027-03-31\n\n{rows}");
    assert!(
        drive
            .read(titled.replace("24.00", "25.00"), &share("30"))
            .unwrap_err()
            .contains("its total")
    );
    drive.record(titled, &share("30"));
    assert_eq!(drive.says("units owed complete reports/0/checked"), "2 14.00 true true");
}

const DETAILED: &str = "Vendor Name\tOrbit Games\nStart Date\t02/28/2027\nEnd Date\t04/03/2027\n\
    Transaction Date\tSettlement Date\tSKU\tTitle\tCountry of Sale\tQuantity\tPartner Share\tExtended Partner Share\tPartner Share Currency\tSale or Return\n\
    02/26/2027\t03/02/2027\that\tHat\tUS\t1\t7.00\t7.00\tUSD\tS\n\
    03/31/2027\t04/02/2027\that\tHat\tUS\t4\t7.00\t28.00\tUSD\tS\n\
    \t03/20/2027\that\tHat\tUS\t-1\t7.00\t-7.00\tUSD\tR\n\n\
    Country Of Sale\tPartner Share Currency\tQuantity\tExtended Partner Share\nUS\tUSD\t4\t28.00\n";

#[test]
fn apples_detailed_report_counts_by_the_day_of_purchase_and_checks_its_summary() {
    let file = DETAILED;
    let mut drive = drive("apple", &json!({}));
    assert_eq!(
        drive.read(file.replace("4\t28.00\n", "4\t29.00\n"), &json!({})).unwrap_err(),
        "in USD, it gives its total as 29, and its rows add up to 28"
    );
    drive.record(file, &json!({}));
    assert_eq!(drive.says("units owed complete reports/0/checked"), "3 21.00 true true");
    assert_eq!(drive.left_out(), "OutsideWindow 1");
}

#[test]
fn a_sale_from_before_apples_month_is_superseded_with_its_report() {
    let mut drive = drive("apple", &json!({ "start": "2027-02-01T00:00" }));
    drive.record(DETAILED, &json!({}));
    drive.record(DETAILED.replace("Orbit Games", "Orbit"), &json!({}));
    assert_eq!(drive.says("owed"), "28.00");
}

#[test]
fn stripes_default_export_needs_its_zone_once_and_a_fee_is_no_refund() {
    let file = |day: &str| {
        format!(
            "balance_transaction_id,created,available_on,currency,gross,fee,net,reporting_category,description\n\
            txn_1,2027-03-{day} 08:30:00,2027-03-20 00:00:00,usd,50.00,1.75,48.25,charge,Hat\n\
            txn_2,2027-03-{day} 12:00:00,2027-03-20 00:00:00,usd,-9.00,0.00,-9.00,fee,Radar\n"
        )
    };
    let mut drive = drive("stripe", &json!({}));
    assert_eq!(drive.read(file("01"), &json!({ "sku": "hat" })).unwrap_err(), "? zone");
    drive.record(file("01"), &json!({ "sku": "hat", "zone": "Europe/Berlin" }));
    drive.record(file("02"), &json!({ "sku": "hat" }));
    assert_eq!(drive.says("units owed"), "1 48.25");
    assert_eq!(drive.left_out(), "OutsideWindow 1, NotASale 2");
}

#[test]
fn stripes_list_of_transactions_is_known_too() {
    let file = "id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Available On (UTC),Description,sku (metadata)\n\
        txn_1,payment,py_1,20.00,0.88,19.12,usd,2027-03-09 10:00,2027-03-11 00:00,,hat\n\
        txn_2,stripe_fee,,-2.00,0.00,-2.00,usd,2027-03-09 11:00,2027-03-11 00:00,,\n";
    let mut drive = drive("stripe", &json!({}));
    drive.record(file, &json!({}));
    assert_eq!(drive.says("units owed"), "1 19.12");
}
