//! Stores' reports and receipts, in and out.

use std::fs::File;
use std::sync::Arc;

use api::{ReportOptions, ReportReading, Uploaded};
use axum::Json;
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::response::{IntoResponse, Response};
use decisions::decide;
use events::access::Permission;
use events::charity::Report;
use events::{Command, DriveAction, DriveId, OnOverlap};
use futures_util::{StreamExt, TryStreamExt, stream};
use imports::limits::REPORT_BYTES;
use imports::reports::Reading;
use manifests::Digest;
use serde::Deserialize;
use tokio::task::block_in_place;

use super::{Charity, DrivePath, files, reading, report_options, rereading};
use crate::http::files::attachment;
use crate::http::operation::{Describe, Operation};
use crate::http::{ApiError, Created, NoContent, Own, Path, Result, Staff, Streamed, Table, Write};
use crate::importing::{FILE_READERS, question_as_finding};
use crate::log::Outcome;
use crate::pictures;

pub fn routes() -> Table<Charity> {
    Table::default()
        .on(
            "POST E/drives/{id}/reports",
            record,
            "Records the store's report in the body, or previews it",
        )
        .with_its_query_untouched()
        .asks::<ReportOptions>()
        .takes_a_file()
        .reads("Idempotency-Key")
        .on(
            "POST E/drives/{id}/reports/{hash}/readings",
            read_again,
            "Reads a report's stored file again, or previews that",
        )
        .with_its_query_untouched()
        .asks::<ReportOptions>()
        .reads("Idempotency-Key")
        .on("POST E/drives/{id}/receipts", upload_receipt, "Keeps the receipt in the body")
        .takes_a_file()
        .on("GET E/drives/{id}/files/{hash}", download, "A report's file or a receipt")
        .sends(200, &["application/octet-stream"])
        .on("DELETE E/drives/{id}/files/{hash}", erase, "Erases a report's file or a receipt")
}

enum Answer {
    /// A preview, or a report that was already recorded.
    Unchanged(ReportReading),
    Recorded(ReportReading),
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        match self {
            Self::Unchanged(reading) => Json(reading).into_response(),
            Self::Recorded(reading) => Created(reading).into_response(),
        }
    }
}

impl Describe for Answer {
    fn describe(operation: &mut Operation) {
        Json::<ReportReading>::describe(operation);
        Created::<ReportReading>::describe(operation);
    }
}

const LARGEST_RECEIPT: u64 = 16 << 20;

#[derive(Deserialize)]
struct FilePath {
    hash: Digest,
}

struct Source {
    file: File,
    hash: Digest,
    /// Whether to read the file even if it is already recorded.
    again: bool,
}

/// Records the report in the body, or with `preview`, says what that would do.
async fn record(
    State(charity): Own<Charity>,
    Path(path): Path<DrivePath>,
    RawQuery(query): RawQuery,
    Streamed(mut write, body): Streamed,
) -> Result<Answer> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let options = report_options::parse(query.as_deref())?;
    let (file, hash) = write.spool(body, REPORT_BYTES).await?;
    let again = options.supersede == Some(true);
    read_and_record(&charity, write, drive, Source { file, hash, again }, options).await
}

/// Reads a recorded report's stored file again. What the query leaves out stays as it was.
async fn read_again(
    Path(path): Path<DrivePath>,
    Path(FilePath { hash }): Path<FilePath>,
    State(charity): Own<Charity>,
    RawQuery(query): RawQuery,
    Streamed(mut write, _): Streamed,
) -> Result<Answer> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let options = report_options::parse(query.as_deref())?;
    write.catch_up().await;
    let ledger = write.staff.context().ledger(&drive, Permission::Record)?;
    let recorded = ledger.reports.get(&hash).ok_or_else(|| {
        ApiError::absent(format!("the drive has no report {} that stands", hash.short()))
    })?;
    let options = report_options::with_defaults_from(options, recorded)?;
    let file = files::copy(&charity.db, &drive, hash).await?.ok_or_else(|| absent(hash))?;
    read_and_record(&charity, write, drive, Source { file, hash, again: true }, options).await
}

