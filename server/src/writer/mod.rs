//! The one task in a process that writes to the log and moves the state forward.
//!
//! Requests hand it orders and wait. It owns the transaction, so a client that hangs up cancels
//! nothing, and orders that arrive together share one commit.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use events::store::{self, Key};
use events::{Actor, Command, Recorded};
use manifests::Digest;
use projections::State;
use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use crate::log_copy::LogCopy;
use crate::postgres::{self, Heartbeat};
use crate::tasks::{Importance, Tasks};
use decisions::{Context, Refusal};

mod batch;
mod commit;
mod once;
mod task;
mod tracker;
mod unlogged;
mod wake_ups;

pub use once::{execute_once, execute_once_and_try};
pub use tracker::AWAITS_ACCEPTANCE;
pub use unlogged::Unlogged;
use wake_ups::WakeUps;

/// A command with all that must commit beside its events.
pub struct Order {
    pub actor: Actor,
    pub command: Command,
    /// The `Idempotency-Key`, and the digest of the request that carried it.
    pub idempotency: Option<(Key, Digest)>,
    /// The hash of the token that it came with, which another node may just have revoked.
    pub token: Option<Digest>,
    pub unlogged: Option<Unlogged>,
    /// Words the answer. It runs before the commit, since a repeat must get the same one.
    pub answer: fn(&Outcome) -> Value,
}

/// What a command did.
pub struct Outcome<'a> {
    /// What it was decided on.
    pub before: Context<'a>,
    pub after: &'a State,
    pub events: &'a [Recorded],
}

#[derive(Debug)]
pub struct Reply {
    pub answer: Value,
    /// Whether this is the stored answer to an earlier request with the same key.
    pub repeated: bool,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("nothing was written: {0}")]
    Unavailable(String),
    #[error(
        "the connection to Postgres was lost while committing, so this may or may not have been \
         written; repeat it with the same Idempotency-Key to find out safely"
    )]
    Unknown,
    #[error(
        "nothing was written: this command took longer than the log may be held, and would again; \
         split it into smaller changes"
    )]
    TooSlow,
    #[error("nothing was written: Almanac failed on this command, and has logged why")]
    Internal,
}

impl Failure {
    /// For where nothing was to be written.
    fn cause(&self) -> String {
        if let Self::Unavailable(why) = self { why.clone() } else { self.to_string() }
    }
}

fn unreachable(error: impl Into<sqlx::Error>) -> Failure {
    Failure::Unavailable(postgres::in_words(&error.into()))
}

/// The state, and whether this node can still follow the log.
struct Published {
    state: Arc<State>,
    halt: Option<tracker::Halt>,
}

#[derive(Clone)]
struct SharedCopy(Arc<Mutex<LogCopy>>);

impl SharedCopy {
    fn lock(&self) -> MutexGuard<'_, LogCopy> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Writer,
    /// It gets no orders, and may be reading a replica.
    Follower,
}

/// Tells when the state has moved on.
pub struct StateChanges(watch::Receiver<Published>);

impl StateChanges {
    pub fn mark_seen(&mut self) {
        self.0.mark_unchanged();
    }

