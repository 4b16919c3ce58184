//! Who may write what in a charity drive's ledger.

use std::collections::BTreeSet;
use std::sync::Arc;

use events::access::Permission;
use events::charity::{self, Rate, Remittance, entry_id};
use events::event::{
    Decided, FileErased, RateRecorded, Remitted, ReportDisputed, SignedOff, TermsSet,
};
use events::{DriveAction, DriveId, Event};
use manifests::time::Instant;
use manifests::{Digest, Kind, listed};
use projections::Environment;
use projections::charity::{Ledger, Unrecordable, decimal_places, latest_day, terms_of};
use rust_decimal::Decimal;

use crate::{Context, Decision, Refusal};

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
            .filter(|ledger| !ledger.is_blank() || catalogue.get(&drive.reference()).is_some());
        ledger.ok_or_else(|| Refusal::NotFound(format!("published charity drive {}", drive.id)))
    }
}

/// An event for each drive whose terms `released` alters. Every drive is looked at, because a
/// release can move one without touching it, by moving what its schedule follows.
pub fn new_terms(cx: Context, released: &Environment) -> Vec<Event> {
    let changed = released.catalogue.all(Kind::CharityDrive).filter_map(|manifest| {
        let drive = DriveId { environment: released.id.clone(), id: manifest.reference.id.clone() };
        let terms = terms_of(&released.catalogue, manifest)?;
        let is_new = cx.state.ledgers.get(&drive).is_none_or(|ledger| *ledger.terms != terms);
        is_new.then(|| TermsSet { drive, terms: terms.into() }.into())
    });
    changed.collect()
}

#[deny(clippy::wildcard_enum_match_arm)]
pub fn act(cx: Context, drive: &DriveId, action: &DriveAction) -> Decision {
    let ledger = cx.ledger(drive, action.permission())?;
    let drive = drive.clone();
    let event: Event = match action.clone() {
        // The same file counts once.
        DriveAction::Report { report, .. } if ledger.holds(&report.hash) => return Ok(Vec::new()),
        DriveAction::Report { report, on_overlap }
        | DriveAction::ReadAgain { report, on_overlap } => {
            return ledger.recording(&report, on_overlap).map_err(as_refusal);
        }
        DriveAction::Dispute { report, position, .. }
            if !ledger.can_dispute(&report)
                || ledger.recorded_at.get(&report) != Some(&position) =>
        {
            return Ok(Vec::new());
        }
        DriveAction::Dispute { report, dispute, .. } => {
            ReportDisputed { drive, report, dispute }.into()
        }
        DriveAction::Rate(rate) => {
            validate_rate(ledger, &rate)?;
            RateRecorded { drive, rate }.into()
        }
        DriveAction::Remit(remittance) => {
            validate_remittance(ledger, &remittance, cx.now)?;
            Remitted { drive, remittance }.into()
        }
        DriveAction::Decide(decision) => {
            validate_decision(ledger, &decision)?;
            Decided { drive, decision }.into()
        }
        DriveAction::Reverse { entry, .. } if !ledger.holds(&entry) => {
            return Err(Refusal::NotFound(format!("entry {} that stands", entry.short())));
        }
        DriveAction::Reverse { entry, reason } => return Ok(ledger.reversal(entry, &reason)),
        DriveAction::SignOff { digest } => {
            ledger.validate_sign_off(cx.actor, digest, cx.now)?;
            if ledger.sign_off.is_some() {
                return Err(Refusal::Ledger("this statement is already signed off".into()));
            }
            SignedOff { drive, digest }.into()
        }
        DriveAction::EraseFile { hash } => FileErased { drive, hash }.into(),
    };
    Ok(vec![event])
}

fn as_refusal(why: Unrecordable) -> Refusal {
    match why {
        Unrecordable::Overlaps(reports) => Refusal::Overlaps(reports),
        // The route has already asked its questions, so the ledger must have changed since.
        Unrecordable::Asks(question) => Refusal::Ledger(question.message),
        Unrecordable::Impossible(why) => Refusal::Invalid { path: "", why },
    }
}