async fn read_and_record(
    charity: &Charity,
    mut write: Write,
    drive: DriveId,
    Source { mut file, hash, again }: Source,
    options: ReportOptions,
) -> Result<Answer> {
    let turn = FILE_READERS.acquire().await;
    write.catch_up().await;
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
                reading::read(&charity.db, cx.state, ledger, hash, &mut file, &recipe)?;
            answer.columns = columns;
            answer.notes = notes;
            let (recipe, contents) = match outcome {
                Ok(read) => read,
                Err(question) if preview == Some(true) => {
                    return Ok(Answer::Unchanged(ReportReading {
                        question: Some(question),
                        ..answer
                    }));
                }
                Err(question) => return Err(vec![question_as_finding(&question)].into()),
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
        return Ok(Answer::Unchanged(answer));
    }
    if let Some(question) = &answer.question {
        return Err(vec![question_as_finding(question)].into());
    }
    let action = match again {
        true => DriveAction::ReadAgain { report, on_overlap },
        false => DriveAction::Report { report, on_overlap },
    };
    let command = Command::OnDrive { drive: drive.clone(), action };
    // A file that is refused is not kept, and one that was erased does not come back.
    if !decide(cx, &command)?.is_empty() {
        files::keep(&charity.db, &drive, hash, &mut file).await?;
    }
    let is_duplicate = |outcome: &Outcome| Some(outcome.events.is_empty());
    answer.duplicate =
        write.execute_and_answer(command, is_duplicate).await?.decoded() == Some(true);
    if answer.duplicate {
        return Ok(Answer::Unchanged(answer));
    }
    charity.files_read.note(&drive, hash, None);
    // The new file may have the sales of other reports' refunds. A sign-off insists on this check.
    if let Some(ledger) = charity.latest_ledger(&drive)
        && matches!(rereading::check(charity, &ledger).await, Ok(true))
    {
        let ledger = charity.latest_ledger(&drive);
        answer.statement = block_in_place(|| ledger.map(|ledger| (*ledger.statement()).clone()));
    }
    Ok(Answer::Recorded(answer))
}

/// Keeps a receipt, for a remittance to name by its hash.
async fn upload_receipt(
    State(charity): Own<Charity>,
    Path(path): Path<DrivePath>,
    Streamed(mut write, body): Streamed,
) -> Result<Created<Uploaded>> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let (mut file, hash) = write.spool(body, LARGEST_RECEIPT).await?;
    files::keep(&charity.db, &drive, hash, &mut file).await?;
    Ok(Created(Uploaded { hash }))
}

async fn download(
    State(charity): Own<Charity>,
    staff: Staff,
    Path(path): Path<DrivePath>,
    Path(FilePath { hash }): Path<FilePath>,
) -> Result<Response> {
    let ledger = path.ledger(&staff, Permission::ReadSources)?;
    let mut parts = Box::pin(files::parts(charity.db.clone(), &ledger.drive, hash));
    let first = parts.try_next().await?.ok_or_else(|| absent(hash))?;
    let name = ledger
        .reports
        .get(&hash)
        .map(|report| report.filename.clone())
        .unwrap_or_else(|| receipt_name(hash, &first));
    let all = stream::iter([Ok(first)]).chain(parts);
    Ok(attachment(&name, "application/octet-stream", Body::from_stream(all)))
}

async fn erase(
    State(charity): Own<Charity>,
    Path(path): Path<DrivePath>,
    Path(FilePath { hash }): Path<FilePath>,
    mut write: Write,
) -> Result<NoContent> {
    let drive = path.authorise(&mut write, Permission::Administer).await?;
    if !files::exists(&charity.db, &drive, hash).await? {
        return Err(absent(hash));
    }
    write.execute(Command::OnDrive { drive, action: DriveAction::EraseFile { hash } }).await?;
    Ok(NoContent)
}

fn receipt_name(hash: Digest, start: &[u8]) -> String {
    let picture =
        pictures::store::media_type(start).and_then(|media_type| media_type.strip_prefix("image/"));
    let extension = if start.starts_with(b"%PDF") { "pdf" } else { picture.unwrap_or("txt") };
    format!("receipt-{}.{extension}", hash.short())
}

fn absent(hash: Digest) -> ApiError {
    ApiError::absent(format!("the file {} was never uploaded, or has been erased", hash.short()))
}
