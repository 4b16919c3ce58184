//! How many windows a schedule can put in one snapshot, found without expanding it.

use std::collections::VecDeque;

use chrono::{NaiveDate, TimeDelta};

use super::Schedule;
use super::starts::common;
use crate::snapshot;

impl Schedule {
    /// Slides a snapshot's reach over the pattern's first eight years, which hold a leap day. It
    /// counts by whole days, so a dense pattern costs no more than a sparse one.
    pub fn most_windows_in_a_snapshot(&self) -> usize {
        let Some(series) = self.series() else { return 1 + self.extras().also.len() };
        let (before, after) = self.margins();
        // A day more on either side covers a zone's offset, and the whole world for `local`.
        let reach = snapshot::HORIZON + self.longest() + before + after + TimeDelta::days(2);
        let (days, starts_a_day) = self.busy_days(reach + TimeDelta::days(8 * 366));
        let mut within_reach = VecDeque::new();
        let crowds = days.map(|day| {
            within_reach.push_back(day);
            while within_reach.front().is_some_and(|first| day - *first >= reach) {
                within_reach.pop_front();
            }
            within_reach.len() * starts_a_day
        });
        crowds.max().unwrap_or(0) + series.moved.len() + self.extras().also.len()
    }

    /// The days on which the pattern starts windows, in the first `length` of its bounds, and the
    /// most windows that it starts on one day.
    fn busy_days(&self, length: TimeDelta) -> (Box<dyn Iterator<Item = NaiveDate> + '_>, usize) {
        let bounds = self.bounds();
        let sampled = common(&bounds, &(bounds.start..bounds.start + length));
        let first = sampled.start.date();
        let last = (sampled.end - TimeDelta::seconds(1)).date();
        match self {
            Self::Cron(schedule) => {
                (Box::new(schedule.cron.days(first, last)), schedule.cron.times_of_day().count())
            }
            Self::Rrule(rrule) => {
                (Box::new(rrule.recurrence().days(first, last)), rrule.recurrence().most_in_a_day())
            }
            _ => (Box::new(self.starts(&sampled).map(|start| start.date())), 1),
        }
    }

    /// How far phases reach before a window, and after it.
    pub(super) fn margins(&self) -> (TimeDelta, TimeDelta) {
        let extras = self.extras();
        (extras.preview.unwrap_or_default().at_most(), extras.review.unwrap_or_default().at_most())
    }
}
