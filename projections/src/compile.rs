//! The snapshot compiler.
//!
//! The same log must give the same bytes in every later version. New output is allowed only for a
//! kind, field or event that older logs cannot hold; anything else is a new `format`.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use manifests::snapshot::{self, ListedWindow, Live, Snapshot, Viewpoint};
use manifests::time::{Instant, Span};
use manifests::{Catalogue, Manifest, Window};
use serde_json::Value;

use crate::Environment;

/// What game servers get at `at`. Every instant of the result's span gives the same result.
pub fn compile(environment: &Environment, at: Instant) -> Snapshot {
    let catalogue = &environment.catalogue;
    let outlook = snapshot::outlook(at);
    let mut windows: Vec<(&Manifest, Window)> = Vec::new();
    for manifest in catalogue.manifests() {
        let Some(plan) = catalogue.plan(manifest) else { continue };
        let with_days = |window| (manifest, Window { days: plan.season_days(outlook), ..window });
        windows.extend(plan.windows(outlook).into_iter().map(with_days));
    }

    let today = Span { from: outlook.from, to: outlook.from + TimeDelta::days(1) };
    let valid = narrowed(today, at, windows.iter().flat_map(|(_, window)| window.edges()));
    windows.retain(|(_, window)| window.overlaps(Span { from: valid.from, to: outlook.to }));
    windows.sort_by_key(|(manifest, window)| (window.extent.start, &manifest.reference));

    let always = catalogue.manifests().filter(|it| catalogue.timekeeper(it).is_none());
    let listed = windows.iter().map(|(manifest, _)| *manifest);
    let mut snapshot = Snapshot {
        format: snapshot::FORMAT,
        game: environment.id.game.clone(),
        environment: environment.id.name.clone(),
        audience: Viewpoint::default(),
        release: environment.release,
        epoch: 0,
        log_position: environment.log_position,
        valid_from: valid.from,
        valid_until: valid.to,
        horizon: outlook.to,
        live: Live::default(),
        manifests: with_references(catalogue, always.chain(listed).collect()),
        windows: windows.into_iter().map(|(manifest, window)| list(manifest, window)).collect(),
        stopped: Vec::new(),
    };
    snapshot.live = snapshot.live_at(valid.from);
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

fn list(manifest: &Manifest, window: Window) -> ListedWindow {
    ListedWindow {
        reference: manifest.reference.to_string(),
        seed: window.seed(&manifest.reference),
        conditional: window.extent.is_local(),
        window,
    }
}

/// The `wanted` manifests and all that they refer to, as game servers get them.
fn with_references<'a>(
    catalogue: &'a Catalogue,
    mut wanted: Vec<&'a Manifest>,
) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    while let Some(manifest) = wanted.pop() {
        if found.insert(&manifest.reference, manifest).is_none() {
            wanted.extend(manifest.links.iter().filter_map(|link| catalogue.get(&link.target)));
        }
    }
    found.into_iter().map(|(reference, it)| (reference.to_string(), it.delivered())).collect()
}
