//! Alters a snapshot by what stop messages say, as Almanac's compiler will for the next one.
//!
//! Nothing is ever added to the snapshot's own `manifests`. What comes back on the air for the
//! simplest readers, as when a stopped override had kept it off, does so with the next snapshot.

use std::collections::BTreeSet;
use std::time::Duration;

use manifests::snapshot::{self, Targeted};
use manifests::visibility::{ForEveryReader, SnapshotAt};
use serde_json::Value;

use super::stops::Stops;
use crate::{Instant, Kind, ListedWindow, Snapshot};

pub(super) mod json;
mod orphans;

/// What stop messages say and one snapshot lacks.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Amendment {
    /// What no player may have.
    stopped: BTreeSet<String>,
    /// What only a player with the right overrides may have.
    spared: BTreeSet<String>,
    /// The switches whose runs are over.
    ended: BTreeSet<String>,
    started: Vec<ListedWindow>,
}

impl Amendment {
    /// None if `snapshot` has it all. Most messages tell of a release and nothing else.
    pub fn lacked_by(snapshot: &Snapshot, stops: &Stops) -> Option<Self> {
        let known: BTreeSet<_> = snapshot.stopped.iter().map(String::as_str).collect();
        let is_news = |name: &&str| !known.contains(name);
        let stopped =
            stops.pending().filter(|name| is_news(name) || snapshot.plain(name).is_some());
        let mut lacked = Self {
            stopped: stopped.map(String::from).collect(),
            spared: stops.spared().filter(is_news).map(String::from).collect(),
            ..Self::default()
        };
        if let Some(runs) = stops.runs() {
            lacked.compare_runs(snapshot, runs, stops.runs_in_the_release_of(snapshot));
        }
        (lacked != Self::default()).then_some(lacked)
    }

    /// `runs` are those that go on now. Only those that are `startable` may be added.
    fn compare_runs(
        &mut self,
        snapshot: &Snapshot,
        runs: &[ListedWindow],
        startable: &[ListedWindow],
    ) {
        let is_of_a_switch =
            |run: &&ListedWindow| snapshot.plain(&run.reference).is_some_and(is_a_switch);
        let held: Vec<_> = snapshot.all_windows().filter(is_of_a_switch).cloned().collect();
        let is_among =
            |all: &[ListedWindow], run: &ListedWindow| all.iter().any(|own| rank(own) == rank(run));
        let over = held.iter().filter(|run| !is_among(runs, run));
        self.ended = over.map(|run| run.reference.clone()).collect();
        let is_new = |run: &&ListedWindow| {
            run.window.extent.end.is_none_or(|end| snapshot.valid_from < end)
                && is_among(runs, run)
                && !is_among(&held, run)
        };
        self.started = startable.iter().filter(is_of_a_switch).filter(is_new).cloned().collect();
    }

    pub fn apply(self, snapshot: &mut Snapshot) {
        let Self { stopped, spared, ended, started } = self;
        retain_windows(snapshot, |listed| !ended.contains(&listed.reference));
        started.into_iter().for_each(|run| start(snapshot, run));
        spared.iter().for_each(|name| set_apart(snapshot, name));
        snapshot.stopped.extend(stopped.iter().cloned().chain(spared));
        snapshot.stopped.sort();
        snapshot.stopped.dedup();
        take_down(snapshot, &stopped);
        if snapshot.targeted.is_some() {
            apply_overrides_afresh(snapshot);
        }
        for windows in [
            Some(&mut snapshot.windows),
            snapshot.targeted.as_mut().map(|apart| &mut apart.windows),
        ]
        .into_iter()
        .flatten()
        {
            windows.sort_by(|one, other| rank(one).cmp(&rank(other)));
        }
        snapshot.live = snapshot.live_at(snapshot.valid_from);
    }
}

fn is_a_switch(manifest: &Value) -> bool {
    manifest["schedule"]["type"] == "onDemand"
}

fn rank(listed: &ListedWindow) -> (Instant, &String) {
    (listed.window.extent.start, &listed.reference)
}

