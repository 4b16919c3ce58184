//! Whether each line counts. Where the reports cannot tell, it becomes a question.

use std::collections::BTreeMap;

use chrono::{NaiveTime, TimeDelta};
use events::charity::statement::Standing;
use events::charity::{Edge, Line, Period, Report, Terms};
use manifests::Digest;
use manifests::kinds::{Basis, by_store_key};
use rust_decimal::Decimal;
use serde::Serialize;

use super::Ledger;
use super::superseding::{Replacement, store_of};

#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub report: &'a Report,
    pub line: &'a Line,
    pub standing: Standing,
    /// The questions of whether the line is eligible and of how much of it is tax, where either is
    /// in doubt.
    pub questions: [Option<Asked>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Asked {
    pub doubt: Doubt,
    pub id: Digest,
    /// The percent that finance has decided on, if they have.
    pub percent: Option<Decimal>,
}

/// What a report leaves unclear about a line. A question's id is made from the serialised doubt, so
/// these names must not change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Doubt {
    Straddles(Period),
    PartlySuperseded(Period),
    LateRefund,
    Tax,
}

/// Where a period lies against an edge.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    Across,
    After,
}

impl Ledger {
    pub(crate) fn judged(&self) -> impl Iterator<Item = Judged<'_>> {
        let mut reports: Vec<_> = self.all_reports().collect();
        reports.sort_by_key(|report| (&report.contents.store, report.contents.covers));
        reports.into_iter().flat_map(move |report| {
            let later = self.replacements(report);
            let skus = by_store_key(&self.terms.skus).remove(store_of(report)).unwrap_or_default();
            let mut asked = BTreeMap::new();
            report.contents.lines.iter().map(move |line| {
                let verdict = verdict(&self.terms, &skus, line, &later);
                let lacks_tax = self.terms.basis == Basis::NetOfTax && line.tax.is_none();
                let doubts =
                    verdict.map_or([None; 2], |doubt| [doubt, lacks_tax.then_some(Doubt::Tax)]);
                let questions = doubts.map(|doubt| {
                    doubt
                        .map(|doubt| *asked.entry(doubt).or_insert_with(|| self.ask(report, doubt)))
                });
                let has = |percent| {
                    questions.iter().flatten().any(|question| question.percent == percent)
                };
                let standing = match verdict {
                    Err(reason) => reason,
                    Ok(_) if has(Some(Decimal::ZERO)) => Standing::DecidedAgainst,
                    Ok(_) if has(None) => Standing::Undecided,
                    Ok(_) => Standing::Counted,
                };
                Judged { report, line, standing, questions }
            })
        })
    }

    /// A decision was for the window as it then was, so a new window asks again.
    fn ask(&self, report: &Report, doubt: Doubt) -> Asked {
        let id = Digest::of_json(&(report.hash, doubt, self.terms.cuts()));
        Asked { doubt, id, percent: self.decision_on(&id).map(|decision| decision.entry.percent.0) }
    }
}

/// Why `line` is left out, or else any doubt about whether it counts.
fn verdict(
    terms: &Terms,
    skus: &[String],
    line: &Line,
    later: &[Replacement],
) -> Result<Option<Doubt>, Standing> {
    let days = Period { times: None, ..line.period };
    if later.iter().any(|report| report.takes_all_of(line)) {
        return Err(Standing::Superseded);
    }
    if !skus.contains(&line.sku) {
        return Err(Standing::OtherSku);
    }
    let doubt = eligibility(terms, line)?;
    let is_partly_replaced = later.iter().any(|report| report.takes_some_of(line));
    Ok(if is_partly_replaced { Some(Doubt::PartlySuperseded(days)) } else { doubt })
}

pub fn eligibility(terms: &Terms, line: &Line) -> Result<Option<Doubt>, Standing> {
    let straddles = Some(Doubt::Straddles(Period { times: None, ..line.period }));
    let own = is_inside(terms, line.period);
    let is_late = terms.end.is_some_and(|end| side(line.period, end) == Side::After);
    match (line.sold.map(|sold| is_inside(terms, sold)), own) {
        _ if !line.refund => own
            .map_or(Ok(straddles), |inside| inside.then_some(None).ok_or(Standing::OutsideWindow)),
        (Some(Some(false)), _) => Err(Standing::SoldOutsideWindow),
        (Some(None), Some(true)) | (_, None) => Ok(straddles),
        (_, Some(true)) => Ok(None),
        (_, Some(false)) if !is_late => Err(Standing::OutsideWindow),
        (sold, Some(false)) => {
            match terms.refunds_until.map(|deadline| side(line.period, deadline)) {
                None | Some(Side::After) => Err(Standing::RefundTooLate),
                Some(Side::Before) if sold == Some(Some(true)) => Ok(None),
                Some(_) => Ok(Some(Doubt::LateRefund)),
            }
        }
    }
}

/// Whether `period` is in the drive's window, or `None` if it is partly in it.
fn is_inside(terms: &Terms, period: Period) -> Option<bool> {
    match (side(period, terms.start), terms.end.map_or(Side::Before, |end| side(period, end))) {
        (Side::After, Side::Before) => Some(true),
        (Side::Before, _) | (_, Side::After) => Some(false),
        _ => None,
    }
}

/// A day with no time is taken for that day on the drive's own clock.
fn side(period: Period, edge: Edge) -> Side {
    let midnight = |day: chrono::NaiveDate| day.and_time(NaiveTime::MIN);
    let (is_before, is_after) = match period.times {
        Some([earliest, latest]) => (latest < edge.at, edge.at <= earliest),
        None => (
            edge.civil.0 - midnight(period.last) >= TimeDelta::days(1),
            edge.civil.0 <= midnight(period.first),
        ),
    };
    match (is_before, is_after) {
        (true, _) => Side::Before,
        (_, true) => Side::After,
        _ => Side::Across,
    }
}

impl Doubt {
    pub fn asked_of(self, report: &Report) -> String {
        let file = &report.filename;
        match self {
            Self::Straddles(days) => format!(
                "{file} has lines for {days} that are only partly in the drive's window. How much of them counts?"
            ),
            Self::PartlySuperseded(days) => format!(
                "{file} has lines for {days}, and a later report covers some of those days. How much of them still counts?"
            ),
            Self::LateRefund => format!(
                "{file} has refunds after the drive that it does not tie to a sale in it. How much of them counts against the drive?"
            ),
            Self::Tax => format!(
                "{file} does not itemise tax. How much of what players paid is left after tax?"
            ),
        }
    }
}
