//! One of the two catalogues that are compared, expanded only as far as it is asked about.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Audience, Catalogue, Manifest, Ref, Target, Window, listed};

use crate::Environment;
use crate::timeline::TooManyWindows;
use api::{Placement, Showing};

pub struct Side<'a> {
    pub catalogue: &'a Catalogue,
    pub visible: CatalogueAt<'a>,
    pub windows_expanded: usize,
    from: Instant,
    /// Keyed by the manifest that has the schedule, so that a rotation is expanded once for all members.
    expansions: HashMap<&'a Ref, Expansion<'a>>,
}

struct Expansion<'a> {
    until: Instant,
    windows: HashMap<&'a Ref, Vec<Window>>,
}

/// What players will get of one manifest.
pub struct Prospect {
    pub showings: Vec<Showing>,
    /// How far ahead its schedules were expanded.
    pub followed_until: Instant,
    /// Roughly when its last schedule runs out. This reveals a change that lies past `followed_until`.
    pub ends: Option<Instant>,
}

impl<'a> Side<'a> {
    pub fn new(catalogue: &'a Catalogue, environment: &Environment, from: Instant) -> Self {
        let visible = CatalogueAt::new(catalogue, from).with_stops(environment.stops.keys());
        Self { catalogue, visible, windows_expanded: 0, from, expansions: HashMap::new() }
    }

    pub fn placement(&self, manifest: &Manifest) -> Placement {
        let stopped = self.visible.visibility(manifest).is_stopped;
        Placement { when: self.catalogue.when(manifest), stopped }
    }

    pub fn prospect_of(&mut self, reference: &Ref) -> Result<Prospect, TooManyWindows> {
        let catalogue = self.catalogue;
        let mut prospect =
            Prospect { showings: Vec::new(), followed_until: Span::ALWAYS.to, ends: None };
        let Some(manifest) = catalogue.get(reference) else { return Ok(prospect) };
        for source in catalogue.rotations(manifest).iter().chain([manifest]) {
            let Some(terms) = self.terms(manifest, source) else { continue };
            if catalogue.is_always_available(manifest) {
                prospect.showings.push(terms);
                continue;
            }
            let Some(plan) = catalogue.plan(source) else { continue };
            prospect.ends = prospect.ends.max(Some(plan.lifetime().to));
            let expansion = self.expansion(source)?;
            prospect.followed_until = prospect.followed_until.min(expansion.until);
            let windows = expansion.windows.get(&manifest.reference).into_iter().flatten();
            prospect.showings.extend(windows.map(|window| Showing {
                window: Some(window.extent),
                phases: window.phases.clone(),
                ..terms.clone()
            }));
        }
        Ok(prospect)
    }

    /// Who gets `manifest` from `source` and from when, as a showing with no window. None if
    /// nobody does.
    fn terms(&self, manifest: &Manifest, source: &Manifest) -> Option<Showing> {
        let visibility = self.visible.visibility_in(manifest, Some(source));
        if visibility.is_stopped {
            return None;
        }
        Some(Showing {
            window: None,
            phases: Vec::new(),
            audience: in_words(&self.catalogue.audience_through(manifest, source)?),
            reveal_at: visibility.reveal_at.filter(|_| !visibility.is_revealed(self.from)),
        })
    }

    fn expansion(&mut self, source: &'a Manifest) -> Result<&Expansion<'a>, TooManyWindows> {
        let catalogue = self.catalogue;
        if !self.expansions.contains_key(&source.reference) {
            let span = catalogue.span_to_follow(source, self.from).ok_or(TooManyWindows)?;
            let mut windows: HashMap<_, Vec<_>> = HashMap::new();
            for airing in catalogue.airings_from(source, span) {
                self.windows_expanded += 1;
                windows.entry(&airing.manifest.reference).or_default().push(airing.window);
            }
            self.expansions.insert(&source.reference, Expansion { until: span.to, windows });
        }
        Ok(&self.expansions[&source.reference])
    }
}

/// "platforms pc and xbox; builds from 1.4". Lists are sorted, so that their order is no effect.
fn in_words(audience: &Audience) -> Option<String> {
    fn named(noun: &str, values: &[impl Display]) -> Option<String> {
        let sorted: BTreeSet<_> = values.iter().map(ToString::to_string).collect();
        let plural = if sorted.len() == 1 { "" } else { "s" };
        (!sorted.is_empty()).then(|| format!("{noun}{plural} {}", listed(sorted, "and")))
    }
    let has_every_target = Target::ALL.iter().all(|target| audience.targets.contains(target));
    let limits = [
        named("platform", &audience.platforms),
        named("region", &audience.regions),
        named("target", &audience.targets).filter(|_| !has_every_target),
        audience.min_build.as_ref().map(|build| format!("builds from {build}")),
        audience.max_build.as_ref().map(|build| format!("builds up to {build}")),
    ];
    let limits: Vec<_> = limits.into_iter().flatten().collect();
    (!limits.is_empty()).then(|| limits.join("; "))
}
