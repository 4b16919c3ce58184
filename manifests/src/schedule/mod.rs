//! The rules that say when. They are written and expanded in civil time, and only then mapped to
//! instants.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use chrono::{NaiveDateTime, TimeDelta};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::time::{Civil, Duration, MonthDay, ZoneName};
use crate::{Invalid, Ref, text_type};

mod clock;
mod crontab;
mod crowd;
mod faults;
mod lunar;
pub mod pattern;
mod plan;
mod recurrence;
mod rule;
pub mod shifting;
mod starts;
mod words;

pub use crontab::Crontab;
pub use lunar::LunarCalendar;
pub use plan::{Anchor, Plan};
pub use rule::Rule;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Schedule {
    Once(Once),
    Cron(Cron),
    Rrule(Box<Rrule>),
    Yearly(Yearly),
    LunarNewYear(LunarNewYear),
    Relative(Relative),
    OnDemand(OnDemand),
}

/// One window. With neither `end` nor `duration` it is open-ended.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Once {
    pub zone: Zone,
    pub start: Civil,
    pub end: Option<Civil>,
    pub duration: Option<Duration>,
    #[serde(flatten)]
    pub extras: Extras,
}

/// A window at each time that a crontab line matches.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cron {
    pub zone: Zone,
    /// Minute, hour, day of month, month and weekday. Sunday is 0 or 7, and names are allowed.
    pub cron: Crontab,
    pub duration: Duration,
    #[serde(flatten)]
    pub series: Series,
    #[serde(flatten)]
    pub extras: Extras,
}

/// An RFC 5545 rule, for what cron cannot say: every other week, or the second Saturday.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rrule {
    pub zone: Zone,
    /// No window starts earlier. It supplies the day and the time where the rule does not.
    pub start: Civil,
    pub rule: Rule,
    pub duration: Duration,
    #[serde(flatten)]
    pub series: Series,
    #[serde(flatten)]
    pub extras: Extras,
    /// The start that `COUNT` ends on, which takes a walk from the first to find.
    #[serde(skip)]
    last_counted: OnceLock<Option<NaiveDateTime>>,
}

/// The same days of every year. It may wrap the new year.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Yearly {
    pub zone: Zone,
    pub first: MonthDay,
    /// Included. `02-29` is the end of February in any year.
    pub last: MonthDay,
    #[serde(flatten)]
    pub series: Series,
    #[serde(flatten)]
    pub extras: Extras,
}

/// A window at each Lunar New Year, from midnight.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LunarNewYear {
    pub zone: Zone,
    pub calendar: LunarCalendar,
    /// From New Year's Day to the start. New Year's Eve is -1.
    #[serde(default)]
    #[schemars(range(min = -365, max = 365))]
    pub offset_days: i16,
    pub duration: Duration,
    #[serde(flatten)]
    pub series: Series,
    #[serde(flatten)]
    pub extras: Extras,
}

/// One window that is placed by another manifest's, in its zone, and moves when that moves.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Relative {
    /// A manifest with one window.
    pub to: Ref,
    /// It starts on this day of that window, counted from 1.
    #[schemars(range(min = 1, max = 7500))]
    pub start_day: Option<u16>,
    /// It starts this long after that window's end.
    pub after_end: Option<Duration>,
    /// Without one, it ends with that window.
    pub duration: Option<Duration>,
    /// In place of a duration: it has no end, and so outlasts that window.
    #[serde(default)]
    pub open_ended: bool,
    #[serde(flatten)]
    pub extras: Extras,
}

/// A switch. It is off until someone starts it, and checks treat it as always running.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OnDemand {
    /// How long each run lasts at most. Without one, it runs until someone ends it.
    pub duration: Option<Duration>,
    /// Always empty, since nobody knows when a run will come.
    #[serde(skip)]
    extras: Extras,
}

/// What every recurring schedule takes.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Series {
    /// No window starts before this.
    pub from: Option<Civil>,
    /// No window starts at or after this.
    pub until: Option<Civil>,
    /// In place of `from` and `until`: a manifest with one window, inside which these start.
    pub during: Option<Ref>,
    /// Moves both ends of that window, for these starts alone: -1440 is a day earlier.
    #[serde(default)]
    #[schemars(range(min = -527_040, max = 527_040))]
    pub during_offset_minutes: i32,
    /// The starts to skip.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    pub except: Vec<Civil>,
    /// Single windows that happen at another time.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    pub moved: Vec<Moved>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Moved {
    /// The start that the schedule gives the window.
    pub key: Civil,
    pub start: Civil,
    pub end: Civil,
}

