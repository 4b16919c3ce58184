//! An export as a zip: a checkpoint, the events that it signs, and any files that back them.

use std::fs::File;
use std::io::{self, Write};

use events::{Entry, ExportLine, store};
use projections::State;
use sqlx::PgPool;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::block_in_place;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::http::{ApiError, Result};
use crate::log::keys::Keys;
use crate::log::{EVENTS_FILE, Reader, sign_checkpoint};

pub const CHECKPOINT_FILE: &str = "checkpoint";
pub const SOURCES_FOLDER: &str = "sources";

/// Each archive reads the whole log, so one is packed at a time.
static PACKING: Semaphore = Semaphore::const_new(1);

pub struct Archive {
    zip: ZipWriter<File>,
    _turn: Option<SemaphorePermit<'static>>,
}

impl Archive {
    /// Packs the events of `state`, and withholds the data of each event that is not `disclosed`.
    pub async fn of_log(
        db: &PgPool,
        log: &Reader,
        keys: &Keys,
        state: &State,
        disclosed: impl Fn(&Entry) -> bool,
    ) -> Result<Self> {
        let checkpoint = sign_checkpoint(log, keys, state)?;
        let turn = PACKING.acquire().await.ok();
        let mut archive = Self { zip: ZipWriter::new(tempfile::tempfile()?), _turn: turn };
        archive.start_file(CHECKPOINT_FILE)?;
        archive.write(checkpoint.as_bytes())?;
        archive.start_file(EVENTS_FILE)?;
        let mut position = 0;
        while position < state.size() {
            let records = store::read(db, position..state.size()).await?;
            if records.is_empty() {
                return Err(damaged(format!("position {position} is missing")));
            }
            position += records.len() as u64;
            let mut lines = Vec::new();
            for record in records {
                let entry: Entry = serde_json::from_str(&record.entry).map_err(damaged)?;
                let mut line = record.into_line().map_err(damaged)?;
                if !disclosed(&entry) {
                    line = ExportLine { salt: None, data: None, ..line };
                }
                serde_json::to_writer(&mut lines, &line).map_err(damaged)?;
                lines.push(b'\n');
            }
            archive.write(&lines)?;
        }
        Ok(archive)
    }

    pub fn start_file(&mut self, name: &str) -> io::Result<()> {
        let options = SimpleFileOptions::default().large_file(true).compression_level(Some(1));
        self.zip.start_file(name, options).map_err(io::Error::other)
    }

    /// Adds to the file that was started last.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        block_in_place(|| self.zip.write_all(bytes))
    }

    pub fn finish(self) -> io::Result<File> {
        self.zip.finish().map_err(io::Error::other)
    }
}

fn damaged(why: impl std::fmt::Display) -> ApiError {
    ApiError::unavailable(format!("the log is damaged: {why}"))
}
