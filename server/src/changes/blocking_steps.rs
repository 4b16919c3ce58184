//! Warns an administrator before a step that would keep a scheduled change from being published.

use api::{ChangeSummary, IntendedStep, Page};
use axum::Json;
use decisions::{Context, decide};
use events::access::Permission;
use events::{Command, EnvironmentId, Hash};
use projections::State;

use crate::http::{ApiError, Result, Table, Write};

pub fn routes() -> Table {
    Table::default()
        .on(
            "POST /v1/hindrances",
            preview,
            "The scheduled changes that a step would block, storing nothing",
        )
        .takes::<IntendedStep>()
}

/// Takes the step on a copy of the state, and lists the changes that it blocks. A step that would be
/// refused blocks none.
async fn preview(mut write: Write) -> Result<Json<Page<ChangeSummary>>> {
    write.catch_up().await;
    let before = write.staff.context();
    let IntendedStep { game, environment, freeze, approvals, user, grants } = write.json()?;
    let environment = game.zip(environment).map(|(game, name)| EnvironmentId { game, name });
    let command = match (environment, freeze, approvals, user.zip(grants)) {
        (Some(environment), Some(terms), None, None) => {
            Command::DeclareFreeze { environment, terms }
        }
        (Some(environment), None, Some(approvals), None) => {
            Command::SetApprovals { environment, approvals }
        }
        (None, None, None, Some((user, grants))) => {
            let seen = before.state.users.get(&user).map(|held| held.seen_by(&before.grants()));
            Command::SetGrants { user, grants, seen, permanent: false }
        }
        _ => {
            return Err(ApiError::invalid(
                "",
                "give a game and an environment with a freeze or with approvals, or a user with grants",
            ));
        }
    };
    let state = after(before, &command).unwrap_or_else(|| before.state.clone());
    let hindrance = |cx: Context, id| {
        let change = cx.state.changes.get(id)?;
        cx.hindrance_by_settings(change, cx.state.environments.get(&change.content.environment)?)
    };
    let blocked = before.state.changes.keys().filter_map(|id| {
        let (change, _) = before
            .open_change(*id, Permission::Read)
            .ok()
            .filter(|_| hindrance(before, id).is_none())?;
        let reason = hindrance(Context { state: &state, ..before }, id)?;
        Some(ChangeSummary { blocked: Some(reason), ..change.summary() })
    });
    Ok(Json(Page { items: blocked.collect(), next: None }))
}

fn after(cx: Context, command: &Command) -> Option<State> {
    let mut state = cx.state.clone();
    for event in decide(cx, command).ok()? {
        let recorded = state.seal(&event, cx.actor, cx.now, Hash([0; 32])).open().ok()?;
        state.fold(&recorded).ok()?;
    }
    Some(state)
}
