use std::collections::{BTreeMap, BTreeSet};

use manifests::{Currency, Digest, Figure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Line, Period, Recipe};

/// A store's report. Reading its file by `recipe` gives `contents`, which an auditor can repeat.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// The SHA-256 of the file, which is also the report's id.
    pub hash: Digest,
    pub filename: String,
    /// These two tell apart reports of one store for the same days.
    pub account: Option<String>,
    pub region: Option<String>,
    pub recipe: Recipe,
    pub contents: Contents,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    pub format: ReportFormat,
    pub store: String,
    pub covers: Period,
    /// Whether the file states a total of its own, which then agreed with its rows.
    pub checked: bool,
    pub rows: u32,
    pub skipped: BTreeMap<Skipped, u32>,
    pub lines: Vec<Line>,
    /// The earnings in Apple's financial report, over all SKUs. With `countries`, they tell which
    /// region the report is for, and which payment goes with it.
    pub earned: BTreeMap<Currency, Figure>,
    pub countries: BTreeSet<String>,
    /// The payments in Apple's payment summary.
    pub payments: BTreeMap<Currency, Payment>,
    /// Each column's heading in a mapped report, so that the next file is mapped the same way.
    pub headings: BTreeMap<Column, String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum ReportFormat {
    AppleFinancial,
    AppleSales,
    ApplePayments,
    GoogleEarnings,
    GoogleSales,
    Steam,
    StripeBalance,
    Mapped,
}

/// Why rows gave no line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Skipped {
    OtherSku,
    KeyActivation,
    NotASale,
}

/// What became of the earnings in one currency: less what was withheld they are `owed`, and that
/// was exchanged for `paid`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Payment {
    pub earned: Figure,
    pub owed: Figure,
    pub paid: Figure,
    pub paid_in: Currency,
}

/// What a column of a mapped report holds. Amounts are for the whole row.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Column {
    Date,
    EndDate,
    Sku,
    Country,
    Currency,
    Units,
    Gross,
    Tax,
    Fee,
    Net,
    Type,
    Order,
    Time,
    Product,
    Status,
}

impl Column {
    /// Each column, with its name in `Hints::columns`, and its label.
    pub const ALL: [(Self, &str, &str); 15] = [
        (Self::Date, "date", "Date"),
        (Self::EndDate, "endDate", "Last day of the period"),
        (Self::Sku, "sku", "SKU"),
        (Self::Country, "country", "Country"),
        (Self::Currency, "currency", "Currency"),
        (Self::Units, "units", "Units"),
        (Self::Gross, "gross", "What players paid"),
        (Self::Tax, "tax", "Tax"),
        (Self::Fee, "fee", "Store fee"),
        (Self::Net, "net", "Net receipts"),
        (Self::Type, "type", "Sale or refund"),
        (Self::Order, "order", "Order id"),
        (Self::Time, "time", "Time of day"),
        (Self::Product, "product", "Product's name"),
        (Self::Status, "status", "Status"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn label(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

impl ReportFormat {
    /// For an estimate, the format of the final report, which supersedes it unasked.
    pub fn settled_by(self) -> Option<Self> {
        match self {
            Self::AppleSales => Some(Self::AppleFinancial),
            Self::GoogleSales => Some(Self::GoogleEarnings),
            _ => None,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::AppleFinancial => "Apple financial report",
            Self::AppleSales => "Apple sales report",
            Self::ApplePayments => "Apple payment summary",
            Self::GoogleEarnings => "Google Play earnings",
            Self::GoogleSales => "Google Play estimated sales",
            Self::Steam => "Steam sales",
            Self::StripeBalance => "Stripe balance report",
            Self::Mapped => "Mapped report",
        }
    }
}
