//! One transaction of the writer: lock the head, catch up, decide, append, commit.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use chrono::Utc;
use events::Record;
use events::store::{self, Head};
use projections::State;
use sqlx::{Connection, PgConnection, Postgres, Transaction};

use super::batch::{Batch, Writing};
use super::job::{Job, Verdict};
use super::right_of_way;
use super::worker::{Lane, Worker};
use crate::clock;
use crate::log::Failure;
use crate::log::tracker::Turn;
use crate::postgres::{Lease, in_time};

/// Once a batch has been deciding for this long, the other jobs wait for the next, so that a stop can
/// come between.
const LONGEST_BATCH: Duration = Duration::from_millis(20);

/// A node that is further behind than this many events catches up before it holds the head.
const FAR_BEHIND: u64 = 1000;

/// A job that took this long is taken for the cause if its transaction then fails.
const SLOW_JOB: Duration = Duration::from_secs(5);

type Replies = Vec<Verdict>;

/// Why a batch is not known to have committed.
pub enum CommitFailure {
    /// No job could have been written, so there is no use in trying them singly.
    Unwritable(Failure),
    /// It was rolled back, perhaps because of one job.
    RolledBack(sqlx::Error),
    /// It was rolled back because of the job at this index, which would take as long again.
    TooSlow { job: usize },
    /// Nothing was tried, since catching up would have held the head for long.
    FarBehind,
    /// It was rolled back to let a stop go first. The job at this index is its largest.
    GaveWay { job: usize },
    /// The commit of this many jobs was sent, and its outcome could not be learnt.
    Unanswered { jobs: usize },
}

impl From<Failure> for CommitFailure {
    fn from(failure: Failure) -> Self {
        Self::Unwritable(failure)
    }
}

impl From<sqlx::Error> for CommitFailure {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            sqlx::Error::Io(cause) if cause.kind() == ErrorKind::TimedOut => {
                Failure::of_postgres(error).into()
            }
            _ => Self::RolledBack(error),
        }
    }
}

/// Jobs that are decided and written, and lack only the commit.
struct Written<'db> {
    transaction: Transaction<'db, Postgres>,
    batch: Batch,
    replies: Replies,
    turn: Turn<'db>,
}

impl Worker {
    /// Gives the replies to the first of `jobs`, and to at least one. Refusals wait for the commit
    /// too: they may rest on an earlier job of the same batch.
    pub async fn commit(
        &self,
        jobs: &[&Job],
        lane: Lane,
        may_catch_up_first: bool,
    ) -> Result<Replies, CommitFailure> {
        self.tracker.refuse_if_halted()?;
        let mut db =
            self.unless_silent(Lease::of(&self.pool)).await?.map_err(Failure::of_postgres)?;
        let Written { transaction, batch, replies, turn } =
            self.unless_silent(self.write(&mut db, jobs, lane, may_catch_up_first)).await??;
        let unanswered = CommitFailure::Unanswered { jobs: replies.len() };
        let Some(committed) = self.heartbeat.unless_silent(in_time(transaction.commit())).await
        else {
            return Err(unanswered);
        };
        let Err(error) = committed else {
            self.tracker.committed(turn, batch.state, batch.records);
            db.give_back();
            return Ok(replies);
        };
        drop(turn);
        drop(db);
        let position = batch.state.size() - batch.records.len() as u64;
        let lookup = self.was_committed(position, batch.records.first());
        match self.heartbeat.unless_silent(lookup).await.flatten() {
            Some(true) => {
                tracing::warn!(%error, "a commit went unanswered, and is in the log");
                Ok(replies)
            }
            Some(false) => Err(error.into()),
            None => Err(unanswered),
        }
    }

