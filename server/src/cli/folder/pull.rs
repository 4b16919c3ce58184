use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use imports::files::{ManifestFile, Syntax};
use manifests::{Ref, counted};
use serde_json::{Value, json};

use super::{Drift, Folder, digest};
use crate::cli::remote::Target;
use crate::cli::{progress, report};

#[derive(Args)]
pub struct Pull {
    /// The folder of manifests. It is made if it does not exist
    dir: PathBuf,
    /// For new files [default: that of the folder's first file, or json]
    #[arg(long)]
    format: Option<Extension>,
    /// Where both sides have changed a manifest, which to keep
    #[arg(long)]
    keep: Option<Side>,
    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Extension {
    Json,
    Yaml,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Side {
    /// The file stays, and the next push replaces the server's version
    Folder,
    /// The file is overwritten
    Server,
}

impl Pull {
    pub fn run(&self) -> Result<ExitCode> {
        fs::create_dir_all(&self.dir)
            .with_context(|| format!("could not make {}", self.dir.display()))?;
        let Some(folder) = Folder::open(&self.dir, &self.target)? else {
            return Ok(ExitCode::FAILURE);
        };
        let mut taken = Vec::new();
        let mut conflicts = Vec::new();
        for (reference, drift) in folder.drifts() {
            match (drift, self.keep) {
                (Drift::Theirs, _) | (Drift::Both, Some(Side::Server)) => taken.push(reference),
                (Drift::Both, None) => conflicts.push(reference),
                (Drift::Ours, _) | (Drift::Both, Some(Side::Folder)) => {}
            }
        }
        self.write_files(&folder, &taken)?;
        // The memory is saved after the files, so that the next pull finishes one that is cut short.
        let mut memory = folder.memory.clone();
        memory.pulled.retain(|reference, _| conflicts.contains(&reference));
        for (reference, view) in
            folder.published.iter().filter(|(reference, _)| !conflicts.contains(reference))
        {
            memory.pulled.insert(reference.clone(), digest(&view.manifest));
        }
        // What is still in review may yet be published.
        for push in &mut memory.pushes {
            push.digests.retain(|reference, _| {
                !taken.contains(&reference) && folder.ours(reference) != folder.theirs(reference)
            });
        }
        memory.pushes.retain(|push| !push.digests.is_empty());
        folder.remember(&memory)?;

        if self.target.remote.json {
            report::print(json!({ "pulled": taken, "conflicts": conflicts }))?;
        } else {
            let mut lines: Vec<_> = conflicts
                .iter()
                .map(|reference| format!("! {reference} has changed both here and on the server"))
                .collect();
            lines.push(format!(
                "Pulled {} from {}.",
                counted(taken.len(), "manifest"),
                self.target.id()
            ));
            lines.extend((!conflicts.is_empty()).then(|| {
                "To settle the rest, pull again with --keep folder or --keep server.".into()
            }));
            report::print(lines.join("\n"))?;
        }
        Ok(ExitCode::from(u8::from(!conflicts.is_empty())))
    }

    /// A manifest stays in the file that it is in, and no other file is touched.
    fn write_files(&self, folder: &Folder, taken: &[&Ref]) -> Result<()> {
        let is_yaml = folder
            .found
            .files
            .first()
            .is_some_and(|file| Syntax::of(&file.name) == Some(Syntax::Yaml));
        let extension = match self.format {
            Some(Extension::Yaml) => "yaml",
            None if is_yaml => "yaml",
            _ => "json",
        };
        let mut by_path: BTreeMap<PathBuf, Vec<&Ref>> = BTreeMap::new();
        for reference in taken {
            let own = folder.place(reference).map(|(file, _)| PathBuf::from(&file.name));
            let path = own.unwrap_or_else(|| self.dir.join(format!("{reference}.{extension}")));
            by_path.entry(path).or_default().push(reference);
        }
        let files: BTreeMap<_, _> =
            folder.found.files.iter().map(|file| (Path::new(&file.name), file)).collect();
        let bar = progress::bar("Writing", by_path.len() as u64);
        for (path, refs) in bar.wrap_iter(by_path.iter()) {
            let syntax = Syntax::of(&path.to_string_lossy()).unwrap_or(Syntax::Json);
            let old = files.get(path.as_path()).copied();
            match (content(folder, old, refs).map(|content| syntax.spell(&content)), old) {
                (Some(text), Some(old)) => write(path, &old.with_its_comments(text))?,
                (Some(text), None) => write(path, &text)?,
                (None, _) => fs::remove_file(path)
                    .with_context(|| format!("could not remove {}", path.display()))?,
            }
        }
        Ok(())
    }
}

/// What `file` holds once `refs`, which are in order, are as the server has them.
fn content(folder: &Folder, file: Option<&ManifestFile>, refs: &[&Ref]) -> Option<Value> {
    let held =
        file.into_iter().flat_map(|file| &file.entries).filter_map(|entry| entry.manifest.as_ref());
    let kept = held.filter_map(|manifest| {
        if refs.binary_search(&&manifest.reference).is_ok() {
            folder.theirs(&manifest.reference)
        } else {
            Some(manifest)
        }
    });
    let new = refs
        .iter()
        .filter(|reference| folder.place(reference).is_none())
        .filter_map(|reference| folder.theirs(reference));
    let mut all: Vec<_> = kept.chain(new).map(|manifest| manifest.json().clone()).collect();
    if all.len() > 1 || file.is_some_and(|file| !file.is_alone) {
        return (!all.is_empty()).then(|| all.into());
    }
    let mut only = all.pop()?;
    file.and_then(|file| file.schema.clone())
        .into_iter()
        .for_each(|schema| only["$schema"] = schema);
    Some(only)
}

/// Writes a file atomically, and makes its folder if need be.
pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| client::write_atomically(path, text.as_bytes()))
        .with_context(|| format!("could not write {}", path.display()))
}
