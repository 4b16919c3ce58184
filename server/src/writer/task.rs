//! The writer's loop: lock the head, catch up, decide, append, commit once.

use std::sync::Arc;
use std::time::Duration;

use chrono::{TimeDelta, Utc};
use events::{Record, store};
use projections::State;
use sqlx::PgPool;
use tokio::sync::{Notify, mpsc};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::batch::Batch;
use super::tracker::Tracker;
use super::{Failure, Job, Order, Part, Reply, unreachable};
use crate::decisions::Refusal;
use crate::people::directory;
use crate::{history, postgres};

/// The most orders that share a commit.
const BATCH: usize = 256;

/// Event times never go backwards, so one node with a fast clock would drag every later one along.
const CLOCK_TOLERANCE: TimeDelta = TimeDelta::seconds(5);

/// Longer than Postgres lets anyone wait for the head. It ends a connection that has gone silent.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Task {
    pool: PgPool,
    tracker: Tracker,
    is_prepared: bool,
}

type Replies = Vec<Result<Reply, Failure>>;

/// Why a whole batch did not commit.
enum Setback {
    /// No order could have been written, so there is no use in trying them singly.
    General(Failure),
    /// It was rolled back, perhaps because of one order.
    RolledBack(sqlx::Error),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self::General(failure)
    }
}

impl Task {
    pub fn new(pool: PgPool, tracker: Tracker) -> Self {
        Self { pool, tracker, is_prepared: false }
    }

    /// What must be done once before any write. A node that starts while Postgres is down does it later.
    pub async fn prepare(&mut self) -> anyhow::Result<()> {
        let writes = self.tracker.part == Part::Writer;
        if writes {
            postgres::migrate(&self.pool).await?;
        }
        // A halted node cannot fold the whole log, and must leave the tables to those that can.
        match self.tracker.follow(&self.pool).await {
            Ok(()) if writes => history::renew_read_models(&self.pool).await?,
            Err(failure) if self.tracker.refuse_if_halted().is_ok() => {
                anyhow::bail!("could not read the log: {}", failure.cause())
            }
            _ => {}
        }
        self.is_prepared = true;
        Ok(())
    }

    pub async fn run(mut self, mut queue: mpsc::Receiver<Job>, wake: Arc<Notify>) {
        // A replica passes on no notification.
        let is_brisk = self.tracker.part == Part::Follower;
        let mut poll = interval(Duration::from_millis(if is_brisk { 100 } else { 1000 }));
        poll.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut jobs = Vec::new();
        loop {
            tokio::select! {
                // Writing catches up too, so under load the wake-ups can wait.
                biased;
                received = queue.recv_many(&mut jobs, BATCH) => if received == 0 { return },
                () = wake.notified() => {}
                _ = poll.tick() => {}
            }
            if !self.is_prepared
                && let Err(error) = self.prepare().await
            {
                tracing::warn!(
                    error = format!("{error:#}"),
                    "still serving from this node's copy of the log"
                );
                let failure = Failure::Unavailable(
                    "this node has not reached Postgres since it started".into(),
                );
                jobs.drain(..).for_each(|job| drop(job.reply.send(Err(failure.clone()))));
            } else if !jobs.is_empty() {
                self.serve(std::mem::take(&mut jobs)).await;
            } else if let Ok(Err(failure)) =
                timeout(PATIENCE, self.tracker.follow(&self.pool)).await
            {
                tracing::debug!(%failure, "could not follow the log");
            }
        }
    }

    async fn serve(&self, jobs: Vec<Job>) {
        let (orders, waiting): (Vec<_>, Vec<_>) =
            jobs.into_iter().map(|job| (job.order, job.reply)).unzip();
        let replies = match self.attempt(&orders).await {
            Ok(replies) => replies,
            Err(Setback::General(failure)) => orders.iter().map(|_| Err(failure.clone())).collect(),
            Err(Setback::RolledBack(error)) => {
                tracing::warn!(%error, "a batch was rolled back; trying its commands singly");
                self.singly(&orders).await
            }
        };
        for (waiting, reply) in waiting.into_iter().zip(replies) {
            // A client that has hung up changes nothing.
            let _ = waiting.send(reply);
        }
    }

