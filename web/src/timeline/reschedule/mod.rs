//! What moving, resizing or skipping a window does to a schedule. It edits the JSON as it was
//! written, so that the change's diff holds only what the user did. All times are on the schedule's
//! own clock.

use api::TimelineWindow;
use chrono::TimeDelta;
use manifests::kinds::BattlePass;
use manifests::schedule::shifting::{self, has_start, in_days, lengthened, whole_days};
use manifests::schedule::{Relative, Schedule};
use manifests::time::{Civil, Duration};
use manifests::{Manifest, Ref};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Times;
pub use super::pattern::follow_pattern_edit;

/// Why an edit cannot be made, and which manifest to change instead.
#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    pub why: String,
    pub instead: Option<Ref>,
}

impl From<&str> for Refusal {
    fn from(why: &str) -> Self {
        Self { why: why.into(), instead: None }
    }
}

/// The schedule that a move would give.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Only(Value),
    /// The window is one of a series, so the user must say which they meant.
    Either {
        one: Value,
        all: Result<Value, Refusal>,
    },
}

/// A move or a resize of the window with this key.
#[derive(Debug, Clone, Copy)]
pub struct Move {
    pub key: Civil,
    pub from: Times,
    pub to: Times,
}

const OVERTAKEN: &str = "Its schedule has just changed. Look at where it is now, and try again.";
const TOO_SHORT: &str = "That would leave a window with no length.";
const ON_DEMAND: &str =
    "This is a switch, which runs from when someone starts it. End it on its own page.";

/// The schedule behind the window `listed`. It is refused if the window comes from a rotation or a
/// season, and not from `manifest` itself.
pub fn schedule_of<'a>(
    manifest: &'a Manifest,
    listed: &TimelineWindow,
) -> Result<&'a Value, Refusal> {
    let (why, instead) = match (&listed.rotation, manifest.spec_as::<BattlePass>()) {
        (Some(rotation), _) => (
            "It is on the air when its rotation gives it a turn. Move the rotation’s window, or change the order of its slots.",
            rotation.clone(),
        ),
        _ if manifest.is_a_switch() => {
            return Err(ON_DEMAND.into());
        }
        _ if manifest.schedule.is_some() => return Ok(&manifest.json()["schedule"]),
        (None, Some(pass)) => (
            "This pass runs with its season. Move the season, and the pass follows.",
            pass.season.to_ref(),
        ),
        (None, None) => return Err(OVERTAKEN.into()),
    };
    Err(Refusal { why: why.into(), instead: Some(instead) })
}

pub fn moved(written: &Value, step: Move) -> Result<Outcome, Refusal> {
    let schedule = read(written)?;
    let mut edited = written.clone();
    let Move { key, to, .. } = step;
    if let Some(index) = added_window(&schedule, key) {
        edited["also"][index] = json!({ "start": Civil(to.start), "end": to.end.map(Civil) });
        return Ok(Outcome::Only(edited));
    }
    match &schedule {
        Schedule::Once(once) if once.start == key => {
            edited["start"] = json!(Civil(once.start.0 + step.by()));
            if let Some(Civil(end)) = once.end {
                edited["end"] = json!(Civil(end + step.by() + step.growth()));
            }
            resize(&mut edited, &schedule, step)?;
        }
        Schedule::Relative(relative) => {
            move_relative(&mut edited, relative, step)?;
            resize(&mut edited, &schedule, step)?;
        }
        _ if schedule.series().is_some() && has_start(written, key.0) => {
            let one = move_one(written, &schedule, step);
            let all = move_all(written, &schedule, step);
            return Ok(Outcome::Either { one, all });
        }
        _ => return Err(OVERTAKEN.into()),
    }
    Ok(Outcome::Only(edited))
}

pub fn skipped(written: &Value, key: Civil) -> Result<Value, Refusal> {
    let schedule = read(written)?;
    let mut edited = written.clone();
    if added_window(&schedule, key).is_some() {
        remove(&mut edited, "also", "start", key);
    } else if schedule.series().is_some() && has_start(written, key.0) {
        remove(&mut edited, "moved", "key", key);
        push(&mut edited, "except", json!(key));
    } else {
        return Err("This is its schedule’s main window. Edit the schedule to take it away.".into());
    }
    Ok(edited)
}

