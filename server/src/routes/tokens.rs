use api::{NewToken, Page, TokenScope, TokenView};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::event::Bearer;
use events::{Command, EnvironmentId, Event, TokenId};
use manifests::Finding;
use serde_json::Value;

use crate::http::{App, Paging, Params, Path, Result, Staff, Write, to_json};
use crate::secret::Secret;
use crate::writer::Outcome;

/// Lists the tokens that the caller may revoke.
pub async fn list(
    State(node): App,
    staff: Staff,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<TokenView>>> {
    let used = node.token_uses.latest(&node.pool).await?;
    let tokens = staff.state.tokens.values();
    let managed = tokens.filter(|token| decisions::manages(staff.context(), &token.bearer).is_ok());
    let mut views: Vec<_> = managed
        .map(|it| TokenView { last_used_at: used.get(&it.id).copied(), ..it.view() })
        .collect();
    views.sort_by_key(|view| view.id);
    paging.page_of_sorted(views, |view| view.id).map(Json)
}

/// Issues a token. Its secret is in this answer and nowhere else.
pub async fn issue(write: Write) -> Result<(StatusCode, Json<Value>)> {
    let NewToken { name, game, environment, scope, expires_at } = write.json()?;
    let message = "a token with a scope needs game and environment";
    let lacks = |field| vec![Finding::missing(field, message)];
    let bearer = match (game, environment) {
        (Some(game), Some(name)) => match scope.unwrap_or(TokenScope::Server) {
            TokenScope::Server => Bearer::Server(EnvironmentId { game, name }),
            TokenScope::Ladders => Bearer::Ladders(EnvironmentId { game, name }),
            TokenScope::Calendar => Bearer::Calendar(EnvironmentId { game, name }),
        },
        (None, None) if scope.is_none() => Bearer::Person(write.staff.user),
        (Some(_), None) => return Err(lacks("/environment").into()),
        (None, _) => return Err(lacks("/game").into()),
    };
    let secret = Secret::generate();
    let command = Command::IssueToken {
        name,
        bearer,
        hash: secret.hash(),
        expires_at: expires_at.map(|it| it.0),
    };
    let mut reply = write.execute(command, answer).await?;
    if !reply.repeated {
        reply.answer["token"] = secret.reveal().into();
    }
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

pub async fn revoke(Path(token): Path<TokenId>, write: Write) -> Result<StatusCode> {
    write.execute(Command::RevokeToken { token }, |_| Value::Null).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn answer(Outcome { after, events, .. }: &Outcome) -> Value {
    let issued = events.iter().find_map(|recorded| match &recorded.event {
        Event::TokenIssued(issued) => after.tokens.get(&issued.hash),
        _ => None,
    });
    to_json(&issued.map(|token| token.view()))
}
