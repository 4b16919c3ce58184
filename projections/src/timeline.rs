//! The windows that staff see, over any span.

use std::collections::{HashMap, HashSet};

use events::ChangeId;
use manifests::schedule::Plan;
use manifests::time::{Instant, Span};
use manifests::{Airing, Catalogue, Edit, Manifest, Reach, Ref, Viewpoint, Window, limits};

use crate::Environment;
use api::TimelineWindow;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("that span holds more than {} windows; ask for a shorter one", limits::WINDOWS_PER_REQUEST)]
pub struct TooManyWindows;

/// Gathers windows from a release and from open changes, within one request's limit.
pub struct Timeline {
    span: Span,
    viewpoint: Viewpoint,
    stopped: HashSet<Ref>,
    /// The changes that would move or remove a published window, by its ref and its start.
    replaced: HashMap<(Ref, Instant), Vec<ChangeId>>,
    windows: Vec<TimelineWindow>,
}

impl Timeline {
    /// Leaves out what is meant for others.
    pub fn of(
        environment: &Environment,
        span: Span,
        viewpoint: Viewpoint,
    ) -> Result<Self, TooManyWindows> {
        let catalogue = &environment.catalogue;
        let stopped =
            catalogue.taken_down_by(environment.stops.keys()).into_iter().cloned().collect();
        let mut timeline =
            Self { span, viewpoint, stopped, replaced: HashMap::new(), windows: Vec::new() };
        for source in catalogue.manifests() {
            timeline.add(None, catalogue, source, timeline.airings_from(catalogue, source)?);
        }
        Ok(timeline)
    }

    /// Adds the windows of what `edit` writes, and of what moves with it.
    pub fn add_change(
        &mut self,
        change: ChangeId,
        before: &Catalogue,
        edit: &Edit,
    ) -> Result<(), TooManyWindows> {
        let after = before.edited(edit);
        // An edit that leaves the schedule alone would not show, unless its windows all did.
        let is_edited_in_place = |it: &Manifest| {
            let old = before.get(&it.reference).filter(|old| *old != it);
            old.is_some_and(|old| old.json()["schedule"] == it.json()["schedule"])
        };
        let mut published = HashMap::new();
        // A rotation that gains a member is retimed only as seen from after.
        let retimed = after.sources_retimed(before);
        let earlier = retimed.iter().filter_map(|it| before.get(&it.reference));
        let sources: HashMap<_, _> =
            earlier.chain(before.sources_retimed(&after)).map(|it| (&it.reference, it)).collect();
        for source in sources.into_values() {
            let airings = self.airings_from(before, source)?;
            published.extend(airings.into_iter().map(|it| (place(&it), it.window)));
        }
        let mut kept = HashSet::new();
        for source in retimed {
            let mut airings = self.airings_from(&after, source)?;
            airings.retain(|it| {
                let is_kept = published.get(&place(it)) == Some(&it.window);
                kept.extend(is_kept.then(|| place(it)));
                is_edited_in_place(it.manifest) || !is_kept
            });
            self.add(Some(change), &after, source, airings);
        }
        for gone in published.into_keys().filter(|it| !kept.contains(it)) {
            self.replaced.entry(gone).or_default().push(change);
        }
        Ok(())
    }

    /// By start, and then by ref.
    pub fn into_windows(mut self) -> Vec<TimelineWindow> {
        for listed in self.windows.iter_mut().filter(|it| it.change.is_none()) {
            let place = (listed.reference.clone(), listed.window.extent.start);
            listed.replaced_in = self.replaced.get(&place).cloned().unwrap_or_default();
        }
        self.windows.sort_by_cached_key(|it| (it.window.extent.start, it.reference.clone()));
        self.windows
    }

    /// Those that may be told to others at `now`: not stopped, and not under embargo.
    pub fn into_aired(self, now: Instant) -> Vec<TimelineWindow> {
        let mut windows = self.into_windows();
        windows.retain(|it| !it.stopped && it.reveal_at.is_none_or(|at| at <= now));
        windows
    }

    fn airings_from<'a>(
        &self,
        catalogue: &'a Catalogue,
        source: &'a Manifest,
    ) -> Result<Vec<Airing<'a>>, TooManyWindows> {
        let room = limits::WINDOWS_PER_REQUEST.saturating_sub(self.windows.len());
        if catalogue.count_airings_from(source, self.span, room + 1) > room {
            return Err(TooManyWindows);
        }
        Ok(catalogue.airings_from(source, self.span))
    }

    fn add(
        &mut self,
        change: Option<ChangeId>,
        catalogue: &Catalogue,
        source: &Manifest,
        airings: Vec<Airing>,
    ) {
        let Some(zone) = catalogue.zone_of(source) else { return };
        for Airing { manifest, rotation, window } in airings {
            let both = || rotation.into_iter().chain([manifest]);
            if both().any(|it| catalogue.reach(it, &self.viewpoint) == Reach::Nobody) {
                continue;
            }
            self.windows.push(TimelineWindow {
                reference: manifest.reference.clone(),
                name: manifest.name.clone(),
                change,
                rotation: rotation.map(|rotation| rotation.reference.clone()),
                stopped: both().any(|it| self.stopped.contains(&it.reference)),
                zone: zone.clone(),
                reveal_at: both().filter_map(|it| it.reveal_at).max(),
                replaced_in: Vec::new(),
                window,
            });
        }
    }
}

fn place(airing: &Airing) -> (Ref, Instant) {
    (airing.manifest.reference.clone(), airing.window.extent.start)
}

/// The windows of `plan` in `span`, within one request's limit.
pub fn windows_within_limit(plan: &Plan, span: Span) -> Result<Vec<Window>, TooManyWindows> {
    let most = limits::WINDOWS_PER_REQUEST;
    if plan.count(span, most + 1) > most { Err(TooManyWindows) } else { Ok(plan.windows(span)) }
}
