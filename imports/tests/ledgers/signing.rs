//! What an open drive is asked before its sign-off, and that none of it disturbs one that is signed.

use events::OnOverlap::{Add, Refuse, Supersede};
use events::charity::Dispute;
use events::event::{FileErased, ReportDisputed, SignedOff};
use manifests::time::Instant;
use projections::charity::{Unfit, totals};

use super::overlaps::march;
use super::*;

const AUDITOR: Actor = Actor::User(UserId(8));

fn day(date: &str) -> Instant {
    format!("{date}T00:00:00Z").parse().unwrap()
}

fn open_questions(drive: &Drive) -> Vec<String> {
    let statement = drive.ledger.statement();
    let open = statement.questions.iter().filter(|question| question.decision.is_none());
    open.map(|question| question.message.split(". ").next().unwrap().into()).collect()
}

#[test]
fn a_report_with_none_of_the_skus_and_a_sku_in_no_report_are_questions() {
    let mut drive = drive("shop", &json!({ "skus": { "shop": ["hat", "cape"] } }));
    assert!(open_questions(&drive).is_empty());
    let others = march("USD", &[(2, "5")]).replace("hat", "boots");
    drive.take(&drive.named("boots.csv", &others, &all_of_march()), Refuse).unwrap();
    drive.take(&drive.march("hats.csv", "USD", &[(3, "9")]), Add).unwrap();
    let expected = [
        "boots.csv has sales, and none is of the drive's SKUs",
        "No report of shop has the SKU cape",
    ];
    assert_eq!(open_questions(&drive), expected);
    drive.decide("0");
    assert_eq!(drive.says("complete"), "false");
    drive.decide("0");
    assert_eq!(drive.says("complete owed"), "true 9.00");

    // This file may have the cape under another name.
    let more = march("USD", &[(4, "1"), (5, "1")]).replacen("hat", "cloak", 1);
    drive.take(&drive.named("more.csv", &more, &json!({})), Add).unwrap();
    assert_eq!(open_questions(&drive), expected[1..]);
}

/// A drive with a SKU that was never sold, a replacement that left a line and a rate behind, and a
/// remittance whose day had not come. Version 0.1.0 asked about none of them.
fn as_version_one_left_it() -> Drive {
    let mut drive = drive("shop", &json!({ "skus": { "shop": ["hat", "cape"] } }));
    let old = drive.record(march("EUR", &[(2, "10"), (20, "100")]), &all_of_march());
    drive.rate("EUR", "1", "2027-01-01", None);
    drive.rate("EUR", "2", "2027-04-15", Some(old));
    drive.record(march("EUR", &[(2, "11")]), &json!({}));
    drive.remit("A", "211.00");
    drive
}

#[test]
fn what_an_earlier_version_did_not_ask_holds_up_a_sign_off_and_spoils_none() {
    let mut drive = as_version_one_left_it();
    let digest = drive.ledger.statement().digest;
    assert_eq!(
        (open_questions(&drive).len(), drive.says("owed complete")),
        (3, "211.00 false".into())
    );
    assert!(drive.ledger.validate_sign_off(AUDITOR, digest, day("2027-06-01")).is_err());

    let ledger = &drive.ledger;
    let others = ledger.rates.keys().chain(ledger.remittances.keys()).copied();
    let mut entries: Vec<_> = ledger.reports.values().map(Digest::of_json).chain(others).collect();
    entries.sort();
    let reports = &ledger.statement().reports;
    let superseded: Vec<_> = reports
        .iter()
        .filter_map(|report| Some([report.id, *report.superseded_by.first()?]))
        .collect();
    let signed = json!({
        "drive": ledger.drive, "terms": ledger.terms, "entries": entries, "superseded": superseded,
        "owed": "211.00", "remitted": "211.00", "complete": true,
    });
    assert_eq!(
        ledger.verify_sign_off(AUDITOR, Digest::of_json(&signed), day("2027-04-02")),
        Ok(())
    );

    drive.enter(SignedOff { drive: drive.ledger.drive.clone(), digest });
    assert_eq!(drive.says("digest complete questions obstacles"), format!("{digest} true [] []"));
    assert_eq!(drive.ledger.statement().warnings.len(), 4);
}

