//! Who may write what in a charity drive's ledger.

use std::collections::BTreeSet;
use std::sync::Arc;

use events::access::Permission;
use events::charity::{self, Rate, Remittance, Report, entry_id};
use events::event::{
    Decided, FileErased, RateRecorded, Remitted, ReportRecorded, Reversed, SignedOff, TermsSet,
};
use events::{DriveAction, DriveId, Event};
use manifests::{Digest, Kind, listed};
use projections::Environment;
use projections::charity::{Ledger, in_places, terms_of};
use rust_decimal::Decimal;

use super::{Context, Decision, Refusal};

impl<'a> Context<'a> {
    /// The drive's ledger, if the actor has `permission` on its game. A drive that was removed before
    /// anything was entered is gone.
    pub fn ledger(
        self,
        drive: &DriveId,
        permission: Permission,
    ) -> Result<&'a Arc<Ledger>, Refusal> {
        let catalogue = &self.environment(&drive.environment, permission)?.catalogue;
        let ledger = self
            .state
            .ledgers
            .get(drive)
            .filter(|it| !it.is_blank() || catalogue.get(&drive.reference()).is_some());
        ledger.ok_or_else(|| Refusal::NotFound(format!("published charity drive {}", drive.id)))
    }
}

/// A release can move a drive without touching it, by moving what its schedule follows.
pub fn new_terms(cx: Context, released: &Environment) -> Vec<Event> {
    let changed = released.catalogue.all(Kind::CharityDrive).filter_map(|manifest| {
        let drive = DriveId { environment: released.id.clone(), id: manifest.reference.id.clone() };
        let terms = terms_of(&released.catalogue, manifest)?;
        let is_new = cx.state.ledgers.get(&drive).is_none_or(|it| *it.terms != terms);
        is_new.then(|| TermsSet { drive, terms: terms.into() }.into())
    });
    changed.collect()
}

pub fn act(cx: Context, drive: &DriveId, action: &DriveAction) -> Decision {
    let (ledger, drive) = (cx.ledger(drive, action.permission())?, drive.clone());
    let event: Event = match action.clone() {
        DriveAction::Report { report, supersede } => return record(ledger, report, supersede),
        DriveAction::Rate(rate) => {
            admit_rate(ledger, &rate)?;
            RateRecorded { drive, rate }.into()
        }
        DriveAction::Remit(remittance) => {
            admit_remittance(ledger, &remittance)?;
            Remitted { drive, remittance }.into()
        }
        DriveAction::Decide(decision) => {
            admit_decision(ledger, &decision)?;
            Decided { drive, decision }.into()
        }
        DriveAction::Reverse { entry, .. } if !ledger.holds(&entry) => {
            return Err(Refusal::NotFound(format!("entry {} that stands", entry.short())));
        }
        DriveAction::Reverse { entry, reason } => Reversed { drive, entry, reason }.into(),
        DriveAction::SignOff { digest } => {
            ledger.admits_sign_off(cx.actor, digest, cx.now)?;
            if ledger.sign_off.is_some() {
                return Err(Refusal::Ledger("this statement is already signed off".into()));
            }
            SignedOff { drive, digest }.into()
        }
        DriveAction::EraseFile { hash } => FileErased { drive, hash }.into(),
    };
    Ok(vec![event])
}

/// The same file counts once. To supersede itself, it must have been read another way.
fn record(ledger: &Ledger, report: Arc<Report>, supersede: bool) -> Decision {
    let (drive, earlier) = (|| ledger.drive.clone(), ledger.reports.get(&report.hash));
    if earlier.is_some_and(|it| !supersede || *it == report) {
        return Ok(Vec::new());
    }
    let overlapped: Vec<_> = ledger.overlapped_by(&report).collect();
    if !supersede && !overlapped.is_empty() {
        let named =
            overlapped.iter().take(5).map(|it| format!("{} ({})", it.filename, it.contents.covers));
        return Err(Refusal::Overlaps(listed(named, "and")));
    }
    let supersedes: BTreeSet<_> = overlapped.iter().map(|it| it.hash).collect();
    let reversal = earlier.map(|it| {
        Reversed { drive: drive(), entry: it.hash, reason: "It was read again.".into() }.into()
    });
    Ok(reversal
        .into_iter()
        .chain([ReportRecorded { drive: drive(), report, supersedes }.into()])
        .collect())
}

fn admit_rate(ledger: &Ledger, rate: &Rate) -> Result<(), Refusal> {
    let (pair, own) =
        (|it: &Rate| BTreeSet::from([it.from.clone(), it.to.clone()]), &ledger.terms.currency);
    require(rate.rate.0 > Decimal::ZERO, "/rate", "a rate must be more than 0")?;
    require(rate.from != rate.to, "/to", "a rate is between two currencies")?;
    require(pair(rate).contains(own), "/to", "one of its currencies must be the drive's")?;
    require(
        rate.report.is_none_or(|it| ledger.reports.contains_key(&it)),
        "/report",
        "no report of this drive has that id",
    )?;
    let rival = ledger
        .rates
        .iter()
        .find(|(_, it)| (pair(it), it.date, it.report) == (pair(rate), rate.date, rate.report));
    rival.map_or(Ok(()), |(id, _)| {
        Err(reverse_first("there is already a rate for those currencies on that day", id))
    })
}

fn admit_remittance(ledger: &Ledger, remittance: &Remittance) -> Result<(), Refusal> {
    let (names, amount) =
        (ledger.terms.beneficiaries.iter().map(|it| &it.name), remittance.amount.amount.0);
    if !names.clone().any(|name| *name == remittance.beneficiary) {
        return Err(Refusal::NoSuchBeneficiary(listed(names, "or")));
    }
    require(!amount.is_zero(), "/amount/amount", "a remittance must be more than 0")?;
    let is_payable = amount.normalize().scale() <= in_places(&remittance.amount.currency).into();
    require(is_payable, "/amount/amount", "this has more decimal places than its currency")?;
    let is_same = |it: &Remittance| {
        (&it.beneficiary, &it.amount, &it.reference)
            == (&remittance.beneficiary, &remittance.amount, &remittance.reference)
    };
    let twin = ledger.remittances.values().find(|it| is_same(it));
    twin.map_or(Ok(()), |it| Err(reverse_first("that transfer is already recorded", &entry_id(it))))
}

fn admit_decision(ledger: &Ledger, decision: &charity::Decision) -> Result<(), Refusal> {
    require(decision.percent.0 <= Decimal::ONE_HUNDRED, "/percent", "expected 100 at most")?;
    let statement = ledger.statement();
    let asked = statement.questions.iter().find(|it| it.id == decision.question);
    require(asked.is_some(), "/question", "the statement asks no question with that id")?;
    let is_possible = decision.percent.0.is_zero() || asked.is_some_and(|it| !it.only_zero);
    require(
        is_possible,
        "/percent",
        "what is in no report cannot count; import its file, or answer 0",
    )?;
    ledger
        .decision_on(&decision.question)
        .map_or(Ok(()), |it| Err(reverse_first("that is already decided", &it.id)))
}

fn reverse_first(why: &str, entry: &Digest) -> Refusal {
    Refusal::Ledger(format!("{why}; to replace it, first reverse entry {entry}"))
}

fn require(holds: bool, path: &'static str, why: &'static str) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(Refusal::Invalid { path, why })
}
