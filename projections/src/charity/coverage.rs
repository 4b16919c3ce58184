//! Which of the drive's days the reports cover, and which they leave out.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDate, TimeDelta};
use events::charity::{Period, Report, ReportFormat, Skipped};
use manifests::kinds::{Basis, by_store_key};
use manifests::listed;

use super::Ledger;
use super::superseding::store_of;
use super::words::store_name;

impl Ledger {
    pub(crate) fn all_reports(&self) -> impl Iterator<Item = &Report> {
        self.reports.values().map(AsRef::as_ref)
    }

    /// The days that the drive's window touches, on the drive's own clock.
    pub(super) fn days(&self) -> Option<Period> {
        Some(Period::days(
            self.terms.start.civil.0.date(),
            (self.terms.end?.civil.0 - TimeDelta::seconds(1)).date(),
        ))
    }

    /// Whether `report` was read without the VAT that the drive now needs. Google Play's earnings
    /// are read for VAT only while the drive counts what players paid.
    fn lacks_vat(&self, report: &Report) -> bool {
        self.terms.basis == Basis::Gross
            && report.contents.format == ReportFormat::GoogleEarnings
            && report.recipe.basis.is_some_and(|basis| basis != Basis::Gross)
            && self.standing_lines(report).next().is_some()
    }

    /// What is missing before every store covers every day of the window.
    pub(super) fn gaps(&self) -> Vec<String> {
        let Some(window) = self.days() else { return vec!["The drive has no end.".into()] };
        let mut gaps = Vec::new();
        for (store, skus) in
            by_store_key(&self.terms.skus).iter().filter(|(_, skus)| !skus.is_empty())
        {
            let mut by_source: BTreeMap<_, Vec<&Report>> = BTreeMap::new();
            for report in self.all_reports().filter(|report| store_of(report) == store) {
                if report.contents.format != ReportFormat::ApplePayments {
                    by_source.entry((&report.account, &report.region)).or_default().push(report);
                }
                if self.lacks_vat(report) {
                    gaps.push(format!(
                        "{} was read before the drive counted what players paid; read it again.",
                        report.filename
                    ));
                }
                let read_for = by_store_key(&report.recipe.skus).remove(store).unwrap_or_default();
                if report.contents.skipped.contains_key(&Skipped::OtherSku)
                    && let Some(added) = skus.iter().find(|sku| !read_for.contains(sku))
                {
                    gaps.push(format!(
                        "{} was read before {added} joined the drive; read it again.",
                        report.filename
                    ));
                }
            }
            if by_source.is_empty() {
                gaps.push(format!("{} has no report for {window}.", store_name(store)));
            }
            for (account, region) in by_source.keys() {
                // A report that names no region is for all of them.
                let fitting = by_source
                    .iter()
                    .filter(|((own, its), _)| own == account && (its == region || its.is_none()));
                let missing = uncovered(
                    window,
                    fitting.flat_map(|(_, reports)| reports).map(|report| report.contents.covers),
                );
                let source: String = [account, region]
                    .into_iter()
                    .flat_map(|label| label.iter())
                    .map(|label| format!(" ({label})"))
                    .collect();
                gaps.extend((!missing.is_empty()).then(|| {
                    format!(
                        "{}{source} has no report for {}.",
                        store_name(store),
                        listed(missing, "or")
                    )
                }));
            }
        }
        gaps
    }
}

pub fn uncovered(window: Period, covered: impl Iterator<Item = Period>) -> Vec<Period> {
    let mut gaps = Vec::new();
    let mut next = window.first;
    let after = |day: NaiveDate| day.succ_opt().unwrap_or(day);
    for period in covered.filter(|period| period.meets(window)).collect::<BTreeSet<_>>() {
        gaps.extend(
            period
                .first
                .pred_opt()
                .filter(|last| next <= *last)
                .map(|last| Period::days(next, last)),
        );
        next = next.max(after(period.last));
    }
    gaps.extend((next <= window.last).then(|| Period::days(next, window.last)));
    gaps
}
