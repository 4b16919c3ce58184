//! Moves manifests by whole days. What takes its dates from one of them moves once, with that one.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde_json::Value;

use super::calendar::{Clock, opening, shifted};
use super::{BulkPlan, Effect, Rewritten};
use crate::bulk::Shift;
use crate::kinds::BattlePass;
use crate::planning::extension::anchored_follower;
use crate::schedule::Schedule;
use crate::time::Instant;
use crate::{Catalogue, Finding, Manifest, Ref};

const FARTHEST_DAYS: i64 = 3660;

pub fn move_in_time(
    catalogue: &Catalogue,
    selected: &[&Manifest],
    wanted: &Shift,
    now: Instant,
) -> Result<BulkPlan, Finding> {
    let mover = Mover { catalogue, by: distance(catalogue, selected, wanted, now)?, now };
    let mut plan = BulkPlan::default();
    let mut moved: BTreeSet<Ref> = BTreeSet::new();
    // Anchors come first, since what hangs on one that cannot move must move by itself.
    let mut anchors_first = selected.to_vec();
    anchors_first.sort_by_cached_key(|manifest| leaders(catalogue, manifest).count());
    for manifest in anchors_first {
        let is_carried =
            leaders(catalogue, manifest).any(|leader| moved.contains(&leader.reference));
        let rewritten = mover.moved(manifest, is_carried);
        let has_moved = match is_carried {
            true => mover.follow(&mut plan, manifest, rewritten),
            false => plan.rewrite(manifest, rewritten),
        };
        if has_moved {
            moved.insert(manifest.reference.clone());
        }
    }

    let after = plan.applied_to(catalogue);
    let selected: BTreeSet<_> = selected.iter().map(|manifest| &manifest.reference).collect();
    let timed = catalogue.with_all_timed_by(catalogue, moved.iter());
    let unselected = timed.iter().filter(|reference| !selected.contains(reference));
    for follower in unselected.filter_map(|reference| catalogue.get(reference)) {
        let edited = anchored_follower(catalogue, &after, follower);
        let edited = edited.unwrap_or_else(|| follower.json().clone());
        mover.follow(&mut plan, follower, Ok(mover.with_instants_moved(follower, edited)));
    }
    Ok(plan)
}

fn distance(
    catalogue: &Catalogue,
    selected: &[&Manifest],
    wanted: &Shift,
    now: Instant,
) -> Result<TimeDelta, Finding> {
    let (path, by) = match (wanted.days, wanted.to) {
        (Some(days), None) => ("/days", TimeDelta::days(days.into())),
        (None, Some(day)) => {
            let starts = selected.iter().filter_map(|manifest| opening(catalogue, manifest, now));
            let earliest = starts.map(|window| window.key.0.date()).min();
            let message = "none of these has a date to move from";
            ("/to", day - earliest.ok_or_else(|| Finding::invalid("/to", message))?)
        }
        _ => return Err(Finding::invalid("", "give days or to, and not both")),
    };
    match by.num_days().abs() {
        0 => Err(Finding::invalid(path, "that is where they are now")),
        1..=FARTHEST_DAYS => Ok(by),
        _ => Err(Finding::invalid(path, format!("a move is of up to {FARTHEST_DAYS} days"))),
    }
}

/// What `manifest` takes its dates from, what that takes its own from, and so on.
fn leaders<'a>(
    catalogue: &'a Catalogue,
    manifest: &'a Manifest,
) -> impl Iterator<Item = &'a Manifest> {
    let leader = move |follower: &'a Manifest| match &follower.schedule {
        // A draft may hold a circle, which would never end.
        _ if catalogue.is_circular(follower) => None,
        Some(schedule) => catalogue.get(schedule.anchor()?.1),
        None => match follower.spec_as::<BattlePass>() {
            Some(pass) => catalogue.get(&pass.season.to_ref()),
            None => catalogue.rotations(follower).first(),
        },
    };
    std::iter::successors(leader(manifest), move |&follower| leader(follower))
        .take(catalogue.manifests().len())
}

struct Mover<'a> {
    catalogue: &'a Catalogue,
    by: TimeDelta,
    now: Instant,
}

impl Mover<'_> {
    fn moved(&self, manifest: &Manifest, is_carried: bool) -> Rewritten {
        let Self { catalogue, by, now } = *self;
        let mut edited = manifest.json().clone();
        match (&manifest.schedule, leaders(catalogue, manifest).next()) {
            (Some(Schedule::OnDemand(_)), _) => {
                return Err("It is a switch, which runs from when someone starts it.".into());
            }
            (Some(_), _) => {
                let written = &manifest.json()["schedule"];
                edited["schedule"] = shifted(catalogue, manifest, written, by, is_carried, now)?;
            }
            (None, Some(_)) if is_carried => {}
            (None, Some(leader)) => {
                return Err(format!("It takes its dates from {}. Move that.", leader.name));
            }
            // Its reveal may still have to move, lest it gives away a season that is put off.
            (None, None) => {}
        }
        let (edited, mut notes) = self.with_instants_moved(manifest, edited);
        if !is_carried && edited == *manifest.json() {
            return Err(match manifest.schedule {
                Some(_) => "It would recur on the same days as it does now.".into(),
                None => "It is always available, and has no dates.".into(),
            });
        }
        if let Some(Schedule::Relative(relative)) = &manifest.schedule
            && !is_carried
            && relative.duration.is_none()
            && !relative.open_ended
        {
            notes.push(format!("It still ends with {}.", catalogue.name_of(&relative.to)));
        }
        Ok((edited, notes))
    }

    /// `edited` with the reveal and the rollout's steps of `manifest` moved too.
    fn with_instants_moved(&self, manifest: &Manifest, mut edited: Value) -> (Value, Vec<String>) {
        let clock = Clock::of(self.catalogue, manifest);
        let mut notes = Vec::new();
        clock.shift_rollout(manifest, &mut edited, self.by);
        // An embargo that has ended is not renewed, since what it hid is public.
        if let Some(reveal) = manifest.reveal_at.filter(|reveal| self.now < *reveal) {
            clock.shift_reveal(manifest, &mut edited, self.by);
            if clock.later(reveal, self.by) <= self.now {
                notes.push("Its reveal moves into the past, so publishing this reveals it.".into());
            }
        }
        (edited, notes)
    }

    /// Adds a manifest that its leader takes along. It is edited only for the dates that are its own.
    fn follow(&self, plan: &mut BulkPlan, manifest: &Manifest, rewritten: Rewritten) -> bool {
        let leader = leaders(self.catalogue, manifest).next();
        let note = leader.map(|leader| format!("It moves with {}.", leader.name));
        match rewritten {
            Ok((edited, _)) if edited == *manifest.json() => {
                plan.add(manifest, Effect::Follows, note.into_iter().collect());
                true
            }
            Ok((edited, notes)) => {
                plan.rewrite(manifest, Ok((edited, note.into_iter().chain(notes).collect())))
            }
            Err(why) => plan.rewrite(manifest, Err(why)),
        }
    }
}
