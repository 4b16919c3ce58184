//! A drive's ledger, its fold, and the rules of a sign-off.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use chrono::{NaiveDate, TimeDelta};
use events::charity::statement::{Booked, DriveSignOff, Statement};
use events::charity::{Decision, Dispute, Rate, Remittance, Report, Terms, entry_id};
use events::event::{Remitted, ReportReadAgain, ReportRecorded, TermsSet};
use events::{Actor, DriveId, Entry, Event, StreamId};
use events::{access_events, change_events, content_events, log_events, setup_events};
use manifests::Digest;
use manifests::time::Instant;
use serde::{Deserialize, Serialize};

/// One drive's entries that have not been reversed, each by its id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub drive: DriveId,
    pub stream: StreamId,
    pub events: u64,
    pub terms: Arc<Terms>,
    pub reports: BTreeMap<Digest, Arc<Report>>,
    pub rates: BTreeMap<Digest, Rate>,
    pub remittances: BTreeMap<Digest, Remittance>,
    pub decisions: BTreeMap<Digest, Decision>,
    pub sign_off: Option<DriveSignOff>,
    /// For each report, even a reversed one, the position of the last event that recorded it.
    pub recorded_at: BTreeMap<Digest, u64>,
    /// Pairs of an earlier report and a later report that replaces some of its days.
    pub(crate) superseded: BTreeSet<(Digest, Digest)>,
    /// The reports whose files this version of Almanac reads differently from what was recorded.
    pub disputes: BTreeMap<Digest, Dispute>,
    /// The name of each report's file and of each receipt, including those of reversed entries.
    pub(super) files: BTreeMap<Digest, String>,
    pub(super) erased: BTreeSet<Digest>,
    /// The remittances that were recorded before their own date, each with the day of its
    /// recording.
    pub(super) postdated: BTreeMap<Digest, NaiveDate>,
    /// Everyone who has made an entry, even one that was reversed. None of them may sign off.
    recorders: Vec<Actor>,
    #[serde(skip)]
    statement: CachedStatement,
}

/// Why someone cannot sign a statement off.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("whoever made an entry in a drive's ledger cannot sign it off")]
    OwnEntries,
    #[error("the statement has the digest {}, not {}; read it again", current.short(), seen.short())]
    Stale { seen: Digest, current: Digest },
    #[error("the statement cannot be signed off yet. {0}")]
    Unfinished(String),
}

/// The statement, once it has been asked for. It follows from the rest, so it is no part of equality.
#[derive(Debug, Clone, Default)]
struct CachedStatement(OnceLock<Arc<Statement>>);

impl PartialEq for CachedStatement {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Ledger {
    pub fn opened(TermsSet { drive, terms }: &TermsSet, stream: StreamId) -> Self {
        Self {
            drive: drive.clone(),
            stream,
            events: 1,
            terms: terms.clone(),
            reports: BTreeMap::new(),
            rates: BTreeMap::new(),
            remittances: BTreeMap::new(),
            decisions: BTreeMap::new(),
            sign_off: None,
            recorded_at: BTreeMap::new(),
            superseded: BTreeSet::new(),
            disputes: BTreeMap::new(),
            files: BTreeMap::new(),
            erased: BTreeSet::new(),
            postdated: BTreeMap::new(),
            recorders: Vec::new(),
            statement: CachedStatement::default(),
        }
    }

    pub fn statement(&self) -> Arc<Statement> {
        self.statement
            .0
            .get_or_init(|| self.compute_statement(self.sign_off.is_none()).into())
            .clone()
    }

    /// The statement without the remittances whose date is still to come.
    pub fn statement_at(&self, now: Instant) -> Arc<Statement> {
        if self.future_remittance(now).is_none() {
            return self.statement();
        }
        let mut ledger = Self { statement: CachedStatement::default(), ..self.clone() };
        ledger.remittances.retain(|_, remittance| remittance.date <= latest_day(now));
        ledger.statement()
    }

