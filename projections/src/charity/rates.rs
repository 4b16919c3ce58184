//! From a store's currency to the drive's. A missing rate is never taken for 1, or for 0.

use chrono::NaiveDate;
use events::charity::{Rate, Report};
use manifests::{Currency, listed};
use num_traits::One;
use rust_decimal::Decimal;

use super::Ledger;
use super::coverage::is_paid_by;
use super::exact::{Exact, exact};

pub struct Conversion {
    pub exchange: Exact,
    /// The part of the earnings that the store did not withhold.
    pub kept: Exact,
    sources: Vec<String>,
}

/// The currency that has no rate to the drive's.
pub type Missing = Currency;

impl Ledger {
    /// By what the store paid, if that is known, and from there by a recorded rate.
    pub(super) fn conversion(
        &self,
        report: Option<&Report>,
        currency: &Currency,
        day: NaiveDate,
    ) -> Result<Conversion, Missing> {
        let mut conversion =
            Conversion { exchange: Exact::one(), kept: Exact::one(), sources: Vec::new() };
        let (mut currency, mut reports) = (currency, Vec::from_iter(report));
        let payment = self
            .all_reports()
            .filter(|it| {
                report.is_some_and(|own| is_paid_by(own, it))
                    && self.superseding(it).next().is_none()
            })
            .find_map(|it| Some((it, it.contents.payments.get(currency)?)))
            .filter(|(_, it)| it.earned.0 > Decimal::ZERO && it.owed.0 > Decimal::ZERO);
        if let Some((summary, payment)) = payment {
            conversion.exchange = exact(payment.paid.0) / exact(payment.owed.0);
            conversion.kept = exact(payment.owed.0) / exact(payment.earned.0);
            conversion.sources.push(format!(
                "{} {} paid for {} {currency} ({})",
                payment.paid, payment.paid_in, payment.earned, summary.filename
            ));
            currency = &payment.paid_in;
            reports.push(summary);
        }
        if *currency != self.terms.currency {
            let rate = self.rate(&reports, currency, day).ok_or_else(|| currency.clone())?;
            let quoted = exact(rate.rate.0);
            conversion.exchange *= if rate.from == *currency { quoted } else { quoted.recip() };
            let Rate { from, to, rate, date, source, .. } = rate;
            conversion.sources.push(format!("1 {from} = {rate} {to} ({source}, {date})"));
        }
        Ok(conversion)
    }

    /// One for these very reports comes first. Then the latest up to `day`, or else the next.
    fn rate(&self, reports: &[&Report], from: &Currency, day: NaiveDate) -> Option<&Rate> {
        let to = &self.terms.currency;
        let fitting = self.rates.values().filter(|rate| {
            [(from, to), (to, from)].contains(&(&rate.from, &rate.to))
                && rate.rate.0 > Decimal::ZERO
                && rate.report.is_none_or(|own| reports.iter().any(|it| it.hash == own))
        });
        fitting.min_by_key(|it| (it.report.is_none(), it.date > day, (it.date - day).abs()))
    }
}

impl Conversion {
    pub fn in_words(&self) -> Option<String> {
        (!self.sources.is_empty()).then(|| listed(&self.sources, "and then"))
    }
}
