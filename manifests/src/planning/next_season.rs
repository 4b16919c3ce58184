//! Copies a season, with its pass, its offers and what else runs in it, to after the last one.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDateTime, TimeDelta};
use serde_json::{Value, json};

use super::family::{Family, PASS};
use super::naming::{Ids, counted_on, marked, renamed, rewire};
use super::series::{SeriesMove, follows_the_season};
use super::targeting::{self, alters_others};
use super::{Choices, Planned, SeasonWindow, Suggestion, start_of, suggest};
use crate::kinds::{Gift, Rotation, Season};
use crate::schedule::Schedule;
use crate::schedule::pattern::{shift, shift_added_windows};
use crate::time::{Civil, Duration, Instant, Span, rfc3339};
use crate::{Catalogue, Edit, Finding, Id, Kind, Manifest, Ref, listed};

/// What staff want of the next season. Whatever they leave out follows from the last season.
#[derive(Debug, Default)]
pub struct NextSeason {
    pub id: Option<Id>,
    pub name: Option<String>,
    /// The start, in the zone of the season that is copied. Without it, the pre-season begins as
    /// the last season ends, and moves when that does.
    pub start: Option<Civil>,
    pub days: Option<u16>,
    pub choices: Choices,
}

/// The copies of `model` and its members. The new season comes first.
pub fn next_season(
    catalogue: &Catalogue,
    model: &Manifest,
    wanted: &NextSeason,
    now: Instant,
) -> Planned {
    let season_window = SeasonWindow::of(catalogue, model)?;
    let seasons = catalogue.of_kind::<Season>().map(|(season, _)| season);
    let last = seasons.max_by_key(|season| {
        catalogue.first_window(season, Span::ALWAYS).map(|window| window.extent.start)
    });
    let last = last.unwrap_or(model);
    let pre_season = model.spec_as::<Season>().map_or(0, |season| season.pre_season_days);
    let (mut schedule, start) = match wanted.start {
        Some(start) => {
            (json!({ "type": "once", "zone": season_window.zone, "start": start }), start.0)
        }
        None => (
            json!({ "type": "relative", "to": last.reference, "afterEnd": Duration::days(pre_season.into()) }),
            SeasonWindow::of(catalogue, last)?.end + TimeDelta::days(pre_season.into()),
        ),
    };
    schedule["duration"] = json!(
        wanted
            .days
            .map_or_else(|| length(model, &season_window), |days| Duration::days(days.into()))
    );
    for phase in ["preview", "endingSoon", "review"] {
        model.json()["schedule"].get(phase).inspect(|length| schedule[phase] = (*length).clone());
    }

    let mut ids = Ids::of(catalogue);
    let id = match &wanted.id {
        Some(id) if ids.take(Kind::Season, id.as_str()) => id.to_string(),
        Some(id) => {
            return Err(vec![Finding::invalid("/id", format!("there is already a season {id}"))]);
        }
        None => ids.free(Kind::Season, &counted_on(last.reference.id.as_str()).replace(' ', "-")),
    };
    let name = wanted
        .name
        .clone()
        .unwrap_or_else(|| counted_on(last.name.split(':').next().unwrap_or_default()));
    let family = Family::of(catalogue, model, &season_window, &wanted.choices);
    let mut copy_ids = BTreeMap::from([(&model.reference, id.clone())]);
    for member in &family.members {
        let own = member.reference.id.as_str();
        let old = model.reference.id.as_str();
        let like =
            if own.contains(old) { own.replacen(old, &id, 1) } else { format!("{id}-{own}") };
        copy_ids.insert(&member.reference, ids.free(member.kind(), &like));
    }
    let copier = Copier {
        catalogue,
        family: &family,
        ids: copy_ids,
        old_name: &model.name,
        new_name: &name,
        opening: season_window.start,
        by: start - season_window.start,
        now,
    };

    let mut season = copier.copy(model, &mut Vec::new());
    season["schedule"] = schedule;
    let mut suggestions = vec![suggest(model, &season, true)?];
    // A series is placed by the window that it runs during, so series are copied last.
    let (series, others): (Vec<&Manifest>, Vec<&Manifest>) = (family.members.iter().copied())
        .partition(|member| member.schedule.as_ref().and_then(Schedule::series).is_some());
    for member in others {
        suggestions.push(copier.suggestion(member, None)?);
    }
    let put = suggestions.iter().map(|suggestion| suggestion.manifest.clone()).collect();
    let placed = catalogue.edited(&Edit { put, ..Edit::default() });
    for member in series {
        suggestions.push(copier.suggestion(member, Some(&placed))?);
    }
    suggestions[1..].sort_by(|one, other| one.source.cmp(&other.source));
    Ok(suggestions)
}

