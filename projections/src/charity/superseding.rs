//! How reports for the same days stand to each other: one replaces another, or both count.

use chrono::{Datelike, Months};
use events::charity::{Line, Period, Report, ReportFormat};
use manifests::Currency;
use manifests::kinds::store_key;

use super::Ledger;

/// A later report, with the days on which it replaces an earlier one.
pub struct Replacement<'a> {
    pub report: &'a Report,
    pub days: Period,
    earlier: &'a Report,
}

impl Replacement<'_> {
    pub fn takes_all_of(&self, line: &Line) -> bool {
        can_replace(self.report, line) && self.days.holds(self.days_of(line))
    }

    pub fn takes_some_of(&self, line: &Line) -> bool {
        can_replace(self.report, line) && self.days.meets(self.days_of(line))
    }

    /// A line's days as the later report counts them. In Google Play's estimate, the first day of a
    /// line is the day that its earnings report gives.
    fn days_of(&self, line: &Line) -> Period {
        match (self.earlier.contents.format, self.report.contents.format) {
            (ReportFormat::GoogleSales, ReportFormat::GoogleEarnings) => {
                Period::days(line.period.first, line.period.first)
            }
            _ => reported_on(line, self.earlier),
        }
    }
}

impl Ledger {
    /// The other reports that can hold some of the same sales, or the same payment.
    pub fn overlapped_by<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = &'a Report> {
        self.all_reports().filter(move |other| overlap(report, other))
    }

    /// The reports that finance said supersede `report`, and if it is an estimate, the store's
    /// final reports.
    pub(super) fn replacements<'a>(&'a self, report: &'a Report) -> Vec<Replacement<'a>> {
        let replacing = |later: &'a Report| {
            if self.superseded.contains(&(report.hash, later.hash)) {
                return Some(Replacement {
                    report: later,
                    days: later.contents.covers,
                    earlier: report,
                });
            }
            settlement(later, report)
        };
        self.all_reports().filter_map(replacing).collect()
    }

    /// The estimates that `report` supersedes without being asked, because it is the store's final
    /// report.
    pub(super) fn settled_by<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = &'a Report> {
        self.all_reports().filter(|estimate| settlement(report, estimate).is_some())
    }

    pub(super) fn is_superseded(&self, report: &Report) -> bool {
        !self.replacements(report).is_empty()
    }

    /// Whether later reports replace every line of `report`.
    pub(super) fn is_wholly_superseded(&self, report: &Report) -> bool {
        self.is_superseded(report) && self.standing_lines(report).next().is_none()
    }

    /// The lines of `report` that no later report replaces.
    pub(super) fn standing_lines<'a>(
        &'a self,
        report: &'a Report,
    ) -> impl Iterator<Item = &'a Line> {
        let replacements = self.replacements(report);
        let lines = report.contents.lines.iter();
        lines.filter(move |line| !replacements.iter().any(|later| later.takes_all_of(line)))
    }

    /// Whether `report` still counts on some of `days`: no report but `ignored` supersedes it on
    /// all of them.
    pub(super) fn stands_on(&self, report: &Report, days: Period, ignored: &Report) -> bool {
        !self.all_reports().any(|later| {
            later.hash != ignored.hash
                && self.superseded.contains(&(report.hash, later.hash))
                && later.contents.covers.holds(days)
        })
    }

    /// Whether the two overlap, and both count on the days that they share.
    pub(super) fn count_together(&self, one: &Report, other: &Report) -> bool {
        let shared = one.contents.covers.within(other.contents.covers);
        overlap(one, other)
            && self.stands_on(one, shared, one)
            && self.stands_on(other, shared, other)
    }

    /// The days of the lines of `earlier` that `later` may or may not be meant to replace. A file
    /// whose last rows were taken out looks just like one for fewer days, unless finance named them.
    pub(super) fn left_behind(&self, earlier: &Report, later: &Report) -> Option<Period> {
        let covers = later.contents.covers;
        let hints = &later.recipe.hints;
        let is_in_doubt = |line: &&Line| {
            let days = reported_on(line, earlier);
            can_replace(later, line)
                && (hints.from.is_none() && days.last < covers.first
                    || hints.to.is_none() && covers.last < days.first)
        };
        let days = self.standing_lines(earlier).filter(is_in_doubt).map(|line| line.period);
        days.reduce(Period::with).filter(|_| !follows_on(later, earlier))
    }
}

