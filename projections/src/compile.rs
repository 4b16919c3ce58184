//! The snapshot compiler.
//!
//! The same log must give the same bytes in every later version. New output is allowed only for a
//! kind, field or event that older logs cannot hold; anything else is a new `format`.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use manifests::snapshot::{self, ListedWindow, Live, Snapshot};
use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Airing, Kind, Manifest, Ref, Target, Viewpoint};
use serde_json::Value;

use crate::Environment;

/// What game servers get at `at`. Every instant of the result's span gives the same result.
pub fn compile(environment: &Environment, at: Instant, viewpoint: &Viewpoint) -> Snapshot {
    let catalogue = &environment.catalogue;
    let view = CatalogueAt::new(catalogue, at)
        .with_stops(environment.stops.keys())
        .seen_from(viewpoint.clone());
    let outlook = snapshot::outlook(at);
    let mut airings = airings(&view, outlook);

    let today = Span { from: outlook.from, to: outlook.from + TimeDelta::days(1) };
    let edges = airings.iter().flat_map(|airing| airing.window.edges());
    let valid = narrowed(today, at, edges.chain(view.reveals()));
    airings.retain(|airing| airing.window.overlaps(Span { from: valid.from, to: outlook.to }));
    airings.sort_by_key(|airing| (airing.window.extent.start, &airing.manifest.reference));

    let always = catalogue.manifests().filter(|manifest| catalogue.is_always_available(manifest));
    let scheduled = airings.iter().map(|airing| airing.manifest);
    let held = with_references(&view, always.chain(scheduled).collect());
    let rotating = held.values().filter(|manifest| !catalogue.rotations(manifest).is_empty());
    let mut snapshot = Snapshot {
        format: snapshot::FORMAT,
        game: environment.id.game.clone(),
        environment: environment.id.name.clone(),
        audience: viewpoint.clone(),
        language: None,
        release: environment.release,
        epoch: environment.epoch,
        log_position: environment.log_position,
        valid_from: valid.from,
        valid_until: valid.to,
        horizon: outlook.to,
        live: Live::default(),
        rotating: rotating.map(|manifest| manifest.reference.to_string()).collect(),
        manifests: held
            .values()
            .map(|manifest| (manifest.reference.to_string(), delivered(manifest, viewpoint)))
            .collect(),
        windows: airings.into_iter().map(|airing| listed(&view, airing)).collect(),
        stopped: stopped_refs(&view),
    };
    snapshot.live = snapshot.live_as_listed(valid.from);
    snapshot
}

/// The part of `span` between the two `boundaries` on either side of `at`.
fn narrowed(span: Span, at: Instant, boundaries: impl Iterator<Item = Instant>) -> Span {
    boundaries.fold(span, |Span { from, to }, boundary| {
        if boundary <= at {
            Span { from: from.max(boundary), to }
        } else {
            Span { from, to: to.min(boundary) }
        }
    })
}

/// Every window in `outlook` that shows, with the days of seasons filled in.
fn airings<'a>(view: &CatalogueAt<'a>, outlook: Span) -> Vec<Airing<'a>> {
    let catalogue = view.catalogue();
    let mut airings: Vec<_> =
        catalogue.manifests().flat_map(|source| view.airings_from(source, outlook)).collect();
    for season in airings.iter_mut().filter(|airing| airing.manifest.kind() == Kind::Season) {
        let plan = catalogue.plan(season.manifest);
        season.window.days = plan.map(|plan| plan.season_days(outlook)).unwrap_or_default();
    }
    airings
}

fn listed(view: &CatalogueAt, airing: Airing) -> ListedWindow {
    ListedWindow {
        reference: airing.manifest.reference.to_string(),
        seed: airing.window.seed(&airing.manifest.reference),
        conditional: view.is_conditional(&airing),
        rotation: airing.rotation.map(|rotation| rotation.reference.to_string()),
        window: airing.window,
    }
}

fn stopped_refs(view: &CatalogueAt) -> Vec<String> {
    let stopped = view.stopped().iter().filter_map(|reference| view.catalogue().get(reference));
    let named = stopped.filter(|manifest| view.may_name(manifest));
    named.map(|manifest| manifest.reference.to_string()).collect()
}

/// The `wanted` manifests and all that they refer to, as far as they show.
fn with_references<'a>(
    view: &CatalogueAt<'a>,
    mut wanted: Vec<&'a Manifest>,
) -> BTreeMap<&'a Ref, &'a Manifest> {
    let catalogue = view.catalogue();
    let mut found = BTreeMap::new();
    while let Some(manifest) = wanted.pop() {
        if view.shows(manifest) && found.insert(&manifest.reference, manifest).is_none() {
            let links = catalogue.links(manifest);
            wanted.extend(links.filter_map(|link| catalogue.get(&link.target)));
        }
    }
    found
}

/// A cabinet runs its modes offline, whatever they need elsewhere.
fn delivered(manifest: &Manifest, viewpoint: &Viewpoint) -> Value {
    let mut json = manifest.delivered();
    if manifest.kind() == Kind::Mode && viewpoint.target == Some(Target::ArcadeCabinet) {
        json["spec"]["requiresOnline"] = false.into();
    }
    json
}
