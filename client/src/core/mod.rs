//! The part of the client that does no I/O and reads no clock. The caller brings the bytes and the
//! time, so this also runs in WebAssembly or behind a C interface.

use std::sync::Arc;
use std::time::Duration;

use manifests::snapshot::FORMAT;

use crate::{Error, Instant, Snapshot, Viewpoint};

mod by_name;
mod held;
mod signature;
mod tracker;

pub use held::Held;
pub use signature::{Signed, TrustedKey};
pub use tracker::{Tracker, Update};

/// How far ahead of this machine's clock a sound node's may be.
const CLOCK_TOLERANCE: Duration = Duration::from_secs(10);

/// The fleet view reads this ETag as release 0. With no ETag at all, a server that refuses every
/// snapshot would look current.
const NOTHING_HELD: &str = "\"0-0-none\"";

/// Verifies each snapshot that it is given, and holds the latest good one.
#[derive(Debug)]
pub struct Core {
    /// `game/environment`.
    expected: String,
    viewpoint: Viewpoint,
    keys: Vec<TrustedKey>,
    held: Option<Arc<Held>>,
}

impl Core {
    /// A snapshot must be of this game and environment, and signed by one of `keys`.
    pub fn new(game: &str, environment: &str, keys: Vec<TrustedKey>) -> Self {
        let expected = format!("{game}/{environment}");
        Self { expected, viewpoint: Viewpoint::default(), keys, held: None }
    }

    /// Expects snapshots for one platform, region or build target. One already held is dropped.
    #[must_use]
    pub fn with_viewpoint(self, viewpoint: Viewpoint) -> Self {
        Self { viewpoint, held: None, ..self }
    }

    /// Whom to poll for. [`Viewpoint::parameters`] gives the query.
    pub fn viewpoint(&self) -> &Viewpoint {
        &self.viewpoint
    }

    /// What to send as `If-None-Match`.
    pub fn etag(&self) -> &str {
        self.held.as_ref().map_or(NOTHING_HELD, |held| &held.etag)
    }

    pub fn keys(&self) -> &[TrustedKey] {
        &self.keys
    }

    /// Trusts these keys from now on, in place of the others. The held snapshot stays.
    pub fn set_keys(&mut self, keys: Vec<TrustedKey>) {
        self.keys = keys;
    }

    /// The last snapshot that was accepted.
    pub fn held(&self) -> Result<Arc<Held>, Error> {
        self.held.clone().ok_or(Error::NoSnapshot)
    }

    /// Verifies `offered` and holds it. After an error, the snapshot that was held stays.
    pub fn accept(&mut self, offered: Signed, now: Instant) -> Result<Arc<Held>, Error> {
        if !self.keys.iter().any(|key| key.has_signed(&offered)) {
            return Err(Error::Unsigned);
        }
        let snapshot: Snapshot = serde_json::from_slice(&offered.bytes)
            .map_err(|error| Error::Unreadable(error.to_string()))?;
        if snapshot.format != FORMAT {
            return Err(Error::Unreadable(format!("its format is {}", snapshot.format)));
        }
        // One key signs for every environment, audience and time, so a good signature is not enough.
        let found = format!("{}/{}", snapshot.game, snapshot.environment);
        if found != self.expected {
            return Err(Error::Misdirected { expected: self.expected.clone(), found });
        }
        if snapshot.audience != self.viewpoint {
            return Err(for_another_audience(&snapshot, &self.viewpoint));
        }
        if self.held.as_ref().is_some_and(|held| is_stale(&snapshot, &held.snapshot, now)) {
            return Err(Error::Stale);
        }
        let Signed { bytes, signatures, etag } = offered;
        Ok(self.held.insert(Arc::new(Held { snapshot, bytes, signatures, etag })).clone())
    }
}

fn for_another_audience(snapshot: &Snapshot, wanted: &Viewpoint) -> Error {
    let describe = |audience| format!("{}/{} for {audience}", snapshot.game, snapshot.environment);
    Error::Misdirected { expected: describe(wanted), found: describe(&snapshot.audience) }
}

/// Whether taking `offered` in place of `held` would go back. A lower epoch or position always does,
/// since it could undo a stop. An earlier date does too, unless `held` is dated in the future: then
/// it came from a node with a wrong clock, and `offered` puts that right.
fn is_stale(offered: &Snapshot, held: &Snapshot, now: Instant) -> bool {
    let place = |snapshot: &Snapshot| (snapshot.epoch, snapshot.log_position);
    if place(offered) != place(held) {
        return place(offered) < place(held);
    }
    offered.valid_from < held.valid_from && held.valid_from <= now + CLOCK_TOLERANCE
}
