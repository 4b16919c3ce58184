//! The windows that staff see, over any span.

use std::collections::{HashMap, HashSet};

use events::ChangeId;
use manifests::schedule::Plan;
use manifests::time::Span;
use manifests::{Airing, Catalogue, Edit, Manifest, Ref, Window, limits};

use crate::Environment;
use crate::api::TimelineWindow;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("that span holds more than {} windows; ask for a shorter one", limits::WINDOWS_PER_REQUEST)]
pub struct TooManyWindows;

/// Gathers windows from a release and from open changes, within one request's limit.
pub struct Timeline {
    span: Span,
    stopped: HashSet<Ref>,
    windows: Vec<TimelineWindow>,
}

impl Timeline {
    pub fn of(environment: &Environment, span: Span) -> Result<Self, TooManyWindows> {
        let catalogue = &environment.catalogue;
        let stopped =
            catalogue.taken_down_by(environment.stops.keys()).into_iter().cloned().collect();
        let mut timeline = Self { span, stopped, windows: Vec::new() };
        for source in catalogue.manifests() {
            timeline.add(None, timeline.airings_from(catalogue, source)?);
        }
        Ok(timeline)
    }

    /// Adds the windows of what `edit` writes, and of what moves with it.
    pub fn add_change(
        &mut self,
        change: ChangeId,
        before: &Catalogue,
        edit: &Edit,
    ) -> Result<(), TooManyWindows> {
        let after = before.edited(edit);
        let is_written = |it: &Manifest| before.get(&it.reference) != Some(it);
        for source in after.sources_retimed(before) {
            let published = before.get(&source.reference).map(|it| self.airings_from(before, it));
            let published = published.transpose()?.unwrap_or_default();
            let place = |it: &Airing| (it.manifest.reference.clone(), it.window.extent.start);
            let published: HashMap<_, _> =
                published.iter().map(|it| (place(it), &it.window)).collect();
            let mut airings = self.airings_from(&after, source)?;
            airings.retain(|it| {
                is_written(it.manifest) || published.get(&place(it)) != Some(&&it.window)
            });
            self.add(Some(change), airings);
        }
        Ok(())
    }

    /// By start, and then by ref.
    pub fn into_windows(mut self) -> Vec<TimelineWindow> {
        self.windows.sort_by_cached_key(|it| (it.window.extent.start, it.reference.clone()));
        self.windows
    }

    fn airings_from<'a>(
        &self,
        catalogue: &'a Catalogue,
        source: &'a Manifest,
    ) -> Result<Vec<Airing<'a>>, TooManyWindows> {
        let room = limits::WINDOWS_PER_REQUEST.saturating_sub(self.windows.len());
        if catalogue.count_airings_from(source, self.span, room + 1) > room {
            return Err(TooManyWindows);
        }
        Ok(catalogue.airings_from(source, self.span))
    }

    fn add(&mut self, change: Option<ChangeId>, airings: Vec<Airing>) {
        self.windows.extend(airings.into_iter().map(|airing| {
            TimelineWindow {
                reference: airing.manifest.reference.clone(),
                name: airing.manifest.name.clone(),
                change,
                rotation: airing.rotation.map(|rotation| rotation.reference.clone()),
                stopped: [Some(airing.manifest), airing.rotation]
                    .iter()
                    .flatten()
                    .any(|it| self.stopped.contains(&it.reference)),
                window: airing.window,
            }
        }));
    }
}

/// The windows of `plan` in `span`, within one request's limit.
pub fn windows_within_limit(plan: &Plan, span: Span) -> Result<Vec<Window>, TooManyWindows> {
    let most = limits::WINDOWS_PER_REQUEST;
    if plan.count(span, most + 1) > most { Err(TooManyWindows) } else { Ok(plan.windows(span)) }
}
