//! Moves a whole series in time, as it is written. Dragging on the timeline and moving a selection
//! both do it. An error is a sentence for staff.

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::pattern::{self, shift};
use super::{Plan, Schedule, Yearly};
use crate::time::{Civil, Duration};

pub const WHOLE_DAYS: &str =
    "This schedule counts in whole days. Zoom out to a month to move it by days.";
pub const CANNOT_SHIFT: &str =
    "This pattern cannot be shifted by that much. Edit its schedule instead.";

/// The series with its start at `key`, and all the others, moved by `by`. Its bounds and exceptions
/// move too, so that it keeps the windows that it had. The windows whose ends are written as dates
/// also become longer by `growth`.
pub fn series(
    written: &Value,
    schedule: &Schedule,
    key: NaiveDateTime,
    by: TimeDelta,
    growth: TimeDelta,
) -> Result<Value, &'static str> {
    let mut edited = written.clone();
    match schedule {
        Schedule::Yearly(yearly) => move_yearly(&mut edited, yearly, key, by, growth)?,
        _ if by.is_zero() => {}
        Schedule::Cron(series) => {
            edited["cron"] =
                pattern::cron(&series.cron.to_string(), key, by).ok_or(CANNOT_SHIFT)?.into();
        }
        Schedule::Rrule(series) => {
            edited["rule"] =
                pattern::rrule(&series.rule.to_string(), key, by).ok_or(CANNOT_SHIFT)?.into();
        }
        Schedule::LunarNewYear(series) => {
            edited["offsetDays"] = (i64::from(series.offset_days) + whole_days(by)?).into();
        }
        Schedule::Once(_) | Schedule::Relative(_) | Schedule::OnDemand(_) => {}
    }
    shift(&mut edited, &["start"], by);
    pattern::shift_bounds(&mut edited, by);
    pattern::shift_added_windows(&mut edited, by);
    if !has_start(&edited, key + by) {
        return Err(CANNOT_SHIFT);
    }
    // The second Sunday is not always the day after the second Saturday.
    keep_the_first_window(schedule, &mut edited, by);
    let pattern = edited.clone();
    let rekey = |key: &mut Value| {
        let wanted = Civil::deserialize(&*key).ok()?.0 + by;
        let near = [TimeDelta::seconds(1), TimeDelta::days(8)].into_iter().find_map(|reach| {
            let starts = pattern::starts(&pattern, &(wanted - reach..wanted + reach));
            starts.into_iter().min_by_key(|start| (*start - wanted).abs())
        });
        *key = json!(Civil(near?));
        Some(())
    };
    for key in items(&mut edited, "except") {
        rekey(key).ok_or(CANNOT_SHIFT)?;
    }
    for moved in items(&mut edited, "moved") {
        rekey(&mut moved["key"]).ok_or(CANNOT_SHIFT)?;
        shift(moved, &["start"], by);
        shift(moved, &["end"], by + growth);
    }
    Ok(edited)
}

/// Widens the bounds if the shift has left the first window outside them. A monthly pattern's first
/// start may land up to a week before its shifted bounds, and losing that window would push each of
/// a rotation's slots to the next month.
fn keep_the_first_window(before: &Schedule, edited: &mut Value, by: TimeDelta) {
    let is_dated = before.has_a_first_window() && before.anchor().is_none();
    let Some(first) = Plan::new(before, None, None).keys().next().filter(|_| is_dated) else {
        return;
    };
    let wanted = first + by;
    if has_start(edited, wanted) {
        return;
    }
    let mut unbounded = edited.clone();
    shift(&mut unbounded, &["start", "from"], -TimeDelta::weeks(1));
    let near = wanted - TimeDelta::weeks(1)..wanted + TimeDelta::days(8);
    let Some(start) = pattern::starts(&unbounded, &near).into_iter().next() else { return };
    for bound in ["start", "from"] {
        if Civil::deserialize(&edited[bound]).is_ok_and(|Civil(time)| start < time) {
            edited[bound] = json!(Civil(start));
        }
    }
}

fn move_yearly(
    edited: &mut Value,
    yearly: &Yearly,
    key: NaiveDateTime,
    by: TimeDelta,
    growth: TimeDelta,
) -> Result<(), &'static str> {
    let year = key.year() + i32::from(yearly.last < yearly.first);
    let last =
        yearly.last.in_year(year).or(NaiveDate::from_ymd_opt(year, 2, 28)).ok_or(CANNOT_SHIFT)?;
    let start_by = whole_days(by)?;
    let end_by = whole_days(by + growth)?;
    let first = key.date() + TimeDelta::days(start_by);
    let last = last + TimeDelta::days(end_by);
    if !(0..365).contains(&(last - first).num_days()) {
        return Err("A yearly window lasts from a day to a year.");
    }
    for (field, day, days) in [("first", first, start_by), ("last", last, end_by)] {
        if days != 0 {
            edited[field] = format!("{:02}-{:02}", day.month(), day.day()).into();
        }
    }
    Ok(())
}

/// Adds `by` to a duration. One written in exact hours stays in hours, and one in calendar days
/// stays in days.
pub fn lengthened(duration: Duration, by: TimeDelta) -> Option<Duration> {
    let rest = Duration { months: 0, ..duration }.at_most() + by;
    if duration.seconds >= 24 * 3600 && duration.days == 0 {
        return Some(Duration { seconds: rest.num_seconds().try_into().ok()?, ..duration });
    }
    Some(Duration { months: duration.months, ..in_days(rest)? })
}

pub fn in_days(length: TimeDelta) -> Option<Duration> {
    let seconds = u32::try_from(length.num_seconds()).ok()?;
    Some(Duration { months: 0, days: seconds / 86_400, seconds: seconds % 86_400 })
}

pub fn whole_days(by: TimeDelta) -> Result<i64, &'static str> {
    Some(by.num_days()).filter(|days| TimeDelta::days(*days) == by).ok_or(WHOLE_DAYS)
}

pub fn has_start(written: &Value, start: NaiveDateTime) -> bool {
    !pattern::starts(written, &(start..start + TimeDelta::seconds(1))).is_empty()
}

fn items<'a>(schedule: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> {
    schedule.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}
