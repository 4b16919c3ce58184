//! Questions that an open drive must answer before it is signed off, and that alter no figure.
//!
//! They are no part of a statement's digest, and an audit does not ask them of a sign-off. So one
//! can be added here without disturbing what is already signed.

use std::collections::{BTreeMap, BTreeSet};

use events::charity::statement::LedgerQuestion;
use events::charity::{Dispute, Line, Report, ReportFormat, Skipped};
use manifests::kinds::by_store_key;
use manifests::{Currency, Digest};
use serde::Serialize;

use super::recording::with_days;
use super::superseding::store_of;
use super::words::{self, store_name};
use super::{Ledger, totals};

pub struct Check {
    /// What was found. A statement that is signed off without an answer warns of this.
    pub finding: String,
    pub question: LedgerQuestion,
}

/// The one way in which finance can settle a check.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    /// Answer 0, to say that nothing is missing.
    Zero,
    /// Answer 100, to say that the ledger is right as it is.
    All,
    ReadAgain,
}

impl Ledger {
    pub(super) fn checks(&self) -> Vec<Check> {
        let standing: Vec<_> =
            self.all_reports().filter(|report| !self.is_wholly_superseded(report)).collect();
        let of_each = standing.iter().flat_map(|report| {
            let own = [self.disputed(report), self.unmatched(report), self.partly_replaced(report)];
            own.into_iter().flatten().chain(self.rates_lost(report))
        });
        of_each.chain(self.unsold(&standing)).chain(self.rates_orphaned(&standing)).collect()
    }

    fn disputed(&self, report: &Report) -> Option<Check> {
        let dispute = self.disputes.get(&report.hash)?;
        let finding = format!(
            "{} was recorded with {}, and {}.",
            report.filename,
            words::totals(&totals(&report.contents)),
            words::dispute(dispute)
        );
        let (advice, remedy) = match dispute {
            _ if self.erased.contains(&report.hash) => (
                "Its file is erased. Import it again to supersede itself, or answer 100 to keep the recorded lines.",
                Remedy::All,
            ),
            Dispute::Refused => (
                "Read it again to see why. Then supersede it with a file that can be read, or answer 100 to keep the recorded lines.",
                Remedy::All,
            ),
            Dispute::Differs(_) if self.later_source(report).is_some() => (
                "A report that came in after it may have the sales of its refunds. Read it again.",
                Remedy::ReadAgain,
            ),
            Dispute::Differs(_) | Dispute::Asks => ("Read it again.", Remedy::ReadAgain),
        };
        Some(self.check(&("disputed", report.hash, dispute), report, finding, advice, remedy))
    }

    fn unmatched(&self, report: &Report) -> Option<Check> {
        (report.contents.lines.is_empty() && has_other_skus(report)).then(|| {
            let finding =
                format!("{} has sales, and none is of the drive's SKUs.", report.filename);
            let advice = "If the store spells one otherwise, add that spelling to the drive and read the report again. If none of them is the drive's, answer 0.";
            self.check(&("unmatched", report.hash), report, finding, advice, Remedy::Zero)
        })
    }

    fn unsold(&self, standing: &[&Report]) -> Vec<Check> {
        let mut checks = Vec::new();
        for (store, skus) in by_store_key(&self.terms.skus) {
            let reports = standing.iter().copied().filter(|report| {
                store_of(report) == store && report.contents.format != ReportFormat::ApplePayments
            });
            let Some(latest) = reports.clone().max_by_key(|report| report.contents.covers) else {
                continue;
            };
            let lines = reports.clone().flat_map(|report| self.standing_lines(report));
            let sold: BTreeSet<_> = lines.map(|line| &line.sku).collect();
            // The question's id depends on these reports, so a new report asks again: it may hold
            // the SKU under another spelling.
            let seen: Vec<_> =
                reports.filter(|report| has_other_skus(report)).map(|report| report.hash).collect();
            for sku in skus.iter().collect::<BTreeSet<_>>().difference(&sold) {
                let finding = format!("No report of {} has the SKU {sku}.", store_name(&store));
                let advice = "If the store spells it otherwise, add that spelling to the drive and read the reports again. If nothing was sold under this one, answer 0.";
                let about = ("unsold", &store, sku, &seen);
                checks.push(self.check(&about, latest, finding, advice, Remedy::Zero));
            }
        }
        checks
    }

