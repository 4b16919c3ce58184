//! Serves snapshots from memory.
//!
//! No timer starts or ends a window. A poll compares the clock and the state with the snapshot that
//! is prepared, and the first poll to find it out of date prepares the next.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::response::Response;
use chrono::Utc;
use ed25519_dalek::SigningKey;
use events::EnvironmentId;
use manifests::time::Instant;
use projections::Environment;
use tokio::sync::{Mutex, Semaphore};

use crate::http::{ApiError, App, Caller, EnvironmentPath, Params, Path, Result};

mod prepared;
mod preview;

use prepared::Prepared;
use preview::Preview;

pub struct Delivery {
    slots: RwLock<HashMap<EnvironmentId, Arc<Slot>>>,
    /// A look at the past folds the log again, so few run at once.
    replays: Semaphore,
}

/// The last snapshot of one environment. Its lock is held while the next is compiled, so a crowd
/// of polls at a boundary compiles it once.
type Slot = Mutex<Option<Arc<Prepared>>>;

impl Default for Delivery {
    fn default() -> Self {
        Self { slots: RwLock::default(), replays: Semaphore::new(2) }
    }
}

impl Delivery {
    /// The snapshot for this instant, with the instant.
    async fn current(
        &self,
        environment: &Environment,
        key: &SigningKey,
    ) -> (Arc<Prepared>, Instant) {
        let slot = self.slot(&environment.id);
        let mut slot = slot.lock().await;
        // Read under the lock, so that a poll that waited cannot put back an earlier span.
        let now = Utc::now();
        let prepared = match slot.take().filter(|it| it.serves(environment, now)) {
            Some(prepared) => prepared,
            None => tokio::task::block_in_place(|| Prepared::new(environment, now, key)).into(),
        };
        (slot.insert(prepared).clone(), now)
    }

    fn slot(&self, id: &EnvironmentId) -> Arc<Slot> {
        let known = self.slots.read().unwrap_or_else(PoisonError::into_inner).get(id).cloned();
        known.unwrap_or_else(|| {
            let mut slots = self.slots.write().unwrap_or_else(PoisonError::into_inner);
            slots.entry(id.clone()).or_default().clone()
        })
    }
}

/// The signed snapshot, or with `at`, `asOf` or `change`, an unsigned preview for staff.
pub async fn poll(
    State(node): App,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response> {
    let environment = caller.environment(&path.into())?;
    let preview = query.map(|query| Params::<Preview>::parse(Some(&query))).transpose()?;
    match (preview.filter(Preview::is_asked_for), &caller) {
        (None, _) => {
            let (prepared, now) = node.delivery.current(environment, &node.keys.snapshot).await;
            Ok(prepared.respond(&headers, now))
        }
        (Some(preview), Caller::Staff(staff)) => preview.respond(&node, staff, environment).await,
        (Some(_), Caller::Server(_)) => {
            Err(ApiError::forbidden("at, asOf and change are for staff, not for a server token"))
        }
    }
}