/// Whether `later` is the next of a series of exports, which share a day or so.
pub fn follows_on(later: &Report, earlier: &Report) -> bool {
    let [later, earlier] = [later, earlier].map(|report| report.contents.covers);
    earlier.first < later.first && earlier.last < later.last
}

pub fn is_estimate(report: &Report) -> bool {
    report.contents.format.settled_by().is_some()
}

/// Whether Apple's payment `summary` pays for the financial `report`. A summary is named for the
/// calendar month that holds most of the fiscal one.
pub fn is_paid_by(report: &Report, summary: &Report) -> bool {
    let Period { first, last, .. } = report.contents.covers;
    let middle = first + (last - first) / 2;
    (report.contents.format, summary.contents.format)
        == (ReportFormat::AppleFinancial, ReportFormat::ApplePayments)
        && are_of_one_source(report, summary)
        && summary.contents.covers.holds(Period::days(middle, middle))
}

/// The key of the report's store, however that was spelled.
pub fn store_of(report: &Report) -> &str {
    store_key(&report.contents.store)
}

fn overlap(one: &Report, other: &Report) -> bool {
    let [new, old] = [one, other].map(|report| &report.contents);
    let both_are = |format| new.format == format && old.format == format;
    let shares_a_region = || {
        !both_are(ReportFormat::AppleFinancial)
            || !old.countries.is_disjoint(&new.countries)
            || old
                .earned
                .keys()
                .any(|currency| !is_of_many_regions(currency) && new.earned.contains_key(currency))
    };
    one.hash != other.hash
        && old.covers.meets(new.covers)
        && (new.format == ReportFormat::ApplePayments)
            == (old.format == ReportFormat::ApplePayments)
        && !settles(one, other)
        && !settles(other, one)
        && are_of_one_source(one, other)
        && shares_a_region()
}

fn settles(later: &Report, estimate: &Report) -> bool {
    estimate.contents.format.settled_by() == Some(later.contents.format)
}

fn settlement<'a>(later: &'a Report, estimate: &'a Report) -> Option<Replacement<'a>> {
    let days = (settles(later, estimate) && are_of_one_source(estimate, later))
        .then(|| settled_days(later))?;
    let replacement = Replacement { report: later, days, earlier: estimate };
    let contents = &estimate.contents;
    let has_its_last_hours = || {
        contents.format == ReportFormat::GoogleSales
            && contents.lines.iter().any(|line| replacement.takes_all_of(line))
    };
    (days.meets(contents.covers) || has_its_last_hours()).then_some(replacement)
}

/// The days for which a final report replaces estimates. Google Play's earnings are for whole
/// months, whichever days have rows.
fn settled_days(report: &Report) -> Period {
    let covers = report.contents.covers;
    if report.contents.format != ReportFormat::GoogleEarnings {
        return covers;
    }
    let sales = report.contents.lines.iter().map(|line| line.period).reduce(Period::with);
    let months = sales.and_then(|sales| {
        let next = sales.last.with_day(1)?.checked_add_months(Months::new(1))?;
        Some(Period::days(sales.first.with_day(1)?, next.pred_opt()?))
    });
    months.map_or(covers, |months| months.with(covers))
}

/// A line's days, but no earlier than its report's. Apple settles some sales in a later month.
fn reported_on(line: &Line, report: &Report) -> Period {
    let Period { first, last, .. } = line.period;
    let first = if report.contents.format == ReportFormat::GoogleSales { last } else { first };
    let start = report.contents.covers.first;
    Period::days(first.max(start), last.max(start))
}

/// Whether `later` replaces a line on the days that it covers.
fn can_replace(later: &Report, line: &Line) -> bool {
    let later = &later.contents;
    later.format != ReportFormat::AppleFinancial
        || later.earned.contains_key(&line.currency)
            && (!is_of_many_regions(&line.currency) || later.countries.contains(&line.country))
}

/// Each of Apple's regions has a currency of its own, but several have dollars.
fn is_of_many_regions(currency: &Currency) -> bool {
    currency.as_str() == "USD"
}

fn are_of_one_source(one: &Report, other: &Report) -> bool {
    let regions = one.region.as_ref().zip(other.region.as_ref());
    // Reports that were read for two spellings as two stores stay apart, as they were signed off.
    let were_told_apart = one.contents.store != other.contents.store
        && one.recipe.skus.contains_key(&other.contents.store)
        && other.recipe.skus.contains_key(&one.contents.store);
    store_of(one) == store_of(other)
        && !were_told_apart
        && one.account == other.account
        && regions.is_none_or(|(one, other)| one == other)
}