    pub fn holds(&self, entry: &Digest) -> bool {
        self.reports.contains_key(entry)
            || self.rates.contains_key(entry)
            || self.remittances.contains_key(entry)
            || self.decisions.contains_key(entry)
    }

    pub fn is_blank(&self) -> bool {
        self.recorders.is_empty()
    }

    pub fn decision_on(&self, question: &Digest) -> Option<Booked<Decision>> {
        let (id, decision) =
            self.decisions.iter().find(|(_, decision)| decision.question == *question)?;
        Some(Booked { id: *id, entry: decision.clone() })
    }

    /// Whether `signer` may sign off, at `now`, the statement with the digest `seen`.
    pub fn validate_sign_off(
        &self,
        signer: Actor,
        seen: Digest,
        now: Instant,
    ) -> Result<(), Unfit> {
        self.ensure_signable(&self.statement(), signer, seen, now)?;
        self.future_remittance(now).map_or(Ok(()), |Remittance { reference, date, .. }| {
            Err(Unfit::Unfinished(format!(
                "The remittance {reference} is dated {}, which has not come.",
                date.format("%-d %b %Y")
            )))
        })
    }

    /// Whether a recorded sign-off was in order. An audit leaves out the questions of `checks`,
    /// which the version of Almanac that took the sign-off may not have asked.
    pub fn verify_sign_off(&self, signer: Actor, seen: Digest, at: Instant) -> Result<(), Unfit> {
        self.ensure_signable(&self.compute_statement(false), signer, seen, at)
    }

    fn ensure_signable(
        &self,
        statement: &Statement,
        signer: Actor,
        seen: Digest,
        now: Instant,
    ) -> Result<(), Unfit> {
        if self.recorders.contains(&signer) {
            return Err(Unfit::OwnEntries);
        }
        if seen != statement.digest {
            return Err(Unfit::Stale { seen, current: statement.digest });
        }
        if self.terms.end.is_some_and(|end| now < end.at) {
            return Err(Unfit::Unfinished("The drive has not ended.".into()));
        }
        let obstacles: Vec<_> =
            statement.obstacles.iter().map(|obstacle| obstacle.message.as_str()).collect();
        obstacles.is_empty().then_some(()).ok_or_else(|| Unfit::Unfinished(obstacles.join(" ")))
    }

    fn future_remittance(&self, now: Instant) -> Option<&Remittance> {
        self.remittances.values().find(|remittance| remittance.date > latest_day(now))
    }

    /// The ledger as it would be after `events`, for a preview. The events are not validated.
    #[must_use]
    pub(crate) fn after(&self, events: &[Event]) -> Self {
        let mut ledger =
            Self { sign_off: None, statement: CachedStatement::default(), ..self.clone() };
        events.iter().for_each(|event| ledger.enter(event));
        ledger
    }