    async fn write<'db>(
        &'db self,
        db: &'db mut PgConnection,
        jobs: &[&Job],
        lane: Lane,
        may_catch_up_first: bool,
    ) -> Result<Written<'db>, CommitFailure> {
        let locked = match lane {
            Lane::Stops => in_time(right_of_way::claim(db)).await,
            Lane::Others => in_time(store::lock(db)).await,
        };
        let (mut transaction, head) = locked.map_err(Failure::of_postgres)?;
        if may_catch_up_first && head.size > self.tracker.size() + FAR_BEHIND {
            in_time(transaction.rollback()).await?;
            return Err(CommitFailure::FarBehind);
        }
        require_a_right_clock(&mut transaction, &head).await?;
        let turn = self.tracker.turn().await;
        let state = self.tracker.catch_up(&turn, &mut transaction, head).await?;
        let keys: Vec<_> =
            jobs.iter().filter_map(|job| Some(&job.request.idempotency.as_ref()?.0)).collect();
        let answers = in_time(store::answers(&mut transaction, &keys)).await?;

        let mut batch = Batch::new(State::clone(&state), clock::now(), self.side_rows, answers);
        let (replies, last_took) = tokio::task::block_in_place(|| decide(&mut batch, jobs));
        let write = async {
            let writing = batch.write(&mut transaction, matches!(lane, Lane::Others)).await?;
            // A refusal writes nothing, and only the commit would show that Postgres gave up on it.
            if last_took >= SLOW_JOB {
                transaction.ping().await?;
            }
            Ok(writing)
        };
        match in_time(write).await {
            Ok(Writing::Done) => Ok(Written { transaction, batch, replies, turn }),
            Ok(Writing::GaveWay) => {
                in_time(transaction.rollback()).await?;
                let largest = (0..batch.shares.len()).max_by_key(|&job| batch.shares[job]);
                Err(CommitFailure::GaveWay { job: largest.unwrap_or(0) })
            }
            Err(_) if last_took >= SLOW_JOB => {
                Err(CommitFailure::TooSlow { job: replies.len() - 1 })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// After a commit of unknown outcome, looks for its first record at `position`. Taking the
    /// head first waits out the old transaction, and the random salt makes the record ours alone.
    async fn was_committed(&self, position: u64, first: Option<&Record>) -> Option<bool> {
        let look_up = async || {
            let mut db = Lease::of(&self.pool).await.ok()?;
            let (mut transaction, head) = in_time(store::lock(&mut db)).await.ok()?;
            self.tracker.catch_up(&self.tracker.turn().await, &mut transaction, head).await.ok()?;
            let stored =
                in_time(store::read(&mut *transaction, position..position + 1)).await.ok()?;
            Some(first.is_some() && stored.first() == first)
        };
        for _ in 0..3 {
            if let Some(found) = look_up().await {
                return Some(found);
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        None
    }

    /// Gives `work` up if Postgres stops answering. It is only for work that commits nothing, since
    /// the failure says that nothing was written.
    async fn unless_silent<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        let outcome = self.heartbeat.unless_silent(work).await;
        outcome.ok_or_else(|| {
            Failure::Unavailable("Postgres has stopped answering; try again shortly".into())
        })
    }
}

/// Gives the replies to as many jobs as there was time for, and how long the last of them took.
fn decide(batch: &mut Batch, jobs: &[&Job]) -> (Replies, Duration) {
    let began = Instant::now();
    let mut replies = Vec::new();
    let mut last_took = Duration::ZERO;
    for job in jobs {
        let job_began = Instant::now();
        replies.push(batch.add(job));
        last_took = job_began.elapsed();
        if began.elapsed() >= LONGEST_BATCH {
            break;
        }
    }
    (replies, last_took)
}

/// Event times never go backwards, so one node with a fast clock would drag every later one along.
async fn require_a_right_clock(
    transaction: &mut PgConnection,
    head: &Head,
) -> Result<(), CommitFailure> {
    if clock::fault_of(Utc::now() - head.clock).is_none() {
        return Ok(());
    }
    // A pause of this process looks just like a wrong clock, so ask once more.
    let again = in_time(store::head(transaction)).await?;
    clock::fault_of(Utc::now() - again.clock)
        .map_or(Ok(()), |why| Err(Failure::Unavailable(why).into()))
}
