//! The task that saves the state as the copy grows, and checks the part of the copy that a start skipped.
//!
//! Damage to that part cannot alter what the node serves. But `accept-restore` reads all of the copy, so
//! the damage must be found while Postgres still has the events to mend it with.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use events::Tree;
use projections::State;

use super::LogCopy;
use super::resuming::{ends_at, hash_if_sound, line_before};
use crate::log::Reader;
use crate::log::saved_states::{Mark, SavedStates};
use crate::tasks::Task;

const PERIOD: Duration = Duration::from_secs(1);

/// How much of the skipped part one run checks. It is little, so that polls and shutdowns do not wait.
const BYTES_CHECKED_AT_ONCE: u64 = 8 << 20;

/// How far the saving and the checking have come.
#[derive(Clone, Default)]
pub struct Progress {
    /// The newest saved state.
    pub newest: Mark,
    /// The size of the saved state that the node started from, or 0.
    pub resumed_at: u64,
    /// The part of the copy that the start skipped, until all of it has been checked.
    pub(super) skipped: Option<Skipped>,
    /// The position at which that check found damage.
    damaged_at: Option<u64>,
    /// Rises each time that the saved states are dropped, which makes any run in progress void.
    generation: u32,
}

#[derive(Clone)]
pub(super) struct Skipped {
    /// The tree of the state that the node started from.
    pub tree: Tree,
    length: u64,
    checked_tree: Tree,
    checked_length: u64,
}

/// One run of the task. It works on what it took from the copy, and so holds no lock.
struct Run {
    path: PathBuf,
    /// How many events the copy held.
    size: u64,
    /// How many bytes those events took.
    length: u64,
    progress: Progress,
}

pub fn task(log: &Reader) -> Task {
    async fn run(log: Reader) -> Result<()> {
        let work = move || {
            // The state is taken first, so the copy has its events unless the copy is behind.
            let state = log.state();
            let mut run = log.copy().begin_upkeep();
            let outcome = run.carry_out(&state);
            log.copy().end_upkeep(run, outcome)
        };
        tokio::task::spawn_blocking(work).await?
    }
    Task::periodic("saved states", PERIOD, log, run)
}

impl LogCopy {
    pub fn saved_states(&self) -> SavedStates {
        SavedStates::beside(&self.path)
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    pub(super) fn forget_saved_states(&mut self) {
        self.saved_states().discard_all();
        self.progress =
            Progress { generation: self.progress.generation + 1, ..Progress::default() };
    }

    fn begin_upkeep(&self) -> Run {
        let Self { path, size, length, progress, .. } = self;
        Run { path: path.clone(), size: *size, length: *length, progress: progress.clone() }
    }

    fn end_upkeep(&mut self, run: Run, outcome: Result<()>) -> Result<()> {
        // A restore has emptied the copy under the run, so nothing that it found or saved holds.
        if run.progress.generation != self.progress.generation {
            self.saved_states().discard_all();
            return Ok(());
        }
        self.progress = run.progress;
        outcome
    }
}

impl Progress {
    pub(super) fn resumed(from: Mark, skipped: Skipped) -> Self {
        Self { newest: from, resumed_at: from.size, skipped: Some(skipped), ..Self::default() }
    }
}

impl Run {
    fn carry_out(&mut self, state: &State) -> Result<()> {
        self.check_more().context("could not read this node's copy of the log")?;
        if let Some(position) = self.progress.damaged_at {
            // With no saved state, the next start folds the whole copy, and so finds and mends this.
            SavedStates::beside(&self.path).discard_all();
            self.progress.newest = Mark::default();
            bail!(
                "this node's copy of the log, {}, is damaged at position {position}. What the node \
                 serves is right. Restart it while Postgres is up, and it will mend the copy",
                self.path.display()
            );
        }
        self.save_if_due(state).context("could not save the state")
    }

    fn check_more(&mut self) -> io::Result<()> {
        let Some(skipped) = &mut self.progress.skipped else { return Ok(()) };
        if !skipped.check_more(File::open(&self.path)?)? {
            self.progress.damaged_at = Some(skipped.checked_tree.size());
            self.progress.skipped = None;
        } else if skipped.checked_length == skipped.length {
            self.progress.skipped = None;
        }
        Ok(())
    }

    fn save_if_due(&mut self, state: &State) -> Result<()> {
        if self.length < self.progress.newest.next_due() || self.size < state.size() {
            return Ok(());
        }
        let copy = File::open(&self.path)?;
        // Events reach the copy before they reach the state, so the copy may be a little ahead.
        let mut length = self.length;
        for _ in state.size()..self.size {
            length -= line_before(&copy, length)?.len() as u64;
        }
        if length >= self.progress.newest.next_due() && ends_at(&copy, length, state) {
            copy.sync_data()?;
            self.progress.newest = SavedStates::beside(&self.path).save(state, length)?;
        }
        Ok(())
    }
}

impl Skipped {
    /// The first `length` bytes of the copy, which should give `tree`.
    pub fn new(tree: Tree, length: u64) -> Self {
        Self { tree, length, checked_tree: Tree::default(), checked_length: 0 }
    }

