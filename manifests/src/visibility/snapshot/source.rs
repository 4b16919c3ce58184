//! A snapshot, as the judge reads it.

use std::sync::LazyLock;

use serde_json::Value;

use super::SnapshotIndex;
use crate::kinds::Mode;
use crate::payouts::Claim;
use crate::snapshot::{self, ListedWindow, Snapshot};
use crate::time::Span;
use crate::visibility::lent::Lent;
use crate::visibility::source::{Airtime, PlayedIn, Source, Stopping};
use crate::visibility::targeted::{Limits, TargetedContent};
use crate::{Audience, Kind, Ref, Target, Viewpoint};

pub(super) struct InSnapshot<'a> {
    pub snapshot: &'a Snapshot,
    pub index: Lent<'a, SnapshotIndex>,
}

impl<'a> InSnapshot<'a> {
    pub fn plain(&self, entry: usize) -> &'a Value {
        self.snapshot.plain(&self.index.entries[entry].name).unwrap_or(&Value::Null)
    }

    /// The window at this place in [`Snapshot::all_windows`].
    fn window(&self, place: usize) -> Option<&'a ListedWindow> {
        let Snapshot { windows, targeted, .. } = self.snapshot;
        windows.get(place).or_else(|| targeted.as_ref()?.windows.get(place - windows.len()))
    }
}

/// An entry is a place in the index.
impl Source for InSnapshot<'_> {
    type Entry = usize;

    fn targeted(&self) -> &TargetedContent {
        &self.index.targeted
    }

    fn find(&self, reference: &Ref) -> Option<usize> {
        self.index.places.get(reference).copied()
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = usize> {
        let prefix = format!("{kind}/");
        let entries = &self.index.entries;
        let first = entries.partition_point(|entry| *entry.name < *prefix);
        (first..entries.len()).take_while(move |place| entries[*place].name.starts_with(&prefix))
    }

    fn reference(&self, entry: usize) -> Option<&Ref> {
        self.index.entries[entry].reference.as_ref()
    }

    fn json(&self, entry: usize) -> &Value {
        self.plain(entry)
    }

    fn delivered(&self, entry: usize) -> Value {
        self.plain(entry).clone()
    }

    fn audience(&self, entry: usize) -> &Audience {
        static EVERYONE: LazyLock<Audience> = LazyLock::new(Audience::default);
        self.index.entries[entry].audience.as_deref().unwrap_or(&EVERYONE)
    }

    fn has_unknown_limits(&self, entry: usize) -> bool {
        self.index.entries[entry].has_unknown_limits
    }

    fn limits(&self, entry: usize) -> Option<&Limits> {
        self.index.entries[entry].limits.as_deref()
    }

    fn played_in(&self, entry: usize) -> PlayedIn<usize> {
        self.index.entries[entry].played_in
    }

    fn admits(&self, mode: usize, target: Target) -> Option<bool> {
        // The server has left every mode that refuses the target of the poll out of `manifests`.
        if self.snapshot.audience.target == Some(target) && !self.index.entries[mode].is_set_apart {
            return Some(true);
        }
        let (is_admitted, _reason) = snapshot::spec_of::<Mode>(self.plain(mode)).ok()?.gate(target);
        Some(is_admitted)
    }

    fn stopping(&self, entry: usize) -> Stopping {
        self.index.entries[entry].stopping
    }

    fn is_down(&self, reference: &Ref) -> bool {
        self.index.stopped.contains(reference)
    }

    /// A snapshot holds no other segments.
    fn is_in_force(&self, _: &Ref) -> bool {
        true
    }

    fn needs_a_window(&self, entry: usize) -> bool {
        self.index.entries[entry].needs_a_window
    }

    fn each_window(&self, entry: usize, span: Span, mut visit: impl FnMut(Airtime<usize>)) {
        for &place in &self.index.entries[entry].windows {
            if let Some(listed) = self.window(place).filter(|listed| listed.window.overlaps(span)) {
                let rotation = self.index.windows[place].rotation;
                visit(Airtime {
                    window: &listed.window,
                    rotation,
                    is_conditional: listed.conditional,
                });
            }
        }
    }

    fn each_link(&self, entry: usize, visit: impl FnMut(&Ref)) {
        let Some(reference) = self.reference(entry) else { return };
        let links = &self.index.entries[entry].links;
        links
            .get_or_init(|| self.links_in(reference.kind, self.plain(entry)))
            .iter()
            .for_each(visit);
    }

    fn claims(&self) -> &[Claim] {
        &self.snapshot.claims
    }

    fn polled(&self) -> Option<&Viewpoint> {
        Some(&self.snapshot.audience)
    }

    fn absence(&self, reference: &Ref) -> String {
        if self.is_down(reference) {
            return "It is stopped, or cannot work without something that is.".into();
        }
        format!("The snapshot has no {reference}.")
    }

    fn when(&self, _: usize) -> Option<String> {
        None
    }
}
