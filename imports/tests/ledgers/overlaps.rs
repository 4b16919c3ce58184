//! Reports for the same days, which add to each other or replace each other.

use std::sync::Arc;

use events::OnOverlap::{self, Add, Refuse, Supersede, SupersedeAll, SupersedeOne};
use events::charity::ReportFormat;
use projections::charity::Unrecordable;

use super::*;

impl Drive {
    pub fn named(&self, name: &str, file: &str, hints: &Value) -> Arc<Report> {
        Report { filename: name.into(), ..self.read(file, hints).unwrap() }.into()
    }

    /// Records a report as the server does.
    pub fn take(&mut self, report: &Arc<Report>, how: OnOverlap) -> Result<Digest, Unrecordable> {
        self.ledger.recording(report, how)?.into_iter().for_each(|event| self.enter(event));
        Ok(report.hash)
    }

    /// A file of one unit on each of these days of March, with their amounts.
    pub fn march(&self, name: &str, currency: &str, rows: &[(u8, &str)]) -> Arc<Report> {
        self.named(name, &march(currency, rows), &json!({}))
    }
}

pub fn march(currency: &str, rows: &[(u8, &str)]) -> String {
    let days: Vec<_> = rows.iter().map(|(day, _)| format!("2027-03-{day:02}")).collect();
    let rows: Vec<_> = days.iter().zip(rows).map(|(day, (_, net))| (&**day, 1, *net)).collect();
    shop(currency, &rows)
}

/// The parameter, and the values that are offered for it.
#[track_caller]
fn asked(outcome: Result<Digest, Unrecordable>) -> String {
    let Err(Unrecordable::Asks(question)) = outcome else { panic!("{outcome:?} is no question") };
    let values: Vec<_> = question.answers.into_iter().map(|answer| answer.value).collect();
    format!("{} {}", question.parameter, values.join(" "))
}

#[test]
fn corrections_add_to_their_month_and_a_new_version_replaces_only_the_one_that_is_named() {
    let mut drive = drive("shop", &json!({}));
    let month = drive.march("month", "USD", &[(2, "1000"), (20, "2000")]);
    let fixes = drive.march("fixes", "USD", &[(2, "1"), (20, "3")]);
    drive.take(&month, Refuse).unwrap();
    assert!(matches!(drive.take(&fixes, Refuse), Err(Unrecordable::Overlaps(_))));
    drive.take(&fixes, Add).unwrap();
    assert_eq!(drive.says("owed reports/0/supersededBy"), "3004.00 []");
    assert!(drive.ledger.statement().reports.iter().all(|report| report.counts_with.len() == 1));

    let again = drive.march("fixes-2", "USD", &[(2, "1"), (20, "5")]);
    let which = asked(drive.take(&again, Supersede));
    assert!(which.starts_with("replaces") && which.contains(&fixes.hash.short()), "{which}");
    drive.take(&again, SupersedeOne(fixes.hash)).unwrap();
    assert_eq!(drive.says("owed"), "3006.00");

    let whole = drive.march("restated", "USD", &[(2, "1001"), (20, "2010")]);
    drive.take(&whole, SupersedeAll).unwrap();
    assert_eq!(drive.says("owed"), "3011.00");
}

#[test]
fn a_replacement_that_lacks_the_first_or_last_rows_is_asked_which_days_it_replaces() {
    let rows = [(2, "7"), (10, "100"), (11, "100"), (20, "9999")];
    for (kept, question, owed) in [
        (&rows[..3], "to 2027-03-20 2027-03-11", ["207.00 false", "10206.00 true"]),
        (&rows[1..], "from 2027-03-02 2027-03-10", ["10199.00 false", "10206.00 true"]),
    ] {
        let (parameter, answers) = question.split_once(' ').unwrap();
        for (answer, owed) in answers.split(' ').zip(owed) {
            let mut drive = drive("shop", &json!({}));
            let old = drive.take(&drive.march("old", "USD", &rows), Refuse).unwrap();
            assert_eq!(asked(drive.take(&drive.march("new", "USD", kept), Supersede)), question);
            let new = drive.named("new", &march("USD", kept), &json!({ parameter: answer }));
            drive.take(&new, Supersede).unwrap();
            let statement = drive.ledger.statement();
            let old = statement.reports.iter().find(|report| report.id == old).unwrap();
            assert_eq!(format!("{} {}", statement.owed.0, old.partly_superseded), owed);
            assert!(statement.questions.is_empty());
        }
    }
}

