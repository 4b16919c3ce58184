//! From stores' files to a statement.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::collections::HashMap;
use std::io::{Cursor, Write};

use almanac_imports::reports;
use api::Question;
use events::charity::{Decision, Recipe, Report};
use events::event::{Decided, RateRecorded, Remitted, ReportRecorded, Reversed, TermsSet};
use events::{Actor, Entry, Event, Hash, StreamId, UserId};
use manifests::time::tzdb;
use manifests::{Catalogue, Digest, Edit, read};
use projections::charity::{Ledger, terms_of};
use serde_json::{Value, json};

mod alterations;
mod arithmetic;
mod blanks;
mod columns;
mod downloads;
mod overlaps;
mod properties;
mod refunds;
mod signing;
mod stores;

const FINANCE: Actor = Actor::User(UserId(7));

/// A drive's ledger, with the files of its reports.
struct Drive {
    ledger: Ledger,
    files: HashMap<Digest, Vec<u8>>,
}

/// A drive for all of March 2027 in Los Angeles, which gives the net receipts of `hat` in dollars.
/// `spec` overrides its terms, and with `start`, `end` and `zone`, its window.
fn drive(store: &str, spec: &Value) -> Drive {
    let mut manifest = json!({
        "kind": "charityDrive", "id": "well", "name": "Well",
        "schedule": { "type": "once", "zone": "America/Los_Angeles", "start": "2027-03-01T00:00", "end": "2027-04-01T00:00" },
        "spec": { "basis": "netReceipts", "currency": "USD", "skus": { store: ["hat"] }, "beneficiaries": [{ "name": "A", "share": "100" }] },
    });
    for (field, value) in spec.as_object().unwrap() {
        let part = if ["start", "end", "zone"].contains(&&**field) { "schedule" } else { "spec" };
        manifest[part][field] = value.clone();
    }
    let manifest = read::manifest(&manifest).unwrap();
    let empty = Catalogue::default();
    let catalogue = empty.edited(
        &empty.pin_zones(&Edit { put: vec![manifest.clone()], ..Edit::default() }, tzdb::rules),
    );
    let terms = terms_of(&catalogue, &manifest).unwrap().into();
    let opening = TermsSet { drive: "orbit/prod/well".parse().unwrap(), terms };
    Drive { ledger: Ledger::opened(&opening, StreamId(0)), files: HashMap::new() }
}

impl Drive {
    fn reading(&self, file: &[u8], hints: &Value) -> Result<reports::Reading, String> {
        let recipe = self.ledger.recipe(serde_json::from_value(hints.clone()).unwrap());
        let mut earlier: Vec<&Report> = self.ledger.reports.values().map(AsRef::as_ref).collect();
        earlier.sort_by_key(|report| std::cmp::Reverse(self.ledger.recorded_at.get(&report.hash)));
        let mut open = |report: &Report| {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(self.files.get(&report.hash)?).unwrap();
            Some(file)
        };
        let sources = reports::Sources { reports: earlier.clone(), open: &mut open };
        reports::read_with(&mut Cursor::new(file), &recipe, &earlier, Some(sources))
            .map_err(|why| why.to_string())
    }

    #[track_caller]
    fn question(&self, file: impl AsRef<[u8]>, hints: &Value) -> Question {
        self.reading(file.as_ref(), hints).unwrap().outcome.unwrap_err()
    }

    /// Reads a report. The error is a refusal's message, or a question's parameter.
    fn read(&self, file: impl AsRef<[u8]>, hints: &Value) -> Result<Report, String> {
        let reading = self.reading(file.as_ref(), hints)?;
        let (recipe, contents) =
            reading.outcome.map_err(|question| format!("? {}", question.parameter))?;
        let again =
            reports::read(&mut Cursor::new(file.as_ref()), &recipe, &[]).unwrap().outcome.unwrap();
        assert_eq!(again.1, contents, "its recipe alone must read it the same");
        Ok(Report {
            hash: Digest::of(file),
            filename: "file".into(),
            account: None,
            region: None,
            recipe,
            contents,
        })
    }

