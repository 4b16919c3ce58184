//! Makes a season longer, and offers to move what was dated by its old end.

use chrono::{NaiveDateTime, TimeDelta};
use serde_json::{Value, json};

use super::series::{SeriesMove, follows_the_season};
use super::targeting::{alters_others, shift_rollout_steps, targets};
use super::{Choices, Planned, SeasonWindow, Suggestion, chosen_edit, start_of, suggest};
use crate::schedule::pattern::{self, shift, shift_added_windows};
use crate::schedule::{Plan, Schedule};
use crate::time::{Civil, Duration, Span};
use crate::{Catalogue, Finding, Kind, Manifest, read};

/// The edits that extend `season` by `days`. The season comes first. What is relative to it moves
/// by itself, and needs no edit.
pub fn extension(
    catalogue: &Catalogue,
    season: &Manifest,
    days: u16,
    choices: &Choices,
) -> Planned {
    let season_window = SeasonWindow::of(catalogue, season)?;
    let longer = lengthened(season, days).ok_or_else(|| {
        let message = "this season ends with another manifest; extend that one";
        vec![Finding::invalid("/schedule", message).about(&season.reference)]
    })?;
    let mut suggestions = vec![suggest(season, &longer, true)?];
    let mut undated = Vec::new();
    for other in catalogue.manifests().filter(|other| *other != season) {
        let Some(edited) = dated_follower(catalogue, other, &season_window, days) else {
            undated.push(other);
            continue;
        };
        // These kinds keep to the real calendar, or to what was agreed with a partner.
        let has_its_own_date =
            matches!(other.kind(), Kind::CharityDrive | Kind::Event | Kind::Theme | Kind::TieIn);
        let chosen = choices.get(&other.reference).copied().unwrap_or(!has_its_own_date);
        suggestions.push(suggest(other, &edited, chosen)?);
    }
    keep_sales_with_their_targets(catalogue, &mut suggestions, choices);
    // Which windows start later is known only once those choices are made.
    let after = catalogue.edited(&chosen_edit(&suggestions));
    for other in undated {
        if let Some(edited) = anchored_follower(catalogue, &after, other) {
            let chosen = choices.get(&other.reference).copied().unwrap_or(true);
            suggestions.push(suggest(other, &edited, chosen)?);
        }
    }
    carry_rollout_steps(catalogue, &mut suggestions, choices)?;
    Ok(suggestions)
}

/// Unticks the overrides and experiments that would start later though nothing that they alter
/// does. A sale of what is always in the shop keeps to the real calendar.
fn keep_sales_with_their_targets(
    catalogue: &Catalogue,
    suggestions: &mut [Suggestion],
    choices: &Choices,
) {
    let after = catalogue.edited(&chosen_edit(suggestions));
    let starts_later = |manifest: &Manifest| !delay(catalogue, &after, manifest).is_zero();
    for suggestion in
        suggestions.iter_mut().filter(|suggestion| !choices.contains_key(&suggestion.source))
    {
        if let Some(source) = catalogue
            .get(&suggestion.source)
            .filter(|source| alters_others(source) && starts_later(source))
        {
            suggestion.chosen =
                targets(source).filter_map(|target| catalogue.get(target)).any(starts_later);
        }
    }
}

/// Moves the steps of a rollout as far as its manifest's first window moves. Otherwise content
/// that starts later would skip its first steps.
fn carry_rollout_steps(
    catalogue: &Catalogue,
    suggestions: &mut Vec<Suggestion>,
    choices: &Choices,
) -> Result<(), Vec<Finding>> {
    let after = catalogue.edited(&chosen_edit(suggestions));
    for source in catalogue.manifests().filter(|manifest| manifest.audience.rollout.is_some()) {
        let place = suggestions.iter().position(|suggestion| suggestion.source == source.reference);
        let mut edited = place.map_or(source, |place| &suggestions[place].manifest).json().clone();
        if !shift_rollout_steps(source, &mut edited, delay(catalogue, &after, source)) {
            continue;
        }
        let notes = vec!["The steps of its rollout move with it.".to_owned()];
        match place {
            Some(place) => {
                suggestions[place].manifest = read::manifest(&edited)?;
                suggestions[place].notes.extend(notes);
            }
            None => {
                let chosen = choices.get(&source.reference).copied().unwrap_or(true);
                suggestions.push(Suggestion { notes, ..suggest(source, &edited, chosen)? });
            }
        }
    }
    Ok(())
}

/// How much later the first window of `manifest` starts in `after`.
fn delay(before: &Catalogue, after: &Catalogue, manifest: &Manifest) -> TimeDelta {
    let start = |catalogue: &Catalogue| {
        let window = catalogue.first_window(catalogue.get(&manifest.reference)?, Span::ALWAYS)?;
        Some(window.extent.start)
    };
    start(after).zip(start(before)).map(|(later, earlier)| later - earlier).unwrap_or_default()
}

