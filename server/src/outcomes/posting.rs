//! Takes outcomes.

use std::collections::BTreeSet;
use std::sync::Arc;

use api::{NewOutcome, OutcomeOptions, OutcomeReceipt};
use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use events::EnvironmentId;
use events::access::Permission;
use events::event::Bearer;
use manifests::kinds::{Experiment, Goal};
use projections::{Environment, outcomes};
use tokio::task::block_in_place;

use super::body::Posted;
use super::store::{self, MOST_METRICS};
use crate::clock;
use crate::http::operation::{Describe, Operation};
use crate::http::{
    ApiError, Db, EnvironmentPath, Params, Path, RawBody, Result, RouteState, Table, require_own,
};
use crate::importing::FILE_READERS;

const MOST_BYTES: u64 = 4 << 20;

pub fn routes() -> Table {
    Table::default()
        .on(
            "POST E/outcomes",
            post,
            "Posts one outcome, a list or a table, with a ladders token or as an editor",
        )
        .takes::<NewOutcome>()
}

/// A backend with a ladders token for the environment in the path, or one of its editors, who can
/// thus upload a table in the console.
struct Poster(Arc<Environment>);

impl FromRequestParts<RouteState> for Poster {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, route: &RouteState) -> Result<Self> {
        let (bearer, state) = route.common.identify(parts).await?;
        let Path(path) = Path::<EnvironmentPath>::from_request_parts(parts, &()).await?;
        let id = EnvironmentId::from(path);
        if let Bearer::Ladders(own) = bearer {
            require_own(&own, &id)?;
            let environment = state.environments.get(&own).cloned();
            return environment
                .map(Self)
                .ok_or_else(|| ApiError::not_found(format!("environment {own}")));
        }
        let staff = route.common.staff(parts).await?;
        Ok(Self(staff.context().environment(&id, Permission::Edit)?.clone()))
    }
}

impl Describe for Poster {
    fn describe(operation: &mut Operation) {
        operation.needs_token = true;
    }
}

/// Stores all of the body's rows, or none.
async fn post(
    State(db): Db,
    Poster(environment): Poster,
    Params(options): Params<OutcomeOptions>,
    RawBody(body): RawBody<MOST_BYTES>,
) -> Result<Json<OutcomeReceipt>> {
    let now = clock::now();
    let posted = match block_in_place(|| Posted::from_json(&body, &options)) {
        Some(posted) => posted?,
        None => {
            let _turn = FILE_READERS.acquire().await;
            block_in_place(|| Posted::from_table(&body, &options, now))?
        }
    };
    let accepted = block_in_place(|| outcomes::accept(&environment.catalogue, &posted.rows, now));
    let accepted = accepted.map_err(|faults| posted.refusal(faults))?;

    let mut transaction = db.begin().await?;
    let kept = store::keep(&mut transaction, &environment.id, &accepted).await?;
    if let Some(reference) =
        store::over_metric_limit(&mut transaction, &environment.id, &accepted).await?
    {
        let message =
            format!("a window of {reference} would have more than {MOST_METRICS} metrics");
        return Err(ApiError::invalid("", message));
    }
    transaction.commit().await?;
    let notes = posted.notes.into_iter().chain(unlisted_metrics(&environment, &accepted)).collect();
    Ok(Json(OutcomeReceipt { kept, superseded: posted.rows.len() - kept, notes }))
}

/// A misspelt metric is kept like any other, so the receipt points it out.
fn unlisted_metrics(environment: &Environment, posted: &[outcomes::Outcome]) -> BTreeSet<String> {
    let notes = posted.iter().filter_map(|outcomes::Outcome { reference, metric, .. }| {
        let manifest = environment.catalogue.get(reference)?;
        if let Some(Goal { metric: counted, .. }) = manifest.spec_as() {
            let is_counted = metric.as_str().eq_ignore_ascii_case(counted.as_str());
            return (!is_counted).then(|| {
                format!("{reference} counts the metric {counted}, so {metric} does not move it.")
            });
        }
        let experiment: &Experiment = manifest.spec_as()?;
        (!experiment.metrics.contains(metric)).then(|| {
            format!("{reference} does not list the metric {metric}, so that decides nothing.")
        })
    });
    notes.collect()
}
