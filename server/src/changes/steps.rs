//! Executes a command on a change, and answers with the change as the command left it.
//!
//! The writer stores only the change's summary for an `Idempotency-Key`. The whole answer is built
//! after the commit, and then takes the summary's place.

use api::{ChangeSummary, ChangeView, Excerpt};
use decisions::Context;
use events::Command;
use events::access::Permission;
use manifests::time::{Instant, Moment};
use projections::{Change, State};
use serde::{Deserialize, Serialize, Serializer};
use sqlx::PgPool;
use tokio::task::block_in_place;

use super::answers::{self, AfterStep, FEW_ENTRIES};
use super::reading::closed;
use super::remembered;
use crate::gifts::leaks::Addition;
use crate::http::{Past, Result, Staff, Write, known_at};
use crate::log::{Failure, Outcome, Reply};

/// A change as a command left it, with what the command was decided on.
pub struct Step {
    change: Change,
    before: State,
    now: Instant,
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.change.summary().serialize(to)
    }
}

/// Executes `command`, and gives the summary or the whole change, as the request prefers.
pub async fn take(db: &PgPool, write: &Write, command: Command) -> Result<Reply<AfterStep>> {
    answer(db, write, execute(write, command).await?).await
}

/// Every request that writes to a change comes through here, so this is where gifts' codes are kept out.
pub async fn execute(write: &Write, command: Command) -> Result<Reply<Step>, Failure> {
    if let Some(addition) = Addition::of(&command, &write.staff.state) {
        let faults = addition.faults(write.db()).await.map_err(Failure::of_postgres)?;
        if !faults.is_empty() {
            return Err(Failure::Invalid(faults));
        }
    }
    let step = |Outcome { before, events, .. }: &Outcome| {
        let change = events.iter().rev().find_map(|last| before.state.change_after(last))?;
        Some(Step { change, before: before.state.clone(), now: before.now })
    };
    write.execute_and_answer(command, step).await
}

pub async fn answer(db: &PgPool, write: &Write, reply: Reply<Step>) -> Result<Reply<AfterStep>> {
    Ok(match reply {
        Reply::First(step) if write.prefers_minimal => {
            Reply::First(AfterStep::Summary(step.change.summary().into()))
        }
        Reply::Repeated(stored) if write.prefers_minimal => {
            match ChangeSummary::deserialize(&stored) {
                Ok(summary) => Reply::First(AfterStep::Summary(summary.into())),
                Err(_) => Reply::Repeated(stored),
            }
        }
        reply => whole(db, write, reply).await?.map(|view| AfterStep::Whole(view.into())),
    })
}

pub async fn whole(db: &PgPool, write: &Write, reply: Reply<Step>) -> Result<Reply<ChangeView>> {
    let view = match reply {
        Reply::First(step) => step.view(&write.staff)?,
        Reply::Repeated(stored) if stored.get("put").is_some() => {
            return Ok(Reply::Repeated(stored));
        }
        // The first try ended between its commit and its answer.
        Reply::Repeated(stored) => {
            let summary = ChangeSummary::deserialize(&stored).map_err(|_| Failure::Internal)?;
            let staff = write.staff.at(write.latest_state());
            view_then(db, &staff, summary).await?
        }
    };
    write.keep_answer(&view).await;
    Ok(Reply::First(view))
}

impl Step {
    fn view(&self, staff: &Staff) -> Result<ChangeView, Failure> {
        let Self { change, before, now } = self;
        let cx = Context { state: before, now: *now, ..staff.context() };
        let environment =
            before.environments.get(&change.content.environment).ok_or(Failure::Internal)?;
        let view = || answers::view(cx, change, environment);
        let is_quick = change.content.edit.refs().nth(FEW_ENTRIES).is_none()
            && remembered::is_known(change, environment);
        Ok(if is_quick { view() } else { block_in_place(view) })
    }
}

/// The change as it was when it had this `summary`.
async fn view_then(db: &PgPool, staff: &Staff, summary: ChangeSummary) -> Result<ChangeView> {
    let mut view = view_now(db, staff, &summary).await?;
    if view.summary.digest != summary.digest {
        let past = Past::as_of(Moment(summary.updated_at));
        let (state, _) = known_at(Some(past), db, staff, &summary.environment_id()).await?;
        view = view_now(db, &staff.at(state), &summary).await?;
    }
    // Events of one commit share their time, so even the past may hold a later edit.
    if view.summary.digest == summary.digest && view.summary.updated_at != summary.updated_at {
        view.summary = summary;
    }
    Ok(view)
}

async fn view_now(db: &PgPool, staff: &Staff, summary: &ChangeSummary) -> Result<ChangeView> {
    match staff.context().open_change(summary.id, Permission::Read) {
        Ok((change, environment)) => {
            Ok(block_in_place(|| answers::view(staff.context(), change, environment)))
        }
        Err(_) => closed(db, staff, summary.id, &Excerpt::default()).await,
    }
}
