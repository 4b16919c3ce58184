//! What game servers had on the air at one instant, as a list.

use manifests::kinds::Offer;
use manifests::snapshot::Snapshot;
use manifests::time::{Instant, Span};
use manifests::visibility::{CatalogueAt, Reach};
use manifests::{Airing, Kind, Manifest, Viewpoint, Window};

use crate::{Environment, compile};
use api::{LiveManifest, LiveRotation};

/// A manifest that is on the air, in one window or with no need of any.
struct OnAir<'a> {
    manifest: &'a Manifest,
    rotation: Option<&'a Manifest>,
    window: Option<Window>,
    is_conditional: bool,
}

/// What is on the air, in the order of refs.
pub fn live(environment: &Environment, at: Instant, viewpoint: &Viewpoint) -> Vec<LiveManifest> {
    let view = environment.view(at).seen_from(viewpoint.clone());
    let mut all = for_every_reader(&compile(environment, at, viewpoint), &view);
    all.extend(only_in_targeted(&view));
    all.sort_by_key(|on_air| &on_air.manifest.reference);
    let listed = |OnAir { manifest, rotation, window, is_conditional }| LiveManifest {
        reference: manifest.reference.clone(),
        name: view.effective(manifest).as_ref().unwrap_or(manifest).name.clone(),
        window: window.as_ref().map(|window| window.extent),
        phase: window.and_then(|window| window.phase_at(at)),
        conditional: is_conditional,
        targeted: view.visibility_in(manifest, rotation).is_targeted,
        rotation: rotation.map(|rotation| LiveRotation {
            reference: rotation.reference.clone(),
            name: rotation.name.clone(),
        }),
        written_in: environment.versions.get(&manifest.reference).copied().unwrap_or(0),
        release: environment.release,
        at,
    };
    all.into_iter().map(listed).collect()
}

/// This part is read from the snapshot, so it cannot disagree with what was delivered.
fn for_every_reader<'a>(snapshot: &Snapshot, view: &CatalogueAt<'a>) -> Vec<OnAir<'a>> {
    let catalogue = view.catalogue();
    let find = |reference: &String| catalogue.get(&reference.parse().ok()?);
    // A season is live in its pre-season, its preview and its review too.
    let season =
        snapshot.live.season.as_ref().map(|season| format!("{}/{}", Kind::Season, season.id));
    let running = snapshot.windows.iter().filter(|listed| {
        listed.window.extent.contains(view.at()) || season.as_ref() == Some(&listed.reference)
    });
    let running = running.filter_map(|listed| {
        Some(OnAir {
            manifest: find(&listed.reference)?,
            rotation: listed.rotation.as_ref().and_then(find),
            window: Some(listed.window.clone()),
            is_conditional: listed.conditional,
        })
    });
    let held = snapshot.manifests.keys().filter_map(find);
    let always = held.filter(|manifest| catalogue.is_always_available(manifest));
    running.chain(always.map(|manifest| with_no_window(manifest, view))).collect()
}

/// What depends on a segment or a rollout, and the running overrides and experiments.
fn only_in_targeted<'a>(view: &CatalogueAt<'a>) -> Vec<OnAir<'a>> {
    let catalogue = view.catalogue();
    let is_apart =
        |manifest: &Manifest| view.shows(manifest) && !view.is_for_every_reader(manifest);
    let sources = catalogue.manifests().filter(|source| source.kind() != Kind::Segment);
    let mut all = Vec::new();
    for source in sources.filter(|source| source.kind() == Kind::Rotation || is_apart(source)) {
        if catalogue.is_always_available(source) {
            all.push(with_no_window(source, view));
        }
        for Airing { manifest, rotation, window } in view.airings_from(source, Span::at(view.at()))
        {
            let is_running = window.extent.contains(view.at()) || manifest.kind() == Kind::Season;
            if is_running && (is_apart(source) || is_apart(manifest)) {
                let is_conditional = window.extent.is_local()
                    || view.visibility_in(manifest, rotation).reach != Reach::Everyone;
                all.push(OnAir { manifest, rotation, window: Some(window), is_conditional });
            }
        }
    }
    all.retain(|on_air| sells_only_what_is_running(on_air.manifest, view));
    all
}

/// Whether each pass and DLC that `manifest` sells is in a window, or needs none.
fn sells_only_what_is_running(manifest: &Manifest, view: &CatalogueAt) -> bool {
    let catalogue = view.catalogue();
    let unlocks = manifest.spec_as::<Offer>().into_iter().flat_map(Offer::unlocks);
    unlocks.filter_map(|(_, unlock)| catalogue.get(&unlock)).all(|sold| {
        let airings = || view.all_airings_from(sold, Span::at(view.at()));
        let is_running = match sold.is_a_switch() {
            true => airings().iter().any(|airing| airing.window.extent.contains(view.at())),
            false => catalogue.is_on_air(sold, view.at()),
        };
        is_running && view.shows(sold)
    })
}

fn with_no_window<'a>(manifest: &'a Manifest, view: &CatalogueAt) -> OnAir<'a> {
    let is_conditional = view.reach(manifest) != Reach::Everyone;
    OnAir { manifest, rotation: None, window: None, is_conditional }
}
