//! Arithmetic on one zone's clock.

use std::sync::Arc;

use chrono::{Days, Months, NaiveDateTime, TimeDelta};

use crate::Extent;
use crate::time::{Civil, Duration, Instant, ZoneRules};

/// A start or an end, both as the time that was written and as an instant. The two differ in a
/// skipped hour, and calendar durations add to the time as written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Edge {
    pub civil: NaiveDateTime,
    pub instant: Instant,
}

/// A zone's rules. `None` stands for the players' own clocks, which are reckoned as if they were
/// UTC.
#[derive(Debug, Clone, Copy)]
pub(super) struct Clock<'a>(pub Option<&'a Arc<ZoneRules>>);

impl<'a> Clock<'a> {
    const FURTHEST_EAST: TimeDelta = TimeDelta::hours(14);
    const FURTHEST_WEST: TimeDelta = TimeDelta::hours(12);

    pub fn rules(self) -> &'a ZoneRules {
        self.0.map_or(ZoneRules::UTC, Arc::as_ref)
    }

    pub fn at(self, civil: NaiveDateTime) -> Edge {
        Edge { civil, instant: self.rules().to_instant(civil) }
    }

    pub fn after(self, edge: Edge, duration: Duration) -> Edge {
        let civil = edge.civil + Months::new(duration.months) + Days::new(duration.days.into());
        self.shifted(edge, civil, TimeDelta::seconds(duration.seconds.into()))
    }

    pub fn before(self, edge: Edge, duration: Duration) -> Edge {
        let civil = edge.civil - Months::new(duration.months) - Days::new(duration.days.into());
        self.shifted(edge, civil, -TimeDelta::seconds(duration.seconds.into()))
    }

    fn shifted(self, edge: Edge, civil: NaiveDateTime, exact: TimeDelta) -> Edge {
        // Mapping an unchanged time again would lose which of a repeated hour's two it was.
        let dated = if civil == edge.civil { edge } else { self.at(civil) };
        if exact.is_zero() {
            return dated;
        }
        let instant = dated.instant + exact;
        Edge { civil: self.rules().to_civil(instant), instant }
    }

    pub fn extent(self, start: Edge, end: Option<Edge>) -> Extent {
        match self.0 {
            Some(_) => Extent {
                start: start.instant,
                end: end.map(|end| end.instant),
                local_start: None,
                local_end: None,
            },
            None => Extent {
                start: start.instant - Self::FURTHEST_EAST,
                end: end.map(|end| end.instant + Self::FURTHEST_WEST),
                local_start: Some(Civil(start.civil)),
                local_end: end.map(|end| Civil(end.civil)),
            },
        }
    }
}