/// Whether the window with this key can be skipped while the others stay.
pub fn is_skippable(schedule: &Schedule, key: Civil) -> bool {
    schedule.series().is_some() || added_window(schedule, key).is_some()
}

pub fn in_words(written: &Value) -> String {
    read(written).map(|schedule| schedule.in_words()).unwrap_or_default()
}

impl Move {
    fn by(self) -> TimeDelta {
        self.to.start - self.from.start
    }

    fn growth(self) -> TimeDelta {
        self.to.length().zip(self.from.length()).map(|(to, from)| to - from).unwrap_or_default()
    }
}

fn move_relative(edited: &mut Value, relative: &Relative, step: Move) -> Result<(), Refusal> {
    let refusal = |why: &str| Refusal { why: why.into(), instead: Some(relative.to.clone()) };
    if let Some(day) = relative.start_day {
        let day = i64::from(day) + whole_days(step.by())?;
        if day < 1 {
            return Err(refusal(
                "It is placed within another window, and cannot start before that.",
            ));
        }
        edited["startDay"] = day.into();
    } else if let Some(gap) = relative.after_end.filter(|_| !step.by().is_zero()) {
        let gap = lengthened(gap, step.by());
        edited["afterEnd"] = json!(gap.ok_or_else(|| refusal(
            "It follows another window, and cannot start before that ends."
        ))?);
    }
    // A window with no duration ends with its anchor or never, until its end is dragged.
    if relative.duration.is_none() && step.to.end != step.from.end {
        edited["duration"] = json!(step.to.length().and_then(in_days).ok_or(TOO_SHORT)?);
        if let Some(fields) = edited.as_object_mut() {
            fields.remove("openEnded");
        }
    }
    Ok(())
}

fn move_one(written: &Value, schedule: &Schedule, Move { key, to, .. }: Move) -> Value {
    let mut edited = written.clone();
    remove(&mut edited, "moved", "key", key);
    let usual = schedule.duration().filter(|duration| duration.months == 0).map(Duration::at_most);
    let is_back_in_place = to.start == key.0 && to.length() == usual;
    if !is_back_in_place {
        let moved = json!({ "key": key, "start": Civil(to.start), "end": to.end.map(Civil) });
        push(&mut edited, "moved", moved);
    }
    edited
}

fn move_all(written: &Value, schedule: &Schedule, step: Move) -> Result<Value, Refusal> {
    let mut edited = shifting::series(written, schedule, step.key.0, step.by(), step.growth())?;
    resize(&mut edited, schedule, step)?;
    Ok(edited)
}

fn resize(edited: &mut Value, schedule: &Schedule, step: Move) -> Result<(), Refusal> {
    let Some(duration) = schedule.duration().filter(|_| !step.growth().is_zero()) else {
        return Ok(());
    };
    // ISO 8601 cannot write a month less a day, so such a length is given in days.
    let in_place_of_months = || in_days(step.to.length().filter(|_| duration.months > 0)?);
    let resized = lengthened(duration, step.growth()).or_else(in_place_of_months);
    edited["duration"] = json!(resized.filter(|duration| !duration.is_zero()).ok_or(TOO_SHORT)?);
    Ok(())
}

fn read(written: &Value) -> Result<Schedule, Refusal> {
    Schedule::deserialize(written).map_err(|_| OVERTAKEN.into())
}

fn added_window(schedule: &Schedule, key: Civil) -> Option<usize> {
    schedule.extras().also.iter().position(|also| also.start == key)
}

fn push(schedule: &mut Value, list: &str, item: Value) {
    match &mut schedule[list] {
        Value::Array(items) => items.push(item),
        absent => *absent = vec![item].into(),
    }
}

/// Drops the items whose `field` is `time`, and the list if that empties it.
fn remove(schedule: &mut Value, list: &str, field: &str, time: Civil) {
    let Some(fields) = schedule.as_object_mut() else { return };
    if let Some(Value::Array(items)) = fields.get_mut(list) {
        items.retain(|item| Civil::deserialize(&item[field]).ok() != Some(time));
        if items.is_empty() {
            fields.remove(list);
        }
    }
}

#[cfg(test)]
mod tests;