    pub async fn next(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

struct Job {
    order: Order,
    reply: oneshot::Sender<Result<Reply, Failure>>,
}

pub struct Writer {
    jobs: mpsc::Sender<Job>,
    published: watch::Receiver<Published>,
    copy: SharedCopy,
    wake_ups: Arc<WakeUps>,
    pool: PgPool,
    /// Anyone can cause a look at the head with an unknown token, so few run at once.
    head_readers: Semaphore,
}

impl Writer {
    const QUEUE: usize = 1024;

    /// Goes on from this node's copy of the log, and starts the tasks. If Postgres answers, it returns
    /// once it has caught up.
    pub async fn start(
        pool: PgPool,
        (copy, state): (LogCopy, State),
        part: Part,
        heartbeat: Arc<Heartbeat>,
        tasks: &Tasks,
    ) -> anyhow::Result<Self> {
        let (jobs, queue) = mpsc::channel(Self::QUEUE);
        let (publisher, published) = watch::channel(Published { state: state.into(), halt: None });
        let copy = SharedCopy(Mutex::new(copy).into());
        let wake_ups = Arc::new(WakeUps::new(pool.clone(), part));
        let may_wait_for_postgres = !heartbeat.is_answered() && copy.lock().can_be_served();
        let task = Arc::new(task::Task {
            // One of its own, which reads cannot drain.
            pool: postgres::pool(pool.connect_options().as_ref().clone(), 1),
            tracker: tracker::Tracker { published: publisher, copy: copy.clone(), part },
            heartbeat,
            wake_ups: wake_ups.clone(),
            queue: queue.into(),
            prepared: Default::default(),
        });
        if !may_wait_for_postgres {
            task.prepare().await?;
        }
        tasks.spawn("writer", Importance::Vital, &task, task::Task::run);
        tasks.spawn("listener", Importance::Secondary, &wake_ups, WakeUps::listen);
        let syncing = (copy.clone(), published.clone());
        tasks.spawn("copy", Importance::Secondary, &syncing, keep_the_copy_synced);
        Ok(Self { jobs, published, copy, wake_ups, pool, head_readers: Semaphore::new(2) })
    }

    /// All that this node knows to be durable.
    pub fn state(&self) -> Arc<State> {
        self.published.borrow().state.clone()
    }

    pub fn changes(&self) -> StateChanges {
        StateChanges(self.published.clone())
    }

    /// Why this node has stopped following the log, if it has.
    pub fn halted(&self) -> Option<Arc<str>> {
        Some(self.published.borrow().halt.as_ref()?.why.clone())
    }

    pub fn size_of_copy(&self) -> u64 {
        self.copy.lock().size()
    }

    /// Makes the first `size` events durable outside the database too.
    pub fn sync_copy(&self, size: u64) -> std::io::Result<()> {
        let file = self.copy.lock().holding(size)?;
        tokio::task::block_in_place(|| file.sync_data())
    }

    /// The state with all that any node has acknowledged, so that a user reads their own write
    /// behind a load balancer. If Postgres does not answer soon, it is the state that there is.
    pub async fn fresh_state(&self) -> Arc<State> {
        let catch_up = async {
            let permit = self.head_readers.acquire().await.ok()?;
            let size = store::head(&self.pool).await.ok()?.size;
            drop(permit);
            let caught_up = |it: &Published| it.state.size() >= size || it.halt.is_some();
            let mut published = self.published.clone();
            if !caught_up(&published.borrow()) {
                self.wake_ups.wake();
            }
            published.wait_for(caught_up).await.ok().map(drop)
        };
        if !matches!(tokio::time::timeout(Duration::from_secs(2), catch_up).await, Ok(Some(()))) {
            tracing::debug!("answering from a state that may be behind the log");
        }
        self.state()
    }

    /// Returns once the order's events are durable and in [`Writer::state`].
    pub async fn execute(&self, order: Order) -> Result<Reply, Failure> {
        let (reply, answer) = oneshot::channel();
        self.jobs.send(Job { order, reply }).await.map_err(|_| Failure::Internal)?;
        answer.await.map_err(|_| Failure::Unknown)?
    }
}

impl Order {
    pub fn new(actor: Actor, command: Command, answer: fn(&Outcome) -> Value) -> Self {
        Self { actor, command, idempotency: None, token: None, unlogged: None, answer }
    }

    #[must_use]
    pub fn with(self, unlogged: Unlogged) -> Self {
        Self { unlogged: Some(unlogged), ..self }
    }
}

/// A power cut could otherwise take a stop out of the copy half a minute after it was served, and
/// leave no trace. Syncing here keeps that cost out of commits.
async fn keep_the_copy_synced((copy, mut published): (SharedCopy, watch::Receiver<Published>)) {
    while published.changed().await.is_ok() {
        let file = copy.lock().holding(0);
        if let Ok(Err(error)) = tokio::task::spawn_blocking(|| file?.sync_data()).await {
            tracing::debug!(%error, "could not sync this node's copy of the log");
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}
