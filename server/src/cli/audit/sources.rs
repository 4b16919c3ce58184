//! Reads stores' own files again, and compares them with what was recorded from them.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use manifests::Digest;
use projections::charity::Ledger;
use projections::replay::Fault;
use sha2::{Digest as _, Sha256};

/// The files of a folder by their hashes, whatever they are called.
pub struct Sources(HashMap<Digest, PathBuf>);

impl Sources {
    pub fn under(folder: &Path) -> Result<Self> {
        anyhow::ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let mut files = HashMap::new();
        for entry in walkdir::WalkDir::new(folder).follow_links(true) {
            let entry = entry.with_context(|| format!("could not read {}", folder.display()))?;
            if entry.file_type().is_file() {
                let hash = hash(entry.path())
                    .with_context(|| format!("could not read {}", entry.path().display()))?;
                files.insert(hash, entry.into_path());
            }
        }
        Ok(Self(files))
    }

    /// The names of the reports and receipts whose files are not here.
    pub fn compare(&self, ledger: &Ledger) -> Result<Vec<String>> {
        let mut absent = Vec::new();
        for report in ledger.reports.values() {
            let fault = |why: String| {
                Fault::at(ledger.recorded_at.get(&report.hash).copied().unwrap_or_default(), why)
                    .into()
            };
            let Some(path) = self.0.get(&report.hash) else {
                if self.0.values().any(|it| it.ends_with(report.hash.to_string())) {
                    return Err(fault(format!(
                        "the file that is given for {} does not have its hash",
                        report.filename
                    )));
                }
                absent.push(report.filename.clone());
                continue;
            };
            let reading = imports::reports::read(&mut File::open(path)?, &report.recipe, &[]);
            if reading
                .ok()
                .and_then(|it| it.outcome.ok())
                .is_none_or(|(_, contents)| contents != report.contents)
            {
                let why = format!(
                    "reading {} again does not give the lines that were recorded from it",
                    report.filename
                );
                return Err(fault(why));
            }
        }
        let unseen = ledger
            .remittances
            .values()
            .filter(|it| it.receipt.is_some_and(|hash| !self.0.contains_key(&hash)));
        absent.extend(unseen.map(|it| format!("the receipt of {}", it.reference)));
        Ok(absent)
    }
}

fn hash(path: &Path) -> std::io::Result<Digest> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(Digest(hash.finalize().into())),
            read => hash.update(&buffer[..read]),
        }
    }
}