    /// Records a report, which supersedes whatever it overlaps.
    #[track_caller]
    fn record(&mut self, file: impl AsRef<[u8]>, hints: &Value) -> Digest {
        let report = self.read(&file, hints).unwrap();
        self.files.insert(report.hash, file.as_ref().into());
        let hash = report.hash;
        let supersedes = self.ledger.overlapped_by(&report).map(|earlier| earlier.hash).collect();
        self.enter(ReportRecorded {
            drive: self.ledger.drive.clone(),
            report: report.into(),
            supersedes,
        });
        hash
    }

    fn rate(&mut self, from: &str, rate: &str, date: &str, report: Option<Digest>) {
        let rate = json!({ "from": from, "to": self.ledger.terms.currency, "rate": rate, "date": date, "source": "Bank", "report": report });
        self.enter(RateRecorded {
            drive: self.ledger.drive.clone(),
            rate: serde_json::from_value(rate).unwrap(),
        });
    }

    fn remit(&mut self, beneficiary: &str, amount: &str) {
        let amount = json!({ "amount": amount, "currency": self.ledger.terms.currency });
        let remittance = json!({ "beneficiary": beneficiary, "amount": amount, "date": "2027-05-01", "reference": "TX" });
        self.enter(Remitted {
            drive: self.ledger.drive.clone(),
            remittance: serde_json::from_value(remittance).unwrap(),
        });
    }

    /// Answers the first question that is open.
    fn decide(&mut self, percent: &str) {
        let question = self
            .ledger
            .statement()
            .questions
            .iter()
            .find(|question| question.decision.is_none())
            .unwrap()
            .id;
        let decision =
            Decision { question, percent: percent.parse().unwrap(), reason: "So".into() };
        self.enter(Decided { drive: self.ledger.drive.clone(), decision });
    }

    fn reverse(&mut self, entry: Digest) {
        self.enter(Reversed { drive: self.ledger.drive.clone(), entry, reason: "Wrong".into() });
    }

    /// Applies an event to the ledger, as the event would read back from the log.
    fn enter(&mut self, event: impl Into<Event>) {
        let event = event.into();
        let event = Event::decode(&event.name(), event.schema(), &event.encode()).unwrap();
        let position = self.ledger.events;
        let time = Default::default();
        let data_hash = Hash([0; 32]);
        let entry = Entry {
            position,
            time,
            stream: StreamId(0),
            version: position + 1,
            r#type: event.name().into(),
            schema: 1,
            actor: FINANCE,
            data_hash,
        };
        self.ledger.apply(&entry, &event).unwrap();
    }

    fn statement(&self) -> Value {
        json!(self.ledger.statement())
    }

    /// The statement's fields at these paths, with spaces between them.
    fn says(&self, paths: &str) -> String {
        let statement = self.statement();
        let field = |path: &str| {
            statement
                .pointer(&format!("/{path}"))
                .unwrap_or(&Value::Null)
                .to_string()
                .replace('"', "")
        };
        paths.split(' ').map(field).collect::<Vec<_>>().join(" ")
    }

    fn left_out(&self) -> String {
        let statement = self.ledger.statement();
        statement
            .left_out
            .iter()
            .map(|omission| format!("{:?} {}", omission.reason, omission.rows))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A report of a shop that Almanac does not know, with a date, units and a net amount in each row.
fn shop(currency: &str, rows: &[(&str, i64, &str)]) -> String {
    let row =
        |(date, units, net): &(&str, i64, &str)| format!("{date},hat,{units},{net},{currency}\n");
    rows.iter()
        .map(row)
        .fold("Date,SKU,Units,Net,Currency\n".into(), |all: String, line| all + &line)
}

fn all_of_march() -> Value {
    json!({ "from": "2027-03-01", "to": "2027-03-31" })
}
