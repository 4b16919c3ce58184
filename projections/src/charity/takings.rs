//! What lines come to in the drive's currency.

use std::collections::BTreeMap;

use events::charity::Line;
use events::charity::statement::{CurrencyTakings, Obstacle, ObstacleCode, Takings};
use manifests::Currency;
use manifests::kinds::Basis;
use num_traits::{One, ToPrimitive, Zero};

use super::exact::{Exact, exact, in_full, percent, stated, whole};
use super::judging::Judged;
use super::rates::Conversion;
use super::{Ledger, decimal_places};

/// A sum of lines in the drive's currency. If any line lacks an amount, the sum lacks it too.
#[derive(Clone)]
pub struct Tally {
    pub units: Exact,
    sales: Option<Exact>,
    refunds: Option<Exact>,
    tax: Option<Exact>,
    pub net: Option<Exact>,
}

/// Units and net receipts in each currency, as reported.
#[derive(Default)]
pub struct Unconverted(BTreeMap<Currency, Receipts>);

#[derive(Default)]
struct Receipts {
    units: Exact,
    net: Exact,
}

impl Judged<'_> {
    /// The fraction of the line that is eligible.
    pub fn part(&self) -> Exact {
        self.questions[0].and_then(|asked| asked.percent).map_or(Exact::one(), percent)
    }
}

impl Ledger {
    /// What a line that counts adds to the pledge, and how it is converted.
    pub(crate) fn pledge_of(
        &self,
        judged: &Judged,
    ) -> Result<(Exact, Option<Conversion>), Obstacle> {
        let terms = &self.terms;
        let line = judged.line;
        if terms.basis == Basis::PerUnit {
            let each = exact(terms.per_unit.map(|per_unit| per_unit.0).unwrap_or_default());
            return Ok((whole(line.units) * each * judged.part(), None));
        }
        let gross = line.gross.map(|gross| exact(gross.0)).ok_or_else(|| Obstacle {
            code: ObstacleCode::Coverage,
            message: format!("{} does not say what players paid.", judged.report.filename),
        });
        let after_tax = judged.questions[1].and_then(|asked| asked.percent).map(percent);
        let (amount, currency) = match (terms.basis, line.tax) {
            (Basis::Gross, _) => (gross?, paid_in(line)),
            (Basis::NetOfTax, Some(tax)) => (gross? - exact(tax.0), paid_in(line)),
            (Basis::NetOfTax, None) => {
                (gross? * after_tax.unwrap_or_else(Exact::one), paid_in(line))
            }
            _ => (exact(line.net.0), &line.currency),
        };
        if amount.is_zero() {
            return Ok((amount, None));
        }
        let conversion = self
            .conversion(Some(judged.report), currency, line.period.last)
            .map_err(|from| self.lacks_rate(&from))?;
        let kept =
            if terms.basis == Basis::NetReceipts { conversion.kept.clone() } else { Exact::one() };
        let pledge =
            amount * kept * &conversion.exchange * judged.part() * percent(terms.percent.0);
        Ok((pledge, Some(conversion)))
    }

    pub(super) fn lacks_rate(&self, from: &Currency) -> Obstacle {
        let message = format!("There is no rate from {from} to {}.", self.terms.currency);
        Obstacle { code: ObstacleCode::Rate, message }
    }

    pub(super) fn tally(&self, judged: &Judged) -> Tally {
        let line = judged.line;
        let part = judged.part();
        let converted = |amount: Option<manifests::Figure>, currency, is_withheld_from: bool| {
            let amount = exact(amount?.0) * &part;
            if amount.is_zero() {
                return Some(amount);
            }
            let by = self.conversion(Some(judged.report), currency, line.period.last).ok()?;
            Some(amount * by.exchange * if is_withheld_from { by.kept } else { Exact::one() })
        };
        let gross = converted(line.gross, paid_in(line), false);
        let none = Some(Exact::zero());
        let (sales, refunds) = if line.refund { (none, gross) } else { (gross, none) };
        Tally {
            units: whole(line.units) * &part,
            sales,
            refunds,
            tax: converted(line.tax, paid_in(line), false),
            net: converted(Some(line.net), &line.currency, true),
        }
    }
}

fn paid_in(line: &Line) -> &Currency {
    line.paid_in.as_ref().unwrap_or(&line.currency)
}

impl Default for Tally {
    fn default() -> Self {
        let zero = || Some(Exact::zero());
        Self { units: Exact::zero(), sales: zero(), refunds: zero(), tax: zero(), net: zero() }
    }
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.units += &other.units;
        for (own, more) in [
            (&mut self.sales, &other.sales),
            (&mut self.refunds, &other.refunds),
            (&mut self.tax, &other.tax),
            (&mut self.net, &other.net),
        ] {
            *own = own.take().zip(more.as_ref()).map(|(own, more)| own + more);
        }
    }

    pub fn stated(&self, places: u8) -> Takings {
        let state = |amount: &Option<Exact>| amount.as_ref().map(|amount| stated(amount, places));
        let paid =
            self.sales.as_ref().zip(self.refunds.as_ref()).map(|(sales, refunds)| sales + refunds);
        let deductions = self.net.as_ref().zip(paid).map(|(net, paid)| net - paid);
        let fee = deductions.as_ref().zip(self.tax.as_ref()).map(|(both, tax)| both + tax);
        Takings {
            units: units(&self.units),
            gross: state(&self.sales),
            refunds: state(&self.refunds),
            tax: state(&self.tax.as_ref().map(|tax| -tax)),
            fee: state(&fee),
            deductions: state(&deductions),
            net: state(&self.net),
        }
    }
}

impl Unconverted {
    pub fn add(&mut self, line: &Line, part: &Exact) {
        let Receipts { units, net } = self.0.entry(line.currency.clone()).or_default();
        *units += whole(line.units) * part;
        *net += exact(line.net.0) * part;
    }

    pub fn stated(&self) -> BTreeMap<Currency, CurrencyTakings> {
        let state = |(currency, Receipts { units: count, net }): (&Currency, &Receipts)| {
            (
                currency.clone(),
                CurrencyTakings {
                    units: units(count),
                    net: in_full(net, decimal_places(currency)),
                },
            )
        };
        self.0.iter().map(state).collect()
    }
}

/// Whole units, rounded up. A decision on a percent can leave a fraction of a unit.
fn units(count: &Exact) -> i64 {
    count.ceil().to_i64().unwrap_or(i64::MAX)
}
