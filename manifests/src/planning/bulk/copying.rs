//! Copies an event, with what belongs to it, to a later date.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use chrono::{NaiveDateTime, TimeDelta};
use serde_json::{Value, json};

use super::calendar::{Clock, detached, opening, shifted};
use super::companions::{Candidate, candidates};
use super::copy_names::{Renaming, next_start};
use super::months::MonthNames;
use super::rewording::reword;
use super::{BulkPlan, Effect, Lead, readable, take};
use crate::bulk::{Copying, MOST_COPIED};
use crate::kinds::{Gift, remove_skus};
use crate::planning::naming::{Ids, rewire};
use crate::planning::targeting::{alters_others, is_to_a_target, retain_targets, targets};
use crate::schedule::pattern::{shift, shift_added_windows};
use crate::time::{Civil, Instant};
use crate::{Catalogue, Finding, Kind, Manifest, Ref, listed};

pub fn with_companions(
    catalogue: &Catalogue,
    selected: &[&Manifest],
    wanted: &Copying,
    now: Instant,
) -> Result<BulkPlan, Finding> {
    let (lead, start) = lead_among(catalogue, selected, now)?;
    let candidates = candidates(catalogue, selected, lead, now);
    Ok(copies(catalogue, catalogue, &candidates, (lead, start), wanted, now))
}

/// The earliest event of `selected`, or else what starts first, with its start on its own clock.
pub fn lead_among<'a>(
    catalogue: &Catalogue,
    selected: &[&'a Manifest],
    now: Instant,
) -> Result<(&'a Manifest, NaiveDateTime), Finding> {
    if selected.len() > MOST_COPIED {
        let message = format!("one copy takes up to {MOST_COPIED} manifests; select fewer");
        return Err(Finding::invalid("", message));
    }
    let dated = selected.iter().copied().filter_map(|manifest| {
        let can_lead = manifest.schedule.is_some() && never_copied(manifest).is_none();
        Some((manifest, opening(catalogue, manifest, now).filter(|_| can_lead)?.key.0))
    });
    let lead = dated.min_by_key(|(manifest, start)| {
        (manifest.kind() != Kind::Event, *start, manifest.reference.clone())
    });
    let message = "nothing here has a start to copy from; choose an event, an offer or the like that \
                   runs once or from a date";
    lead.ok_or_else(|| Finding::invalid("", message))
}

/// Why `manifest` is not copied, whatever else is.
fn never_copied(manifest: &Manifest) -> Option<&'static str> {
    match manifest.kind() {
        Kind::Season | Kind::BattlePass => Some("It is copied by planning the next season."),
        Kind::TieIn | Kind::CharityDrive => Some("It was agreed with a partner for its own dates."),
        Kind::Settings | Kind::ConfigType | Kind::Segment => Some("All events share it."),
        _ if manifest.schedule.as_ref().is_some_and(|own| !own.has_a_first_window()) => {
            Some("It recurs by itself.")
        }
        _ => None,
    }
}

/// The copies of `candidates`, which are in `sources`, for `destination`. `sources` has all that
/// `destination` has.
pub fn copies(
    destination: &Catalogue,
    sources: &Catalogue,
    candidates: &[Candidate],
    (lead, old_start): (&Manifest, NaiveDateTime),
    wanted: &Copying,
    now: Instant,
) -> BulkPlan {
    let new_start =
        wanted.start.map_or_else(|| next_start(destination, lead, old_start, now), |start| start.0);
    let name = wanted.name.as_deref().map(str::trim);
    let months = MonthNames::of(&destination.source_language());
    let renaming = Renaming { lead, name, old_start, new_start, months };
    let is_ticked = |Candidate { manifest, is_usual }: &&Candidate| {
        manifest.reference == lead.reference
            || wanted.choices.get(&manifest.reference).copied().unwrap_or(*is_usual)
    };
    let ticked = candidates.iter().filter(is_ticked).map(|candidate| candidate.manifest);
    let mut ids = Ids::of(sources);
    let ids = ticked.map(|source| (&source.reference, renaming.id(source, &mut ids))).collect();
    let known = candidates.iter().map(|candidate| &candidate.manifest.reference).collect();
    let mut copier = Copier { sources, known, ids, renaming, by: new_start - old_start, now };

    // A copy that cannot be made is named by no other, so the rest are then made again.
    let mut obstacles = BTreeMap::new();
    let mut made = loop {
        let ticked = candidates.iter().map(|candidate| candidate.manifest);
        let ticked = ticked.filter(|source| copier.ids.contains_key(&source.reference));
        let mut made = BTreeMap::new();
        for source in ticked {
            match copier.copy(source) {
                Ok(copy) => drop(made.insert(&source.reference, copy)),
                Err(why) => drop(obstacles.insert(&source.reference, why)),
            }
        }
        if made.len() == copier.ids.len() {
            break made;
        }
        copier.ids.retain(|source, _| made.contains_key(source));
    };

    let mut plan = BulkPlan::default();
    let mut ordered: Vec<_> = candidates.iter().map(|candidate| candidate.manifest).collect();
    ordered.sort_by_key(|source| (source.reference != lead.reference, &source.reference));
    for source in ordered {
        let obstacle = obstacles.remove(&source.reference);
        let obstacle = obstacle.or_else(|| never_copied(source).map(String::from));
        match (made.remove(&source.reference), obstacle) {
            (Some((copy, notes)), _) => plan.add(source, Effect::Copied(copy), notes),
            (None, Some(why)) => plan.skip(source, why),
            (None, None) => plan.add(source, Effect::Offered, Vec::new()),
        }
    }
    plan.lead = Some(Lead {
        source: lead.clone(),
        name: copier.renaming.name_of(lead),
        start: Civil(new_start),
        zone: sources.zone_of(lead).cloned(),
    });
    plan
}

