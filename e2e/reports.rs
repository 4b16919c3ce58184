//! Reading stores' reports, over HTTP and on the command line.

use std::fs;

use serde_json::json;

use crate::audit::verify;
use crate::support::{Almanac, DEV, assert_says, said, scratch};

/// Publishes the drive `well` in `dev`, for March 2026 and one store, and returns its path.
pub fn drive_at(demo: &Almanac, store: &str) -> String {
    let schedule =
        json!({ "type": "once", "zone": "UTC", "start": "2026-03-01T00:00", "duration": "P1M" });
    let spec = json!({
        "basis": "netReceipts", "currency": "USD", "skus": { store: ["hat"] },
        "beneficiaries": [{ "name": "Trust", "share": "100" }], "refundsUntil": "2026-06-01T00:00:00Z",
    });
    let drive = json!({ "kind": "charityDrive", "id": "well", "name": "Well", "schedule": schedule, "spec": spec });
    demo.publish(DEV, &[drive]);
    format!("{DEV}/drives/well")
}

#[test]
fn a_column_that_is_not_understood_stops_a_report_until_it_is_answered_once() {
    let demo = Almanac::demo();
    let folder = scratch();
    let drive = drive_at(&demo, "shop");
    let file =
        |extra: &str, day: u8| format!("Date,SKU,Net (USD),{extra}\n2026-03-{day},hat,10,2\n");
    let run = |file: String, flags: &str| {
        fs::write(folder.path().join("shop.csv"), file).unwrap();
        let words = format!("drive report well shop.csv {flags}");
        said(demo.command("finance", "dev", words.trim()).current_dir(&folder))
    };
    let send = |file: String, query: &str| {
        demo.api("finance").send("POST", &format!("{drive}/reports?{query}"), file.as_bytes())
    };

    assert!(send(file("Rebate", 10), "").refusal(422).contains("columns=D:"));
    assert_says(run(file("Rebate", 10), ""), 1, "--columns D:  (Leave it out)");
    assert_says(run(file("Rebate", 10), "--columns D:"), 0, "Owed 10.00 USD");
    assert_says(run(file("Rebate", 11), ""), 0, "Owed 20.00 USD");
    assert_says(run(file("Batch", 12), "--leave-out rest"), 0, "Owed 30.00 USD");
    let answer = send(file("Shelf", 13), "leaveOut=rest").expect(201).json();
    assert_eq!(answer["statement"]["owed"], "40.00");
}

#[test]
fn a_late_refund_finds_its_sale_in_a_kept_file_and_the_evidence_reads_the_same() {
    let demo = Almanac::demo();
    let folder = scratch();
    let drive = drive_at(&demo, "stripe");
    let record = |rows: &str| {
        let file =
            format!("created_utc,currency,gross,fee,net,reporting_category,charge_id,sku\n{rows}");
        let path = format!("{drive}/reports");
        demo.api("finance").send("POST", &path, file.as_bytes()).expect(201).json()
    };
    record("2026-03-09 12:00:00,usd,30,0,30,charge,ch_1,hat\n");
    let after = record("2026-04-09 12:00:00,usd,-10,0,-10,refund,ch_1,\n")["statement"].clone();
    assert_eq!(json!([after["owed"], after["units"], after["questions"]]), json!(["20.00", 1, []]));

    let evidence = folder.path().join("out");
    let mut export = demo.command("auditor", "dev", "drive evidence well --sources");
    assert_says(said(export.arg(&evidence)), 0, "To check it");
    assert!(!fs::read_to_string(evidence.join("events.jsonl")).unwrap().contains("ch_1"));
    let key = demo.export().key;
    let sources = evidence.to_str().unwrap();
    let checked = verify(&evidence, &["--key", &key, "--drive", "well", "--sources", sources]);
    assert_says(checked, 0, "20.00");
}

#[test]
fn a_report_whose_refunds_sales_come_in_after_it_is_to_be_read_again() {
    let demo = Almanac::demo();
    let drive = drive_at(&demo, "shop");
    let finance = demo.api("finance");
    let record = |rows: &str| {
        let file = format!("Date,Order,SKU,Net (USD)\n{rows}");
        finance.send("POST", &format!("{drive}/reports"), file.as_bytes()).expect(201).json()
    };
    let summary = |answer: &serde_json::Value| {
        json!([answer["statement"]["owed"], answer["statement"]["complete"]])
    };
    let march = record("2026-03-01,a,hat,100\n2026-03-31,f,hat,-40\n");
    assert_eq!(summary(&record("2026-01-20,j,hat,40\n")), json!(["60.00", true]));
    let february = record("2026-02-20,f,hat,40\n");
    assert_eq!(summary(&february), json!(["60.00", false]));
    assert_eq!(february["statement"]["questions"][0]["readAgain"], true);

    let again = format!("{drive}/reports/{}/readings", march["id"].as_str().unwrap());
    let read = finance.send("POST", &again, b"").expect(201).json();
    assert_eq!(summary(&read), json!(["100.00", true]));
}
