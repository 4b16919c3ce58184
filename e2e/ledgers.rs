//! What becomes of a report once it is read, and what finance types, over HTTP and on the command line.

use std::fs;

use serde_json::{Value, json};

use crate::audit::verify;
use crate::drives::{MARKUP, STEAM, misread, publish_well, remittance};
use crate::support::{Almanac, DEV, Export, assert_says, said, scratch};

/// Publishes the drive `pier`, for two charities and a store that is spelled as people spell it.
pub fn publish_pier(demo: &Almanac) -> String {
    let schedule =
        json!({ "type": "once", "zone": "UTC", "start": "2026-03-01T00:00", "duration": "P31D" });
    let spec = json!({
        "basis": "netReceipts", "currency": "USD", "skus": { "Web Shop": ["hat"] }, "publicPage": true,
        "minimum": { "amount": "5000", "currency": "USD" },
        "beneficiaries": [{ "name": "A", "share": "50" }, { "name": "B", "share": "50" }],
    });
    demo.publish(DEV, &[json!({ "kind": "charityDrive", "id": "pier", "name": "Pier", "schedule": schedule, "spec": spec })]);
    format!("{DEV}/drives/pier")
}

/// A shop's report: one sale for each of `rows`, a day of March and an amount in euros.
pub fn shop(rows: &[(u8, u32)]) -> String {
    let rows = rows.iter().map(|(day, net)| format!("2026-03-{day:02},hat,1,{net},EUR\n"));
    format!("Date,SKU,Units,Net,Currency\n{}", rows.collect::<String>())
}

/// Records a report whose figures differ from what its stored file says.
pub fn misread_with_its_file(demo: &Almanac, drive: &str) {
    demo.api("finance").send("POST", &format!("{drive}/receipts"), STEAM.as_bytes()).expect(201);
    misread(demo, drive);
}

fn history(demo: &Almanac) -> String {
    let events =
        demo.api("auditor").list("/v1/log/index?type=charity&environment=dev&game=vanguard");
    events.iter().map(|event| format!("{}\n", event["summary"].as_str().unwrap())).collect()
}

#[test]
fn reports_for_the_same_days_add_up_or_replace_each_other_and_the_history_names_them() {
    let demo = Almanac::demo();
    let folder = scratch();
    let drive = publish_pier(&demo);
    for (name, rows) in [
        ("month.csv", &[(2, 1000), (10, 1000), (20, 9999)][..]),
        ("restated.csv", &[(2, 1000), (10, 1001)]),
        ("fixes.csv", &[(2, 4)]),
        ("fixes-2.csv", &[(2, 9)]),
    ] {
        fs::write(folder.path().join(name), shop(rows)).unwrap();
    }
    let run = |words: &str| {
        said(demo.command("finance", "dev", &format!("drive {words}")).current_dir(&folder))
    };
    let statement = || demo.api("finance").get(&format!("{drive}/statement")).json();
    let id = |name: &str| manifests::Digest::of(fs::read(folder.path().join(name)).unwrap());

    assert_says(run("report pier month.csv --store webshop"), 0, "Recorded.");
    assert_says(run("rate pier EUR USD 1 --date 2026-01-01 --source Old"), 0, "");
    let own = format!(
        "rate pier EUR USD 1,1 --date 2026-04-15 --source Bank --report {}",
        id("month.csv")
    );
    assert_says(run(&own), 0, "");
    assert_says(run("report pier restated.csv"), 1, "--supersede  replaces those days");
    assert_says(run("report pier restated.csv --supersede"), 1, "--to 2026-03-20");
    let unsaid = format!("{drive}/reports?supersede=true");
    let refusal =
        demo.api("finance").send("POST", &unsaid, shop(&[(2, 1)]).as_bytes()).refusal(422);
    assert!(refusal.contains("to=2026-03-20 or to=2026-03-02"), "{refusal}");
    let replace = "report pier restated.csv --supersede --to 2026-03-20";
    assert_says(run(replace), 0, "It takes over the rate 1 EUR = 1.1 USD from month.csv");
    assert_says(run(replace), 0, "nothing has changed");
    assert_eq!(statement()["raised"], "2201.10");

    assert_says(run("report pier fixes.csv"), 1, "--add ");
    assert_says(run("report pier fixes.csv --add"), 0, "Recorded.");
    assert_says(run("report pier fixes.csv --add"), 0, "nothing has changed");
    assert_eq!(statement()["raised"], "2205.50");
    let replaces = format!("--replaces {}", id("fixes.csv").short());
    assert_says(run("report pier fixes-2.csv --supersede"), 1, &replaces);
    assert_says(run(&format!("report pier fixes-2.csv {replaces}")), 0, "Recorded.");
    assert_eq!(statement()["raised"], "2211.00");

    assert_says(run(&format!("reverse pier {} --reason Draft", id("fixes-2.csv"))), 0, "");
    demo.api("admin").delete(&format!("{drive}/files/{}", id("fixes-2.csv"))).expect(204);
    let history = history(&demo);
    for words in [
        "recorded restated.csv for pier, covering 2 Mar to 20 Mar 2026, in place of month.csv\n",
        "covering 2 Mar 2026, adding to restated.csv\n",
        "in place of fixes.csv, adding to restated.csv\n",
        "reversed the report fixes-2.csv (2 Mar 2026)",
        "erased fixes-2.csv",
    ] {
        assert!(history.contains(words), "{words} is not in {history}");
    }
    let Export { folder: export, key } = demo.export();
    assert_says(verify(&export, &["--key", &key]), 0, "vanguard/dev/pier");
}

