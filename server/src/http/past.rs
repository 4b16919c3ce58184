//! `asOf`: answering from the state as it was at an earlier time.

use std::sync::Arc;

use events::EnvironmentId;
use manifests::time::Moment;
use projections::{Environment, State};
use sqlx::PgPool;
use tokio::sync::Semaphore;

use super::{ApiError, Result, Staff};
use crate::log::history;

/// Each request for a past state loads a saved state and folds the log from there, so few may
/// run at once.
static REPLAYS: Semaphore = Semaphore::const_new(2);

/// The time up to which the log is read.
#[derive(Clone, Copy)]
pub struct Past {
    pub time: Moment,
    /// The parameter that gave the time, for a refusal to point to.
    pub path: &'static str,
}

impl Past {
    pub fn as_of(time: Moment) -> Self {
        Self { time, path: "/asOf" }
    }
}

/// The state that the events up to `past` gave, or else the present one, and an environment of it.
pub async fn known_at(
    past: Option<Past>,
    db: &PgPool,
    staff: &Staff,
    id: &EnvironmentId,
) -> Result<(Arc<State>, Arc<Environment>)> {
    let state = match past.map(|past| past.time) {
        Some(Moment(time)) if time < staff.state.time => {
            let _turn = REPLAYS.acquire().await;
            Arc::new(history::as_of(db, &staff.log, time, staff.state.size()).await?)
        }
        _ => staff.state.clone(),
    };
    let path = past.map_or("", |past| past.path);
    let absent = || ApiError::invalid(path, format!("{id} did not exist yet at that time"));
    let environment = state.environments.get(id).ok_or_else(absent)?.clone();
    Ok((state, environment))
}
