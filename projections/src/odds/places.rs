//! Where players get other odds of one table than others do.

use std::collections::{BTreeMap, BTreeSet};

use manifests::loot::Plan;
use manifests::schedule::Zone;
use manifests::time::Span;
use manifests::visibility::{CatalogueAt, Reach};
use manifests::{Audience, Id, Kind, Manifest, Ref, Viewpoint};

/// A table whose audiences tell more places apart is given as one.
const MOST_PLACES: usize = 64;

/// Platforms, or regions, that no audience of a table tells apart.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Class {
    All,
    Named(Vec<Id>),
    /// Those that no audience names.
    Others,
}

/// Some platforms in some regions, where all players get the same odds as far as that decides them.
pub struct Place {
    pub platforms: Class,
    pub regions: Class,
    /// One platform and one region of these.
    pub viewpoint: Viewpoint,
}

/// Splits the players of `view` by the platforms and regions that bear on the odds of `table` now.
pub fn places(view: &CatalogueAt, table: &Manifest) -> Vec<Place> {
    let catalogue = view.catalogue();
    let mut limited = for_only_some(view, &table.reference);
    limited.extend(with_its_rotations(view, table));
    let settings = catalogue.settings().map(|(_, settings)| settings);
    let mut platforms =
        classes(&limited, |own| &own.platforms, settings.map_or(&[][..], |own| &own.platforms[..]));
    let mut regions =
        classes(&limited, |own| &own.regions, settings.map_or(&[][..], |own| &own.regions[..]));
    if platforms.len() * regions.len() > MOST_PLACES {
        platforms = vec![(Class::All, None)];
        regions = vec![(Class::All, None)];
    }
    let mut places = Vec::new();
    for (platforms, platform) in &platforms {
        places.extend(regions.iter().map(|(regions, region)| Place {
            platforms: platforms.clone(),
            regions: regions.clone(),
            viewpoint: Viewpoint {
                platform: platform.clone(),
                region: region.clone(),
                target: view.viewpoint().target,
            },
        }));
    }
    places
}

/// The classes of platforms or of regions, each with one of its own.
fn classes(
    limited: &[&Manifest],
    along: fn(&Audience) -> &Vec<Id>,
    declared: &[Id],
) -> Vec<(Class, Option<Id>)> {
    let lists: Vec<_> = limited.iter().map(|manifest| along(&manifest.audience)).collect();
    let named: BTreeSet<_> = lists.iter().copied().flatten().collect();
    if named.is_empty() {
        return vec![(Class::All, None)];
    }
    let mut alike: BTreeMap<Vec<bool>, Vec<Id>> = BTreeMap::new();
    for id in &named {
        let lacking = lists.iter().map(|list| !list.contains(id)).collect();
        alike.entry(lacking).or_default().push(Id::clone(id));
    }
    let other = match declared {
        // With none declared, a game may have any.
        [] => (0..)
            .filter_map(|n: u32| n.to_string().parse().ok())
            .find(|id: &Id| !named.contains(id)),
        _ => declared.iter().find(|id| !named.contains(id)).cloned(),
    };
    let of_named = alike.into_values().map(|ids| {
        let first = ids.first().cloned();
        (Class::Named(ids), first)
    });
    of_named.chain(other.map(|other| (Class::Others, Some(other)))).collect()
}

/// Those of the table's members and overriders, and of their rotations, that only some players of
/// `view` get. What is under embargo, stopped or off the air does not count, so none of that is given
/// away.
pub(super) fn for_only_some<'a>(view: &CatalogueAt<'a>, table: &Ref) -> Vec<&'a Manifest> {
    let catalogue = view.catalogue();
    let plan = Plan { catalogue, now: view.at() };
    let members = plan.within(table).into_iter().filter(|member| member != table);
    let sources = plan.overriders(table).into_iter().map(|under| under.source);
    let all = members.chain(sources).filter_map(|reference| catalogue.get(&reference));
    let is_for_some = |manifest: &&Manifest| {
        manifest.kind() == Kind::Experiment
            || catalogue.zone_of(manifest) == Some(&Zone::Local)
            || view.reach(manifest) != Reach::Everyone
    };
    all.flat_map(|manifest| with_its_rotations(view, manifest)).filter(is_for_some).collect()
}

/// `manifest` and the rotations that have it on the air now. Empty if nobody can have it now.
fn with_its_rotations<'a>(view: &CatalogueAt<'a>, manifest: &Manifest) -> Vec<&'a Manifest> {
    let catalogue = view.catalogue();
    let Some(manifest) = catalogue.get(&manifest.reference).filter(|own| view.shows(own)) else {
        return Vec::new();
    };
    if !manifest.is_a_switch() && catalogue.is_always_available(manifest) {
        return vec![manifest];
    }
    let sources = catalogue.rotations(manifest).iter().chain([manifest]);
    let airings = sources.flat_map(|source| view.airings_from(source, Span::at(view.at())));
    let running = airings.filter(|airing| {
        airing.manifest.reference == manifest.reference && airing.window.extent.contains(view.at())
    });
    running.flat_map(|airing| airing.rotation.into_iter().chain([manifest])).collect()
}