fn length(season: &Manifest, season_window: &SeasonWindow) -> Duration {
    season.schedule.as_ref().and_then(Schedule::duration).unwrap_or_else(|| {
        let seconds = (season_window.end - season_window.start).num_seconds().unsigned_abs();
        Duration { months: 0, days: (seconds / 86_400) as u32, seconds: (seconds % 86_400) as u32 }
    })
}

struct Copier<'a> {
    catalogue: &'a Catalogue,
    family: &'a Family<'a>,
    /// The id of each copy, by its source.
    ids: BTreeMap<&'a Ref, String>,
    /// The name of the season that is copied.
    old_name: &'a str,
    new_name: &'a str,
    /// The start of the season that is copied.
    opening: NaiveDateTime,
    by: TimeDelta,
    now: Instant,
}

impl Copier<'_> {
    /// The suggestion to copy `source`. For a series, `placed` holds the copy of what it runs
    /// during.
    fn suggestion(
        &self,
        source: &Manifest,
        placed: Option<&Catalogue>,
    ) -> Result<Suggestion, Vec<Finding>> {
        let mut notes = Vec::new();
        let mut copy = self.copy(source, &mut notes);
        if let Some(schedule) = copy.get_mut("schedule").filter(|schedule| schedule.is_object()) {
            self.move_on(source, schedule, placed, &mut notes);
        }
        let chosen = !self.family.leaves_out(&source.reference);
        let obstacle = self.family.obstacles.get(&source.reference);
        if chosen && alters_others(source) {
            self.retarget(source, &mut copy, &mut notes);
        } else if chosen {
            self.unlink_what_is_left_out(source, &mut copy, &mut notes);
        } else {
            notes = obstacle.into_iter().cloned().collect();
        }
        Ok(Suggestion { notes, is_blocked: obstacle.is_some(), ..suggest(source, &copy, chosen)? })
    }

    /// `source` under its new id and name, naming the copies where it named their sources.
    fn copy(&self, source: &Manifest, notes: &mut Vec<String>) -> Value {
        let mut copy = source.json().clone();
        copy["id"] = json!(self.ids.get(&source.reference));
        self.rename(source, &mut copy);
        rewire(self.catalogue, source, &mut copy, &self.ids);
        // A store's SKU belongs to one offer, whose sales could not be told from the copy's.
        if copy.get_mut("spec").is_some_and(crate::kinds::remove_skus) {
            notes.push("Its store SKUs are not copied. Give it its own.".into());
        }
        if targeting::shift_rollout_steps(source, &mut copy, self.by) {
            notes.push("The steps of its rollout move with the season.".into());
        }
        let is_salted_by_its_ref =
            source.audience.rollout.as_ref().is_some_and(|rollout| rollout.salt.is_none());
        if is_salted_by_its_ref || source.kind() == Kind::Experiment {
            notes.push("Its players are drawn afresh.".into());
        }
        if Gift::needs_a_code(source.json()) {
            notes
                .push("It opens with the same code, which players know. Give it a new one.".into());
        }
        if source.is_a_switch() {
            notes.push("It is a switch, and is off until someone starts it.".into());
        }
        take(&mut copy, "/revealAt");
        // An embargo that has ended is not renewed, since what it hid is public.
        if let Some(reveal) = source.reveal_at.filter(|reveal| self.now < *reveal) {
            copy["revealAt"] = rfc3339(reveal + self.by.max(TimeDelta::zero())).into();
        }
        copy
    }

    fn rename(&self, source: &Manifest, copy: &mut Value) {
        let mentioning = renamed(&source.name, self.old_name, self.new_name);
        let name = match source.kind() {
            Kind::Season => Some(self.new_name.into()),
            _ => mentioning.filter(|name| *name != source.name && name.chars().count() <= 300),
        };
        let Some(name) = name else {
            copy["name"] = marked(&source.name, self.new_name).into();
            return;
        };
        copy["name"] = name.into();
        // The translated names would still be those of the old season.
        if let Some(Value::Object(translations)) = copy.get_mut("translations") {
            translations.retain(|_, translation| {
                take(translation, "/name");
                *translation != json!({})
            });
        }
    }

    fn move_on(
        &self,
        source: &Manifest,
        schedule: &mut Value,
        placed: Option<&Catalogue>,
        notes: &mut Vec<String>,
    ) {
        let Some((destination, plan)) = placed.zip(self.catalogue.plan(source)) else {
            shift(schedule, &["start", "end"], self.by);
            return shift_added_windows(schedule, self.by);
        };
        let exceptions = ["/except", "/moved"].map(|list| take(schedule, list));
        if exceptions.iter().flatten().any(|list| *list != json!([])) {
            notes.push("Its skipped and moved windows are not copied.".into());
        }
        let anchor =
            plan.schedule.anchor().and_then(|(_, anchor)| start_of(self.catalogue, anchor));
        let opening = anchor.unwrap_or(self.opening) + plan.schedule.during_offset();
        let moves_pattern =
            plan.schedule.has_a_first_window() && follows_the_season(source.kind(), plan, opening);
        *schedule = SeriesMove { plan, destination, by: self.by, moves_pattern }.schedule(schedule);
    }

    /// Leaves the copy of an override or an experiment with only the targets that it should have.
    fn retarget(&self, source: &Manifest, copy: &mut Value, notes: &mut Vec<String>) {
        let is_kept = |target: &Ref| self.family.keeps_target(source, target);
        targeting::retain_targets(source, copy, is_kept);
        let lost: BTreeSet<_> =
            targeting::targets(source).filter(|target| !is_kept(target)).collect();
        if !lost.is_empty() {
            let names = listed(lost.iter().map(|target| self.catalogue.name_of(target)), "and");
            notes.push(format!("It leaves out {names}."));
        }
        let is_shared = |target: &Ref| is_kept(target) && !self.family.is_copied(target);
        if let Some(priority) = targeting::priority_above(self.catalogue, source, is_shared) {
            copy["spec"]["priority"] = priority.into();
            notes.push(format!("{} never ends, so the copy outranks it, with priority {priority}. Give it this season's values.", source.name));
        }
    }

    /// Removes the copy's references to what is left out, so that it never falls back on last
    /// season's pass or offers.
    fn unlink_what_is_left_out(
        &self,
        source: &Manifest,
        copy: &mut Value,
        notes: &mut Vec<String>,
    ) {
        let lost = source.links().iter().filter(|link| self.family.leaves_out(&link.target));
        let lost: BTreeSet<_> = lost.map(|link| &link.target).collect();
        if lost.is_empty() {
            return;
        }
        let names = listed(lost.iter().map(|target| self.catalogue.name_of(target)), "and");
        let Some(Rotation { slots }) = source.spec_as() else {
            take(copy, PASS);
            return notes.push(format!("Its XP counts towards no pass, as {names} is not copied."));
        };
        let copied_slots = copy["spec"]["slots"].as_array().cloned().unwrap_or_default();
        let kept = slots.iter().zip(&copied_slots).filter_map(|(members, copies)| {
            let pairs = members.iter().zip(copies.as_array()?);
            let kept = pairs.filter(|(member, _)| !self.family.leaves_out(member));
            let kept: Vec<_> = kept.map(|(_, copy)| copy.clone()).collect();
            // A slot that this empties would be a week with nothing in the shop.
            (members.is_empty() || !kept.is_empty()).then_some(kept)
        });
        copy["spec"]["slots"] = kept.collect();
        notes.push(format!("It goes round without {names}."));
    }
}

/// Removes the field at a JSON Pointer.
fn take(within: &mut Value, path: &str) -> Option<Value> {
    let (parent, field) = path.rsplit_once('/')?;
    within.pointer_mut(parent)?.as_object_mut()?.remove(field)
}
