//! What all charts share: axes with round ticks, and the values that pointing at a place shows.
//!
//! Places are percentages of the plot, from its top left, so that a chart fills any width while its
//! text keeps its size.

use chrono::{Datelike, NaiveDate, Timelike};
use manifests::time::Instant;

use crate::outcomes::words::figure;

/// An axis is cut into at most about so many steps, whose labels fit a phone's width.
const STEPS: f64 = 5.0;

/// All of a chart but its marks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frame {
    pub across: Axis,
    pub up: Axis,
    /// From left to right.
    pub spots: Vec<Spot>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    pub label: String,
    pub ticks: Vec<Tick>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tick {
    pub place: f64,
    pub label: String,
}

/// An upright strip of the plot, and what it holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Spot {
    /// Where its mark is.
    pub x: f64,
    pub left: f64,
    pub width: f64,
    pub lines: Vec<String>,
}

impl Spot {
    /// A spot for each of `marks`, which reaches halfway to its neighbours. Marks at one place share one.
    pub fn around(marks: impl IntoIterator<Item = (f64, Vec<String>)>) -> Vec<Self> {
        let mut marks: Vec<_> = marks.into_iter().collect();
        marks.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        let mut spots: Vec<Self> = Vec::new();
        for (x, lines) in marks {
            let left = match spots.last_mut() {
                Some(last) if last.x == x => {
                    last.lines.extend(lines);
                    continue;
                }
                Some(last) => {
                    let halfway = rounded((last.x + x) / 2.0);
                    last.width = rounded(halfway - last.left);
                    halfway
                }
                None => 0.0,
            };
            spots.push(Self { x, left, width: rounded(100.0 - left), lines });
        }
        spots
    }
}

/// The values that an axis spans.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Scale {
    /// From `low` to `high` exactly.
    pub fn between(low: f64, high: f64) -> Self {
        let least = if high > low { (high - low) / STEPS } else { 1.0 };
        let power = libm::pow(10.0, least.log10().floor());
        // The margin keeps an error in the last place from choosing the next step up.
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least * 0.999);
        Self { low, high, step: factor.unwrap_or(10.0) * power }
    }

    /// The same with no tick between whole numbers, for what is counted.
    #[must_use]
    pub fn whole(self) -> Self {
        Self { step: self.step.max(1.0), ..self }
    }

    /// The same widened to the nearest ticks, so that it starts and ends on one.
    #[must_use]
    pub fn widened(self) -> Self {
        let low = (self.low / self.step + 1e-9).floor() * self.step;
        let high = (self.high / self.step - 1e-9).ceil() * self.step;
        Self { low, high: high.max(low + self.step), ..self }
    }

    /// The place of `value` from the left. A scale of one value has it in the middle.
    pub fn x(self, value: f64) -> f64 {
        let part =
            if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        rounded(part.clamp(0.0, 1.0) * 100.0)
    }

    /// The place of `value` from the top.
    pub fn y(self, value: f64) -> f64 {
        rounded(100.0 - self.x(value))
    }

    pub fn across(self, label: &str, write: impl Fn(f64) -> String) -> Axis {
        let ticks = self.values().map(|value| Tick { place: self.x(value), label: write(value) });
        Axis { label: label.into(), ticks: ticks.collect() }
    }

    pub fn up(self, label: &str, write: impl Fn(f64) -> String) -> Axis {
        let ticks = self.values().map(|value| Tick { place: self.y(value), label: write(value) });
        Axis { label: label.into(), ticks: ticks.collect() }
    }

    /// An upright axis of amounts. If one of its ticks is in thousands, they all are.
    pub fn up_briefly(self, label: &str) -> Axis {
        let is_in_thousands = self.high.max(-self.low) >= 1e4;
        self.up(label, |value| match value.abs() {
            1e3..1e4 if is_in_thousands => format!("{}k", brief(value / 1e3)),
            _ => brief(value),
        })
    }

    /// An axis of dates, for a scale of [`day_number`]s. Its ticks are days, Mondays or firsts of months.
    pub fn dates(self, label: &str) -> Axis {
        let days = self.high - self.low;
        let every = |unit: f64| (days / unit / STEPS).ceil().max(1.0) as i32;
        let is_round = |date: &NaiveDate| match days {
            ..=20.0 => date.num_days_from_ce() % every(1.0) == 0,
            ..=105.0 => (date.num_days_from_ce() - 1) % (7 * every(7.0)) == 0,
            _ => date.day() == 1 && (date.year() * 12 + date.month0() as i32) % every(30.4) == 0,
        };
        let format = if days > 105.0 { "%b %Y" } else { "%-d %b" };
        let tick = |date: NaiveDate| Tick {
            place: self.x(day_number(date)),
            label: date.format(format).to_string(),
        };
        let numbers = self.low.ceil() as i32..=self.high.floor() as i32;
        let dates = numbers.filter_map(NaiveDate::from_num_days_from_ce_opt);
        let mut ticks: Vec<_> = dates.filter(is_round).map(tick).collect();
        if ticks.is_empty() {
            ticks.extend(NaiveDate::from_num_days_from_ce_opt(self.low as i32).map(tick));
        }
        Axis { label: label.into(), ticks }
    }

    fn values(self) -> impl Iterator<Item = f64> {
        let first = (self.low / self.step - 1e-9).ceil();
        let values =
            (0..=2 * STEPS as u32).map(move |count| (first + f64::from(count)) * self.step);
        values.take_while(move |value| *value <= self.high + self.step * 1e-9)
    }
}

