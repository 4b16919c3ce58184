//! A charity drive's ledger, over HTTP and on the command line.

use std::fs;

use serde_json::{Value, json};

use crate::audit::verify;
use crate::support::{Almanac, DEV, Export, PROD, assert_says, eventually, said, scratch};

pub const MARKUP: &str = "=<img src=x onerror=alert(1)>";

/// A Steam report of ten days, which leaves 700 dollars after Steam's share.
pub const STEAM: &str = "sep=,\nSteam Sales data: 2026-03-01 - 2026-03-10\n\n\
    Date,Product(ID#),Type,Country Code,Net Units Sold,Gross Steam Sales (USD),Chargeback/Returns (USD),VAT/Tax (USD),Net Steam Sales (USD)\n\
    2026-03-02,Hat (1),Steam,US,100,1000,0,0,1000\n2026-03-02,Secret Sequel (2),Steam,US,5,50,0,0,50\n";

/// Publishes the drive `well` in `dev`, and returns its path.
pub fn publish_well(demo: &Almanac, currency: &str) -> String {
    let schedule =
        json!({ "type": "once", "zone": "UTC", "start": "2026-03-01T00:00", "duration": "P10D" });
    let beneficiaries = json!([{ "name": MARKUP, "share": "100" }]);
    let spec = json!({ "basis": "netReceipts", "currency": currency, "skus": { "steam": ["Hat"] }, "beneficiaries": beneficiaries });
    demo.publish(DEV, &[json!({ "kind": "charityDrive", "id": "well", "name": "Well", "notes": "Staff only", "schedule": schedule, "spec": spec })]);
    format!("{DEV}/drives/well")
}

pub fn remittance(amount: &str) -> Value {
    json!({ "beneficiary": MARKUP, "amount": { "amount": amount, "currency": "USD" }, "date": "2026-04-01", "reference": "TX" })
}

/// Records `STEAM` as if a faulty reader had found 630 dollars in it.
pub fn misread(demo: &Almanac, drive: &str) {
    let terms = demo.api("finance").get(drive).json()["terms"].clone();
    let cuts = [&terms["start"]["at"], &terms["end"]["at"]];
    let recipe = json!({ "hints": { "storeShare": "30" }, "skus": terms["skus"], "cuts": cuts });
    let recipe = serde_json::from_value(recipe).unwrap();
    let mut skimmed = std::io::Cursor::new(STEAM.replace("1000", "900"));
    let (recipe, contents) =
        imports::reports::read(&mut skimmed, &recipe, &[]).unwrap().outcome.unwrap();
    let report = events::charity::Report {
        hash: manifests::Digest::of(STEAM),
        filename: "march.csv".into(),
        account: None,
        region: None,
        recipe,
        contents,
    };
    let recorded = events::event::ReportRecorded {
        drive: "vanguard/dev/well".parse().unwrap(),
        report: report.into(),
        supersedes: [].into(),
    };
    demo.database().append(&recorded.into());
    let events = || demo.api("finance").get(drive).json()["events"].as_u64();
    eventually("the node has read it", || events().filter(|count| *count > 1));
}

