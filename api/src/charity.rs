//! Charity drives and their reports. A statement's own types come from `events`.

use chrono::NaiveDate;
pub use events::charity::statement::*;
use events::charity::{Column, Hints, Line, Terms};
use manifests::{Currency, Digest, Id};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Question;

/// An item of `GET E/drives`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DriveSummary {
    pub id: Id,
    pub terms: Terms,
    pub owed: Sum,
    pub remitted: Sum,
    pub outstanding: Sum,
    pub complete: bool,
    pub sign_off: Option<DriveSignOff>,
    /// Whether it has a public page.
    pub public: bool,
    /// How many events its stream has.
    pub events: u64,
}

/// Narrows `GET E/drives/{id}/lines`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LineFilter {
    pub store: Option<String>,
    pub report: Option<Digest>,
    pub currency: Option<Currency>,
    /// The first day of the line's period.
    pub day: Option<NaiveDate>,
    pub refund: Option<bool>,
    pub standing: Option<Standing>,
    pub question: Option<Digest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LineView {
    pub report: Digest,
    pub filename: String,
    pub store: String,
    #[serde(flatten)]
    pub line: Line,
    pub standing: Standing,
    /// How much of it counts.
    pub percent: Sum,
    /// What it adds to the pledge, in the drive's currency. Null if a rate is missing.
    pub pledged: Option<Sum>,
    /// The payment and the rate by which it is converted.
    pub conversion: Option<String>,
}

/// The query of `POST E/drives/{id}/reports`, whose body is the file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportOptions {
    #[schemars(length(min = 1, max = 255))]
    pub filename: Option<String>,
    /// Whether only to say what would be recorded.
    pub preview: Option<bool>,
    /// These two tell apart reports of one store for the same days.
    #[schemars(length(min = 1, max = 100))]
    pub account: Option<String>,
    #[schemars(length(min = 1, max = 100))]
    pub region: Option<String>,
    /// Whether it replaces what earlier reports say of its days.
    pub supersede: Option<bool>,
    /// Whether it counts as well as those reports, as a file of corrections does.
    pub add: Option<bool>,
    /// The id of the one report that it supersedes, while it adds to the others. Or `all`.
    #[schemars(length(min = 1, max = 64))]
    pub replaces: Option<String>,
    #[serde(flatten)]
    pub hints: Hints,
}

/// How a report was read, and what comes of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReportReading {
    pub id: Digest,
    /// It is already recorded, so nothing changes.
    pub duplicate: bool,
    /// Null while there is a `question`, as `statement` is.
    pub report: Option<ReportView>,
    pub question: Option<Question>,
    /// Of a mapped report.
    pub columns: Vec<ReportColumn>,
    pub notes: Vec<String>,
    /// The earlier reports that cover some of its days.
    pub overlaps: Vec<ReportView>,
    /// With this report. Until it is said what it does to `overlaps`, it supersedes them here.
    pub statement: Option<Statement>,
    /// What would be owed if it added to `overlaps`, until that is said.
    pub owed_if_added: Option<Sum>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportColumn {
    pub letter: String,
    pub header: String,
    pub sample: String,
    pub holds: Option<Column>,
    /// It is not understood, and nobody has agreed to leave it out.
    #[serde(default)]
    pub asked: bool,
}

/// `POST E/drives/{id}/reversals`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reversal {
    /// The id of a report, a rate, a remittance or a decision.
    pub entry: Digest,
    #[schemars(length(min = 1, max = 2000))]
    pub reason: String,
}

/// `POST E/drives/{id}/sign-off`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StatementSeen {
    pub digest: Digest,
}