/// A date as a value on a scale.
pub fn day_number(date: NaiveDate) -> f64 {
    date.num_days_from_ce().into()
}

/// An instant on the scale of [`day_number`], in UTC.
pub fn instant_number(instant: Instant) -> f64 {
    day_number(instant.date_naive()) + f64::from(instant.num_seconds_from_midnight()) / 86_400.0
}

/// A tick's value in few letters: "0.5", "1500", "20k", "2.5M".
pub fn brief(value: f64) -> String {
    let (value, suffix) = match value.abs() {
        1e9.. => (value / 1e9, "B"),
        1e6.. => (value / 1e6, "M"),
        1e4.. => (value / 1e3, "k"),
        _ => (value, ""),
    };
    // Readers in many languages would take the comma of "1,500" for a decimal mark.
    let digits = figure(value).replace(',', "");
    let digits = if digits.contains('.') { digits.trim_end_matches('0') } else { &digits };
    format!("{}{suffix}", digits.trim_end_matches('.'))
}

/// A place, to two decimals.
pub fn rounded(place: f64) -> f64 {
    (place * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|tick| tick.label.as_str()).collect()
    }

    #[test]
    fn ticks_are_round_whatever_the_values() {
        let up = |low, high| Scale::between(low, high).widened().up_briefly("");
        assert_eq!(labels(&up(0.0, 20_000.0)), ["0", "5k", "10k", "15k", "20k"]);
        assert_eq!(labels(&up(0.0, 76_600.0)), ["0", "20k", "40k", "60k", "80k"]);
        assert_eq!(labels(&up(-0.011, 0.3)), ["−0.1", "0", "0.1", "0.2", "0.3"]);
        assert_eq!(labels(&up(0.0, 0.0)), ["0", "1"]);
        assert_eq!(labels(&Scale::between(0.0, 2.0).whole().across("", brief)), ["0", "1", "2"]);
    }

    #[test]
    fn dates_are_mondays_over_weeks_and_firsts_over_months() {
        let start = day_number(NaiveDate::from_ymd_opt(2027, 1, 1).unwrap());
        let dates = |days: f64| Scale::between(start, start + days).dates("");
        assert_eq!(labels(&dates(28.0)), ["4 Jan", "11 Jan", "18 Jan", "25 Jan"]);
        assert_eq!(labels(&dates(110.0)), ["Jan 2027", "Feb 2027", "Mar 2027", "Apr 2027"]);
    }

    #[test]
    fn spots_share_the_width_between_them() {
        let spots = Spot::around([100.0, 0.0, 20.0, 20.0].map(|x| (x, vec![String::new()])));
        let strips: Vec<_> =
            spots.iter().map(|spot| (spot.left, spot.width, spot.lines.len())).collect();
        assert_eq!(strips, [(0.0, 10.0, 1), (10.0, 50.0, 2), (60.0, 40.0, 1)]);
    }
}
