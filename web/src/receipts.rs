//! A drive's net receipts as the bars of a chart. They use floating point, so they are for display
//! only.

use std::collections::BTreeMap;

use api::PeriodTakings;
use chrono::NaiveDate;

#[derive(Debug, Default, PartialEq)]
pub struct Bar {
    pub day: NaiveDate,
    /// What is reported for this day alone.
    pub daily: f64,
    /// This day's even share of what is reported for longer periods.
    pub spread: f64,
}

/// One bar for each day from the first period to the last. A day with only refunds has no height.
pub fn bars(periods: &[PeriodTakings]) -> Vec<Bar> {
    let days = |first: NaiveDate, last| first.iter_days().take_while(move |day| *day <= last);
    let Some(whole) =
        periods.iter().map(|takings| takings.period).reduce(|one, other| one.with(other))
    else {
        return Vec::new();
    };
    let mut bars: BTreeMap<_, _> =
        days(whole.first, whole.last).map(|day| (day, Bar { day, ..Bar::default() })).collect();
    for PeriodTakings { period, net } in periods {
        let net =
            net.as_ref().and_then(|amount| amount.0.parse::<f64>().ok()).unwrap_or(0.0).max(0.0);
        let count = days(period.first, period.last).count();
        for (_, bar) in bars.range_mut(period.first..=period.last.max(period.first)) {
            let height = if count == 1 { &mut bar.daily } else { &mut bar.spread };
            *height += net / count as f64;
        }
    }
    bars.into_values().collect()
}

#[cfg(test)]
mod tests {
    use api::Sum;
    use events::charity::Period;

    use super::*;

    #[test]
    fn a_longer_period_is_spread_over_its_days_and_an_empty_day_keeps_its_place() {
        let day = |day| NaiveDate::from_ymd_opt(2027, 2, day).unwrap();
        let takings = |first, last, net| PeriodTakings {
            period: Period::days(day(first), day(last)),
            net: Some(Sum::of(net)),
        };
        let bars = bars(&[takings(1, 2, 10), takings(2, 2, 7), takings(4, 4, -3)]);
        let heights: Vec<_> = bars.iter().map(|bar| (bar.daily, bar.spread)).collect();
        assert_eq!(heights, [(0.0, 5.0), (7.0, 5.0), (0.0, 0.0), (0.0, 0.0)]);
    }
}