#[test]
fn a_drive_goes_from_its_report_to_its_sign_off_and_a_later_entry_reopens_it() {
    let demo = Almanac::demo();
    let drive = publish_well(&demo, "USD");
    let finance = demo.api("finance");
    let auditor = demo.api("auditor");
    let report = |query: &str, file: &str| {
        finance.send(
            "POST",
            &format!("{drive}/reports?filename=march.csv&{query}"),
            file.as_bytes(),
        )
    };
    let statement = || auditor.get(&format!("{drive}/statement")).expect(200).json();
    let sign_off = |who: &str| {
        demo.api(who)
            .post(&format!("{drive}/sign-off"), &json!({ "digest": statement()["digest"] }))
    };

    let size = demo.log_size();
    assert!(report("", STEAM).refusal(422).contains("storeShare=30"));
    assert_eq!(
        report("storeShare=30&preview=true", STEAM).expect(200).json()["statement"]["owed"],
        "700.00"
    );
    assert_eq!((demo.log_size(), &statement()["owed"]), (size, &json!("0.00")));
    let id = report("storeShare=30", STEAM).expect(201).json()["id"].as_str().unwrap().to_owned();
    assert_eq!(report("", STEAM).expect(200).json()["duplicate"], true);
    assert_eq!(demo.log_size(), size + 1);

    let restated = STEAM.replace("1000", "1100");
    assert!(report("storeShare=30", &restated).refusal(409).contains("already in march.csv"));
    let later = report("storeShare=30&supersede=true", &restated).expect(201).json();
    assert_eq!(statement()["owed"], "770.00");
    finance
        .post(&format!("{drive}/reversals"), &json!({ "entry": later["id"], "reason": "A draft" }))
        .expect(201);
    let lines = auditor.list(&format!("{drive}/lines?standing=counted&store=steam"));
    assert_eq!(
        (lines.len(), &lines[0]["pledged"], &lines[0]["row"]),
        (1, &json!("700.00"), &json!(5))
    );
    assert_eq!(auditor.get(&format!("{drive}/files/{id}")).expect(200).text, STEAM);

    assert!(sign_off("auditor").refusal(409).contains("700.00 USD is not yet remitted"));
    demo.api("admin").post(&format!("{drive}/remittances"), &remittance("700.00")).expect(201);
    finance.post(&format!("{drive}/remittances"), &remittance("700")).problem(409);
    sign_off("admin").problem(403);
    assert_eq!(sign_off("auditor").expect(200).json()["signOff"]["by"], "u8");

    let page =
        auditor.header("accept", "text/html").get(&format!("{drive}/statement")).expect(200).text;
    assert!(
        page.contains("Signed off by Auditor")
            && page.contains("onerror")
            && !page.contains("<img"),
        "{page}"
    );
    let xlsx = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
    let workbook = demo.api("auditor").header("accept", xlsx).get(&format!("{drive}/statement"));
    assert_eq!(workbook.expect(200).header("content-type"), xlsx);
    let table = auditor.get(&format!("{drive}/statement?format=csv")).expect(200).text;
    assert!(table.contains(&format!("beneficiary,'{MARKUP},owed,700.00,USD")), "{table}");

    demo.api("admin").delete(&format!("{drive}/files/{id}")).expect(204);
    auditor.get(&format!("{drive}/files/{id}")).problem(404);
    assert!(statement()["signOff"].is_object());
    finance.post(&format!("{drive}/remittances"), &remittance("1.00")).expect(201);
    assert_eq!((&statement()["signOff"], &statement()["overpaid"]), (&Value::Null, &json!("1.00")));
    let Export { folder: export, key } = demo.export();
    assert_says(
        verify(&export, &["--key", &key]),
        0,
        "It was signed off, and has been reopened since",
    );
}

