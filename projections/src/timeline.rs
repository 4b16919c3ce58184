//! The windows that staff see, over any span.

use std::collections::{HashMap, HashSet};

use events::ChangeId;
use manifests::kinds::Rotation;
use manifests::schedule::Plan;
use manifests::time::{Instant, Span};
use manifests::visibility::{CatalogueAt, Visibility};
use manifests::{Airing, Catalogue, Edit, Kind, Manifest, Ref, Viewpoint, Window, limits};

use crate::Environment;
use api::TimelineWindow;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("that span holds more than {} windows; ask for a shorter one", limits::WINDOWS_PER_REQUEST)]
pub struct TooManyWindows;

/// Which manifests' windows are wanted. Only those count towards the limit.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct WindowFilter {
    pub kind: Option<Kind>,
    /// Words in lower case, which must each be in the manifest's name or ref.
    pub words: String,
}

impl WindowFilter {
    fn matches(&self, manifest: &Manifest) -> bool {
        let text = || format!("{} {}", manifest.name, manifest.reference).to_lowercase();
        self.kind.is_none_or(|kind| kind == manifest.reference.kind)
            && self.words.split_whitespace().all(|word| text().contains(word))
    }

    /// Whether `source`, or a manifest that it rotates, matches as any of `catalogues` has it.
    fn concerns(&self, source: &Manifest, catalogues: &[&Catalogue]) -> bool {
        let members = source.spec_as::<Rotation>().into_iter();
        let members = members.flat_map(|rotation| rotation.slots.iter().flatten());
        self.matches(source)
            || members.chain([&source.reference]).any(|reference| {
                let mut versions = catalogues.iter().filter_map(|known| known.get(reference));
                versions.any(|manifest| self.matches(manifest))
            })
    }
}

/// Gathers windows from a release and from open changes, within one request's limit.
pub struct Timeline {
    span: Span,
    viewpoint: Viewpoint,
    filter: WindowFilter,
    /// The refs that have a stop of their own.
    stops: Vec<Ref>,
    /// The changes that would move or remove a published window.
    replaced: HashMap<WindowId, Vec<ChangeId>>,
    rows: Vec<Row>,
}

struct Row {
    listed: TimelineWindow,
    visibility: Visibility,
}

/// What a window is known by from one catalogue to the next.
#[derive(PartialEq, Eq, Hash)]
struct WindowId {
    reference: Ref,
    start: Instant,
}

impl WindowId {
    fn of(airing: &Airing) -> Self {
        Self { reference: airing.manifest.reference.clone(), start: airing.window.extent.start }
    }
}

impl Timeline {
    /// The published windows in `span`, less those that are meant only for other viewpoints.
    pub fn of(
        environment: &Environment,
        span: Span,
        viewpoint: Viewpoint,
    ) -> Result<Self, TooManyWindows> {
        Self::filtered(environment, span, viewpoint, WindowFilter::default())
    }

