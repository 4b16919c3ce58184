//! The kinds of repetition that the schedule builder offers, and how a schedule is converted from
//! one to another.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};
use manifests::Kind;
use manifests::time::Civil;
use serde_json::{Map, Value, json};

use super::recurrence::{Days, Recurrence, written};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Repeat {
    Always,
    Once,
    Daily,
    Weekly,
    Monthly,
    Yearly,
    Lunar,
    Relative,
    /// A switch, which is off until someone starts it.
    OnDemand,
    /// A line or a rule that the builder could not have written. It is kept as it is.
    Custom,
}

impl Repeat {
    pub const OFFERED: [(Self, &str); 9] = [
        (Self::Always, "No schedule"),
        (Self::Once, "Once"),
        (Self::Daily, "Daily"),
        (Self::Weekly, "Weekly"),
        (Self::Monthly, "Monthly"),
        (Self::Yearly, "Yearly"),
        (Self::Lunar, "Lunar New Year"),
        (Self::Relative, "Relative"),
        (Self::OnDemand, "On demand"),
    ];

    pub fn of(schedule: &Value) -> Self {
        match (
            schedule["type"].as_str(),
            Recurrence::read(schedule).map(|recurrence| recurrence.days),
        ) {
            (None, _) => Self::Always,
            (Some("once"), _) => Self::Once,
            (Some("yearly"), _) => Self::Yearly,
            (Some("lunarNewYear"), _) => Self::Lunar,
            (Some("relative"), _) => Self::Relative,
            (Some("onDemand"), _) => Self::OnDemand,
            (_, Some(Days::All)) => Self::Daily,
            (_, Some(Days::Weekdays(_))) => Self::Weekly,
            (_, Some(_)) => Self::Monthly,
            (_, None) => Self::Custom,
        }
    }

    /// The repetition that a new manifest of this kind most often has.
    pub fn usual_for(kind: Kind) -> Self {
        match kind {
            Kind::Event | Kind::Season | Kind::Theme | Kind::CharityDrive => Self::Once,
            Kind::Override | Kind::Experiment | Kind::Goal => Self::Once,
            Kind::Rotation => Self::Weekly,
            _ => Self::Always,
        }
    }

    pub fn recurs(self) -> bool {
        !matches!(self, Self::Always | Self::Once | Self::Relative | Self::OnDemand)
    }

    /// Converts `old` to this repetition, and keeps as much of it as still applies. `zone` and
    /// `today` fill in what it lacks.
    pub fn convert(self, old: &Value, zone: &str, today: NaiveDate) -> Value {
        let start = start_of(old, today);
        let length = old.get("duration").cloned().or_else(|| {
            Some(duration_between(start, Civil::time_in(&old["end"]).filter(|end| *end > start)?))
        });
        let length = |usual: &str| length.clone().unwrap_or(usual.into());
        let mut new = Map::new();
        let mut carried = vec!["preview", "endingSoon", "review", "also"];
        if self.recurs() {
            carried.extend(["from", "until", "during", "duringOffsetMinutes"]);
        }
        for key in carried {
            new.extend(old.get(key).map(|value| (key.into(), value.clone())));
        }
        let mut new = Value::from(new);
        if self != Self::Relative {
            new["zone"] = old.get("zone").cloned().unwrap_or(zone.into());
        }
        if self.recurs() && !Self::of(old).recurs() {
            new["from"] = written(start.date().and_time(NaiveTime::MIN));
        }
        let month_day = |day: NaiveDateTime| day.format("%m-%d").to_string().into();
        let mut repeating = |days| {
            Recurrence { days, every: 1, time: start.time() }.write(&mut new, today);
        };
        let fields: Vec<(&str, Value)> = match self {
            Self::Always => return Value::Null,
            Self::Custom => return old.clone(),
            Self::OnDemand => return json!({ "type": "onDemand" }),
            Self::Once => {
                vec![
                    ("type", "once".into()),
                    ("start", written(start)),
                    ("duration", length("P3D")),
                ]
            }
            Self::Daily => {
                repeating(Days::All);
                let hours = length("")
                    .as_str()
                    .filter(|duration| duration.starts_with("PT"))
                    .map(Value::from);
                vec![("duration", hours.unwrap_or("P1D".into()))]
            }
            Self::Weekly => {
                repeating(Days::Weekdays(vec![start.weekday()]));
                vec![("duration", length("P7D"))]
            }
            Self::Monthly => {
                repeating(Days::Date(start.day() as i8));
                vec![("duration", length("P3D"))]
            }
            Self::Yearly => vec![
                ("type", "yearly".into()),
                ("first", month_day(start)),
                ("last", month_day(start + TimeDelta::days(6))),
            ],
            Self::Lunar => vec![
                ("type", "lunarNewYear".into()),
                ("calendar", "chinese".into()),
                ("duration", length("P7D")),
            ],
            Self::Relative => vec![("type", "relative".into()), ("startDay", 1.into())],
        };
        for (key, value) in fields {
            new[key] = value;
        }
        new
    }
}

/// A one-off schedule for a window that was drawn on the timeline.
pub fn drawn(start: &str, end: Option<&str>, zone: &str) -> Value {
    let fields =
        [("type", Some("once")), ("zone", Some(zone)), ("start", Some(start)), ("end", end)];
    Value::Object(
        fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect(),
    )
}

/// When the schedule starts. The defaults are next Friday and ten o'clock.
fn start_of(schedule: &Value, today: NaiveDate) -> NaiveDateTime {
    let friday = today + TimeDelta::days((7 - today.weekday().days_since(Weekday::Fri)).into());
    let day = Civil::time_in(&schedule["from"]).map_or(friday, |from| from.date());
    let ten = NaiveTime::MIN + TimeDelta::hours(10);
    let time = Recurrence::read(schedule).map_or(ten, |recurrence| recurrence.time);
    Civil::time_in(&schedule["start"]).unwrap_or(day.and_time(time))
}

fn duration_between(start: NaiveDateTime, end: NaiveDateTime) -> Value {
    match (end - start).num_minutes() {
        minutes if minutes % 1440 == 0 => format!("P{}D", minutes / 1440),
        minutes if minutes % 60 == 0 => format!("PT{}H", minutes / 60),
        minutes => format!("PT{minutes}M"),
    }
    .into()
}
