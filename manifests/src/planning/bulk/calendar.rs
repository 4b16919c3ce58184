//! Takes one manifest's dates to another time, for moves and copies alike.

use chrono::{NaiveDateTime, TimeDelta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::take;
use crate::schedule::pattern::{shift, shift_added_windows};
use crate::schedule::shifting::{self, CANNOT_SHIFT, lengthened, whole_days};
use crate::schedule::{Relative, Schedule};
use crate::time::{Civil, Instant, Span, ZoneRules, rfc3339};
use crate::{Catalogue, Manifest, Window};

const OFFSET: &str = "duringOffsetMinutes";

/// The first window of `manifest`, or if it has always recurred, its next.
pub fn opening(catalogue: &Catalogue, manifest: &Manifest, now: Instant) -> Option<Window> {
    let mut sources = catalogue.rotations(manifest).iter().chain([manifest]);
    let has_always_recurred = sources.any(|source| {
        source.schedule.as_ref().is_some_and(|schedule| !schedule.has_a_first_window())
    });
    let span = if has_always_recurred { Span::after(now) } else { Span::ALWAYS };
    catalogue.first_window(manifest, span).filter(|_| !manifest.is_a_switch())
}

/// The clock that a manifest keeps. UTC stands in for the players' own, and where it has none.
#[derive(Clone, Copy)]
pub struct Clock<'a>(Option<&'a ZoneRules>);

impl<'a> Clock<'a> {
    pub fn of(catalogue: &'a Catalogue, manifest: &'a Manifest) -> Self {
        let of_its_rotation = || catalogue.zone_of(catalogue.rotations(manifest).first()?);
        let zone = catalogue.zone_of(manifest).or_else(of_its_rotation);
        Self(zone.and_then(|zone| catalogue.zone(zone.name()?)).map(AsRef::as_ref))
    }

    pub fn civil(self, instant: Instant) -> NaiveDateTime {
        self.0.map_or(instant.naive_utc(), |rules| rules.to_civil(instant))
    }

    /// The instant at which the clock shows `by` more, whether or not summer time has begun.
    pub fn later(self, instant: Instant, by: TimeDelta) -> Instant {
        self.0.map_or(instant + by, |rules| rules.to_instant(rules.to_civil(instant) + by))
    }

    /// Moves the reveal of `source`, in its JSON `edited`.
    pub fn shift_reveal(self, source: &Manifest, edited: &mut Value, by: TimeDelta) {
        if let Some(reveal) = source.reveal_at {
            edited["revealAt"] = rfc3339(self.later(reveal, by)).into();
        }
    }

    /// Moves the steps of the rollout of `source`, in its JSON `edited`.
    pub fn shift_rollout(self, source: &Manifest, edited: &mut Value, by: TimeDelta) {
        let steps = source.audience.rollout.iter().flat_map(|rollout| &rollout.steps);
        for (place, step) in steps.enumerate() {
            let at = rfc3339(self.later(step.at, by));
            edited["audience"]["rollout"]["steps"][place]["at"] = at.into();
        }
    }
}

/// The schedule `written` of `manifest`, later by `by`. With `is_carried`, its anchor moves as far, so
/// it keeps its place in that.
pub fn shifted(
    catalogue: &Catalogue,
    manifest: &Manifest,
    written: &Value,
    by: TimeDelta,
    is_carried: bool,
    now: Instant,
) -> Result<Value, String> {
    let schedule = Schedule::deserialize(written).map_err(|_| CANNOT_SHIFT)?;
    let mut edited = written.clone();
    match &schedule {
        Schedule::OnDemand(_) => return Ok(edited),
        Schedule::Once(_) => shift(&mut edited, &["start", "end"], by),
        Schedule::Relative(_) if is_carried => {}
        Schedule::Relative(relative) => {
            move_from_its_anchor(catalogue, relative, &mut edited, by)?;
        }
        _ => {
            let key = a_start(catalogue, manifest, now).ok_or(CANNOT_SHIFT)?;
            edited = shifting::series(written, &schedule, key, by, TimeDelta::zero())?;
            if is_carried {
                take(&mut edited, OFFSET);
                if let Some(offset) = written.get(OFFSET) {
                    edited[OFFSET] = offset.clone();
                }
            }
            return Ok(edited);
        }
    }
    shift_added_windows(&mut edited, by);
    Ok(edited)
}

/// A start of the pattern of `manifest`, by which to move the rest.
fn a_start(catalogue: &Catalogue, manifest: &Manifest, now: Instant) -> Option<NaiveDateTime> {
    let plan = catalogue.plan(manifest)?;
    let key = opening(catalogue, manifest, now).map(|window| window.key);
    key.filter(|key| plan.schedule.starts_at(*key)).map(|key| key.0).or_else(|| plan.keys().next())
}

fn move_from_its_anchor(
    catalogue: &Catalogue,
    relative: &Relative,
    edited: &mut Value,
    by: TimeDelta,
) -> Result<(), String> {
    let anchor = catalogue.name_of(&relative.to);
    if let Some(day) = relative.start_day {
        let day = i64::from(day) + whole_days(by)?;
        if day < 1 {
            return Err(format!("It is placed within {anchor}, and cannot start before that."));
        }
        edited["startDay"] = day.into();
    } else if let Some(gap) = relative.after_end {
        let gap = lengthened(gap, by)
            .ok_or_else(|| format!("It follows {anchor}, and cannot start before that ends."))?;
        edited["afterEnd"] = json!(gap);
    }
    Ok(())
}

/// The schedule of `manifest` with the dates that its anchor gives it, in place of the anchor. None
/// if it has no anchor, or that has no window.
pub fn detached(catalogue: &Catalogue, manifest: &Manifest) -> Option<Value> {
    let schedule = manifest.schedule.as_ref()?;
    let (_, anchor) = schedule.anchor()?;
    let clock = Clock::of(catalogue, manifest);
    let civil =
        |instant: Instant, local: Option<Civil>| local.unwrap_or(Civil(clock.civil(instant)));
    let mut written = manifest.json()["schedule"].clone();
    if schedule.series().is_some() {
        let during = catalogue.first_window(catalogue.get(anchor)?, Span::ALWAYS)?.extent;
        let offset = schedule.during_offset();
        for field in ["during", OFFSET] {
            take(&mut written, field);
        }
        written["from"] = json!(Civil(civil(during.start, during.local_start).0 + offset));
        if let Some(end) = during.end {
            written["until"] = json!(Civil(civil(end, during.local_end).0 + offset));
        }
        return Some(written);
    }
    let plan = catalogue.plan(manifest)?;
    let start = Civil(plan.main_start()?);
    for field in ["to", "startDay", "afterEnd", "openEnded"] {
        take(&mut written, field);
    }
    written["type"] = "once".into();
    written["zone"] = json!(catalogue.zone_of(manifest)?);
    written["start"] = json!(start);
    if schedule.duration().is_none() {
        let main =
            plan.windows(Span::ALWAYS).into_iter().find(|window| window.key == start)?.extent;
        if let Some(end) = main.end {
            written["end"] = json!(civil(end, main.local_end));
        }
    }
    Some(written)
}
