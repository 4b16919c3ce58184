//! The statement as one table, with a row for each figure.

use imports::table::{Cell, Sort, Table};
use manifests::Currency;
use projections::api::{Statement, Sum};
use projections::charity::words;

pub fn of(statement: &Statement) -> Table {
    let header = ["Section", "Subject", "Figure", "Amount", "Currency", "Detail"];
    let mut rows = Rows(vec![header.map(|it| String::from(it).into()).into()]);
    let (name, own) = (&statement.terms.name, Some(&statement.currency));
    let standing = match (statement.sign_off, statement.complete) {
        (Some(it), _) => format!("signed off by {} at {}", it.by, manifests::time::rfc3339(it.at)),
        (None, true) => "complete".into(),
        (None, false) => "incomplete".into(),
    };
    for (figure, text) in [
        ("promise", words::promise(&statement.terms)),
        ("window", words::window(&statement.terms)),
        ("state", standing),
        ("digest", statement.digest.to_string()),
    ] {
        rows.add(["drive", name, figure], None, None, &text);
    }
    rows.add(["drive", name, "units"], Some(&Sum::of(statement.units)), None, "");
    let Statement { pledged, owed, remitted, outstanding, overpaid, .. } = statement;
    for (figure, sum) in [
        ("pledged", pledged),
        ("owed", owed),
        ("remitted", remitted),
        ("outstanding", outstanding),
        ("overpaid", overpaid),
    ] {
        rows.add(["drive", name, figure], Some(sum), own, "");
    }
    for it in &statement.beneficiaries {
        for (figure, sum) in
            [("owed", &it.owed), ("remitted", &it.remitted), ("outstanding", &it.outstanding)]
        {
            rows.add(["beneficiary", &it.name, figure], Some(sum), own, &format!("{}%", it.share));
        }
    }
    for (store, it) in &statement.by_store {
        rows.add(["store", store, "units"], Some(&Sum::of(it.units)), None, "");
        for (figure, sum) in [
            ("gross", &it.gross),
            ("refunds", &it.refunds),
            ("tax", &it.tax),
            ("fee", &it.fee),
            ("net", &it.net),
        ] {
            rows.add(
                ["store", store, figure],
                sum.as_ref(),
                own,
                if sum.is_none() { "not known" } else { "" },
            );
        }
    }
    for (currency, it) in &statement.by_currency {
        rows.add(["currency", currency.as_str(), "net"], Some(&it.net), Some(currency), "");
    }
    entries(statement, &mut rows);
    Table::of(rows.0)
}

fn entries(statement: &Statement, rows: &mut Rows) {
    for it in &statement.reports {
        rows.add(
            ["report", &it.filename, "rows"],
            Some(&Sum::of(it.rows)),
            None,
            &format!("{}; SHA-256 {}", it.about(), it.id),
        );
    }
    for rate in statement.rates.iter().map(|it| &it.entry) {
        let detail = format!("{}, {}", rate.source, rate.date);
        rows.add(
            ["rate", rate.from.as_str(), "rate"],
            Some(&Sum::of(rate.rate)),
            Some(&rate.to),
            &detail,
        );
    }
    for it in statement.remittances.iter().map(|it| &it.entry) {
        let (amount, detail) =
            (Sum::of(it.amount.amount), format!("{}, {}", it.reference, it.date));
        rows.add(
            ["remittance", &it.beneficiary, "amount"],
            Some(&amount),
            Some(&it.amount.currency),
            &detail,
        );
    }
    for (question, it) in
        statement.questions.iter().filter_map(|it| Some((it, &it.decision.as_ref()?.entry)))
    {
        rows.add(
            ["decision", &question.message, "percent"],
            Some(&Sum::of(it.percent)),
            None,
            &it.reason,
        );
    }
    for it in &statement.left_out {
        rows.add(["left out", it.reason.label(), "rows"], Some(&Sum::of(it.rows)), None, "");
    }
    for message in statement.obstacles.iter().map(|it| &it.message).chain(&statement.warnings) {
        rows.add(["open", "", ""], None, None, message);
    }
}

struct Rows(Vec<Vec<Cell>>);

impl Rows {
    fn add(
        &mut self,
        names: [&str; 3],
        amount: Option<&Sum>,
        currency: Option<&Currency>,
        detail: &str,
    ) {
        let text = |text: &str| Cell::from(text.to_owned());
        let amount =
            amount.map(|it| Cell { text: it.0.clone(), sort: Sort::Number }).unwrap_or_default();
        let rest = [amount, text(currency.map_or("", Currency::as_str)), text(detail)];
        self.0.push(names.map(text).into_iter().chain(rest).collect());
    }
}
