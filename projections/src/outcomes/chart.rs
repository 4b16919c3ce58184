//! Where the marks of outcomes' charts go. Places are those of [`crate::charts`].

use api::{Estimate, OutcomePoint, OutcomeSeries, WindowOutcomes};
use manifests::Id;
use manifests::time::Instant;

use super::words;
use crate::charts::{Axis, Frame, Scale, Spot, brief, instant_number};

/// Lines over one axis of values, which always shows 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Chart {
    pub lines: Vec<Line>,
    /// The place of 0.
    pub zero: f64,
    pub frame: Frame,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub dots: Vec<Dot>,
    /// The `points` of a polygon around the intervals. Empty if there are none.
    pub band: String,
    /// Whether the line is only there to compare another with.
    pub is_faint: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dot {
    pub x: f64,
    pub y: f64,
    /// The places of its interval's top and bottom.
    pub reach: Option<[f64; 2]>,
}

/// A dot before it is placed.
struct Mark {
    along: f64,
    estimate: Estimate,
    title: String,
}

impl Line {
    /// The `points` of a polyline through the dots.
    pub fn path(&self) -> String {
        joined(self.dots.iter().map(|dot| (dot.x, dot.y)))
    }
}

/// How a variant's comparisons are shown: as lifts, or as differences if the latest lift has no
/// interval and the difference has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Lift,
    Difference,
}

impl Measure {
    pub fn for_series(series: &OutcomeSeries) -> Self {
        let latest =
            series.points.iter().rev().find_map(|point| Some((point.difference?, point.lift)));
        let is_lift = latest.is_none_or(|(difference, lift)| {
            lift.is_some_and(|lift| lift.interval.is_some() == difference.interval.is_some())
        });
        if is_lift { Self::Lift } else { Self::Difference }
    }

    pub fn of(self, point: &OutcomePoint) -> Option<Estimate> {
        match self {
            Self::Lift => point.lift,
            Self::Difference => point.difference,
        }
    }

    pub fn writer(self) -> fn(f64) -> String {
        match self {
            Self::Lift => words::signed_percent,
            Self::Difference => words::signed_figure,
        }
    }
}

impl Chart {
    /// One variant against the baseline, day by day, with its intervals.
    pub fn of_variant(series: &OutcomeSeries) -> Option<Self> {
        let measure = Measure::for_series(series);
        let write = measure.writer();
        let compared: Vec<_> = series
            .points
            .iter()
            .filter_map(|point| Some((point.taken_at, measure.of(point)?)))
            .collect();
        let marks = compared.iter().map(|&(taken_at, estimate)| {
            let range = estimate.interval.map(|interval| words::range(interval, write));
            let range = range.unwrap_or_else(|| "no interval".into());
            let title = format!("{}: {} ({range})", day(taken_at), write(estimate.value));
            Mark { along: instant_number(taken_at), estimate, title }
        });
        let tick = |value: f64| match measure {
            Measure::Lift => format!("{}%", brief(value * 100.0)),
            Measure::Difference => brief(value),
        };
        (!compared.is_empty())
            .then(|| Self::of(vec![marks.collect()], dates, "Against the baseline", tick))
    }

    /// A metric's mean in each of `windows`, which go newest first. Windows that last some days are
    /// laid over each other from their starts, so that one that is under way is not held against
    /// finished ones. Shorter ones make one line.
    pub fn of_windows(windows: &[WindowOutcomes], metric: &Id) -> Option<Self> {
        let runs = windows.iter().rev().filter_map(|window| {
            let series = window.series.iter().find(|series| series.metric == *metric)?;
            let start = window.start.unwrap_or(series.points.first()?.taken_at);
            Some((start, &series.points[..]))
        });
        let runs: Vec<_> = runs.collect();
        let mark = |point: &OutcomePoint, along: f64| {
            let value = point.mean?;
            let title = format!("{}: {}", day(point.taken_at), words::figure(value));
            Some(Mark { along, estimate: Estimate { value, interval: None }, title })
        };

        if runs.len() > 1 && runs.iter().any(|(_, points)| points.len() > 2) {
            let days_in = |start: Instant, point: &OutcomePoint| {
                (point.taken_at - start).as_seconds_f64() / 86_400.0
            };
            let lines = runs.iter().map(|(start, points)| {
                points.iter().filter_map(|point| mark(point, days_in(*start, point))).collect()
            });
            let lines: Vec<Vec<_>> = lines.collect();
            let across = |days: Scale| days.whole().across("Days into the window", brief);
            return Some(Self::of(lines, across, "Per player", brief));
        }
        let dated: Vec<_> = match runs[..] {
            [(_, points)] => points.iter().map(|point| (point.taken_at, point)).collect(),
            _ => runs.iter().filter_map(|(start, points)| Some((*start, points.last()?))).collect(),
        };
        let marks = dated.iter().filter_map(|(at, point)| mark(point, instant_number(*at)));
        (!dated.is_empty()).then(|| Self::of(vec![marks.collect()], dates, "Per player", brief))
    }

