//! A statement's parts in words, the same in the console, on the printed page and on the command line.

use std::fmt;

use manifests::{Digest, listed};

use super::{LedgerQuestion, ReportView, Standing, Statement, Sum, Takings};
use crate::charity::Rate;

/// `−1,234.50`.
impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sign, digits) = self.0.strip_prefix('-').map_or(("", &*self.0), |rest| ("−", rest));
        let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        let groups: Vec<_> =
            whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        f.pad(&format!("{sign}{}{fraction}", groups.join(",")))
    }
}

impl Sum {
    pub fn of(number: impl fmt::Display) -> Self {
        Self(number.to_string())
    }

    pub fn is_zero(&self) -> bool {
        !self.0.contains(|digit| ('1'..='9').contains(&digit))
    }
}

impl Standing {
    /// The standings by which the console filters lines.
    pub const OF_LINES: [Self; 7] = [
        Self::Counted,
        Self::Undecided,
        Self::DecidedAgainst,
        Self::OutsideWindow,
        Self::SoldOutsideWindow,
        Self::RefundTooLate,
        Self::Superseded,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Counted => "Counted",
            Self::Undecided => "Awaiting a decision",
            Self::DecidedAgainst => "Decided not to count",
            Self::OutsideWindow => "Outside the window",
            Self::SoldOutsideWindow => "Refund of a sale outside the window",
            Self::RefundTooLate => "Refunded too late to count",
            Self::Superseded => "Superseded by a later report",
            Self::OtherSku => "Not one of the drive's SKUs",
            Self::KeyActivation => "Key activation",
            Self::NotASale => "Not a sale",
        }
    }
}

impl Takings {
    pub const HEADINGS: [&str; 6] = ["Units", "Gross", "Refunds", "Tax", "Store fee", "Net"];

    /// The cells that go under `HEADINGS`, each with how many columns it spans.
    pub fn cells(&self) -> Vec<(String, usize)> {
        let cell = |sum: &Option<Sum>| (sum.as_ref().map_or("—".into(), Sum::to_string), 1);
        let deductions = match (&self.tax, &self.deductions) {
            (None, Some(both)) => vec![(format!("{both} together"), 2)],
            _ => vec![cell(&self.tax), cell(&self.fee)],
        };
        let before = [&Some(Sum::of(self.units)), &self.gross, &self.refunds].map(cell);
        before.into_iter().chain(deductions).chain([cell(&self.net)]).collect()
    }
}

impl ReportView {
    /// `Steam sales (EU account), 1 Feb to 7 Feb 2027`.
    pub fn about(&self) -> String {
        let source: String =
            self.account.iter().chain(&self.region).map(|label| format!(" ({label})")).collect();
        let share = self
            .store_share
            .map(|share| format!(", less {share}% for the store"))
            .unwrap_or_default();
        format!("{}{source}, {}{share}", self.format.label(), self.covers)
    }

    /// Labels for how this report stands among the others.
    pub fn marks(&self) -> Vec<&'static str> {
        let marks = [
            (self.estimate, "estimate"),
            (!self.superseded_by.is_empty() && !self.partly_superseded, "superseded"),
            (self.partly_superseded, "partly superseded"),
            (self.erased, "file erased"),
        ];
        marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect()
    }

    /// The report's net receipts, or for a payment summary, what was paid.
    pub fn amounts(&self) -> String {
        let net = self
            .by_currency
            .iter()
            .map(|(currency, takings)| format!("{} {currency}", takings.net));
        let paid = self.payments.iter().map(|(currency, payment)| {
            format!(
                "{} {} for {} {currency}",
                Sum::of(payment.paid),
                payment.paid_in,
                Sum::of(payment.earned)
            )
        });
        Some(listed(net.chain(paid), "and"))
            .filter(|amounts| !amounts.is_empty())
            .unwrap_or("No sales".into())
    }
}

impl Statement {
    /// `Superseded by april.csv.`, or nothing for a report that overlaps none.
    pub fn relations(&self, report: &ReportView) -> String {
        let superseded = match report.partly_superseded {
            true => "It still counts, but for what is replaced by",
            false => "Superseded by",
        };
        let told = [(superseded, &report.superseded_by), ("It adds up with", &report.counts_with)];
        let sentences = told.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(how, ids)| {
            format!("{how} {}.", listed(ids.iter().map(|id| self.filename(*id)), "and"))
        });
        sentences.collect::<Vec<_>>().join(" ")
    }

    /// `for april.csv, taken over from march.csv`, unless the rate is for any report.
    pub fn scope(&self, rate: &Rate) -> Option<String> {
        let inherited = rate.inherited.map(|inherited| {
            let days = inherited.days.map(|days| format!(" on {days}")).unwrap_or_default();
            format!("{days}, taken over from {}", self.filename(inherited.from))
        });
        Some(format!("for {}{}", self.filename(rate.report?), inherited.unwrap_or_default()))
    }

    fn filename(&self, id: Digest) -> &str {
        let report = self.reports.iter().find(|report| report.id == id);
        report.map_or("a reversed report", |report| &report.filename)
    }
}

impl LedgerQuestion {
    pub fn at_stake(&self) -> String {
        let net = self.net.iter().map(|(currency, net)| format!("{net} {currency}"));
        if self.only_zero || self.only_all || self.read_again {
            return String::new();
        }
        format!("Units: {}. Net: {}.", Sum::of(self.units), listed(net, "and"))
    }
}
