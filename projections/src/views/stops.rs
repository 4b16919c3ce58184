//! A stop, with what it takes off the air.

use api::{Casualty, StopView};
use manifests::Ref;

use crate::state::{Environment, Stop};

impl Environment {
    /// What a stop of `reference` takes down with it.
    pub fn casualties(&self, reference: &Ref) -> Vec<Casualty> {
        let others = self
            .catalogue
            .taken_down_by([reference])
            .into_iter()
            .filter(|other| *other != reference);
        others
            .map(|other| Casualty { reference: other.clone(), name: self.catalogue.name_of(other) })
            .collect()
    }

    pub fn stop_view(&self, reference: &Ref) -> Option<StopView> {
        let Stop { reason, by, at } = self.stops.get(reference)?.clone();
        Some(StopView {
            reference: reference.clone(),
            name: self.catalogue.name_of(reference),
            reason,
            stopped_by: by,
            stopped_at: at,
            takes_down: self.casualties(reference),
        })
    }
}
