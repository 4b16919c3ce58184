//! The writer's loops: two commit the jobs that are waiting, and one follows the log.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::bail;
use sqlx::PgPool;
use tokio::sync::{Mutex, OnceCell, mpsc};

use super::commit::CommitFailure;
use super::job::Queued;
use crate::log::tracker::Tracker;
use crate::log::wake_ups::WakeUps;
use crate::log::{Failure, NodeRole, SideRows, rebuild};
use crate::postgres::{self, Heartbeat};

/// The most jobs that share a commit.
const BATCH: usize = 256;

/// Stops have a queue and a connection of their own, so that they wait behind no other command.
#[derive(Clone, Copy)]
pub enum Lane {
    Stops,
    Others,
}

pub struct Worker {
    pub pool: PgPool,
    pub tracker: Tracker,
    pub heartbeat: Arc<Heartbeat>,
    pub side_rows: &'static dyn SideRows,
    pub wake_ups: Arc<WakeUps>,
    /// In the order of `Lane`. The queues are here and not in `run`, so that the jobs outlast a panic.
    pub queues: [Mutex<mpsc::Receiver<Queued>>; 2],
    pub prepared: OnceCell<()>,
}

impl Worker {
    /// Does what must be done once before any write. A node that starts while Postgres is down does it later.
    pub async fn prepare(&self) -> anyhow::Result<()> {
        let prepare = async || {
            let writes = self.tracker.role == NodeRole::Writer;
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

    pub async fn run(self: Arc<Self>, lane: Lane) {
        let mut queue = self.queues[lane as usize].lock().await;
        let mut jobs = Vec::new();
        while queue.recv_many(&mut jobs, BATCH).await > 0 {
            let jobs = std::mem::take(&mut jobs);
            if self.is_prepared().await {
                self.serve(jobs.into(), lane).await;
            } else {
                let why = "this node has not reached Postgres since it started";
                refuse(jobs, &Failure::Unavailable(why.into()));
            }
        }
    }

    pub async fn follow(self: Arc<Self>) {
        loop {
            self.wake_ups.next().await;
            if self.is_prepared().await {
                self.catch_up().await;
            }
        }
    }

    async fn catch_up(&self) {
        if let Some(Err(failure)) =
            self.heartbeat.unless_silent(self.tracker.follow(&self.pool)).await
        {
            tracing::debug!(%failure, "could not follow the log");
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
    async fn serve(&self, mut jobs: VecDeque<Queued>, lane: Lane) {
        let mut most = BATCH;
        let mut has_caught_up = false;
        while !jobs.is_empty() {
            let batch: Vec<_> = jobs.iter().take(most).map(|queued| &queued.job).collect();

            match self.commit(&batch, lane, !has_caught_up).await {
                Err(CommitFailure::GaveWay { job }) => refuse(jobs.remove(job), &Failure::GaveWay),
                Err(CommitFailure::FarBehind) => {
                    has_caught_up = true;
                    self.catch_up().await;
                }
                Ok(replies) => jobs
                    .drain(..replies.len())
                    .zip(replies)
                    .for_each(|(job, reply)| job.finish(reply)),
                Err(CommitFailure::Unwritable(failure)) => refuse(jobs.drain(..), &failure),
                Err(CommitFailure::Unanswered { jobs: count }) => {
                    refuse(jobs.drain(..count), &Failure::Unknown);
                    refuse(
                        jobs.drain(..),
                        &Failure::Unavailable("Postgres failed on an earlier write".into()),
                    );
                }
                Err(CommitFailure::TooSlow { job }) => refuse(jobs.remove(job), &Failure::TooSlow),
                Err(CommitFailure::RolledBack(error)) if most > 1 => {
                    tracing::warn!(%error, "a batch was rolled back; trying its commands singly");
                    most = 1;
                }
                Err(CommitFailure::RolledBack(error)) => {
                    let refusal = self.side_rows.refusal(&error).map(Failure::Refused);
                    refuse(
                        jobs.pop_front(),
                        &refusal.unwrap_or_else(|| Failure::of_postgres(error)),
                    );
                }
            }
        }
    }
}

fn refuse(jobs: impl IntoIterator<Item = Queued>, failure: &Failure) {
    jobs.into_iter().for_each(|job| job.finish(Err(failure.clone())));
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::Duration;

    use decisions::Refusal;
    use events::Command;

    use super::*;
    use crate::log::copy::LogCopy;
    use crate::log::{Opening, Outcome, SideRow, WriteRequest, Writer, keys};
    use crate::postgres::Private;

    struct NoRows;

    impl SideRows for NoRows {
        fn of(&self, _: &Outcome) -> Vec<Box<dyn SideRow>> {
            Vec::new()
        }

        fn refusal(&self, _: &sqlx::Error) -> Option<Refusal> {
            None
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_command_that_outlasts_the_hold_on_the_head_is_not_tried_again() {
        static TRIES: AtomicU32 = AtomicU32::new(0);
        fn slowly(_: &Outcome) -> Option<()> {
            TRIES.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(Duration::from_secs(12));
            Some(())
        }
        let data = tempfile::tempdir_in("/tmp").unwrap();
        let private = Private::start(data.path(), None).await.unwrap();
        let heartbeat = Heartbeat::start(&private.options(), data.path().into(), true).await;
        let (copy, state) = LogCopy::open(data.path(), |_| true).unwrap();
        let pool = postgres::pool(private.options(), 2);
        let role = NodeRole::Writer;
        let opening = Opening { pool, copy, state, role, heartbeat, side_rows: &NoRows };
        let (writer, tasks) = Writer::open(opening).await.unwrap();
        let _running = tasks.map(|task| tokio::spawn((task.run)()));
        let identity = keys::create(&data.path().join("keys"), false).unwrap();
        let start = || WriteRequest::by_the_system(Command::StartLog(identity.clone()));

        let (slow, behind_it) =
            tokio::join!(writer.execute_and_answer(start(), slowly), writer.execute(start()));
        assert!(matches!(slow, Err(Failure::TooSlow)), "{slow:?}");
        assert_eq!(TRIES.load(Ordering::SeqCst), 1);
        behind_it.unwrap();
    }
}
