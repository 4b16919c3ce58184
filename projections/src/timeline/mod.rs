//! The windows that staff see, over any span.

mod overridden;

use std::collections::{HashMap, HashSet};

use events::ChangeId;
use manifests::kinds::{Gift, Rotation};
use manifests::schedule::Plan;
use manifests::time::{Instant, Span};
use manifests::visibility::{CatalogueAt, Reach, Visibility};
use manifests::{Airing, Catalogue, Edit, Kind, Manifest, Ref, Viewpoint, Window, limits};

use overridden::Runs;

use crate::Environment;
use crate::audiences::{self, Audiences};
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
pub struct Timeline<'e> {
    environment: &'e Environment,
    span: Span,
    viewpoint: Viewpoint,
    filter: WindowFilter,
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

impl<'e> Timeline<'e> {
    /// The published windows in `span`, less those that are meant only for other viewpoints.
    pub fn of(
        environment: &'e Environment,
        span: Span,
        viewpoint: Viewpoint,
    ) -> Result<Self, TooManyWindows> {
        Self::filtered(environment, span, viewpoint, WindowFilter::default())
    }

    /// Like `of`, but with only the windows that match `filter`, in changes too.
    pub fn filtered(
        environment: &'e Environment,
        span: Span,
        viewpoint: Viewpoint,
        filter: WindowFilter,
    ) -> Result<Self, TooManyWindows> {
        let catalogue = &environment.catalogue;
        let mut timeline = Self {
            environment,
            span,
            viewpoint,
            filter,
            replaced: HashMap::new(),
            rows: Vec::new(),
        };
        let view = timeline.view_of(catalogue, span.from);
        let mut runs = Runs::new(&view, span);
        for source in catalogue.manifests() {
            if timeline.filter.concerns(source, &[catalogue]) {
                timeline.add(
                    None,
                    &view,
                    &mut runs,
                    source,
                    timeline.airings_from(&view, source)?,
                )?;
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
        let view_before = self.view_of(before, self.span.from);
        for source in sources.into_values().filter(is_wanted) {
            let airings = self.airings_from(&view_before, source)?;
            published
                .extend(airings.into_iter().map(|airing| (WindowId::of(&airing), airing.window)));
            if published.len() > limits::WINDOWS_PER_REQUEST {
                return Err(TooManyWindows);
            }
        }
        let view = self.view_of(&after, self.span.from);
        let mut runs = Runs::new(&view, self.span);
        let mut kept = HashSet::new();
        for source in retimed {
            let mut airings = self.airings_from(&view, source)?;
            airings.retain(|airing| {
                let is_kept = published.get(&WindowId::of(airing)) == Some(&airing.window);
                kept.extend(is_kept.then(|| WindowId::of(airing)));
                is_edited_in_place(airing.manifest) || !is_kept
            });
            self.add(Some(change), &view, &mut runs, source, airings)?;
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

    /// The windows that webhooks may tell of at `now`: those that are neither stopped, nor under
    /// embargo, nor of a gift that needs a code. They lack the names of segments and overrides, which may be.
    pub fn into_aired(mut self, now: Instant) -> Vec<TimelineWindow> {
        let catalogue = &self.environment.catalogue;
        self.rows.retain(|row| {
            let manifest = catalogue.get(&row.listed.reference);
            row.visibility.is_shown(now)
                && !manifest.is_some_and(|manifest| Gift::needs_a_code(manifest.json()))
        });
        for Row { listed, .. } in &mut self.rows {
            listed.audience = None;
            listed.overridden_by.clear();
        }
        self.into_windows()
    }

    /// Those of [`Self::into_aired`] that anyone may know of, under the names that everyone gets at `now`.
    pub fn into_public(self, now: Instant) -> Vec<TimelineWindow> {
        let catalogue = &self.environment.catalogue;
        let view = self.view_of(catalogue, now);
        let mut names = HashMap::new();
        let public = self.into_aired(now).into_iter().filter_map(|listed| {
            let manifest = catalogue.get(&listed.reference).filter(|_| !listed.targeted)?;
            let name = names.entry(&manifest.reference).or_insert_with(|| {
                let effective =
                    view.is_for_every_reader(manifest).then(|| view.effective(manifest))??;
                Some(effective.name.clone())
            });
            Some(TimelineWindow { name: name.clone()?, ..listed })
        });
        public.collect()
    }

    fn view_of<'a>(&self, catalogue: &'a Catalogue, at: Instant) -> CatalogueAt<'a> {
        self.environment.view_of(catalogue, at).seen_from(self.viewpoint.clone())
    }

    fn airings_from<'a>(
        &self,
        view: &CatalogueAt<'a>,
        source: &'a Manifest,
    ) -> Result<Vec<Airing<'a>>, TooManyWindows> {
        let room = limits::WINDOWS_PER_REQUEST.saturating_sub(self.rows.len());
        if view.catalogue().count_airings_from(source, self.span, room + 1) > room {
            return Err(TooManyWindows);
        }
        Ok(view.all_airings_from(source, self.span))
    }

