//! Exporting into a folder that holds an earlier export.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use events::checkpoint::Checkpoint;
use manifests::Digest;

use super::verify::REPORT_FILE;
use crate::audit::archive::CHECKPOINT_FILE;

/// Copies the checkpoint in `dir`, which is the auditor's only proof against a rewritten history, and
/// gives the copy's path. Removes the report, which would seem to be of the new export.
pub fn set_aside(dir: &Path) -> io::Result<Option<PathBuf>> {
    let note = match fs::read(dir.join(CHECKPOINT_FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read?,
    };
    let size = Checkpoint::unverified(&String::from_utf8_lossy(&note))
        .map_or(0, |checkpoint| checkpoint.size);
    let kept = dir.join(format!("{CHECKPOINT_FILE}-{size}-{}", Digest::of(&note).short()));
    client::write_atomically(&kept, &note)?;
    if dir.join(REPORT_FILE).exists() {
        fs::remove_file(dir.join(REPORT_FILE))?;
    }
    Ok(Some(kept))
}

/// A line to add to what a command prints.
pub fn advice(kept: Option<&Path>) -> String {
    let line = |path: &Path| {
        format!("\nThe earlier checkpoint is kept. Verify with --since {}", path.display())
    };
    kept.map(line).unwrap_or_default()
}