    /// Checks the hashes of some more lines, and gives whether all is sound so far.
    fn check_more(&mut self, mut copy: File) -> io::Result<bool> {
        copy.seek(SeekFrom::Start(self.checked_length))?;
        let mut rest = BufReader::new(copy.take(self.length - self.checked_length));
        let pause_at = self.length.min(self.checked_length + BYTES_CHECKED_AT_ONCE);
        let mut line = Vec::new();
        while self.checked_length < pause_at {
            line.clear();
            rest.read_until(b'\n', &mut line)?;
            let Some(hash) = hash_if_sound(&line) else { return Ok(false) };
            self.checked_tree.push(hash);
            self.checked_length += line.len() as u64;
        }
        Ok(self.checked_length < self.length || self.checked_tree == self.tree)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use events::event::GameCreated;
    use events::{Actor, Hash};
    use tempfile::TempDir;

    use super::*;

    /// Appends an event of about `bytes`.
    fn grow(copy: &mut LogCopy, state: &mut State, bytes: usize) {
        let event = GameCreated { game: "orbit".parse().unwrap(), name: "x".repeat(bytes) };
        let record = state.seal(&event.into(), Actor::System, state.time, Hash([0; 32]));
        state.fold(&record.open().unwrap()).unwrap();
        assert!(copy.extend(state.size() - 1, vec![record], state.size()));
    }

    fn keep_up(copy: &mut LogCopy, state: &State) -> Result<()> {
        let mut run = copy.begin_upkeep();
        let outcome = run.carry_out(state);
        copy.end_upkeep(run, outcome)
    }

    fn open(data: &TempDir) -> (LogCopy, State) {
        LogCopy::open(data.path(), |_| true).unwrap()
    }

    /// A copy of four events, with a state that was saved after the third, and the state of all four.
    fn with_a_saved_state() -> (TempDir, State) {
        let data = tempfile::tempdir().unwrap();
        let (mut copy, mut state) = open(&data);
        grow(&mut copy, &mut state, 10);
        keep_up(&mut copy, &state).unwrap();
        grow(&mut copy, &mut state, 4 << 20);
        grow(&mut copy, &mut state, 10);
        let behind_the_copy = state.clone();
        grow(&mut copy, &mut state, 10_000);
        keep_up(&mut copy, &behind_the_copy).unwrap();
        keep_up(&mut copy, &state).unwrap();
        assert_eq!(copy.saved_states().sizes(), [3]);
        (data, state)
    }

    fn alter(data: &TempDir, file: &str, alter: impl FnOnce(&mut Vec<u8>)) {
        let path = data.path().join("copies/0").join(file);
        let mut bytes = fs::read(&path).unwrap();
        alter(&mut bytes);
        fs::write(path, bytes).unwrap();
    }

    #[test]
    fn a_start_folds_only_what_follows_the_saved_state_and_checks_the_rest_later() {
        let (data, whole) = with_a_saved_state();
        let (mut copy, state) = open(&data);
        assert_eq!((copy.progress.resumed_at, &state), (3, &whole));
        keep_up(&mut copy, &state).unwrap();
        assert!(copy.progress.skipped.is_none());
    }

    #[test]
    fn a_state_is_not_saved_for_the_sake_of_an_event_that_it_lacks() {
        let data = tempfile::tempdir().unwrap();
        let (mut copy, mut state) = open(&data);
        grow(&mut copy, &mut state, 10);
        let behind_the_copy = state.clone();
        grow(&mut copy, &mut state, 4 << 20);
        keep_up(&mut copy, &behind_the_copy).unwrap();
        keep_up(&mut copy, &state).unwrap();
        assert_eq!(copy.saved_states().sizes(), [2]);
    }

    #[test]
    fn a_damaged_saved_state_is_dropped_and_the_replay_saves_another() {
        let (data, whole) = with_a_saved_state();
        alter(&data, "state-3", |bytes| bytes[400] ^= 1);
        let (copy, state) = open(&data);
        assert_eq!((copy.progress.resumed_at, state), (0, whole));
        assert_eq!(copy.saved_states().sizes(), [2]);
    }

    #[test]
    fn a_saved_state_does_not_outlast_its_events() {
        let (data, _) = with_a_saved_state();
        alter(&data, "events.jsonl", |bytes| bytes.truncate(1000));
        let (copy, state) = open(&data);
        assert_eq!((state.size(), copy.is_damaged, copy.saved_states().sizes()), (1, true, vec![]));
    }

    #[test]
    fn damage_after_the_saved_state_does_not_hide_damage_before_it() {
        let (data, _) = with_a_saved_state();
        alter(&data, "events.jsonl", |bytes| {
            bytes[1000] ^= 1;
            bytes.pop();
        });
        assert!(open(&data).0.shortfall().unwrap().contains("damaged at position 1"));
    }

    #[test]
    fn damage_that_a_start_skipped_is_found_and_is_not_skipped_again() {
        let (data, whole) = with_a_saved_state();
        alter(&data, "events.jsonl", |bytes| bytes[1000] ^= 1);
        let (mut copy, state) = open(&data);
        assert_eq!(state, whole);
        for _ in 0..2 {
            let why = keep_up(&mut copy, &state).unwrap_err().to_string();
            assert!(why.contains("damaged at position 1"), "{why}");
        }
        drop(copy);
        assert!(open(&data).0.shortfall().unwrap().contains("damaged at position 1"));
    }

    #[test]
    fn a_restore_voids_the_saved_states_and_a_run_in_progress() {
        let (data, _) = with_a_saved_state();
        let (mut copy, state) = open(&data);
        let mut run = copy.begin_upkeep();
        copy.set_aside(0);
        assert!(copy.saved_states().sizes().is_empty());
        let outcome = run.carry_out(&state);
        copy.end_upkeep(run, outcome).unwrap();
        keep_up(&mut copy, &State::default()).unwrap();
    }
}