#[test]
fn the_command_line_keeps_a_ledger_whose_evidence_shows_nothing_else() {
    let demo = Almanac::demo();
    let folder = scratch();
    publish_well(&demo, "EUR");
    fs::write(folder.path().join("march.csv"), STEAM).unwrap();
    fs::write(folder.path().join("wire.pdf"), "%PDF").unwrap();
    let command = |who, words: &str| {
        let mut command = demo.command(who, "dev", &format!("drive {words}"));
        command.current_dir(&folder);
        command
    };
    let run = |who, words: &str| said(&mut command(who, words));
    assert_says(run("finance", "report well march.csv"), 1, "--store-share 30");
    assert_says(
        run("finance", "report well march.csv --store-share 30"),
        0,
        "The statement is incomplete.\nRecorded.",
    );
    assert_says(
        run("finance", "rate well USD EUR 0 --date 2026-03-01 --source ECB"),
        1,
        "more than 0",
    );
    assert_says(
        run("finance", "rate well USD EUR 0.9 --date 2026-03-01 --source ECB"),
        0,
        "Owed 630.00 EUR",
    );
    let remit = |amount: &[&str]| {
        let words = "remit well --date 2026-04-01 --reference TX --receipt wire.pdf";
        said(command("finance", words).arg(MARKUP).args(amount))
    };
    assert_says(remit(&["$630"]), 1, "in EUR, and is marked $");
    assert_says(remit(&["6.300", "EUR"]), 1, "write 6300");
    assert_says(remit(&["€630"]), 0, "outstanding 0.00");
    let statement = assert_says(run("auditor", "statement well"), 0, "1 USD = 0.9 EUR");
    let digest = statement.trim().rsplit(' ').next().unwrap();
    assert_says(run("auditor", &format!("sign-off well {digest}")), 0, "signed off by u8");
    assert_says(run("auditor", "list"), 0, "Well (signed off)");
    assert_says(run("auditor", "evidence well out --sources"), 0, "--drive well");

    let evidence = folder.path().join("out");
    let key = demo.export().key;
    let check = || verify(&evidence, &["--key", &key, "--drive", "well"]);
    assert!(assert_says(check(), 0, digest).contains("Each store's file was read again"));
    assert_says(verify(&evidence, &["--key", &key]), 3, "It has 5 events, and none is missing");
    let events = fs::read_to_string(evidence.join("events.jsonl")).unwrap();
    assert_eq!(events.matches("\"data\":").count(), 5);
    assert!(
        ["Secret Sequel", "Staff only", "season-0", "clean-water"]
            .iter()
            .all(|hidden| !events.contains(hidden))
    );

    let hide = |line: &str| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        if line["entry"]["type"] == "charity.remitted" {
            line.as_object_mut().unwrap().retain(|field, _| field != "salt" && field != "data");
        }
        format!("{line}\n")
    };
    fs::write(evidence.join("events.jsonl"), events.lines().map(hide).collect::<String>()).unwrap();
    assert_says(check(), 3, "is withheld, so its statement cannot be worked out");
}

#[test]
fn lines_that_are_not_those_of_their_file_are_caught_by_reading_it_again() {
    let demo = Almanac::demo();
    let sources = scratch();
    let drive = publish_well(&demo, "USD");
    misread(&demo, &drive);

    let evidence = sources.path().join("out");
    assert_says(
        said(demo.command("auditor", "dev", "drive evidence well").arg(&evidence)),
        0,
        "To check it",
    );
    let key = demo.export().key;
    let folder = sources.path().to_str().unwrap();
    let check = || verify(&evidence, &["--key", &key, "--drive", "well", "--sources", folder]);
    assert_says(check(), 3, "The sources lack march.csv");
    fs::write(sources.path().join("from-steam.csv"), STEAM).unwrap();
    let verdict = assert_says(check(), 3, "march.csv was recorded with 630.00 USD for 100 units");
    assert!(verdict.contains("other lines, with 700.00 USD for 100 units"), "{verdict}");
    assert!(verdict.contains("owes 630.00 USD") && verdict.contains("would owe 700.00 USD"));
    assert_says(verify(&evidence, &["--key", &key, "--drive", "well"]), 0, "taken as recorded");
}

#[test]
fn the_demo_has_a_closed_drive_and_a_running_one_and_only_those_that_ask_are_public() {
    let demo = Almanac::demo();
    let statement = |id: &str| {
        demo.api("editor").get(&format!("{PROD}/drives/{id}/statement")).expect(200).json()
    };
    let closed = statement("clean-water");
    let running = statement("light-the-way");
    assert!(closed["signOff"].is_object() && closed["owed"] == closed["remitted"], "{closed}");
    assert!(running["complete"] == false && running["outstanding"] != "0.00", "{running}");

    let page = |id: &str| demo.anonymous().get(&format!("/public/vanguard/prod/drives/{id}"));
    let owed = api::Sum::of(running["owed"].as_str().unwrap());
    assert!(page("light-the-way").expect(200).text.contains(&format!("{owed} USD")));
    assert_eq!(page("safe-harbour").expect(404).text, page("nothing").expect(404).text);
}
