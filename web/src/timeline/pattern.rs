//! Keeps a series' exceptions in step when its time or day is changed in the editor. Skipped and
//! moved windows are named by their starts, so they would otherwise name windows that no longer
//! exist.

use chrono::{Datelike, NaiveDateTime, NaiveTime, TimeDelta};
use manifests::Kind;
use manifests::schedule::pattern::{shift, shift_bounds, starts};
use manifests::time::Civil;
use serde_json::Value;

use crate::editing::recurrence::{Days, Recurrence, written};
use crate::editing::schedule::Repeat;

const PATTERN: [&str; 6] = ["cron", "rule", "start", "first", "calendar", "offsetDays"];
const BOUNDS: [&str; 4] = ["from", "until", "during", "duringOffsetMinutes"];

/// Adjusts the exceptions and bounds of `new` to follow the user's edit from `old`. `None` if they
/// need no adjusting. `saved` is the schedule that the editor opened with.
pub fn follow_pattern_edit(kind: Kind, saved: &Value, old: &Value, new: &Value) -> Option<Value> {
    let keeps = |fields: &[&str]| fields.iter().all(|field| old[field] == new[field]);
    if new == saved || keeps(&PATTERN) || !Repeat::of(new).recurs() {
        return None;
    }
    let mut followed = new.clone();
    // A rotation counts its slots from its first window, so its bounds must keep that one.
    if kind == Kind::Rotation && keeps(&BOUNDS) {
        let [before, after] = [old, new].map(|typed| Distance::between(saved, typed));
        shift(&mut followed, &["start"], after.days - before.days);
        shift_bounds(&mut followed, after.days + after.time - before.days - before.time);
    }
    let pattern = followed.clone();
    let rekey = |key: &mut Value| {
        if let Some(start) = Civil::time_in(key).and_then(|key| successor(saved, &pattern, key)) {
            *key = written(start);
        }
    };
    items(&mut followed, "except").for_each(rekey);
    items(&mut followed, "moved").filter_map(|moved| moved.get_mut("key")).for_each(rekey);
    (followed != *new).then_some(followed)
}

/// How far the starts of one pattern lie from those of another.
#[derive(Default)]
struct Distance {
    days: TimeDelta,
    time: TimeDelta,
}

impl Distance {
    fn between(from: &Value, to: &Value) -> Self {
        let Some((from, to)) = Recurrence::read(from).zip(Recurrence::read(to)) else {
            return Self::default();
        };
        let days = match (&from.days, &to.days) {
            (Days::Weekdays(from), Days::Weekdays(to)) if from.len() == 1 && to.len() == 1 => {
                // The shorter way round the week.
                (i64::from(to[0].days_since(from[0])) + 3) % 7 - 3
            }
            (Days::Date(from @ 1..), Days::Date(to @ 1..)) => i64::from(to - from),
            _ => 0,
        };
        Self { days: TimeDelta::days(days), time: to.time - from.time }
    }
}

/// The start in `pattern` that replaces `key`: the one in the same day, week, month or year. If
/// there is none, the key stays as it is and the server's finding points at it.
fn successor(saved: &Value, pattern: &Value, key: NaiveDateTime) -> Option<NaiveDateTime> {
    let repeat = Repeat::of(pattern);
    let reach = match repeat {
        Repeat::Weekly => 3,
        Repeat::Monthly => 30,
        Repeat::Yearly | Repeat::Lunar => 182,
        _ => 0,
    };
    // Unticking one of two weekdays must not hand its skipped window to the other.
    let was_saved = |time| !starts_around(saved, time, 0).is_empty();
    let is_another_window =
        |start: &NaiveDateTime| start.date() != key.date() && was_saved(*start) && was_saved(key);
    (starts_around(pattern, key, reach).into_iter())
        .filter(|start| repeat != Repeat::Monthly || start.month() == key.month())
        .filter(|start| !is_another_window(start))
        .min_by_key(|start| ((start.date() - key.date()).abs(), (*start - key).abs()))
}

/// The schedule's starts on the day of `time`, and within `days` either side of it.
fn starts_around(schedule: &Value, time: NaiveDateTime, days: i64) -> Vec<NaiveDateTime> {
    let midnight = time.date().and_time(NaiveTime::MIN);
    starts(schedule, &(midnight - TimeDelta::days(days)..midnight + TimeDelta::days(days + 1)))
}

fn items<'a>(schedule: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> {
    schedule.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn weekly(cron: &str) -> Value {
        json!({
            "type": "cron", "zone": "UTC", "cron": cron, "duration": "P1D", "during": "season/one",
            "except": ["2027-03-09T10:00"],
            "moved": [{ "key": "2027-03-16T10:00", "start": "2027-03-17T08:00", "end": "2027-03-18T08:00" }],
        })
    }

    /// The schedule after each of `lines` has been typed in turn.
    fn typing(kind: Kind, saved: &Value, lines: &[&str]) -> Value {
        lines.iter().fold(saved.clone(), |old, line| {
            let mut new = old.clone();
            new["cron"] = (*line).into();
            follow_pattern_edit(kind, saved, &old, &new).unwrap_or(new)
        })
    }

    #[test]
    fn exceptions_follow_a_new_time_and_a_moved_window_stays_where_it_was_put() {
        let typed = typing(Kind::Event, &weekly("0 10 * * TUE"), &["0 1 * * TUE", "30 18 * * TUE"]);
        let mut expected = weekly("30 18 * * TUE");
        expected["except"][0] = "2027-03-09T18:30".into();
        expected["moved"][0]["key"] = "2027-03-16T18:30".into();
        assert_eq!(typed, expected);
    }

    #[test]
    fn a_rotation_takes_its_bounds_to_another_day_and_back() {
        let saved = weekly("0 10 * * TUE");
        let there = ["0 10 * * MON,TUE", "0 10 * * MON"];
        let typed = typing(Kind::Rotation, &saved, &there);
        assert_eq!(typed["except"][0], "2027-03-08T10:00");
        assert_eq!(typed["duringOffsetMinutes"], -1440);
        let and_back = [there, ["0 10 * * MON,TUE", "0 10 * * TUE"]].concat();
        assert_eq!(typing(Kind::Rotation, &saved, &and_back), saved);
    }

    #[test]
    fn a_weekday_that_is_unticked_does_not_hand_its_skip_to_another() {
        let typed = typing(Kind::Event, &weekly("0 10 * * MON,TUE"), &["0 10 * * MON"]);
        assert_eq!(typed["except"][0], "2027-03-09T10:00");
    }
}