#[test]
fn the_rate_of_a_reversed_report_is_asked_about_until_its_successor_has_one() {
    let mut drive = drive("shop", &json!({}));
    let old = drive.record(march("EUR", &[(2, "10")]), &all_of_march());
    drive.rate("EUR", "1", "2027-01-01", None);
    drive.rate("EUR", "2", "2027-04-15", Some(old));
    drive.reverse(old);
    let new = drive.record(march("EUR", &[(2, "11")]), &all_of_march());
    assert_eq!(drive.says("owed complete questions/0/onlyAll"), "11.00 false true");
    drive.rate("EUR", "2", "2027-04-15", Some(new));
    assert_eq!(drive.says("owed complete"), "22.00 true");
}

#[test]
fn a_remittance_is_neither_paid_nor_signed_off_before_its_day() {
    let mut drive = drive("shop", &json!({}));
    drive.record(march("USD", &[(2, "10")]), &all_of_march());
    drive.remit("A", "10");
    let digest = drive.ledger.statement().digest;
    let why = "The remittance TX is dated 1 May 2027, which has not come.";
    assert_eq!(
        drive.ledger.validate_sign_off(AUDITOR, digest, day("2027-04-30")),
        Err(Unfit::Unfinished(why.into()))
    );
    assert_eq!(drive.ledger.validate_sign_off(AUDITOR, digest, day("2027-05-01")), Ok(()));
    let paid = |date| drive.ledger.statement_at(day(date)).remitted.0.clone();
    assert_eq!([paid("2027-04-30"), paid("2027-05-01")], ["0.00", "10.00"]);
}

#[test]
fn what_is_raised_leaves_the_minimum_out_and_the_cap_in() {
    for (bound, amount, expected) in [("minimum", "500", "12.01 500.00"), ("cap", "5", "5.00 5.00")]
    {
        let mut drive = drive("shop", &json!({ bound: { "amount": amount, "currency": "USD" } }));
        drive.record(march("USD", &[(2, "12.0001")]), &json!({}));
        assert_eq!(drive.says("raised owed"), expected);
    }
}

#[test]
fn a_disputed_report_must_be_read_again_unless_its_file_is_gone() {
    let mut drive = drive("shop", &json!({}));
    let right = drive.named("march.csv", &march("USD", &[(2, "10")]), &all_of_march());
    let mut wrong = Report::clone(&right);
    wrong.contents.lines[0].row += 1;
    assert!(drive.ledger.reads_alike(&wrong.contents, &right.contents));
    wrong.contents.lines[0].net = "109".parse().unwrap();
    assert!(!drive.ledger.reads_alike(&wrong.contents, &right.contents));
    let hash = drive.take(&wrong.into(), Refuse).unwrap();
    assert_eq!(drive.ledger.owed_with([Report::clone(&right)]).0, "10.00");

    let dispute = Dispute::Differs(totals(&right.contents));
    drive.enter(ReportDisputed { drive: drive.ledger.drive.clone(), report: hash, dispute });
    assert_eq!(drive.says("owed complete questions/0/readAgain"), "109.00 false true");
    let message = drive.says("questions/0/message");
    assert!(message.contains("109.00 USD") && message.contains("10.00 USD"), "{message}");
    drive.enter(FileErased { drive: drive.ledger.drive.clone(), hash });
    assert_eq!(drive.says("questions/0/readAgain questions/0/onlyAll"), "false true");

    drive.take(&right, Supersede).unwrap();
    assert_eq!(drive.says("owed complete reports/0/erased"), "10.00 true false");
}

#[test]
fn a_store_counts_however_the_drive_spells_it() {
    for (skus, said) in [
        (json!({ "Steam": ["hat"] }), "steam"),
        (json!({ "Google Play": ["hat"] }), "google play"),
        (json!({ "App Store": ["hat"], "apple": ["hat"] }), "Apple"),
        (json!({ "Web Shop": ["hat"] }), "webshop"),
    ] {
        let mut drive = drive("shop", &json!({ "skus": skus }));
        let hints = json!({ "store": said, "from": "2027-03-01", "to": "2027-03-31" });
        let recipe = drive.ledger.recipe(serde_json::from_value(hints).unwrap());
        let file = march("USD", &[(2, "10")]);
        let reading = reports::read(&mut Cursor::new(&file), &recipe, &[]).unwrap();
        let (recipe, contents) = reading.outcome.unwrap();
        let hash = Digest::of(file);
        let report =
            Report { hash, filename: "file".into(), account: None, region: None, recipe, contents };
        drive.take(&report.into(), Refuse).unwrap();
        assert_eq!(drive.says("owed complete"), "10.00 true", "{skus}");
    }
}