    /// Folds in a later event of the drive. On an error the ledger is as it was.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn apply(&mut self, entry: &Entry, event: &Event) -> Result<(), &'static str> {
        match event {
            Event::TermsSet(_) => self.sign_off = None,
            Event::ReportRecorded(ReportRecorded { report, .. }) => {
                self.require_new(&report.hash)?;
                self.recorded_at.insert(report.hash, entry.position);
                self.note_entry_by(entry.actor);
            }
            Event::ReportReadAgain(ReportReadAgain { report, .. }) => {
                if !self.reports.contains_key(&report.hash) {
                    return Err("it reads a report again that is not in the ledger");
                }
                self.recorded_at.insert(report.hash, entry.position);
                self.note_entry_by(entry.actor);
            }
            Event::ReportDisputed(disputed) => {
                if !self.reports.contains_key(&disputed.report) {
                    return Err("it disputes a report that is not in the ledger");
                }
                self.sign_off = None;
            }
            Event::RateRecorded(recorded) => {
                self.require_new(&entry_id(&recorded.rate))?;
                self.note_entry_by(entry.actor);
            }
            Event::Remitted(Remitted { remittance, .. }) => {
                let id = entry_id(remittance);
                self.require_new(&id)?;
                if remittance.date > latest_day(entry.time) {
                    self.postdated.insert(id, entry.time.date_naive());
                }
                self.note_entry_by(entry.actor);
            }
            Event::Decided(decided) => {
                self.require_new(&entry_id(&decided.decision))?;
                self.note_entry_by(entry.actor);
            }
            Event::Reversed(reversed) => {
                if !self.holds(&reversed.entry) {
                    return Err("it reverses an entry that is not in the ledger");
                }
                self.note_entry_by(entry.actor);
            }
            Event::SignedOff(_) => {
                self.sign_off = Some(DriveSignOff { by: entry.actor, at: entry.time });
            }
            // What was recorded from the file stands, and so does a sign-off.
            Event::FileErased(_) => {}
            log_events!()
            | access_events!()
            | setup_events!()
            | change_events!()
            | content_events!() => return Err("it is no event of a drive"),
        }
        self.enter(event);
        self.events += 1;
        self.statement = CachedStatement::default();
        Ok(())
    }

    fn require_new(&self, entry: &Digest) -> Result<(), &'static str> {
        if self.holds(entry) { Err("it repeats an entry of the ledger") } else { Ok(()) }
    }

    /// An entry reopens a statement that was signed off, and bars whoever made it from signing.
    fn note_entry_by(&mut self, recorder: Actor) {
        self.sign_off = None;
        if !self.recorders.contains(&recorder) {
            self.recorders.push(recorder);
        }
    }

    /// Alters the terms and entries that the statement follows from. A preview needs only this part.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn enter(&mut self, event: &Event) {
        match event {
            Event::TermsSet(set) => self.terms = set.terms.clone(),
            Event::ReportRecorded(ReportRecorded { report, supersedes, .. })
            | Event::ReportReadAgain(ReportReadAgain { report, supersedes, .. }) => {
                self.superseded.extend(supersedes.iter().map(|earlier| (*earlier, report.hash)));
                self.reports.insert(report.hash, report.clone());
                self.files.insert(report.hash, report.filename.clone());
                self.erased.remove(&report.hash);
                self.disputes.remove(&report.hash);
            }
            Event::ReportDisputed(disputed) => {
                self.disputes.insert(disputed.report, disputed.dispute.clone());
            }
            Event::RateRecorded(recorded) => {
                self.rates.insert(entry_id(&recorded.rate), recorded.rate.clone());
            }
            Event::Remitted(Remitted { remittance, .. }) => {
                if let Some(receipt) = remittance.receipt {
                    let name = || format!("the receipt of {}", remittance.reference);
                    self.files.entry(receipt).or_insert_with(name);
                }
                self.remittances.insert(entry_id(remittance), remittance.clone());
            }
            Event::Decided(decided) => {
                self.decisions.insert(entry_id(&decided.decision), decided.decision.clone());
            }
            Event::Reversed(reversed) => self.reverse(&reversed.entry),
            Event::FileErased(erased) => {
                self.erased.insert(erased.hash);
            }
            Event::SignedOff(_) => {}
            log_events!()
            | access_events!()
            | setup_events!()
            | change_events!()
            | content_events!() => {}
        }
    }

    /// Takes an entry out. What a reversed report had superseded counts again.
    fn reverse(&mut self, entry: &Digest) {
        self.reports.remove(entry);
        self.disputes.remove(entry);
        self.rates.remove(entry);
        self.remittances.remove(entry);
        self.postdated.remove(entry);
        self.decisions.remove(entry);
        self.superseded.retain(|(earlier, later)| earlier != entry && later != entry);
    }
}

/// The date in the zone that is furthest ahead. Nobody can have sent money on a later one.
pub fn latest_day(now: Instant) -> NaiveDate {
    (now + TimeDelta::hours(14)).date_naive()
}
