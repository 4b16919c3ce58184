//! Refunds: which sale each is of, and whether it takes off a unit.

use super::*;

/// A Stripe report. Each row is a day, an amount, a category and a charge.
fn stripe(rows: &[(&str, i32, &str, &str)]) -> String {
    let row = |(day, amount, category, charge): &(&str, i32, &str, &str)| {
        let sku = if *category == "charge" || charge.is_empty() { "hat" } else { "" };
        format!("2027-{day} 12:00:00,usd,{amount},0,{amount},{category},{charge},{sku}\n")
    };
    let rows: String = rows.iter().map(row).collect();
    format!("created_utc,currency,gross,fee,net,reporting_category,charge_id,sku\n{rows}")
}

fn per_unit() -> Drive {
    let dollar = json!({ "amount": "1", "currency": "USD" });
    let spec =
        json!({ "basis": "perUnit", "perUnit": dollar, "refundsUntil": "2027-06-01T00:00:00Z" });
    drive("stripe", &spec)
}

#[test]
fn only_the_refund_that_leaves_nothing_of_a_charge_takes_off_its_unit() {
    let units = |refunds: &[(&str, i32, &str, &str)]| {
        let charges = [("03-09", 30, "charge", "ch_1"), ("03-09", 30, "charge", "ch_2")];
        let mut drive = per_unit();
        drive.record(stripe(&[refunds, &charges[..]].concat()), &json!({}));
        drive.says("units")
    };
    let third = |day| (day, -10, "refund", "ch_1");
    assert_eq!(units(&[third("03-10"), third("03-11")]), "2");
    assert_eq!(units(&[third("03-10"), third("03-11"), third("03-11")]), "1");
    assert_eq!(units(&[("03-10", -30, "dispute", "ch_2")]), "1");
    assert_eq!(
        units(&[("03-20", 30, "dispute_reversal", "ch_2"), ("03-10", -30, "dispute", "ch_2")]),
        "2"
    );
}

#[test]
fn a_whole_refund_at_another_rate_of_exchange_is_still_whole() {
    let file = "created_utc,currency,gross,fee,net,reporting_category,charge_id,customer_facing_amount,sku\n\
        2027-03-09 12:00:00,usd,10.90,0,10.90,charge,ch_1,10.00,hat\n2027-03-19 12:00:00,usd,-10.70,0,-10.70,refund,ch_1,-10.00,hat\n";
    let mut drive = per_unit();
    drive.record(file, &json!({}));
    assert_eq!(drive.says("units"), "0");
}

#[test]
fn a_refund_that_names_no_charge_is_whole_at_a_charges_amount_and_else_asked_about() {
    let file = |amount| {
        stripe(&[
            ("03-09", 30, "charge", ""),
            ("03-09", 30, "charge", ""),
            ("03-10", amount, "refund", ""),
        ])
    };
    let units = |mut drive: Drive, amount, hints| {
        drive.record(file(amount), &hints);
        drive.says("units")
    };
    assert_eq!(units(per_unit(), -30, json!({})), "1");
    assert_eq!(per_unit().read(file(-5), &json!({})).unwrap_err(), "? refunds");
    assert_eq!(units(per_unit(), -5, json!({ "refunds": "partial" })), "2");
    assert_eq!(units(per_unit(), -5, json!({ "refunds": "whole" })), "1");
    assert_eq!(units(drive("stripe", &json!({})), -5, json!({})), "2");
}

#[test]
fn a_refund_is_tied_to_its_sale_in_an_earlier_file_and_the_log_gets_no_id() {
    let mut drive = per_unit();
    drive.record(stripe(&[("02-20", 30, "charge", "ch_0")]), &json!({}));
    let march = [
        ("03-09", 30, "charge", "ch_1"),
        ("03-09", 30, "charge", "ch_2"),
        ("03-10", -30, "refund", "ch_0"),
        ("03-11", -20, "refund", "ch_1"),
    ];
    drive.record(stripe(&march), &all_of_march());
    assert_eq!(drive.says("units total/net"), "2 40.00");
    drive.record(
        stripe(&[("04-09", -10, "refund", "ch_1"), ("04-09", -10, "refund", "ch_2")]),
        &json!({}),
    );
    assert_eq!(drive.says("units total/net questions"), "1 20.00 []");
    assert_eq!(drive.left_out(), "OutsideWindow 1, SoldOutsideWindow 1");
    assert!(!json!(drive.ledger.reports.values().collect::<Vec<_>>()).to_string().contains("ch_"));
}

