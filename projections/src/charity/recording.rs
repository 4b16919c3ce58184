//! The events that record a report, or take an entry back. A preview folds the same events.

use std::sync::Arc;

use events::charity::{Hints, Recipe, Report, ReportFormat};
use events::event::{RateRecorded, ReportReadAgain, ReportRecorded, Reversed};
use events::{Answer, Event, OnOverlap, Question};
use manifests::kinds::{by_store_key, store_among};
use manifests::{Digest, listed};

use super::Ledger;

/// How many reports a message names.
const NAMED: usize = 5;

/// Why a report that was read cannot be recorded as it is.
#[derive(Debug, Clone, PartialEq)]
pub enum Unrecordable {
    /// The report overlaps the reports that are named here, and finance has not said what it does
    /// to them.
    Overlaps(String),
    Asks(Question),
    Impossible(&'static str),
}

impl Ledger {
    /// The recipe by which a file is read, for the drive's present terms.
    pub fn recipe(&self, mut hints: Hints) -> Recipe {
        let skus = by_store_key(&self.terms.skus);
        hints.store = hints.store.map(|store| store_among(&store, &skus).into());
        Recipe { skus, ..Recipe::of(&self.terms, hints) }
    }

    /// The events that record `report`. There are none if the ledger already holds this very
    /// reading.
    pub fn recording(
        &self,
        report: &Arc<Report>,
        on_overlap: OnOverlap,
    ) -> Result<Vec<Event>, Unrecordable> {
        if self.reports.get(&report.hash) == Some(report)
            && !self.disputes.contains_key(&report.hash)
        {
            return Ok(Vec::new());
        }
        let superseded = self.to_supersede(report, on_overlap)?;
        match self
            .standing_among(&superseded, report)
            .find_map(|earlier| self.ask_days(report, earlier))
        {
            Some(question) => Err(Unrecordable::Asks(question)),
            None => Ok(self.events_of(report, &superseded)),
        }
    }

    /// The events that reverse `entry`. The rates that a report inherited go with it, since nobody
    /// entered them.
    pub fn reversal(&self, entry: Digest, reason: &str) -> Vec<Event> {
        let inherited = self
            .rates
            .iter()
            .filter(|(_, rate)| rate.report == Some(entry) && rate.inherited.is_some());
        let entries = [entry].into_iter().chain(inherited.map(|(id, _)| *id));
        entries
            .map(|entry| {
                Reversed { drive: self.drive.clone(), entry, reason: reason.into() }.into()
            })
            .collect()
    }

    /// The reports that `report` overlaps, leaving out those that an earlier reading of its file
    /// already did. A file that is read again keeps its place among those.
    pub(crate) fn newly_overlapped<'a>(&'a self, report: &'a Report) -> Vec<&'a Report> {
        let before = self.reports.get(&report.hash).into_iter();
        let settled: Vec<_> = before
            .flat_map(|recorded| self.overlapped_by(recorded))
            .map(|other| other.hash)
            .collect();
        self.overlapped_by(report).filter(|other| !settled.contains(&other.hash)).collect()
    }

