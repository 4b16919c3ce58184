//! Each store's format, with its traps.

use super::*;

fn hints() -> Value {
    json!({})
}

fn apple(rows: &[&str], total: &str) -> String {
    let header = "Start Date|End Date|Vendor Identifier|Quantity|Extended Partner Share|Partner Share Currency|Sales or Return|Country Of Sale|Customer Price|Customer Currency";
    let rows: String = rows.iter().map(|row| format!("03/01/2027|03/31/2027|{row}\n")).collect();
    format!(
        "{header}\n{rows}Total_Rows|{}\nTotal_Amount|{total}\nTotal_Units|99\n",
        rows.lines().count()
    )
    .replace('|', "\t")
}

fn europe() -> String {
    apple(
        &[
            "hat|-1|-6.10|EUR|R|DE|-9.99|EUR",
            "hat|12|73.20|EUR|S|DE|9.99|EUR",
            "cap|2|12.20|EUR|S|FR|9.99|EUR",
        ],
        "79.30",
    )
}

fn japan() -> String {
    apple(&["hat|3|420.00|JPY|S|JP|200.00|JPY"], "420")
}

const PAYMENTS: &str = "\"Payments and Financial Reports\t(March, 2027)\",,,,,,,\n,,,,,,,\n\
    Region (Currency),Earned,Pre-Tax Subtotal,Withholding Tax,Total Owed,Exchange Rate,Proceeds,Bank Account Currency\n\
    Euro-Zone (EUR),79.30,79.30,0,79.30,1.00000,79.30,EUR\nJapan (JPY),420,420,-86,334,0.00611,2.04,EUR\n\
    Norway (NOK),50,50,0,50,0.08,4.00,EUR\n,,,,,,\"85.34\" EUR,\n,,,,,,Paid to the bank,\n";

#[test]
fn apples_regions_both_count_and_its_payment_converts_by_what_was_paid() {
    let mut drive = drive("apple", &json!({ "currency": "EUR" }));
    drive.record(europe(), &hints());
    drive.record(japan(), &hints());
    assert_eq!(
        drive.says("units byCurrency/EUR/net byCurrency/JPY/net owed complete"),
        "14 67.10 420 67.10 false"
    );
    assert_eq!(drive.says("obstacles/0/message"), "There is no rate from JPY to EUR.");
    assert_eq!(drive.left_out(), "OtherSku 1");

    drive.record(PAYMENTS, &hints());
    assert_eq!(drive.says("pledged owed complete byStore/apple/tax"), "69.14 69.14 false null");
    assert!(
        drive
            .says("questions/0/message")
            .contains("pays for 50 NOK, and the financial reports hold 0")
    );
    drive.decide("0");
    assert_eq!(drive.says("complete warnings"), "true []");
}

#[test]
fn a_region_that_lacks_a_month_is_asked_about() {
    let mut drive = drive(
        "apple",
        &json!({ "end": "2027-05-01T00:00", "basis": "perUnit", "perUnit": { "amount": "1", "currency": "USD" } }),
    );
    let in_april = |file: String| file.replace("03/01", "04/01").replace("03/31", "04/30");
    for file in [europe(), japan(), in_april(europe())] {
        drive.record(file, &hints());
    }
    assert!(
        drive
            .says("complete obstacles/0/message")
            .starts_with("false Apple has sales in JPY, and no report in JPY for 1 Apr to 30 Apr")
    );
}

#[test]
fn a_file_that_disagrees_with_its_own_total_is_refused_with_both_numbers() {
    let refusal = |file: String| drive("apple", &json!({})).read(file, &hints()).unwrap_err();
    assert_eq!(
        refusal(europe().replace("79.30", "80.30")),
        "it gives its total as 80.3, and its rows add up to 79.3"
    );
    assert_eq!(
        refusal(europe().replace("Rows\t3", "Rows\t4")),
        "it says that it has 4 rows, and has 3"
    );
    assert_eq!(
        refusal(PAYMENTS.replace("85.34", "85.35")),
        "it gives its total as 85.35, and its rows add up to 85.34"
    );
    assert!(refusal(europe() + &japan()).contains("below the report's total"));
    assert_eq!(
        refusal(europe().replace("73.20", "n/a")),
        "E3 (“n/a”), under Extended Partner Share, is not an amount"
    );
}

#[test]
fn apples_estimate_is_for_one_unit_and_gives_way_to_the_financial_report() {
    let sales = "SKU|Units|Developer Proceeds|Begin Date|End Date|Customer Currency|Country Code|Currency of Proceeds|Customer Price\n\
        hat|10|6.10|03/02/2027|03/02/2027|EUR|DE|EUR|9.99\nhat|-2|6.10|03/02/2027|03/02/2027|EUR|DE|EUR|-9.99\napp|70|0|03/02/2027|03/02/2027| |DE| |0\n";
    let mut drive = drive("apple", &json!({ "currency": "EUR", "basis": "gross" }));
    drive.record(sales.replace('|', "\t"), &hints());
    assert_eq!(drive.says("units owed byCurrency/EUR/net"), "8 79.92 48.80");
    drive.record(europe(), &hints());
    assert_eq!(drive.says("units owed warnings"), "11 109.89 []");
}