    /// The last of `lines` is the one to look at.
    fn of(
        lines: Vec<Vec<Mark>>,
        across: impl Fn(Scale) -> Axis,
        label: &str,
        write: impl Fn(f64) -> String,
    ) -> Self {
        let marks = || lines.iter().flatten();
        // The first intervals are far wider than the last, and would flatten it. They are cut off.
        let edges =
            marks().rev().find_map(|mark| Some((mark.estimate.value, mark.estimate.interval?)));
        let edges = edges.map(|(value, interval)| {
            [interval.low, interval.high].map(|edge| value + 2.0 * (edge - value))
        });
        let values = marks().map(|mark| mark.estimate.value);
        let [bottom, top] = bounds(values.chain(edges.into_iter().flatten()).chain([0.0]));
        let up = Scale::between(bottom, top).widened();
        let [left, right] = bounds(marks().map(|mark| mark.along));
        let along = Scale::between(left, right);
        let y = |value: f64| up.y(value);
        let x = |value: f64| along.x(value);
        let frame = Frame {
            across: across(along),
            up: up.up(label, write),
            spots: Spot::around(marks().map(|mark| (x(mark.along), vec![mark.title.clone()]))),
        };

        let count = lines.len();
        let lines = lines.into_iter().enumerate().map(|(place, marks)| {
            let dots = marks.into_iter().map(|Mark { along, estimate, .. }| Dot {
                x: x(along),
                y: y(estimate.value),
                reach: estimate.interval.map(|interval| [y(interval.high), y(interval.low)]),
            });
            let dots: Vec<_> = dots.collect();
            let edge =
                |side: usize| dots.iter().filter_map(move |dot| Some((dot.x, dot.reach?[side])));
            let band = joined(edge(0).chain(edge(1).rev()));
            Line { dots, band, is_faint: place + 1 < count }
        });
        Self { lines: lines.collect(), zero: y(0.0), frame }
    }
}

fn dates(days: Scale) -> Axis {
    days.dates("Day (UTC)")
}

/// The least and the greatest of `values`, or zeros if there are none.
fn bounds(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let pairs = values.map(|value| [value; 2]);
    pairs.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)]).unwrap_or_default()
}

fn joined(places: impl Iterator<Item = (f64, f64)>) -> String {
    places.map(|(x, y)| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}

fn day(instant: Instant) -> String {
    words::day(instant.date_naive())
}

#[cfg(test)]
mod tests {
    use api::Interval;
    use chrono::TimeDelta;

    use super::*;

    fn series(days: impl Iterator<Item = i64>) -> OutcomeSeries {
        let points = days.map(|day| OutcomePoint {
            taken_at: Instant::UNIX_EPOCH + TimeDelta::days(day),
            players: 1,
            sum: day as f64,
            sum_of_squares: None,
            mean: Some(day as f64),
            difference: None,
            lift: None,
        });
        OutcomeSeries { metric: "xp".parse().unwrap(), variant: None, points: points.collect() }
    }

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|tick| tick.label.as_str()).collect()
    }

    /// The chart of two windows that start on the days 10 and 0, with so many days of outcomes.
    fn two_windows(lengths: [i64; 2]) -> Chart {
        let windows = [10, 0].into_iter().zip(lengths).map(|(start, length)| WindowOutcomes {
            key: None,
            start: Some(Instant::UNIX_EPOCH + TimeDelta::days(start)),
            end: None,
            synthetic: false,
            has_earlier_days: false,
            series: vec![series(start + 1..=start + length)],
            experiment: None,
        });
        Chart::of_windows(&windows.collect::<Vec<_>>(), &"xp".parse().unwrap()).unwrap()
    }

    #[test]
    fn long_windows_lie_over_each_other_and_short_ones_make_one_line() {
        let long = two_windows([2, 3]);
        let lines: Vec<_> = long.lines.iter().map(|line| (line.path(), line.is_faint)).collect();
        assert_eq!(
            lines,
            [("0,93.33 50,86.67 100,80".into(), true), ("0,26.67 50,20".into(), false)]
        );
        assert_eq!(labels(&long.frame.across), ["1", "2", "3"]);
        assert_eq!(long.frame.spots[0].lines, ["2 Jan 1970: 1", "12 Jan 1970: 11"]);

        let short = two_windows([1, 1]);
        assert_eq!(short.lines.iter().map(Line::path).collect::<Vec<_>>(), ["0,93.33 100,26.67"]);
    }

    #[test]
    fn the_last_interval_sets_the_scale_and_wider_ones_are_cut_off() {
        let mut series = series(0..2);
        for (point, margin) in series.points.iter_mut().zip([9.0, 0.1]) {
            let interval = Some(Interval { low: 0.1 - margin, high: 0.1 + margin });
            point.lift = Some(Estimate { value: 0.1, interval });
            point.difference = point.lift;
        }
        let chart = Chart::of_variant(&series).unwrap();
        assert_eq!(labels(&chart.frame.up), ["−10%", "0%", "10%", "20%", "30%"]);
        assert_eq!((chart.zero, chart.lines[0].band.as_str()), (75.0, "0,0 100,25 100,75 0,100"));
    }
}
