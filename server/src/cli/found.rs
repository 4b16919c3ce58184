//! Finds and reads manifest files.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use imports::files::{ManifestFile, Syntax};
use imports::limits::FILE_BYTES;
use manifests::Finding;
use walkdir::{DirEntry, WalkDir};

use super::report::Report;

/// The files under some paths, each once, in the order of the paths and then of their names.
#[derive(Default)]
pub struct Found {
    pub files: Vec<ManifestFile>,
    unreadable: Vec<(String, Finding)>,
    /// The folders that hold no such file.
    pub empty: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
}

impl Found {
    pub fn under(paths: &[PathBuf]) -> Result<Self> {
        let mut found = Self::default();
        for path in paths {
            fs::metadata(path).with_context(|| format!("could not read {}", path.display()))?;
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            let entries: Vec<_> = (walk.filter_entry(is_wanted))
                .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
                .collect();
            found.empty.extend(entries.is_empty().then(|| path.clone()));
            for entry in entries {
                match entry {
                    Ok(entry) => found.read(entry.path()),
                    // A link back to a folder that is being read leads to nothing new.
                    Err(error) => {
                        error
                            .io_error()
                            .inspect(|cause| found.fail(error.path().unwrap_or(path), cause));
                    }
                }
            }
        }
        Ok(found)
    }

    pub fn reports(&self) -> Vec<Report<'_>> {
        let unreadable =
            self.unreadable.iter().map(|(name, finding)| Report::unplaced(Some(name), finding));
        let faults = self
            .files
            .iter()
            .flat_map(|file| file.faults.iter().map(|fault| Report::of(file, fault)));
        unreadable.chain(faults).collect()
    }

    fn read(&mut self, path: &Path) {
        if self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.into())) {
            let mut bytes = Vec::new();
            // One byte more than the limit is enough for it to be refused.
            let limited = fs::File::open(path).map(|file| file.take(FILE_BYTES as u64 + 1));
            match limited.and_then(|mut file| file.read_to_end(&mut bytes)) {
                Ok(_) => self.files.push(ManifestFile::read(path.to_string_lossy(), &bytes)),
                Err(error) => self.fail(path, &error),
            }
        }
    }

    fn fail(&mut self, path: &Path, error: &io::Error) {
        let name = path.display().to_string();
        let finding = Finding::error("unreadable", "", format!("could not read {name}: {error}"));
        self.unreadable.push((name, finding));
    }
}

/// What is named is always read. Inside a folder, hidden entries such as `.vscode` are not.
fn is_wanted(entry: &DirEntry) -> bool {
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    let has_manifests = Syntax::of(&entry.file_name().to_string_lossy()).is_some();
    let kind = entry.file_type();
    entry.depth() == 0 || !is_hidden && (kind.is_dir() || kind.is_file() && has_manifests)
}
