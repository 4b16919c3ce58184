//! Picks one audience's manifests and windows from a stock.

use std::collections::{BTreeSet, HashMap};

use manifests::payouts::Claim;
use manifests::snapshot::Targeted;
use manifests::time::Span;
use manifests::visibility::CatalogueAt;

use super::compiled::{Picked, PickedManifests, PickedWindow};
use super::stock::{Scheduled, Stock};

/// What any reader may be given, however old.
pub(super) struct ForEveryReader<'a> {
    stock: &'a Stock,
    view: &'a CatalogueAt<'a>,
    /// By place, whether an entry is among it.
    shows: Vec<bool>,
    overridden: PickedManifests,
}

impl<'a> ForEveryReader<'a> {
    pub fn new(stock: &'a Stock, view: &'a CatalogueAt<'a>) -> Self {
        let places = 0..stock.entries.len();
        let mut shows: Vec<_> =
            places.map(|place| view.is_for_every_reader(stock.manifest(place))).collect();
        let mut overridden = HashMap::new();
        for (place, shows) in shows.iter_mut().enumerate().filter(|(_, shows)| **shows) {
            if let Some(version) = stock.overridden(place, view) {
                *shows = version.is_some();
                overridden.extend(version.map(|version| (place, version)));
            }
        }
        Self { stock, view, shows, overridden: PickedManifests { places: Vec::new(), overridden } }
    }

    /// Its windows, each with its place in the stock.
    pub fn windows(&self) -> impl Iterator<Item = (&'a Scheduled, u32)> {
        self.stock.windows.iter().zip(0..).filter(|(window, _)| window.is_among(&self.shows))
    }

    /// The snapshot's `manifests` and `windows`, for one that lists the windows of `span`.
    pub fn pick(&self, span: Span) -> Picked {
        let windows: Vec<_> =
            self.windows().filter(|(window, _)| window.times().overlaps(span)).collect();
        let links = |place| &self.overridden.version(place, self.stock).links[..];
        let is_held = held(self.stock, &self.shows, &windows, &[], links);
        Picked {
            manifests: PickedManifests {
                places: places_where(&is_held),
                ..self.overridden.clone()
            },
            windows: self.listed(&windows),
        }
    }

    /// What the snapshot's `targeted` needs beside `for_all`, if anything. The [`Targeted`] has
    /// neither manifests nor windows.
    ///
    /// A pass that is held only for its claim period goes here too. It has no schedule and no window,
    /// so the simplest readers would take it to be always available.
    pub fn pick_the_rest(&self, span: Span, for_all: &Picked) -> Option<(Targeted, Picked)> {
        let Self { stock, view, .. } = *self;
        let claims = view.claims().filter(|(_, claim)| claim.is_open_in(stock.outlook));
        let claimed: Vec<_> =
            claims.filter_map(|(manifest, _)| stock.place_of(&manifest.reference)).collect();
        if !view.has_targeted_content() && claimed.iter().all(|place| for_all.holds(*place)) {
            return None;
        }
        let places = 0..stock.entries.len();
        let could_show: Vec<_> =
            places.clone().map(|place| view.could_show(stock.manifest(place))).collect();
        let windows = stock.windows.iter().zip(0..);
        let mut windows: Vec<_> = windows
            .filter(|(window, _)| window.is_among(&could_show) && window.times().overlaps(span))
            .collect();
        let mut is_held = held(stock, &could_show, &windows, &claimed, |place| {
            &stock.entries[place].plain.links[..]
        });

        let held_entries = places.filter(|place| is_held[*place]);
        let named = held_entries
            .flat_map(|place| stock.entries[place].plain.links.iter().copied().chain([place]));
        let limits = view.limits_of(named.map(|place| &stock.manifest(place).reference));

        windows.retain(|(window, _)| !window.is_among(&self.shows));
        for place in for_all.manifests.places.iter().map(|place| *place as usize) {
            is_held[place] = for_all.manifests.overridden.contains_key(&place);
        }
        let manifests =
            PickedManifests { places: places_where(&is_held), ..PickedManifests::default() };
        let targeted =
            Targeted { limits, rotating: rotating(stock, &manifests), ..Targeted::default() };
        let is_empty =
            targeted.limits.is_empty() && manifests.places.is_empty() && windows.is_empty();
        (!is_empty).then(|| (targeted, Picked { manifests, windows: self.listed(&windows) }))
    }

    /// The snapshot's `claims`. Those that are over stay, so that a rule knows to pay no more.
    pub fn claims(&self, for_all: &Picked, for_some: Option<&Picked>) -> Vec<Claim> {
        let is_held =
            |place: usize| for_all.holds(place) || for_some.is_some_and(|rest| rest.holds(place));
        let claims = self.view.claims();
        claims
            .filter(|(manifest, _)| self.stock.place_of(&manifest.reference).is_some_and(is_held))
            .map(|(_, claim)| claim.clone())
            .collect()
    }

    fn listed(&self, windows: &[(&Scheduled, u32)]) -> Vec<PickedWindow> {
        let pick = |&(window, place)| PickedWindow {
            place,
            is_conditional: self.view.is_conditional(&self.stock.airing(window)),
        };
        windows.iter().map(pick).collect()
    }
}

impl Picked {
    fn holds(&self, place: usize) -> bool {
        self.manifests.places.binary_search(&(place as u32)).is_ok()
    }
}

impl Scheduled {
    fn is_among(&self, shows: &[bool]) -> bool {
        shows[self.entry] && self.rotation.is_none_or(|rotation| shows[rotation])
    }
}

/// The refs of the rotations' members among `manifests`.
pub(super) fn rotating(stock: &Stock, manifests: &PickedManifests) -> BTreeSet<String> {
    let entries = manifests.places.iter().map(|place| &stock.entries[*place as usize]);
    entries
        .filter(|entry| entry.is_rotating)
        .map(|entry| entry.plain.manifest.reference.to_string())
        .collect()
}

/// By place, whether a snapshot holds an entry. It holds what is always held, what has one of the
/// `windows`, what is `claimed`, and all that those refer to, as far as each shows.
fn held<'a>(
    stock: &Stock,
    shows: &[bool],
    windows: &[(&Scheduled, u32)],
    claimed: &[usize],
    links: impl Fn(usize) -> &'a [usize],
) -> Vec<bool> {
    let always = (0..shows.len()).filter(|&place| stock.entries[place].is_always_held);
    let mut wanted: Vec<_> = always.chain(windows.iter().map(|(window, _)| window.entry)).collect();
    wanted.extend(claimed);
    let mut is_held = vec![false; shows.len()];
    while let Some(place) = wanted.pop() {
        if shows[place] && !std::mem::replace(&mut is_held[place], true) {
            wanted.extend(links(place));
        }
    }
    is_held
}

fn places_where(flags: &[bool]) -> Vec<u32> {
    (0..).zip(flags).filter_map(|(place, flag)| flag.then_some(place)).collect()
}
