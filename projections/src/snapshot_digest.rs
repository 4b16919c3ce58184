//! Ties a release to the bytes that it delivers, so that an audit can reproduce them.

use manifests::time::Instant;
use manifests::{Digest, Viewpoint};

use crate::compile::compile;
use crate::state::Environment;

impl Environment {
    /// What a release records: the digest of its snapshot for no particular audience.
    pub fn snapshot_digest(&self, at: Instant) -> Digest {
        Digest::of(compile(self, at, &Viewpoint::default()).to_json())
    }
}
