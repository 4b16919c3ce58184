//! The days that the rows above a header name.

use chrono::{Datelike, Months, NaiveDate};
use events::charity::{Period, ReportFormat};
use manifests::DayOrder;

use crate::table::{Cell, Row};
use crate::values::{dates, key};

/// Reads Steam's `2027-02-01 - 2027-02-28`, or Apple's `(February, 2027)` or its `Start Date` and
/// `End Date` rows.
pub fn days(rows: &[Row], format: ReportFormat, order: Option<DayOrder>) -> Option<Period> {
    let title: Vec<_> = rows.iter().flat_map(Row::filled).map(|cell| cell.text.as_str()).collect();
    let title = title.join(" ");
    let day = |cell: &Cell| {
        let (written, _) = dates::read(cell, false)?;
        written.day.in_year(written.year?, order.unwrap_or(DayOrder::MonthFirst))
    };
    let period = match format {
        ReportFormat::Steam => {
            let words = title.split([' ', ':', '(', ')']);
            let mut days = words.filter_map(|word| word.parse::<NaiveDate>().ok());
            Period::days(days.next()?, days.next()?)
        }
        ReportFormat::ApplePayments => {
            let (_, bracketed) = title.rsplit_once('(')?;
            let month = bracketed.split(')').next()?;
            let first = day(&Cell::tidy(&format!("1 {month}")))?;
            Period::days(first, first.checked_add_months(Months::new(1))?.pred_opt()?)
        }
        ReportFormat::AppleFinancial => {
            let beside = |label: &str| {
                rows.iter().find_map(|row| {
                    let mut filled = row.filled();
                    filled.next().filter(|cell| key(&cell.text) == label)?;
                    day(filled.next()?)
                })
            };
            Period::days(beside("startdate")?, beside("enddate")?)
        }
        _ => return None,
    };
    let is_in_range = |day: NaiveDate| (1970..2100).contains(&day.year());
    (is_in_range(period.first) && is_in_range(period.last)).then_some(period)
}
