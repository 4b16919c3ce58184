//! Reads the files of open drives with this version's reader. Where it disagrees with what was
//! recorded, that goes in the log, and the statement asks finance to read the file again.

use std::collections::HashSet;
use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use api::Question;
use events::charity::{Contents, Dispute, Recipe, Report, Skipped};
use events::{Command, DriveAction, DriveId};
use imports::reports::Sources;
use manifests::Digest;
use projections::charity::{Ledger, totals};
use tokio::task::block_in_place;

use super::{Charity, files, reading};
use crate::http::Result;
use crate::importing::FILE_READERS;
use crate::log::WriteRequest;

/// What this version makes of a file.
pub enum Rereading {
    Gives(Box<Contents>),
    Asks(Question),
    Refuses(String),
}

/// The files that this process has read. Its reader cannot change while it runs, so a file is read
/// again only when the file's `Ledger::later_source` changes.
#[derive(Default)]
pub struct FilesRead(Mutex<HashSet<FileRead>>);

#[derive(PartialEq, Eq, Hash)]
struct FileRead {
    drive: DriveId,
    file: Digest,
    /// The file's `Ledger::later_source` when it was read.
    source: Option<u64>,
}

impl FilesRead {
    pub fn note(&self, drive: &DriveId, file: Digest, source: Option<u64>) {
        self.all().insert(FileRead { drive: drive.clone(), file, source });
    }

    fn has(&self, drive: &DriveId, file: Digest, source: Option<u64>) -> bool {
        self.all().contains(&FileRead { drive: drive.clone(), file, source })
    }

    fn all(&self) -> MutexGuard<'_, HashSet<FileRead>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn read(file: &mut File, recipe: &Recipe, sources: Option<Sources>) -> Rereading {
    match imports::reports::read_with(file, recipe, &[], sources).map(|reading| reading.outcome) {
        Ok(Ok((_, contents))) => Rereading::Gives(contents.into()),
        Ok(Err(question)) => Rereading::Asks(question),
        Err(why) => Rereading::Refuses(why.to_string()),
    }
}

/// Checks every drive once, as a node starts. Reading a statement and signing off check again, which
/// makes up for whatever this misses.
pub async fn run(charity: Arc<Charity>) {
    let ledgers: Vec<_> = charity.writer.reader.state().ledgers.values().cloned().collect();
    for ledger in ledgers {
        if let Err(why) = check(&charity, &ledger).await {
            let drive = &ledger.drive;
            tracing::warn!(%drive, why = why.detail(), "could not read a drive's files again");
        }
    }
}

/// Reads each of the drive's files that is due, and records any dispute. Gives whether a file was
/// due, in which case the ledger may have changed.
pub async fn check(charity: &Charity, ledger: &Ledger) -> Result<bool> {
    let drive = &ledger.drive;
    let is_due = |report: &Report| {
        ledger.can_dispute(&report.hash)
            && !charity.files_read.has(drive, report.hash, ledger.later_source(report))
    };
    let due: Vec<_> = ledger.reports.values().filter(|report| is_due(report)).collect();
    for report in &due {
        // The turn lasts until the outcome is in the log, so that whoever waited for it finds that.
        let _turn = FILE_READERS.acquire().await;
        if !is_due(report) {
            continue;
        }
        if let Some(mut file) = files::copy(&charity.db, drive, report.hash).await?
            && let Some(dispute) = dispute(charity, ledger, &mut file, report)?
        {
            let position = ledger.recorded_at.get(&report.hash).copied().unwrap_or_default();
            let action = DriveAction::Dispute { report: report.hash, position, dispute };
            let command = Command::OnDrive { drive: drive.clone(), action };
            charity.writer.execute(WriteRequest::by_the_system(command)).await?;
        }
        charity.files_read.note(drive, report.hash, ledger.later_source(report));
    }
    Ok(!due.is_empty())
}

fn dispute(
    charity: &Charity,
    ledger: &Ledger,
    file: &mut File,
    report: &Report,
) -> Result<Option<Dispute>> {
    let recipe = report.recipe.under(&ledger.terms);
    let mut now = block_in_place(|| read(file, &recipe, None));
    if let Rereading::Gives(contents) = &mut now {
        // Version 0.1.0 looked in no other file for a refund's sale, so its recipes tell of none.
        // A refund that names no SKU is among the rows that it left out.
        let has_untied = contents.lines.iter().any(|line| line.refund && line.sold.is_none())
            || contents.skipped.contains_key(&Skipped::OtherSku);
        if !recipe.asked && has_untied || ledger.later_source(report).is_some() {
            let state = charity.writer.reader.state();
            match reading::read(&charity.db, &state, ledger, report.hash, file, &recipe)?.outcome {
                Ok((found, tied)) if ties_more(&found, &recipe) => **contents = tied,
                Err(question) if !recipe.asked => now = Rereading::Asks(question),
                // Ties to a file that has since been erased or reversed stand as recorded.
                Ok(_) | Err(_) => {}
            }
        }
    }
    Ok(match now {
        Rereading::Gives(now) if ledger.reads_alike(&now, &report.contents) => None,
        Rereading::Gives(now) => Some(Dispute::Differs(totals(&now))),
        Rereading::Asks(_) => Some(Dispute::Asks),
        Rereading::Refuses(_) => Some(Dispute::Refused),
    })
}

fn ties_more(found: &Recipe, recorded: &Recipe) -> bool {
    let rows = |recipe: &Recipe| -> HashSet<u32> {
        recipe.earlier_sales.iter().flat_map(|sales| &sales.rows).copied().collect()
    };
    !rows(found).is_subset(&rows(recorded))
}
