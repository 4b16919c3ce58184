//! Reading a charity drive's ledger.

use std::sync::Arc;

use api::{DriveSummary, LineFilter, LineView, Page};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Response};
use events::DriveId;
use events::access::Permission;
use imports::table::Format;
use manifests::kinds::CharityDrive;
use projections::charity::Ledger;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::charity::printed::{self, Printed};
use crate::charity::{rereading, table};
use crate::evidence;
use crate::http::files::{attachment, body_of};
use crate::http::{App, DrivePath, Paging, Params, Path, Result, Scope, Staff, spreadsheet};
use crate::people::directory;

#[derive(Deserialize, JsonSchema)]
pub struct Lines {
    #[serde(flatten)]
    filter: LineFilter,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Wanted {
    /// In place of `Accept`.
    format: Option<Form>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Form {
    Json,
    Html,
    Csv,
    Xlsx,
}

#[derive(Deserialize, JsonSchema)]
pub struct Packing {
    /// Whether to add the stores' own files, which can hold buyers' data, and the receipts.
    sources: Option<bool>,
}

/// Lists the drives, the latest first.
pub async fn list(
    scope: Scope,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<DriveSummary>>> {
    let cx = scope.staff.context();
    let here = &scope.environment.id;
    let drives = cx.state.ledgers.keys().filter(|it| it.environment == *here);
    let mut ledgers: Vec<_> =
        drives.filter_map(|it| cx.ledger(it, Permission::Read).ok()).collect();
    ledgers.sort_by_key(|it| std::cmp::Reverse(it.terms.start.at));
    Ok(Json(block_in_place(|| {
        paging.page_by_place(ledgers).map(|page| page.map(|it| summary(&scope, it)))
    })?))
}

pub async fn read(scope: Scope, Path(path): Path<DrivePath>) -> Result<Json<DriveSummary>> {
    let ledger = ledger(&scope.staff, path, Permission::Read)?;
    Ok(Json(block_in_place(|| summary(&scope, &ledger))))
}

/// As JSON, as a page to print, or as a table.
pub async fn statement(
    State(node): App,
    staff: Staff,
    Path(path): Path<DrivePath>,
    headers: HeaderMap,
    wanted: Result<Params<Wanted>>,
) -> Result<Response> {
    let mut ledger = ledger(&staff, path, Permission::Read)?;
    // A statement can be read while Postgres is away. The sign-off insists on this check.
    if node.can_write() && matches!(rereading::check(&node, &ledger).await, Ok(true)) {
        ledger = node.writer.state().ledgers.get(&ledger.drive).cloned().unwrap_or(ledger);
    }
    let statement = block_in_place(|| ledger.statement());
    let accepted = headers.get(header::ACCEPT).and_then(|it| it.to_str().ok()).unwrap_or_default();
    let accepted = accepted.split(',').find_map(|it| match it.split(';').next()?.trim() {
        "application/json" => Some(Form::Json),
        "text/html" => Some(Form::Html),
        "text/csv" => Some(Form::Csv),
        crate::http::XLSX => Some(Form::Xlsx),
        _ => None,
    });
    let signer = match statement.sign_off.and_then(|it| it.by.user()) {
        Some(user) => directory::person(&node.pool, user).await?.map(|it| it.name),
        None => None,
    };
    let tabled = |format| {
        let table = table::of(&statement, signer.as_deref());
        spreadsheet(&format!("{}-statement", ledger.drive.id), &table, format)
    };
    match wanted?.0.format.or(accepted).unwrap_or(Form::Json) {
        Form::Json => Ok(Json(statement).into_response()),
        Form::Csv => tabled(Format::Csv),
        Form::Xlsx => tabled(Format::Xlsx),
        Form::Html => {
            let page = Printed { statement: &statement, signer }.to_string();
            Ok(([(header::CONTENT_SECURITY_POLICY, printed::POLICY.as_str())], Html(page))
                .into_response())
        }
    }
}

/// Lists the lines of its reports, each with whether it counts and for how much.
pub async fn lines(
    staff: Staff,
    Path(path): Path<DrivePath>,
    Params(Lines { filter, paging }): Params<Lines>,
) -> Result<Json<Page<LineView>>> {
    let ledger = ledger(&staff, path, Permission::Read)?;
    let skipped = paging.cursor::<usize>()?.map_or(0, |last| last.saturating_add(1));
    Ok(Json(
        block_in_place(|| paging.page(ledger.lines(&filter, skipped), |(place, _)| *place))
            .map(|it| it.1),
    ))
}

/// The log with all but this drive's events withheld, as a zip.
pub async fn evidence(
    State(node): App,
    staff: Staff,
    Path(path): Path<DrivePath>,
    Params(Packing { sources }): Params<Packing>,
) -> Result<Response> {
    let ledger = ledger(&staff, path, Permission::Audit)?;
    let zip = evidence::pack(&node, &staff.state, Some(&ledger), sources == Some(true)).await?;
    Ok(attachment(&format!("{}-evidence.zip", ledger.drive.id), "application/zip", body_of(zip)?))
}

pub fn ledger(staff: &Staff, path: DrivePath, permission: Permission) -> Result<Arc<Ledger>> {
    Ok(staff.context().ledger(&DriveId::from(path), permission)?.clone())
}

fn summary(scope: &Scope, ledger: &Ledger) -> DriveSummary {
    let manifest = scope.environment.catalogue.get(&ledger.drive.reference());
    ledger.summary(
        manifest.and_then(|it| it.spec_as::<CharityDrive>()).is_some_and(|it| it.public_page),
    )
}
