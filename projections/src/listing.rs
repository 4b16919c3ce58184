//! A catalogue as staff browse it.

use std::collections::BTreeSet;

use events::ChangeId;
use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Catalogue, Kind, Manifest, Ref};

use crate::Environment;
use api::{ManifestFilter, ManifestOrder, ManifestView, Status, Use};

/// An environment's manifests at an instant, perhaps with an open change applied.
pub struct Listing<'a> {
    environment: &'a Environment,
    catalogue: &'a Catalogue,
    change: Option<ChangeId>,
    visible: CatalogueAt<'a>,
    now: Instant,
}

impl<'a> Listing<'a> {
    /// `catalogue` is the environment's, or what `change` makes of it.
    pub fn new(
        environment: &'a Environment,
        catalogue: &'a Catalogue,
        change: Option<ChangeId>,
        now: Instant,
    ) -> Self {
        Self {
            environment,
            catalogue,
            change,
            visible: CatalogueAt::new(catalogue, now).with_stops(environment.stops.keys()),
            now,
        }
    }

    pub fn find(&self, reference: &Ref) -> Option<ManifestView> {
        self.catalogue.get(reference).map(|manifest| self.view(manifest))
    }

    fn view(&self, manifest: &Manifest) -> ManifestView {
        let reference = &manifest.reference;
        let visibility_in = |rotation| self.visible.visibility_in(manifest, rotation);
        // A turn in a rotation that is stopped or embargoed counts only if there is no other window.
        let next =
            self.catalogue.first_airings(manifest, Span::after(self.now)).min_by_key(|airing| {
                (!visibility_in(airing.rotation).is_shown(self.now), airing.window.extent.start)
            });
        let visibility = visibility_in(next.as_ref().and_then(|airing| airing.rotation));
        let window = next.map(|airing| airing.window.extent);
        let status = match window {
            _ if visibility.is_stopped => Status::Stopped,
            _ if !visibility.is_revealed(self.now) => Status::Embargoed,
            Some(window) if window.contains(self.now) => Status::Live,
            Some(_) => Status::Upcoming,
            None if self.catalogue.is_always_available(manifest) => Status::Always,
            None => Status::Ended,
        };
        ManifestView {
            reference: reference.clone(),
            release: self.environment.versions.get(reference).copied().unwrap_or(0),
            change: self
                .change
                .filter(|_| self.environment.catalogue.get(reference) != Some(manifest)),
            when: self.catalogue.when(manifest),
            status,
            window,
            manifest: manifest.clone(),
        }
    }

    /// The manifests that pass `filter`, in the order that it asks for. An empty `kinds` means all.
    /// In the order of refs the iterator is lazy, so one page costs only its own views.
    pub fn views(
        &'a self,
        kinds: &'a [Kind],
        filter: &'a ManifestFilter,
    ) -> Box<dyn Iterator<Item = ManifestView> + 'a> {
        let words = filter.q.as_deref().unwrap_or_default().to_lowercase();
        let refs: Option<BTreeSet<Ref>> =
            filter.refs.as_ref().map(|refs| refs.split(',').flat_map(str::parse).collect());
        let found = self.catalogue.manifests().filter(move |manifest| {
            (kinds.is_empty() || kinds.contains(&manifest.kind()))
                && refs.as_ref().is_none_or(|refs| refs.contains(&manifest.reference))
                && filter.tag.as_ref().is_none_or(|tag| manifest.tags.contains(tag))
                && mentions(manifest, &words)
        });
        let views = found
            .map(|manifest| self.view(manifest))
            .filter(|view| filter.status.is_none_or(|status| status == view.status));
        if filter.is_by_ref() {
            return Box::new(views);
        }
        let mut views: Vec<_> = views.collect();
        match filter.sort.unwrap_or_default() {
            ManifestOrder::Ref => {}
            ManifestOrder::Name => {
                views.sort_by_cached_key(|view| view.manifest.name.to_lowercase());
            }
            ManifestOrder::Status => {
                views.sort_by_key(|view| (view.status, view.window.map(|window| window.start)));
            }
            ManifestOrder::Release => {
                views.sort_by_key(|view| (view.change.is_some(), view.release));
            }
        }
        if filter.descending == Some(true) {
            views.reverse();
        }
        Box::new(views.into_iter())
    }

    /// The manifests that name `target`, by ref.
    pub fn uses(&self, target: &Ref) -> impl Iterator<Item = Use> {
        self.catalogue.manifests().filter_map(move |manifest| {
            let links = self.catalogue.links(manifest).filter(|link| link.target == *target);
            let paths: Vec<_> = links.map(|link| link.path.clone()).collect();
            (!paths.is_empty()).then(|| Use {
                reference: manifest.reference.clone(),
                name: manifest.name.clone(),
                paths,
            })
        })
    }
}

/// Whether the ref, name, description and tags hold all of `words`, which are in lower case.
fn mentions(manifest: &Manifest, words: &str) -> bool {
    words.trim().is_empty() || {
        let description = manifest.description.as_deref().unwrap_or_default();
        let text = format!(
            "{} {} {description} {}",
            manifest.reference,
            manifest.name,
            manifest.tags.join(" ")
        );
        let text = text.to_lowercase();
        words.split_whitespace().all(|word| text.contains(word))
    }
}