    /// Like `of`, but with only the windows that match `filter`, in changes too.
    pub fn filtered(
        environment: &Environment,
        span: Span,
        viewpoint: Viewpoint,
        filter: WindowFilter,
    ) -> Result<Self, TooManyWindows> {
        let catalogue = &environment.catalogue;
        let stops = environment.stops.keys().cloned().collect();
        let mut timeline =
            Self { span, viewpoint, filter, stops, replaced: HashMap::new(), rows: Vec::new() };
        let view = timeline.view_of(catalogue);
        for source in catalogue.manifests() {
            if timeline.filter.concerns(source, &[catalogue]) {
                timeline.add(None, &view, source, timeline.airings_from(catalogue, source)?);
            }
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
        let is_edited_in_place = |manifest: &Manifest| {
            let old = before.get(&manifest.reference).filter(|old| *old != manifest);
            old.is_some_and(|old| old.json()["schedule"] == manifest.json()["schedule"])
        };
        let mut published = HashMap::new();
        // A rotation that gains a member is retimed only as seen from after.
        let mut retimed = after.sources_retimed(before);
        let earlier = retimed.iter().filter_map(|source| before.get(&source.reference));
        let sources: HashMap<_, _> = earlier
            .chain(before.sources_retimed(&after))
            .map(|source| (&source.reference, source))
            .collect();
        // A manifest that is renamed into or out of the filter must be compared all the same.
        let is_wanted = |source: &&Manifest| self.filter.concerns(source, &[before, &after]);
        retimed.retain(is_wanted);
        for source in sources.into_values().filter(is_wanted) {
            let airings = self.airings_from(before, source)?;
            published
                .extend(airings.into_iter().map(|airing| (WindowId::of(&airing), airing.window)));
            if published.len() > limits::WINDOWS_PER_REQUEST {
                return Err(TooManyWindows);
            }
        }
        let view = self.view_of(&after);
        let mut kept = HashSet::new();
        for source in retimed {
            let mut airings = self.airings_from(&after, source)?;
            airings.retain(|airing| {
                let is_kept = published.get(&WindowId::of(airing)) == Some(&airing.window);
                kept.extend(is_kept.then(|| WindowId::of(airing)));
                is_edited_in_place(airing.manifest) || !is_kept
            });
            self.add(Some(change), &view, source, airings);
        }
        for gone in published.into_keys().filter(|id| !kept.contains(id)) {
            self.replaced.entry(gone).or_default().push(change);
        }
        Ok(())
    }

    /// All the windows, by start and then by ref.
    pub fn into_windows(self) -> Vec<TimelineWindow> {
        let mut windows: Vec<_> = self.rows.into_iter().map(|row| row.listed).collect();
        for listed in windows.iter_mut().filter(|listed| listed.change.is_none()) {
            let reference = listed.reference.clone();
            let id = WindowId { reference, start: listed.window.extent.start };
            listed.replaced_in = self.replaced.get(&id).cloned().unwrap_or_default();
        }
        windows.sort_by_cached_key(|listed| (listed.window.extent.start, listed.reference.clone()));
        windows
    }

    /// The windows that webhooks and calendar feeds may tell of at `now`: those that are neither
    /// stopped nor under embargo.
    pub fn into_aired(mut self, now: Instant) -> Vec<TimelineWindow> {
        self.rows.retain(|row| row.visibility.is_shown(now));
        self.into_windows()
    }

    /// Staff see embargoed windows too, so the instant of the view does not matter.
    fn view_of<'a>(&self, catalogue: &'a Catalogue) -> CatalogueAt<'a> {
        CatalogueAt::new(catalogue, self.span.from)
            .with_stops(&self.stops)
            .seen_from(self.viewpoint.clone())
    }

    fn airings_from<'a>(
        &self,
        catalogue: &'a Catalogue,
        source: &'a Manifest,
    ) -> Result<Vec<Airing<'a>>, TooManyWindows> {
        let room = limits::WINDOWS_PER_REQUEST.saturating_sub(self.rows.len());
        if catalogue.count_airings_from(source, self.span, room + 1) > room {
            return Err(TooManyWindows);
        }
        Ok(catalogue.airings_from(source, self.span))
    }

    fn add(
        &mut self,
        change: Option<ChangeId>,
        view: &CatalogueAt,
        source: &Manifest,
        airings: Vec<Airing>,
    ) {
        let Some(zone) = view.catalogue().zone_of(source) else { return };
        for Airing { manifest, rotation, window } in airings {
            let visibility = view.visibility_in(manifest, rotation);
            if !visibility.reach.is_anyone() || !self.filter.matches(manifest) {
                continue;
            }
            let listed = TimelineWindow {
                reference: manifest.reference.clone(),
                name: manifest.name.clone(),
                change,
                rotation: rotation.map(|rotation| rotation.reference.clone()),
                stopped: visibility.is_stopped,
                zone: zone.clone(),
                reveal_at: visibility.reveal_at,
                replaced_in: Vec::new(),
                window,
            };
            self.rows.push(Row { listed, visibility });
        }
    }
}

/// The windows of `plan` in `span`, within one request's limit.
pub fn windows_within_limit(plan: &Plan, span: Span) -> Result<Vec<Window>, TooManyWindows> {
    let most = limits::WINDOWS_PER_REQUEST;
    if plan.count(span, most + 1) > most { Err(TooManyWindows) } else { Ok(plan.windows(span)) }
}
