use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use events::charity::{Decision, Rate, Remittance, Report, Terms, entry_id};
use events::event::TermsSet;
use events::{Actor, DriveId, Entry, Event, StreamId};
use manifests::Digest;
use manifests::time::Instant;

use crate::api::{Booked, DriveSignOff, Statement};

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
    pub(super) superseded: BTreeSet<(Digest, Digest)>,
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
            recorders: Vec::new(),
            statement: Kept::default(),
        }
    }

    pub fn statement(&self) -> Arc<Statement> {
        self.statement.0.get_or_init(|| self.work_out().into()).clone()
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
        let (id, decision) = self.decisions.iter().find(|(_, it)| it.question == *question)?;
        Some(Booked { id: *id, entry: decision.clone() })
    }

    /// The server asks this before a sign-off, and an audit asks it again.
    pub fn admits_sign_off(&self, signer: Actor, seen: Digest, now: Instant) -> Result<(), Unfit> {
        let statement = self.statement();
        if self.recorders.contains(&signer) {
            return Err(Unfit::OwnEntries);
        }
        if seen != statement.digest {
            return Err(Unfit::Stale { seen, current: statement.digest });
        }
        if self.terms.end.is_some_and(|end| now < end.at) {
            return Err(Unfit::Unfinished("The drive has not ended.".into()));
        }
        let obstacles: Vec<_> = statement.obstacles.iter().map(|it| it.message.as_str()).collect();
        obstacles.is_empty().then_some(()).ok_or_else(|| Unfit::Unfinished(obstacles.join(" ")))
    }

    /// As it would be with `report` in place of all that it overlaps.
    #[must_use]
    pub fn with(&self, report: &Arc<Report>) -> Self {
        let mut ledger = Self { sign_off: None, statement: Kept::default(), ..self.clone() };
        ledger.reverse(&report.hash);
        ledger.record(report, self.overlapped_by(report).map(|it| it.hash));
        ledger
    }

    /// Takes in a later event of the drive. On an error it is as it was.
    pub fn apply(&mut self, entry: &Entry, event: &Event) -> Result<(), &'static str> {
        let id = match event {
            Event::ReportRecorded(it) => Some(it.report.hash),
            Event::RateRecorded(it) => Some(entry_id(&it.rate)),
            Event::Remitted(it) => Some(entry_id(&it.remittance)),
            Event::Decided(it) => Some(entry_id(&it.decision)),
            _ => None,
        };
        match (event, id) {
            (_, Some(id)) if self.holds(&id) => return Err("it repeats an entry of the ledger"),
            (Event::Reversed(it), _) if !self.holds(&it.entry) => {
                return Err("it reverses an entry that is not in the ledger");
            }
            (Event::TermsSet(it), _) => self.terms = it.terms.clone(),
            (Event::ReportRecorded(it), Some(id)) => {
                self.record(&it.report, it.supersedes.iter().copied());
                self.recorded_at.insert(id, entry.position);
            }
            (Event::RateRecorded(it), Some(id)) => drop(self.rates.insert(id, it.rate.clone())),
            (Event::Remitted(it), Some(id)) => {
                drop(self.remittances.insert(id, it.remittance.clone()));
            }
            (Event::Decided(it), Some(id)) => drop(self.decisions.insert(id, it.decision.clone())),
            (Event::Reversed(it), _) => self.reverse(&it.entry),
            _ => {}
        }
        self.sign_off = match event {
            Event::SignedOff(_) => Some(DriveSignOff { by: entry.actor, at: entry.time }),
            Event::FileErased(_) => self.sign_off,
            _ => None,
        };
        if (id.is_some() || matches!(event, Event::Reversed(_)))
            && !self.recorders.contains(&entry.actor)
        {
            self.recorders.push(entry.actor);
        }
        self.events += 1;
        self.statement = Kept::default();
        Ok(())
    }

    fn record(&mut self, report: &Arc<Report>, supersedes: impl Iterator<Item = Digest>) {
        self.superseded.extend(supersedes.map(|earlier| (earlier, report.hash)));
        self.reports.insert(report.hash, report.clone());
    }

    /// What a reversed report had superseded stands again.
    fn reverse(&mut self, entry: &Digest) {
        self.reports.remove(entry);
        self.rates.remove(entry);
        self.remittances.remove(entry);
        self.decisions.remove(entry);
        self.superseded.retain(|(earlier, later)| earlier != entry && later != entry);
    }
}
