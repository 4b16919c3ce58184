//! The civil times that a recurrence rule gives.
//!
//! The `rrule` crate can only walk forward from the rule's start, and cannot be told where to stop
//! looking, so a snapshot would cost more each year and a rule that never matches would search
//! eight millennia. Here the work follows the range that is asked for. The tests hold the two to
//! the same answers.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::{Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

use super::rule::{Frequency, Rule};

/// A rule with its start, which supplies whatever the rule leaves unsaid.
#[derive(Clone, Copy)]
pub(super) struct Recurrence<'a> {
    pub rule: &'a Rule,
    pub start: NaiveDateTime,
}

impl<'a> Recurrence<'a> {
    /// The matches in `range`, in order, with no regard to `COUNT` and `UNTIL`.
    pub fn matches(
        self,
        range: &Range<NaiveDateTime>,
    ) -> impl Iterator<Item = NaiveDateTime> + use<'a> {
        let range = range.start.max(self.start)..range.end;
        let first = range.start.date();
        let last = range.end.date();
        let times = self.times_of_day();
        let matches: Box<dyn Iterator<Item = NaiveDateTime>> = if self.rule.frequency
            < Frequency::Daily
        {
            Box::new(self.days(first, last).flat_map(move |day| self.within_day(day)))
        } else if self.rule.positions.is_empty() {
            let on =
                move |day: NaiveDate| times.clone().into_iter().map(move |time| day.and_time(time));
            Box::new(self.days(first, last).flat_map(on))
        } else {
            let periods = self.periods(first).take_while(move |period| period.start <= last);
            Box::new(periods.flat_map(move |period| self.chosen_in(&period, &times)))
        };
        matches.filter(move |time| range.contains(time))
    }

    /// The days from `first` to `last` on which the rule can match. `first` must not be before the
    /// start.
    pub fn days(self, first: NaiveDate, last: NaiveDate) -> impl Iterator<Item = NaiveDate> + 'a {
        let periods = self.periods(first).take_while(move |period| period.start <= last);
        let days = periods.flat_map(move |period| {
            let days = period.start.max(first).iter_days();
            days.take_while(move |day| *day < period.end && *day <= last)
        });
        days.filter(move |day| self.matches_day(*day))
    }

    /// An upper bound on the matches in one day.
    pub fn most_in_a_day(self) -> usize {
        let Rule { frequency, interval, hours, minutes, positions, .. } = self.rule;
        let steps = |per_hour: usize| {
            let all_day = (24 * per_hour).div_ceil(*interval as usize);
            let in_an_hour = per_hour.div_ceil(*interval as usize);
            if hours.is_empty() { all_day } else { all_day.min(hours.len() * in_an_hour) }
        };
        match frequency {
            Frequency::Minutely => steps(60),
            Frequency::Hourly => steps(1) * minutes.len().max(1),
            _ if positions.is_empty() => self.times_of_day().len(),
            _ => self.times_of_day().len().min(positions.len()),
        }
    }

    /// Every `INTERVAL`th day, week, month or year, from the last that begins by `day`.
    fn periods(self, day: NaiveDate) -> impl Iterator<Item = Range<NaiveDate>> + 'a {
        let start = self.start.date();
        let (origin, days, months) = match self.rule.frequency {
            Frequency::Weekly => (start.week(self.rule.week_start).first_day(), 7, 0),
            Frequency::Monthly => (start - Days::new(start.day0().into()), 0, 1),
            Frequency::Yearly => (start - Days::new(start.ordinal0().into()), 0, 12),
            _ => (start, 1, 0),
        };
        let month_of = |day: NaiveDate| day.year() * 12 + day.month() as i32;
        let elapsed = match months {
            0 => (day - origin).num_days() as u32 / days,
            _ => (month_of(day) - month_of(origin)) as u32 / months,
        };
        let nth = move |n: u32| origin + Months::new(n * months) + Days::new((n * days).into());
        let interval =
            if self.rule.frequency < Frequency::Daily { 1 } else { self.rule.interval as u32 };
        (elapsed / interval..).map(move |n| nth(n * interval)..nth(n * interval + 1))
    }

    /// Those of a period's matches that `BYSETPOS` picks.
    fn chosen_in(self, period: &Range<NaiveDate>, times: &[NaiveTime]) -> Vec<NaiveDateTime> {
        let days = period.start.iter_days().take_while(|day| *day < period.end);
        let days: Vec<_> = days.filter(|day| self.matches_day(*day)).collect();
        let size = days.len() * times.len();
        let from_end = |n: &i32| if *n > 0 { n - 1 } else { size as i32 + n };
        let chosen = self.rule.positions.iter().filter_map(|n| usize::try_from(from_end(n)).ok());
        let chosen: BTreeSet<_> = chosen.filter(|index| *index < size).collect();
        let at = |index: usize| days[index / times.len()].and_time(times[index % times.len()]);
        chosen.into_iter().map(at).collect()
    }

    /// The matches on `day`, for a rule that steps by hours or minutes.
    fn within_day(self, day: NaiveDate) -> impl Iterator<Item = NaiveDateTime> + 'a {
        let rule = self.rule;
        let unit = if rule.frequency == Frequency::Hourly { 60 } else { 1 };
        let step = i64::from(rule.interval) * unit;
        let midnight = day.and_time(NaiveTime::MIN);
        let minute_of = |time: NaiveDateTime| time.and_utc().timestamp().div_euclid(60);
        let first = (minute_of(self.start) / unit * unit - minute_of(midnight)).rem_euclid(step);
        let steps = (first..24 * 60).step_by(step as usize);
        let minutes =
            if unit == 60 { given_or(&rule.minutes, self.start.minute()) } else { vec![0] };
        let second = TimeDelta::seconds(self.second().into());
        steps
            .filter(move |minute| {
                rule.hours.is_empty() || rule.hours.contains(&(*minute as i32 / 60))
            })
            .flat_map(move |step| {
                minutes.clone().into_iter().map(move |minute| step + i64::from(minute))
            })
            .map(move |minute| midnight + TimeDelta::minutes(minute) + second)
    }

    pub fn times_of_day(self) -> Vec<NaiveTime> {
        let minutes = given_or(&self.rule.minutes, self.start.minute());
        let in_hour = |hour| {
            minutes
                .iter()
                .filter_map(move |minute| NaiveTime::from_hms_opt(hour, *minute, self.second()))
        };
        given_or(&self.rule.hours, self.start.hour()).into_iter().flat_map(in_hour).collect()
    }

    fn second(self) -> u32 {
        self.rule.second.map_or(self.start.second(), |second| second as u32)
    }

    /// Whether the rule says which days it matches. Otherwise its start decides that.
    pub fn names_days(self) -> bool {
        let Rule { weekdays, month_days, year_days, weeks, .. } = self.rule;
        !(weekdays.is_empty() && month_days.is_empty() && year_days.is_empty() && weeks.is_empty())
    }

    fn matches_day(self, day: NaiveDate) -> bool {
        let rule = self.rule;
        let start = self.start;
        let of_month = || (day.day(), day.num_days_in_month().into());
        let of_year = || (day.ordinal(), if day.leap_year() { 366 } else { 365 });
        let counts_in_year = rule.frequency == Frequency::Yearly && rule.months.is_empty();
        let is_weekday = |(nth, weekday): &(Option<i32>, _)| {
            day.weekday() == *weekday
                && nth.is_none_or(|nth| {
                    let (place, length) = if counts_in_year { of_year() } else { of_month() };
                    let nth_of_them = (place - 1) / 7 + 1;
                    is_among(&[nth], || (nth_of_them, nth_of_them + (length - place) / 7))
                })
        };
        let is_like_start = || match rule.frequency {
            Frequency::Weekly => day.weekday() == start.weekday(),
            Frequency::Monthly => day.day() == start.day(),
            Frequency::Yearly => {
                day.day() == start.day()
                    && (!rule.months.is_empty() || day.month() == start.month())
            }
            _ => true,
        };
        is_among(&rule.months, || (day.month(), 12))
            && is_among(&rule.month_days, of_month)
            && is_among(&rule.year_days, of_year)
            && (rule.weekdays.is_empty() || rule.weekdays.iter().any(is_weekday))
            && is_among(&rule.weeks, || self.week_of(day))
            && (self.names_days() || is_like_start())
    }

    /// The number of the day's week, and how many its year has. A week belongs to the year that
    /// has its fourth day.
    fn week_of(self, day: NaiveDate) -> (u32, u32) {
        let fourth = day.week(self.rule.week_start).first_day() + Days::new(3);
        let year_length = if fourth.leap_year() { 366 } else { 365 };
        let number = fourth.ordinal0() / 7 + 1;
        (number, number + (year_length - fourth.ordinal()) / 7)
    }
}

/// Whether a position in a sequence of some length is in `wanted`. `wanted` is sorted, and its
/// negative numbers count from the end. An empty list wants every position.
fn is_among(wanted: &[i32], place_and_length: impl FnOnce() -> (u32, u32)) -> bool {
    wanted.is_empty() || {
        let (place, length) = place_and_length();
        let place = place as i32;
        let length = length as i32;
        [place, place - length - 1].iter().any(|n| wanted.binary_search(n).is_ok())
    }
}

fn given_or(given: &[i32], otherwise: u32) -> Vec<u32> {
    if given.is_empty() { vec![otherwise] } else { given.iter().map(|n| *n as u32).collect() }
}
