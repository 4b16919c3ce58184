use chrono::{Datelike, Weekday};

use super::{WEEKDAYS, date_and_time, month_name, ordinal, time};
use crate::schedule::Rrule;
use crate::schedule::rule::Frequency;
use crate::time::Civil;
use crate::{counted, listed};

/// The rule's pattern in words: "Every other week on Tuesday at 18:00".
pub(super) fn pattern(rrule: &Rrule) -> String {
    let rule = &rrule.rule;
    let unit = match rule.frequency {
        Frequency::Minutely => "minute",
        Frequency::Hourly => "hour",
        Frequency::Daily => "day",
        Frequency::Weekly => "week",
        Frequency::Monthly => "month",
        Frequency::Yearly => "year",
    };
    let every = match rule.interval {
        1 => format!("Every {unit}"),
        2 => format!("Every other {unit}"),
        count => format!("Every {count} {unit}s"),
    };
    let months = rule.months.iter().filter_map(|month| month_name(*month as u32));
    let parts = [
        Some(every),
        days(rrule).map(|days| format!("on {days}")),
        non_empty(&rule.weeks).map(|weeks| format!("in the {} week", places(weeks))),
        non_empty(&rule.months).map(|_| format!("in {}", listed(months, "and"))),
        non_empty(&rule.positions).map(|chosen| format!("(only the {} of those)", places(chosen))),
        times(rrule),
    ];
    let words = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    if rule.frequency < Frequency::Daily { words + "," } else { words }
}

/// The rule's bounds in words: "starting 16 March 2027, 3 times".
pub(super) fn bounds(rrule: &Rrule) -> String {
    let start = match rrule.rule.frequency {
        Frequency::Minutely | Frequency::Hourly => date_and_time(rrule.start),
        _ => rrule.start.0.format("%-d %B %Y").to_string(),
    };
    match (rrule.rule.count, rrule.rule.until) {
        (Some(count), _) => format!("starting {start}, {}", counted(count, "time")),
        (None, Some(until)) => {
            let zone = if until.is_utc { " UTC" } else { "" };
            format!("starting {start}, up to {}{zone}", date_and_time(Civil(until.time)))
        }
        (None, None) => format!("starting {start}"),
    }
}

fn days(rrule: &Rrule) -> Option<String> {
    let rule = &rrule.rule;
    let start = rrule.start.0;
    if !rrule.recurrence().names_days() {
        return match rule.frequency {
            Frequency::Weekly => Some(weekday(start.weekday()).into()),
            Frequency::Yearly if rule.months.is_empty() => Some(start.format("%-d %B").to_string()),
            Frequency::Monthly | Frequency::Yearly => Some(format!("the {}", ordinal(start.day()))),
            _ => None,
        };
    }
    let weekdays = rule.weekdays.iter().map(|(nth, day)| match nth {
        Some(nth) => format!("the {} {}", place(*nth), weekday(*day)),
        None => weekday(*day).into(),
    });
    let limits = [
        non_empty(&rule.weekdays).map(|_| listed(weekdays, "and")),
        non_empty(&rule.month_days).map(|days| format!("the {} day of the month", places(days))),
        non_empty(&rule.year_days).map(|days| format!("the {} day of the year", places(days))),
    ];
    limits.into_iter().flatten().reduce(|first, second| format!("{first} if it is {second}"))
}

fn times(rrule: &Rrule) -> Option<String> {
    const LISTED: usize = 6;
    let rule = &rrule.rule;
    if rule.frequency >= Frequency::Daily {
        let times = rrule.recurrence().times_of_day();
        let first = time(*times.first()?);
        let last = time(*times.last()?);
        return Some(match times.len() {
            ..=LISTED => format!("at {}", listed(times.into_iter().map(time), "and")),
            count => format!("at {count} times from {first} to {last}"),
        });
    }
    let minutes = rule.minutes.iter().map(|minute| format!(":{minute:02}"));
    let minutes = non_empty(&rule.minutes).map(|_| format!("at {}", listed(minutes, "and")));
    let hours =
        non_empty(&rule.hours).map(|hours| format!("in the hours {}", listed(hours, "and")));
    minutes.into_iter().chain(hours).reduce(|minutes, hours| format!("{minutes} {hours}"))
}

fn non_empty<T>(values: &[T]) -> Option<&[T]> {
    Some(values).filter(|values| !values.is_empty())
}

fn weekday(day: Weekday) -> &'static str {
    WEEKDAYS[day.num_days_from_sunday() as usize]
}

/// Positions in words, with those that count from the end last.
fn places(numbers: &[i32]) -> String {
    let (from_end, from_start) = numbers.split_at(numbers.partition_point(|number| *number < 0));
    listed(from_start.iter().chain(from_end).map(|number| place(*number)), "and")
}

fn place(number: i32) -> String {
    match number {
        -1 => "last".into(),
        ..0 => format!("{} last", ordinal(number.unsigned_abs())),
        _ => ordinal(number.unsigned_abs()),
    }
}
