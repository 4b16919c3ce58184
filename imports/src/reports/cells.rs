//! One row's cells by name, each refused with its place if it cannot be read.

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use events::charity::{Line, Period};
use manifests::{Currency, DayOrder, DecimalMark, Figure};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::layout::Layout;
use crate::import::excerpt;
use crate::table::{Cell, Passing, letter};
use crate::values::dates::{self, Written};
use crate::values::numbers;

/// With these, no sum of a report's rows can overflow or lose a digit.
const LARGEST: i64 = 1_000_000_000_000;
const PLACES: u32 = 8;

/// Where a method takes `names`, they are parted by spaces, and the first that the report has counts.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub layout: &'a Layout,
    pub row: &'a Passing<'a>,
}

impl Cells<'_> {
    pub fn get(self, names: &str) -> Option<Cell> {
        self.row.cell(self.layout.column(names)?)
    }

    pub fn text(self, names: &str) -> String {
        self.get(names).map(|it| it.text).unwrap_or_default()
    }

    /// `C7 (“n/a”), under Net, is not an amount`.
    pub fn wrong(self, names: &str, what: &str) -> String {
        let column = self.layout.column(names).unwrap_or_default();
        let heading = self.layout.header.cell(column).map_or("", |it| &it.text);
        let (place, text) =
            (format!("{}{}", letter(column), self.row.number()), excerpt(&self.text(names)));
        format!("{place} (“{text}”), under {}, is not {what}", excerpt(heading))
    }

    pub fn optional(self, names: &str) -> Result<Option<Decimal>, String> {
        self.get(names)
            .map(|cell| self.number(&cell).ok_or_else(|| self.wrong(names, "an amount")))
            .transpose()
    }

    pub fn amount(self, names: &str) -> Result<Decimal, String> {
        self.optional(names)?.ok_or_else(|| self.wrong(names, "an amount"))
    }

    pub fn number(self, cell: &Cell) -> Option<Decimal> {
        let mark = match (
            self.layout.recipe.hints.decimal_mark,
            numbers::split_price(&cell.text).map(|it| numbers::marks(it.0)),
        ) {
            (Some(mark), _) | (None, Some(numbers::Marks::Only(mark))) => mark,
            (None, Some(numbers::Marks::Plain)) => DecimalMark::Point,
            (None, _) if cell.sort == crate::table::Sort::Number => DecimalMark::Point,
            (None, _) => return None,
        };
        numbers::amount(cell, mark).filter(|it| is_in_bounds(*it))
    }

    pub fn units(self, names: &str) -> Result<i64, String> {
        let units =
            Some(self.amount(names)?).filter(|it| it.is_integer()).and_then(|it| it.to_i64());
        units.ok_or_else(|| self.wrong(names, "a whole number"))
    }

    /// A price for one, times `units`. The sign is that of the units alone.
    pub fn times(self, names: &str, units: i64) -> Result<Option<Decimal>, String> {
        let total =
            |each: Decimal| each.abs().checked_mul(units.into()).filter(|it| is_in_bounds(*it));
        self.optional(names)?
            .map(|each| total(each).ok_or_else(|| self.wrong(names, "a price")))
            .transpose()
    }

    pub fn currency(self, names: &str) -> Result<Currency, String> {
        let own = self
            .get(names)
            .map(|it| numbers::currency(&it.text).and_then(|it| it.code().parse().ok()));
        own.unwrap_or_else(|| self.layout.recipe.hints.currency.clone())
            .ok_or_else(|| self.wrong(names, "a currency"))
    }

    /// An amount that names a currency must name one of the line's.
    pub fn require_currency_of(self, line: &Line) -> Result<(), String> {
        let own = || {
            line.paid_in
                .iter()
                .chain([&line.currency])
                .filter_map(|it| numbers::currency(it.as_str()))
        };
        let is_foreign = |name: &&str| {
            let sign = numbers::split_price(&self.text(name))
                .map(|it| it.1.replace(['-', '−', '+', '(', ')', ' '], ""));
            sign.is_some_and(|sign| {
                !sign.is_empty() && !own().any(|it| numbers::is_sign_of(&sign, it))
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
            .any(|it| self.get(it).is_some_and(|it| dates::read(&it, false).is_some()))
    }

    pub fn days(self, first: &str, last: &str) -> Result<Period, String> {
        let start = self.date(first)?.0;
        let end = if self.get(last).is_some() { self.date(last)?.0 } else { start };
        (start <= end)
            .then(|| Period::days(start, end))
            .ok_or_else(|| self.wrong(last, "after its start"))
    }

    /// With its instant, if it has a time whose offset is written, or is `usual`.
    pub fn moment(self, date: &str, time: &str, usual: Option<i32>) -> Result<Period, String> {
        let (day, written) = self.date(date)?;
        // A zone that is not one for certain leaves the day, which is enough but at the window's edge.
        let written = self.get(time).and_then(|it| dates::time(&it)).unwrap_or(written);
        let instant =
            written.seconds.zip(written.offset_on(day).or(usual)).map(|(seconds, offset)| {
                day.and_time(NaiveTime::MIN).and_utc()
                    + TimeDelta::seconds(i64::from(seconds) - i64::from(offset))
            });
        Ok(Period { first: day, last: day, times: instant.map(|it| [it, it]) })
    }

    /// A sale of one unit for nothing, for a store's reader to fill in.
    pub fn line(self, period: Period, currency: Currency, country: &str) -> Line {
        let sku = self.get(self.layout.store.sku).map(|it| it.text);
        Line {
            period,
            sku: sku.or_else(|| self.layout.recipe.hints.sku.clone()).unwrap_or_default(),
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
        let share = self.layout.recipe.hints.store_share.map(|it| it.0).unwrap_or_default();
        Figure(amount * (Decimal::ONE - share.normalize() / Decimal::ONE_HUNDRED))
    }

    fn date(self, names: &str) -> Result<(NaiveDate, Written), String> {
        let read = || {
            let (written, None) = dates::read(&self.get(names)?, false)? else { return None };
            let order = self.layout.recipe.hints.day_order.or(written.day.proves());
            let order = order.or((!written.day.is_ambiguous()).then_some(DayOrder::DayFirst))?;
            let year = written.year.filter(|it| (1970..2100).contains(it))?;
            Some((written.day.in_year(year, order)?, written))
        };
        read().ok_or_else(|| self.wrong(names, "a date in the order of the others"))
    }
}

fn is_in_bounds(amount: Decimal) -> bool {
    amount.abs() < LARGEST.into() && amount.scale() <= PLACES
}
