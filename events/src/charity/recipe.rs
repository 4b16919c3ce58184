//! All that reading a report needs besides its file.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use manifests::kinds::{Basis, Skus};
use manifests::time::Instant;
use manifests::{Amount, Currency, DayOrder, DecimalMark, Digest, Hidden, LeaveOut};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Period, Report, ReportFormat, Terms};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub hints: Hints,
    /// The drive's SKUs. Sales of anything else stay out of the log.
    pub skus: Skus,
    pub cuts: Vec<Instant>,
    /// Whether every hint is a user's answer. Version 0.1.0 wrote its own assumptions among them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asked: bool,
    /// The drive's basis, which decides what is worth asking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// The headings of the columns that were agreed to be left out, for the next file that has them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<String>,
    /// The Google Play apps in which the drive's SKUs were found.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub apps: BTreeSet<String>,
    /// What earlier files show of this report's refunds, so that reading it again needs no other file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_sales: Vec<EarlierSales>,
}

/// What a report's file cannot say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    /// Its name in the drive's `skus`, where the format does not tell.
    #[schemars(length(min = 1, max = 100))]
    pub store: Option<String>,
    /// For rows that name none.
    #[schemars(length(min = 1, max = 300))]
    pub sku: Option<String>,
    /// For rows that name none.
    pub currency: Option<Currency>,
    /// The percent that the store keeps, where the report is before that.
    pub store_share: Option<Amount>,
    /// The first and the last day that it covers. By default, those of its rows.
    pub from: Option<NaiveDate>,
    pub to: Option<NaiveDate>,
    /// What columns hold, such as `A:date,C:net,D:`. The last leaves D out.
    #[schemars(length(max = 10_000))]
    pub columns: Option<String>,
    pub day_order: Option<DayOrder>,
    pub decimal_mark: Option<DecimalMark>,
    /// Agrees to leave out each column that is not understood.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leave_out: Option<LeaveOut>,
    /// The zone of its dates and times, where the file does not name one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100))]
    pub zone: Option<String>,
    /// What rows of a type or a status are, such as `gift:sale,payout:leaveOut`. Each is `sale`,
    /// `refund`, `adjustment` or `leaveOut`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 10_000))]
    pub rows: Option<String>,
    /// The packages of the Google Play apps that count, parted by commas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 10_000))]
    pub app: Option<String>,
    /// The percent of tax that players paid on top of Google Play's amounts, such as
    /// `DE:19,FR:20,0`. A bare number is for every other country.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 10_000))]
    pub vat: Option<String>,
    /// For SKUs that differ from the drive's only in their marks or leading zeros.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub similar_skus: Option<SimilarSkus>,
    /// For Stripe's refunds that name no charge and are of an amount that no charge has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refunds: Option<Refunded>,
    /// Of text that is not Unicode, such as `windows-1252`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100))]
    pub encoding: Option<String>,
    /// Which of a workbook's sheets is the report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100))]
    pub sheet: Option<String>,
    /// For a workbook's hidden rows and columns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Hidden>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SimilarSkus {
    Count,
    LeaveOut,
}

/// How much of a sale a refund gives back. Only a whole one takes its unit off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Refunded {
    Whole,
    Partial,
}

/// Sales in an earlier report, which rows of this one refund. It holds no order's id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EarlierSales {
    pub report: Digest,
    pub sku: String,
    pub sold: Period,
    /// The units of each refund, which are 0 if it leaves a part of the sale standing.
    pub units: i64,
    /// The refunds, by their rows in this report's file.
    pub rows: Vec<u32>,
}

impl Recipe {
    /// The recipe for a first reading of a file.
    pub fn of(terms: &Terms, hints: Hints) -> Self {
        Self {
            hints,
            skus: terms.skus.clone(),
            cuts: terms.cuts(),
            asked: true,
            basis: Some(terms.basis),
            ..Self::default()
        }
    }

    /// The recipe for checking a recorded reading against the drive as it now is.
    #[must_use]
    pub fn under(&self, terms: &Terms) -> Self {
        Self { basis: Some(terms.basis), ..self.clone() }
    }
}

impl Report {
    /// The report's hints, less what version 0.1.0 may have assumed: that a column could be left out, and
    /// that any store puts the month first, as Apple does.
    pub fn answers(&self) -> Hints {
        let mut hints = self.recipe.hints.clone();
        if self.recipe.asked {
            return hints;
        }
        hints.columns = hints.columns.map(|columns| {
            columns.split(',').filter(|choice| !choice.ends_with(':')).collect::<Vec<_>>().join(",")
        });
        if self.contents.format != ReportFormat::Mapped {
            hints.day_order = hints.day_order.filter(|order| *order != DayOrder::MonthFirst);
        }
        hints
    }
}
