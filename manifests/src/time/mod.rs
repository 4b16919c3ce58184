//! Civil times, instants, durations, and the zone rules that map one to the other.

mod civil;
mod duration;
mod instant;
#[cfg(feature = "authoring")]
pub mod tzdb;
mod zone_rules;

pub use civil::{Civil, MonthDay};
pub use duration::Duration;
pub(crate) use instant::new_year;
pub use instant::{Instant, Moment, Span, rfc3339};
pub use zone_rules::{ZoneName, ZoneRules};

/// The years that zone rules are pinned for, and so the years that anything can be scheduled in.
pub const YEARS: std::ops::Range<i32> = 1970..2100;
