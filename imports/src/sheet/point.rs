//! A day, perhaps with a time and an offset, and what other clocks show then.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use manifests::schedule::Zone;

use crate::values::dates::Written;
use crate::values::zones;

#[derive(Debug, Clone, Copy)]
pub struct Point {
    pub date: NaiveDate,
    pub seconds: Option<u32>,
    /// The offset in seconds east of UTC.
    pub offset: Option<i32>,
    /// The IANA zone behind an offset that is written as a name, such as `PST`.
    pub region: Option<&'static str>,
}

impl Point {
    pub fn on(date: NaiveDate, written: Written) -> Self {
        Self {
            date,
            seconds: written.seconds,
            offset: written.offset_on(date),
            region: written.region,
        }
    }

    pub fn has_time(self) -> bool {
        self.seconds.is_some()
    }

    pub fn next_day(self) -> Self {
        Self { date: self.date + TimeDelta::days(1), ..self }
    }

    pub fn civil(self) -> NaiveDateTime {
        self.date.and_time(NaiveTime::MIN) + TimeDelta::seconds(self.seconds.unwrap_or(0).into())
    }

    /// What the clocks of `zone` show at this point. A point with no offset is taken to be in the
    /// zone `written_in`.
    pub fn on_clock_of(
        self,
        zone: &Zone,
        written_in: Option<&Zone>,
    ) -> Result<NaiveDateTime, String> {
        let offset = match (self.offset, written_in) {
            (Some(offset), _) => offset,
            (None, Some(other)) if other != zone => zones::offset_at(other, self.civil())?,
            (None, _) => return Ok(self.civil()),
        };
        zones::on_clock_of(zone, self.civil().and_utc() - TimeDelta::seconds(offset.into()))
    }
}