#[test]
fn the_next_export_of_a_series_replaces_the_shared_day_unasked_and_takes_its_rate_for_that_day() {
    let mut drive = drive("shop", &json!({}));
    let first = drive.march("first", "EUR", &[(2, "10"), (3, "20")]);
    drive.take(&first, Refuse).unwrap();
    drive.rate("EUR", "1", "2027-03-01", None);
    drive.rate("EUR", "2", "2027-04-15", Some(first.hash));
    drive.take(&drive.march("next", "EUR", &[(3, "25"), (4, "1")]), Supersede).unwrap();
    assert_eq!(drive.says("owed questions"), "71.00 []");
}

#[test]
fn a_reports_own_rate_passes_to_what_supersedes_it_or_adds_to_it() {
    let mut drive = drive("shop", &json!({}));
    let first = drive.take(&drive.march("first", "EUR", &[(2, "2000")]), Refuse).unwrap();
    drive.rate("EUR", "1", "2027-01-01", None);
    drive.rate("EUR", "1.1", "2027-04-15", Some(first));
    drive.take(&drive.march("second", "EUR", &[(2, "2001")]), Supersede).unwrap();
    assert_eq!(drive.says("owed questions"), "2201.10 []");
    let third = drive.take(&drive.march("third", "EUR", &[(2, "2002"), (3, "8")]), Supersede);
    drive.reverse(first);
    assert_eq!(drive.says("owed"), "2211.00");

    let fixes = drive.take(&drive.march("fixes", "EUR", &[(3, "10")]), Add).unwrap();
    assert_eq!(drive.says("owed"), "2222.00");
    let rates = drive.ledger.rates.len();
    drive.ledger.reversal(fixes, "Wrong").into_iter().for_each(|event| drive.enter(event));
    assert_eq!(drive.ledger.rates.len(), rates - 1);

    drive.rate("EUR", "1.2", "2027-05-30", third.ok());
    assert_eq!(drive.says("owed"), "2412.00");
}

#[test]
fn a_month_that_replaces_its_weeks_keeps_the_rate_of_each() {
    let mut drive = drive("shop", &json!({}));
    drive.rate("EUR", "1", "2027-01-01", None);
    for (day, rate) in [(2, Some("2")), (9, Some("3")), (16, None)] {
        let week = drive.take(&drive.march("week", "EUR", &[(day, "1")]), Refuse).ok();
        rate.into_iter().for_each(|rate| drive.rate("EUR", rate, "2027-04-15", week));
    }
    let month = drive.march("month", "EUR", &[(2, "100"), (9, "10"), (16, "1")]);
    drive.take(&month, Supersede).unwrap();
    assert_eq!(drive.says("owed"), "231.00");
}

#[test]
fn reading_a_file_again_keeps_its_place_among_the_others() {
    let mut drive = drive("shop", &json!({}));
    let file = |gross| format!("Date,SKU,Gross,Currency\n2027-03-02,hat,{gross},USD\n");
    let read = |drive: &Drive, gross, share| {
        drive.named("file", &file(gross), &json!({ "storeShare": share }))
    };
    for (gross, how) in [("900", Refuse), ("1000", Supersede), ("10", Add)] {
        drive.take(&read(&drive, gross, "0"), how).unwrap();
    }
    for (gross, owed) in [("10", "1005.00"), ("900", "1005.00"), ("1000", "505.00")] {
        drive.take(&read(&drive, gross, "50"), Supersede).unwrap();
        assert_eq!(drive.says("owed"), owed, "{gross}");
    }
    assert_eq!(drive.ledger.recording(&read(&drive, "10", "50"), Supersede), Ok(Vec::new()));
}

