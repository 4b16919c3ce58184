use chrono::{Days, Months, NaiveDate, NaiveTime, TimeDelta};
use manifests::time::{Civil, Duration};
use serde_json::Value;

use super::{set_text, text};

pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
pub const UNITS: [&str; 3] = ["minutes", "hours", "days"];

/// What every type of schedule takes, and so what survives a change of type.
const EXTRAS: [&str; 4] = ["also", "preview", "endingSoon", "review"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Repeat {
    #[default]
    Once,
    Daily,
    Weekly,
    Yearly,
    /// The manifest has no schedule, or one that these fields cannot say. It is left alone.
    AsItIs,
}

/// The fields of every way of repeating at once, so that trying another loses nothing typed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Timing {
    pub zone: String,
    pub repeat: Repeat,
    pub start: String,
    pub end: String,
    /// Monday first.
    pub weekdays: [bool; 7],
    pub time: String,
    pub length: String,
    /// One of `UNITS`.
    pub unit: String,
    /// As `MM-DD`.
    pub first: String,
    pub last: String,
    pub from: String,
    pub until: String,
    original: Option<Box<Original>>,
}

/// A schedule that is being edited, and the fields as they first showed it.
#[derive(Debug, Clone, PartialEq)]
struct Original {
    schedule: Value,
    shown: Timing,
}

impl Timing {
    /// Tomorrow from ten, for a day. A series begins today, or the timeline would show it in a past
    /// that it never ran in.
    pub fn suggested(zone: &str, today: NaiveDate) -> Self {
        let (first, last) = (today + Days::new(1), today + Days::new(2));
        Self {
            zone: zone.into(),
            start: format!("{first}T10:00"),
            end: format!("{last}T10:00"),
            time: "10:00".into(),
            length: "1".into(),
            unit: "hours".into(),
            first: first.format("%m-%d").to_string(),
            last: last.format("%m-%d").to_string(),
            from: format!("{today}T00:00"),
            ..Self::default()
        }
    }

    pub(super) fn reading(mut self, schedule: &Value) -> Self {
        self.repeat = self.fill(schedule).unwrap_or(Repeat::AsItIs);
        let original = Original { schedule: schedule.clone(), shown: self.clone() };
        Self { original: Some(original.into()), ..self }
    }

