//! Stores' reports and receipts, in and out.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use events::access::Permission;
use events::charity::{Recipe, Report};
use events::{Command, DriveAction, DriveId};
use futures_util::{StreamExt, TryStreamExt, stream};
use imports::limits::REPORT_BYTES;
use imports::reports::Reading;
use manifests::Digest;
use projections::api::{ReportOptions, ReportReading, Uploaded};
use projections::charity::Ledger;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::block_in_place;

use super::drives::ledger;
use super::entries::admitted;
use super::imports::{READERS, asked};
use crate::charity::files;
use crate::decisions::decide;
use crate::http::files::{attachment, spool};
use crate::http::{ApiError, App, DrivePath, Incoming, Params, Path, Result, Staff, Write};

const LARGEST_RECEIPT: u64 = 16 << 20;

#[derive(Deserialize)]
pub struct FilePath {
    hash: Digest,
}

/// Records the report in the body, or with `preview`, says what that would do.
pub async fn record(
    State(node): App,
    Path(path): Path<DrivePath>,
    options: Result<Params<ReportOptions>>,
    request: Request,
) -> Result<(StatusCode, Json<ReportReading>)> {
    let (mut parts, body) = request.into_parts();
    let mut write = Write::begin(&mut parts, &node).await?;
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let Params(ReportOptions { filename, preview, account, region, supersede, hints }) = options?;
    let (mut file, hash) = spool(Incoming::new(body, REPORT_BYTES, &node)?).await?;
    write.bind(hash);

    let turn = READERS.acquire().await;
    write.staff.state = node.writer.fresh_state().await;
    let (cx, supersede) = (write.staff.context(), supersede == Some(true));
    let ledger = cx.ledger(&drive, Permission::Record)?;
    let mut answer = ReportReading {
        id: hash,
        duplicate: false,
        report: None,
        question: None,
        columns: Vec::new(),
        notes: Vec::new(),
        overlaps: Vec::new(),
        statement: None,
    };
    let report = match ledger.reports.get(&hash).filter(|_| !supersede) {
        Some(recorded) => recorded.clone(),
        None => {
            let recipe =
                Recipe { hints, skus: ledger.terms.skus.clone(), cuts: ledger.terms.cuts() };
            let earlier = mapped_before(cx.state, &drive);
            let Reading { columns, notes, outcome } =
                block_in_place(|| imports::reports::read(&mut file, &recipe, &earlier))?;
            (answer.columns, answer.notes) = (columns, notes);
            let (recipe, contents) = match outcome {
                Ok(read) => read,
                Err(question) if preview == Some(true) => {
                    return Ok((
                        StatusCode::OK,
                        Json(ReportReading { question: Some(question), ..answer }),
                    ));
                }
                Err(question) => return Err(vec![asked(&question)].into()),
            };
            let filename = filename.unwrap_or_else(|| format!("report {}", hash.short()));
            Arc::new(Report { hash, filename, account, region, recipe, contents })
        }
    };
    drop(turn);
    block_in_place(|| foresee(ledger, &report, &mut answer));
    if preview == Some(true) {
        return Ok((StatusCode::OK, Json(answer)));
    }
    let command = Command::OnDrive {
        drive: drive.clone(),
        action: DriveAction::Report { report, supersede },
    };
    // A file that is refused is not kept, and one that was erased does not come back.
    if !decide(cx, &command)?.is_empty() {
        files::keep(&node.pool, &drive, hash, &mut file).await?;
    }
    answer.duplicate =
        write.execute(command, |it| it.events.is_empty().into()).await?.answer == true;
    Ok((if answer.duplicate { StatusCode::OK } else { StatusCode::CREATED }, Json(answer)))
}

/// Keeps a receipt, for a remittance to name by its hash.
pub async fn upload_receipt(
    State(node): App,
    Path(path): Path<DrivePath>,
    request: Request,
) -> Result<(StatusCode, Json<Uploaded>)> {
    let (mut parts, body) = request.into_parts();
    let drive =
        admitted(&mut Write::begin(&mut parts, &node).await?, path, Permission::Record).await?;
    let (mut file, hash) = spool(Incoming::new(body, LARGEST_RECEIPT, &node)?).await?;
    files::keep(&node.pool, &drive, hash, &mut file).await?;
    Ok((StatusCode::CREATED, Json(Uploaded { hash })))
}

pub async fn download(
    State(node): App,
    staff: Staff,
    Path(path): Path<DrivePath>,
    Path(FilePath { hash }): Path<FilePath>,
) -> Result<Response> {
    let ledger = ledger(&staff, path, Permission::ReadSources)?;
    let mut parts = Box::pin(files::parts(node.pool.clone(), &ledger.drive, hash));
    let first = parts.try_next().await?.ok_or_else(|| absent(hash))?;
    let name = ledger
        .reports
        .get(&hash)
        .map(|it| it.filename.clone())
        .unwrap_or_else(|| receipt_name(hash, &first));
    let all = stream::iter([Ok(first)]).chain(parts);
    Ok(attachment(&name, "application/octet-stream", Body::from_stream(all)))
}

pub async fn erase(
    Path(path): Path<DrivePath>,
    Path(FilePath { hash }): Path<FilePath>,
    mut write: Write,
) -> Result<StatusCode> {
    let drive = admitted(&mut write, path, Permission::Administer).await?;
    if !files::exists(&write.node.pool, &drive, hash).await? {
        return Err(absent(hash));
    }
    write
        .execute(Command::OnDrive { drive, action: DriveAction::EraseFile { hash } }, |_| {
            Value::Null
        })
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

fn foresee(ledger: &Ledger, report: &Arc<Report>, answer: &mut ReportReading) {
    answer.duplicate = ledger.reports.get(&report.hash) == Some(report);
    let after = if answer.duplicate { ledger.clone() } else { ledger.with(report) };
    answer.overlaps = ledger
        .overlapped_by(report)
        .filter(|_| !answer.duplicate)
        .map(|it| ledger.report_view(it))
        .collect();
    answer.report = Some(after.report_view(report));
    answer.statement = Some((*after.statement()).clone());
}

/// The game's reports whose columns someone mapped, the latest first.
fn mapped_before<'a>(state: &'a projections::State, drive: &DriveId) -> Vec<&'a Report> {
    let ledgers =
        state.ledgers.values().filter(|it| it.drive.environment.game == drive.environment.game);
    let mut reports: Vec<_> = ledgers
        .flat_map(|it| {
            it.reports.values().map(|report| (it.recorded_at.get(&report.hash), &**report))
        })
        .collect();
    reports.sort_by_key(|(position, _)| std::cmp::Reverse(*position));
    reports
        .into_iter()
        .map(|(_, report)| report)
        .filter(|it| !it.contents.headings.is_empty())
        .collect()
}

fn receipt_name(hash: Digest, start: &[u8]) -> String {
    let picture = crate::artwork::media_type(start).and_then(|it| it.strip_prefix("image/"));
    let extension = if start.starts_with(b"%PDF") { "pdf" } else { picture.unwrap_or("txt") };
    format!("receipt-{}.{extension}", hash.short())
}

fn absent(hash: Digest) -> ApiError {
    ApiError::absent(format!("the file {} was never uploaded, or has been erased", hash.short()))
}
