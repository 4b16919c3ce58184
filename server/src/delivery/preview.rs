//! The time machine. Its answers are never signed: a signed preview would be unapproved content
//! that game servers accept.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use events::ChangeId;
use manifests::time::Moment;
use manifests::{Viewpoint, checks};
use projections::{Environment, compile};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::decisions::Context;
use crate::history;
use crate::http::{ApiError, Result, Staff};
use crate::node::Node;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// The instant to resolve for: by default `asOf`, or else now.
    at: Option<Moment>,
    /// Use only the events up to this time.
    as_of: Option<Moment>,
    /// An open change to apply first.
    change: Option<ChangeId>,
}

impl Preview {
    pub fn is_asked_for(&self) -> bool {
        self.at.is_some() || self.as_of.is_some() || self.change.is_some()
    }

    pub async fn respond(
        &self,
        node: &Node,
        staff: &Staff,
        present: &Environment,
        viewpoint: &Viewpoint,
    ) -> Result<Response> {
        let cx = staff.context();
        let state = match self.as_of {
            Some(Moment(time)) if time < staff.state.time => {
                let _turn = node.delivery.replays.acquire().await;
                &history::as_of(&node.pool, time, staff.state.size()).await?
            }
            _ => cx.state,
        };
        let environment = state.environments.get(&present.id).ok_or_else(|| {
            ApiError::invalid("/asOf", format!("{} did not exist yet at that time", present.id))
        })?;
        let environment = match self.change {
            None => environment,
            Some(id) => {
                let change = Context { state, ..cx }.change_in(environment, id)?;
                &environment
                    .released(&cx.pinned(change, environment), environment.log_position)
                    .into()
            }
        };
        let at = self.at.or(self.as_of).map_or(cx.now, |Moment(at)| at);
        super::poll::admit(environment, viewpoint)?;
        let body = tokio::task::block_in_place(|| {
            // An open change has not passed the checks that bound a snapshot.
            let faults = self.change.map(|_| checks::too_large(&environment.catalogue, at));
            let faults = faults.filter(|faults| !faults.is_empty());
            faults.map_or_else(|| Ok(compile(environment, at, viewpoint).to_json()), Err)
        })?;
        let headers =
            [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
        Ok((headers, body).into_response())
    }
}
