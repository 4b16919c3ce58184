use chrono::NaiveDate;
use manifests::time::Instant;
use manifests::{Currency, Figure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A report's rows, summed by day, SKU, country and currency. It says nothing of any buyer.
/// In a refund, units and amounts are negative.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Line {
    pub period: Period,
    pub sku: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub country: String,
    pub currency: Currency,
    /// The currency of `gross`, where that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paid_in: Option<Currency>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refund: bool,
    /// When what is refunded was sold, if the report shows that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sold: Option<Period>,
    pub units: i64,
    /// What players paid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gross: Option<Figure>,
    /// Absent where the store does not itemise it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tax: Option<Figure>,
    /// What is left for the studio.
    pub net: Figure,
    /// How many of the file's rows it sums, and the first of them.
    pub rows: u32,
    pub row: u32,
}

/// Days as the store counts them, both included.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Period {
    pub first: NaiveDate,
    pub last: NaiveDate,
    /// The earliest and the latest instant in it, where the store gives times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<[Instant; 2]>,
}

impl Line {
    /// Adds in a line of the same currencies.
    pub fn absorb(&mut self, other: &Self) {
        let sum = |one: Option<Figure>, other: Option<Figure>| Some(Figure(one?.0 + other?.0));
        self.period = self.period.with(other.period);
        self.sold = self.sold.zip(other.sold).map(|(one, other)| one.with(other));
        self.units = self.units.saturating_add(other.units);
        self.gross = sum(self.gross, other.gross);
        self.tax = sum(self.tax, other.tax);
        self.net.0 += other.net.0;
        self.rows = self.rows.saturating_add(other.rows);
        self.row = self.row.min(other.row);
    }
}

impl Period {
    pub fn days(first: NaiveDate, last: NaiveDate) -> Self {
        Self { first, last, times: None }
    }

    /// The shortest period that holds both.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        let times = self.times.zip(other.times).map(|([a, b], [c, d])| [a.min(c), b.max(d)]);
        Self { first: self.first.min(other.first), last: self.last.max(other.last), times }
    }

    pub fn meets(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    /// The days that two periods share. They must overlap: see [`Period::meets`].
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self::days(self.first.max(other.first), self.last.min(other.last))
    }

    pub fn holds(self, other: Self) -> bool {
        self.first <= other.first && other.last <= self.last
    }
}

/// `3 Feb 2027`, or `1 Feb to 3 Mar 2027`.
impl std::fmt::Display for Period {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        use chrono::Datelike;
        if self.first != self.last {
            let format = if self.first.year() == self.last.year() { "%-d %b" } else { "%-d %b %Y" };
            write!(f, "{} to ", self.first.format(format))?;
        }
        self.last.format("%-d %b %Y").fmt(f)
    }
}