#[test]
fn a_late_refund_whose_sales_file_is_erased_is_left_to_finance() {
    let row = |row: &str| {
        format!(
            "Description,Transaction Date,Transaction Type,Sku Id,Merchant Currency,Amount (Merchant Currency)\n{row}\n"
        )
    };
    let refund = row("GPA.1,2027-04-09,Charge refund,hat,USD,-10");
    let outcome = |is_erased: bool| {
        let mut drive = drive("googlePlay", &json!({ "refundsUntil": "2027-06-01T00:00:00Z" }));
        drive.record(row("GPA.1,2027-03-09,Charge,hat,USD,10"), &all_of_march());
        drive.files.retain(|_, _| !is_erased);
        let notes = drive.reading(refund.as_bytes(), &json!({})).unwrap().notes;
        assert_eq!(notes.iter().any(|note| note.contains("cannot be read any more")), is_erased);
        drive.record(&refund, &json!({}));
        drive.says("owed complete")
    };
    assert_eq!(outcome(false), "0.00 true");
    assert_eq!(outcome(true), "10.00 false");
}

#[test]
fn a_recipes_ties_are_checked_against_the_earlier_file() {
    let mut drive = per_unit();
    let sales = stripe(&[("02-20", 30, "charge", "ch_1")]);
    let earlier = drive.record(&sales, &json!({}));
    let file = stripe(&[("03-10", -30, "refund", "ch_1")]);
    let unfounded = |recipe: &Recipe| {
        let mut open = |_: &Report| {
            let mut copy = tempfile::tempfile().unwrap();
            copy.write_all(sales.as_bytes()).unwrap();
            Some(copy)
        };
        let sources =
            reports::Sources { reports: vec![&drive.ledger.reports[&earlier]], open: &mut open };
        reports::unfounded_ties(&mut Cursor::new(&file), recipe, sources)
    };
    let mut recipe = drive.read(&file, &json!({})).unwrap().recipe;
    assert_eq!(unfounded(&recipe), [0; 0]);
    recipe.earlier_sales[0].sold.first = "2027-03-02".parse().unwrap();
    assert_eq!(unfounded(&recipe), [2]);
}

#[test]
fn what_the_first_version_took_for_windows_1252_reads_alike_and_has_its_refunds_tied() {
    let file = |row: &[u8]| [b"Date,Order,SKU,Customer,Net (USD)\n", row].concat();
    let sale = file(b"2027-03-09,A,hat,Ren\xe9e,10\n");
    let mut drive = drive("shop", &json!({ "refundsUntil": "2027-06-01T00:00:00Z" }));
    assert_eq!(drive.read(&sale, &json!({})).unwrap_err(), "? encoding");
    let mut report = drive.read(&sale, &json!({ "encoding": "windows-1252" })).unwrap();
    report.recipe.asked = false;
    report.recipe.hints.encoding = None;
    let again = reports::read(&mut Cursor::new(&sale), &report.recipe, &[]).unwrap();
    assert_eq!(again.outcome.unwrap().1, report.contents);

    drive.files.insert(report.hash, sale);
    drive.take(&report.into(), events::OnOverlap::Refuse).unwrap();
    drive.record(file(b"2027-04-09,A,hat,Renee,-4\n"), &json!({}));
    assert_eq!(drive.says("owed questions"), "6.00 []");
}

#[test]
fn an_order_with_several_rows_of_a_sku_gives_each_unit_back() {
    for (refunds, units) in [(&[5][..], "2"), (&[5, 5, 5], "0"), (&[15], "0"), (&[2, 10], "1")] {
        let sales = "Date,Order,SKU,Gross (USD),Fee (USD)\n".to_owned()
            + &"2027-03-02,A,hat,5,0\n".repeat(3);
        let refunds = refunds.iter().map(|amount| format!("2027-03-09,A,hat,-{amount},0\n"));
        let mut drive = drive("shop", &json!({}));
        drive.record(refunds.fold(sales, |all, row| all + &row), &json!({}));
        assert_eq!(drive.says("units"), units);
    }
}