#[test]
fn plays_earnings_supersede_its_estimate_for_their_whole_month_in_either_order() {
    for order in [[0, 1], [1, 0]] {
        let mut drive = drive("googlePlay", &json!({ "end": "2027-05-01T00:00" }));
        let of = |format, rows: &[(&str, i64, &str)]| {
            let mut report =
                drive.read(shop("USD", rows), &json!({ "store": "googlePlay" })).unwrap();
            report.contents.format = format;
            Arc::new(report)
        };
        let sales = [("2027-03-03", 1, "9"), ("2027-03-30", 1, "9"), ("2027-04-02", 1, "1")];
        let reports = [
            of(ReportFormat::GoogleSales, &sales),
            of(ReportFormat::GoogleEarnings, &[("2027-03-10", 2, "17")]),
        ];
        order.into_iter().for_each(|place| _ = drive.take(&reports[place], Refuse).unwrap());
        assert_eq!(drive.says("owed reports/0/partlySuperseded"), "18.00 true");
        assert!(drive.says("warnings").contains("Google Play are estimates"));
    }
}

#[test]
fn the_same_days_in_another_layout_do_not_count_twice_unasked() {
    let mut drive = drive("steam", &json!({}));
    let mapped = |net| drive.read(march("USD", &[(2, net)]), &json!({ "store": "steam" })).unwrap();
    let [mut own, other] = ["7", "8"].map(mapped);
    own.contents.format = ReportFormat::Steam;
    drive.take(&own.into(), Refuse).unwrap();
    assert!(matches!(drive.take(&other.into(), Refuse), Err(Unrecordable::Overlaps(_))));
}

#[test]
fn a_sale_in_a_months_last_pacific_hours_counts_once_whichever_of_plays_files_are_in() {
    let estimate = |rows: &[(&str, u32)]| {
        let row = |(time, amount): &(&str, u32)| {
            let stamp = time.parse::<manifests::time::Instant>().unwrap().timestamp();
            format!("GPA.{stamp},{},{stamp},Charged,hat,USD,{amount}\n", &time[..10])
        };
        let rows: String = rows.iter().map(row).collect();
        format!(
            "Order Number,Order Charged Date,Order Charged Timestamp,Financial Status,SKU ID,Currency of Sale,Charged Amount\n{rows}"
        )
    };
    let earnings = |day: &str, amount: u32| {
        format!(
            "Transaction Date,Transaction Type,SKU ID,Merchant Currency,Amount (Merchant Currency)\n{day},Charge,hat,USD,{amount}\n"
        )
    };
    let share = json!({ "storeShare": "0" });
    let april = estimate(&[("2027-04-01T03:00:00Z", 100), ("2027-04-01T20:00:00Z", 10)]);
    for (month, owed) in
        [(earnings("2027-03-31", 85), "95.00"), (earnings("2027-04-01", 8), "108.00")]
    {
        let mut drive = drive("googlePlay", &json!({ "end": "2027-05-01T00:00" }));
        for file in [&estimate(&[("2027-02-27T20:00:00Z", 7)]), &april] {
            drive.take(&drive.named("estimate", file, &share), Refuse).unwrap();
        }
        drive.record(month, &json!({}));
        assert_eq!(drive.says("owed"), owed);
    }
}

#[test]
fn a_new_version_of_plays_estimate_replaces_its_first_hours_too() {
    let mut drive = drive("googlePlay", &json!({}));
    for amount in [100, 90] {
        // The timestamp is 03:00 on 1 April in UTC.
        let file = format!(
            "Order Number,Order Charged Date,Order Charged Timestamp,Financial Status,SKU ID,Currency of Sale,Charged Amount\n\
            GPA.1,2027-04-01,1806548400,Charged,hat,USD,{amount}\n"
        );
        let hints = json!({ "storeShare": "0", "from": "2027-04-01" });
        drive.take(&drive.named("april", &file, &hints), Supersede).unwrap();
        assert_eq!(drive.says("owed questions"), format!("{amount}.00 []"));
    }
}
