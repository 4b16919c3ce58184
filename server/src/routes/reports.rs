//! Stores' reports and receipts, in and out.

use std::fs::File;
use std::sync::Arc;

use api::{ReportOptions, ReportReading, Uploaded};
use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use events::access::Permission;
use events::charity::Report;
use events::{Command, DriveAction, DriveId, OnOverlap};
use futures_util::{StreamExt, TryStreamExt, stream};
use imports::limits::REPORT_BYTES;
use imports::reports::Reading;
use manifests::Digest;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::block_in_place;

use super::drives::ledger;
use super::entries::admitted;
use super::imports::{READERS, asked};
use super::report_options;
use crate::charity::{files, reading, rereading};
use crate::http::files::{attachment, spool};
use crate::http::{ApiError, App, DrivePath, Incoming, Path, Result, Staff, Write};
use decisions::decide;

const LARGEST_RECEIPT: u64 = 16 << 20;

#[derive(Deserialize)]
pub struct FilePath {
    hash: Digest,
}

struct Source {
    file: File,
    hash: Digest,
    /// Whether to read it even if it is already recorded.
    again: bool,
}

/// Records the report in the body, or with `preview`, says what that would do.
pub async fn record(
    State(node): App,
    Path(path): Path<DrivePath>,
    request: Request,
) -> Result<(StatusCode, Json<ReportReading>)> {
    let (mut parts, body) = request.into_parts();
    let mut write = Write::begin(&mut parts, &node).await?;
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let options = report_options::parse(parts.uri.query())?;
    let (file, hash) = spool(Incoming::new(body, REPORT_BYTES, &node)?).await?;
    write.bind(hash);
    let again = options.supersede == Some(true);
    take(write, drive, Source { file, hash, again }, options).await
}

/// Reads a recorded report's stored file again. What the query leaves out stays as it was.
pub async fn read_again(
    Path(path): Path<DrivePath>,
    Path(FilePath { hash }): Path<FilePath>,
    State(node): App,
    request: Request,
) -> Result<(StatusCode, Json<ReportReading>)> {
    let (mut parts, _) = request.into_parts();
    let mut write = Write::begin(&mut parts, &node).await?;
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let options = report_options::parse(parts.uri.query())?;
    write.staff.state = node.writer.fresh_state().await;
    let ledger = write.staff.context().ledger(&drive, Permission::Record)?;
    let recorded = ledger.reports.get(&hash).ok_or_else(|| {
        ApiError::absent(format!("the drive has no report {} that stands", hash.short()))
    })?;
    let options = report_options::over(options, recorded)?;
    let file = files::copy(&node.pool, &drive, hash).await?.ok_or_else(|| absent(hash))?;
    take(write, drive, Source { file, hash, again: true }, options).await
}

async fn take(
    mut write: Write,
    drive: DriveId,
    Source { mut file, hash, again }: Source,
    options: ReportOptions,
) -> Result<(StatusCode, Json<ReportReading>)> {
    let node = write.node.clone();
    let turn = READERS.acquire().await;
    write.staff.state = node.writer.fresh_state().await;
    let cx = write.staff.context();
    let ledger = cx.ledger(&drive, Permission::Record)?;
    let recorded = ledger.reports.get(&hash).filter(|_| !again);
    let on_overlap = match recorded {
        Some(_) => OnOverlap::Refuse,
        None => report_options::on_overlap(&options, ledger)?,
    };
    let ReportOptions { filename, preview, account, region, hints, .. } = options;
    let mut answer = ReportReading {
        id: hash,
        duplicate: false,
        report: None,
        question: None,
        columns: Vec::new(),
        notes: Vec::new(),
        overlaps: Vec::new(),
        statement: None,
        owed_if_added: None,
    };
    let report = match recorded {
        Some(recorded) => recorded.clone(),
        None => {
            let recipe = ledger.recipe(hints);
            let Reading { columns, notes, outcome } =
                reading::read(&node.pool, cx.state, ledger, hash, &mut file, &recipe)?;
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
    if recorded.is_some() {
        block_in_place(|| ledger.preview_duplicate(&report, &mut answer));
    } else {
        block_in_place(|| ledger.preview_recording(&report, on_overlap, &mut answer))
            .map_err(|why| ApiError::invalid("", why))?;
    }
    if preview == Some(true) {
        return Ok((StatusCode::OK, Json(answer)));
    }
    if let Some(question) = &answer.question {
        return Err(vec![asked(question)].into());
    }
    let action = match again {
        true => DriveAction::ReadAgain { report, on_overlap },
        false => DriveAction::Report { report, on_overlap },
    };
    let command = Command::OnDrive { drive: drive.clone(), action };
    // A file that is refused is not kept, and one that was erased does not come back.
    if !decide(cx, &command)?.is_empty() {
        files::keep(&node.pool, &drive, hash, &mut file).await?;
    }
    answer.duplicate =
        write.execute(command, |it| it.events.is_empty().into()).await?.answer == true;
    if !answer.duplicate {
        node.files_read.note(&drive, hash, None);
        // It may have the sales of other reports' refunds. A sign-off insists on this check.
        let current = || node.writer.state().ledgers.get(&drive).cloned();
        if let Some(ledger) = current()
            && matches!(rereading::check(&node, &ledger).await, Ok(true))
        {
            answer.statement = block_in_place(|| current().map(|it| (*it.statement()).clone()));
        }
    }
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

fn receipt_name(hash: Digest, start: &[u8]) -> String {
    let picture = crate::artwork::media_type(start).and_then(|it| it.strip_prefix("image/"));
    let extension = if start.starts_with(b"%PDF") { "pdf" } else { picture.unwrap_or("txt") };
    format!("receipt-{}.{extension}", hash.short())
}

fn absent(hash: Digest) -> ApiError {
    ApiError::absent(format!("the file {} was never uploaded, or has been erased", hash.short()))
}
