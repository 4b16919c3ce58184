use api::{FreezeView, Page};
use axum::Json;
use axum::http::StatusCode;
use events::access::Permission;
use events::{Command, EnvironmentId, Event, FreezeId};
use serde::Deserialize;
use serde_json::Value;

use crate::clock;
use crate::http::{EnvironmentPath, Paging, Params, Path, Result, Scope, Write, to_json};
use crate::writer::Outcome;

#[derive(Deserialize)]
pub struct FreezePath {
    id: FreezeId,
}

/// Lists the freezes that are in force or to come, soonest first.
pub async fn list(scope: Scope, Params(paging): Params<Paging>) -> Result<Json<Page<FreezeView>>> {
    let ahead = scope.environment.freezes.iter().filter(|(_, it)| it.end > clock::now());
    let mut views: Vec<_> = ahead.map(|(&id, it)| FreezeView { id, terms: it.clone() }).collect();
    views.sort_by_key(|view| view.terms.start);
    paging.page_by_place(views).map(Json)
}

pub async fn declare(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<(StatusCode, Json<Value>)> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Administer).map(drop)).await?;
    let reply =
        write.execute(Command::DeclareFreeze { environment, terms: write.json()? }, answer).await?;
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

pub async fn lift(
    Path(environment): Path<EnvironmentPath>,
    Path(FreezePath { id }): Path<FreezePath>,
    write: Write,
) -> Result<StatusCode> {
    let command = Command::LiftFreeze { environment: environment.into(), freeze: id };
    write.execute(command, |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn answer(Outcome { events, .. }: &Outcome) -> Value {
    to_json(&events.iter().find_map(|recorded| match &recorded.event {
        Event::FreezeDeclared(it) => Some(FreezeView { id: it.freeze, terms: it.terms.clone() }),
        _ => None,
    }))
}
