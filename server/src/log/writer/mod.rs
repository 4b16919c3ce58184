//! The one task in a process that writes to the log and moves the state forward.
//!
//! Requests hand it commands and wait. It owns the transaction, so a client that hangs up cancels
//! nothing, and commands that arrive together share one commit.

use std::sync::Arc;

use projections::State;
use prometheus::Histogram;
use serde::Serialize;
use sqlx::PgPool;
use tokio::sync::{mpsc, oneshot, watch};

use super::copy::LogCopy;
use super::tracker::{Published, SharedCopy, Tracker};
use super::wake_ups::WakeUps;
use super::{Failure, NodeRole, Outcome, Reader, Reply, SideRows, WriteRequest};
use crate::metrics;
use crate::postgres::{self, Heartbeat};
use crate::tasks::Task;

mod batch;
mod commit;
mod job;
mod once;
mod worker;

use job::{Job, Queued};
pub use once::{execute_once, execute_once_and_try};
use worker::Worker;

/// How many commands may wait. Further callers wait for room.
const QUEUE: usize = 1024;

/// A handle, which is cheap to clone.
#[derive(Clone)]
pub struct Writer {
    pub reader: Reader,
    pub latency: Histogram,
    queue: mpsc::Sender<Queued>,
}

/// What a writer starts from.
pub struct Opening {
    pub pool: PgPool,
    pub copy: LogCopy,
    /// The state that the events in `copy` give.
    pub state: State,
    pub role: NodeRole,
    pub heartbeat: Arc<Heartbeat>,
    pub side_rows: &'static dyn SideRows,
}

impl Writer {
    /// Goes on from this node's copy of the log. If Postgres answers, it returns once it has caught
    /// up. Nothing is written or followed until the tasks that it gives are started.
    pub async fn open(opening: Opening) -> anyhow::Result<(Self, [Task; 3])> {
        let Opening { pool, copy, state, role, heartbeat, side_rows } = opening;
        let may_wait_for_postgres = !heartbeat.is_answered() && copy.can_be_served();
        let (queue, jobs) = mpsc::channel(QUEUE);
        let (publisher, published) = watch::channel(Published { state: state.into(), halt: None });
        let copy = SharedCopy::new(copy);
        let wake_ups = Arc::new(WakeUps::new(pool.clone(), role));
        let worker = Arc::new(Worker {
            // A connection of the writer's own, which reads cannot take.
            pool: postgres::pool(pool.connect_options().as_ref().clone(), 1),
            tracker: Tracker { published: publisher, copy: copy.clone(), role },
            heartbeat,
            side_rows,
            wake_ups: wake_ups.clone(),
            queue: jobs.into(),
            prepared: Default::default(),
        });
        if !may_wait_for_postgres {
            worker.prepare().await?;
        }
        let reader = Reader::new(published, copy, wake_ups.clone(), pool);
        let tasks = [
            Task::new("writer", &worker, Worker::run).vital(),
            Task::new("listener", &wake_ups, WakeUps::listen),
            Task::new("copy", &reader, Reader::keep_the_copy_synced),
        ];
        let help = "The time from queueing a command until it is committed or refused.";
        let latency = metrics::latency("command_duration_seconds", help);
        Ok((Self { reader, latency, queue }, tasks))
    }

    /// Returns once the command's events are durable and in [`Reader::state`].
    pub async fn execute(&self, request: WriteRequest) -> Result<(), Failure> {
        self.execute_and_answer(request, |_| Some(())).await.map(drop)
    }

    /// The same, with an answer. `answer` runs before the commit, so that the answer can be stored
    /// with the request's `Idempotency-Key`. If it gives nothing, that is a bug, and nothing is written.
    pub async fn execute_and_answer<A: Serialize + Send + 'static>(
        &self,
        request: WriteRequest,
        answer: impl Fn(&Outcome) -> Option<A> + Send + Sync + 'static,
    ) -> Result<Reply<A>, Failure> {
        match self.submit(Job::new(request, answer)).await? {
            Reply::First(answer) => answer.downcast().map(Reply::First).ok_or(Failure::Internal),
            Reply::Repeated(stored) => Ok(Reply::Repeated(stored)),
        }
    }

    async fn submit(&self, job: Job) -> job::Verdict {
        let _timer = self.latency.start_timer();
        let (reply, verdict) = oneshot::channel();
        self.queue.send(Queued { job, reply }).await.map_err(|_| Failure::Internal)?;
        verdict.await.map_err(|_| Failure::Unknown)?
    }
}