const GOOGLE: &str = "Description,Transaction Date,Transaction Time,Transaction Type,Sku Id,Buyer Country,Buyer Postal Code,Merchant Currency,Amount (Merchant Currency)
GPA.1,\"Apr 2, 2027\",1:00:00 AM PDT,Charge refund,hat,BR,01310-100,USD,-10.00
GPA.1,\"Apr 2, 2027\",1:00:00 AM PDT,Google fee refund,hat,BR,01310-100,USD,1.50
GPA.1,\"Apr 2, 2027\",1:00:00 AM PDT,Tax refund,hat,BR,01310-100,USD,0.85
GPA.0,\"Mar 1, 2027\",9:59:59 AM PST,Charge,hat,US,94043,USD,7.00
GPA.1,\"Mar 1, 2027\",10:00:00 AM PST,Charge,hat,BR,01310-100,USD,10.00
GPA.1,\"Mar 1, 2027\",10:00:00 AM PST,Google fee,hat,BR,01310-100,USD,-1.50
GPA.1,\"Mar 1, 2027\",10:00:00 AM PST,Tax,hat,BR,01310-100,USD,-0.85
GPA.2,\"Mar 31, 2027\",11:59:00 PM PDT,Charge,hat,US,94043,USD,20.00
GPA.2,\"Mar 31, 2027\",11:59:00 PM PDT,Google fee,hat,US,94043,USD,-3.00
GPA.0,\"Mar 5, 2027\",1:00:00 AM PST,Charge refund,hat,US,94043,USD,-7.00
";

#[test]
fn googles_rows_are_parted_at_the_windows_edge_and_a_refund_follows_its_sale() {
    let with = |until: &str| {
        let mut drive =
            drive("googlePlay", &json!({ "start": "2027-03-01T10:00", "refundsUntil": until }));
        drive.record(GOOGLE, &hints());
        drive
    };
    let soon = with("2027-04-02T08:00:00Z");
    let late = with("2027-04-02T08:00:01Z");
    assert_eq!(
        soon.says("units owed total/gross total/tax total/fee complete"),
        "2 24.65 30.00 -0.85 -4.50 true"
    );
    assert_eq!(soon.left_out(), "OutsideWindow 1, SoldOutsideWindow 1, RefundTooLate 3");
    assert_eq!(late.says("units owed total/refunds complete"), "1 17.00 -10.00 true");
    let logged = json!(late.ledger.reports.values().collect::<Vec<_>>()).to_string();
    assert!(!logged.contains("GPA") && !logged.contains("01310"), "{logged}");
}

const STEAM: &str = "sep=,\nSteam Sales data for Orbit: 2027-03-01 - 2027-03-31\n\n\
    Date,Product(ID#),Type,Country Code,Net Units Sold,Gross Steam Sales (USD),Chargeback/Returns (USD),VAT/Tax (USD),Net Steam Sales (USD)\n\
    2027-03-02,Hat (4411),Steam,DE,9,119.0000,-11.9000,17.1000,90.0000\n2027-03-03,Hat (4411),Steam,US,1,20.0001,10,0,10.0001\n\
    2027-03-03,Hat (4411),Retail,US,50,0,0,0,0\n";

#[test]
fn steam_is_before_valves_share_and_signs_returns_either_way() {
    let mut drive = drive("steam", &json!({}));
    assert_eq!(drive.read(STEAM, &hints()).unwrap_err(), "? storeShare");
    drive.record(STEAM, &json!({ "storeShare": "30" }));
    assert_eq!(
        drive.says("units pledged owed total/refunds total/tax complete"),
        "10 70.00007 70.01 -21.90 -17.10 true"
    );
    assert_eq!(drive.left_out(), "KeyActivation 1");
    assert!(
        drive
            .read(STEAM.replace("90.0000", "95"), &json!({ "storeShare": "30" }))
            .unwrap_err()
            .starts_with("row 5 does not add up")
    );
}

#[test]
fn stripe_has_its_sku_in_metadata_or_is_told() {
    let file = "created_utc,currency,gross,fee,net,reporting_category,payment_metadata[sku]\n\
        2027-03-01 07:59:59,usd,5.00,0.45,4.55,charge,hat\n2027-03-01 08:00:00,usd,10.00,0.59,9.41,charge,hat\n\
        2027-03-09 12:00:00,usd,-3.00,0,-3.00,refund,hat\n2027-03-31 00:00:00,usd,-90,0,-90,payout,\n";
    let mut drive = drive("stripe", &json!({}));
    assert_eq!(drive.read(file.replace("[sku]", ""), &hints()).unwrap_err(), "? sku");
    drive.record(file, &hints());
    assert_eq!(
        (drive.says("owed complete"), drive.left_out()),
        ("6.41 true".into(), "OutsideWindow 1, NotASale 1".into())
    );
}