/// `manifest` as the extension would leave it, if it ends with the season or begins after it.
fn dated_follower(
    catalogue: &Catalogue,
    manifest: &Manifest,
    season: &SeasonWindow,
    days: u16,
) -> Option<Value> {
    let schedule = manifest.schedule.as_ref()?;
    let plan = catalogue.plan(manifest)?;
    let first = plan.first_in(Span::ALWAYS, |_| true)?.extent;
    let old_end = season.extent.end?;
    let begins_after = first.local_start.map_or(old_end <= first.start, |at| season.end <= at.0);
    let ends_with_it = first.local_end.map_or(first.end == Some(old_end), |at| at.0 == season.end);
    let by = TimeDelta::days(days.into());
    let mut edited = manifest.json().clone();
    let written = &mut edited["schedule"];
    match schedule {
        Schedule::Once(_) | Schedule::Relative(_) if ends_with_it => {
            return lengthened(manifest, days);
        }
        _ if schedule.anchor().is_some() => return None,
        Schedule::Once(_) if begins_after => {
            shift(written, &["start", "end"], by);
            shift_added_windows(written, by);
        }
        Schedule::Once(_) => return None,
        _ if begins_after && schedule.has_a_first_window() => {
            *written = SeriesMove { plan, destination: catalogue, by, moves_pattern: true }
                .schedule(written);
        }
        _ => prolong(plan, written, season.end, by),
    }
    (edited != *manifest.json()).then_some(edited)
}

/// Extends a series to the season's new end, if it stops at the old one.
fn prolong(plan: Plan, written: &mut Value, old_end: NaiveDateTime, by: TimeDelta) {
    let schedule = plan.schedule;
    let until = schedule.series().and_then(|series| series.until);
    if until.is_none() && !schedule.is_a_finite_rule() {
        return;
    }
    let mut endless = written.clone();
    if let Some(fields) = endless.as_object_mut() {
        fields.remove("until");
    }
    if let Schedule::Rrule(rrule) = schedule {
        endless["rule"] = pattern::rrule_until(&rrule.rule.to_string(), None).into();
    }
    // A day either way allows for another zone, and for an end that was written as a last day.
    let day = TimeDelta::days(1);
    let last_month = old_end - TimeDelta::days(32)..old_end - day;
    let last_start = pattern::starts(written, &last_month).pop();
    let lasts_to_the_end =
        last_start.is_some() && last_start == pattern::starts(&endless, &last_month).pop();
    let past_the_end = (old_end + day).and_utc();
    let goes_on = plan.first_in(Span::after(past_the_end), |window| past_the_end <= window.start);
    let dated_end = until.map(|until| until.0).filter(|until| (*until - old_end).abs() <= day);
    if dated_end.is_none() && (!lasts_to_the_end || goes_on.is_some()) {
        return;
    }
    let new_end = dated_end.unwrap_or(old_end) + by;
    if until.is_some_and(|until| until.0 < new_end) {
        written["until"] = json!(Civil(new_end));
    }
    if let (Schedule::Rrule(rrule), true) = (schedule, schedule.is_a_finite_rule()) {
        let last = new_end - TimeDelta::seconds(1);
        written["rule"] = pattern::rrule_until(&rrule.rule.to_string(), Some(last)).into();
    }
}

/// `manifest` with its own dates and days moved along, if its anchor now starts later.
pub(super) fn anchored_follower(
    before: &Catalogue,
    after: &Catalogue,
    manifest: &Manifest,
) -> Option<Value> {
    let schedule = manifest.schedule.as_ref()?;
    let mut edited = manifest.json().clone();
    let written = &mut edited["schedule"];
    let (_, anchor) = schedule.anchor()?;
    let opening = start_of(before, anchor)?;
    let by = start_of(after, anchor)? - opening;
    if schedule.series().is_none() {
        let start = |catalogue: &Catalogue| catalogue.plan(manifest)?.main_start();
        shift_added_windows(written, start(after)? - start(before)?);
    } else if !by.is_zero() {
        let plan = before.plan(manifest)?;
        let moves_pattern =
            follows_the_season(manifest.kind(), plan, opening + schedule.during_offset());
        *written = SeriesMove { plan, destination: after, by, moves_pattern }.schedule(written);
    }
    (edited != *manifest.json()).then_some(edited)
}

/// `manifest` made longer by `days`. `None` if it gives no end or duration of its own.
fn lengthened(manifest: &Manifest, days: u16) -> Option<Value> {
    let mut edited = manifest.json().clone();
    match manifest.schedule.as_ref()? {
        Schedule::Once(once) if once.end.is_some() => {
            shift(&mut edited["schedule"], &["end"], TimeDelta::days(days.into()));
        }
        schedule => {
            let length = schedule.duration()?;
            edited["schedule"]["duration"] =
                json!(Duration { days: length.days + u32::from(days), ..length });
        }
    }
    Some(edited)
}
