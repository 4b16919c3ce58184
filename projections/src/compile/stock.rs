//! What every audience's snapshot is picked from: one release, expanded for one UTC day.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use manifests::snapshot::{self, ListedWindow};
use manifests::time::{Instant, Span};
use manifests::{Airing, Catalogue, Kind, Manifest, Window, json};

use super::translations::Translations;
use crate::Environment;

/// A stock knows of no stop and no audience, so it serves until the next release or midnight.
pub struct Stock {
    catalogue: Catalogue,
    epoch: u32,
    release: u32,
    pub(super) outlook: Span,
    /// In the order of their refs.
    pub(super) entries: Vec<Entry>,
    /// In a snapshot's order: by start, and then by ref.
    pub(super) windows: Vec<Scheduled>,
}

pub(super) struct Entry {
    pub manifest: Manifest,
    pub is_always_available: bool,
    pub is_rotating: bool,
    /// The places of the entries that the manifest refers to.
    pub links: Vec<usize>,
    pub translations: OnceLock<Option<Box<Translations>>>,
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
        for (place, manifest) in catalogue.manifests().enumerate() {
            let is_always_available = catalogue.is_always_available(manifest);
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
                let unmoved =
                    earlier.and_then(|earlier| earlier.windows_unless_moved(manifest, catalogue));
                own_windows = unmoved.unwrap_or_else(|| {
                    let airings = catalogue.airings_from(manifest, outlook).into_iter();
                    airings.map(|airing| Listing::new(catalogue, airing, outlook)).collect()
                });
                let own = own_windows.iter().cloned();
                windows.extend(own.map(|listing| Scheduled {
                    entry: place,
                    rotation: None,
                    listing,
                }));
            }
            let links = catalogue.links(manifest).filter_map(|link| places.get(&link.target));
            entries.push(Entry {
                manifest: manifest.clone(),
                is_always_available,
                is_rotating: !is_always_available && !catalogue.rotations(manifest).is_empty(),
                links: links.copied().collect(),
                translations: OnceLock::new(),
                own_windows,
            });
        }
        windows.sort_by_key(|window| (window.times().extent.start, window.entry));
        let Environment { epoch, release, .. } = *environment;
        Self { catalogue: catalogue.clone(), epoch, release, outlook, entries, windows }
    }

    /// Whether this stock, which was made for some release of `environment`, serves it at `at`.
    pub fn is_for(&self, environment: &Environment, at: Instant) -> bool {
        (self.epoch, self.release) == (environment.epoch, environment.release)
            && self.outlook.from == snapshot::outlook(at).from
    }

    /// About how many bytes of memory this stock takes, besides the catalogue.
    pub(super) fn weight(&self) -> usize {
        const WINDOW: usize = size_of::<Scheduled>() + size_of::<Listing>() + 200;
        self.entries.len() * (size_of::<Entry>() + 32) + self.windows.len() * WINDOW
    }

    pub(super) fn airing(&self, window: &Scheduled) -> Airing<'_> {
        Airing {
            manifest: &self.entries[window.entry].manifest,
            rotation: window.rotation.map(|place| &self.entries[place].manifest),
            window: window.times().clone(),
        }
    }

    fn windows_unless_moved(
        &self,
        manifest: &Manifest,
        later: &Catalogue,
    ) -> Option<Vec<Arc<Listing>>> {
        let place = self
            .entries
            .binary_search_by_key(&&manifest.reference, |entry| &entry.manifest.reference);
        let entry = &self.entries[place.ok()?];
        let is_unmoved =
            entry.manifest == *manifest && later.places_alike(&self.catalogue, manifest);
        is_unmoved.then(|| entry.own_windows.clone())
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
