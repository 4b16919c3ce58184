//! Reads the files of open drives with this version's reader. Where it disagrees with what was
//! recorded, that goes in the log, and the statement asks finance to read the file again.

use std::collections::HashSet;
use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use api::Question;
use events::charity::{Contents, Dispute, Recipe, Report, Skipped};
use events::{Actor, Command, DriveAction, DriveId};
use imports::reports::Sources;
use manifests::Digest;
use projections::charity::{Ledger, totals};
use serde_json::Value;
use tokio::task::block_in_place;

use super::{files, reading};
use crate::http::Result;
use crate::node::Node;
use crate::routes::READERS;
use crate::writer::Order;

/// What this version makes of a file.
pub enum Rereading {
    Gives(Box<Contents>),
    Asks(Question),
    Refuses(String),
}

/// The files that this process has read, each with its `Ledger::later_source` at the time. Its
/// reader cannot change, so only another such source calls for another reading.
#[derive(Default)]
pub struct FilesRead(Mutex<HashSet<FileRead>>);

type FileRead = (DriveId, Digest, Option<u64>);

impl FilesRead {
    pub fn note(&self, drive: &DriveId, file: Digest, source: Option<u64>) {
        self.all().insert((drive.clone(), file, source));
    }

    fn has(&self, drive: &DriveId, file: Digest, source: Option<u64>) -> bool {
        self.all().contains(&(drive.clone(), file, source))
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

/// Once, as a node starts. A statement and a sign-off make up for whatever this misses.
pub async fn run(node: Arc<Node>) {
    let ledgers: Vec<_> = node.writer.state().ledgers.values().cloned().collect();
    for ledger in ledgers {
        if let Err(why) = check(&node, &ledger).await {
            let drive = &ledger.drive;
            tracing::warn!(%drive, why = why.detail(), "could not read a drive's files again");
        }
    }
}

/// Whether there was a file to read, so that the ledger may have changed.
pub async fn check(node: &Node, ledger: &Ledger) -> Result<bool> {
    let drive = &ledger.drive;
    let is_due = |report: &Report| {
        ledger.can_dispute(&report.hash)
            && !node.files_read.has(drive, report.hash, ledger.later_source(report))
    };
    let due: Vec<_> = ledger.reports.values().filter(|report| is_due(report)).collect();
    for report in &due {
        // The turn lasts until the outcome is in the log, so that whoever waited for it finds that.
        let _turn = READERS.acquire().await;
        if !is_due(report) {
            continue;
        }
        if let Some(mut file) = files::copy(&node.pool, drive, report.hash).await?
            && let Some(dispute) = dispute(node, ledger, &mut file, report)?
        {
            let position = ledger.recorded_at.get(&report.hash).copied().unwrap_or_default();
            let action = DriveAction::Dispute { report: report.hash, position, dispute };
            let command = Command::OnDrive { drive: drive.clone(), action };
            node.writer.execute(Order::new(Actor::System, command, |_| Value::Null)).await?;
        }
        node.files_read.note(drive, report.hash, ledger.later_source(report));
    }
    Ok(!due.is_empty())
}

fn dispute(
    node: &Node,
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
            let state = node.writer.state();
            match reading::read(&node.pool, &state, ledger, report.hash, file, &recipe)?.outcome {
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
