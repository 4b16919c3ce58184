//! Each store's formats: the columns that one is known by, and what one of its rows means.

use std::collections::HashSet;

use events::charity::{Line, Payment, ReportFormat, Skipped};
use manifests::Currency;
use rust_decimal::Decimal;

use super::cells::Cells;
use super::columns::name_of;
use super::layout::TITLE_ROWS;
use crate::import::ReadError;
use crate::table::Row;

mod apple;
mod google;
mod mapped;
mod steam;
mod stripe;

pub use google::add_vat;
pub use mapped::MAPPED;

const PACIFIC: &str = "America/Los_Angeles";

/// One format of report. Columns are named as `values::key` normalises their headings, and spaces
/// separate the names in a list.
pub struct Store {
    pub format: ReportFormat,
    /// The store's name in a drive's `skus`.
    pub name: &'static str,
    /// The zone that the store counts days in, if that is always the same.
    pub zone: Option<&'static str>,
    /// The columns that identify the format. A report must have one column from each list.
    pub needs: &'static [&'static str],
    /// The format's other columns: first those that are read if present, then those that change
    /// nothing.
    pub others: &'static str,
    pub dates: &'static str,
    pub amounts: &'static str,
    pub sku: &'static str,
    /// The column with a second name for what is sold.
    pub product: &'static str,
    /// The column that says which of the account's apps a row is for.
    pub app: &'static str,
    /// The column that ties a refund to its sale.
    pub order: &'static str,
    /// The column that a total is the sum of.
    pub totalled: &'static str,
    pub read: fn(Cells) -> Result<Meaning, ReadError>,
}

pub enum Meaning {
    /// A ledger line, and a second one if the row holds both sales and refunds.
    Lines(Line, Option<Box<Line>>),
    /// A row that does not count. Its line gives the day, which the report still covers.
    Skipped(Skipped, Line),
    Payment(Currency, Payment),
    /// What Apple paid in all.
    Paid(Decimal),
    Nothing,
}

pub const KNOWN: [&Store; 10] = [
    &apple::FINANCIAL,
    &apple::DETAILED,
    &apple::SALES,
    &apple::PAYMENTS,
    &google::EARNINGS,
    &google::SALES,
    &steam::DAILY,
    &steam::BY_COUNTRY,
    &stripe::BALANCE,
    &stripe::HISTORY,
];

/// The defaults for a format.
const BLANK: Store = Store {
    format: ReportFormat::Mapped,
    name: "",
    zone: None,
    needs: &[],
    others: "",
    dates: "",
    amounts: "",
    sku: "",
    product: "",
    app: "",
    order: "",
    totalled: "",
    read: mapped::read,
};

/// The place of the first row that is a known format's header, and that format.
pub fn recognise(rows: &[Row]) -> Option<(usize, &'static Store)> {
    rows.iter().take(TITLE_ROWS).enumerate().find_map(|(place, row)| {
        let names: HashSet<_> = row.filled().map(|cell| name_of(&cell.text)).collect();
        Some((place, KNOWN.into_iter().find(|store| store.fits(|name| names.contains(name)))?))
    })
}

impl Store {
    pub fn fits(&self, has: impl Fn(&str) -> bool) -> bool {
        self.needs.iter().all(|names| names.split(' ').any(&has))
    }

    pub fn knows(&self, name: &str) -> bool {
        let mut known = self.needs.iter().chain([&self.others]).flat_map(|names| names.split(' '));
        known.any(|own| own == name)
            || self.format == ReportFormat::StripeBalance && stripe::is_ignored(name)
    }
}

fn dollars() -> Currency {
    "USD".parse().expect("a currency")
}
