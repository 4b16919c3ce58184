//! Takes a recurring schedule along to a season that starts at another time.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDateTime, TimeDelta};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::schedule::pattern::{self, shift};
use crate::schedule::{Moved, Plan, Schedule, Series, Zone};
use crate::time::Civil;
use crate::{Catalogue, Kind, limits};

/// How many of a series' first starts tell what sort of pattern it has.
const SAMPLED: usize = 12;

/// Whether a series counts from `opening`, as a shop or weekly challenges do, and so must start on
/// another weekday when the season does. A weekend event keeps its weekend.
pub fn follows_the_season(kind: Kind, plan: Plan, opening: NaiveDateTime) -> bool {
    let keys: Vec<_> = plan.keys().take(SAMPLED).collect();
    let Some((first, length)) = keys.first().zip(plan.schedule.duration()) else { return false };
    let length = length.at_most();
    let is_unbroken =
        keys.len() > 1 && keys.windows(2).all(|pair| pair[1] - pair[0] <= length + length / 4);
    let opens_with_it = (*first - opening).abs() < TimeDelta::days(1);
    is_unbroken || opens_with_it && matches!(kind, Kind::Rotation | Kind::Challenge)
}

/// The move of one series from one catalogue to another.
pub struct SeriesMove<'a> {
    /// The series before the move.
    pub plan: Plan<'a>,
    /// The catalogue that places the series after the move.
    pub destination: &'a Catalogue,
    pub by: TimeDelta,
    /// Whether the pattern moves too, and not only its bounds.
    pub moves_pattern: bool,
}

