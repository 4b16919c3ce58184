//! What is owed, and what stands in the way of a sign-off.

use projections::charity::Unfit;

use super::*;

#[test]
fn what_is_owed_is_rounded_up_once_and_then_raised_or_held() {
    let owed = |spec: Value| {
        let mut drive = drive("shop", &spec);
        drive.record(
            shop(
                "USD",
                &[
                    ("2027-03-02", 3, "0.01"),
                    ("2027-03-03", 4, "0.01"),
                    ("2027-03-04", -1, "-0.0001"),
                ],
            ),
            &all_of_march(),
        );
        drive.says("pledged owed")
    };
    let dollars = |amount| json!({ "amount": amount, "currency": "USD" });
    assert_eq!(owed(json!({ "percent": "15" })), "0.002985 0.01");
    assert_eq!(owed(json!({ "minimum": dollars("500") })), "0.0199 500.00");
    assert_eq!(owed(json!({ "basis": "perUnit", "perUnit": dollars("0.25") })), "1.50 1.50");
    assert_eq!(
        owed(json!({ "basis": "perUnit", "perUnit": dollars("1"), "cap": dollars("4") })),
        "6.00 4.00"
    );
}

#[test]
fn a_rate_is_the_reports_own_or_the_latest_and_is_never_assumed() {
    let mut drive = drive("shop", &json!({ "currency": "JPY" }));
    let first =
        drive.record(shop("EUR", &[("2027-03-02", 1, "1"), ("2027-03-20", 1, "1")]), &json!({}));
    drive.record(shop("EUR", &[("2027-03-25", 1, "1")]), &json!({}));
    assert_eq!(drive.says("owed total/net obstacles/1/code"), "0 null rate");
    drive.rate("EUR", "160.1", "2027-03-10", None);
    drive.rate("EUR", "170.1", "2027-03-25", None);
    assert_eq!(drive.says("pledged owed"), "490.3 491");
    drive.rate("EUR", "100", "2027-04-30", Some(first));
    assert_eq!(drive.says("pledged"), "370.1");
}

#[test]
fn a_third_that_comes_back_whole_is_not_rounded_up() {
    let mut drive = drive("shop", &json!({}));
    drive.record(
        shop("EUR", &[("2027-03-02", 1, "2"), ("2027-03-03", 1, "2"), ("2027-03-04", 1, "2")]),
        &all_of_march(),
    );
    let rate = serde_json::from_value(
        json!({ "from": "USD", "to": "EUR", "rate": "3", "date": "2027-03-01", "source": "Bank" }),
    );
    drive.enter(RateRecorded { drive: drive.ledger.drive.clone(), rate: rate.unwrap() });
    assert_eq!(drive.says("owed"), "2.00");
}

#[test]
fn what_a_report_cannot_settle_waits_for_finance() {
    let mut drive = drive(
        "shop",
        &json!({ "start": "2027-03-01T10:00", "refundsUntil": "2027-04-10T00:00:00Z" }),
    );
    let rows = [
        ("2027-03-01", 10, "100"),
        ("2027-03-02", 1, "10"),
        ("2027-04-02", -1, "-10"),
        ("2027-04-20", -1, "-10"),
    ];
    drive.record(shop("USD", &rows), &json!({}));
    assert_eq!(
        (drive.says("owed complete"), drive.left_out()),
        ("10.00 false".into(), "Undecided 2, RefundTooLate 1".into())
    );
    drive.decide("55");
    drive.decide("0");
    assert_eq!(drive.says("units owed complete"), "7 65.00 true");
}

#[test]
fn tax_that_is_not_itemised_is_asked_about() {
    let mut drive = drive("shop", &json!({ "basis": "netOfTax" }));
    drive.record("Date,SKU,Gross,Net,Currency\n2027-03-02,hat,120,70,USD\n", &all_of_march());
    assert!(
        drive.says("complete questions/0/message").starts_with("false file does not itemise tax")
    );
    drive.decide("80");
    assert_eq!(drive.says("owed complete"), "96.00 true");
}

#[test]
fn a_restatement_replaces_its_own_days_until_it_is_reversed() {
    let mut drive = drive("shop", &json!({}));
    drive.record(shop("USD", &[("2027-03-02", 1, "10"), ("2027-03-03", 1, "20")]), &json!({}));
    assert_eq!(
        drive.says("obstacles/0/message"),
        "shop has no report for 1 Mar 2027 or 4 Mar to 31 Mar 2027."
    );
    let restated =
        drive.record(shop("USD", &[("2027-03-03", 1, "25"), ("2027-03-04", 1, "1")]), &json!({}));
    assert_eq!((drive.says("owed"), drive.left_out()), ("36.00".into(), "Superseded 1".into()));
    drive.reverse(restated);
    assert_eq!(drive.says("owed"), "30.00");
}

#[test]
fn a_sign_off_needs_every_beneficiary_paid_and_someone_who_entered_nothing() {
    let shares = json!([{ "name": "A", "share": "50" }, { "name": "B", "share": "50" }]);
    let mut drive = drive("shop", &json!({ "beneficiaries": shares }));
    let auditor = Actor::User(UserId(8));
    let start = drive.ledger.terms.start.at;
    let end = "2027-05-01T00:00:00Z".parse().unwrap();
    let admits = |drive: &Drive, who| {
        drive.ledger.validate_sign_off(who, drive.ledger.statement().digest, end)
    };
    drive.record(shop("USD", &[("2027-03-02", 1, "10.01")]), &all_of_march());
    drive.remit("A", "11.00");
    assert_eq!(drive.says("outstanding overpaid beneficiaries/0/owed"), "5.00 5.99 5.01");
    assert_eq!(
        admits(&drive, auditor),
        Err(Unfit::Unfinished("5.00 USD is not yet remitted to B.".into()))
    );
    let earlier = drive.ledger.statement().digest;
    drive.remit("B", "5");
    assert_eq!(
        (admits(&drive, auditor), admits(&drive, FINANCE)),
        (Ok(()), Err(Unfit::OwnEntries))
    );
    assert!(matches!(
        drive.ledger.validate_sign_off(auditor, earlier, end),
        Err(Unfit::Stale { .. })
    ));
    let too_soon = drive.ledger.validate_sign_off(auditor, drive.ledger.statement().digest, start);
    assert_eq!(too_soon, Err(Unfit::Unfinished("The drive has not ended.".into())));
}
