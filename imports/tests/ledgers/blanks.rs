//! Rows that name no SKU, in stores' own downloads.

use super::*;

/// A Stripe report. Each row is a day of March, an amount, a charge and a SKU.
fn stripe(rows: &[(u8, i32, &str, &str)]) -> String {
    let row = |(day, amount, charge, sku): &(u8, i32, &str, &str)| {
        let category = if *amount < 0 { "refund" } else { "charge" };
        format!("2027-03-{day:02} 12:00:00,usd,{amount},0,{amount},{category},{charge},{sku}\n")
    };
    let rows: String = rows.iter().map(row).collect();
    format!("created_utc,currency,gross,fee,net,reporting_category,charge_id,sku\n{rows}")
}

/// How `file` reads with no answer about blank SKUs, with the drive's SKU, and with another
/// product's.
fn outcomes(drive: &Drive, file: &str) -> [String; 3] {
    [json!({}), json!({ "sku": "hat" }), json!({ "sku": "other" })].map(|mut hints| {
        if drive.ledger.terms.skus.contains_key("steam") {
            hints["storeShare"] = json!("0");
        }
        let read = drive.read(file, &hints);
        read.map_or_else(|why| why, |report| drive.ledger.owed_with([report]).to_string())
    })
}

#[test]
fn a_sale_with_no_sku_is_asked_about_at_every_store() {
    let apple = "Start Date,End Date,Vendor Identifier,Quantity,Extended Partner Share,Partner Share Currency\n\
        03/01/2027,03/28/2027,hat,1,4,USD\n03/01/2027,03/28/2027,,1,5,USD\n";
    let play = "Transaction Date,Transaction Type,Package ID,Product Type,SKU ID,Merchant Currency,Amount (Merchant Currency)\n\
        2027-03-09,Charge,com.orbit,inapp,hat,USD,4\n2027-03-09,Charge,com.orbit,inapp,,USD,5\n\
        2027-03-09,Adjustment,,,,USD,-70\n2027-03-09,Charge,com.paid,paidapp,,USD,800\n";
    let steam = "Date,Product(ID#),Net Units Sold,Gross Steam Sales (USD),Net Steam Sales (USD)\n\
        2027-03-09,hat,1,4,4\n2027-03-09,,1,5,5\n";
    let shop = "Date,SKU,Title,Net (USD)\n2027-03-09,hat,Top Hat,4\n2027-03-09,,Top Hat,5\n";
    let stripe = stripe(&[(9, 4, "ch_1", "hat"), (9, 5, "ch_2", "")]);
    let files = [
        ("apple", apple),
        ("googlePlay", play),
        ("steam", steam),
        ("stripe", &*stripe),
        ("shop", shop),
    ];
    for (store, file) in files {
        assert_eq!(outcomes(&drive(store, &json!({})), file), ["? sku", "9.00", "4.00"], "{store}");
    }
}

#[test]
fn a_paid_app_needs_no_sku_whatever_is_said_of_blanks() {
    let file = "Transaction Date,Transaction Type,Package ID,SKU ID,Merchant Currency,Amount (Merchant Currency)\n\
        2027-03-09,Charge,com.orbit,,USD,4\n2027-03-09,Charge,com.paid,,USD,800\n";
    let drive = drive("googlePlay", &json!({ "skus": { "googlePlay": ["com.orbit", "hat"] } }));
    assert_eq!(outcomes(&drive, file), ["4.00"; 3]);
}

#[test]
fn a_refund_with_no_sku_is_of_what_its_sale_was_in_this_file_or_an_earlier_one() {
    let sales = [(2, 30, "ch_1", "hat"), (2, 20, "ch_2", "boots")];
    let refunds = [(9, -1, "ch_1", ""), (9, -20, "ch_2", "")];
    let mut drive = drive("stripe", &json!({}));
    assert_eq!(outcomes(&drive, &stripe(&[sales, refunds].concat())), ["29.00"; 3]);
    drive.record(stripe(&sales), &json!({}));
    assert_eq!(outcomes(&drive, &stripe(&refunds)), ["29.00"; 3]);
    assert_eq!(outcomes(&drive, &stripe(&[(9, -5, "ch_3", "")])), ["? sku", "25.00", "30.00"]);
}

#[test]
fn a_refund_of_the_other_product_in_an_order_is_not_the_drives() {
    let file = "Date,Order,Title,Net (USD)\n2027-03-02,A,hat,30\n2027-03-02,A,boots,20\n2027-03-09,A,boots,-20\n";
    let mut drive = drive("shop", &json!({}));
    drive.record(file, &json!({}));
    assert_eq!(drive.says("owed"), "30.00");
}

#[test]
fn a_slip_in_the_sku_that_is_given_for_blanks_is_asked_about_again() {
    let read =
        drive("stripe", &json!({})).read(stripe(&[(9, 5, "ch_1", "")]), &json!({ "sku": "hta" }));
    assert_eq!(read.unwrap_err(), "? sku");
}
