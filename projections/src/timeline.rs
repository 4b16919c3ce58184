//! The windows that staff see, over any span.

use events::ChangeId;
use manifests::schedule::Plan;
use manifests::time::Span;
use manifests::{Catalogue, Edit, Manifest, Window, limits};

use crate::api::TimelineWindow;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("that span holds more than {} windows; ask for a shorter one", limits::WINDOWS_PER_REQUEST)]
pub struct TooManyWindows;

/// Gathers windows from a release and from open changes, within one request's limit.
pub struct Timeline {
    span: Span,
    windows: Vec<TimelineWindow>,
}

impl Timeline {
    pub fn of(catalogue: &Catalogue, span: Span) -> Result<Self, TooManyWindows> {
        let mut timeline = Self { span, windows: Vec::new() };
        for manifest in catalogue.manifests() {
            let windows = timeline.windows_of(catalogue, manifest)?;
            timeline.add(manifest, None, windows);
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
        for manifest in after.manifests() {
            let unwritten = before.get(&manifest.reference) == Some(manifest);
            let keeps_its_own_time = after.timekeeper(manifest).is_none_or(|it| it == manifest);
            if unwritten && keeps_its_own_time && edit.zones.is_empty() {
                continue;
            }
            let windows = self.windows_of(&after, manifest)?;
            if !unwritten || windows != self.windows_of(before, manifest)? {
                self.add(manifest, Some(change), windows);
            }
        }
        Ok(())
    }

    /// By start, and then by ref.
    pub fn into_windows(mut self) -> Vec<TimelineWindow> {
        self.windows.sort_by_cached_key(|it| (it.window.extent.start, it.reference.clone()));
        self.windows
    }

    fn windows_of(
        &self,
        catalogue: &Catalogue,
        manifest: &Manifest,
    ) -> Result<Vec<Window>, TooManyWindows> {
        let plan = catalogue.plan(manifest);
        plan.map_or(Ok(Vec::new()), |plan| {
            windows_within_limit(&plan, self.span, self.windows.len())
        })
    }

    fn add(&mut self, manifest: &Manifest, change: Option<ChangeId>, windows: Vec<Window>) {
        self.windows.extend(windows.into_iter().map(|window| TimelineWindow {
            reference: manifest.reference.clone(),
            name: manifest.name.clone(),
            change,
            window,
        }));
    }
}

/// The windows of `plan` in `span`, for a request that has `so_far` of them already.
pub fn windows_within_limit(
    plan: &Plan,
    span: Span,
    so_far: usize,
) -> Result<Vec<Window>, TooManyWindows> {
    let room = limits::WINDOWS_PER_REQUEST.saturating_sub(so_far);
    if plan.count(span, room + 1) > room { Err(TooManyWindows) } else { Ok(plan.windows(span)) }
}