fn validate_rate(ledger: &Ledger, rate: &Rate) -> Result<(), Refusal> {
    let pair = |rate: &Rate| BTreeSet::from([rate.from.clone(), rate.to.clone()]);
    let own = &ledger.terms.currency;
    require(rate.rate.0 > Decimal::ZERO, "/rate", "a rate must be more than 0")?;
    require(rate.from != rate.to, "/to", "a rate is between two currencies")?;
    require(pair(rate).contains(own), "/to", "one of its currencies must be the drive's")?;
    require(
        rate.report.is_none_or(|report| ledger.reports.contains_key(&report)),
        "/report",
        "no report of this drive has that id",
    )?;
    require(rate.inherited.is_none(), "/inherited", "only Almanac sets this; leave it out")?;
    let rival =
        (ledger.rates.iter().filter(|(_, other)| other.inherited.is_none())).find(|(_, other)| {
            (pair(other), other.date, other.report) == (pair(rate), rate.date, rate.report)
        });
    rival.map_or(Ok(()), |(id, _)| {
        Err(reverse_first("there is already a rate for those currencies on that day", id))
    })
}

fn validate_remittance(
    ledger: &Ledger,
    remittance: &Remittance,
    now: Instant,
) -> Result<(), Refusal> {
    let names = ledger.terms.beneficiaries.iter().map(|beneficiary| &beneficiary.name);
    let amount = remittance.amount.amount.0;
    if !names.clone().any(|name| *name == remittance.beneficiary) {
        return Err(Refusal::NoSuchBeneficiary(listed(names, "or")));
    }
    require(!amount.is_zero(), "/amount/amount", "a remittance must be more than 0")?;
    let is_payable =
        amount.normalize().scale() <= decimal_places(&remittance.amount.currency).into();
    require(is_payable, "/amount/amount", "this has more decimal places than its currency")?;
    let has_come = remittance.date <= latest_day(now);
    require(has_come, "/date", "that day has not come; record a remittance once it is sent")?;
    let is_same = |other: &Remittance| {
        (&other.beneficiary, &other.amount, &other.reference)
            == (&remittance.beneficiary, &remittance.amount, &remittance.reference)
    };
    let twin = ledger.remittances.values().find(|other| is_same(other));
    twin.map_or(Ok(()), |twin| {
        Err(reverse_first("that transfer is already recorded", &entry_id(twin)))
    })
}

fn validate_decision(ledger: &Ledger, decision: &charity::Decision) -> Result<(), Refusal> {
    require(decision.percent.0 <= Decimal::ONE_HUNDRED, "/percent", "expected 100 at most")?;
    let statement = ledger.statement();
    let asked = statement.questions.iter().find(|question| question.id == decision.question);
    require(asked.is_some(), "/question", "the statement asks no question with that id")?;
    let is_possible =
        decision.percent.0.is_zero() || asked.is_some_and(|question| !question.only_zero);
    require(
        is_possible,
        "/percent",
        "what is in no report cannot count; import its file, or answer 0",
    )?;
    require(
        asked.is_some_and(|question| !question.read_again),
        "/question",
        "no percent answers this; read the report again",
    )?;
    require(
        decision.percent.0 == Decimal::ONE_HUNDRED
            || asked.is_some_and(|question| !question.only_all),
        "/percent",
        "the only answer to this is 100, which leaves the ledger as it is",
    )?;
    ledger
        .decision_on(&decision.question)
        .map_or(Ok(()), |earlier| Err(reverse_first("that is already decided", &earlier.id)))
}

fn reverse_first(why: &str, entry: &Digest) -> Refusal {
    Refusal::Ledger(format!("{why}; to replace it, first reverse entry {entry}"))
}

fn require(holds: bool, path: &'static str, why: &'static str) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(Refusal::Invalid { path, why })
}
