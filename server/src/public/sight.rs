//! What the public may see: what a shipped build of the game gets, with no segment or rollout to pass.

use manifests::kinds::OfKind;
use manifests::time::{Instant, Span};
use manifests::visibility::{Availability, CatalogueAt};
use manifests::{Catalogue, Kind, Language, Manifest, Ref, Target, Viewpoint, Window};
use projections::Environment;

/// An environment as those who play the shipped game see it.
pub fn for_players(environment: &Environment, now: Instant) -> CatalogueAt<'_> {
    let players = Viewpoint { target: Some(Target::ShippingClient), ..Viewpoint::default() };
    environment.view(now).seen_from(players)
}

/// The look-ups of a public page. All that a page tells comes through `view`, and every manifest that
/// these give has the overrides that hold for everyone.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub catalogue: &'a Catalogue,
    pub now: Instant,
    pub view: &'a CatalogueAt<'a>,
    /// The language of the texts that it gives. Without one they are as written.
    language: Option<&'a Language>,
}

impl<'a> Sight<'a> {
    /// `view` comes from [`for_players`].
    pub fn new(view: &'a CatalogueAt<'a>) -> Self {
        Self { catalogue: view.catalogue(), now: view.at(), view, language: None }
    }

    #[must_use]
    pub fn in_language(self, language: &'a Language) -> Self {
        Self { language: Some(language), ..self }
    }

    /// `manifest` as everyone gets it, whether or not the public may know of it.
    pub fn effective(self, manifest: &Manifest) -> Option<Manifest> {
        match self.language {
            Some(language) => self.view.effective_in(manifest, language),
            None => self.view.effective(manifest),
        }
    }

    /// What only hidden or targeted rotations put on the air is hidden with them, and a switch is
    /// hidden unless it is running.
    fn shows(self, manifest: &Manifest) -> bool {
        let rotations = self.catalogue.rotations(manifest);
        let is_off = manifest.is_a_switch()
            && self.view.availability(&manifest.reference) != Availability::Available;
        match rotations {
            [] => !is_off && self.shows_in(manifest, None),
            _ => rotations.iter().any(|rotation| self.shows_in(manifest, Some(rotation))),
        }
    }

    /// Whether the windows show that `rotation` gives `manifest`, or with none, its own.
    pub fn shows_in(self, manifest: &Manifest, rotation: Option<&Manifest>) -> bool {
        let source = rotation.unwrap_or(manifest);
        // Audiences that are each open can still share nobody, as a PC event's and its console mode's do.
        [manifest, source].iter().all(|needed| self.view.is_for_every_reader(needed))
            && self.catalogue.audience_through(manifest, source).is_some()
    }

    /// `manifest` as everyone gets it, if the public may know of it.
    pub fn shown(self, manifest: &Manifest) -> Option<Manifest> {
        self.shows(manifest).then(|| self.effective(manifest))?
    }

    pub fn of_kind<S: OfKind>(self) -> impl Iterator<Item = Manifest> {
        self.catalogue.all(S::KIND).filter_map(move |manifest| self.shown(manifest))
    }

    pub fn get(self, reference: &Ref) -> Option<Manifest> {
        self.shown(self.catalogue.get(reference)?)
    }

    /// The first instant before `limit` at which an embargo ends, or the clock starts or ends a switch or
    /// anything that bears on values or on odds. Failing those, it is `limit`.
    pub fn next_change(self, limit: Instant) -> Instant {
        const TIMELY: [Kind; 5] =
            [Kind::Override, Kind::Experiment, Kind::Rotation, Kind::LootTable, Kind::Item];
        let span = Span { from: self.now, to: limit };
        let timely = || TIMELY.into_iter().flat_map(|kind| self.catalogue.all(kind));
        let switches = self.catalogue.manifests().filter(|manifest| manifest.is_a_switch());
        let sources = timely().chain(switches);
        let airings = sources.flat_map(|source| self.view.airings_from(source, span));
        let windows: Vec<_> = airings.map(|airing| airing.window).collect();
        // What is rolled out holds for everyone while its rollout is at 100%.
        let rollouts = timely().filter_map(|own| own.audience.rollout.as_ref());
        let steps = rollouts.flat_map(|rollout| &rollout.steps).map(|step| step.at);
        let changes =
            windows.iter().flat_map(Window::edges).chain(steps).chain(self.view.reveals());
        changes.filter(|change| self.now < *change).fold(limit, Instant::min)
    }
}