/// What every schedule takes.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Extras {
    /// More windows.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    pub also: Vec<Also>,
    /// How long before each window it is announced.
    pub preview: Option<Duration>,
    /// How much of each window's end counts as ending soon.
    pub ending_soon: Option<Duration>,
    /// How long after each window its results are shown.
    pub review: Option<Duration>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Also {
    pub start: Civil,
    pub end: Civil,
}

impl Schedule {
    /// The schedule's zone. A relative schedule has none of its own, and a switch needs none.
    pub fn zone(&self) -> Option<&Zone> {
        let (zone, ..) = self.parts();
        zone
    }

    /// The bounds and exceptions of a schedule that recurs.
    pub fn series(&self) -> Option<&Series> {
        let (_, series, _) = self.parts();
        series
    }

    pub fn extras(&self) -> &Extras {
        let (.., extras) = self.parts();
        extras
    }

    fn parts(&self) -> (Option<&Zone>, Option<&Series>, &Extras) {
        match self {
            Self::Once(once) => (Some(&once.zone), None, &once.extras),
            Self::Cron(cron) => (Some(&cron.zone), Some(&cron.series), &cron.extras),
            Self::Rrule(rrule) => (Some(&rrule.zone), Some(&rrule.series), &rrule.extras),
            Self::Yearly(yearly) => (Some(&yearly.zone), Some(&yearly.series), &yearly.extras),
            Self::LunarNewYear(lunar) => (Some(&lunar.zone), Some(&lunar.series), &lunar.extras),
            Self::Relative(relative) => (None, None, &relative.extras),
            Self::OnDemand(switch) => (None, None, &switch.extras),
        }
    }

    /// The length that is written for each window.
    pub fn duration(&self) -> Option<Duration> {
        match self {
            Self::Once(once) => once.duration,
            Self::Cron(cron) => Some(cron.duration),
            Self::Rrule(rrule) => Some(rrule.duration),
            Self::Yearly(_) => None,
            Self::LunarNewYear(lunar) => Some(lunar.duration),
            Self::Relative(relative) => relative.duration,
            Self::OnDemand(switch) => switch.duration,
        }
    }

    /// The manifest whose window places or bounds this schedule, with the field that names it.
    pub fn anchor(&self) -> Option<(&'static str, &Ref)> {
        match self {
            Self::Relative(relative) => Some(("to", &relative.to)),
            _ => Some(("during", self.series()?.during.as_ref()?)),
        }
    }

    /// How far a series' bounds lie from the window that it runs during.
    pub fn during_offset(&self) -> TimeDelta {
        TimeDelta::minutes(self.series().map_or(0, |series| series.during_offset_minutes.into()))
    }

    /// Whether this is a recurrence rule that ends by its own `COUNT` or `UNTIL`.
    pub fn is_a_finite_rule(&self) -> bool {
        matches!(self, Self::Rrule(rrule) if rrule.rule.count.is_some() || rrule.rule.until.is_some())
    }

    pub fn is_on_demand(&self) -> bool {
        matches!(self, Self::OnDemand(_))
    }

    pub fn has_one_window(&self) -> bool {
        !self.is_on_demand() && self.series().is_none() && self.extras().also.is_empty()
    }

    /// Whether the schedule says when it begins. Otherwise it has been recurring since 1970.
    pub fn has_a_first_window(&self) -> bool {
        matches!(self, Self::Rrule(_))
            || self.series().is_none_or(|series| series.from.is_some() || series.during.is_some())
    }
}

/// Whose clock a schedule is written in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Zone {
    /// The clock of each player, or of each regional server.
    Local,
    Named(ZoneName),
}

impl Zone {
    pub fn name(&self) -> Option<&ZoneName> {
        match self {
            Self::Local => None,
            Self::Named(name) => Some(name),
        }
    }
}

impl FromStr for Zone {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text == "local" { Ok(Self::Local) } else { text.parse().map(Self::Named) }
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name().map_or("local", ZoneName::as_str))
    }
}

text_type!(Zone, "zone");
