//! The statement as one table, with a row for each figure.

use std::fmt::Display;

use api::{Statement, Sum, Takings};
use events::charity::Period;
use imports::table::{Cell, Sort, Table};
use manifests::Currency;
use manifests::time::rfc3339;
use projections::charity::words;

const HEADER: [&str; 9] =
    ["Section", "Subject", "Figure", "Amount", "Currency", "Detail", "Date", "Until", "Person"];

/// `signer` is the name of whoever signed it off.
pub fn of(statement: &Statement, signer: Option<&str>) -> Table {
    let mut rows = Rows::default();
    drive(statement, signer, &mut rows);
    takings(statement, &mut rows);
    entries(statement, &mut rows);
    let header = HEADER.map(text).into();
    Table::of([header].into_iter().chain(rows.0.into_iter().map(Row::cells)))
}

fn drive(statement: &Statement, signer: Option<&str>, rows: &mut Rows) {
    let Statement { terms, currency, .. } = statement;
    let name = &terms.name;
    rows.add("drive", name, "promise").detail(words::promise(terms));
    let window = rows.add("drive", name, "window").detail(words::window(terms));
    window.date(rfc3339(terms.start.at)).until = date(terms.end.map(|end| rfc3339(end.at)));
    let state = rows.add("drive", name, "state");
    match statement.sign_off {
        Some(sign_off) => {
            let at = rfc3339(sign_off.at);
            state.detail(format!("signed off by {} at {at}", sign_off.by)).date(at);
            state.person = text(signer.unwrap_or("(erased)"));
        }
        None => state.detail = text(if statement.complete { "complete" } else { "incomplete" }),
    }
    rows.add("drive", name, "digest").detail(statement.digest);
    rows.add("drive", name, "units").number(statement.units);
    let Statement { pledged, raised, owed, remitted, outstanding, overpaid, .. } = statement;
    for (figure, sum) in [
        ("pledged", pledged),
        ("raised", raised),
        ("owed", owed),
        ("remitted", remitted),
        ("outstanding", outstanding),
        ("overpaid", overpaid),
    ] {
        rows.add("drive", name, figure).money(&sum.0, currency);
    }
    for due in &statement.beneficiaries {
        rows.add("beneficiary", &due.name, "percent").number(due.share);
        for (figure, sum) in
            [("owed", &due.owed), ("remitted", &due.remitted), ("outstanding", &due.outstanding)]
        {
            let row = rows.add("beneficiary", &due.name, figure);
            row.money(&sum.0, currency).detail(format!("{}%", due.share));
        }
    }
}

fn takings(statement: &Statement, rows: &mut Rows) {
    let stores = statement.by_store.iter().map(|(store, takings)| ("store", &**store, takings));
    for (section, subject, takings) in stores.chain([("total", "", &statement.total)]) {
        let Takings { units, gross, refunds, tax, fee, net, .. } = takings;
        rows.add(section, subject, "units").number(units);
        for (figure, sum) in
            [("gross", gross), ("refunds", refunds), ("tax", tax), ("fee", fee), ("net", net)]
        {
            rows.add(section, subject, figure).if_known(sum.as_ref(), &statement.currency);
        }
    }
    for (currency, takings) in &statement.by_currency {
        rows.add("currency", currency.as_str(), "net").money(&takings.net.0, currency);
    }
    for takings in &statement.by_period {
        let row = rows.add("period", "", "net");
        row.period(takings.period).if_known(takings.net.as_ref(), &statement.currency);
    }
}

fn entries(statement: &Statement, rows: &mut Rows) {
    for report in &statement.reports {
        let row = rows.add("report", &report.filename, "rows");
        row.number(report.rows).period(report.covers);
        let marks: String = report.marks().iter().map(|mark| format!("; {mark}")).collect();
        row.detail(format!("{}{marks}; SHA-256 {}", report.about(), report.id));
    }
    for rate in statement.rates.iter().map(|booked| &booked.entry) {
        let row = rows.add("rate", rate.from.as_str(), "rate");
        row.money(rate.rate, &rate.to).date(rate.date);
        let own = statement.reports.iter().find(|report| Some(report.id) == rate.report);
        let whose = own.map(|report| format!(", for {}", report.filename)).unwrap_or_default();
        row.detail(format!("{}, {}{whose}", rate.source, rate.date));
    }
    for paid in statement.remittances.iter().map(|booked| &booked.entry) {
        let row = rows.add("remittance", &paid.beneficiary, "amount");
        row.money(paid.amount.amount, &paid.amount.currency).date(paid.date);
        row.detail(format!("{}, {}", paid.reference, paid.date));
    }
    for question in &statement.questions {
        if let Some(decision) = question.decision.as_ref().map(|booked| &booked.entry) {
            let row = rows.add("decision", &question.message, "percent");
            row.number(decision.percent).detail(&decision.reason);
        }
    }
    for left_out in &statement.left_out {
        rows.add("left out", left_out.reason.label(), "rows").number(left_out.rows);
    }
    for message in
        statement.obstacles.iter().map(|obstacle| &obstacle.message).chain(&statement.warnings)
    {
        rows.add("open", "", "").detail(message);
    }
}

#[derive(Default)]
struct Rows(Vec<Row>);

#[derive(Default)]
struct Row {
    /// The section, the subject and the figure.
    about: [Cell; 3],
    amount: Cell,
    currency: Cell,
    detail: Cell,
    date: Cell,
    until: Cell,
    person: Cell,
}

impl Rows {
    fn add(&mut self, section: &str, subject: &str, figure: &str) -> &mut Row {
        self.0.push_mut(Row { about: [section, subject, figure].map(text), ..Row::default() })
    }
}

impl Row {
    fn number(&mut self, number: impl Display) -> &mut Self {
        self.amount = Cell { sort: Sort::Number, ..text(number) };
        self
    }

    fn money(&mut self, amount: impl Display, currency: &Currency) -> &mut Self {
        self.currency = text(currency);
        self.number(amount)
    }

    fn if_known(&mut self, sum: Option<&Sum>, currency: &Currency) -> &mut Self {
        match sum {
            Some(sum) => self.money(&sum.0, currency),
            None => self.money("", currency).detail("not known"),
        }
    }

    fn detail(&mut self, detail: impl Display) -> &mut Self {
        self.detail = text(detail);
        self
    }

    fn date(&mut self, day: impl Display) -> &mut Self {
        self.date = date(Some(day));
        self
    }

    fn period(&mut self, period: Period) -> &mut Self {
        self.until = date(Some(period.last));
        self.date(period.first)
    }

    fn cells(self) -> Vec<Cell> {
        let Self { about, amount, currency, detail, date, until, person } = self;
        about.into_iter().chain([amount, currency, detail, date, until, person]).collect()
    }
}

fn text(text: impl Display) -> Cell {
    text.to_string().into()
}

fn date(date: Option<impl Display>) -> Cell {
    date.map(|date| Cell { sort: Sort::Date, ..text(date) }).unwrap_or_default()
}
