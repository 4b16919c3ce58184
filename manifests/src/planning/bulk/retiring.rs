//! Ends manifests' schedules, or removes the manifests, and says what still uses them.

use std::collections::BTreeSet;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta};
use serde_json::{Value, json};

use super::calendar::{Clock, detached};
use super::{BulkPlan, Effect, Rewritten, take};
use crate::bulk::Retirement;
use crate::schedule::shifting::in_days;
use crate::schedule::{Plan, Schedule, Zone};
use crate::time::{Civil, Instant, Moment, Span};
use crate::{Catalogue, Finding, Manifest, Ref, Window, listed};

/// How many of a manifest's users a sentence names.
const USERS_NAMED: usize = 3;

const NOT_STARTED: &str = "It has not started by then. Remove it instead.";

pub fn retire(
    catalogue: &Catalogue,
    selected: &[&Manifest],
    wanted: &Retirement,
    now: Instant,
) -> Result<BulkPlan, Finding> {
    let retired: BTreeSet<_> = selected.iter().map(|manifest| &manifest.reference).collect();
    match (wanted.at, wanted.remove) {
        (None, true) => Ok(remove(catalogue, selected, retired)),
        (Some(Moment(at)), false) => Ok(BulkPlan::of_each(selected, |manifest| {
            let (edited, mut notes) = ended(catalogue, manifest, at, now)?;
            notes.extend(still_used(catalogue, manifest, &retired));
            Ok((edited, notes))
        })),
        _ => Err(Finding::invalid("", "give at or remove, and not both")),
    }
}

/// Removes what nothing that stays uses. Removing more would leave references to nothing.
fn remove<'a>(
    catalogue: &'a Catalogue,
    selected: &[&'a Manifest],
    mut removed: BTreeSet<&'a Ref>,
) -> BulkPlan {
    let is_used = |manifest: &&Manifest| {
        catalogue.mentioning(&manifest.reference).any(|user| !removed.contains(&user.reference))
    };
    let mut staying: Vec<&Manifest> = selected.iter().copied().filter(is_used).collect();
    while let Some(manifest) = staying.pop() {
        if removed.remove(&manifest.reference) {
            let named = catalogue.mentions(manifest).map(|link| &link.target);
            staying.extend(named.filter_map(|target| catalogue.get(target)));
        }
    }
    let mut plan = BulkPlan::default();
    for manifest in selected {
        match still_used(catalogue, manifest, &removed) {
            Some(why) => plan.skip(manifest, why),
            None => plan.add(manifest, Effect::Removed, Vec::new()),
        }
    }
    plan
}

/// A sentence on what names `manifest` and is not among `retired`.
fn still_used(
    catalogue: &Catalogue,
    manifest: &Manifest,
    retired: &BTreeSet<&Ref>,
) -> Option<String> {
    let users = catalogue.mentioning(&manifest.reference).map(|user| &user.reference);
    let users: BTreeSet<_> =
        users.filter(|user| !retired.contains(user) && **user != manifest.reference).collect();
    let mut names: Vec<_> =
        users.iter().take(USERS_NAMED).map(|user| catalogue.name_of(user)).collect();
    if users.len() > USERS_NAMED {
        names.push(format!("{} more", users.len() - USERS_NAMED));
    }
    (!names.is_empty()).then(|| format!("It is still used by {}.", listed(names, "and")))
}

fn ended(catalogue: &Catalogue, manifest: &Manifest, at: Instant, now: Instant) -> Rewritten {
    let mut edited = manifest.json().clone();
    if let Some(rotation) = catalogue.rotations(manifest).first() {
        let name = &rotation.name;
        return Err(format!("It takes turns in {name}. End that, or take it out of its slots."));
    }
    if manifest.reveal_at.is_some_and(|reveal| now < reveal && at <= reveal) {
        return Err(NOT_STARTED.into());
    }
    if catalogue.is_always_available(manifest) {
        edited["schedule"] = from_now_until(manifest, at, now);
        return Ok((edited, Vec::new()));
    }
    let plan = match (&manifest.schedule, catalogue.plan(manifest)) {
        (None, _) => return Err("It runs with its season. End that.".into()),
        (Some(Schedule::OnDemand(_)), _) => {
            return Err("It is a switch. End it on its own page, or remove it.".into());
        }
        (Some(_), None) => return Err("What it takes its dates from has no window.".into()),
        (Some(_), Some(plan)) => plan,
    };
    let end = Clock::of(catalogue, manifest).civil(at);
    if plan.first_in(Span::after(at), |_| true).is_none() {
        return Err("It has ended by then.".into());
    }
    if plan.first_in(Span { to: at, ..Span::ALWAYS }, |extent| extent.start < at).is_none() {
        return Err(NOT_STARTED.into());
    }
    let written = &mut edited["schedule"];
    if plan.schedule.series().is_some() {
        if let Some(dated) = detached(catalogue, manifest) {
            *written = dated;
        }
        end_series(plan, written, at, end);
    } else {
        end_main_window(plan, written, at, end);
    }
    end_windows_of(written, "also", end);
    let is_local = catalogue.zone_of(manifest) == Some(&Zone::Local);
    let note = || format!("It ends when each player's own clock shows {}.", end.format("%H:%M"));
    Ok((edited, is_local.then(note).into_iter().collect()))
}

