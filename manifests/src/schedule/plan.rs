//! Expands a schedule into windows.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use chrono::{NaiveDateTime, TimeDelta};

use super::Schedule;
use super::clock::{Clock, Edge};
use crate::kinds::Season;
use crate::time::{Civil, Duration, Instant, Span, ZoneRules};
use crate::{Phase, PhaseName, SeasonDay, Window};

/// A schedule with all that it needs to be placed in time.
#[derive(Debug, Clone, Copy)]
pub struct Plan<'a> {
    pub schedule: &'a Schedule,
    clock: Clock<'a>,
    season: Option<&'a Season>,
}

/// A window before its phases are worked out.
#[derive(Debug, Clone, Copy)]
struct Occurrence {
    key: Civil,
    start: Edge,
    end: Option<Edge>,
}

impl<'a> Plan<'a> {
    /// More than a civil time can be from its instant, with a clock change inside the window.
    const SLACK: TimeDelta = TimeDelta::hours(40);

    /// `rules` are those of the schedule's zone, or none for `local`.
    pub fn new(schedule: &'a Schedule, rules: Option<&'a ZoneRules>) -> Self {
        Self { schedule, clock: Clock(rules), season: None }
    }

    /// Gives the windows a season's pre-season and days.
    #[must_use]
    pub fn of_season(self, season: Option<&'a Season>) -> Self {
        Self { season, ..self }
    }

    /// The windows that overlap `span`, or whose phases do, in the order of their starts.
    ///
    /// The work grows with the span. Where a user chooses that, ask [`Plan::count`] first.
    pub fn windows(&self, span: Span) -> Vec<Window> {
        let windows = self.occurrences(span).into_iter().map(|it| self.window(it));
        windows.filter(|window| window.overlaps(span)).collect()
    }

    /// About how many windows `span` holds, and no fewer, counting no further than `most`.
    pub fn count(&self, span: Span, most: usize) -> usize {
        let moved = self.schedule.series().map_or(0, |series| series.moved.len());
        let written = 1 + moved + self.schedule.extras().also.len();
        written + self.schedule.starts(self.reach(span)).take(most).count()
    }

    /// The days of a season and its pre-season that overlap `span`.
    pub fn season_days(&self, span: Span) -> Vec<SeasonDay> {
        let (Some(season), Some(whole)) = (self.season, self.single()) else { return Vec::new() };
        let turn = |index: i64| self.clock.at(whole.start.civil + TimeDelta::days(index)).instant;
        let before = i64::from(season.pre_season_days);
        let first = ((span.from - whole.start.instant).num_days() - 2).max(-before);
        let is_over = |start: Instant| whole.end.is_some_and(|end| end.instant <= start);
        (first..)
            .map(|index| (index, turn(index)))
            .take_while(|(_, start)| *start < span.to && !is_over(*start))
            .filter(|(index, _)| span.from < turn(index + 1) && !is_over(span.from))
            .filter_map(|(index, start)| {
                let pre_season = index < 0;
                let day = u32::try_from(index + 1 + if pre_season { before } else { 0 }).ok()?;
                let patch_day = season.balance_patch_day.map(u32::from);
                let balance_patch = !pre_season && patch_day == Some(day);
                Some(SeasonDay { day, start, pre_season, balance_patch })
            })
            .collect()
    }

    /// The civil starts from which a recurring window or its phases can reach into `span`.
    fn reach(&self, span: Span) -> Range<NaiveDateTime> {
        let extras = self.schedule.extras();
        let length = |phase: Option<Duration>| phase.unwrap_or_default().at_most();
        let back = self.schedule.longest() + length(extras.review) + Self::SLACK;
        let ahead = length(extras.preview) + Self::SLACK;
        span.from.naive_utc() - back..span.to.naive_utc() + ahead
    }

    /// In order, with equal starts merged and empty windows dropped.
    fn occurrences(&self, span: Span) -> Vec<Occurrence> {
        let written = |key: Civil, start: Civil, end: Civil| Occurrence {
            key,
            start: self.clock.at(start.0),
            end: Some(self.clock.at(end.0)),
        };
        let also = self.schedule.extras().also.iter();
        let mut all: Vec<_> = also.map(|also| written(also.start, also.start, also.end)).collect();
        all.extend(self.single());
        if let Some(series) = self.schedule.series() {
            all.extend(series.moved.iter().map(|it| written(it.key, it.start, it.end)));
            let moved = series.moved.iter().map(|moved| &moved.key);
            let absent: BTreeSet<_> = series.except.iter().chain(moved).map(|key| key.0).collect();
            let starts = self.schedule.starts(self.reach(span));
            for start in starts.filter(|start| !absent.contains(start)) {
                all.extend(self.recurring(start));
            }
        }
        all.retain(|it| it.end.is_none_or(|end| it.start.instant < end.instant));
        // Of equal starts the longest stays, so that merging never depends on the span asked for.
        all.sort_by_key(|it| {
            let end = it.end.map_or(Instant::MAX_UTC, |end| end.instant);
            (it.start.instant, Reverse(end), Reverse(it.key))
        });
        all.dedup_by_key(|it| it.start.instant);
        all
    }

    /// The window of a schedule that does not recur.
    fn single(&self) -> Option<Occurrence> {
        let Schedule::Once(once) = self.schedule else { return None };
        let start = self.clock.at(once.start.0);
        let by_duration = once.duration.map(|duration| self.clock.after(start, duration));
        let end = once.end.map(|end| self.clock.at(end.0)).or(by_duration);
        Some(Occurrence { key: once.start, start, end })
    }

    /// The windows that one of the pattern's civil starts makes: one, or for an hourly cron as
    /// many as the times that the clock shows it.
    fn recurring(&self, civil: NaiveDateTime) -> impl Iterator<Item = Occurrence> {
        let hourly = matches!(self.schedule, Schedule::Cron(cron) if cron.cron.is_hourly());
        let real = hourly.then(|| self.clock.rules().instants_showing(civil));
        let mapped = (!hourly).then(|| self.clock.at(civil).instant);
        let duration = self.schedule.duration_from(civil);
        real.into_iter().flatten().chain(mapped).map(move |instant| {
            let start = Edge { civil, instant };
            let end = duration.map(|duration| self.clock.after(start, duration));
            Occurrence { key: Civil(civil), start, end }
        })
    }

    fn window(&self, Occurrence { key, start, end }: Occurrence) -> Window {
        let (clock, extras) = (self.clock, self.schedule.extras());
        let pre_season = self.season.map(|season| Duration::days(season.pre_season_days.into()));
        let leading = |length: Option<Duration>| Some((clock.before(start, length?), start));
        let ending = end.zip(extras.ending_soon).map(|(end, length)| {
            let from = clock.before(end, length);
            (if from.instant < start.instant { start } else { from }, end)
        });
        let review = end.zip(extras.review).map(|(end, length)| (end, clock.after(end, length)));
        let phases = [
            (PhaseName::Preview, leading(extras.preview)),
            (PhaseName::PreSeason, leading(pre_season)),
            (PhaseName::EndingSoon, ending),
            (PhaseName::Review, review),
        ];
        let phases = phases.into_iter().filter_map(|(name, edges)| {
            let (from, to) = edges.filter(|(from, to)| from.instant < to.instant)?;
            Some(Phase { name, extent: clock.extent(from, Some(to)) })
        });
        Window { key, extent: clock.extent(start, end), phases: phases.collect(), days: Vec::new() }
    }
}