fn retain_windows(snapshot: &mut Snapshot, keeps: impl Fn(&ListedWindow) -> bool) {
    snapshot.windows.retain(&keeps);
    if let Some(apart) = &mut snapshot.targeted {
        apart.windows.retain(&keeps);
    }
}

/// `live` and `manifests` describe the span from `validFrom`, so that span moves up to the start.
fn start(snapshot: &mut Snapshot, run: ListedWindow) {
    let from = snapshot.valid_from.max(run.window.extent.start);
    match &mut snapshot.targeted {
        Some(apart) if !snapshot.manifests.contains_key(&run.reference) => apart.windows.push(run),
        _ => snapshot.windows.push(run),
    }
    let midnight = snapshot::outlook(from).from + Duration::from_hours(24);
    let edges = snapshot.all_windows().flat_map(|listed| listed.window.edges());
    let later = edges.chain([snapshot.valid_until]).filter(|edge| from < *edge);
    snapshot.valid_until = later.fold(midnight, Ord::min);
    snapshot.valid_from = from;
}

fn take_down(snapshot: &mut Snapshot, stopped: &BTreeSet<String>) {
    let removed: Vec<_> =
        stopped.iter().filter_map(|name| snapshot.manifests.remove(name)).collect();
    if let Some(apart) = &mut snapshot.targeted {
        apart.manifests.retain(|name, _| !stopped.contains(name));
        apart.rotating.retain(|name| !stopped.contains(name));
    }
    retain_windows(snapshot, |listed| {
        let mut needed = listed.rotation.iter().chain([&listed.reference]);
        !needed.any(|name| stopped.contains(name))
    });
    let orphans = orphans::orphans(snapshot, &removed);
    let is_claimed = snapshot.claims.iter().any(|claim| orphans.contains(&claim.reference));
    for orphan in orphans {
        // Targeted content may still name it or give it windows, and a claim may still need it.
        if snapshot.targeted.is_some() || is_claimed {
            set_apart(snapshot, &orphan);
        }
        snapshot.manifests.remove(&orphan);
    }
    snapshot.rotating.retain(|name| snapshot.manifests.contains_key(name));
    let mut claims = std::mem::take(&mut snapshot.claims);
    claims.retain(|claim| {
        let season = format!("{}/{}", Kind::Season, claim.season);
        snapshot.plain(&claim.reference).is_some() && snapshot.plain(&season).is_some()
    });
    snapshot.claims = claims;
}

/// Moves a manifest and its windows to `targeted`, where the simplest readers do not see it.
fn set_apart(snapshot: &mut Snapshot, name: &str) {
    let Some(manifest) = snapshot.manifests.remove(name) else { return };
    let apart = snapshot.targeted.get_or_insert_with(Targeted::default);
    apart.manifests.entry(name.into()).or_insert(manifest);
    apart.rotating.extend(snapshot.rotating.take(name));
    apart.windows.extend(snapshot.windows.extract_if(.., |listed| listed.reference == name));
}

/// Gives `manifests` the overrides that now hold for everyone.
fn apply_overrides_afresh(snapshot: &mut Snapshot) {
    let view = SnapshotAt::new(snapshot, snapshot.valid_from);
    let judged = snapshot.manifests.keys().filter_map(|name| {
        let verdict = view.for_every_reader(&name.parse().ok()?);
        let was_plain =
            snapshot.targeted.as_ref().is_none_or(|apart| !apart.manifests.contains_key(name));
        (verdict != ForEveryReader::Plain || !was_plain).then(|| (name.clone(), verdict))
    });
    for (name, verdict) in judged.collect::<Vec<_>>() {
        let plain_values = &mut snapshot.targeted.get_or_insert_with(Targeted::default).manifests;
        match verdict {
            ForEveryReader::Nothing => set_apart(snapshot, &name),
            ForEveryReader::Plain => snapshot.manifests.extend(plain_values.remove_entry(&name)),
            ForEveryReader::Overridden(values) => {
                if let Some(earlier) = snapshot.manifests.insert(name.clone(), values) {
                    plain_values.entry(name).or_insert(earlier);
                }
            }
        }
    }
}
