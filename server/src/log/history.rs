//! Walks the stored log, to catch up or to look at the past.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::ensure;
use events::Recorded;
use events::store::{self, Head};
use manifests::time::Instant;
use projections::State;
use sqlx::{PgConnection, PgPool};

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

/// The state that the events up to `time` gave, of a log that has `size` of them.
pub async fn as_of(pool: &PgPool, time: Instant, size: u64) -> Result<State, Broken> {
    let mut db = pool.acquire().await?;
    let mut state = State::default();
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
    tokio::task::block_in_place(|| {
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
