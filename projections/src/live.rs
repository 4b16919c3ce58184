//! What game servers had on the air at one instant, as a list.

use manifests::snapshot::ListedWindow;
use manifests::time::Instant;
use manifests::visibility::{CatalogueAt, Reach};
use manifests::{Kind, Manifest, Viewpoint};

use crate::{Environment, compile};
use api::{LiveManifest, LiveRotation};

/// What is on the air, in the order of refs. The list is read from the snapshot, so it cannot
/// disagree with what was delivered.
pub fn live(environment: &Environment, at: Instant, viewpoint: &Viewpoint) -> Vec<LiveManifest> {
    let catalogue = &environment.catalogue;
    let snapshot = compile(environment, at, viewpoint);
    let view = CatalogueAt::new(catalogue, at).seen_from(viewpoint.clone());
    let find = |reference: &String| catalogue.get(&reference.parse().ok()?);
    let listed = |manifest: &Manifest, window: Option<&ListedWindow>| LiveManifest {
        reference: manifest.reference.clone(),
        name: manifest.name.clone(),
        window: window.map(|listed| listed.window.extent),
        phase: window.and_then(|listed| listed.window.phase_at(at)),
        conditional: window
            .map_or_else(|| view.reach(manifest) != Reach::Everyone, |listed| listed.conditional),
        rotation: window.and_then(|listed| find(listed.rotation.as_ref()?)).map(|rotation| {
            LiveRotation { reference: rotation.reference.clone(), name: rotation.name.clone() }
        }),
        written_in: environment.versions.get(&manifest.reference).copied().unwrap_or(0),
        release: environment.release,
        at,
    };
    // A season is live in its pre-season, its preview and its review too.
    let season =
        snapshot.live.season.as_ref().map(|season| format!("{}/{}", Kind::Season, season.id));
    let running = snapshot.windows.iter().filter(|listed| {
        listed.window.extent.contains(at) || season.as_ref() == Some(&listed.reference)
    });
    let running = running.filter_map(|window| Some(listed(find(&window.reference)?, Some(window))));
    let held = snapshot.manifests.keys().filter_map(find);
    let always = held.filter(|manifest| catalogue.is_always_available(manifest));
    let mut all: Vec<_> = running.chain(always.map(|manifest| listed(manifest, None))).collect();
    all.sort_by(|one, other| one.reference.cmp(&other.reference));
    all
}
