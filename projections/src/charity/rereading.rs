//! Compares what was recorded from a file with what it gives now. No old reader is kept, so the two
//! can differ though nobody did wrong.

use std::collections::BTreeMap;
use std::sync::Arc;

use events::charity::statement::Sum;
use events::charity::{Column, Contents, Line, Report, ReportFormat, Terms, Totals};
use events::event::ReportReadAgain;
use manifests::Digest;
use manifests::kinds::store_key;
use rust_decimal::Decimal;

use super::exact::{exact, in_full};
use super::judging::eligibility;
use super::superseding::store_of;
use super::{Ledger, decimal_places};

pub fn totals(contents: &Contents) -> Totals {
    let mut net = BTreeMap::<_, Decimal>::new();
    for line in &contents.lines {
        *net.entry(&line.currency).or_default() += line.net.0;
    }
    let units: i128 = contents.lines.iter().map(|line| i128::from(line.units)).sum();
    let net = net.into_iter().map(|(currency, sum)| {
        (currency.clone(), in_full(&exact(sum), decimal_places(currency)).0)
    });
    Totals { units: units.to_string(), net: net.collect() }
}

impl Ledger {
    /// Whether two readings of a file give this drive the same figures. How rows were counted, and
    /// times that put no line on another side of the window, do not matter.
    pub fn reads_alike(&self, one: &Contents, other: &Contents) -> bool {
        store_key(&one.store) == store_key(&other.store)
            && one.covers == other.covers
            && one.earned == other.earned
            && one.countries == other.countries
            && one.payments == other.payments
            && one.format == other.format
            && figures(&self.terms, one) == figures(&self.terms, other)
    }

    /// Whether a dispute of `report` would be new. What is signed off stays so, whatever a later
    /// version reads in its files.
    pub fn can_dispute(&self, report: &Digest) -> bool {
        self.sign_off.is_none()
            && self.reports.contains_key(report)
            && !self.disputes.contains_key(report)
    }

    /// If `report` has refunds that it does not tie to a sale, the position of the last report that
    /// was recorded after it and could hold those sales.
    pub fn later_source(&self, report: &Report) -> Option<u64> {
        let contents = &report.contents;
        let names_orders = match contents.format {
            ReportFormat::Mapped => contents.headings.contains_key(&Column::Order),
            ReportFormat::GoogleEarnings
            | ReportFormat::GoogleSales
            | ReportFormat::StripeBalance => true,
            ReportFormat::AppleFinancial
            | ReportFormat::AppleSales
            | ReportFormat::ApplePayments
            | ReportFormat::Steam => false,
        };
        let may_have_untied = || {
            let mut lines = self.standing_lines(report);
            report.recipe.hints.sku.is_some()
                || lines.any(|line| line.refund && line.sold.is_none())
        };
        let sources = self.all_reports().filter(|other| {
            store_of(other) == store_of(report)
                && other.contents.covers.first <= contents.covers.last
        });
        let last = sources.filter_map(|other| self.recorded_at.get(&other.hash)).max()?;
        (names_orders && Some(last) > self.recorded_at.get(&report.hash) && may_have_untied())
            .then_some(*last)
    }

    /// What would be owed with these readings in place of the recorded ones.
    pub fn owed_with(&self, readings: impl IntoIterator<Item = Report>) -> Sum {
        let read_again = |report| {
            let drive = self.drive.clone();
            let report = Arc::new(report);
            ReportReadAgain { drive, report, supersedes: [].into() }.into()
        };
        let events: Vec<_> = readings.into_iter().map(read_again).collect();
        self.after(&events).statement().owed.clone()
    }
}

/// The lines' amounts, summed by everything that decides whether they count and how they are
/// converted.
fn figures(terms: &Terms, contents: &Contents) -> BTreeMap<impl Ord + use<>, [Option<Decimal>; 4]> {
    let mut sums = BTreeMap::<_, Line>::new();
    for line in &contents.lines {
        let days = (line.period.first, line.period.last);
        let product = (line.sku.clone(), line.country.clone());
        let money = (line.currency.clone(), line.paid_in.clone(), line.gross.is_some());
        sums.entry((days, product, money, line.refund, eligibility(terms, line)))
            .and_modify(|sum| sum.absorb(line))
            .or_insert_with(|| line.clone());
    }
    let amounts = |sum: Line| {
        [
            Some(sum.units.into()),
            sum.gross.map(|gross| gross.0),
            sum.tax.map(|tax| tax.0),
            Some(sum.net.0),
        ]
    };
    sums.into_iter().map(|(key, sum)| (key, amounts(sum))).collect()
}