    /// An override can alter what a manifest needs, or its mode's gate. Such a window is judged at its
    /// start, so that a weekend's override does not colour every window in the span.
    fn visibility(&self, view: &CatalogueAt, airing: &Airing) -> Visibility {
        let Airing { manifest, rotation, window } = airing;
        let catalogue = view.catalogue();
        let mut deciding = catalogue.mode_of(manifest).into_iter().chain([*manifest]);
        let is_overridden =
            deciding.any(|own| catalogue.alterations_of(&own.reference).next().is_some());
        match is_overridden && view.at() < window.extent.start {
            true => self.view_of(catalogue, window.extent.start).visibility_in(manifest, *rotation),
            false => view.visibility_in(manifest, *rotation),
        }
    }

    fn add(
        &mut self,
        change: Option<ChangeId>,
        view: &CatalogueAt,
        runs: &mut Runs,
        source: &Manifest,
        airings: Vec<Airing>,
    ) -> Result<(), TooManyWindows> {
        let catalogue = view.catalogue();
        // A switch has no zone, and its run is reckoned in UTC.
        let is_switch = source.is_a_switch();
        let zone =
            catalogue.zone_of(source).cloned().or_else(|| is_switch.then(|| "UTC".parse().ok())?);
        let Some(zone) = zone else { return Ok(()) };
        let wording = Audiences { catalogue, names: catalogue, from: self.span.from };
        let mut audiences = HashMap::new();
        for airing in airings {
            let visibility = self.visibility(view, &airing);
            let Airing { manifest, rotation, window } = airing;
            if !visibility.reach.is_anyone() || !self.filter.matches(manifest) {
                continue;
            }
            let audience = audiences.entry(&manifest.reference).or_insert_with(|| {
                let limits = wording.limits(manifest, source);
                limits.map_or_else(|| Some("nobody".into()), |limits| audiences::in_words(&limits))
            });
            let listed = TimelineWindow {
                reference: manifest.reference.clone(),
                name: manifest.name.clone(),
                change,
                rotation: rotation.map(|rotation| rotation.reference.clone()),
                stopped: visibility.is_stopped,
                zone: zone.clone(),
                reveal_at: visibility.reveal_at,
                replaced_in: Vec::new(),
                audience: audience.clone(),
                conditional: visibility.reach != Reach::Everyone,
                targeted: visibility.is_targeted,
                overridden_by: runs.during(&manifest.reference, &window.extent)?,
                window,
            };
            self.rows.push(Row { listed, visibility });
        }
        Ok(())
    }
}

/// The windows of `plan` in `span`, within one request's limit. A switch has none to plan.
pub fn windows_within_limit(plan: &Plan, span: Span) -> Result<Vec<Window>, TooManyWindows> {
    if plan.schedule.is_on_demand() {
        return Ok(Vec::new());
    }
    let most = limits::WINDOWS_PER_REQUEST;
    if plan.count(span, most + 1) > most { Err(TooManyWindows) } else { Ok(plan.windows(span)) }
}