/// A plan keeps a gift's codes, since without one every eligible player would get it. The server, which
/// holds the codes, puts a new one in their place when it saves the plan.
fn code_note(source: &Manifest) -> Option<String> {
    let note =
        "It gets a new random code, since players know the old one. Your draft will show it.";
    Gift::needs_a_code(source.json()).then(|| note.into())
}

struct Copier<'a> {
    sources: &'a Catalogue,
    /// All that could be copied.
    known: HashSet<&'a Ref>,
    /// The id of each copy, by its source.
    ids: BTreeMap<&'a Ref, String>,
    renaming: Renaming<'a>,
    by: TimeDelta,
    now: Instant,
}

impl Copier<'_> {
    fn is_copied(&self, source: &Ref) -> bool {
        self.ids.contains_key(source)
    }

    /// The copy of `source` with notes on it, or why there can be none.
    fn copy(&self, source: &Manifest) -> Result<(Manifest, Vec<String>), String> {
        if let Some(why) = never_copied(source) {
            return Err(why.into());
        }
        let mut copy = source.json().clone();
        let mut notes = Vec::from_iter(code_note(source));
        copy["id"] = json!(self.ids.get(&source.reference));
        self.move_on(source, &mut copy, &mut notes)?;
        rewire(self.sources, source, &mut copy, &self.ids);
        notes.extend(reword(self.sources, source, &mut copy, &self.renaming));
        self.retarget(source, &mut copy, &mut notes)?;
        if copy.get_mut("spec").is_some_and(remove_skus) {
            notes.push("Its store SKUs are not copied. Give it its own.".into());
        }
        let left_out = source.links().iter().filter(|link| {
            let is_mended = link.path.starts_with("/schedule") || is_to_a_target(source, link);
            !is_mended && self.known.contains(&link.target) && !self.is_copied(&link.target)
        });
        let left_out: BTreeSet<_> =
            left_out.map(|link| self.sources.name_of(&link.target)).collect();
        if !left_out.is_empty() {
            notes.push(format!("It still names the old {}.", listed(left_out, "and")));
        }
        Ok((readable(&copy)?, notes))
    }

    /// Gives `copy` its dates. Where its anchor is not copied, it gets dates of its own.
    fn move_on(
        &self,
        source: &Manifest,
        copy: &mut Value,
        notes: &mut Vec<String>,
    ) -> Result<(), String> {
        let Self { sources, by, now, .. } = *self;
        let clock = Clock::of(sources, source);
        clock.shift_reveal(source, copy, by);
        clock.shift_rollout(source, copy, by);
        let Some(schedule) = &source.schedule else {
            let rotations = sources.rotations(source);
            let takes_turns = rotations.iter().any(|rotation| self.is_copied(&rotation.reference));
            if let Some(rotation) = rotations.first().filter(|_| !takes_turns) {
                return Err(format!(
                    "It takes its turns in {}, which is not copied.",
                    rotation.name
                ));
            }
            if !takes_turns && !alters_others(source) {
                notes.push("It has no schedule, so it does not wait for the new start.".into());
            }
            return Ok(());
        };
        let is_carried = schedule.anchor().is_some_and(|(_, anchor)| self.is_copied(anchor));
        let own_dates = detached(sources, source).filter(|_| !is_carried);
        let mut written = own_dates.unwrap_or_else(|| source.json()["schedule"].clone());
        let exceptions = ["except", "moved"].map(|list| take(&mut written, list));
        if exceptions.iter().flatten().any(|list| *list != json!([])) {
            notes.push("Its skipped and moved windows are not copied.".into());
        }
        copy["schedule"] = match shifted(sources, source, &written, by, is_carried, now) {
            Ok(moved) => moved,
            Err(_) if schedule.series().is_some() => {
                notes.push("It keeps its days of the calendar, between the new dates.".into());
                shift(&mut written, &["start", "from", "until"], by);
                shift_added_windows(&mut written, by);
                written
            }
            Err(why) => return Err(why),
        };
        Ok(())
    }

    /// Leaves the copy of an override or an experiment with the copies of its targets. If it has
    /// dates, it also alters again what will still be there. If not, the original covers that.
    fn retarget(
        &self,
        source: &Manifest,
        copy: &mut Value,
        notes: &mut Vec<String>,
    ) -> Result<(), String> {
        let is_dated = !source.is_a_switch() && !self.sources.is_always_available(source);
        let is_kept = |target: &Ref| {
            self.is_copied(target)
                || is_dated && !self.known.contains(target) && self.sources.get(target).is_some()
        };
        let lost: BTreeSet<_> = targets(source).filter(|target| !is_kept(target)).collect();
        if lost.is_empty() {
            return Ok(());
        }
        if !targets(source).any(is_kept) {
            return Err("Nothing that it alters is copied.".into());
        }
        retain_targets(source, copy, is_kept);
        let names = lost.iter().take(10).map(|target| self.sources.name_of(target));
        let rest = (lost.len() > 10).then(|| format!("{} more", lost.len() - 10));
        notes.push(format!("It leaves out {}.", listed(names.chain(rest), "and")));
        Ok(())
    }
}
