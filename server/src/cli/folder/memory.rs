//! What a folder has seen of one environment. It tells whose edit each difference is.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use api::{ChangeView, ManifestVersion};
use events::ChangeId;
use manifests::{Digest, Manifest, Ref};
use serde::{Deserialize, Serialize};

use crate::cli::remote::{Refused, Target};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The digest of each manifest, as the folder and the server last both had it.
    pub pulled: BTreeMap<Ref, Digest>,
    /// The pushes that may yet be published.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pushes: Vec<Pushed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pushed {
    pub change: ChangeId,
    /// The digest of each manifest as it was pushed, or `None` for one that the push removes.
    pub digests: BTreeMap<Ref, Option<Digest>>,
}

impl Memory {
    pub fn read(record: &Path) -> Result<Self> {
        if !record.exists() {
            return Ok(Self::default());
        }
        let damaged = || {
            let record = record.display();
            format!("could not read {record}; restore it from git, or delete it and pull")
        };
        serde_json::from_slice(&fs::read(record).with_context(damaged)?).with_context(damaged)
    }

    pub fn see(&mut self, reference: &Ref, digest: Option<Digest>) {
        match digest {
            Some(digest) => self.pulled.insert(reference.clone(), digest),
            None => self.pulled.remove(reference),
        };
    }

    /// Counts each push that has been published as seen, so that whatever the server has done
    /// since is the server's edit. Forgets those that were turned down.
    pub fn follow_pushes(&mut self, target: &Target) -> Result<()> {
        let mut published = BTreeMap::new();
        for push in std::mem::take(&mut self.pushes) {
            let path = format!("/v1/changes/{}", push.change);
            let Some(change) = if_found::<ChangeView>(target.remote.get(&path))? else { continue };
            match change.summary.release {
                Some(release) => drop(published.insert(release, (push, change))),
                None if change.summary.state.is_open() => self.pushes.push(push),
                None => {}
            }
        }
        for (push, change) in published.into_values() {
            // A reviewer may have taken some manifests out of the change.
            for reference in
                change.put.iter().map(|manifest| &manifest.reference).chain(&change.remove)
            {
                if let Some(digest) = push.digests.get(reference) {
                    self.see(reference, *digest);
                }
            }
        }
        Ok(())
    }

    /// Counts `ours` as seen if the server has published it since the version that was pulled. A
    /// push from another checkout, as in CI, leaves no trace in this one's record.
    pub fn find_in_history(
        &mut self,
        target: &Target,
        reference: &Ref,
        ours: Option<Digest>,
    ) -> Result<()> {
        let path = target.path(&format!("manifests/{reference}/history"));
        let newest_first = if_found::<Vec<ManifestVersion>>(target.remote.list(&path))?;
        let pulled = self.pulled.get(reference).copied();
        let versions =
            newest_first.iter().flatten().map(|version| version.manifest.as_ref().map(digest));
        if versions.take_while(|version| *version != pulled).any(|version| version == ours) {
            self.see(reference, ours);
        }
        Ok(())
    }
}

pub fn digest(manifest: &Manifest) -> Digest {
    Digest::of_json(manifest.json())
}

/// A server that was restored from a backup may have lost what the folder remembers.
fn if_found<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error)
            if error.downcast_ref().is_some_and(|Refused(problem)| problem.status == 404) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}
