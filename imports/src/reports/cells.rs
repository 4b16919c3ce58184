//! One row's cells by column name. A cell that cannot be read gives an error with its address.

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use events::charity::{Line, Period, ReportFormat};
use manifests::{Currency, DayOrder, DecimalMark, Figure};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::layout::{Layout, which_zone};
use super::notation;
use super::skus::Found;
use crate::import::{ReadError, excerpt};
use crate::table::{Cell, Sort, StreamedRow, letter};
use crate::values::dates::{self, Written};
use crate::values::numbers;

/// Bounds on an amount's size and decimal places, within which no sum of a report's rows can
/// overflow or lose a digit.
const LARGEST: i64 = 1_000_000_000_000;
const PLACES: u32 = 8;

/// No zone is further from UTC.
const FURTHEST: TimeDelta = TimeDelta::hours(14);

/// One row of a report. Where a method takes `names`, spaces separate the column names, and the
/// first that the report has is used.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub layout: &'a Layout,
    pub row: &'a StreamedRow<'a>,
}

impl Cells<'_> {
    pub fn get(self, names: &str) -> Option<Cell> {
        self.row.cell(self.layout.column(names)?)
    }

    pub fn text(self, names: &str) -> String {
        self.get(names).map(|cell| cell.text).unwrap_or_default()
    }

    /// How messages refer to a cell: `C7 (“n/a”), under Net`.
    pub fn place(self, names: &str) -> String {
        let column = self.layout.column(names).unwrap_or_default();
        let heading = self.layout.header.cell(column).map_or("", |cell| &cell.text);
        let text = excerpt(&self.text(names));
        format!("{}{} (“{text}”), under {}", letter(column), self.row.number(), excerpt(heading))
    }

    /// The message for a bad cell: `C7 (“n/a”), under Net, is not an amount`.
    pub fn wrong(self, names: &str, what: &str) -> String {
        format!("{}, is not {what}", self.place(names))
    }

    pub fn optional(self, names: &str) -> Result<Option<Decimal>, ReadError> {
        let Some(cell) = self.get(names) else { return Ok(None) };
        let marks = || numbers::split_price(&cell.text).map(|(digits, _)| numbers::marks(digits));
        match self.number(&cell) {
            Some(number) => Ok(Some(number)),
            None if self.layout.recipe.hints.decimal_mark.is_none()
                && matches!(marks(), Some(numbers::Marks::Either(_))) =>
            {
                Err(notation::which_mark(&format!("{},", self.place(names))))
            }
            None => Err(self.wrong(names, "an amount").into()),
        }
    }

    pub fn amount(self, names: &str) -> Result<Decimal, ReadError> {
        self.optional(names)?.ok_or_else(|| self.wrong(names, "an amount").into())
    }

    pub fn number(self, cell: &Cell) -> Option<Decimal> {
        let mark = match (
            self.layout.recipe.hints.decimal_mark,
            numbers::split_price(&cell.text).map(|(digits, _)| numbers::marks(digits)),
        ) {
            (Some(mark), _) | (None, Some(numbers::Marks::Only(mark))) => mark,
            (None, Some(numbers::Marks::Plain)) => DecimalMark::Point,
            (None, _) if cell.sort == Sort::Number => DecimalMark::Point,
            (None, _) => return None,
        };
        numbers::amount(cell, mark).filter(|amount| is_in_bounds(*amount))
    }

    pub fn units(self, names: &str) -> Result<i64, ReadError> {
        let units = Some(self.amount(names)?)
            .filter(|amount| amount.is_integer())
            .and_then(|amount| amount.to_i64());
        units.ok_or_else(|| self.wrong(names, "a whole number").into())
    }

    /// The unit price in the cell, multiplied by `units`. The sign is that of `units` alone.
    pub fn times(self, names: &str, units: i64) -> Result<Option<Decimal>, ReadError> {
        let total = |each: Decimal| {
            each.abs().checked_mul(units.into()).filter(|total| is_in_bounds(*total))
        };
        self.optional(names)?
            .map(|each| total(each).ok_or_else(|| self.wrong(names, "a price").into()))
            .transpose()
    }

    pub fn currency(self, names: &str) -> Result<Currency, String> {
        let own = self.get(names).map(|cell| {
            numbers::currency(&cell.text).and_then(|currency| currency.code().parse().ok())
        });
        own.unwrap_or_else(|| self.layout.recipe.hints.currency.clone())
            .ok_or_else(|| self.wrong(names, "a currency"))
    }

    /// Fails if an amount names a currency that is not one of the line's.
    pub fn require_currency_of(self, line: &Line) -> Result<(), String> {
        let own = || {
            line.paid_in
                .iter()
                .chain([&line.currency])
                .filter_map(|currency| numbers::currency(currency.as_str()))
        };
        let is_foreign = |name: &&str| {
            let sign = numbers::split_price(&self.text(name))
                .map(|(_, around)| around.replace(['-', '−', '+', '(', ')', ' '], ""));
            sign.is_some_and(|sign| {
                !sign.is_empty() && !own().any(|currency| numbers::is_sign_of(&sign, currency))
            })
        };
        let foreign = self.layout.store.amounts.split(' ').find(is_foreign);
        foreign.map_or(Ok(()), |name| Err(self.wrong(name, &format!("in {}", line.currency))))
    }

    pub fn has_date(self) -> bool {
        self.layout
            .store
            .dates
            .split(' ')
            .any(|name| self.get(name).is_some_and(|cell| dates::read(&cell, false).is_some()))
    }

    pub fn days(self, first: &str, last: &str) -> Result<Period, ReadError> {
        let day = |names| self.date(names).map(|(day, _)| day);
        let start = day(first)?;
        let end = if self.get(last).is_some() { day(last)? } else { start };
        if end < start {
            return Err(self.wrong(last, "after its start").into());
        }
        Ok(self.layout.whole_days(start, end))
    }

    /// The row's day. It includes the instant if the row has a time whose offset is written or
    /// whose zone is known.
    pub fn moment(self, date: &str, time: &str) -> Result<Period, ReadError> {
        let (day, dated) = self.date(date)?;
        let written = match self.get(time).map(|cell| dates::time(&cell)) {
            Some(Some(timed)) => timed,
            Some(None) if self.layout.store.format == ReportFormat::Mapped => {
                return Err(self.wrong(time, "a time of day").into());
            }
            // If a store's time cannot be read, as with an ambiguous zone, the day is still used.
            _ => dated,
        };
        let Some(seconds) = written.seconds else { return Ok(self.layout.whole_days(day, day)) };
        let civil = day.and_time(NaiveTime::MIN) + TimeDelta::seconds(seconds.into());
        let instant = match (written.offset_on(day), &self.layout.zone) {
            (Some(offset), _) => civil.and_utc() - TimeDelta::seconds(offset.into()),
            (None, Some(zone)) => zone.to_instant(civil),
            (None, None) => {
                let mut cuts = self.layout.recipe.cuts.iter();
                if cuts.any(|cut| (civil.and_utc() - *cut).abs() <= FURTHEST)
                    && !matches!(self.sku(), Found::Other)
                {
                    let place = self.place(date);
                    return Err(which_zone(&format!("{place}, is near the drive's start or end")));
                }
                return Ok(Period::days(day, day));
            }
        };
        Ok(Period { first: day, last: day, times: Some([instant; 2]) })
    }

    /// A sale of one unit for nothing, for a store's reader to fill in. It has no SKU yet.
    pub fn line(self, period: Period, currency: Currency, country: &str) -> Line {
        Line {
            period,
            sku: String::new(),
            country: excerpt(&self.text(country)),
            currency,
            paid_in: None,
            refund: false,
            sold: None,
            units: 1,
            gross: None,
            tax: None,
            net: Figure::default(),
            rows: 1,
            row: self.row.number() as u32,
        }
    }

    /// What is left of `amount` once the store has its share.
    pub fn after_share(self, amount: Decimal) -> Figure {
        let share = self.layout.recipe.hints.store_share.map(|share| share.0).unwrap_or_default();
        Figure(amount * (Decimal::ONE - share.normalize() / Decimal::ONE_HUNDRED))
    }

    fn date(self, names: &str) -> Result<(NaiveDate, Written), ReadError> {
        let Some((written, None)) = self.get(names).and_then(|cell| dates::read(&cell, false))
        else {
            return Err(self.wrong(names, "a date").into());
        };
        let order = match self.layout.recipe.hints.day_order.or(written.day.proves()) {
            Some(order) => order,
            None if written.day.is_ambiguous() => {
                return Err(notation::which_order(&format!("{},", self.place(names))));
            }
            None => DayOrder::DayFirst,
        };
        let year = written.year.filter(|year| (1970..2100).contains(year));
        let day = year.and_then(|year| written.day.in_year(year, order));
        Ok((day.ok_or_else(|| self.wrong(names, "a date in the order of the others"))?, written))
    }
}

pub fn is_in_bounds(amount: Decimal) -> bool {
    amount.abs() < LARGEST.into() && amount.scale() <= PLACES
}
