//! Expands a schedule into windows.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::clock::{Clock, Edge};
use super::starts::{EVER, common};
use super::{Schedule, Series};
use crate::kinds::{Goal, Season};
use crate::time::{Civil, Duration, Instant, Span, ZoneRules};
use crate::{Extent, Phase, PhaseName, SeasonDay, Window};

/// A schedule with all that it needs to be placed in time.
#[derive(Debug, Clone, Copy)]
pub struct Plan<'a> {
    pub schedule: &'a Schedule,
    clock: Clock<'a>,
    anchor: Option<&'a Anchor>,
    season: Option<&'a Season>,
    /// The length of the review phase, if the schedule gives none.
    usual_review: Option<Duration>,
}

/// A manifest's one window, which other schedules are relative to or run during.
#[derive(Debug, Clone, PartialEq)]
pub struct Anchor {
    /// The rules of the window's zone, or `None` for the players' own clocks.
    rules: Option<Arc<ZoneRules>>,
    start: Edge,
    end: Option<Edge>,
}

/// A window before its phases are worked out.
#[derive(Debug, Clone, Copy)]
struct Occurrence {
    key: Civil,
    start: Edge,
    end: Option<Edge>,
}

impl Anchor {
    /// The window's start and end on its own clock.
    pub fn civil(&self) -> (NaiveDateTime, Option<NaiveDateTime>) {
        (self.start.civil, self.end.map(|end| end.civil))
    }
}

impl Occurrence {
    fn lasts(&self) -> bool {
        self.end.is_none_or(|end| self.start.instant < end.instant)
    }
}

impl<'a> Plan<'a> {
    /// A margin that exceeds the gap between any civil time and its instant, even with a clock
    /// change inside the window.
    const SLACK: TimeDelta = TimeDelta::hours(40);

    /// `rules` are those of the schedule's zone, or none for `local`. `anchor` is the window of
    /// [`Schedule::anchor`].
    pub fn new(
        schedule: &'a Schedule,
        rules: Option<&'a Arc<ZoneRules>>,
        anchor: Option<&'a Anchor>,
    ) -> Self {
        static UTC: LazyLock<Arc<ZoneRules>> = LazyLock::new(|| ZoneRules::UTC.clone().into());
        let rules = if schedule.is_on_demand() { Some(&*UTC) } else { rules };
        let inherited = anchor.filter(|_| schedule.zone().is_none());
        let clock = Clock(inherited.map_or(rules, |anchor| anchor.rules.as_ref()));
        Self { schedule, clock, anchor, season: None, usual_review: None }
    }

    /// The schedule's window, if it has exactly one.
    pub fn as_anchor(&self) -> Option<Anchor> {
        let Occurrence { start, end, .. } = self.single().filter(Occurrence::lasts)?;
        self.schedule.has_one_window().then(|| Anchor { rules: self.clock.0.cloned(), start, end })
    }

    /// When a schedule that does not recur starts, on its own clock, whatever it adds with `also`.
    pub fn main_start(&self) -> Option<NaiveDateTime> {
        self.single().map(|window| window.start.civil)
    }

    pub fn is_local(&self) -> bool {
        self.clock.0.is_none()
    }

    /// The window of a switch that was started at `start`.
    pub fn run_from(&self, start: Instant) -> Window {
        let start = self.clock.at(start.naive_utc());
        let end = self.schedule.duration().map(|length| self.clock.after(start, length));
        self.window(Occurrence { key: Civil(start.civil), start, end })
    }

    /// Makes this the plan of a season, whose window has a pre-season and numbered days.
    #[must_use]
    pub fn of_season(self, season: Option<&'a Season>) -> Self {
        Self { season, ..self }
    }

    /// Makes this the plan of a community goal, whose window always has a review phase.
    #[must_use]
    pub fn of_goal(self, is_a_goal: bool) -> Self {
        Self { usual_review: is_a_goal.then_some(Goal::USUAL_REVIEW), ..self }
    }

    /// The windows that overlap `span`, or whose phases do, in the order of their starts.
    ///
    /// The work grows with the span. If a user chooses the span, ask [`Plan::count`] first.
    pub fn windows(&self, span: Span) -> Vec<Window> {
        let windows = self.occurrences(span).into_iter().map(|occurrence| self.window(occurrence));
        windows.filter(|window| window.overlaps(span)).collect()
    }

    /// The same windows as [`Plan::windows`], each with how many the schedule has had before it.
    pub fn numbered_windows(&self, span: Span) -> impl Iterator<Item = (usize, Window)> {
        let all = self.occurrences(Span { from: Span::ALWAYS.from, to: span.to });
        let (_, after) = self.schedule.margins();
        let reach = after + Self::SLACK;
        let is_near = move |occurrence: &Occurrence| {
            occurrence.end.is_none_or(|end| span.from < end.instant + reach)
        };
        let near = all.into_iter().enumerate().filter(move |(_, occurrence)| is_near(occurrence));
        near.map(|(number, occurrence)| (number, self.window(occurrence)))
            .filter(move |(_, window)| window.overlaps(span))
    }

