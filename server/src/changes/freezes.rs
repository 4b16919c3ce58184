//! Freezes: spans of time in which publishing is a risk.

use api::{FreezeView, Page};
use axum::Json;
use events::access::Permission;
use events::event::Freeze;
use events::{Command, EnvironmentId, Event, FreezeId};
use serde::Deserialize;

use crate::clock;
use crate::http::{
    Created, EnvironmentPath, NoContent, Paging, Params, Path, Result, Scope, Table, Write,
};
use crate::log::{Outcome, Reply};

pub fn routes() -> Table {
    Table::default()
        .on("GET E/freezes", list, "Lists the freezes in force or to come")
        .on("POST E/freezes", declare, "Declares a freeze")
        .takes::<Freeze>()
        .on("DELETE E/freezes/{id}", lift, "Lifts a freeze")
}

#[derive(Deserialize)]
struct FreezePath {
    id: FreezeId,
}

/// Lists the freezes that are in force or to come, soonest first.
async fn list(scope: Scope, Params(paging): Params<Paging>) -> Result<Json<Page<FreezeView>>> {
    let ahead = scope.environment.freezes.iter().filter(|(_, freeze)| freeze.end > clock::now());
    let mut views: Vec<_> =
        ahead.map(|(&id, freeze)| FreezeView { id, terms: freeze.clone() }).collect();
    views.sort_by_key(|view| view.terms.start);
    paging.page_by_place(views).map(Json)
}

async fn declare(
    Path(path): Path<EnvironmentPath>,
    mut write: Write,
) -> Result<Created<Reply<FreezeView>>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Administer).map(drop)).await?;
    let command = Command::DeclareFreeze { environment, terms: write.json()? };
    Ok(Created(write.execute_and_answer(command, declared_freeze).await?))
}

async fn lift(
    Path(environment): Path<EnvironmentPath>,
    Path(FreezePath { id }): Path<FreezePath>,
    write: Write,
) -> Result<NoContent> {
    let command = Command::LiftFreeze { environment: environment.into(), freeze: id };
    write.execute(command).await?;
    Ok(NoContent)
}

fn declared_freeze(outcome: &Outcome) -> Option<FreezeView> {
    let Event::FreezeDeclared(declared) = outcome.first_event()? else { return None };
    Some(FreezeView { id: declared.freeze, terms: declared.terms.clone() })
}
