//! An export as a zip: the whole log, or the evidence for one drive.

use std::fs::File;
use std::io::{self, Write};
use std::pin::pin;

use events::checkpoint::Checkpoint;
use events::{Entry, ExportLine, store};
use futures_util::TryStreamExt;
use projections::State;
use projections::charity::Ledger;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::charity::files;
use crate::http::{ApiError, Result};
use crate::node::Node;

pub const EVENTS_FILE: &str = "events.jsonl";
pub const CHECKPOINT_FILE: &str = "checkpoint";
pub const SOURCES_FOLDER: &str = "sources";

/// Each reads the whole log.
static PACKERS: Semaphore = Semaphore::const_new(1);

/// The signed root of `state`.
pub fn checkpoint(node: &Node, state: &State) -> Result<String> {
    // A halted node may hold a history that the database no longer continues.
    match (node.writer.halted(), &node.keys.log) {
        (Some(why), _) => Err(ApiError::unavailable(&*why)),
        (None, None) => Err(ApiError::unavailable("this node has no log key")),
        (None, Some(key)) => {
            // Or a restore could go unnoticed, and another root be signed for this size.
            node.writer.sync_copy(state.size()).map_err(|why| {
                ApiError::unavailable(format!(
                    "this node signs nothing while it cannot write its copy of the log: {why}"
                ))
            })?;
            Ok(Checkpoint::sign(&state.tree, state.epoch, key))
        }
    }
}

/// With a `drive`, the data of every other event is withheld.
pub async fn pack(
    node: &Node,
    state: &State,
    drive: Option<&Ledger>,
    with_sources: bool,
) -> Result<File> {
    let note = checkpoint(node, state)?;
    let _turn = PACKERS.acquire().await;
    let mut zip = ZipWriter::new(tempfile::tempfile()?);
    begin(&mut zip, CHECKPOINT_FILE)?.write_all(note.as_bytes())?;
    begin(&mut zip, EVENTS_FILE)?;
    let mut position = 0;
    while position < state.size() {
        let records = store::read(&node.pool, position..state.size()).await?;
        if records.is_empty() {
            return Err(damaged(format!("position {position} is missing")));
        }
        position += records.len() as u64;
        let mut lines = Vec::new();
        for record in records {
            let entry: Entry = serde_json::from_str(&record.entry).map_err(damaged)?;
            let mut line = record.into_line().map_err(damaged)?;
            if drive.is_some_and(|it| it.stream != entry.stream) {
                line = ExportLine { salt: None, data: None, ..line };
            }
            serde_json::to_writer(&mut lines, &line).map_err(damaged)?;
            lines.push(b'\n');
        }
        block_in_place(|| zip.write_all(&lines))?;
    }
    if let Some(ledger) = drive {
        let receipts = ledger.remittances.values().filter_map(|it| it.receipt);
        let hashes: std::collections::BTreeSet<_> =
            ledger.reports.keys().copied().chain(receipts).collect();
        for hash in hashes.into_iter().filter(|_| with_sources) {
            let mut parts = pin!(files::parts(node.pool.clone(), &ledger.drive, hash));
            let mut name = Some(format!("{SOURCES_FOLDER}/{hash}"));
            while let Some(part) = parts.try_next().await? {
                name.take().map(|name| begin(&mut zip, &name).map(drop)).transpose()?;
                block_in_place(|| zip.write_all(&part))?;
            }
        }
    }
    Ok(zip.finish().map_err(io::Error::other)?)
}

fn begin<'a>(zip: &'a mut ZipWriter<File>, name: &str) -> io::Result<&'a mut ZipWriter<File>> {
    let options = SimpleFileOptions::default().large_file(true).compression_level(Some(1));
    zip.start_file(name, options).map_err(io::Error::other)?;
    Ok(zip)
}

fn damaged(why: impl std::fmt::Display) -> ApiError {
    ApiError::unavailable(format!("the log is damaged: {why}"))
}
