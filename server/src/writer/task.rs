//! The writer's loop: commits the orders that are waiting, and between them follows the log.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::bail;
use sqlx::PgPool;
use tokio::sync::{Mutex, OnceCell, mpsc};

use super::commit::Setback;
use super::tracker::Tracker;
use super::{Failure, Job, Part, Reply, WakeUps, unreachable};
use crate::people::directory;
use crate::postgres::Heartbeat;
use crate::{postgres, rebuild};
use decisions::Refusal;

/// The most orders that share a commit.
const BATCH: usize = 256;

pub struct Task {
    pub pool: PgPool,
    pub tracker: Tracker,
    pub heartbeat: Arc<Heartbeat>,
    pub wake_ups: Arc<WakeUps>,
    /// Here and not in `run`, so that the orders outlast a panic.
    pub queue: Mutex<mpsc::Receiver<Job>>,
    pub prepared: OnceCell<()>,
}

impl Task {
    /// Does what must be done once before any write. A node that starts while Postgres is down does it later.
    pub async fn prepare(&self) -> anyhow::Result<()> {
        let prepare = async || {
            let writes = self.tracker.part == Part::Writer;
            if writes {
                postgres::migrate(&self.pool).await?;
            }
            // A halted node cannot fold the whole log, and must leave the tables to those that can.
            match self.tracker.follow(&self.pool).await {
                Ok(()) if writes => rebuild::if_outdated(&self.pool).await,
                Err(failure) if self.tracker.refuse_if_halted().is_ok() => {
                    bail!("could not read the log: {}", failure.cause())
                }
                _ => Ok(()),
            }
        };
        self.prepared.get_or_try_init(prepare).await.copied()
    }

    pub async fn run(self: Arc<Self>) {
        let mut queue = self.queue.lock().await;
        loop {
            let mut jobs = Vec::new();
            tokio::select! {
                // Writing catches up too, so under load the wake-ups can wait.
                biased;
                received = queue.recv_many(&mut jobs, BATCH) => if received == 0 { return },
                () = self.wake_ups.next() => {}
            }
            if !self.is_prepared().await {
                let why = "this node has not reached Postgres since it started";
                refuse(jobs, &Failure::Unavailable(why.into()));
            } else if !jobs.is_empty() {
                self.serve(jobs.into()).await;
            } else if let Some(Err(failure)) =
                self.heartbeat.unless_silent(self.tracker.follow(&self.pool)).await
            {
                tracing::debug!(%failure, "could not follow the log");
            }
        }
    }

    async fn is_prepared(&self) -> bool {
        if !self.prepared.initialized()
            && self.heartbeat.is_answered()
            && let Some(Err(error)) = self.heartbeat.unless_silent(self.prepare()).await
        {
            tracing::warn!(
                error = format!("{error:#}"),
                "still serving from this node's copy of the log"
            );
        }
        self.prepared.initialized()
    }

    /// Answers every job. After a rollback the rest go singly, so that one that fails in SQL fails alone.
    async fn serve(&self, mut jobs: VecDeque<Job>) {
        let mut most = BATCH;
        while !jobs.is_empty() {
            let orders: Vec<_> = jobs.iter().take(most).map(|job| &job.order).collect();
            match self.commit(&orders).await {
                Ok(replies) => jobs
                    .drain(..replies.len())
                    .zip(replies)
                    .for_each(|(job, reply)| job.answer(reply)),
                Err(Setback::Unwritable(failure)) => refuse(jobs.drain(..), &failure),
                Err(Setback::Unanswered { orders }) => {
                    refuse(jobs.drain(..orders), &Failure::Unknown);
                    refuse(
                        jobs.drain(..),
                        &Failure::Unavailable("Postgres failed on an earlier write".into()),
                    );
                }
                Err(Setback::TooSlow { order }) => refuse(jobs.remove(order), &Failure::TooSlow),
                Err(Setback::RolledBack(error)) if most > 1 => {
                    tracing::warn!(%error, "a batch was rolled back; trying its commands singly");
                    most = 1;
                }
                Err(Setback::RolledBack(error)) if directory::is_email_taken(&error) => {
                    refuse(jobs.pop_front(), &Refusal::EmailTaken.into());
                }
                Err(Setback::RolledBack(error)) => refuse(jobs.pop_front(), &unreachable(error)),
            }
        }
    }
}

impl Job {
    fn answer(self, reply: Result<Reply, Failure>) {
        // A client that has hung up changes nothing.
        let _ = self.reply.send(reply);
    }
}

fn refuse(jobs: impl IntoIterator<Item = Job>, failure: &Failure) {
    jobs.into_iter().for_each(|job| job.answer(Err(failure.clone())));
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::Duration;

    use events::{Actor, Command};
    use serde_json::Value;

    use super::super::{Order, Outcome, Writer};
    use super::*;
    use crate::keys;
    use crate::log_copy::LogCopy;
    use crate::postgres::Private;
    use crate::tasks::Tasks;

    #[tokio::test(flavor = "multi_thread")]
    async fn a_command_that_outlasts_the_hold_on_the_head_is_not_tried_again() {
        static TRIES: AtomicU32 = AtomicU32::new(0);
        fn slowly(_: &Outcome) -> Value {
            TRIES.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(Duration::from_secs(12));
            Value::Null
        }
        let data = tempfile::tempdir_in("/tmp").unwrap();
        let private = Private::start(data.path(), None).await.unwrap();
        let heartbeat = Heartbeat::start(&private.options(), data.path().into(), true).await;
        let copy = LogCopy::open(data.path(), |_| true).unwrap();
        let pool = postgres::pool(private.options(), 2);
        let writer =
            Writer::start(pool, copy, Part::Writer, heartbeat, &Tasks::default()).await.unwrap();
        let identity = keys::create(&data.path().join("keys"), false).unwrap();
        let start = |answer| {
            writer.execute(Order::new(Actor::System, Command::StartLog(identity.clone()), answer))
        };

        let (slow, behind_it) = tokio::join!(start(slowly), start(|_| Value::Null));
        assert!(matches!(slow, Err(Failure::TooSlow)), "{slow:?}");
        assert_eq!(TRIES.load(Ordering::SeqCst), 1);
        behind_it.unwrap();
    }
}
