//! States saved beside a node's copy of the log, so that a start or `asOf` folds only what came after.
//!
//! They are a cache, and any of them may be deleted at any time. A file is named `state-SIZE`, and holds
//! the SHA-256 of all that follows, a line of JSON that is its [`Label`], and the state.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use events::Hash;
use manifests::Digest;
use manifests::time::Instant;
use projections::State;
use serde::{Deserialize, Serialize};

/// A hash of the source that defines and folds the state. Another build might fold the same events
/// into another state.
const BUILD: &str = env!("STATE_FINGERPRINT");

const PREFIX: &str = "state-";
const DRAFT: &str = "state-draft";
const CHECKSUM_BYTES: usize = 32;

/// The least that the copy grows between two saved states. Folding that much takes a moment.
const LEAST_GROWTH: u64 = 4 << 20;

const MOST_KEPT: usize = 16;

/// The saved states of one copy of the log.
#[derive(Clone)]
pub struct SavedStates {
    folder: PathBuf,
}

/// What can be known of a saved state without loading it.
#[derive(Serialize, Deserialize)]
pub struct Label {
    build: String,
    pub root: Hash,
    /// The time of the state's last event.
    pub time: Instant,
    /// How many bytes of the copy the state's events take.
    length: u64,
}

/// Where in the copy a state was saved. The default is the start of the log.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    /// How many events the state holds.
    pub size: u64,
    /// How many bytes of the copy those events take.
    pub length: u64,
    file_bytes: u64,
}

pub struct Saved {
    pub state: State,
    pub mark: Mark,
}

impl Mark {
    /// The length of the copy at which the next state is due. A large state waits for as much growth
    /// as its own size, so that saving never writes much more than the log itself does.
    pub fn next_due(self) -> u64 {
        self.length + self.file_bytes.max(LEAST_GROWTH)
    }
}

impl SavedStates {
    pub(super) fn beside(copy: &Path) -> Self {
        Self { folder: copy.with_file_name("") }
    }

    /// The size of each saved state, newest first.
    pub fn sizes(&self) -> Vec<u64> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut sizes: Vec<u64> = files
            .filter_map(|file| file.file_name().to_str()?.strip_prefix(PREFIX)?.parse().ok())
            .collect();
        sizes.sort_by(|one, other| other.cmp(one));
        sizes
    }

    /// Reads only the label. Its checksum is not checked until the state is loaded.
    pub fn label(&self, size: u64) -> Result<Label> {
        let mut file = File::open(self.path(size))?;
        file.seek(SeekFrom::Start(CHECKSUM_BYTES as u64))?;
        Label::read(&mut BufReader::new(file))
    }

    pub fn load(&self, size: u64) -> Result<Saved> {
        let bytes = fs::read(self.path(size))?;
        let (checksum, mut rest) =
            bytes.split_at_checked(CHECKSUM_BYTES).context("it is cut short")?;
        ensure!(Digest::of(rest).0 == checksum, "it does not match its checksum");
        let label = Label::read(&mut rest)?;
        let state = State::from_saved(rest)?;
        ensure!(state.size() == size, "it is not of the size that its name says");
        Ok(Saved {
            state,
            mark: Mark { size, length: label.length, file_bytes: bytes.len() as u64 },
        })
    }

    /// Saves `state`, whose events are the first `length` bytes of the copy. Those must be synced.
    pub(super) fn save(&self, state: &State, length: u64) -> Result<Mark> {
        let label =
            Label { build: BUILD.into(), root: state.tree.root(), time: state.time, length };
        let mut body = serde_json::to_vec(&label)?;
        body.push(b'\n');
        state.save_to(&mut body)?;

        // Only the node that holds the copy writes here, so one name serves for every draft.
        let draft = self.folder.join(DRAFT);
        let write = || {
            let mut file =
                File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
            file.write_all(&Digest::of(&body).0)?;
            file.write_all(&body)?;
            file.sync_data()?;
            fs::rename(&draft, self.path(state.size()))
        };
        // On a full disk, the copy needs the room more.
        write().inspect_err(|_| drop(fs::remove_file(&draft)))?;
        if let Some(size) = most_dispensable(&self.sizes()) {
            self.discard(size);
        }
        Ok(Mark { size: state.size(), length, file_bytes: (CHECKSUM_BYTES + body.len()) as u64 })
    }

    /// A file that cannot be deleted does no harm, since each is checked before it is used.
    pub(super) fn discard(&self, size: u64) {
        if let Err(error) = fs::remove_file(self.path(size)) {
            tracing::debug!(%error, size, "could not delete a saved state");
        }
    }

    pub(super) fn discard_all(&self) {
        self.sizes().into_iter().for_each(|size| self.discard(size));
    }

    fn path(&self, size: u64) -> PathBuf {
        self.folder.join(format!("{PREFIX}{size}"))
    }
}

impl Label {
    fn read(from: &mut impl BufRead) -> Result<Self> {
        let mut line = Vec::new();
        from.read_until(b'\n', &mut line)?;
        let label: Self = serde_json::from_slice(&line)?;
        ensure!(label.build == BUILD, "another build of Almanac saved it");
        Ok(label)
    }
}

/// Which state to give up, if there are too many. `sizes` are newest first. It is the one that leaves
/// the smallest gap for its age, so older states end up further apart. The age counts only by its square
/// root, or the first half of the log would be left with no state at all.
fn most_dispensable(sizes: &[u64]) -> Option<u64> {
    if sizes.len() <= MOST_KEPT {
        return None;
    }
    let gap_for_its_age = |index: usize| {
        let gap = sizes[index - 1] - sizes.get(index + 1).unwrap_or(&0);
        gap as f64 / ((sizes[0] - sizes[index]) as f64).sqrt()
    };
    let least =
        |one: &usize, other: &usize| gap_for_its_age(*one).total_cmp(&gap_for_its_age(*other));
    (1..sizes.len()).min_by(least).map(|index| sizes[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_states_are_kept_and_the_older_are_further_apart() {
        let mut sizes = Vec::new();
        for newest in 1..=2000 {
            sizes.insert(0, newest);
            let given_up = most_dispensable(&sizes);
            sizes.retain(|size| Some(*size) != given_up);
            assert!(sizes.len() <= MOST_KEPT && sizes[0] == newest);
        }
        sizes.push(0);
        let gaps: Vec<_> = sizes.array_windows().map(|[later, earlier]| later - earlier).collect();
        assert!(gaps[1] < 50 && gaps.iter().all(|gap| *gap <= 2000 / 4), "{sizes:?}");
    }
}
