//! Streams an export. A thread of its own checks the hashes, a little ahead of the replay.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};

use anyhow::{Context, Result};
use projections::replay::Checked;

use crate::cli::progress;
use crate::log::EVENTS_FILE;

/// How much of the file is handed over at once.
const BATCH_BYTES: usize = 256 << 10;

/// The checked lines of the export in `dir`. A line that is not sound is a `Fault`, and is the last.
pub fn lines(dir: &Path) -> Result<impl Iterator<Item = Result<Checked>> + use<>> {
    let path = dir.join(EVENTS_FILE);
    let file = File::open(&path).with_context(|| format!("could not read {}", path.display()))?;
    let bar = progress::bar("Checking", file.metadata()?.len());
    let (sender, batches) = sync_channel(4);
    let file = BufReader::with_capacity(BATCH_BYTES, file);
    let own = bar.clone();
    std::thread::spawn(move || {
        let mut batch = Vec::new();
        let ended = read(file, &sender, &mut batch, |bytes| own.inc(bytes as u64));
        batch.extend(ended.err().map(Err));
        own.finish_and_clear();
        // The replay may have stopped reading, which is no error.
        let _ = sender.send(batch);
    });
    Ok(batches.into_iter().flatten().inspect(move |line| {
        if line.is_err() {
            bar.finish_and_clear();
        }
    }))
}

/// Reads the lines as bytes, so that a damaged character is a fault at its position.
fn read(
    mut file: BufReader<impl Read>,
    sender: &SyncSender<Vec<Result<Checked>>>,
    batch: &mut Vec<Result<Checked>>,
    advance: impl Fn(usize),
) -> Result<()> {
    let mark = "\u{feff}".as_bytes();
    if file.fill_buf()?.starts_with(mark) {
        file.consume(mark.len());
    }
    let mut line = Vec::new();
    let mut position = 0;
    let mut bytes = 0;
    while file.read_until(b'\n', &mut line)? > 0 {
        if !line.trim_ascii().is_empty() {
            batch.push(Ok(Checked::read(&line, position)?));
            position += 1;
        }
        bytes += line.len();
        line.clear();
        if bytes >= BATCH_BYTES {
            advance(std::mem::take(&mut bytes));
            if sender.send(std::mem::take(batch)).is_err() {
                break;
            }
        }
    }
    Ok(())
}
