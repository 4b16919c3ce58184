//! The civil times at which a recurring schedule's pattern starts a window.

use std::ops::Range;

use chrono::{Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{Schedule, Yearly};
use crate::time::{Civil, Duration, YEARS, new_year};

/// Every civil time that can be scheduled.
pub(super) const EVER: Range<NaiveDateTime> =
    new_year(YEARS.start).naive_utc()..new_year(YEARS.end).naive_utc();

impl Schedule {
    /// The pattern's starts in `range` and in `[from, until)`, in order. Those that are skipped or
    /// moved are among them.
    pub(super) fn starts(
        &self,
        range: Range<NaiveDateTime>,
    ) -> impl Iterator<Item = NaiveDateTime> {
        let (from, until) = self.series().map_or((None, None), |it| (it.from, it.until));
        let from = range.start.max(from.map_or(EVER.start, |Civil(from)| from));
        let until = range.end.min(until.map_or(EVER.end, |Civil(until)| until));
        let starts: Box<dyn Iterator<Item = NaiveDateTime>> = match self {
            Self::Once(once) => Box::new([once.start.0].into_iter()),
            Self::Cron(cron) => Box::new(cron.cron.matches(from.date(), until.date())),
            Self::Yearly(yearly) => Box::new(
                (from.year()..=until.year())
                    .filter_map(|year| Some(yearly.days_in(year)?.start.and_time(NaiveTime::MIN))),
            ),
        };
        starts.filter(move |start| (from..until).contains(start))
    }

    /// How long the recurring window that starts at `start` lasts.
    pub(super) fn duration_from(&self, start: NaiveDateTime) -> Option<Duration> {
        match self {
            Self::Once(once) => once.duration,
            Self::Cron(cron) => Some(cron.duration),
            Self::Yearly(yearly) => {
                let days = yearly.days_in(start.year())?;
                Some(Duration::days((days.end - days.start).num_days().try_into().ok()?))
            }
        }
    }

    /// No recurring window of this schedule lasts longer.
    pub(super) fn longest(&self) -> TimeDelta {
        match self {
            Self::Once(_) => TimeDelta::zero(),
            Self::Cron(cron) => cron.duration.at_most(),
            Self::Yearly(_) => TimeDelta::days(366),
        }
    }
}

impl Yearly {
    /// The days of the window that starts in `year`. In a common year 29 February is the empty
    /// stretch just before 1 March.
    fn days_in(&self, year: i32) -> Option<Range<NaiveDate>> {
        let march = |year| NaiveDate::from_ymd_opt(year, 3, 1);
        let last_year = if self.last < self.first { year + 1 } else { year };
        let start = self.first.in_year(year).or(march(year))?;
        let end =
            self.last.in_year(last_year).map(|last| last + Days::new(1)).or(march(last_year))?;
        (start < end).then_some(start..end)
    }
}
