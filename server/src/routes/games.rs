use api::{
    ApprovalsInForce, EnvironmentOrder, EnvironmentView, GameView, NewEnvironment, NewGame, Page,
    WantedApprovals,
};
use axum::Json;
use axum::http::StatusCode;
use events::access::Permission;
use events::{Command, EnvironmentId, Event};
use manifests::Id;
use serde_json::Value;

use crate::http::{
    ApiError, EnvironmentPath, Paging, Params, Path, Result, Scope, Staff, Write, to_json,
};
use crate::writer::Outcome;

/// Lists the games that the caller has a role on.
pub async fn list(staff: Staff, Params(paging): Params<Paging>) -> Result<Json<Page<GameView>>> {
    let grants = staff.context().grants();
    let games = staff.state.games.keys().filter(|game| grants.allow(Permission::Read, Some(game)));
    let views = games.filter_map(|game| staff.state.game_view(game, &grants));
    paging.page_of_sorted(views, |game| game.id.clone()).map(Json)
}

pub async fn read(staff: Staff, Path(game): Path<Id>) -> Result<Json<GameView>> {
    staff.context().require(Permission::Read, Some(&game))?;
    let view = staff.state.game_view(&game, &staff.context().grants());
    view.map(Json).ok_or(ApiError::not_found(format!("game {game}")))
}

pub async fn order(Path(game): Path<Id>, mut write: Write) -> Result<Json<GameView>> {
    write.admit(|cx| cx.require(Permission::Administer, Some(&game))).await?;
    let EnvironmentOrder { order } = write.json()?;
    write
        .execute(Command::OrderEnvironments { game: game.clone(), order }, |_| Value::Null)
        .await?;
    write.staff.state = write.node.writer.state();
    read(write.staff, Path(game)).await
}

pub async fn read_environment(scope: Scope) -> Json<EnvironmentView> {
    Json(scope.staff.state.environment_view(&scope.environment))
}

/// Creates a game with `dev` and `staging`, which need no approval, and `prod`, which needs one.
pub async fn create(mut write: Write) -> Result<(StatusCode, Json<Value>)> {
    write.admit(|cx| cx.require(Permission::Administer, None)).await?;
    let NewGame { id, name } = write.json()?;
    let reply = write.execute(Command::CreateGame { game: id, name }, answer).await?;
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

pub async fn add_environment(
    Path(game): Path<Id>,
    mut write: Write,
) -> Result<(StatusCode, Json<Value>)> {
    write.admit(|cx| cx.require(Permission::Administer, Some(&game))).await?;
    let NewEnvironment { id, approvals } = write.json()?;
    let environment = EnvironmentId { game, name: id };
    let reply =
        write.execute(Command::CreateEnvironment { environment, approvals }, answer).await?;
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

/// Raises the number of approvals at once, or opens and submits the change that lowers it.
pub async fn set_approvals(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<Json<ApprovalsInForce>> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Administer).map(drop)).await?;
    let WantedApprovals { approvals } = write.json()?;
    let opened =
        |outcome: &Outcome| to_json(&outcome.events.first().and_then(|it| it.event.change()));
    let reply = write
        .execute(Command::SetApprovals { environment: environment.clone(), approvals }, opened)
        .await?;
    let in_force = write.node.writer.state().environments.get(&environment).map(|it| it.approvals);
    let change = serde_json::from_value(reply.answer).ok();
    Ok(Json(ApprovalsInForce { approvals: in_force.unwrap_or(approvals), change }))
}

fn answer(Outcome { before, after, events }: &Outcome) -> Value {
    match events.first().map(|recorded| &recorded.event) {
        Some(Event::GameCreated(created)) => {
            to_json(&after.game_view(&created.game, &before.grants()))
        }
        Some(Event::EnvironmentCreated(created)) => {
            let environment = after.environments.get(&created.environment);
            to_json(&environment.map(|it| after.environment_view(it)))
        }
        _ => Value::Null,
    }
}