/// A schedule that keeps what was always available on the air until `at`. It starts at a midnight,
/// so that a preview still stands when it is confirmed.
fn from_now_until(manifest: &Manifest, at: Instant, now: Instant) -> Value {
    let earlier = (at.min(now) - TimeDelta::days(1)).date_naive().and_time(NaiveTime::MIN);
    let reveal = manifest.reveal_at.filter(|reveal| now < *reveal);
    let start = reveal.map_or(earlier, |reveal| reveal.naive_utc());
    json!({ "type": "once", "zone": "UTC", "start": Civil(start), "end": Civil(at.naive_utc()) })
}

fn end_main_window(plan: Plan, written: &mut Value, at: Instant, end: NaiveDateTime) {
    let Some(start) = plan.main_start() else { return };
    let later = plan.windows(Span::after(at));
    let runs_on =
        |window: &Window| window.key.0 == start && window.extent.end.is_none_or(|own| at < own);
    if !later.iter().any(runs_on) {
        return;
    }
    if matches!(plan.schedule, Schedule::Once(_)) {
        take(written, "duration");
        written["end"] = json!(Civil(end));
    } else {
        take(written, "openEnded");
        written["duration"] = json!(in_days(end - start).unwrap_or_default());
    }
}

fn end_series(plan: Plan, written: &mut Value, at: Instant, end: NaiveDateTime) {
    let is_before = |time: &Value| Civil::time_in(time).is_some_and(|time| time < end);
    if !is_before(&written["until"]) {
        written["until"] = json!(Civil(end));
    }
    let mut moved = written["moved"].as_array().cloned().unwrap_or_default();
    let mut skipped = written["except"].as_array().cloned().unwrap_or_default();
    let mut added = written["also"].as_array().cloned().unwrap_or_default();
    // `until` stops only starts, so a window that is running then is cut short by itself.
    for window in plan.windows(Span::at(at)) {
        let is_moved =
            moved.iter().any(|moved| Civil::time_in(&moved["key"]) == Some(window.key.0));
        if window.extent.contains(at) && !is_moved && plan.schedule.starts_at(window.key) {
            moved.push(json!({ "key": window.key, "start": window.key, "end": Civil(end) }));
        }
    }
    for mut window in std::mem::take(&mut moved) {
        match (is_before(&window["key"]), is_before(&window["start"])) {
            (true, true) => moved.push(window),
            (true, false) => skipped.extend(take(&mut window, "key")),
            (false, _) => added.push(json!({ "start": window["start"], "end": window["end"] })),
        }
    }
    skipped.retain(is_before);
    for (list, items) in [("moved", moved), ("except", skipped), ("also", added)] {
        set_list(written, list, items);
    }
    end_windows_of(written, "moved", end);
}

/// Drops the windows of a schedule's `list` that start from `end` on, and cuts the others short there.
fn end_windows_of(written: &mut Value, list: &str, end: NaiveDateTime) {
    let mut windows = written[list].as_array().cloned().unwrap_or_default();
    windows.retain(|window| Civil::time_in(&window["start"]).is_some_and(|start| start < end));
    for window in &mut windows {
        if Civil::time_in(&window["end"]).is_some_and(|own| end < own) {
            window["end"] = json!(Civil(end));
        }
    }
    set_list(written, list, windows);
}

fn set_list(written: &mut Value, list: &str, items: Vec<Value>) {
    if items.is_empty() {
        take(written, list);
    } else {
        written[list] = items.into();
    }
}
