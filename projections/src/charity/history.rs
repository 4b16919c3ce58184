//! A ledger's events in words. An event has only ids for reports and entries, so each is described
//! by the ledger as it was before the event, which knows their names.

use std::collections::BTreeSet;

use events::charity::{Rate, Remittance, Report};
use events::event::{ReportDisputed, ReportReadAgain, ReportRecorded, Reversed};
use manifests::{Digest, listed};

use super::recording::with_days;
use super::{Ledger, totals, words};

impl Ledger {
    pub fn describe_recorded(
        &self,
        ReportRecorded { report, supersedes, .. }: &ReportRecorded,
    ) -> String {
        let added = self.overlapped_by(report).filter(|earlier| {
            let shared = earlier.contents.covers.within(report.contents.covers);
            !supersedes.contains(&earlier.hash) && self.stands_on(earlier, shared, report)
        });
        let estimates = self.settled_by(report).map(|estimate| estimate.hash);
        format!(
            "recorded {} for {}, covering {}{}{}",
            report.filename,
            self.drive.id,
            report.contents.covers,
            self.clause("in place of", &supersedes.iter().copied().chain(estimates).collect()),
            self.clause("adding to", &added.map(|earlier| earlier.hash).collect())
        )
    }

    pub fn describe_read_again(&self, event: &ReportReadAgain) -> String {
        let sum = |report: &Report| words::totals(&totals(&report.contents));
        format!(
            "read {} again for {}: {}, where it had {}{}",
            with_days(&event.report),
            self.drive.id,
            sum(&event.report),
            self.reports.get(&event.report.hash).map(|before| sum(before)).unwrap_or_default(),
            self.clause("in place of", &event.supersedes)
        )
    }

    pub fn describe_disputed(
        &self,
        ReportDisputed { report, dispute, .. }: &ReportDisputed,
    ) -> String {
        let file = self.file_name(report);
        let drive = &self.drive.id;
        format!("asked for {file} of {drive} to be read again, since {}", words::dispute(dispute))
    }

    pub fn describe_reversed(&self, Reversed { entry, reason, .. }: &Reversed) -> String {
        let transfer = |Remittance { amount, beneficiary, reference, .. }: &Remittance| {
            format!("the remittance {reference} of {amount} to {beneficiary}")
        };
        let what =
            (self.reports.get(entry).map(|report| format!("the report {}", with_days(report))))
                .or_else(|| self.rates.get(entry).map(|rate| self.describe_rate(rate)))
                .or_else(|| self.remittances.get(entry).map(transfer))
                .or_else(|| {
                    let decision = self.decisions.get(entry)?;
                    Some(format!("the decision on {}% (“{}”)", decision.percent, decision.reason))
                });
        let entry = entry.short();
        let drive = &self.drive.id;
        format!("reversed {}, entry {entry} of {drive}: {reason}", what.unwrap_or_default())
    }

    pub fn describe_erased(&self, hash: &Digest) -> String {
        let name = self.files.get(hash).map_or("an upload that no entry names", String::as_str);
        format!("erased {name}, file {} of {}", hash.short(), self.drive.id)
    }

    /// `the rate 1 EUR = 1.1 USD for march.csv`.
    pub fn describe_rate(&self, Rate { from, to, rate, report, inherited, .. }: &Rate) -> String {
        let whose = match (inherited, report) {
            (Some(inherited), _) => format!(" from {}", self.file_name(&inherited.from)),
            (None, Some(report)) => format!(" for {}", self.file_name(report)),
            (None, None) => String::new(),
        };
        format!("the rate 1 {from} = {rate} {to}{whose}")
    }

    pub fn file_name(&self, hash: &Digest) -> String {
        self.files.get(hash).cloned().unwrap_or_else(|| format!("report {}", hash.short()))
    }

    fn clause(&self, relation: &str, reports: &BTreeSet<Digest>) -> String {
        let names = listed(reports.iter().map(|hash| self.file_name(hash)), "and");
        if reports.is_empty() { String::new() } else { format!(", {relation} {names}") }
    }
}
