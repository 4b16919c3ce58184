//! What makes a well-formed schedule unusable, whatever its zone's rules are.

use std::collections::{BTreeSet, VecDeque};

use chrono::TimeDelta;

use super::starts::EVER;
use super::{Schedule, Series};
use crate::time::{Civil, Duration, new_year};
use crate::{Finding, limits, snapshot};

impl Schedule {
    /// The paths point into the schedule.
    pub fn faults(&self) -> Vec<Finding> {
        let mut faults = Vec::new();
        let duration = match self {
            Self::Once(once) => {
                if once.end.is_some() && once.duration.is_some() {
                    faults.push(Finding::invalid("/duration", "give end or duration, not both"));
                }
                faults.extend(once.end.and_then(|end| backwards("/end", once.start, end)));
                once.duration
            }
            Self::Cron(cron) => Some(cron.duration),
            Self::Yearly(_) => None,
        };
        if duration.is_some_and(Duration::is_zero) {
            faults.push(Finding::invalid("/duration", "a window must last longer than nothing"));
        }
        for (index, also) in self.extras().also.iter().enumerate() {
            faults.extend(backwards(&format!("/also/{index}/end"), also.start, also.end));
        }
        if let Some(series) = self.series() {
            faults.extend(self.amendment_faults(series));
            faults.extend(self.never_occurs(series).or_else(|| self.too_many_windows(series)));
        }
        faults
    }

    /// Skipping or moving a window that does not exist is a typo, and would do nothing in silence.
    fn amendment_faults(&self, series: &Series) -> Vec<Finding> {
        let skipped =
            series.except.iter().enumerate().map(|(n, key)| (format!("/except/{n}"), key));
        let moved = series.moved.iter().enumerate();
        let keys = skipped.chain(moved.clone().map(|(n, it)| (format!("/moved/{n}/key"), &it.key)));
        let mut seen = BTreeSet::new();
        let mut faults: Vec<_> = keys
            .filter_map(|(path, key)| {
                let message = if self.starts(key.0..key.0 + TimeDelta::seconds(1)).next().is_none()
                {
                    format!("no window of this schedule starts at {key}")
                } else if !seen.insert(key) {
                    format!("the window at {key} is already skipped or moved")
                } else {
                    return None;
                };
                Some(Finding::invalid(path, message))
            })
            .collect();
        let ends =
            moved.filter_map(|(n, it)| backwards(&format!("/moved/{n}/end"), it.start, it.end));
        faults.extend(ends);
        faults
    }

    fn never_occurs(&self, series: &Series) -> Option<Finding> {
        let occurs = self.starts(EVER).any(|start| !series.except.contains(&Civil(start)));
        let message = "this schedule never occurs; check its days, and from, until and except";
        (!occurs).then(|| Finding::error("never-occurs", "", message))
    }

    /// Slides a snapshot's reach over five years of starts, which covers a leap cycle. It stops at
    /// the limit, so the densest schedule is the quickest to refuse.
    fn too_many_windows(&self, series: &Series) -> Option<Finding> {
        let extras = self.extras();
        let phases = [extras.preview, extras.review].into_iter().flatten();
        let reach = snapshot::HORIZON + self.longest() + phases.map(Duration::at_most).sum();
        let sampled = reach + TimeDelta::days(5 * 366);
        let usual = new_year(2024).naive_utc();
        let from = match (series.from, series.until) {
            (Some(Civil(from)), _) => from,
            (None, Some(Civil(until))) => until - sampled,
            (None, None) => usual,
        };
        let mut within_reach = VecDeque::new();
        let crowded = self.starts(from..from + sampled).any(|start| {
            within_reach.push_back(start);
            while within_reach.front().is_some_and(|first| start - *first >= reach) {
                within_reach.pop_front();
            }
            within_reach.len() > limits::WINDOWS_PER_SCHEDULE
        });
        let message = format!(
            "this schedule would put more than {} windows in one snapshot; start less often, \
             shorten its windows and phases, or bound it with from and until",
            limits::WINDOWS_PER_SCHEDULE
        );
        crowded.then(|| Finding::error("too-many-windows", "", message))
    }
}

fn backwards(path: &str, start: Civil, end: Civil) -> Option<Finding> {
    let message = format!("the end, {end}, must come after the start, {start}");
    (end <= start).then(|| Finding::invalid(path, message))
}
