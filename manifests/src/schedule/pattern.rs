//! Rewrites a crontab line or a recurrence rule so that its starts move. Each gives `None` where no
//! line or rule of the same shape can say the result.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Schedule;
use crate::time::Civil;

const WEEKDAYS: [&str; 7] = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

/// The civil starts that a schedule's pattern gives in `range`, skipped and moved ones included.
pub fn starts(schedule: &Value, range: &Range<NaiveDateTime>) -> Vec<NaiveDateTime> {
    let Ok(schedule) = Schedule::deserialize(schedule) else { return Vec::new() };
    schedule.starts(range).collect()
}

/// Moves the civil time in each of `fields` that `within` has.
pub fn shift(within: &mut Value, fields: &[&str], by: TimeDelta) {
    for field in fields.iter().filter(|_| !by.is_zero()) {
        if let Some(Ok(Civil(time))) = within[*field].as_str().map(str::parse) {
            within[*field] = Civil(time + by).to_string().into();
        }
    }
}

/// Moves the windows that a schedule adds with `also`.
pub fn shift_added_windows(schedule: &mut Value, by: TimeDelta) {
    for also in schedule.get_mut("also").and_then(Value::as_array_mut).into_iter().flatten() {
        shift(also, &["start", "end"], by);
    }
}

/// Moves a series' bounds, so that starts which move as far stay inside them, and no others enter.
pub fn shift_bounds(schedule: &mut Value, by: TimeDelta) {
    const OFFSET: &str = "duringOffsetMinutes";
    shift(schedule, &["from", "until"], by);
    let Some(fields) = schedule.as_object_mut().filter(|fields| fields.contains_key("during"))
    else {
        return;
    };
    let minutes = fields.get(OFFSET).and_then(Value::as_i64).unwrap_or(0) + by.num_minutes();
    match minutes {
        0 => fields.remove(OFFSET),
        _ => fields.insert(OFFSET.into(), minutes.into()),
    };
}

/// `line`, with its start at `key` and all the others moved by `by`.
pub fn cron(line: &str, key: NaiveDateTime, by: TimeDelta) -> Option<String> {
    let mut fields: Vec<String> = line.split_ascii_whitespace().map(Into::into).collect();
    let [minute, hour, day, month, weekday] = fields.as_mut_slice() else { return None };
    let times: Vec<_> =
        matches(&format!("{minute} {hour} * * *"), 1).iter().map(|start| start.time()).collect();
    let before = TimesOfDay::of(&times, TimeDelta::zero())?;
    let after = TimesOfDay::of(&times, by)?;
    if after.minutes != before.minutes {
        *minute = list(&after.minutes);
    }
    if after.hours != before.hours {
        *hour = list(&after.hours);
    }
    let from = key.date();
    let to = (key + by).date();
    if (day != "*" || weekday != "*") && after.days.len() > 1 {
        return None;
    }
    if weekday != "*" && from.weekday() != to.weekday() {
        let days = matches(&format!("0 0 * * {weekday}"), 7).into_iter();
        let days: BTreeSet<_> = days.map(|day| (day + (to - from)).weekday() as usize).collect();
        *weekday = list(days.into_iter().map(|day| WEEKDAYS[day]));
    }
    if day != "*" && from != to {
        let days: Vec<_> =
            matches(&format!("0 0 {day} * *"), 31).iter().map(|start| start.day() as i32).collect();
        *day = list(month_days(&days, from, to)?);
        if month != "*" && from.month() != to.month() {
            let months = matches(&format!("0 0 1 {month} *"), 366).into_iter();
            *month = list(later_months(months.map(|start| start.month() as i32), from, to));
        }
    }
    Some(fields.join(" "))
}

/// What a crontab line matches in so many days from the start of a year.
fn matches(line: &str, days: i64) -> Vec<NaiveDateTime> {
    let first = NaiveDate::from_yo_opt(2024, 1).unwrap_or_default().and_time(NaiveTime::MIN);
    let schedule = json!({ "type": "cron", "zone": "local", "cron": line, "duration": "PT1S" });
    starts(&schedule, &(first..first + TimeDelta::days(days)))
}

/// The rule `text`, with its start at `key` and all the others moved by `by`. The caller must move
/// the schedule's own `start`.
pub fn rrule(text: &str, key: NaiveDateTime, by: TimeDelta) -> Option<String> {
    let upper = text.to_ascii_uppercase();
    let mut rule = Parts::of(&upper);

    let hours = rule.numbers("BYHOUR").unwrap_or_else(|| vec![key.hour() as i32]);
    let minutes = rule.numbers("BYMINUTE").unwrap_or_else(|| vec![key.minute() as i32]);
    let times = hours.iter().flat_map(|hour| {
        minutes.iter().filter_map(|minute| NaiveTime::from_hms_opt(*hour as u32, *minute as u32, 0))
    });
    let moved_times = TimesOfDay::of(&times.collect::<Vec<_>>(), by)
        .filter(|moved_times| moved_times.days.len() == 1)?;
    rule.replace("BYHOUR", list(moved_times.hours));
    rule.replace("BYMINUTE", list(moved_times.minutes));

    rule.move_until(by)?;
    if key.date() != (key + by).date() {
        rule.move_days(key.date(), (key + by).date())?;
    }
    Some(rule.text())
}

