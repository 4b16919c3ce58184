//! What every audience's snapshot is picked from: one release, expanded for one UTC day.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use imbl::OrdMap;
use manifests::snapshot::{self, ListedWindow};
use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Airing, Catalogue, Kind, Link, Manifest, Ref, Window, json};

use super::translations::Translations;
use crate::Environment;
use crate::state::Run;

/// A stock knows of no stop and no audience, so it serves until the next release, the next
/// start or end of a switch, or midnight.
pub struct Stock {
    catalogue: Catalogue,
    epoch: u32,
    release: u32,
    switches: OrdMap<Ref, Run>,
    pub(super) outlook: Span,
    /// In the order of their refs.
    pub(super) entries: Vec<Entry>,
    /// In a snapshot's order: by start, and then by ref.
    pub(super) windows: Vec<Scheduled>,
    /// Overridden manifests, made as audiences need them.
    overridden: Mutex<HashMap<Overriding, Option<Arc<Version>>>>,
}

/// The place of an entry, and the alterations that apply to it.
type Overriding = (usize, Vec<usize>);

/// A manifest with its plain values, or with some overrides.
pub(super) struct Version {
    pub manifest: Manifest,
    /// The places of the entries that it refers to.
    pub links: Vec<usize>,
    pub translations: OnceLock<Option<Box<Translations>>>,
}

pub(super) struct Entry {
    pub plain: Version,
    /// Whether a snapshot holds it though it lists no window of it. A switch that is off is held, so
    /// that a start can reach game servers ahead of the next snapshot.
    pub is_always_held: bool,
    pub is_rotating: bool,
    /// The windows of the manifest's own schedule, for the next release's stock to take over.
    own_windows: Vec<Arc<Listing>>,
}

/// One window, with the places of the entries that it concerns.
pub(super) struct Scheduled {
    pub entry: usize,
    pub rotation: Option<usize>,
    pub listing: Arc<Listing>,
}

/// A window as snapshots list it. Only its `conditional` differs between audiences.
pub(super) struct Listing {
    unconditional: ListedWindow,
    /// The JSON without `conditional`, and with it.
    texts: [OnceLock<Box<str>>; 2],
}

impl Stock {
    /// Windows that have not moved since the `earlier` stock are taken from it, and not expanded again.
    pub fn new(environment: &Environment, at: Instant, earlier: Option<&Self>) -> Self {
        let catalogue = &environment.catalogue;
        let outlook = snapshot::outlook(at);
        let earlier = earlier.filter(|earlier| earlier.outlook.from == outlook.from);
        let places: HashMap<_, _> = catalogue.refs().zip(0..).collect();
        let mut entries = Vec::with_capacity(places.len());
        let mut windows = Vec::new();
        let view = environment.view(at);
        for (place, manifest) in catalogue.manifests().enumerate() {
            let is_always_available = catalogue.is_always_available(manifest);
            let is_a_switch = manifest.is_a_switch();
            let mut own_windows = Vec::new();
            if manifest.kind() == Kind::Rotation {
                windows.extend(catalogue.airings_from(manifest, outlook).into_iter().map(
                    |airing| Scheduled {
                        entry: places[&airing.manifest.reference],
                        rotation: airing.rotation.map(|_| place),
                        listing: Listing::new(catalogue, airing, outlook),
                    },
                ));
            } else if !is_always_available {
                let unmoved = earlier
                    .filter(|_| !is_a_switch)
                    .and_then(|earlier| earlier.windows_unless_moved(manifest, catalogue));
                own_windows = unmoved.unwrap_or_else(|| {
                    let airings = view.all_airings_from(manifest, outlook).into_iter();
                    airings.map(|airing| Listing::new(catalogue, airing, outlook)).collect()
                });
                let own = own_windows.iter().cloned();
                windows.extend(own.map(|listing| Scheduled {
                    entry: place,
                    rotation: None,
                    listing,
                }));
            }
            let links = named_by(catalogue, manifest)
                .into_iter()
                .filter_map(|link| places.get(&link.target));
            entries.push(Entry {
                plain: Version::new(manifest.clone(), links.copied().collect()),
                is_always_held: is_always_available || is_a_switch,
                is_rotating: !is_always_available && !catalogue.rotations(manifest).is_empty(),
                own_windows,
            });
        }
        windows.sort_by_key(|window| (window.times().extent.start, window.entry));
        let Environment { epoch, release, .. } = *environment;
        Self {
            catalogue: catalogue.clone(),
            epoch,
            release,
            switches: environment.switches.clone(),
            outlook,
            entries,
            windows,
            overridden: Mutex::default(),
        }
    }