    /// Finds a report that is superseded while its lines on other days still count. Recording a
    /// report now asks about those days first, so only an older ledger has such a report.
    fn partly_replaced(&self, report: &Report) -> Option<Check> {
        let said = |later: &&Report| self.superseded.contains(&(report.hash, later.hash));
        let left: Option<Vec<_>> = (self.all_reports().filter(said))
            .map(|later| Some((later, self.left_behind(report, later)?)))
            .collect();
        let (later, _) = left?.pop()?;
        let finding = format!(
            "{} is superseded by {}, and its lines on the other days still count.",
            with_days(report),
            with_days(later)
        );
        let advice = "Reverse it if none of it should count, or answer 100 to keep them.";
        Some(self.check(
            &("halfReplaced", report.hash, later.hash),
            report,
            finding,
            advice,
            Remedy::All,
        ))
    }

    /// Finds the rates of the reports that `report` supersedes, which it needs and has not taken
    /// over.
    fn rates_lost(&self, report: &Report) -> Vec<Check> {
        let mut lost = BTreeMap::new();
        for earlier in self.all_reports() {
            if self.superseded.contains(&(earlier.hash, report.hash)) {
                lost.extend(
                    self.own_rates(earlier).into_iter().map(|rate| (self.foreign(rate), rate)),
                );
            }
        }
        lost.retain(|currency, rate| {
            let days = rate.inherited.and_then(|inherited| inherited.days);
            self.lacks_own_rate(report, currency)
                && days.is_none_or(|days| days.meets(report.contents.covers))
        });
        let checks = lost.into_iter().map(|(currency, rate)| {
            let finding =
                format!("{} does not take over {}.", report.filename, self.describe_rate(rate));
            let advice = "Record a rate for it, or answer 100 to convert it as any other report.";
            self.check(&("rateLost", report.hash, currency), report, finding, advice, Remedy::All)
        });
        checks.collect()
    }

    /// Finds the rates whose report was reversed. Another report that is imported in its place does
    /// not take them over.
    fn rates_orphaned(&self, standing: &[&Report]) -> Vec<Check> {
        let checks = self.rates.iter().filter_map(|(id, rate)| {
            rate.report.filter(|report| !self.reports.contains_key(report))?;
            let lacking = standing.iter().filter(|report| self.lacks_own_rate(report, self.foreign(rate)));
            let latest = lacking.max_by_key(|report| report.contents.covers)?;
            let finding = format!(
                "No line is converted by {}, since that report is reversed.",
                self.describe_rate(rate)
            );
            let advice = "Record it for the report that takes its place, and reverse this one. If none needs it, answer 100.";
            Some(self.check(&("rateOrphaned", id), latest, finding, advice, Remedy::All))
        });
        checks.collect()
    }

    /// Whether `report` has amounts in `currency`, and no rate of its own for them.
    fn lacks_own_rate(&self, report: &Report, currency: &Currency) -> bool {
        let contents = &report.contents;
        let is_in_it =
            |line: &Line| line.currency == *currency || line.paid_in.as_ref() == Some(currency);
        let is_used = contents.lines.iter().any(is_in_it)
            || contents.payments.values().any(|payment| payment.paid_in == *currency);
        is_used && self.own_rates(report).into_iter().all(|rate| self.foreign(rate) != currency)
    }

    /// The question's id is made from `about`, so its spelling is part of the format.
    fn check(
        &self,
        about: &impl Serialize,
        report: &Report,
        finding: String,
        advice: &str,
        remedy: Remedy,
    ) -> Check {
        let id = Digest::of_json(about);
        let question = LedgerQuestion {
            id,
            report: report.hash,
            message: format!("{finding} {advice}"),
            units: 0,
            net: BTreeMap::new(),
            only_zero: remedy == Remedy::Zero,
            only_all: remedy == Remedy::All,
            read_again: remedy == Remedy::ReadAgain,
            decision: self.decision_on(&id),
        };
        Check { finding, question }
    }
}

fn has_other_skus(report: &Report) -> bool {
    report.contents.skipped.contains_key(&Skipped::OtherSku)
}
