//! The crontab lines and RFC 5545 rules that the schedule builder can write, and read back.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Weekday};
use manifests::time::Civil;
use serde_json::Value;

use super::pointer::remove;

pub const WEEKDAYS: [Weekday; 7] = [
    Weekday::Mon,
    Weekday::Tue,
    Weekday::Wed,
    Weekday::Thu,
    Weekday::Fri,
    Weekday::Sat,
    Weekday::Sun,
];

#[derive(Debug, Clone, PartialEq)]
pub struct Recurrence {
    pub days: Days,
    /// The interval: 2 is every second day, week or month.
    pub every: u16,
    pub time: NaiveTime,
}

/// The days on which a series occurs. In `Date` and `Nth`, -1 means the last of the month.
#[derive(Debug, Clone, PartialEq)]
pub enum Days {
    All,
    /// In the order of `WEEKDAYS`, and never empty.
    Weekdays(Vec<Weekday>),
    Date(i8),
    Nth(i8, Weekday),
}

impl Recurrence {
    /// Reads the schedule's pattern. `None` if `write` could not write it back with the same
    /// meaning.
    pub fn read(schedule: &Value) -> Option<Self> {
        match schedule["type"].as_str()? {
            "cron" => Self::read_cron(schedule["cron"].as_str()?),
            "rrule" => {
                Self::read_rule(schedule["rule"].as_str()?, Civil::time_in(&schedule["start"])?)
            }
            _ => None,
        }
    }

    fn read_cron(line: &str) -> Option<Self> {
        let [minute, hour, date, "*", weekdays] = line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let days = match (date, weekdays) {
            ("*", "*") => Days::All,
            ("*", weekdays) => read_weekdays(weekdays)?,
            (date, "*") => Days::Date(date.parse().ok()?),
            _ => return None,
        };
        let time = NaiveTime::from_hms_opt(hour.parse().ok()?, minute.parse().ok()?, 0)?;
        Some(Self { days, every: 1, time })
    }

    fn read_rule(rule: &str, start: NaiveDateTime) -> Option<Self> {
        let mut frequency = "";
        let mut every = 1;
        let mut by_day = None;
        let mut by_date = None;
        for part in rule.split(';') {
            match part.split_once('=')? {
                ("FREQ", value) => frequency = value,
                ("INTERVAL", value) => every = value.parse().ok()?,
                ("BYDAY", value) => by_day = Some(value),
                ("BYMONTHDAY", value) => {
                    by_date = Some(value.parse().ok().filter(|date| *date >= -1)?);
                }
                _ => return None,
            }
        }
        let days = match (frequency, by_day, by_date) {
            ("DAILY", None, None) => Days::All,
            ("WEEKLY", None, None) => Days::Weekdays(vec![start.weekday()]),
            ("WEEKLY", Some(weekdays), None) => read_weekdays(weekdays)?,
            ("MONTHLY", None, date) => Days::Date(date.unwrap_or(start.day() as i8)),
            ("MONTHLY", Some(day), None) => {
                let (nth, day) = day.split_at_checked(day.len().checked_sub(2)?)?;
                Days::Nth(nth.parse().ok().filter(|nth| (-1..=4).contains(nth))?, weekday(day)?)
            }
            _ => return None,
        };
        (start.second() == 0).then_some(Self { days, every, time: start.time() })
    }

    /// Writes the pattern into `schedule`, as a crontab line if one can express it and otherwise as
    /// a rule. A new rule counts from the schedule's `from`, or from `today` if it has none.
    pub fn write(&self, schedule: &mut Value, today: NaiveDate) {
        let first =
            Civil::time_in(&schedule["start"]).or_else(|| Civil::time_in(&schedule["from"]));
        let line = self.cron();
        if let (Some(_), Some(start)) = (&line, Civil::time_in(&schedule["start"]))
            && schedule.get("during").is_none()
        {
            // A crontab line has no start, so the series would otherwise reach into the past.
            let start = start.date().and_time(NaiveTime::MIN);
            let from = Civil::time_in(&schedule["from"]).map_or(start, |from| from.max(start));
            schedule["from"] = written(from);
        }
        for key in ["/cron", "/rule", "/start"] {
            remove(schedule, key, "");
        }
        if let Some(line) = line {
            schedule["type"] = "cron".into();
            schedule["cron"] = line.into();
        } else {
            schedule["type"] = "rrule".into();
            schedule["rule"] = self.rule().into();
            schedule["start"] =
                written(first.map_or(today, |first| first.date()).and_time(self.time));
        }
    }

    fn cron(&self) -> Option<String> {
        let days = match &self.days {
            _ if self.every != 1 => return None,
            Days::All => "* * *".into(),
            Days::Weekdays(days) => format!("* * {}", names(days, 3)),
            Days::Date(date @ 1..) => format!("{date} * *"),
            _ => return None,
        };
        Some(format!("{} {} {days}", self.time.minute(), self.time.hour()))
    }

    fn rule(&self) -> String {
        let (frequency, days) = match &self.days {
            Days::All => ("DAILY", String::new()),
            Days::Weekdays(days) => ("WEEKLY", format!(";BYDAY={}", names(days, 2))),
            Days::Date(date) => ("MONTHLY", format!(";BYMONTHDAY={date}")),
            Days::Nth(nth, day) => ("MONTHLY", format!(";BYDAY={nth}{}", names(&[*day], 2))),
        };
        let every =
            if self.every == 1 { String::new() } else { format!(";INTERVAL={}", self.every) };
        format!("FREQ={frequency}{every}{days}")
    }

    /// Adds or removes a weekday. The only remaining one cannot be removed, since the series would
    /// then never occur.
    pub fn toggle(&mut self, day: Weekday) {
        if let Days::Weekdays(days) = &mut self.days
            && *days != [day]
        {
            *days = WEEKDAYS
                .into_iter()
                .filter(|weekday| days.contains(weekday) != (*weekday == day))
                .collect();
        }
    }
}

/// A civil time as a schedule's JSON holds it.
pub fn written(civil: NaiveDateTime) -> Value {
    Civil(civil).to_string().into()
}

fn names(days: &[Weekday], letters: usize) -> String {
    days.iter().map(|day| day.to_string()[..letters].to_uppercase()).collect::<Vec<_>>().join(",")
}

fn weekday(name: &str) -> Option<Weekday> {
    match name.parse::<usize>() {
        Ok(number) => (number <= 7).then(|| WEEKDAYS[(number + 6) % 7]),
        Err(_) => WEEKDAYS.into_iter().find(|day| {
            [2, 3].iter().any(|length| names(&[*day], *length).eq_ignore_ascii_case(name))
        }),
    }
}

fn read_weekdays(list: &str) -> Option<Days> {
    let mut days = Vec::new();
    for part in list.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let mut day = weekday(first)?;
        let end = weekday(last)?;
        // "0-7" is the whole week, and not Sunday alone.
        if day == end && first != last {
            return None;
        }
        days.push(day);
        while day != end {
            day = day.succ();
            days.push(day);
        }
    }
    Some(Days::Weekdays(WEEKDAYS.into_iter().filter(|weekday| days.contains(weekday)).collect()))
}
