//! Checks a report's rows against the totals that it states.

use std::collections::BTreeMap;

use events::charity::ReportFormat;
use manifests::{Currency, Figure};
use rust_decimal::Decimal;

use super::cells::Cells;
use crate::table::Cell;
use crate::values::{key, numbers};

#[derive(Default)]
pub struct Totals {
    /// The sum so far of the column that a total would add up.
    sum: Decimal,
    /// Whether a stated total has agreed with the rows.
    pub is_checked: bool,
    pub is_past_the_rows: bool,
    /// Each currency's total in the summary below Apple's detailed report. `None` until that
    /// summary begins.
    summary: Option<BTreeMap<Currency, Decimal>>,
}

impl Totals {
    pub fn add(&mut self, row: Cells) {
        self.sum += row.optional(row.layout.store.totalled).ok().flatten().unwrap_or_default();
    }

    /// Takes in the row if it is part of Apple's summary, whose columns are a country, a currency,
    /// units and proceeds. Returns whether it was.
    pub fn add_to_summary(&mut self, row: Cells) -> Result<bool, String> {
        let Some(summary) = &mut self.summary else { return Ok(false) };
        let currency = row.row.cell(1).and_then(|cell| numbers::currency(&cell.text));
        let currency = currency.and_then(|currency| currency.code().parse().ok());
        let (currency, amount) = currency
            .zip(row.row.cell(3).and_then(|cell| row.number(&cell)))
            .ok_or_else(|| {
            format!("row {} is in the summary, and has no currency or no amount", row.row.number())
        })?;
        *summary.entry(currency).or_default() += amount;
        Ok(true)
    }

    /// Takes in a row with no date if it is a total, a repeat of the header, or what Apple puts
    /// below its total. Returns whether it was. `rows` is how many rows came before it.
    pub fn add_undated(&mut self, row: Cells, rows: u32) -> Result<bool, String> {
        let whole = row.row.to_row();
        let mut filled = whole.filled();
        let label = filled.next().map(|cell| key(&cell.text)).unwrap_or_default();
        let beside = filled.next();
        let stated = |cell: Option<&Cell>| {
            cell.and_then(|cell| row.number(cell))
                .ok_or(format!("row {} is a total with no number", whole.number))
        };
        let is_apples = row.layout.store.format == ReportFormat::AppleFinancial;
        match &*label {
            "totalrows" if is_apples && stated(beside)? != rows.into() => {
                let stated = stated(beside)?;
                return Err(format!("it says that it has {stated} rows, and has {rows}"));
            }
            "totalamount" if is_apples => self.check(stated(beside)?, self.sum)?,
            // Apple's Total_Units leaves returns out, so it is not checked.
            "totalrows" | "totalunits" if is_apples => {}
            "countryofsale" if is_apples && !self.is_checked => {
                self.summary = Some(BTreeMap::new());
            }
            "total" | "totals" | "grandtotal" | "sum" => {
                self.check(stated(row.get(row.layout.store.totalled).as_ref())?, self.sum)?;
            }
            _ => {
                return Ok(
                    self.is_past_the_rows && is_apples || whole.cells == row.layout.header.cells
                );
            }
        }
        self.is_past_the_rows = true;
        Ok(true)
    }

    /// Checks Apple's summary against `earned`, which is what the rows come to in each currency.
    pub fn check_summary(&mut self, earned: &BTreeMap<Currency, Figure>) -> Result<(), String> {
        let Some(summary) = self.summary.take() else { return Ok(()) };
        for currency in summary.keys().chain(earned.keys()) {
            let stated = summary.get(currency).copied().unwrap_or_default();
            let sum = earned.get(currency).map(|sum| sum.0).unwrap_or_default();
            self.check(stated, sum).map_err(|why| format!("in {currency}, {why}"))?;
        }
        Ok(())
    }

    pub fn check(&mut self, stated: Decimal, sum: Decimal) -> Result<(), String> {
        if stated != sum {
            let stated = stated.normalize();
            let sum = sum.normalize();
            return Err(format!("it gives its total as {stated}, and its rows add up to {sum}"));
        }
        self.is_checked = true;
        Ok(())
    }
}
