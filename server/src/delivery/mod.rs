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
use manifests::Viewpoint;
use manifests::time::Instant;
use projections::Environment;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::{Mutex, Semaphore};

use crate::http::{ApiError, App, Caller, EnvironmentPath, Params, Path, Result};

mod prepared;
mod preview;

use prepared::Prepared;
use preview::Preview;

/// How many audiences of one environment have their snapshot kept ready.
const AUDIENCES_KEPT: usize = 512;

pub struct Delivery {
    slots: RwLock<HashMap<EnvironmentId, HashMap<Viewpoint, Arc<Slot>>>>,
    /// A look at the past folds the log again, so few run at once.
    replays: Semaphore,
}

/// The last snapshot of one audience. Its lock is held while the next is compiled, so a crowd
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
        viewpoint: &Viewpoint,
        key: &SigningKey,
    ) -> (Arc<Prepared>, Instant) {
        let slot = self.slot(&environment.id, viewpoint);
        let mut slot = slot.lock().await;
        // Read under the lock, so that a poll that waited cannot put back an earlier span.
        let now = Utc::now();
        let prepared = match slot.take().filter(|it| it.serves(environment, now)) {
            Some(prepared) => prepared,
            None => tokio::task::block_in_place(|| Prepared::new(environment, viewpoint, now, key))
                .into(),
        };
        (slot.insert(prepared).clone(), now)
    }

    fn slot(&self, id: &EnvironmentId, viewpoint: &Viewpoint) -> Arc<Slot> {
        let slots = self.slots.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = slots.get(id).and_then(|audiences| audiences.get(viewpoint)) {
            return known.clone();
        }
        drop(slots);
        let mut slots = self.slots.write().unwrap_or_else(PoisonError::into_inner);
        let audiences = slots.entry(id.clone()).or_default();
        // Where the settings declare no platforms, a poll can make up any number of them.
        if audiences.len() >= AUDIENCES_KEPT {
            audiences.extract_if(|_, _| true).next();
        }
        audiences.entry(viewpoint.clone()).or_default().clone()
    }
}

#[derive(Default, Deserialize, JsonSchema)]
struct Poll {
    #[serde(flatten)]
    viewpoint: Viewpoint,
    #[serde(flatten)]
    preview: Preview,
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
    let asked = query.map(|query| Params::<Poll>::parse(Some(&query))).transpose()?;
    let Poll { viewpoint, preview } = asked.unwrap_or_default();
    match &caller {
        _ if !preview.is_asked_for() => {
            admit(environment, &viewpoint)?;
            let key = &node.keys.snapshot;
            let (prepared, now) = node.delivery.current(environment, &viewpoint, key).await;
            Ok(prepared.respond(&headers, now))
        }
        Caller::Staff(staff) => preview.respond(&node, staff, environment, &viewpoint).await,
        Caller::Server(_) => {
            Err(ApiError::forbidden("at, asOf and change are for staff, not for a server token"))
        }
    }
}

/// A misspelt platform would get a snapshot without its content, and nobody would notice.
fn admit(environment: &Environment, viewpoint: &Viewpoint) -> Result<()> {
    environment.catalogue.refuses(viewpoint).map_or(Ok(()), |fault| Err(vec![fault].into()))
}