    async fn singly(&self, orders: &[Order]) -> Replies {
        let mut replies = Vec::new();
        for order in orders.chunks(1) {
            match self.attempt(order).await {
                Ok(reply) => replies.extend(reply),
                Err(Setback::General(failure)) => {
                    replies.push(Err(failure));
                    let untried =
                        Failure::Unavailable("Postgres failed on an earlier write".into());
                    replies.resize_with(orders.len(), || Err(untried.clone()));
                    break;
                }
                Err(Setback::RolledBack(error)) if directory::is_email_taken(&error) => {
                    replies.push(Err(Refusal::EmailTaken.into()));
                }
                Err(Setback::RolledBack(error)) => replies.push(Err(unreachable(error))),
            }
        }
        replies
    }

    async fn attempt(&self, orders: &[Order]) -> Result<Replies, Setback> {
        timeout(PATIENCE, self.commit(orders)).await.unwrap_or(Err(Failure::Unknown.into()))
    }

    /// Refusals wait for the commit too: they may rest on an earlier order of the same batch.
    async fn commit(&self, orders: &[Order]) -> Result<Replies, Setback> {
        self.tracker.refuse_if_halted()?;
        let (mut transaction, head) = store::lock(&self.pool).await.map_err(unreachable)?;
        if check_clock(Utc::now() - head.clock).is_err() {
            // A pause of this process looks just like a wrong clock, so ask once more.
            let again = store::head(&mut *transaction).await.map_err(Setback::RolledBack)?;
            check_clock(Utc::now() - again.clock)?;
        }
        let state = self.tracker.catch_up(&mut transaction, head).await?;
        let keys: Vec<_> =
            orders.iter().filter_map(|it| Some(&it.idempotency.as_ref()?.0)).collect();
        let answers = store::answers(&mut transaction, &keys).await.map_err(Setback::RolledBack)?;

        let mut batch = Batch::new(State::clone(&state), Utc::now(), answers);
        let replies =
            tokio::task::block_in_place(|| orders.iter().map(|order| batch.add(order)).collect());
        batch.write(&mut transaction).await.map_err(Setback::RolledBack)?;
        match transaction.commit().await {
            Ok(()) => self.tracker.committed(batch.state, batch.records),
            Err(error) if self.was_committed(state.size(), batch.records.first()).await? => {
                tracing::warn!(%error, "a commit went unanswered, and is in the log");
            }
            Err(error) => return Err(Setback::RolledBack(error)),
        }
        Ok(replies)
    }

    /// After a commit of unknown outcome, looks for its first record at `position`. Taking the
    /// head first waits out the old transaction, and the random salt makes the record ours alone.
    async fn was_committed(&self, position: u64, first: Option<&Record>) -> Result<bool, Failure> {
        let look = || async {
            let (mut transaction, head) = store::lock(&self.pool).await.map_err(unreachable)?;
            self.tracker.catch_up(&mut transaction, head).await?;
            let stored = store::read(&mut *transaction, position..position + 1).await;
            Ok::<_, Failure>(first.is_some() && stored.map_err(unreachable)?.first() == first)
        };
        for _ in 0..3 {
            match look().await {
                Ok(found) => return Ok(found),
                Err(_) => sleep(Duration::from_millis(500)).await,
            }
        }
        Err(Failure::Unknown)
    }
}

fn check_clock(ahead: TimeDelta) -> Result<(), Failure> {
    if ahead.abs() <= CLOCK_TOLERANCE {
        return Ok(());
    }
    Err(Failure::Unavailable(format!(
        "this node's clock is {:.1} seconds from Postgres's, and may be {} at most; set the clocks",
        ahead.abs().as_seconds_f64(),
        CLOCK_TOLERANCE.num_seconds()
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_more_than_five_seconds_off_either_way_refuses_to_write() {
        assert!(check_clock(TimeDelta::seconds(5)).is_ok());
        assert!(check_clock(TimeDelta::seconds(-5)).is_ok());
        for off in [5_100, -5_100] {
            let refusal = check_clock(TimeDelta::milliseconds(off)).unwrap_err().to_string();
            assert!(refusal.contains("5.1 seconds from Postgres's"), "{refusal}");
        }
    }
}