impl SeriesMove<'_> {
    /// The schedule `written` after the move, with its skipped and moved windows carried along.
    pub fn schedule(&self, written: &Value) -> Value {
        let moved = self.moves_pattern.then(|| self.with_starts_moved(written)).flatten();
        let has_moved_pattern = moved.is_some();
        let mut edited = moved.unwrap_or_else(|| self.with_bounds_moved(written));
        pattern::shift_added_windows(&mut edited, self.by);
        if self.moves_pattern && !has_moved_pattern {
            self.fill_the_opening(&mut edited);
        }
        let has_exceptions = ["except", "moved"].iter().any(|list| written.get(list).is_some());
        if let Some(series) = self.plan.schedule.series().filter(|_| has_exceptions) {
            self.carry_exceptions(series, &mut edited, has_moved_pattern);
        }
        edited
    }

    /// The schedule with each start moved, if a pattern can say that.
    fn with_starts_moved(&self, written: &Value) -> Option<Value> {
        let old: Vec<_> = self.plan.keys().take(SAMPLED).collect();
        // If the series is in another zone than the season, summer time can put its start an hour
        // before the season's. So try an hour later too.
        [self.by, self.by + TimeDelta::hours(1)].into_iter().find_map(|by| {
            let mut edited = self.with_pattern_moved(written, by)?;
            shift(&mut edited, &["from", "until"], by);
            let new = self.keys_of(&edited, SAMPLED);
            // A monthly pattern cannot move evenly, but it must not lose a month.
            let is_near = |(old, new): (&NaiveDateTime, &NaiveDateTime)| {
                (*old + by - *new).abs() <= TimeDelta::weeks(1)
            };
            (*new.first()? == old[0] + by && old.iter().zip(&new).all(is_near)).then_some(edited)
        })
    }

    /// The schedule with new bounds, and the same days of the calendar.
    fn with_bounds_moved(&self, written: &Value) -> Value {
        // A rule with its own end would be over before the new bounds begin.
        let weeks = TimeDelta::weeks((self.by.num_days() + 6).div_euclid(7));
        let renewed =
            self.plan.schedule.is_a_finite_rule().then(|| self.with_pattern_moved(written, weeks));
        let mut edited = renewed.flatten().unwrap_or_else(|| written.clone());
        shift(&mut edited, &["from", "until"], self.by);
        edited
    }

    fn with_pattern_moved(&self, written: &Value, by: TimeDelta) -> Option<Value> {
        let first = self.plan.keys().next()?;
        let mut edited = written.clone();
        match self.plan.schedule {
            Schedule::Cron(cron) => {
                edited["cron"] = pattern::cron(&cron.cron.to_string(), first, by)?.into();
            }
            Schedule::Rrule(rrule) => {
                edited["rule"] = pattern::rrule(&rrule.rule.to_string(), first, by)?.into();
                shift(&mut edited, &["start"], by);
            }
            _ => return None,
        }
        Some(edited)
    }

    /// Adds a window from when the series should open until its pattern first starts.
    fn fill_the_opening(&self, edited: &mut Value) {
        let opening = self.plan.keys().next().map(|first| first + self.by);
        let gap = opening.zip(self.keys_of(edited, 1).pop()).filter(|(start, end)| start < end);
        if let Some((start, end)) = gap.filter(|_| self.plan.schedule.duration().is_some()) {
            push(edited, "also", json!({ "start": Civil(start), "end": Civil(end) }));
        }
    }

    /// Carries skipped and moved windows over. If the pattern has moved, they keep their positions
    /// in the series: the third window is still the one that is skipped. Otherwise they keep their
    /// dates, unless a moved window would be lost.
    fn carry_exceptions(&self, series: &Series, edited: &mut Value, has_moved_pattern: bool) {
        let exceptions = series.except.iter().chain(series.moved.iter().map(|moved| &moved.key));
        let Some(Civil(last)) = exceptions.max().copied() else { return };
        let old = self.plan.keys().take_while(|key| *key <= last);
        let old: Vec<_> = old.take(limits::WINDOWS_PER_REQUEST).collect();
        let new = self.keys_of(edited, old.len());
        let successors: BTreeMap<_, _> = old.iter().zip(&new).collect();
        let pattern = Schedule::deserialize(&*edited).ok();
        let exists = |key: Civil| pattern.as_ref().is_some_and(|pattern| pattern.starts_at(key));
        let successor = |key: Civil| successors.get(&key.0).map(|start| Civil(**start));
        if let Some(fields) = edited.as_object_mut() {
            fields.retain(|field, _| field != "except" && field != "moved");
        }

        let mut taken = BTreeSet::new();
        for &key in &series.except {
            let key = if has_moved_pattern { successor(key) } else { exists(key).then_some(key) };
            if let Some(key) = key.filter(|key| taken.insert(*key)) {
                push(edited, "except", json!(key));
            }
        }
        let stays = |key: Civil| {
            !has_moved_pattern && exists(key) && new.first().is_some_and(|first| *first <= key.0)
        };
        let (staying, leaving): (Vec<_>, Vec<_>) =
            series.moved.iter().partition(|moved| stays(moved.key));
        for &Moved { key, start, end } in staying.into_iter().chain(leaving) {
            let target = if stays(key) { Some(key) } else { successor(key) };
            let by = target.map_or(self.by, |target| target.0 - key.0);
            let target = target.filter(|target| taken.insert(*target));
            let mut window = json!({ "start": Civil(start.0 + by), "end": Civil(end.0 + by) });
            if let Some(target) = target {
                window["key"] = json!(target);
                push(edited, "moved", window);
            } else if old.binary_search(&key.0).is_ok() {
                push(edited, "also", window);
            }
        }
    }

    /// The first starts of `written` in the destination.
    fn keys_of(&self, written: &Value, most: usize) -> Vec<NaiveDateTime> {
        let Ok(schedule) = Schedule::deserialize(written) else { return Vec::new() };
        let catalogue = self.destination;
        let rules = schedule.zone().and_then(Zone::name).and_then(|name| catalogue.zone(name));
        let anchor = schedule.anchor().and_then(|(_, anchor)| catalogue.get(anchor));
        let anchor = anchor.and_then(|anchor| catalogue.plan(anchor)?.as_anchor());
        Plan::new(&schedule, rules, anchor.as_ref()).keys().take(most).collect()
    }
}

fn push(schedule: &mut Value, list: &str, item: Value) {
    match &mut schedule[list] {
        Value::Array(items) => items.push(item),
        absent => *absent = vec![item].into(),
    }
}
