//! Games and their environments.

use api::{
    ApprovalsInForce, EnvironmentOrder, EnvironmentView, GameView, NewEnvironment, NewGame, Page,
    WantedApprovals,
};
use axum::Json;
use events::access::Permission;
use events::{Command, EnvironmentId, Event};
use manifests::Id;

use crate::http::{
    ApiError, Created, EnvironmentPath, Paging, Params, Path, Result, Scope, Staff, Table, Write,
};
use crate::log::{Outcome, Reply};

pub fn routes() -> Table {
    Table::default()
        .on("GET /v1/games", list, "Lists the games that you have a role on")
        .on("POST /v1/games", create, "Creates a game with dev, staging and prod")
        .takes::<NewGame>()
        .on("GET /v1/games/{game}", read, "A game")
        .on("POST /v1/games/{game}/environments", add_environment, "Adds an environment")
        .takes::<NewEnvironment>()
        .on("PUT /v1/games/{game}/environments", order, "Sets the order of a game's environments")
        .takes::<EnvironmentOrder>()
        .on("GET E", read_environment, "An environment")
        .on(
            "PUT E/approvals",
            set_approvals,
            "Raises the number of approvals, or opens the change that lowers it",
        )
        .takes::<WantedApprovals>()
}

/// Lists the games that the caller has a role on.
async fn list(staff: Staff, Params(paging): Params<Paging>) -> Result<Json<Page<GameView>>> {
    let grants = staff.context().grants();
    let games = staff.state.games.keys().filter(|game| grants.allow(Permission::Read, Some(game)));
    let views = games.filter_map(|game| staff.state.game_view(game, &grants));
    paging.page_of_sorted(views, |game| game.id.clone()).map(Json)
}

async fn read(staff: Staff, Path(game): Path<Id>) -> Result<Json<GameView>> {
    staff.context().require(Permission::Read, Some(&game))?;
    let view = staff.state.game_view(&game, &staff.context().grants());
    view.map(Json).ok_or(ApiError::not_found(format!("game {game}")))
}

async fn order(Path(game): Path<Id>, mut write: Write) -> Result<Json<GameView>> {
    write.authorise(|cx| cx.require(Permission::Administer, Some(&game))).await?;
    let EnvironmentOrder { order } = write.json()?;
    write.execute(Command::OrderEnvironments { game: game.clone(), order }).await?;
    write.staff.state = write.latest_state();
    read(write.staff, Path(game)).await
}

async fn read_environment(scope: Scope) -> Json<EnvironmentView> {
    Json(scope.staff.state.environment_view(&scope.environment))
}

/// Creates a game with `dev` and `staging`, which need no approval, and `prod`, which needs one.
async fn create(mut write: Write) -> Result<Created<Reply<GameView>>> {
    write.authorise(|cx| cx.require(Permission::Administer, None)).await?;
    let NewGame { id, name } = write.json()?;
    let command = Command::CreateGame { game: id.clone(), name };
    let answer = move |outcome: &Outcome| outcome.after.game_view(&id, &outcome.before.grants());
    Ok(Created(write.execute_and_answer(command, answer).await?))
}

async fn add_environment(
    Path(game): Path<Id>,
    mut write: Write,
) -> Result<Created<Reply<EnvironmentView>>> {
    write.authorise(|cx| cx.require(Permission::Administer, Some(&game))).await?;
    let NewEnvironment { id, approvals } = write.json()?;
    let environment = EnvironmentId { game, name: id };
    let command = Command::CreateEnvironment { environment: environment.clone(), approvals };
    let answer = move |Outcome { after, .. }: &Outcome| {
        Some(after.environment_view(after.environments.get(&environment)?))
    };
    Ok(Created(write.execute_and_answer(command, answer).await?))
}

/// Raises the number of approvals at once, or opens and submits the change that lowers it.
async fn set_approvals(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<Json<ApprovalsInForce>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Administer).map(drop)).await?;
    let WantedApprovals { approvals } = write.json()?;
    let command = Command::SetApprovals { environment: environment.clone(), approvals };
    let opened = |outcome: &Outcome| Some(outcome.first_event().and_then(Event::change));
    let change = write.execute_and_answer(command, opened).await?.decoded().flatten();
    let in_force = write
        .latest_state()
        .environments
        .get(&environment)
        .map(|environment| environment.approvals);
    Ok(Json(ApprovalsInForce { approvals: in_force.unwrap_or(approvals), change }))
}
