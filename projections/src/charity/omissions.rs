//! Signs that the reports are not the whole story, though they cover every day.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use events::charity::statement::{LedgerQuestion, Sum};
use events::charity::{Column, Period, Report, ReportFormat};
use manifests::kinds::Basis;
use manifests::{Currency, Digest, listed};
use rust_decimal::Decimal;

use super::Ledger;
use super::coverage::uncovered;
use super::superseding::{is_paid_by, store_of};
use super::words::store_name;

impl Ledger {
    /// Apple has a file for each region, and sends none for a region with no sales. So where one
    /// seems to be missing, finance must record it or vouch that it holds nothing of the drive's.
    pub(super) fn missing_regions(&self) -> Vec<LedgerQuestion> {
        let mut questions = Vec::new();
        let mut ask =
            |report: &Report, currency: &Currency, doubt: serde_json::Value, what: String, net| {
                let id = Digest::of_json(&(report.hash, currency, doubt));
                questions.push(LedgerQuestion {
                    id,
                    report: report.hash,
                    message: format!(
                        "{what} Import what is missing, or answer 0 if none of it is the drive's."
                    ),
                    units: 0,
                    net,
                    only_zero: true,
                    only_all: false,
                    read_again: false,
                    decision: self.decision_on(&id),
                });
            };
        for summary in self.current() {
            for (currency, payment) in &summary.contents.payments {
                let paid_for = self.current().filter(|report| is_paid_by(report, summary));
                let reported: Decimal = paid_for
                    .filter_map(|report| Some(report.contents.earned.get(currency)?.0))
                    .sum();
                let short = (payment.earned.0 - reported).normalize();
                if short > Decimal::ZERO {
                    let what = format!(
                        "{} pays for {} {currency}, and the financial reports hold {}.",
                        summary.filename,
                        payment.earned,
                        reported.normalize()
                    );
                    ask(
                        summary,
                        currency,
                        short.to_string().into(),
                        what,
                        [(currency.clone(), Sum::of(short))].into(),
                    );
                }
            }
        }
        let of_apple =
            |format| self.all_reports().filter(move |report| report.contents.format == format);
        let financial = || of_apple(ReportFormat::AppleFinancial);
        let Some(window) = self.days().filter(|days| {
            uncovered(*days, financial().map(|report| report.contents.covers)).is_empty()
        }) else {
            return questions;
        };
        let selling: BTreeMap<_, _> = financial()
            .flat_map(|report| {
                report.contents.lines.iter().map(move |line| (&line.currency, report))
            })
            .collect();
        for (currency, report) in selling {
            let is_settled = |report: &&Report| {
                report.contents.earned.contains_key(currency)
                    || of_apple(ReportFormat::ApplePayments)
                        .any(|summary| is_paid_by(report, summary))
            };
            let missing = uncovered(
                window,
                financial().filter(is_settled).map(|report| report.contents.covers),
            );
            if !missing.is_empty() {
                let what = format!(
                    "Apple has sales in {currency}, and no report in {currency} for {}.",
                    listed(&missing, "or")
                );
                ask(report, currency, serde_json::json!(missing), what, BTreeMap::new());
            }
        }
        questions
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = BTreeSet::new();
        for report @ Report { filename, contents, .. } in self.current() {
            let of_its_store =
                || self.all_reports().filter(|other| store_of(other) == store_of(report));
            let store = store_name(&contents.store);
            let format = contents.format;
            let twin = self.current().find(|other| {
                other.hash < report.hash
                    && other.contents.lines == contents.lines
                    && !contents.lines.is_empty()
            });
            if format == ReportFormat::AppleFinancial && !contents.checked {
                warnings.insert(format!("{filename} has no Total_Amount, so it may be cut short."));
            }
            if format == ReportFormat::Mapped
                && self.terms.basis == Basis::PerUnit
                && !contents.headings.contains_key(&Column::Units)
            {
                warnings.insert(format!(
                    "{filename} has no column of units, so each of its rows counts as one."
                ));
            }
            if let Some(twin) = twin {
                warnings.insert(format!(
                    "{filename} has the same lines as {}, and both count.",
                    twin.filename
                ));
            }
            let Some(days) = self.days_at(format) else { continue };
            let mut missing = uncovered(days, of_its_store().map(|other| other.contents.covers));
            missing.retain(|gap| self.days().is_some_and(|own| !own.meets(*gap)));
            if !missing.is_empty() {
                let days = listed(missing, "and");
                warnings.insert(format!(
                    "By {store}'s own clock the drive also runs on {days}, for which it has no report."
                ));
            }
        }
        for (id, recorded) in &self.postdated {
            warnings.extend(self.remittances.get(id).map(|remittance| {
                let [recorded, sent] = [*recorded, remittance.date].map(|day| day.format("%-d %b %Y"));
                format!(
                    "The remittance {} is dated {sent}, and was recorded before then, on {recorded}.",
                    remittance.reference
                )
            }));
        }
        warnings.into_iter().collect()
    }

    fn current(&self) -> impl Iterator<Item = &Report> {
        self.all_reports().filter(|report| !self.is_superseded(report))
    }

    /// The days that the drive's window is sure to touch on the store's clock, if the store's zone
    /// is known.
    fn days_at(&self, format: ReportFormat) -> Option<Period> {
        let (least, most) = match format {
            ReportFormat::StripeBalance | ReportFormat::GoogleSales => (0, 0),
            ReportFormat::GoogleEarnings | ReportFormat::Steam => (7, 8),
            _ => return None,
        };
        let first = self.terms.start.at - TimeDelta::hours(least);
        let end = self.terms.end?.at - TimeDelta::hours(most);
        Some(Period::days(first.date_naive(), (end - TimeDelta::seconds(1)).date_naive()))
    }
}
