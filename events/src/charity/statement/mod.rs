//! A drive's statement: the figures that follow from its ledger, and that a sign-off vouches for.
//! `projections::charity` works them out.

use std::collections::BTreeMap;

use manifests::time::Instant;
use manifests::{Amount, Currency, Digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, Payment, Period, Rate, Remittance, ReportFormat, Terms};
use crate::{Actor, DriveId};

mod words;

/// A decimal as a statement gives it: of any size and either sign, with its currency's places.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sum(pub String);

/// `GET E/drives/{id}/statement`. Apart from `signOff`, it follows from the set of entries that
/// stand, in whatever order they were made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    pub drive: DriveId,
    pub terms: Terms,
    pub currency: Currency,
    /// Net of refunds.
    pub units: i64,
    /// Before the minimum, the cap and rounding. It is shown to eight places at most.
    pub pledged: Sum,
    /// What sales have brought in: `owed`, but for any minimum.
    pub raised: Sum,
    pub owed: Sum,
    pub remitted: Sum,
    /// What beneficiaries still lack. Too much to one does not make up for too little to another.
    pub outstanding: Sum,
    /// What they have had beyond their shares.
    pub overpaid: Sum,
    /// Until it is, the figures leave out what has no rate or no decision.
    pub complete: bool,
    pub digest: Digest,
    pub sign_off: Option<DriveSignOff>,
    /// What stands in the way of a sign-off.
    pub obstacles: Vec<Obstacle>,
    /// What an auditor should look at. These block nothing.
    pub warnings: Vec<String>,
    pub beneficiaries: Vec<BeneficiaryDue>,
    /// As the stores report it, before any conversion.
    pub by_currency: BTreeMap<Currency, CurrencyTakings>,
    pub by_store: BTreeMap<String, Takings>,
    pub by_period: Vec<PeriodTakings>,
    pub total: Takings,
    pub left_out: Vec<LeftOut>,
    pub questions: Vec<LedgerQuestion>,
    pub reports: Vec<ReportView>,
    pub rates: Vec<Booked<Rate>>,
    pub remittances: Vec<Booked<Remittance>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DriveSignOff {
    pub by: Actor,
    pub at: Instant,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Obstacle {
    pub code: ObstacleCode,
    pub message: String,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum ObstacleCode {
    Coverage,
    Rate,
    Decision,
    /// The only one that a complete statement can have.
    Outstanding,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BeneficiaryDue {
    pub name: String,
    pub share: Amount,
    pub owed: Sum,
    pub remitted: Sum,
    pub outstanding: Sum,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CurrencyTakings {
    pub units: i64,
    pub net: Sum,
}

/// In the drive's currency, each rounded by itself for display. Null where a store does not say,
/// or a rate is missing. What is taken off is negative.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Takings {
    pub units: i64,
    pub gross: Option<Sum>,
    pub refunds: Option<Sum>,
    pub tax: Option<Sum>,
    pub fee: Option<Sum>,
    /// Tax and fee together.
    pub deductions: Option<Sum>,
    pub net: Option<Sum>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PeriodTakings {
    pub period: Period,
    pub net: Option<Sum>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub reason: Standing,
    /// Of the stores' files.
    pub rows: u64,
}

/// Whether a line counts, and if not, why.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "DriveStanding")]
pub enum Standing {
    Counted,
    Undecided,
    DecidedAgainst,
    OutsideWindow,
    SoldOutsideWindow,
    RefundTooLate,
    Superseded,
    OtherSku,
    KeyActivation,
    NotASale,
}

/// What the reports leave open, for finance to decide.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LedgerQuestion {
    pub id: Digest,
    pub report: Digest,
    pub message: String,
    pub units: i64,
    pub net: BTreeMap<Currency, Sum>,
    /// It is about sales that no report has, so no part of it can be made to count.
    pub only_zero: bool,
    /// Its only answer is 100, which leaves the ledger as it is.
    pub only_all: bool,
    /// It has no answer but to read `report` again.
    pub read_again: bool,
    pub decision: Option<Booked<Decision>>,
}

/// An entry, with the id by which it can be reversed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Booked{T}")]
pub struct Booked<T> {
    pub id: Digest,
    #[serde(flatten)]
    pub entry: T,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReportView {
    /// The SHA-256 of its file.
    pub id: Digest,
    pub filename: String,
    pub format: ReportFormat,
    pub store: String,
    pub account: Option<String>,
    pub region: Option<String>,
    pub covers: Period,
    pub store_share: Option<Amount>,
    /// Whether it states a total of its own, which agreed with its rows.
    pub checked: bool,
    pub rows: u32,
    /// Of the drive's SKUs, whether or not they count.
    pub by_currency: BTreeMap<Currency, CurrencyTakings>,
    pub payments: BTreeMap<Currency, Payment>,
    pub superseded_by: Vec<Digest>,
    /// Whether those leave some of its lines standing.
    pub partly_superseded: bool,
    /// The reports that cover some of the same days, and count as well.
    pub counts_with: Vec<Digest>,
    /// Whether the store's final report will supersede it.
    pub estimate: bool,
    /// Whether its file was erased.
    pub erased: bool,
}
