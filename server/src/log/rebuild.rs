//! Rebuilds the read models from the log, or checks them against it.

use std::ops::ControlFlow;

use anyhow::{Context, Result, ensure};
use events::{Recorded, store};
use projections::State;
use projections::read_models::{self, Comparison, Repair, Rows};
use sqlx::{PgConnection, PgPool};

use super::history::{self, Broken};
use crate::postgres::{self, Job};

/// Rebuilds the read models if they are not this build's.
pub async fn if_outdated(pool: &PgPool) -> Result<()> {
    let rebuild = async {
        if read_models::are_current(&mut *pool.acquire().await?).await? {
            return Ok(());
        }
        let mut transaction = postgres::begin(pool, Job::Rebuild).await?;
        // Another node may have done it while this one waited for its turn.
        if !read_models::are_current(&mut transaction).await? && repair(&mut transaction).await? > 0
        {
            tracing::info!("rebuilt the read models from the log");
        }
        anyhow::Ok(transaction.commit().await?)
    };
    rebuild.await.context("could not rebuild the read models")
}

/// Rebuilds the read models, outdated or not, and gives how many events were replayed.
pub async fn always(pool: &PgPool) -> Result<u64> {
    let mut transaction = postgres::begin(pool, Job::Rebuild).await?;
    let size = repair(&mut transaction).await?;
    transaction.commit().await?;
    Ok(size)
}

/// Replays the log into the read models. It locks the log's head only for the last step, so writers
/// wait only for the events that came in its last moments.
async fn repair(transaction: &mut PgConnection) -> Result<u64> {
    let foreign = read_models::foreign_tables(transaction).await?;
    ensure!(
        foreign.is_empty(),
        "Almanac did not make {}, and needs the name for a table of its own; rename what is there",
        manifests::listed(&foreign, "and")
    );
    let mut repair = Repair::begin(transaction).await?;
    let mut state = State::default();
    catch_up_nearly(transaction, &mut repair, &mut state).await?;
    repair.find_suspects(transaction).await?;
    catch_up_nearly(transaction, &mut repair, &mut state).await?;
    let head = store::lock_late(transaction).await?;
    replay_to(head.size, transaction, &mut repair, &mut state).await?;
    repair.finish(transaction).await?;
    Ok(state.size())
}

/// Replays in passes, each of what was appended during the one before, until one is short.
async fn catch_up_nearly(
    db: &mut PgConnection,
    repair: &mut Repair,
    state: &mut State,
) -> Result<()> {
    const MOST_PASSES: usize = 10;
    const FEW_EVENTS: u64 = 100;
    for _ in 0..MOST_PASSES {
        let size = store::head(&mut *db).await?.size;
        let is_short = size <= state.size() + FEW_EVENTS;
        replay_to(size, db, repair, state).await?;
        if is_short {
            break;
        }
    }
    Ok(())
}

async fn replay_to(
    size: u64,
    db: &mut PgConnection,
    repair: &mut Repair,
    state: &mut State,
) -> Result<()> {
    while state.size() < size {
        let rows = next_rows(db, state, size).await?;
        repair.add(db, rows, state).await?;
    }
    Ok(())
}

/// How the read models differ from what the log gives, and how many events that is. It reads one
/// moment of the database, and holds up nobody.
pub async fn check(pool: &PgPool) -> Result<(Vec<String>, u64)> {
    let mut transaction = postgres::begin(pool, Job::ReadOneMoment).await?;
    let size = store::head(&mut *transaction).await?.size;
    if !read_models::are_current(&mut transaction).await? {
        return Ok((vec!["Tables are missing, or are those of another version.".into()], size));
    }
    let mut state = State::default();
    let mut comparison = Comparison::default();
    while state.size() < size {
        let rows = next_rows(&mut transaction, &mut state, size).await?;
        comparison.add(&mut transaction, rows, &state).await?;
    }
    Ok((comparison.differences(&mut transaction).await?, size))
}

async fn next_rows(db: &mut PgConnection, state: &mut State, size: u64) -> Result<Rows, Broken> {
    let mut rows = Rows::default();
    let note = |before: &State, next: &Recorded| {
        rows.note(before, next);
        ControlFlow::Continue(())
    };
    history::fold_page(db, state, size, note).await?;
    Ok(rows)
}
