//! Ties a release to the bytes that it delivers, so that an audit can reproduce them.

use std::collections::HashMap;
use std::sync::Arc;

use events::EnvironmentId;
use manifests::time::Instant;
use manifests::{Digest, Viewpoint};

use crate::state::Environment;
use crate::{Compiled, Stock};

impl Environment {
    /// What a release records: the digest of its snapshot for no particular audience.
    pub fn snapshot_digest(&self, at: Instant) -> Digest {
        Digest::of(Compiled::alone(self, at, &Viewpoint::default(), None).to_json())
    }
}

/// Gives the digests of one release after another, expanding again only the windows that each moves.
#[derive(Default)]
pub(crate) struct SnapshotDigests(HashMap<EnvironmentId, Arc<Stock>>);

impl SnapshotDigests {
    pub fn of(&mut self, environment: &Environment, at: Instant) -> Digest {
        let stock =
            Arc::new(Stock::new(environment, at, self.0.get(&environment.id).map(Arc::as_ref)));
        self.0.insert(environment.id.clone(), stock.clone());
        Digest::of(
            Compiled::from_stock(stock, environment, at, &Viewpoint::default(), None).to_json(),
        )
    }
}
