//! The rules that say when. They are written and expanded in civil time, and only then mapped to
//! instants.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::time::{Civil, Duration, MonthDay, ZoneName};
use crate::{Invalid, text_type};

mod clock;
mod crontab;
mod faults;
mod plan;
mod starts;
mod words;

pub use crontab::Crontab;
pub use plan::Plan;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Schedule {
    Once(Once),
    Cron(Cron),
    Yearly(Yearly),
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

/// What every recurring schedule takes.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct Series {
    /// No window starts before this.
    pub from: Option<Civil>,
    /// No window starts at or after this.
    pub until: Option<Civil>,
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
    pub fn zone(&self) -> &Zone {
        match self {
            Self::Once(Once { zone, .. })
            | Self::Cron(Cron { zone, .. })
            | Self::Yearly(Yearly { zone, .. }) => zone,
        }
    }

    pub fn extras(&self) -> &Extras {
        match self {
            Self::Once(Once { extras, .. })
            | Self::Cron(Cron { extras, .. })
            | Self::Yearly(Yearly { extras, .. }) => extras,
        }
    }

    /// What bounds and amends it, if it recurs.
    pub fn series(&self) -> Option<&Series> {
        match self {
            Self::Once(_) => None,
            Self::Cron(Cron { series, .. }) | Self::Yearly(Yearly { series, .. }) => Some(series),
        }
    }

    pub fn has_one_window(&self) -> bool {
        self.series().is_none() && self.extras().also.is_empty()
    }
}

/// Whose clock a schedule is written in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Zone {
    /// That of each player, or of each regional server.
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
