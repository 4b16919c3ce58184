//! Walks the stored log, to catch up or to look at the past.

use std::ops::ControlFlow;
use std::slice;
use std::time::Duration;

use anyhow::ensure;
use events::store::{self, Head};
use events::{Recorded, Tree};
use manifests::time::Instant;
use projections::{State, read_models};
use sqlx::{PgConnection, PgPool};
use tokio::task::block_in_place;

use super::Reader;
use super::saved_states::{Saved, SavedStates};
use crate::postgres::in_time;

/// How long a page is folded before Postgres is asked again. Postgres ends a transaction that holds
/// the head and falls silent, and a page of small events can take long if each concerns a large
/// change.
const LONGEST_FOLD: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum Broken {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("the event at position {position} cannot be folded: {why}")]
    Event { position: u64, why: String },
}

/// Folds the stored events from the end of `state` up to `size`.
pub async fn catch_up(db: &mut PgConnection, state: &mut State, size: u64) -> Result<(), Broken> {
    while state.size() < size {
        fold_page(db, state, size, |_, _| ControlFlow::Continue(())).await?;
    }
    Ok(())
}

/// Folds the stored events up to `head`, and checks that they give its root.
pub async fn reach(db: &mut PgConnection, state: &mut State, head: &Head) -> anyhow::Result<()> {
    catch_up(db, state, head.size).await?;
    ensure!(state.tree.root() == head.root, "the log's events do not give the root in its head");
    Ok(())
}

/// The state that the whole log gives.
pub async fn present(pool: &PgPool) -> Result<State, Broken> {
    let mut db = pool.acquire().await?;
    let mut state = State::default();
    let size = store::head(&mut *db).await?.size;
    catch_up(&mut db, &mut state, size).await?;
    Ok(state)
}

/// Whether the stored log has the last event of `state`. Salts are random, so no other history does.
pub async fn continues(db: &mut PgConnection, state: &State) -> sqlx::Result<bool> {
    let last = store::read(db, state.size().saturating_sub(1)..state.size()).await?;
    Ok(last.first().map(|record| record.hash) == state.last_hash)
}

/// Whether some `log.restored` says that it gave up the history of `state`, or a longer one of its epoch.
pub async fn was_abandoned(db: &mut PgConnection, state: &State) -> sqlx::Result<bool> {
    let Some(identity) = &state.identity else { return Ok(false) };
    sqlx::query_scalar!(
        r#"WITH restores AS MATERIALIZED (SELECT data FROM events WHERE entry LIKE '%"type":"log.restored"%')
           SELECT EXISTS (
               SELECT FROM restores
               WHERE data::jsonb #>> '{abandoned,origin}' = $1 AND (data::jsonb #>> '{abandoned,size}')::bigint >= $2
           ) AS "was!""#,
        identity.log_key.origin(state.epoch),
        state.size().cast_signed(),
    )
    .fetch_one(db)
    .await
}

/// Whether `tree`, with the stored events that follow it, gives the root in the log's head.
pub async fn leads_to_the_head(pool: &PgPool, mut tree: Tree) -> sqlx::Result<bool> {
    let head = in_time(store::head(pool)).await?;
    while tree.size() < head.size {
        let records = in_time(store::read(pool, tree.size()..head.size)).await?;
        if records.is_empty() {
            return Ok(false);
        }
        records.iter().for_each(|record| tree.push(record.hash));
    }
    Ok(tree.root() == head.root)
}

/// The newest saved state that the stored log gave, with no event after `time` or beyond `size`.
async fn saved_before(
    pool: &PgPool,
    saved: &SavedStates,
    time: Instant,
    size: u64,
) -> Option<State> {
    for candidate in block_in_place(|| saved.sizes()) {
        let Ok(label) = block_in_place(|| saved.label(candidate)) else { continue };
        if candidate > size || label.time > time {
            continue;
        }
        let its_events = 0..candidate;
        let roots = in_time(read_models::roots(pool, slice::from_ref(&its_events))).await;
        if roots.is_ok_and(|roots| roots == [label.root])
            && let Ok(Saved { state, .. }) = block_in_place(|| saved.load(candidate))
            && state.tree.root() == label.root
        {
            return Some(state);
        }
    }
    None
}

/// The state that the events up to `time` gave, of a log that has `size` of them.
pub async fn as_of(pool: &PgPool, log: &Reader, time: Instant, size: u64) -> Result<State, Broken> {
    let saved = log.copy().saved_states();
    let mut state = saved_before(pool, &saved, time, size).await.unwrap_or_default();
    let mut db = pool.acquire().await?;
    let until_later = |_: &State, next: &Recorded| {
        if next.entry.time > time { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    while state.size() < size && fold_page(&mut db, &mut state, size, until_later).await? {}
    Ok(state)
}

/// Folds the next page, showing each event to `before` first. Gives false if `before` breaks.
pub async fn fold_page(
    db: &mut PgConnection,
    state: &mut State,
    size: u64,
    mut before: impl FnMut(&State, &Recorded) -> ControlFlow<()>,
) -> Result<bool, Broken> {
    let records = in_time(store::read(db, state.size()..size)).await?;
    if records.is_empty() {
        return Err(Broken::Event { position: state.size(), why: "it is missing".into() });
    }
    block_in_place(|| {
        let began = std::time::Instant::now();
        for record in records {
            let position = state.size();
            let broken = |why: String| Broken::Event { position, why };
            let recorded = record.open().map_err(|why| broken(why.to_string()))?;
            if before(state, &recorded).is_break() {
                return Ok(false);
            }
            state.fold(&recorded).map_err(|why| broken(why.to_string()))?;
            if began.elapsed() > LONGEST_FOLD {
                break;
            }
        }
        Ok(true)
    })
}