    /// Those of `reports` that still count on the days which they share with `report`.
    fn standing_among<'a>(
        &'a self,
        reports: &'a [&'a Report],
        report: &'a Report,
    ) -> impl Iterator<Item = &'a Report> {
        reports.iter().copied().filter(move |earlier| {
            self.stands_on(earlier, earlier.contents.covers.within(report.contents.covers), report)
        })
    }

    fn to_supersede<'a>(
        &'a self,
        report: &'a Report,
        on_overlap: OnOverlap,
    ) -> Result<Vec<&'a Report>, Unrecordable> {
        let overlapped = self.newly_overlapped(report);
        match on_overlap {
            OnOverlap::SupersedeOne(id) if overlapped.iter().all(|earlier| earlier.hash != id) => {
                Err(Unrecordable::Impossible(
                    "it covers none of the days of the report that it is to replace",
                ))
            }
            // The reports that `id` superseded are superseded too, so that they do not count again
            // if `id` is reversed.
            OnOverlap::SupersedeOne(id) => Ok(overlapped
                .into_iter()
                .filter(|earlier| {
                    earlier.hash == id || self.superseded.contains(&(earlier.hash, id))
                })
                .collect()),
            _ if overlapped.is_empty() => Ok(overlapped),
            OnOverlap::Refuse => {
                let named = overlapped.iter().take(NAMED).map(|earlier| with_days(earlier));
                Err(Unrecordable::Overlaps(listed(named, "and")))
            }
            OnOverlap::Add if report.contents.format == ReportFormat::ApplePayments => {
                Err(Unrecordable::Impossible(
                    "a month has one payment summary, so this can only supersede the other",
                ))
            }
            OnOverlap::Add => Ok(Vec::new()),
            OnOverlap::Supersede => match self.ask_which(report, &overlapped) {
                Some(question) => Err(Unrecordable::Asks(question)),
                None => Ok(overlapped),
            },
            OnOverlap::SupersedeAll => Ok(overlapped),
        }
    }

    /// Asks which report is replaced, if several add to each other. A new version of a month's
    /// corrections must not replace the month's own report.
    fn ask_which(&self, report: &Report, overlapped: &[&Report]) -> Option<Question> {
        let standing: Vec<_> = self.standing_among(overlapped, report).collect();
        let adds_up = |one: &&Report| standing.iter().any(|other| self.count_together(one, other));
        let each = standing
            .iter()
            .map(|earlier| Answer { value: earlier.hash.short(), label: with_days(earlier) });
        let all = Answer { value: "all".into(), label: "All of them".into() };
        standing.iter().any(adds_up).then(|| Question {
            parameter: "replaces".into(),
            message: "it covers the days of reports that add to each other. Which does it replace?"
                .into(),
            answers: each.chain([all]).collect(),
        })
    }

    fn ask_days(&self, report: &Report, earlier: &Report) -> Option<Question> {
        let left = self.left_behind(earlier, report)?;
        let [own, other] = [report, earlier].map(|report| report.contents.covers);
        let (parameter, edge, days) = match own.last < left.last && report.recipe.hints.to.is_none()
        {
            true => ("to", "last", [other.last, own.last]),
            false => ("from", "first", [other.first, own.first]),
        };
        let meanings = ["those lines no longer count", "those lines still count"];
        let answers = days.into_iter().zip(meanings).map(|(day, meaning)| Answer {
            value: day.to_string(),
            label: format!("{}: {meaning}", day.format("%-d %b %Y")),
        });
        Some(Question {
            parameter: parameter.into(),
            message: format!(
                "it covers {own}, and {} also has lines on other days. If it only corrects that \
                 report, add it instead. Otherwise, what is the {edge} day that it replaces?",
                with_days(earlier)
            ),
            answers: answers.collect(),
        })
    }

    pub(crate) fn events_of(&self, report: &Arc<Report>, superseded: &[&Report]) -> Vec<Event> {
        let overlapped = self.newly_overlapped(report);
        let sources = if superseded.is_empty() { &overlapped } else { superseded };
        let sources: Vec<_> = self.standing_among(sources, report).collect();
        let rates = self.rates_to_inherit(report, &sources).into_iter();
        let rates = rates.map(|rate| RateRecorded { drive: self.drive.clone(), rate }.into());

        let drive = self.drive.clone();
        let supersedes = superseded.iter().map(|earlier| earlier.hash).collect();
        let recorded: Event = match self.reports.contains_key(&report.hash) {
            true => ReportReadAgain { drive, report: report.clone(), supersedes }.into(),
            false => ReportRecorded { drive, report: report.clone(), supersedes }.into(),
        };
        [recorded].into_iter().chain(rates).collect()
    }
}

/// `march.csv (1 Mar to 31 Mar 2027)`.
pub fn with_days(report: &Report) -> String {
    format!("{} ({})", report.filename, report.contents.covers)
}
