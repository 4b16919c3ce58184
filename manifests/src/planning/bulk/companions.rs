//! What belongs to an event, and so is suggested when the event is copied.

use std::collections::{BTreeMap, VecDeque};
use std::iter::once;

use chrono::TimeDelta;

use super::calendar::opening;
use crate::bulk::MOST_COPIED;
use crate::planning::naming::renamed;
use crate::schedule::Schedule;
use crate::time::Instant;
use crate::{Catalogue, Extent, Kind, Manifest, Ref};

/// The kinds that are made for one event. Items, modes and segments are shared by all events.
const SUGGESTED: [Kind; 10] = [
    Kind::Challenge,
    Kind::Experiment,
    Kind::Gift,
    Kind::Goal,
    Kind::LootTable,
    Kind::News,
    Kind::Offer,
    Kind::Override,
    Kind::Rotation,
    Kind::Theme,
];

/// How long before an event its news may start, and anything else that belongs to it. Any longer would
/// take in what belongs to the event before.
const NEWS_AHEAD: TimeDelta = TimeDelta::days(10);
const OTHERS_AHEAD: TimeDelta = TimeDelta::days(1);

/// A manifest that a copy can take.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub manifest: &'a Manifest,
    /// Whether it is copied unless staff say otherwise.
    pub is_usual: bool,
}

/// `selected` and what is suggested with them, by ref, up to [`MOST_COPIED`].
///
/// What takes its dates from one of them is usual. So is what is dated near `lead` and has its window,
/// a tag of it or its name, or names one of the others or is named by one. Whatever else runs inside
/// `lead` or names one of them is only offered.
pub fn candidates<'a>(
    catalogue: &'a Catalogue,
    selected: &[&'a Manifest],
    lead: &Manifest,
    now: Instant,
) -> Vec<Candidate<'a>> {
    let window = opening(catalogue, lead, now).map(|window| window.extent);
    let near = window.map(|window| dated_near(catalogue, window, now)).unwrap_or_default();
    let is_alike = |(manifest, own): &&(&'a Manifest, Extent)| {
        window == Some(*own)
            || manifest.tags.iter().any(|tag| lead.tags.contains(tag))
            || renamed(&manifest.name, &lead.name, "").is_some()
    };
    let mut waiting: VecDeque<&Manifest> = selected.iter().copied().collect();
    waiting.extend(near.values().filter(is_alike).map(|(manifest, _)| *manifest));
    let mut found: BTreeMap<&Ref, Candidate> = BTreeMap::new();
    let mut offered = Vec::new();
    while let Some(member) = waiting.pop_front().filter(|_| found.len() < MOST_COPIED) {
        // An experiment has had its answer, so running it again is for staff to choose.
        let is_usual = member.kind() != Kind::Experiment || selected.contains(&member);
        let is_known =
            found.insert(&member.reference, Candidate { manifest: member, is_usual }).is_some();
        if is_known || catalogue.is_always_available(member) {
            continue;
        }
        let timed = catalogue.with_all_timed_by(catalogue, once(&member.reference));
        waiting.extend(timed.iter().filter_map(|reference| catalogue.get(reference)));
        let named = member.links().iter().filter_map(|link| near.get(&link.target));
        waiting.extend(named.map(|(manifest, _)| *manifest));
        for user in catalogue.mentioning(&member.reference) {
            let lasts_as_its_targets = user.kind() == Kind::Override && user.schedule.is_none();
            if near.contains_key(&user.reference) || lasts_as_its_targets {
                waiting.push_back(user);
            } else if SUGGESTED.contains(&user.kind()) {
                offered.push(user);
            }
        }
    }
    let is_inside = |own: &Extent| window.is_some_and(|window| window.contains(own.start));
    offered.extend(near.values().filter(|(_, own)| is_inside(own)).map(|(manifest, _)| *manifest));
    for manifest in offered {
        if found.len() < MOST_COPIED {
            found.entry(&manifest.reference).or_insert(Candidate { manifest, is_usual: false });
        }
    }
    found.into_values().collect()
}

/// What first starts during `window` or shortly before it, with that first window.
fn dated_near(
    catalogue: &Catalogue,
    window: Extent,
    now: Instant,
) -> BTreeMap<&Ref, (&Manifest, Extent)> {
    let end = window.end.unwrap_or(window.start + TimeDelta::days(31));
    let all = SUGGESTED.into_iter().flat_map(|kind| catalogue.all(kind));
    let dated = all.filter(|manifest| {
        manifest.schedule.as_ref().is_some_and(Schedule::has_a_first_window)
            && !belongs_to_another_event(catalogue, manifest, window, now)
    });
    let near = dated.filter_map(|manifest| {
        let own = opening(catalogue, manifest, now)?.extent;
        let ahead = if manifest.kind() == Kind::News { NEWS_AHEAD } else { OTHERS_AHEAD };
        let starts = window.start - ahead..end;
        starts.contains(&own.start).then_some((&manifest.reference, (manifest, own)))
    });
    near.collect()
}

/// Whether `manifest` is anchored to an event with another window, such as last week's copy.
fn belongs_to_another_event(
    catalogue: &Catalogue,
    manifest: &Manifest,
    window: Extent,
    now: Instant,
) -> bool {
    let anchor = manifest.schedule.as_ref().and_then(Schedule::anchor);
    let event = anchor.and_then(|(_, anchor)| catalogue.get(anchor));
    let event = event.filter(|anchor| anchor.kind() == Kind::Event);
    event.and_then(|event| opening(catalogue, event, now)).is_some_and(|own| own.extent != window)
}