#[test]
fn any_other_report_is_mapped_once_and_never_guessed_at() {
    let file = "Tag;Artikel;Stück;Erlös\n03/04/2027;hat;2;1.500\n";
    let mut drive = drive("nintendo", &json!({}));
    let mut said = hints();
    for (parameter, answer) in [
        ("columns", "A:date,Artikel:sku,C:units,D:net"),
        ("currency", "USD"),
        ("dayOrder", "monthFirst"),
        ("decimalMark", "comma"),
    ] {
        assert_eq!(drive.read(file, &said).unwrap_err(), format!("? {parameter}"));
        said[parameter] = answer.into();
    }
    drive.record(file, &said);
    drive
        .record("Erlös;Tag;Artikel;Stück\n2.000;03/05/2027;hat;1\n", &json!({ "currency": "USD" }));
    assert_eq!(drive.says("units owed reports/1/covers/first"), "3 3500.00 2027-03-05");
}

#[test]
fn every_way_of_saving_a_report_gives_the_same_lines() {
    let drive = drive("apple", &json!({}));
    let plain = europe();
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(plain.as_bytes()).unwrap();
    let gzipped = gzipped.finish().unwrap();
    let mut zipped = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zipped.start_file("report.txt", zip::write::SimpleFileOptions::default()).unwrap();
    zipped.write_all(plain.as_bytes()).unwrap();
    let german = plain
        .replace('\t', ";")
        .replace('.', ",")
        .replace("03/01/2027", "01.03.2027")
        .replace("03/31/2027", "31.03.2027");
    let savings: [Vec<u8>; 7] = [
        gzipped.clone(),
        zipped.finish().unwrap().into_inner(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.trim_end().replace('\n', "\r").into(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        german.into(),
    ];
    let expected = drive.read(&plain, &hints()).unwrap().contents;
    for (place, file) in savings.iter().enumerate() {
        assert_eq!(
            drive.read(file, &hints()).map(|report| report.contents).as_ref(),
            Ok(&expected),
            "{place}"
        );
    }
    assert!(
        drive.read(&gzipped[..gzipped.len() - 20], &hints()).unwrap_err().contains("cut short")
    );
    assert!(
        drive
            .read("x".repeat(2 << 20), &hints())
            .unwrap_err()
            .contains("a row has more than 1 MiB")
    );
}

#[test]
fn a_mapped_row_keeps_its_signs_and_is_refused_where_it_could_be_misread() {
    let owed = |columns: &str, rows: &[&str]| {
        let rows: String = rows.iter().map(|row| format!("2027-03-02,hat,USD,{row}\n")).collect();
        let mut drive = drive("shop", &json!({}));
        let file = format!("date,sku,currency,{columns}\n{rows}");
        drive
            .read(&file, &hints())
            .map_or_else(|why| why, |_| (drive.record(&file, &hints()), drive.says("owed")).1)
    };
    assert_eq!(owed("gross,fee", &["20,6", "0,-6"]), "20.00");
    assert_eq!(owed("gross,fee", &["20,6", "-10,1"]), "3.00");
    assert_eq!(owed("gross,fee", &["20,-6", "-10,3"]), "7.00");
    assert_eq!(owed("gross,fee,type", &["20,6,Sale", "10,3,Refund"]), "7.00");
    assert_eq!(owed("net,type", &["20,Sale", "100,Payout"]), "? rows");
    assert_eq!(owed("net", &["¥1000"]), "D2 (“¥1000”), under net, is not in USD");
    assert!(owed("gross,tax,fee,net", &["20,2,5,1"]).starts_with("row 2 does not add up"));
}

#[test]
fn a_refund_in_part_keeps_its_unit_and_one_with_no_sku_has_that_of_its_charge() {
    let mut google = drive("googlePlay", &json!({}));
    let header = "Description,Transaction Date,Transaction Type,Refund Type,Sku Id,Merchant Currency,Amount (Merchant Currency)";
    google.record(format!("{header}\nA,2027-03-02,Charge,,hat,USD,10\nA,2027-03-03,Charge refund,Partial,hat,USD,-1\n"), &hints());
    assert_eq!(google.says("units owed"), "1 9.00");

    let mut stripe = drive("stripe", &json!({}));
    let rows = "2027-03-02,usd,10,1,9,charge,ch_1,hat\n2027-03-03,usd,-4,0,-4,refund,ch_1,\n";
    stripe.record(
        format!("created_utc,currency,gross,fee,net,reporting_category,charge_id,sku\n{rows}"),
        &all_of_march(),
    );
    assert_eq!(
        stripe.says("owed warnings/0"),
        "5.00 By Stripe's own clock the drive also runs on 1 Apr 2027, for which it has no report."
    );
}
