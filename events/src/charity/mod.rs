//! What a charity drive's ledger holds. All of it is in the drive's own stream, so that it can be
//! disclosed with nothing else.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use manifests::kinds::{Basis, Beneficiary, Skus};
use manifests::time::{Civil, Instant};
use manifests::{Amount, Currency, Digest, Figure, Money};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

mod line;
mod recipe;
mod report;
pub mod statement;

pub use line::{Line, Period};
pub use recipe::{EarlierSales, Hints, Recipe, Refunded, SimilarSkus};
pub use report::{Column, Contents, Payment, Report, ReportFormat, Skipped};

/// A drive's promise, with its window worked out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Terms {
    pub name: String,
    pub public_wording: Option<String>,
    /// That of the civil times. For a player-local drive, it is UTC.
    pub zone: String,
    pub start: Edge,
    pub end: Option<Edge>,
    pub refunds_until: Option<Edge>,
    pub skus: Skus,
    pub basis: Basis,
    pub percent: Amount,
    pub currency: Currency,
    /// The currency's decimal places. ISO 4217 changes, and an old statement must not.
    pub places: u8,
    pub per_unit: Option<Amount>,
    pub minimum: Option<Amount>,
    pub cap: Option<Amount>,
    pub beneficiaries: Vec<Beneficiary>,
}

/// An instant, for sales that have a time, and the same on the drive's clock, for those with a day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    pub at: Instant,
    pub civil: Civil,
}

/// One `from` buys `rate` of `to`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    pub from: Currency,
    pub to: Currency,
    pub rate: Figure,
    pub date: NaiveDate,
    /// Who quoted it, such as a central bank or the studio's own.
    #[schemars(length(min = 1, max = 300))]
    pub source: String,
    /// The id of the one report that it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<Digest>,
    /// Set by Almanac, where a report took the rate over from one that it supersedes or adds to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inherited: Option<Inherited>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inherited {
    /// The id of the earlier report.
    pub from: Digest,
    /// The only days that the rate is for, where the later report is more than a new version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<Period>,
}

/// What came of reading a report's file again, where that is not what was recorded. It leaves out
/// the reader's own message, which can quote a buyer's cell.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Dispute {
    Differs(Totals),
    Asks,
    Refused,
}

/// The sums of all of a report's lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Totals {
    pub units: String,
    pub net: BTreeMap<Currency, String>,
}

/// A transfer to a beneficiary.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remittance {
    pub beneficiary: String,
    pub amount: Money,
    pub date: NaiveDate,
    /// The bank's.
    #[schemars(length(min = 1, max = 300))]
    pub reference: String,
    /// The hash of an uploaded receipt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Digest>,
}

/// Finance's answer to what the reports leave open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The id of one of the statement's questions.
    pub question: Digest,
    /// How much of the lines in question counts, from 0 to 100.
    pub percent: Amount,
    #[schemars(length(min = 1, max = 2000))]
    pub reason: String,
}

/// The id of a rate, a remittance or a decision follows from what it says, as a report's does from
/// its file. So the same entry cannot count twice, and the order of entries cannot matter.
pub fn entry_id(entry: &impl Serialize) -> Digest {
    Digest::of_json(entry)
}

impl Terms {
    /// The instants at which a report's lines are split, so that no line with times lies partly inside
    /// the drive and partly outside.
    pub fn cuts(&self) -> Vec<Instant> {
        [Some(self.start), self.end, self.refunds_until]
            .into_iter()
            .flatten()
            .map(|edge| edge.at)
            .collect()
    }
}
