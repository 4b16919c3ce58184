//! The snapshot compiler.
//!
//! The same log must give the same bytes in every later version. New output is allowed only for a
//! kind, field or event that older logs cannot hold; anything else is a new `format`.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use manifests::snapshot::{self, ListedWindow, Live, Snapshot};
use manifests::time::{Instant, Span};
use manifests::{Airing, Catalogue, Kind, Manifest, Reach, Ref, Target, Viewpoint};
use serde_json::Value;

use crate::Environment;

/// What game servers get at `at`. Every instant of the result's span gives the same result.
pub fn compile(environment: &Environment, at: Instant, viewpoint: &Viewpoint) -> Snapshot {
    let catalogue = &environment.catalogue;
    let stopped = catalogue.taken_down_by(environment.stops.keys());
    let sight = Sight { catalogue, stopped, at, viewpoint };
    let outlook = snapshot::outlook(at);
    let mut airings = sight.airings(outlook);

    let today = Span { from: outlook.from, to: outlook.from + TimeDelta::days(1) };
    let edges = airings.iter().flat_map(|airing| airing.window.edges());
    let valid = narrowed(today, at, edges.chain(sight.reveals()));
    airings.retain(|airing| airing.window.overlaps(Span { from: valid.from, to: outlook.to }));
    airings.sort_by_key(|airing| (airing.window.extent.start, &airing.manifest.reference));

    let always = catalogue.manifests().filter(|it| catalogue.is_always_available(it));
    let held = sight.with_references(always.chain(airings.iter().map(|it| it.manifest)).collect());
    let rotating = held.values().filter(|it| !catalogue.rotations(it).is_empty());
    let mut snapshot = Snapshot {
        format: snapshot::FORMAT,
        game: environment.id.game.clone(),
        environment: environment.id.name.clone(),
        audience: viewpoint.clone(),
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
            .map(|it| (it.reference.to_string(), sight.delivered(it)))
            .collect(),
        windows: airings.into_iter().map(|airing| sight.listed(airing)).collect(),
        stopped: sight.stopped_refs(),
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

/// A catalogue as one audience sees it at one instant. All that a snapshot holds passes `shows`.
struct Sight<'a> {
    catalogue: &'a Catalogue,
    stopped: BTreeSet<&'a Ref>,
    at: Instant,
    viewpoint: &'a Viewpoint,
}

impl<'a> Sight<'a> {
    fn reach(&self, manifest: &Manifest) -> Reach {
        self.catalogue.reach(manifest, self.viewpoint)
    }

    fn may_know_of(&self, manifest: &Manifest) -> bool {
        manifest.is_revealed(self.at) && self.reach(manifest) != Reach::Nobody
    }

    fn shows(&self, manifest: &Manifest) -> bool {
        self.may_know_of(manifest) && !self.stopped.contains(&manifest.reference)
    }

    fn stopped_refs(&self) -> Vec<String> {
        let stopped = self.stopped.iter().filter_map(|reference| self.catalogue.get(reference));
        stopped.filter(|it| self.may_know_of(it)).map(|it| it.reference.to_string()).collect()
    }

    fn reveals(&self) -> impl Iterator<Item = Instant> {
        let manifests = self.catalogue.embargoed().iter();
        manifests.filter_map(|it| it.reveal_at.filter(|_| self.reach(it) != Reach::Nobody))
    }

    fn airings(&self, outlook: Span) -> Vec<Airing<'a>> {
        let sources = self.catalogue.manifests().filter(|source| self.shows(source));
        let airings = sources.flat_map(|source| self.catalogue.airings_from(source, outlook));
        let mut airings: Vec<_> = airings.filter(|airing| self.shows(airing.manifest)).collect();
        for airing in airings.iter_mut().filter(|it| it.manifest.kind() == Kind::Season) {
            let plan = self.catalogue.plan(airing.manifest);
            airing.window.days = plan.map(|plan| plan.season_days(outlook)).unwrap_or_default();
        }
        airings
    }

    fn listed(&self, Airing { manifest, rotation, window }: Airing) -> ListedWindow {
        let is_open = |it: &Manifest| self.reach(it) == Reach::Some;
        ListedWindow {
            reference: manifest.reference.to_string(),
            seed: window.seed(&manifest.reference),
            conditional: window.extent.is_local()
                || is_open(manifest)
                || rotation.is_some_and(is_open),
            rotation: rotation.map(|rotation| rotation.reference.to_string()),
            window,
        }
    }

    /// The `wanted` manifests and all that they refer to, as far as they show.
    fn with_references(&self, mut wanted: Vec<&'a Manifest>) -> BTreeMap<&'a Ref, &'a Manifest> {
        let mut found = BTreeMap::new();
        while let Some(manifest) = wanted.pop() {
            if self.shows(manifest) && found.insert(&manifest.reference, manifest).is_none() {
                let links = self.catalogue.links(manifest);
                wanted.extend(links.filter_map(|link| self.catalogue.get(&link.target)));
            }
        }
        found
    }

    fn delivered(&self, manifest: &Manifest) -> Value {
        let mut json = manifest.delivered();
        if manifest.kind() == Kind::Mode && self.viewpoint.target == Some(Target::ArcadeCabinet) {
            json["spec"]["requiresOnline"] = false.into();
        }
        json
    }
}
