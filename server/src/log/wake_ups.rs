//! Tells the writer when to look for other nodes' events.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use events::store;
use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::NodeRole;
use crate::postgres;

pub struct WakeUps {
    pool: PgPool,
    wanted: Notify,
    /// Whether notifications may not arrive, so that only polling Postgres finds a new event soon.
    must_poll_often: AtomicBool,
}

impl WakeUps {
    pub fn new(pool: PgPool, role: NodeRole) -> Self {
        // A delivery node's address may lead to a replica at any time, which notifies nobody.
        Self { pool, wanted: Notify::new(), must_poll_often: (role == NodeRole::Follower).into() }
    }

    pub fn wake(&self) {
        self.wanted.notify_one();
    }

    /// Returns when the writer should read the log's head again.
    pub async fn next(&self) {
        let interval = if self.must_poll_often.load(Ordering::Relaxed) { 100 } else { 1000 };
        let _ = timeout(Duration::from_millis(interval), self.wanted.notified()).await;
    }

    /// Wakes the writer when any node appends. It ends where Postgres's notifications cannot arrive.
    pub async fn listen(self: Arc<Self>) {
        while let Err(error) = self.pass_notifications_on().await {
            tracing::debug!(%error, "not hearing of other nodes' writes");
            sleep(Duration::from_secs(1)).await;
        }
        self.must_poll_often.store(true, Ordering::Relaxed);
    }

    async fn pass_notifications_on(&self) -> sqlx::Result<()> {
        if !postgres::in_time(postgres::can_listen(&self.pool.connect_options())).await? {
            return Ok(());
        }
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen(store::CHANNEL).await?;
        loop {
            listener.recv().await?;
            self.wake();
        }
    }
}
