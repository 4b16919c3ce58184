//! `almanac audit export`: copies the log from a server, through the same API as any script.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use api::{Keys, Page};
use clap::Args;
use events::ExportLine;
use events::checkpoint::Checkpoint;
use manifests::counted;
use serde_json::json;

use super::earlier;
use crate::audit::archive::CHECKPOINT_FILE;
use crate::cli::progress;
use crate::cli::remote::Remote;
use crate::log::EVENTS_FILE;

#[derive(Args)]
pub struct Export {
    /// The folder to write events.jsonl and checkpoint to
    dir: PathBuf,
    #[command(flatten)]
    remote: Remote,
}

impl Export {
    /// The checkpoint comes first and sets the size, so the two files agree while others write.
    pub fn run(&self) -> Result<()> {
        let note = self.remote.text("/v1/log/checkpoint")?;
        let checkpoint =
            Checkpoint::unverified(&note).with_context(|| self.remote.not_almanac())?;
        let keys: Keys = self.remote.get("/v1/keys")?;
        let key = keys.log.first().with_context(|| self.remote.not_almanac())?;

        let unwritable = || format!("could not write to {}", self.dir.display());
        fs::create_dir_all(&self.dir).with_context(unwritable)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.dir).with_context(unwritable)?;
        self.copy_events(checkpoint.size, BufWriter::new(&mut draft))?;
        let kept = earlier::set_aside(&self.dir).with_context(unwritable)?;
        draft.persist(self.dir.join(EVENTS_FILE)).with_context(unwritable)?;
        fs::write(self.dir.join(CHECKPOINT_FILE), note).with_context(unwritable)?;

        if self.remote.json {
            crate::cli::report::print(
                json!({ "size": checkpoint.size, "root": checkpoint.root, "key": key, "earlier": kept.map(|path| path.display().to_string()) }),
            )?;
        } else {
            let events = counted(checkpoint.size, "event");
            let dir = self.dir.display();
            crate::cli::report::print(format!(
                "Exported {events} to {dir}. The server gives its log key as\n  {key}{}",
                earlier::advice(kept.as_deref())
            ))?;
        }
        Ok(())
    }

    fn copy_events(&self, size: u64, mut file: impl Write) -> Result<()> {
        let mut copied = 0;
        let bar = progress::bar("Exporting", size);
        while copied < size {
            let after = i128::from(copied) - 1;
            let limit = (size - copied).min(1000);
            let page: Page<ExportLine> =
                self.remote.get(&format!("/v1/log/events?after={after}&limit={limit}"))?;
            ensure!(!page.items.is_empty(), "the server signed {size} events and has {copied}");
            for line in &page.items {
                writeln!(file, "{}", serde_json::to_string(line)?)?;
                copied += 1;
            }
            bar.set_position(copied);
        }
        Ok(file.flush()?)
    }
}
