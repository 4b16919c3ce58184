//! What a change takes away from players who are in the middle of it.

use std::collections::{BTreeMap, HashMap};

use super::{Step, when};
use crate::time::{Instant, Span};
use crate::{Airing, Catalogue, Extent, Finding, Kind, Manifest, Ref};

const CODE: &str = "live-window-cut";

pub(super) fn window_cut(step: &Step) -> Vec<Finding> {
    let now = Span::at(step.now);
    let mut sources = step.before.sources_retimed(step.after);
    // A mode that is on the air gets a finding of its own, which stands for what is played in it.
    for played in step.before.played_in_modes_altered_by(step.after) {
        if step.before.mode_of(played).is_some_and(|mode| !step.before.is_on_air(mode, step.now)) {
            sources.extend(step.before.rotations(played).iter().chain([played]));
        }
    }
    sources.sort_by_key(|source| &source.reference);
    sources.dedup_by_key(|source| &source.reference);
    let running = sources.iter().flat_map(|source| step.before.airings_from(source, now));
    let mut kept = Kept { catalogue: step.after, starts: HashMap::new() };
    let mut cuts = BTreeMap::new();
    for Airing { manifest, window, .. } in
        running.filter(|airing| airing.window.extent.contains(step.now))
    {
        let cut = match step.after.get(&manifest.reference) {
            None => Some(("", "removes it".into())),
            Some(after) => {
                narrowed(step, manifest, after).or_else(|| kept.cut(after, &window.extent))
            }
        };
        cuts.extend(cut.map(|cut| (&manifest.reference, cut)));
    }
    let findings = cuts.into_iter().map(|(reference, (path, what))| {
        let message = format!("players are in this window now, and the change {what}; wait for its end, or accept this with a reason");
        Finding::risk(CODE, path, message).about(reference)
    });
    findings.collect()
}

/// Finds modes and DLC that the change takes away. With no schedule they have no window to cut, but
/// players can be using them all the same.
pub(super) fn withdrawn(step: &Step) -> Vec<Finding> {
    let playable =
        [Kind::Dlc, Kind::Mode].into_iter().flat_map(|kind| step.scope(step.before).all(kind));
    let available = playable.filter(|manifest| {
        manifest.is_revealed(step.now) && step.before.is_always_available(manifest)
    });
    let findings = available.filter_map(|manifest| {
        let (path, what) = match step.after.get(&manifest.reference) {
            None => ("", "removes it".into()),
            Some(after) if !step.after.is_on_air(after, step.now) => {
                ("/schedule", "takes it off the air".into())
            }
            Some(after) => narrowed(step, manifest, after)?,
        };
        let message = format!(
            "players can use this now, and the change {what}; keep it, or accept this with a reason"
        );
        Some(Finding::risk(CODE, path, message).about(&manifest.reference))
    });
    findings.collect()
}

/// The path of the field that takes something away, and what it does, in words.
type Cut = (&'static str, String);

fn narrowed(step: &Step, before: &Manifest, after: &Manifest) -> Option<Cut> {
    if !after.is_revealed(step.now) {
        return Some(("/revealAt", "hides it again".into()));
    }
    let had = step.before.audience_through(before, before)?;
    if step.after.audience_through(after, after).is_some_and(|has| has.holds(&had)) {
        return None;
    }
    // If its own audience is as wide as it was, the cause is its mode or that mode's gate.
    let path = if after.audience.holds(&before.audience) { "/spec" } else { "/audience" };
    Some((path, "takes it from some of them".into()))
}

/// Looks up whether running windows survive a change. It caches each source's windows, so that a
/// rotation is expanded once, however many members it has on the air.
struct Kept<'a> {
    catalogue: &'a Catalogue,
    starts: HashMap<(&'a Ref, Instant), HashMap<&'a Ref, Extent>>,
}

impl<'a> Kept<'a> {
    fn cut(&mut self, manifest: &'a Manifest, running: &Extent) -> Option<Cut> {
        let catalogue = self.catalogue;
        let start = running.start;
        if catalogue.is_always_available(manifest) {
            return None;
        }
        let mut sources = catalogue.rotations(manifest).iter().chain([manifest]);
        let kept = sources.find_map(|source| {
            let starting = self.starts.entry((&source.reference, start)).or_insert_with(|| {
                let airings = catalogue.airings_from(source, Span::at(start)).into_iter();
                let starting = airings.filter(|airing| airing.window.extent.start == start);
                starting.map(|airing| (&airing.manifest.reference, airing.window.extent)).collect()
            });
            starting.get(&manifest.reference).copied()
        });
        let Some(kept) = kept else { return Some(("/schedule", "moves or drops it".into())) };
        let end = kept.end.filter(|end| running.end.is_none_or(|old| *end < old))?;
        Some(("/schedule", format!("ends it sooner, on {}", when(end))))
    }
}
