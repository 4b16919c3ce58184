//! A folder of manifests beside an environment: `almanac pull`, `plan` and `push`.
//!
//! The folder remembers what it last pulled. That tells whose edit each difference is, so a push
//! never undoes a release that the folder has not seen, and a pull never undoes an edit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use api::ManifestView;
use imports::files::{self, Entry, ManifestFile};
use manifests::{Digest, Manifest, Ref};

use self::memory::{Memory, digest};
use super::found::Found;
use super::remote::Target;
use super::report;

mod memory;
mod plan;
mod pull;

pub use plan::{Plan, Push};
pub use pull::Pull;

struct Folder {
    found: Found,
    places: BTreeMap<Ref, Place>,
    published: BTreeMap<Ref, ManifestView>,
    memory: Memory,
    record: PathBuf,
}

/// Where a manifest is written: indexes into `Found::files` and into that file's entries.
struct Place {
    file: usize,
    entry: usize,
}

/// Who has changed a manifest since the last pull, where the two sides differ.
#[derive(Clone, Copy, PartialEq)]
enum Drift {
    Ours,
    Theirs,
    Both,
}

impl Folder {
    /// Reads the folder and the environment. If the files have faults, it prints them and gives `None`.
    fn open(dir: &Path, target: &Target) -> Result<Option<Self>> {
        let mut found = Found::under(&[dir.into()])?;
        files::mark_duplicates(&mut found.files);
        let faults = found.reports();
        if !faults.is_empty() {
            report::print_styled(&match target.remote.json {
                true => serde_json::json!({ "findings": faults }).to_string(),
                false => report::render(&faults) + "Mend these files first.",
            })?;
            return Ok(None);
        }
        let entries = found.files.iter().enumerate().flat_map(|(file, contents)| {
            (0..)
                .zip(&contents.entries)
                .map(move |(entry, written)| (written, Place { file, entry }))
        });
        let places = entries
            .filter_map(|(entry, place)| Some((entry.manifest.as_ref()?.reference.clone(), place)))
            .collect();

        let id = target.id();
        let record = dir.join(".almanac").join(id.game.as_str()).join(format!("{}.json", id.name));
        let mut memory = Memory::read(&record)?;
        // This comes before listing the manifests, since the list must be no older than any push that counts as published.
        memory.follow_pushes(target)?;
        let published = target.published()?;
        let published = published.into_iter().map(|view| (view.reference.clone(), view)).collect();
        let mut folder = Self { found, places, published, memory, record };
        let clashes = folder.drifts().filter(|(_, drift)| *drift == Drift::Both);
        for reference in clashes.map(|(reference, _)| reference.clone()).collect::<Vec<_>>() {
            let ours = folder.ours(&reference).map(digest);
            folder.memory.find_in_history(target, &reference, ours)?;
        }
        Ok(Some(folder))
    }

    fn place(&self, reference: &Ref) -> Option<(&ManifestFile, &Entry)> {
        let &Place { file, entry } = self.places.get(reference)?;
        Some((&self.found.files[file], &self.found.files[file].entries[entry]))
    }

    fn ours(&self, reference: &Ref) -> Option<&Manifest> {
        self.place(reference)?.1.manifest.as_ref()
    }

    fn theirs(&self, reference: &Ref) -> Option<&Manifest> {
        self.published.get(reference).map(|view| &view.manifest)
    }

    /// The server's version that the folder last saw.
    fn base(&self, reference: &Ref) -> Option<Digest> {
        let theirs = self.theirs(reference).map(digest);
        // Another change may have published the same.
        let is_our_own =
            self.memory.pushes.iter().any(|push| push.digests.get(reference) == Some(&theirs));
        if is_our_own { theirs } else { self.memory.pulled.get(reference).copied() }
    }

    fn remember(&self, memory: &Memory) -> Result<()> {
        pull::write(&self.record, &(serde_json::to_string_pretty(memory)? + "\n"))
    }

    fn drifts(&self) -> impl Iterator<Item = (&Ref, Drift)> {
        let refs: BTreeSet<_> = self.places.keys().chain(self.published.keys()).collect();
        refs.into_iter().filter(|reference| self.ours(reference) != self.theirs(reference)).map(
            |reference| {
                let is_as_pulled =
                    |side: Option<&Manifest>| side.map(digest) == self.base(reference);
                let drift = match (
                    is_as_pulled(self.ours(reference)),
                    is_as_pulled(self.theirs(reference)),
                ) {
                    (true, _) => Drift::Theirs,
                    (_, true) => Drift::Ours,
                    _ => Drift::Both,
                };
                (reference, drift)
            },
        )
    }
}