    /// The first window that is on the air during `span` and that `wanted` accepts. The search ends
    /// there, so the span may be of any length.
    pub fn first_in(&self, span: Span, wanted: impl Fn(&Extent) -> bool) -> Option<Window> {
        let is_match = |occurrence: &Occurrence| {
            let extent = self.clock.extent(occurrence.start, occurrence.end);
            occurrence.lasts() && span.overlaps(extent.start, extent.end) && wanted(&extent)
        };
        let first = self.written().filter(is_match).chain(self.patterned(span).find(is_match));
        first
            .min_by_key(|occurrence| occurrence.start.instant)
            .map(|occurrence| self.window(occurrence))
    }

    /// The pattern's starts that are within its bounds, in order, skipped and moved ones included.
    /// There may be millions.
    pub fn keys(self) -> impl Iterator<Item = NaiveDateTime> + use<'a> {
        self.starts(&EVER).filter(move |start| self.is_in_bounds(self.clock.at(*start)))
    }

    /// Those of [`Plan::keys`] that are on `day`.
    pub fn keys_on(self, day: NaiveDate) -> impl Iterator<Item = NaiveDateTime> + use<'a> {
        let midnight = day.and_time(NaiveTime::MIN);
        let starts = self.starts(&(midnight..midnight + TimeDelta::days(1)));
        starts.filter(move |start| self.is_in_bounds(self.clock.at(*start)))
    }

    /// An upper estimate of how many windows `span` holds. Counting stops at `most`.
    pub fn count(&self, span: Span, most: usize) -> usize {
        self.written().count() + self.starts(&self.reach(span)).take(most).count()
    }

    /// A span that holds every window and phase of the schedule.
    pub fn lifetime(&self) -> Span {
        let bounds = self.schedule.series().map(|_| self.bounds());
        let pattern = bounds
            .map(|bounds| (bounds.start.and_utc(), bounds.end.and_utc() + self.schedule.longest()));
        let written = self.written().map(|occurrence| {
            (occurrence.start.instant, occurrence.end.map_or(Span::ALWAYS.to, |end| end.instant))
        });
        let whole = written
            .chain(pattern)
            .reduce(|(from, to), (start, end)| (from.min(start), to.max(end)));
        let (from, to) = whole.unwrap_or_default();
        let (before, after) = self.schedule.margins();
        let after = after.max(self.usual_review.unwrap_or_default().at_most());
        let pre_season =
            TimeDelta::days(self.season.map_or(0, |season| season.pre_season_days.into()));
        Span { from: from - before.max(pre_season) - Self::SLACK, to: to + after + Self::SLACK }
    }

    /// The first start or end after `now` that falls in a skipped or repeated hour, and how many
    /// times the clock shows it. A pattern is followed for a year of its clock changes.
    pub fn first_unclear_time(&self, now: Instant) -> Option<(Civil, usize)> {
        let rules = self.clock.0.filter(|_| !self.is_hourly())?;
        let first = self.first_in(Span::after(now), |_| true)?.extent.start.max(now);
        let year = Span { from: first - Self::SLACK, to: first + TimeDelta::days(366) };
        let around = |at| Span { from: at - TimeDelta::hours(3), to: at + TimeDelta::hours(3) };
        let patterned = rules.changes_in(year).flat_map(|change| self.patterned(around(change)));
        let edges = self
            .written()
            .chain(patterned)
            .flat_map(|occurrence| [Some(occurrence.start), occurrence.end])
            .flatten();
        let coming = edges.filter(|edge| now < edge.instant);
        let shown =
            coming.map(|edge| (Civil(edge.civil), rules.instants_showing(edge.civil).count()));
        shown.filter(|(_, times)| *times != 1).min()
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
        let (before, after) = self.schedule.margins();
        let back = self.schedule.longest() + after + Self::SLACK;
        span.from.naive_utc() - back..span.to.naive_utc() + before + Self::SLACK
    }

    /// The schedule's own bounds, narrowed to about the window that it runs during.
    fn bounds(&self) -> Range<NaiveDateTime> {
        let offset = self.schedule.during_offset();
        let during = self.anchor.map_or(EVER, |Anchor { start, end, .. }| {
            let last = end.map_or(EVER.end, |end| end.civil + offset + Self::SLACK);
            start.civil + offset - Self::SLACK..last
        });
        common(&self.schedule.bounds(), &during)
    }

    fn starts(
        &self,
        range: &Range<NaiveDateTime>,
    ) -> impl Iterator<Item = NaiveDateTime> + use<'a> {
        self.schedule.starts(&common(range, &self.bounds()))
    }

    /// Whether a start of the pattern is within the bounds that depend on a zone: the anchor's
    /// window, and an `UNTIL` in UTC.
    fn is_in_bounds(&self, start: Edge) -> bool {
        let is_during = self.anchor.is_none_or(|anchor| {
            let offset = self.schedule.during_offset();
            let start = if offset.is_zero() { start } else { self.clock.at(start.civil - offset) };
            // On the players' clocks there is no one instant, so the times as written decide.
            let is_civil = self.is_local() || anchor.rules.is_none();
            let place = |edge: Edge| if is_civil { edge.civil } else { edge.instant.naive_utc() };
            place(anchor.start) <= place(start)
                && anchor.end.is_none_or(|end| place(start) < place(end))
        });
        let Schedule::Rrule(rrule) = self.schedule else { return is_during };
        let until = rrule.rule.until.filter(|until| until.is_utc);
        is_during && until.is_none_or(|until| start.instant <= until.time.and_utc())
    }

    /// The windows that the schedule spells out.
    fn written(&self) -> impl Iterator<Item = Occurrence> {
        let at = |Civil(civil): Civil| self.clock.at(civil);
        let spelled =
            move |key, start, end| Occurrence { key, start: at(start), end: Some(at(end)) };
        let also = self
            .schedule
            .extras()
            .also
            .iter()
            .map(move |extra| spelled(extra.start, extra.start, extra.end));
        let moved = self.schedule.series().into_iter().flat_map(|series| &series.moved);
        let moved = moved.filter(move |moved| self.is_in_bounds(at(moved.key)));
        also.chain(self.single())
            .chain(moved.map(move |moved| spelled(moved.key, moved.start, moved.end)))
    }

    /// The pattern's windows that may reach into `span`, less those that are skipped or moved.
    fn patterned(&self, span: Span) -> impl Iterator<Item = Occurrence> {
        let amended = |Series { except, moved, .. }: &'a Series| {
            except.iter().chain(moved.iter().map(|moved| &moved.key)).map(|key| key.0)
        };
        let absent: BTreeSet<_> = self.schedule.series().into_iter().flat_map(amended).collect();
        let starts = self.starts(&self.reach(span)).filter(move |start| !absent.contains(start));
        starts
            .flat_map(|start| self.recurring(start))
            .filter(|occurrence| self.is_in_bounds(occurrence.start))
    }

    /// The windows that may reach into `span`, in order, with equal starts merged and empty windows
    /// dropped.
    fn occurrences(&self, span: Span) -> Vec<Occurrence> {
        let mut all: Vec<_> = self.written().chain(self.patterned(span)).collect();
        all.retain(Occurrence::lasts);
        // Of equal starts the longest stays, so that merging never depends on the span asked for.
        all.sort_by_key(|occurrence| {
            let end = occurrence.end.map_or(Instant::MAX_UTC, |end| end.instant);
            (occurrence.start.instant, Reverse(end), Reverse(occurrence.key))
        });
        all.dedup_by_key(|occurrence| occurrence.start.instant);
        all
    }

    /// The window of a schedule that does not recur.
    fn single(&self) -> Option<Occurrence> {
        let (start, written_end) = match self.schedule {
            Schedule::Once(once) => {
                (self.clock.at(once.start.0), once.end.map(|end| self.clock.at(end.0)))
            }
            Schedule::Relative(relative) => {
                let anchor = self.anchor?;
                let start = match (relative.start_day, relative.after_end) {
                    (Some(day), _) => self
                        .clock
                        .after(anchor.start, Duration::days(u32::from(day).checked_sub(1)?)),
                    (None, gap) => self.clock.after(anchor.end?, gap?),
                };
                let end = anchor.end.filter(|_| !relative.open_ended);
                (Some(start).filter(|start| EVER.contains(&start.civil))?, end)
            }
            // A switch may be started at any time, so its plan is to run always.
            Schedule::OnDemand(_) => {
                let start = self.clock.at(EVER.start);
                return Some(Occurrence { key: Civil(start.civil), start, end: None });
            }
            _ => return None,
        };
        let by_duration = self.schedule.duration().map(|length| self.clock.after(start, length));
        Some(Occurrence { key: Civil(start.civil), start, end: by_duration.or(written_end) })
    }

    fn is_hourly(&self) -> bool {
        matches!(self.schedule, Schedule::Cron(cron) if cron.cron.is_hourly())
    }

    /// The windows that one of the pattern's civil starts makes: one, or for an hourly cron as
    /// many as the times that the clock shows it.
    fn recurring(&self, civil: NaiveDateTime) -> impl Iterator<Item = Occurrence> {
        let hourly = self.is_hourly();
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
        let clock = self.clock;
        let extras = self.schedule.extras();
        let pre_season = self.season.map(|season| Duration::days(season.pre_season_days.into()));
        let leading = |length: Option<Duration>| Some((clock.before(start, length?), start));
        let ending = end.zip(extras.ending_soon).map(|(end, length)| {
            let from = clock.before(end, length);
            (if from.instant < start.instant { start } else { from }, end)
        });
        let review = extras.review.or(self.usual_review);
        let review = end.zip(review).map(|(end, length)| (end, clock.after(end, length)));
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
        Window {
            key,
            extent: clock.extent(start, end),
            phases: phases.collect(),
            days: Vec::new(),
            slot: None,
        }
    }
}
