//! Keeps what is worked out from a catalogue, so that the catalogues made from it by edits pay
//! only for what differs.

use std::fmt;
use std::sync::{Arc, OnceLock};

use imbl::OrdMap;
use imbl::ordmap::DiffItem;

use super::{Catalogue, Zones};
use crate::{Manifest, Ref};

/// A value that is worked out when it is first needed, which for most of a log's releases is never.
#[derive(Default)]
pub(super) struct Carried<T> {
    own: OnceLock<Arc<WorkedOut<T>>>,
    /// The value of the nearest ancestor that had one. It holds no ancestor's in turn, so a long
    /// history keeps only one old catalogue alive.
    inherited: Option<Arc<WorkedOut<T>>>,
}

/// A value, with the contents of the catalogue that it is true of.
pub(super) struct WorkedOut<T> {
    pub value: T,
    manifests: OrdMap<Ref, Manifest>,
    pub zones: Zones,
}

/// A manifest that two catalogues do not have alike.
pub(crate) struct Replacement<'a> {
    pub reference: &'a Ref,
    pub old: Option<&'a Manifest>,
    pub new: Option<&'a Manifest>,
}

/// A value to which each manifest contributes by itself, in any order.
pub(super) trait Summary: Clone + Default {
    fn add(&mut self, manifest: &Manifest);
    /// Takes back what [`Summary::add`] did for this manifest.
    fn remove(&mut self, manifest: &Manifest);
}

impl<T> Carried<T> {
    /// The holder for a catalogue that an edit makes of this one's.
    pub fn passed_on(&self) -> Self {
        Self {
            own: OnceLock::new(),
            inherited: self.own.get().or(self.inherited.as_ref()).cloned(),
        }
    }

    pub fn is_worked_out(&self) -> bool {
        self.own.get().is_some()
    }

    pub fn inherited(&self) -> Option<&WorkedOut<T>> {
        self.inherited.as_deref()
    }

    pub fn get_or_init(&self, catalogue: &Catalogue, work_out: impl FnOnce() -> T) -> &T {
        let own = self.own.get_or_init(|| {
            Arc::new(WorkedOut {
                value: work_out(),
                manifests: catalogue.manifests.clone(),
                zones: catalogue.zones.clone(),
            })
        });
        &own.value
    }
}

impl<T: Summary> Carried<T> {
    pub fn summary(&self, catalogue: &Catalogue) -> &T {
        self.get_or_init(catalogue, || {
            let Some(earlier) = self.inherited() else {
                let mut summary = T::default();
                catalogue.manifests().for_each(|manifest| summary.add(manifest));
                return summary;
            };
            let mut summary = earlier.value.clone();
            for Replacement { old, new, .. } in earlier.replaced_in(catalogue) {
                old.inspect(|old| summary.remove(old));
                new.inspect(|new| summary.add(new));
            }
            summary
        })
    }
}

impl<T> WorkedOut<T> {
    pub fn replaced_in<'a>(
        &'a self,
        catalogue: &'a Catalogue,
    ) -> impl Iterator<Item = Replacement<'a>> {
        replacements(&self.manifests, &catalogue.manifests)
    }
}

impl Catalogue {
    /// What `other` adds, alters or lacks, in the order of the refs.
    pub(crate) fn replaced_in<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = Replacement<'a>> {
        replacements(&self.manifests, &other.manifests)
    }
}

/// The maps skip the branches that they share, so this costs only as much as the edits between them.
fn replacements<'a>(
    old: &'a OrdMap<Ref, Manifest>,
    new: &'a OrdMap<Ref, Manifest>,
) -> impl Iterator<Item = Replacement<'a>> {
    old.diff(new).map(|difference| match difference {
        DiffItem::Add(reference, new) => Replacement { reference, old: None, new: Some(new) },
        DiffItem::Remove(reference, old) => Replacement { reference, old: Some(old), new: None },
        DiffItem::Update { old: (reference, old), new: (_, new) } => {
            Replacement { reference, old: Some(old), new: Some(new) }
        }
    })
}

impl<T> fmt::Debug for Carried<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Carried").field("is_worked_out", &self.is_worked_out()).finish()
    }
}
