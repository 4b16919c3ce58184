//! Checks an export for more than its hashes: that what it records was allowed, and adds up.

use std::collections::{BTreeMap, VecDeque};

use events::checkpoint::Checkpoint;
use events::event::{LogRestored, ReleasePublished};
use events::{Actor, Entry, EnvironmentId, Event, Recorded, Tree, UserId};
use manifests::time::{Instant, rfc3339};

use crate::replay::{Checked, Fault, Replay};
use crate::snapshot_digest::SnapshotDigests;

mod approvals;
mod drives;

pub use drives::Drive;

/// How many of each environment's releases are kept for the report.
const RELEASES_KEPT: usize = 100;

#[derive(Default)]
pub struct Audit {
    /// Whether to leave out the slow part, which is compiling each release's snapshot.
    pub skips_snapshots: bool,
    pub replay: Replay,
    /// The Merkle tree over every line, including the withheld ones.
    pub tree: Tree,
    /// The times of the first event and the last.
    pub times: Option<(Instant, Instant)>,
    pub withheld: u64,
    /// Each environment's latest releases, oldest first.
    pub releases: BTreeMap<EnvironmentId, VecDeque<Release>>,
    pub releases_checked: u64,
    pub restores: Vec<(Entry, LogRestored)>,
    drives: drives::Drives,
    approvals: approvals::Approvals,
    snapshot_digests: SnapshotDigests,
    /// For each position, the last version of the stream that began there, or 0 if none did.
    versions: Vec<u32>,
}

pub struct Release {
    pub number: u32,
    pub at: Instant,
    pub title: String,
    pub by: Actor,
    pub authors: Vec<UserId>,
    pub approvals: Vec<UserId>,
}

impl Audit {
    pub fn push(&mut self, line: &Checked) -> Result<(), Fault> {
        let entry = line.entry();
        let fault = |why: String| Fault::at(entry.position, why);
        self.check_sequence(entry).map_err(fault)?;
        let state = self.replay.gap.is_none().then_some(&self.replay.state);
        self.drives.push(line, state).map_err(fault)?;
        match (line, state) {
            (Checked::Open(recorded), Some(before)) => {
                self.approvals.check(before, recorded).map_err(fault)?;
                self.note_release(recorded);
            }
            (Checked::Unreadable { .. }, _) => self.withheld += 1,
            (Checked::Open(_), None) => {}
        }
        self.replay.push(line)?;
        if let Checked::Open(Recorded { event: Event::LogRestored(restored), .. }) = line {
            self.restores.push((entry.clone(), restored.clone()));
        }
        if let Checked::Open(Recorded { event: Event::ReleasePublished(release), .. }) = line
            && self.replay.gap.is_none()
        {
            self.check_snapshot(release, entry.time).map_err(fault)?;
        }
        self.tree.push(line.hash());
        Ok(())
    }

    /// The drives whose first event is disclosed.
    pub fn drives(&self) -> impl Iterator<Item = &Drive> {
        self.drives.all()
    }

    /// Compares the lines so far with a checkpoint, which is called `name` in a fault.
    pub fn matches(&self, checkpoint: &Checkpoint, name: &str) -> Result<(), Fault> {
        let size = self.tree.size();
        let signed = checkpoint.size;
        if size != signed {
            let why = format!("the export has {size} events, and {name} has {signed}");
            return Err(Fault::at(size.min(signed), why));
        }
        if self.tree.root() != checkpoint.root {
            let why = format!(
                "the events up to here are not the ones that {name} signed; each agrees with its own \
                 hash, so the one that was rewritten may be any of them"
            );
            return Err(Fault::at(size.saturating_sub(1), why));
        }
        Ok(())
    }

    /// Checks an entry's stream version and time, which are known even where its data is withheld.
    /// This is what shows that a drive's stream has no event left out.
    fn check_sequence(&mut self, entry: &Entry) -> Result<(), String> {
        self.versions.push(0);
        let last = usize::try_from(entry.stream.0).ok().and_then(|at| self.versions.get_mut(at));
        let last = last.filter(|version| **version > 0 || entry.stream.0 == entry.position);
        let last = last.ok_or_else(|| format!("no stream {} has begun", entry.stream))?;
        *last += 1;
        if u64::from(*last) != entry.version {
            return Err(format!("expected stream version {last}, found {}", entry.version));
        }
        let (_, latest) = self.times.get_or_insert((entry.time, entry.time));
        if entry.time < *latest {
            return Err(format!(
                "its time, {}, is before the last, {}",
                rfc3339(entry.time),
                rfc3339(*latest)
            ));
        }
        *latest = entry.time;
        Ok(())
    }

    fn note_release(&mut self, Recorded { entry, event, .. }: &Recorded) {
        let Event::ReleasePublished(release) = event else { return };
        let Some(change) = self.replay.state.changes.get(&release.change) else { return };
        let latest = self.releases.entry(release.environment.clone()).or_default();
        latest.push_back(Release {
            number: release.release,
            at: entry.time,
            title: change.content.title.clone(),
            by: entry.actor,
            authors: change.authors.clone(),
            approvals: change.approvals.clone(),
        });
        latest.drain(..latest.len().saturating_sub(RELEASES_KEPT));
    }

    fn check_snapshot(&mut self, release: &ReleasePublished, at: Instant) -> Result<(), String> {
        let environment = self.replay.state.environments.get(&release.environment);
        if !self.skips_snapshots
            && environment.map(|environment| self.snapshot_digests.of(environment, at))
                != Some(release.snapshot_digest)
        {
            return Err(
                "replaying the log does not give the snapshot that this release recorded".into()
            );
        }
        self.releases_checked += 1;
        Ok(())
    }
}
