//! Reads the state that the log gives.

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use events::store;
use projections::State;
use sqlx::PgPool;
use tokio::sync::{Semaphore, watch};

use super::copy::LogCopy;
use super::tracker::{Published, SharedCopy};
use super::wake_ups::WakeUps;

/// How long `fresh_state` waits for Postgres.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(2);

/// A handle, which is cheap to clone.
#[derive(Clone)]
pub struct Reader(Arc<Shared>);

struct Shared {
    published: watch::Receiver<Published>,
    copy: SharedCopy,
    wake_ups: Arc<WakeUps>,
    pool: PgPool,
    /// Anyone can cause a read of the head with an unknown token, so few such reads run at once.
    head_readers: Semaphore,
}

/// Tells when the state has moved on.
pub struct StateChanges(watch::Receiver<Published>);

impl Reader {
    pub(super) fn new(
        published: watch::Receiver<Published>,
        copy: SharedCopy,
        wake_ups: Arc<WakeUps>,
        pool: PgPool,
    ) -> Self {
        Self(Arc::new(Shared { published, copy, wake_ups, pool, head_readers: Semaphore::new(2) }))
    }

    /// The state with every event that this node knows to be durable.
    pub fn state(&self) -> Arc<State> {
        self.0.published.borrow().state.clone()
    }

    /// The state with all that any node has acknowledged, so that a user reads their own write
    /// behind a load balancer. If Postgres does not answer soon, it is the same as `state`.
    pub async fn fresh_state(&self) -> Arc<State> {
        let Shared { published, wake_ups, pool, head_readers, .. } = &*self.0;
        let catch_up = async {
            let permit = head_readers.acquire().await.ok()?;
            let size = store::head(pool).await.ok()?.size;
            drop(permit);
            let is_caught_up =
                |latest: &Published| latest.state.size() >= size || latest.halt.is_some();
            let mut published = published.clone();
            if !is_caught_up(&published.borrow()) {
                wake_ups.wake();
            }
            published.wait_for(is_caught_up).await.ok().map(drop)
        };
        if !matches!(tokio::time::timeout(LONGEST_CATCH_UP, catch_up).await, Ok(Some(()))) {
            tracing::debug!("answering from a state that may be behind the log");
        }
        self.state()
    }

    pub fn changes(&self) -> StateChanges {
        StateChanges(self.0.published.clone())
    }

    /// Why this node has stopped following the log, if it has.
    pub fn halted(&self) -> Option<Arc<str>> {
        Some(self.0.published.borrow().halt.as_ref()?.why.clone())
    }

    /// How many events the node's own copy holds.
    pub fn size_of_copy(&self) -> u64 {
        self.0.copy.lock().size()
    }

    /// The node's own copy. Commits wait for this lock, so hold it only for a moment.
    pub fn copy(&self) -> MutexGuard<'_, LogCopy> {
        self.0.copy.lock()
    }

    /// Makes the first `size` events durable outside the database too.
    pub(super) fn sync_copy(&self, size: u64) -> std::io::Result<()> {
        let file = self.0.copy.lock().holding(size)?;
        tokio::task::block_in_place(|| file.sync_data())
    }

    /// Without this, a power cut could take a stop out of the copy half a minute after it was
    /// served, and leave no trace. Syncing in a task keeps that cost out of commits.
    pub(super) async fn keep_the_copy_synced(self) {
        let mut changes = self.changes();
        loop {
            changes.next().await;
            let file = self.0.copy.lock().holding(0);
            if let Ok(Err(error)) = tokio::task::spawn_blocking(|| file?.sync_data()).await {
                tracing::debug!(%error, "could not sync this node's copy of the log");
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }
}

impl StateChanges {
    pub fn mark_seen(&mut self) {
        self.0.mark_unchanged();
    }

    /// Returns once there is a state that has not been seen.
    pub async fn next(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}
