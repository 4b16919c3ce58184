//! Converts a store's currency to the drive's. A missing rate is never taken for 1, or for 0.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use events::charity::{Inherited, Period, Rate, Report, entry_id};
use manifests::{Currency, listed};
use num_traits::One;
use rust_decimal::Decimal;

use super::Ledger;
use super::exact::{Exact, exact};
use super::superseding::{follows_on, is_paid_by};

pub struct Conversion {
    pub exchange: Exact,
    /// The part of the earnings that the store did not withhold.
    pub kept: Exact,
    sources: Vec<String>,
}

/// The currency that has no rate to the drive's.
pub type Missing = Currency;

impl Ledger {
    /// How `currency` becomes the drive's: by what the store paid for it, if that is known, and
    /// from there by a recorded rate.
    pub(super) fn conversion(
        &self,
        report: Option<&Report>,
        currency: &Currency,
        day: NaiveDate,
    ) -> Result<Conversion, Missing> {
        let mut conversion =
            Conversion { exchange: Exact::one(), kept: Exact::one(), sources: Vec::new() };
        let mut currency = currency;
        let mut reports = Vec::from_iter(report);
        let payment = self
            .all_reports()
            .filter(|summary| {
                report.is_some_and(|own| is_paid_by(own, summary)) && !self.is_superseded(summary)
            })
            .find_map(|summary| Some((summary, summary.contents.payments.get(currency)?)))
            .filter(|(_, payment)| {
                payment.earned.0 > Decimal::ZERO && payment.owed.0 > Decimal::ZERO
            });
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

    /// The rate to use on `day`. A rate that was recorded for these `reports` comes first, then one
    /// that they inherited, then a general one. Among equals it is the latest up to `day`, or else
    /// the next.
    fn rate(&self, reports: &[&Report], from: &Currency, day: NaiveDate) -> Option<&Rate> {
        let to = &self.terms.currency;
        let fitting = self.rates.values().filter(|rate| {
            [(from, to), (to, from)].contains(&(&rate.from, &rate.to))
                && rate.rate.0 > Decimal::ZERO
                && rate.report.is_none_or(|own| reports.iter().any(|report| report.hash == own))
                && limit_of(rate).is_none_or(|days| days.holds(Period::days(day, day)))
        });
        fitting.min_by_key(|rate| {
            (
                rate.report.is_none(),
                rate.inherited.is_some(),
                rate.date > day,
                (rate.date - day).abs(),
            )
        })
    }

    /// The rates of `report`, less any inherited one for a currency that it has its own rate for.
    pub(super) fn own_rates(&self, report: &Report) -> Vec<&Rate> {
        let own = self.rates.values().filter(|rate| rate.report == Some(report.hash));
        let is_outranked = |rate: &Rate| {
            rate.inherited.is_some()
                && own.clone().any(|other| {
                    other.inherited.is_none() && self.foreign(other) == self.foreign(rate)
                })
        };
        own.clone().filter(|rate| !is_outranked(rate)).collect()
    }

    /// The currency of `rate` that is not the drive's.
    pub(super) fn foreign<'a>(&self, rate: &'a Rate) -> &'a Currency {
        if rate.from == self.terms.currency { &rate.to } else { &rate.from }
    }

    /// The rates that `report` takes over from the reports that it supersedes or adds to. Without
    /// them its lines would fall back on some older rate, and nobody would be told.
    pub(super) fn rates_to_inherit(&self, report: &Report, earlier: &[&Report]) -> Vec<Rate> {
        let is_a_new_version = matches!(earlier, [only] if !follows_on(report, only));
        let mut rates = BTreeMap::new();
        for source in earlier {
            for rate in self.own_rates(source) {
                let days = limit_of(rate).or((!is_a_new_version).then_some(source.contents.covers));
                let inherited = Some(Inherited { from: source.hash, days });
                let rate = Rate { report: Some(report.hash), inherited, ..rate.clone() };
                if days.is_none_or(|days| days.meets(report.contents.covers)) {
                    rates.insert(entry_id(&rate), rate);
                }
            }
        }
        rates.into_iter().filter(|(id, _)| !self.holds(id)).map(|(_, rate)| rate).collect()
    }
}

fn limit_of(rate: &Rate) -> Option<Period> {
    rate.inherited?.days
}

impl Conversion {
    pub fn in_words(&self) -> Option<String> {
        (!self.sources.is_empty()).then(|| listed(&self.sources, "and then"))
    }
}
