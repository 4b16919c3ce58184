use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use chrono::{NaiveDate, TimeDelta};
use events::charity::statement::{Booked, DriveSignOff, Statement};
use events::charity::{Decision, Dispute, Rate, Remittance, Report, Terms, entry_id};
use events::event::{Remitted, ReportReadAgain, ReportRecorded, TermsSet};
use events::{Actor, DriveId, Entry, Event, StreamId};
use manifests::Digest;
use manifests::time::Instant;

/// The entries of one drive that stand, each by its id.
#[derive(Debug, Clone, PartialEq)]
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
    /// The position of the last event that recorded each report, reversed ones too.
    pub recorded_at: BTreeMap<Digest, u64>,
    /// Each earlier report, with a later one that replaces some of its days.
    pub(crate) superseded: BTreeSet<(Digest, Digest)>,
    /// The reports whose files are not read now as they were recorded.
    pub disputes: BTreeMap<Digest, Dispute>,
    /// What to call each report and receipt, those of reversed entries too.
    pub(super) files: BTreeMap<Digest, String>,
    pub(super) erased: BTreeSet<Digest>,
    /// The remittances that were recorded before the day that they give, with when that was.
    pub(super) postdated: BTreeMap<Digest, NaiveDate>,
    /// All who have made an entry, even one that was reversed.
    recorders: Vec<Actor>,
    statement: Kept,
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
struct Kept(OnceLock<Arc<Statement>>);

impl PartialEq for Kept {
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
            statement: Kept::default(),
        }
    }

    pub fn statement(&self) -> Arc<Statement> {
        self.statement.0.get_or_init(|| self.work_out(self.sign_off.is_none()).into()).clone()
    }

    /// Without the remittances whose day has not come.
    pub fn statement_at(&self, now: Instant) -> Arc<Statement> {
        if self.unsent(now).is_none() {
            return self.statement();
        }
        let mut ledger = Self { statement: Kept::default(), ..self.clone() };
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

    /// The server asks this before a sign-off.
    pub fn admits_sign_off(&self, signer: Actor, seen: Digest, now: Instant) -> Result<(), Unfit> {
        self.is_fit(&self.statement(), signer, seen, now)?;
        self.unsent(now).map_or(Ok(()), |Remittance { reference, date, .. }| {
            Err(Unfit::Unfinished(format!(
                "The remittance {reference} is dated {}, which has not come.",
                date.format("%-d %b %Y")
            )))
        })
    }

    /// An audit asks this of a sign-off. It leaves out the checks, which the version of Almanac
    /// that took the sign-off may not have made.
    pub fn upholds_sign_off(&self, signer: Actor, seen: Digest, at: Instant) -> Result<(), Unfit> {
        self.is_fit(&self.work_out(false), signer, seen, at)
    }

    fn is_fit(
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

    fn unsent(&self, now: Instant) -> Option<&Remittance> {
        self.remittances.values().find(|remittance| remittance.date > latest_day(now))
    }

    /// As it would be after `events`, which must fit it.
    #[must_use]
    pub(crate) fn after(&self, events: &[Event]) -> Self {
        let mut ledger = Self { sign_off: None, statement: Kept::default(), ..self.clone() };
        events.iter().for_each(|event| ledger.enter(event));
        ledger
    }

    /// Takes in a later event of the drive. On an error it is as it was.
    pub fn apply(&mut self, entry: &Entry, event: &Event) -> Result<(), &'static str> {
        let id = new_entry(event);
        match event {
            _ if id.is_some_and(|id| self.holds(&id)) => {
                return Err("it repeats an entry of the ledger");
            }
            Event::Reversed(reversed) if !self.holds(&reversed.entry) => {
                return Err("it reverses an entry that is not in the ledger");
            }
            Event::ReportReadAgain(reread) if !self.reports.contains_key(&reread.report.hash) => {
                return Err("it reads a report again that is not in the ledger");
            }
            Event::ReportDisputed(disputed) if !self.reports.contains_key(&disputed.report) => {
                return Err("it disputes a report that is not in the ledger");
            }
            Event::ReportRecorded(ReportRecorded { report, .. })
            | Event::ReportReadAgain(ReportReadAgain { report, .. }) => {
                self.recorded_at.insert(report.hash, entry.position);
            }
            Event::Remitted(remitted) if remitted.remittance.date > latest_day(entry.time) => {
                self.postdated.insert(entry_id(&remitted.remittance), entry.time.date_naive());
            }
            _ => {}
        }
        self.enter(event);
        self.sign_off = match event {
            Event::SignedOff(_) => Some(DriveSignOff { by: entry.actor, at: entry.time }),
            Event::FileErased(_) => self.sign_off,
            _ => None,
        };
        if (id.is_some() || matches!(event, Event::Reversed(_) | Event::ReportReadAgain(_)))
            && !self.recorders.contains(&entry.actor)
        {
            self.recorders.push(entry.actor);
        }
        self.events += 1;
        self.statement = Kept::default();
        Ok(())
    }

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
                drop(self.disputes.insert(disputed.report, disputed.dispute.clone()))
            }
            Event::RateRecorded(recorded) => {
                drop(self.rates.insert(entry_id(&recorded.rate), recorded.rate.clone()))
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
            Event::FileErased(erased) => drop(self.erased.insert(erased.hash)),
            _ => {}
        }
    }

    /// What a reversed report had superseded stands again.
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

/// The id of the entry that it makes, if it makes one.
fn new_entry(event: &Event) -> Option<Digest> {
    match event {
        Event::ReportRecorded(recorded) => Some(recorded.report.hash),
        Event::RateRecorded(recorded) => Some(entry_id(&recorded.rate)),
        Event::Remitted(remitted) => Some(entry_id(&remitted.remittance)),
        Event::Decided(decided) => Some(entry_id(&decided.decision)),
        _ => None,
    }
}