    /// Whether this stock, which was made for some release of `environment`, serves it at `at`.
    pub fn is_for(&self, environment: &Environment, at: Instant) -> bool {
        (self.epoch, self.release) == (environment.epoch, environment.release)
            && self.outlook.from == snapshot::outlook(at).from
            && self.switches == environment.switches
    }

    /// The entry at `place` with the overrides that hold in `view`, if there are any. The inner None
    /// is a result that cannot be read, which the checks refuse.
    pub(super) fn overridden(
        &self,
        place: usize,
        view: &CatalogueAt,
    ) -> Option<Option<Arc<Version>>> {
        let plain = self.manifest(place);
        let applied =
            Some(view.alterations_applied_to(plain)).filter(|applied| !applied.is_empty())?;
        let mut made = self.overridden.lock().unwrap_or_else(PoisonError::into_inner);
        let version = made.entry((place, applied)).or_insert_with(|| {
            let manifest = view.effective(plain)?;
            let links = self.catalogue.links_of_altered(&manifest);
            let links = links.iter().filter_map(|link| self.place_of(&link.target)).collect();
            Some(Version::new(manifest, links).into())
        });
        Some(version.clone())
    }

    pub(super) fn manifest(&self, place: usize) -> &Manifest {
        &self.entries[place].plain.manifest
    }

    pub(super) fn place_of(&self, reference: &Ref) -> Option<usize> {
        self.entries.binary_search_by_key(&reference, |entry| &entry.plain.manifest.reference).ok()
    }

    /// About how many bytes of memory this stock takes, besides the catalogue.
    pub(super) fn weight(&self) -> usize {
        const WINDOW: usize = size_of::<Scheduled>() + size_of::<Listing>() + 200;
        self.entries.len() * (size_of::<Entry>() + 32) + self.windows.len() * WINDOW
    }

    pub(super) fn airing(&self, window: &Scheduled) -> Airing<'_> {
        Airing {
            manifest: self.manifest(window.entry),
            rotation: window.rotation.map(|place| self.manifest(place)),
            window: window.times().clone(),
        }
    }

    fn windows_unless_moved(
        &self,
        manifest: &Manifest,
        later: &Catalogue,
    ) -> Option<Vec<Arc<Listing>>> {
        let entry = &self.entries[self.place_of(&manifest.reference)?];
        let is_unmoved =
            entry.plain.manifest == *manifest && later.places_alike(&self.catalogue, manifest);
        is_unmoved.then(|| entry.own_windows.clone())
    }
}

/// The references that bring other manifests into a snapshot with `manifest`. An override brings
/// what it makes its targets name, and not the targets themselves.
fn named_by<'a>(catalogue: &'a Catalogue, manifest: &'a Manifest) -> Vec<Cow<'a, Link>> {
    let is_a_target = |link: &&Link| {
        manifest.kind().is_of_targeting() && link.path.rsplit('/').nth(1) == Some("targets")
    };
    let own = catalogue.links(manifest).filter(|link| !is_a_target(link));
    let mut links: Vec<_> = own.map(Cow::Borrowed).collect();
    for sourced in manifest.alterations() {
        let configs =
            sourced.alteration.targets.iter().filter(|target| target.kind == Kind::Config);
        let configs = configs.filter_map(|config| catalogue.get(config));
        let results = configs.filter_map(|config| config.altered([&sourced.alteration]).ok());
        links
            .extend(results.flat_map(|result| catalogue.links_of_altered(&result)).map(Cow::Owned));
    }
    links
}

impl Version {
    fn new(manifest: Manifest, links: Vec<usize>) -> Self {
        Self { manifest, links, translations: OnceLock::new() }
    }
}

impl Scheduled {
    pub fn times(&self) -> &Window {
        &self.listing.unconditional.window
    }
}

impl Listing {
    fn new(catalogue: &Catalogue, airing: Airing, outlook: Span) -> Arc<Self> {
        let Airing { manifest, rotation, mut window } = airing;
        if manifest.kind() == Kind::Season {
            let plan = catalogue.plan(manifest);
            window.days = plan.map(|plan| plan.season_days(outlook)).unwrap_or_default();
        }
        let unconditional = ListedWindow {
            reference: manifest.reference.to_string(),
            seed: window.seed(&manifest.reference),
            conditional: false,
            rotation: rotation.map(|rotation| rotation.reference.to_string()),
            window,
        };
        Arc::new(Self { unconditional, texts: Default::default() })
    }

    pub fn listed(&self, conditional: bool) -> ListedWindow {
        ListedWindow { conditional, ..self.unconditional.clone() }
    }

    pub fn text(&self, conditional: bool) -> &str {
        self.texts[usize::from(conditional)]
            .get_or_init(|| json::canonical(&self.listed(conditional)).into())
    }
}