    /// `None` if there is none, or while no weekday is chosen.
    pub fn schedule(&self) -> Option<Value> {
        let original = self.original.as_ref().map_or(&Value::Null, |it| &it.schedule);
        // The fields can only approximate some spellings, so untouched they change nothing.
        let now_shown = Self { original: None, ..self.clone() };
        let untouched = self.original.as_ref().is_some_and(|it| it.shown == now_shown);
        let (r#type, own) = match self.repeat {
            Repeat::Once if !untouched => {
                let end = self.end.clone();
                ("once", vec![("start", self.start.clone()), ("end", end), ("duration", "".into())])
            }
            Repeat::Daily | Repeat::Weekly if !untouched => {
                ("cron", self.bounded([("cron", self.cron()?), ("duration", self.duration())]))
            }
            Repeat::Yearly if !untouched => {
                let days = [("first", self.first.clone()), ("last", self.last.clone())];
                ("yearly", self.bounded(days))
            }
            _ => return Some(original.clone()).filter(|schedule| !schedule.is_null()),
        };
        let mut schedule = original.as_object().cloned().unwrap_or_default();
        schedule.retain(|key, _| original["type"] == r#type || EXTRAS.contains(&key.as_str()));
        for (key, value) in
            [("type", r#type.into()), ("zone", self.zone.clone())].iter().chain(&own)
        {
            set_text(&mut schedule, key, value);
        }
        Some(schedule.into())
    }

    /// What must still be filled in before there is a schedule to ask the server about.
    pub fn gap(&self) -> Option<&'static str> {
        match self.repeat {
            Repeat::Once if self.start.is_empty() => Some("Choose when it starts."),
            Repeat::Weekly if !self.weekdays.contains(&true) => Some("Choose at least one day."),
            Repeat::Daily | Repeat::Weekly if self.time.is_empty() => Some("Choose a start time."),
            Repeat::Daily | Repeat::Weekly if self.length.parse::<u32>().is_err() => {
                Some("Say how long it lasts, as a whole number.")
            }
            _ => None,
        }
    }

    fn bounded(&self, own: [(&'static str, String); 2]) -> Vec<(&'static str, String)> {
        let bounds = [("from", self.from.clone()), ("until", self.until.clone())];
        own.into_iter().chain(bounds).collect()
    }

    fn cron(&self) -> Option<String> {
        let time = NaiveTime::parse_from_str(&self.time, "%H:%M").ok()?;
        let chosen = WEEKDAYS.iter().zip(self.weekdays).filter(|(_, chosen)| *chosen);
        let days = match self.repeat {
            Repeat::Daily => "*".into(),
            _ => chosen.map(|(day, _)| day.to_uppercase()).reduce(|a, b| format!("{a},{b}"))?,
        };
        Some(format!("{} * * {days}", time.format("%-M %-H")))
    }

    fn duration(&self) -> String {
        match self.unit.as_str() {
            "minutes" => format!("PT{}M", self.length),
            "hours" => format!("PT{}H", self.length),
            _ => format!("P{}D", self.length),
        }
    }

    /// Takes over what `schedule` says, and tells how it repeats if the fields can say it all.
    fn fill(&mut self, schedule: &Value) -> Option<Repeat> {
        self.zone = schedule["zone"].as_str()?.into();
        (self.from, self.until) = (text(&schedule["from"]), text(&schedule["until"]));
        let duration = text(&schedule["duration"]).parse::<Duration>().ok();
        match schedule["type"].as_str()? {
            "once" => {
                self.start = text(&schedule["start"]);
                self.end = match duration {
                    Some(duration) => later(self.start.parse().ok()?, duration)?.to_string(),
                    None => text(&schedule["end"]),
                };
                Some(Repeat::Once)
            }
            "cron" => {
                let (length, unit) = in_one_unit(duration?)?;
                (self.length, self.unit) = (length.to_string(), unit.into());
                self.fill_from_cron(schedule["cron"].as_str()?)
            }
            "yearly" => {
                (self.first, self.last) = (text(&schedule["first"]), text(&schedule["last"]));
                Some(Repeat::Yearly)
            }
            _ => None,
        }
    }

    fn fill_from_cron(&mut self, cron: &str) -> Option<Repeat> {
        let fields: Vec<_> = cron.split_whitespace().collect();
        let [minute, hour, "*", "*", days] = fields[..] else { return None };
        let time = NaiveTime::from_hms_opt(hour.parse().ok()?, minute.parse().ok()?, 0)?;
        self.time = time.format("%H:%M").to_string();
        if days == "*" {
            return Some(Repeat::Daily);
        }
        for day in days.split(',') {
            let named = WEEKDAYS.iter().position(|name| name.eq_ignore_ascii_case(day));
            let numbered = || Some((usize::from(day.parse::<u8>().ok()?) + 6) % 7);
            self.weekdays[named.or_else(numbered)?] = true;
        }
        Some(Repeat::Weekly)
    }
}

fn in_one_unit(duration: Duration) -> Option<(u32, &'static str)> {
    match (duration.months, duration.days, duration.seconds) {
        (0, days, 0) => Some((days, "days")),
        (0, 0, seconds) if seconds % 3600 == 0 => Some((seconds / 3600, "hours")),
        (0, 0, seconds) if seconds % 60 == 0 => Some((seconds / 60, "minutes")),
        _ => None,
    }
}

fn later(Civil(start): Civil, by: Duration) -> Option<Civil> {
    let day = start.checked_add_months(Months::new(by.months))? + Days::new(by.days.into());
    Some(Civil(day + TimeDelta::seconds(by.seconds.into())))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn suggested() -> Timing {
        Timing::suggested("UTC", "2027-01-04".parse().unwrap())
    }

    fn cron(line: &str) -> Value {
        json!({
            "type": "cron", "zone": "local", "cron": line, "duration": "PT90M",
            "except": ["2027-01-08T18:05"], "preview": "P1D",
        })
    }

    #[test]
    fn ticked_days_and_a_time_make_the_cron() {
        let mut timing = Timing { repeat: Repeat::Weekly, time: "09:05".into(), ..suggested() };
        assert_eq!(timing.gap(), Some("Choose at least one day."));
        (timing.weekdays[4], timing.weekdays[6]) = (true, true);
        let expected = json!({
            "type": "cron", "zone": "UTC", "cron": "5 9 * * FRI,SUN", "duration": "PT1H",
            "from": "2027-01-04T00:00",
        });
        assert_eq!(timing.schedule(), Some(expected));
    }

    #[test]
    fn editing_a_series_keeps_its_skipped_windows_and_phases() {
        let mut timing = suggested().reading(&cron("5 18 * * 5,0"));
        timing.weekdays[5] = true;
        assert_eq!(timing.schedule(), Some(cron("5 18 * * FRI,SAT,SUN")));
    }

    #[test]
    fn a_change_of_type_keeps_only_what_every_type_takes() {
        let timing = Timing { repeat: Repeat::Once, ..suggested().reading(&cron("5 18 * * *")) };
        let expected = json!({
            "type": "once", "zone": "local", "start": "2027-01-05T10:00",
            "end": "2027-01-06T10:00", "preview": "P1D",
        });
        assert_eq!(timing.schedule(), Some(expected));
    }

    #[test]
    fn a_schedule_that_the_fields_cannot_say_is_left_as_it_is() {
        let timing = suggested().reading(&cron("*/15 18 1 * *"));
        assert_eq!(timing.repeat, Repeat::AsItIs);
        assert_eq!(timing.schedule(), Some(cron("*/15 18 1 * *")));
    }
}