/// The rule with `last` as its end, or with no end, in place of its own `COUNT` or `UNTIL`.
pub fn rrule_until(text: &str, last: Option<NaiveDateTime>) -> String {
    let upper = text.to_ascii_uppercase();
    let mut rule = Parts::of(&upper);
    rule.0.retain(|(name, _)| !["COUNT", "UNTIL"].contains(name));
    rule.0.extend(last.map(|last| ("UNTIL", last.format("%Y%m%dT%H%M%S").to_string())));
    rule.text()
}

/// A rule's `NAME=value` parts, in the order that they are written.
struct Parts<'a>(Vec<(&'a str, String)>);

impl<'a> Parts<'a> {
    fn of(rule: &'a str) -> Self {
        let parts = rule.trim_start_matches("RRULE:").split(';');
        let parts = parts.filter_map(|part| part.split_once('='));
        Self(parts.map(|(name, value)| (name, value.into())).collect())
    }

    fn text(&self) -> String {
        self.0.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(";")
    }

    fn move_until(&mut self, by: TimeDelta) -> Option<()> {
        let Some(until) = self.get("UNTIL") else { return Some(()) };
        let (digits, utc) = until.strip_suffix('Z').map_or((until, ""), |digits| (digits, "Z"));
        let digits = if digits.len() == 8 { format!("{digits}T235959") } else { digits.into() };
        let moved = NaiveDateTime::parse_from_str(&digits, "%Y%m%dT%H%M%S").ok()? + by;
        self.replace("UNTIL", format!("{}{utc}", moved.format("%Y%m%dT%H%M%S")));
        Some(())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str())
    }

    fn numbers(&self, name: &str) -> Option<Vec<i32>> {
        self.get(name)?.split(',').map(|number| number.parse().ok()).collect()
    }

    /// Replaces the value of a part. A part that the rule lacks is not added.
    fn replace(&mut self, name: &str, value: String) {
        if let Some((_, held)) = self.0.iter_mut().find(|(own, _)| *own == name) {
            *held = value;
        }
    }

    fn move_days(&mut self, from: NaiveDate, to: NaiveDate) -> Option<()> {
        if self.get("BYYEARDAY").or(self.get("BYWEEKNO")).is_some() {
            return None;
        }
        let turned = |day: &str| {
            let index = WEEKDAYS.iter().position(|name| name[..2] == *day)? as i64;
            Some(&WEEKDAYS[(index + (to - from).num_days()).rem_euclid(7) as usize][..2])
        };
        // The last Friday stays the last where it can, and the second becomes whichever it now is.
        let nth = |was: &str| match was.starts_with('-') {
            true => format!("-{}", (u32::from(to.num_days_in_month()) - to.day()) / 7 + 1),
            false => (to.day0() / 7 + 1).to_string(),
        };
        let weekdays = self.get("BYDAY").map(String::from);
        let is_one_day = weekdays.as_ref().is_some_and(|days| !days.contains(','));
        if let Some(position) = self.get("BYSETPOS") {
            (is_one_day && !position.contains(',')).then_some(())?;
            self.replace("BYSETPOS", nth(position));
        }
        if let Some(weekdays) = &weekdays {
            let days = weekdays.split(',').map(|day| {
                match day.split_at_checked(day.len().checked_sub(2)?)? {
                    ("", day) => turned(day).map(String::from),
                    (was, day) => Some(nth(was) + turned(day).filter(|_| is_one_day)?),
                }
            });
            self.replace("BYDAY", list(days.collect::<Option<Vec<_>>>()?));
            // Every other week is counted from where weeks begin, so that must turn with the days.
            let skips_weeks = self.get("FREQ") == Some("WEEKLY")
                && self.get("INTERVAL").is_some_and(|interval| interval != "1");
            if skips_weeks && !is_one_day {
                let week_start = turned(self.get("WKST").unwrap_or("MO"))?;
                self.0.retain(|(name, _)| *name != "WKST");
                self.0.push(("WKST", week_start.into()));
            }
        }
        if let Some(days) = self.numbers("BYMONTHDAY") {
            self.replace("BYMONTHDAY", list(month_days(&days, from, to)?));
        }
        let is_seasonal = matches!(self.get("FREQ"), Some("MONTHLY" | "YEARLY"));
        if let Some(months) = self.numbers("BYMONTH").filter(|_| is_seasonal) {
            self.replace("BYMONTH", list(later_months(months.into_iter(), from, to)));
        }
        Some(())
    }
}

