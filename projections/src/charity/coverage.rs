//! Which days the reports speak for, and which of them speaks for a line.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDate, TimeDelta};
use events::charity::{Line, Period, Report, ReportFormat, Skipped};
use manifests::{Currency, listed};

use super::Ledger;
use super::words::store_name;

impl Ledger {
    /// The other reports of the same store, account, type and region that share a day with it.
    pub fn overlapped_by<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = &'a Report> {
        let new = &report.contents;
        self.all_reports().filter(move |earlier| {
            let old = &earlier.contents;
            let shares_a_region = new.format != ReportFormat::AppleFinancial
                || !old.countries.is_disjoint(&new.countries)
                || old
                    .earned
                    .keys()
                    .any(|it| !is_of_many_regions(it) && new.earned.contains_key(it));
            earlier.hash != report.hash
                && old.format == new.format
                && are_of_one_source(earlier, report)
                && old.covers.meets(new.covers)
                && shares_a_region
        })
    }

    pub(super) fn all_reports(&self) -> impl Iterator<Item = &Report> {
        self.reports.values().map(AsRef::as_ref)
    }

    /// Those that were said to supersede it, and for Apple's estimate, the financial reports.
    pub(super) fn superseding<'a>(
        &'a self,
        report: &'a Report,
    ) -> impl Iterator<Item = &'a Report> {
        self.all_reports().filter(move |later| {
            let settles = (report.contents.format, later.contents.format)
                == (ReportFormat::AppleSales, ReportFormat::AppleFinancial)
                && are_of_one_source(report, later)
                && report.contents.covers.meets(later.contents.covers);
            settles || self.superseded.contains(&(report.hash, later.hash))
        })
    }

    /// Those that the window touches, on the drive's own clock.
    pub(super) fn days(&self) -> Option<Period> {
        Some(Period::days(
            self.terms.start.civil.0.date(),
            (self.terms.end?.civil.0 - TimeDelta::seconds(1)).date(),
        ))
    }

    /// What is missing before every store covers every day of the window.
    pub(super) fn gaps(&self) -> Vec<String> {
        let Some(window) = self.days() else { return vec!["The drive has no end.".into()] };
        let mut gaps = Vec::new();
        for (store, skus) in self.terms.skus.iter().filter(|(_, skus)| !skus.is_empty()) {
            let mut by_source: BTreeMap<_, Vec<&Report>> = BTreeMap::new();
            for report in self.all_reports().filter(|it| it.contents.store == *store) {
                if report.contents.format != ReportFormat::ApplePayments {
                    by_source.entry((&report.account, &report.region)).or_default().push(report);
                }
                let read_for = report.recipe.skus.get(store).map_or(&[][..], Vec::as_slice);
                if report.contents.skipped.contains_key(&Skipped::OtherSku)
                    && let Some(added) = skus.iter().find(|it| !read_for.contains(it))
                {
                    gaps.push(format!(
                        "{} was read before {added} joined the drive; import it again to supersede it.",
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
                let missing =
                    uncovered(window, fitting.flat_map(|it| it.1).map(|it| it.contents.covers));
                let source: String = [account, region]
                    .into_iter()
                    .flat_map(|it| it.iter())
                    .map(|it| format!(" ({it})"))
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

/// Whether `later` replaces a line on the days that it covers.
pub fn speaks_for(later: &Report, line: &Line) -> bool {
    let later = &later.contents;
    later.format != ReportFormat::AppleFinancial
        || later.earned.contains_key(&line.currency)
            && (!is_of_many_regions(&line.currency) || later.countries.contains(&line.country))
}

/// A summary is named for the calendar month that holds most of the fiscal one.
pub fn is_paid_by(report: &Report, summary: &Report) -> bool {
    let Period { first, last, .. } = report.contents.covers;
    let middle = first + (last - first) / 2;
    (report.contents.format, summary.contents.format)
        == (ReportFormat::AppleFinancial, ReportFormat::ApplePayments)
        && are_of_one_source(report, summary)
        && summary.contents.covers.holds(Period::days(middle, middle))
}

/// Each of Apple's regions has a currency of its own, but several have dollars.
fn is_of_many_regions(currency: &Currency) -> bool {
    currency.as_str() == "USD"
}

fn are_of_one_source(one: &Report, other: &Report) -> bool {
    let regions = one.region.as_ref().zip(other.region.as_ref());
    one.contents.store == other.contents.store
        && one.account == other.account
        && regions.is_none_or(|(one, other)| one == other)
}

pub fn uncovered(window: Period, covered: impl Iterator<Item = Period>) -> Vec<Period> {
    let (mut gaps, mut next) = (Vec::new(), window.first);
    let after = |day: NaiveDate| day.succ_opt().unwrap_or(day);
    for period in covered.filter(|it| it.meets(window)).collect::<BTreeSet<_>>() {
        gaps.extend(
            period.first.pred_opt().filter(|it| next <= *it).map(|it| Period::days(next, it)),
        );
        next = next.max(after(period.last));
    }
    gaps.extend((next <= window.last).then(|| Period::days(next, window.last)));
    gaps
}
