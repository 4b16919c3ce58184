//! Reading a charity drive's ledger.

use api::{DriveSummary, LineFilter, LineView, Page, Statement};
use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Response};
use events::access::Permission;
use imports::table::Format;
use manifests::kinds::CharityDrive;
use projections::charity::Ledger;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use super::printed::Printed;
use super::{Charity, DrivePath, rereading, table};
use crate::http::pages::{HTML, PAPER_POLICY};
use crate::http::{CSV, Own, Paging, Params, Path, Result, Scope, Staff, Table, XLSX, spreadsheet};
use crate::people::directory;

pub fn routes() -> Table<Charity> {
    Table::default()
        .on("GET E/drives", list, "Lists charity drives, the latest first")
        .on("GET E/drives/{id}", read, "A drive's totals")
        .on("GET E/drives/{id}/statement", statement, "A drive's statement")
        .with_its_query_untouched()
        .gives::<Statement>(200)
        .sends(200, &[HTML, CSV, XLSX])
        .on("GET E/drives/{id}/lines", lines, "Lists the lines of a drive's reports")
}

#[derive(Deserialize, JsonSchema)]
struct Lines {
    #[serde(flatten)]
    filter: LineFilter,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
struct Wanted {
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

/// Lists the drives, the latest first.
async fn list(scope: Scope, Params(paging): Params<Paging>) -> Result<Json<Page<DriveSummary>>> {
    let cx = scope.staff.context();
    let here = &scope.environment.id;
    let drives = cx.state.ledgers.keys().filter(|drive| drive.environment == *here);
    let mut ledgers: Vec<_> =
        drives.filter_map(|drive| cx.ledger(drive, Permission::Read).ok()).collect();
    ledgers.sort_by_key(|ledger| std::cmp::Reverse(ledger.terms.start.at));
    Ok(Json(block_in_place(|| {
        paging.page_by_place(ledgers).map(|page| page.map(|ledger| summary(&scope, ledger)))
    })?))
}

async fn read(scope: Scope, Path(path): Path<DrivePath>) -> Result<Json<DriveSummary>> {
    let ledger = path.ledger(&scope.staff, Permission::Read)?;
    Ok(Json(block_in_place(|| summary(&scope, &ledger))))
}

/// The drive's statement as JSON, as a page to print, or as a table.
async fn statement(
    State(charity): Own<Charity>,
    staff: Staff,
    Path(path): Path<DrivePath>,
    headers: HeaderMap,
    wanted: Result<Params<Wanted>>,
) -> Result<Response> {
    let mut ledger = path.ledger(&staff, Permission::Read)?;
    // A statement can be read while Postgres is away. The sign-off insists on this check.
    if matches!(rereading::check(&charity, &ledger).await, Ok(true)) {
        ledger = charity.latest_ledger(&ledger.drive).unwrap_or(ledger);
    }
    let statement = block_in_place(|| ledger.statement());
    let accepted =
        headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    let accepted =
        accepted.split(',').find_map(|media_range| match media_range.split(';').next()?.trim() {
            "application/json" => Some(Form::Json),
            "text/html" => Some(Form::Html),
            "text/csv" => Some(Form::Csv),
            XLSX => Some(Form::Xlsx),
            _ => None,
        });
    let signer = match statement.sign_off.and_then(|sign_off| sign_off.by.user()) {
        Some(user) => directory::person(&charity.db, user).await?.map(|person| person.name),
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
            Ok(([(header::CONTENT_SECURITY_POLICY, PAPER_POLICY.as_str())], Html(page))
                .into_response())
        }
    }
}

/// Lists the lines of the drive's reports, each with whether it counts and for how much.
async fn lines(
    staff: Staff,
    Path(path): Path<DrivePath>,
    Params(Lines { filter, paging }): Params<Lines>,
) -> Result<Json<Page<LineView>>> {
    let ledger = path.ledger(&staff, Permission::Read)?;
    let skipped = paging.cursor::<usize>()?.map_or(0, |last| last.saturating_add(1));
    Ok(Json(
        block_in_place(|| paging.page(ledger.lines(&filter, skipped), |(place, _)| *place))
            .map(|(_, line)| line),
    ))
}

fn summary(scope: &Scope, ledger: &Ledger) -> DriveSummary {
    let manifest = scope.environment.catalogue.get(&ledger.drive.reference());
    ledger.summary(
        manifest
            .and_then(|manifest| manifest.spec_as::<CharityDrive>())
            .is_some_and(|drive| drive.public_page),
    )
}