/// Times of day after a move, as both notations give them: these minutes of each of these hours.
struct TimesOfDay {
    hours: BTreeSet<u32>,
    minutes: BTreeSet<u32>,
    /// The days that they land on, from any one day.
    days: BTreeSet<NaiveDate>,
}

impl TimesOfDay {
    fn of(times: &[NaiveTime], by: TimeDelta) -> Option<Self> {
        let moved = || times.iter().map(|time| NaiveDate::default().and_time(*time) + by);
        let moved_times = Self {
            hours: moved().map(|time| time.hour()).collect(),
            minutes: moved().map(|time| time.minute()).collect(),
            days: moved().map(|time| time.date()).collect(),
        };
        (moved_times.hours.len() * moved_times.minutes.len() == times.len()).then_some(moved_times)
    }
}

/// Negative days count from the end of the month.
fn month_days(days: &[i32], from: NaiveDate, to: NaiveDate) -> Option<Vec<i32>> {
    let moved = days.iter().map(|day| {
        let moved = day + (to - from).num_days() as i32;
        Some(moved).filter(|moved| moved.signum() == day.signum() && moved.abs() <= 28)
    });
    moved.collect::<Option<_>>().or((days.len() == 1).then(|| vec![to.day() as i32]))
}

fn later_months(
    months: impl Iterator<Item = i32>,
    from: NaiveDate,
    to: NaiveDate,
) -> BTreeSet<i32> {
    months
        .map(|month| (month - 1 + to.month() as i32 - from.month() as i32).rem_euclid(12) + 1)
        .collect()
}

fn list(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second Friday of March 2027.
    fn key() -> NaiveDateTime {
        "2027-03-12T10:00:00".parse().unwrap()
    }

    #[test]
    fn a_crontab_line_changes_only_the_fields_that_must() {
        for (line, minutes, expected) in [
            ("0 10 * * FRI", 24 * 60, Some("0 10 * * SAT")),
            ("0 10 * * 5", 90, Some("30 11 * * 5")),
            ("0 10 * * FRI-SUN", 15 * 60, Some("0 1 * * MON,SAT,SUN")),
            ("0 */2 * * *", 15, Some("15 */2 * * *")),
            ("0 10,22 * * *", 180, Some("0 1,13 * * *")),
            ("0 10 12,20 * *", -2 * 24 * 60, Some("0 10 10,18 * *")),
            ("0 10 12 MAR *", 21 * 24 * 60, Some("0 10 2 4 *")),
            ("0 10,22 * * FRI", 180, None),
            ("0,45 10 * * *", 30, None),
        ] {
            assert_eq!(
                cron(line, key(), TimeDelta::minutes(minutes)).as_deref(),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn a_rule_keeps_its_shape() {
        for (rule, hours, expected) in [
            ("FREQ=WEEKLY;INTERVAL=2", 24, Some("FREQ=WEEKLY;INTERVAL=2")),
            ("FREQ=MONTHLY;BYDAY=2FR", 72, Some("FREQ=MONTHLY;BYDAY=3MO")),
            ("FREQ=MONTHLY;BYDAY=FR;BYSETPOS=2", -168, Some("FREQ=MONTHLY;BYDAY=FR;BYSETPOS=1")),
            (
                "FREQ=DAILY;BYHOUR=10,12;UNTIL=20270401",
                2,
                Some("FREQ=DAILY;BYHOUR=12,14;UNTIL=20270402T015959"),
            ),
            (
                "FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=12",
                504,
                Some("FREQ=YEARLY;BYMONTH=4;BYMONTHDAY=2"),
            ),
            ("FREQ=MONTHLY;BYDAY=2FR,4FR", 24, None),
            ("FREQ=YEARLY;BYYEARDAY=71", 24, None),
        ] {
            assert_eq!(rrule(rule, key(), TimeDelta::hours(hours)).as_deref(), expected, "{rule}");
        }
    }

    #[test]
    fn every_start_of_a_weekly_pattern_moves_by_the_same_amount() {
        let line = "0 10 * * FRI,SUN";
        let rule = "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR,SU;BYHOUR=10";
        let moved = |by: TimeDelta| {
            let start = Civil(key() + by);
            let schedules = [
                json!({ "type": "cron", "zone": "UTC", "cron": cron(line, key(), by), "duration": "PT1H" }),
                json!({ "type": "rrule", "zone": "UTC", "start": start, "rule": rrule(rule, key(), by), "duration": "PT1H" }),
            ];
            let range = start.0..start.0 + TimeDelta::weeks(8);
            schedules.map(|schedule| {
                starts(&schedule, &range).into_iter().map(|start| start - by).collect::<Vec<_>>()
            })
        };
        let unmoved = moved(TimeDelta::zero());
        assert_eq!(unmoved.each_ref().map(Vec::len), [16, 8]);
        for hours in (-200..200).step_by(7) {
            assert_eq!(moved(TimeDelta::hours(hours)), unmoved, "{hours}");
        }
    }
}
