//! One commit from the server's shell, with or without nodes running.

use anyhow::{Result, ensure};
use chrono::Utc;
use events::{Command, store};
use projections::State;
use sqlx::PgPool;

use super::batch::Batch;
use super::job::Job;
use crate::log::{AWAITS_ACCEPTANCE, Failure, SideRows, WriteRequest, history};

/// `state` is the log as it was a moment ago, so that the head is held only for what has come since.
pub async fn execute_once(
    pool: &PgPool,
    side_rows: &'static dyn SideRows,
    state: State,
    commands: Vec<Command>,
) -> Result<()> {
    execute_once_and_try(pool, side_rows, state, commands, Vec::new()).await.map(drop)
}

/// The same, followed by `attempts`, whose refusals do not stop the commit. Gives the outcome of each.
pub async fn execute_once_and_try(
    pool: &PgPool,
    side_rows: &'static dyn SideRows,
    mut state: State,
    commands: Vec<Command>,
    attempts: Vec<Command>,
) -> Result<Vec<Result<(), Failure>>> {
    let mut db = pool.acquire().await?;
    let (mut transaction, head) = store::lock(&mut db).await?;
    let accepts = matches!(commands.first(), Some(Command::AcceptRestore { .. }));
    ensure!(accepts || !head.awaits_acceptance, AWAITS_ACCEPTANCE);
    history::reach(&mut transaction, &mut state, &head).await?;
    let mut batch = Batch::new(state, Utc::now().min(head.clock), side_rows, Default::default());
    let mut add = |command| {
        batch.add(&Job::new(WriteRequest::by_the_system(command), |_| Some(()))).map(drop)
    };
    commands.into_iter().try_for_each(&mut add)?;
    let outcomes = attempts.into_iter().map(add).collect();
    batch.write(&mut transaction, false).await?;
    transaction.commit().await?;
    Ok(outcomes)
}