#[test]
fn a_remittance_is_typed_as_it_is_shown_and_pays_only_its_own_charity() {
    let demo = Almanac::demo();
    let drive = publish_pier(&demo);
    let finance = demo.api("finance");
    let remit = |amount: &str, date: &str| {
        let money = json!({ "amount": amount, "currency": "USD" });
        let entry = json!({ "beneficiary": "A", "amount": money, "date": date, "reference": "TX" });
        finance.post(&format!("{drive}/remittances"), &entry)
    };
    assert!(remit("5000", "2090-01-01").refusal(422).contains("that day has not come"));
    assert!(remit("5.000,00 €", "2026-04-01").refusal(422).contains("is marked €"));
    assert_eq!(remit("$4,000.00", "2026-04-01").expect(201).json()["amount"]["amount"], "4000.00");
    let mut command =
        demo.command("finance", "dev", "drive remit pier A --date 2026-04-02 --reference B");
    assert_says(said(command.arg("1,000.00 USD")), 0, "remitted 5,000.00, outstanding 2,500.00");
    assert_eq!(finance.get(&drive).json()["outstanding"], "2500.00");

    let page = demo.anonymous().get("/public/vanguard/dev/drives/pier").expect(200).text;
    assert!(page.contains(r#"Raised</h3><p class="total">0.00 USD"#), "{page}");
    assert!(page.contains("the studio gives 5,000.00 USD"), "{page}");
}

#[test]
fn a_drive_whose_store_is_spelled_with_a_capital_takes_its_reports_and_can_be_respelled() {
    let demo = Almanac::demo();
    let manifest = |store: &str| {
        let schedule = json!({ "type": "once", "zone": "America/Los_Angeles", "start": "2026-03-01T00:00", "duration": "P10D" });
        let spec = json!({ "basis": "netReceipts", "currency": "USD", "skus": { store: ["Hat", "Cape"] }, "beneficiaries": [{ "name": "A", "share": "100" }] });
        json!({ "kind": "charityDrive", "id": "dock", "name": "Dock", "schedule": schedule, "spec": spec })
    };
    demo.publish(DEV, &[manifest("Steam")]);
    let drive = format!("{DEV}/drives/dock");
    let finance = demo.api("finance");
    finance
        .send("POST", &format!("{drive}/reports?storeShare=30%25"), STEAM.as_bytes())
        .expect(201);
    demo.publish(DEV, &[manifest("steam")]);

    let statement = || finance.get(&format!("{drive}/statement")).json();
    let question = statement()["questions"][0].take();
    assert!(
        question["message"].as_str().unwrap().starts_with("No report of Steam has the SKU Cape")
    );
    assert_eq!(statement()["complete"], false);
    let decide = |percent: &str| {
        let decision =
            json!({ "question": question["id"], "percent": percent, "reason": "Never on sale" });
        finance.post(&format!("{drive}/decisions"), &decision)
    };
    decide("100%").problem(422);
    decide("0 %").expect(201);
    assert_eq!([&statement()["complete"], &statement()["owed"]], [&json!(true), &json!("700.00")]);
}

#[test]
fn an_open_drive_asks_for_a_misread_file_to_be_read_again_from_its_stored_copy() {
    let demo = Almanac::demo();
    let drive = publish_well(&demo, "USD");
    let finance = demo.api("finance");
    let auditor = demo.api("auditor");
    misread_with_its_file(&demo, &drive);
    finance.post(&format!("{drive}/remittances"), &remittance("700.00")).expect(201);
    let statement = || auditor.get(&format!("{drive}/statement")).json();
    let sign_off =
        || auditor.post(&format!("{drive}/sign-off"), &json!({ "digest": statement()["digest"] }));

    assert!(sign_off().refusal(409).contains("other lines from it, with 700.00 USD"));
    let question = statement()["questions"][0].take();
    let decision = json!({ "question": question["id"], "percent": "100", "reason": "As it is" });
    let refusal = finance.post(&format!("{drive}/decisions"), &decision).refusal(422);
    assert!(refusal.contains("read the report again"), "{refusal}");
    let run = |words: &str| said(&mut demo.command("finance", "dev", &format!("drive {words}")));
    let again = format!("read-again well {}", &question["report"].as_str().unwrap()[..8]);
    assert_says(run("statement well"), 0, &again);
    assert_says(run(&format!("{again} --preview")), 0, "Owed 700.00 USD");
    assert_eq!(statement()["owed"], "630.00");
    assert_says(run(&again), 0, "The statement is complete.\nRecorded.");
    assert_says(run(&again), 0, "nothing has changed");
    assert_says(run(&format!("{again} --store-share 40%")), 0, "Owed 600.00 USD");
    assert_eq!(sign_off().expect(200).json()["beneficiaries"][0]["name"], MARKUP);

    let history = history(&demo);
    assert_eq!(history.matches("asked for march.csv of well to be read again").count(), 1);
    assert!(history.contains("700.00 USD for 100 units, where it had 630.00 USD"), "{history}");

    let report = question["report"].as_str().unwrap();
    demo.api("admin").delete(&format!("{drive}/files/{report}")).expect(204);
    let gone = finance.post(&format!("{drive}/reports/{report}/readings"), &Value::Null);
    assert!(gone.refusal(404).contains("erased"));
}
