//! A drive's exports add up in LibreOffice.

use serde_json::json;

use super::file;
use crate::drives::{MARKUP, publish_well};
use crate::support::{Almanac, Office};

/// After Steam's 30%, sales of 700.00 and 314.23, and refunds of 13.93 and 69.93.
const REPORT: &str = "sep=,\nSteam Sales data: 2026-03-01 - 2026-03-10\n\n\
    Date,Product(ID#),Type,Country Code,Net Units Sold,Gross Steam Sales (USD),Chargeback/Returns (USD),VAT/Tax (USD),Net Steam Sales (USD)\n\
    2026-03-02,Hat (1),Steam,US,100,1000,0,0,1000\n2026-03-03,Hat (1),Steam,DE,50,499.50,0,50.60,448.90\n\
    2026-03-04,Hat (1),Steam,US,-2,0,-19.90,0,-19.90\n2026-03-05,Hat (1),Steam,DE,-10,0,-99.90,0,-99.90\n";

#[test]
fn libreoffice_sums_a_drives_exports_to_the_figures_of_its_statement() {
    let demo = Almanac::demo();
    let drive = publish_well(&demo, "USD");
    let finance = demo.api("finance");
    let auditor = demo.api("auditor");
    // The report's file name would be a formula if a spreadsheet split it at the semicolon.
    let report = format!("{drive}/reports?storeShare=30&filename=march%3B%3D1%2B1");
    finance.send("POST", &report, REPORT.as_bytes()).expect(201);
    for (amount, date) in [("900.00", "2026-04-01"), ("30.37", "2026-04-20")] {
        let amount = json!({ "amount": amount, "currency": "USD" });
        let paid =
            json!({ "beneficiary": MARKUP, "amount": amount, "date": date, "reference": "=2+2" });
        finance.post(&format!("{drive}/remittances"), &paid).expect(201);
    }
    let statement = auditor.get(&format!("{drive}/statement")).expect(200).json();
    let stated = |pointer: &str| statement.pointer(pointer).unwrap().to_string().replace('"', "");
    assert_eq!([stated("/owed"), stated("/total/refunds")], ["930.37", "-119.80"]);
    auditor
        .post(&format!("{drive}/sign-off"), &json!({ "digest": statement["digest"] }))
        .expect(200);

    let money = |formula: &str| format!("TEXT({formula};\"0.00\")");
    let of_lines = vec![
        (money("SUM({pledged})"), stated("/pledged")),
        (money("SUM({net})"), stated("/total/net")),
        (money("SUMIF({gross};\">0\")"), stated("/total/gross")),
        (money("SUMIF({gross};\"<0\")"), stated("/total/refunds")),
        ("SUM({units})".into(), stated("/units")),
    ];
    let section = |name: &str| format!("SUMIF({{Section}};\"{name}\";{{Amount}})");
    let figure = |name| format!("SUMIFS({{Amount}};{{Section}};\"store\";{{Figure}};\"{name}\")");
    let of_statement = vec![
        (money(&["gross", "refunds", "tax", "fee"].map(figure).join("+")), stated("/total/net")),
        (money(&section("period")), stated("/total/net")),
        (money(&section("remittance")), stated("/remitted")),
        ("COUNTIF({Person};\"Auditor\")".into(), "1".into()),
    ];
    let dates = [
        ("TEXT(MAX({period.last});\"yyyy-mm-dd\")", "2026-03-05"),
        (
            "TEXT(COM.MICROSOFT.MAXIFS({Date};{Section};\"remittance\");\"yyyy-mm-dd\")",
            "2026-04-20",
        ),
    ];

    let mut files = Vec::new();
    let mut questions = Vec::new();
    let mut expected = Vec::new();
    for format in ["csv", "xlsx"] {
        for ((list, sums), (formula, answer)) in
            [("lines", &of_lines), ("statement", &of_statement)].into_iter().zip(dates)
        {
            let name = format!("{list}.{format}");
            files.push((name.clone(), file(&auditor, &format!("{drive}/{list}"), format)));
            let all = sums.iter().cloned().chain([(formula.into(), answer.into())]);
            let (formulas, answers): (Vec<_>, Vec<_>) = all.unzip();
            questions.push((name, formulas));
            expected.push(answers);
        }
    }
    let office = Office::open(&files);
    assert_eq!(office.evaluate(&questions), expected);
    for (name, _) in &files {
        let document = office.document(name);
        assert!(document.contains("march;=1+1") && !document.contains("table:formula"), "{name}");
    }
}

#[test]
fn a_statements_table_and_a_second_import_say_that_a_report_is_superseded() {
    let demo = Almanac::demo();
    let drive = publish_well(&demo, "EUR");
    let finance = demo.api("finance");
    let import = |name: &str, file: &str| {
        let path = format!("{drive}/reports?storeShare=30&supersede=true&filename={name}");
        finance.send("POST", &path, file.as_bytes())
    };
    import("old", REPORT).expect(201);
    let new = import("new", &REPORT.replace("1000", "900")).expect(201).json();
    let rate = json!({ "from": "USD", "to": "EUR", "rate": "0.9", "date": "2026-03-01", "source": "ECB", "report": new["id"] });
    finance.post(&format!("{drive}/rates"), &rate).expect(201);
    let again = import("old", REPORT).expect(200).json();
    assert!(again["notes"].to_string().contains("stays superseded by new"), "{again}");

    let table = String::from_utf8(file(&finance, &format!("{drive}/statement"), "csv")).unwrap();
    let row = |start: &str| table.lines().find(|row| row.starts_with(start)).unwrap();
    assert!(row("report,old,").contains("; superseded;"), "{table}");
    assert!(!row("report,new,").contains("superseded"), "{table}");
    assert!(row("rate,USD,").contains("for new"), "{table}");
}
