//! Makes a season longer, and offers to move what was dated by its old end.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{Choices, Planned, Stretch, shift, shift_added_windows, suggest};
use crate::schedule::Schedule;
use crate::time::{Duration, Span};
use crate::{Catalogue, Finding, Kind, Manifest};

/// The season comes first. What is relative to it moves by itself, and is not among the rest.
pub fn extension(
    catalogue: &Catalogue,
    season: &Manifest,
    days: u16,
    choices: &Choices,
) -> Planned {
    let stretch = Stretch::of(catalogue, season)?;
    let longer = lengthened(season, days).ok_or_else(|| {
        let message = "this season ends with another manifest; extend that one";
        vec![Finding::invalid("/schedule", message).about(&season.reference)]
    })?;
    let mut suggestions = vec![suggest(season, &longer, true)?];
    for other in catalogue.manifests().filter(|it| *it != season) {
        let Some(edited) = follower(catalogue, other, &stretch, days) else { continue };
        // These keep to the real calendar, or to what was agreed with someone else.
        let has_its_own_date =
            matches!(other.kind(), Kind::CharityDrive | Kind::Event | Kind::Theme | Kind::TieIn);
        let chosen = choices.get(&other.reference).copied().unwrap_or(!has_its_own_date);
        suggestions.push(suggest(other, &edited, chosen)?);
    }
    Ok(suggestions)
}

/// `manifest` as the extension would leave it, if it ends with the season or begins after it.
fn follower(
    catalogue: &Catalogue,
    manifest: &Manifest,
    season: &Stretch,
    days: u16,
) -> Option<Value> {
    let (schedule, old_end) = (manifest.schedule.as_ref()?, season.extent.end?);
    let first = catalogue.first_window(manifest, Span::ALWAYS)?.extent;
    let (mut edited, by) = (manifest.json().clone(), TimeDelta::days(days.into()));
    let written = &mut edited["schedule"];
    match schedule {
        _ if schedule.has_one_window() && first.end == Some(old_end) => {
            return lengthened(manifest, days);
        }
        Schedule::Once(_) if old_end <= first.start => {
            shift(written, &["start", "end"], by);
            shift_added_windows(written, by);
        }
        _ => {
            // With a skipped or moved window, new bounds could leave that outside them.
            let series =
                schedule.series().filter(|it| it.except.is_empty() && it.moved.is_empty())?;
            if series.from.is_some() && old_end <= first.start {
                shift(written, &["from", "until"], by);
            } else if series
                .until
                .is_some_and(|until| (until.0 - season.end).abs() <= TimeDelta::days(1))
            {
                shift(written, &["until"], by);
            } else {
                return None;
            }
        }
    }
    Some(edited)
}

/// None if it says no length of its own.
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
