//! A drive in a list, and the preview of a report before it is recorded.

use std::sync::Arc;

use api::{DriveSummary, ReportReading};
use events::charity::Report;
use events::event::RateRecorded;
use events::{Event, OnOverlap};

use crate::charity::{Ledger, Unrecordable};

impl Ledger {
    pub fn summary(&self, public: bool) -> DriveSummary {
        let statement = self.statement();
        DriveSummary {
            id: self.drive.id.clone(),
            terms: statement.terms.clone(),
            owed: statement.owed.clone(),
            remitted: statement.remitted.clone(),
            outstanding: statement.outstanding.clone(),
            complete: statement.complete,
            sign_off: self.sign_off,
            public,
            events: self.events,
        }
    }

    /// Fills in `reading` with what recording `report` would do.
    pub fn preview_recording(
        &self,
        report: &Arc<Report>,
        on_overlap: OnOverlap,
        reading: &mut ReportReading,
    ) -> Result<(), &'static str> {
        let overlapped = self.newly_overlapped(report);
        reading.overlaps = overlapped.iter().map(|earlier| self.report_view(earlier)).collect();
        let events = match self.recording(report, on_overlap) {
            Ok(events) => events,
            Err(Unrecordable::Overlaps(_)) => {
                let added = self.recording(report, OnOverlap::Add).ok();
                reading.owed_if_added =
                    added.map(|events| self.after(&events).statement().owed.clone());
                self.events_of(report, &overlapped)
            }
            Err(Unrecordable::Asks(question)) => {
                reading.question = Some(question);
                return Ok(());
            }
            Err(Unrecordable::Impossible(why)) => return Err(why),
        };
        if events.is_empty() {
            self.preview_duplicate(report, reading);
            return Ok(());
        }
        for event in &events {
            if let Event::RateRecorded(RateRecorded { rate, .. }) = event {
                reading.notes.push(format!("It takes over {}.", self.describe_rate(rate)));
            }
        }
        let after = self.after(&events);
        reading.report = Some(after.report_view(report));
        reading.statement = Some((*after.statement()).clone());
        Ok(())
    }

    /// Fills in the answer to a file that is already recorded, and stays as it is.
    pub fn preview_duplicate(&self, report: &Report, reading: &mut ReportReading) {
        reading.duplicate = true;
        let is_later = |later: &&Report| self.superseded.contains(&(report.hash, later.hash));
        reading.notes.extend(self.all_reports().filter(is_later).map(|later| {
            format!(
                "It stays superseded by {}. To go back to it, reverse that report, {}.",
                later.filename,
                later.hash.short()
            )
        }));
        reading.report = Some(self.report_view(report));
        reading.statement = Some((*self.statement()).clone());
    }
}
