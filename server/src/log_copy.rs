//! A node's own copy of the log, as export lines in `DIR/copies/N/events.jsonl`.
//!
//! A node starts from it, so it can serve without Postgres, and notices when Postgres has lost what
//! it once had. Events are written here before they are served, and synced before a checkpoint of them
//! is signed. A power cut can lose the tail after that, which Postgres then gives again.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use events::{Record, Recorded};
use projections::State;
use projections::replay::Checked;

use crate::evidence::EVENTS_FILE;

pub const COPIES: &str = "copies";

pub struct LogCopy {
    path: PathBuf,
    file: File,
    /// In events.
    size: u64,
    /// In bytes.
    length: u64,
    /// Why the last write failed, if it did.
    failure: Option<String>,
}

impl LogCopy {
    /// Takes the first copy in `data` that no other node holds, and that is empty or `is_ours`.
    pub fn open(data: &Path, is_ours: impl Fn(&State) -> bool) -> Result<(Self, State)> {
        let open = |number: u32| -> io::Result<_> {
            let folder = data.join(COPIES).join(number.to_string());
            fs::create_dir_all(data)?;
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let path = folder.join(EVENTS_FILE);
            let file = File::options().read(true).append(true).create(true).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                other => other?,
            }
            let (state, length) = replay(&file, |_, _| {})?;
            if state.size() > 0 && !is_ours(&state) {
                return Ok(None);
            }
            if length < file.metadata()?.len() {
                tracing::warn!(
                    from = state.size(),
                    "this node's copy of the log is unreadable, and will be fetched again"
                );
                file.set_len(length)?;
            }
            File::open(folder)?.sync_all()?;
            Ok(Some((Self { path, file, size: state.size(), length, failure: None }, state)))
        };
        let opened =
            (0..).find_map(|number| open(number).transpose()).context("every copy is taken")?;
        opened.with_context(|| format!("could not keep a copy of the log in {}; name a folder that can be written with --data", data.display()))
    }

    /// The files of all the copies in `data`, with those that were set aside.
    pub fn all_in(data: &Path) -> Vec<PathBuf> {
        let found =
            walkdir::WalkDir::new(data.join(COPIES)).into_iter().flatten().map(|it| it.into_path());
        found.filter(|it| it.extension().is_some_and(|it| it == "jsonl")).collect()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Adds `records` if they are the next, and gives whether it did. A failure holds up no write: the log is safe in Postgres.
    pub fn extend(&mut self, first: u64, records: Vec<Record>) -> bool {
        let size = first + records.len() as u64;
        let write = || -> Result<u64> {
            let mut lines = Vec::new();
            for record in records {
                serde_json::to_writer(&mut lines, &record.into_line()?)?;
                lines.push(b'\n');
            }
            if self.failure.is_some() {
                self.file.set_len(self.length)?;
            }
            (&self.file).write_all(&lines)?;
            Ok(lines.len() as u64)
        };
        match (first == self.size).then(write) {
            Some(Ok(length)) => {
                (self.size, self.length, self.failure) = (size, self.length + length, None);
            }
            Some(Err(error)) => self.fail(&error),
            None => {}
        }
        self.size == size
    }

    /// Keeps what it holds as `epoch-N.jsonl`, for whoever must redo what was lost, and starts again.
    pub fn set_aside(&mut self, epoch: u32) {
        let aside = self.path.with_file_name(format!("epoch-{epoch}.jsonl"));
        if !aside.exists()
            && let Err(error) = fs::copy(&self.path, &aside)
        {
            tracing::error!(%error, "could not keep the history that the restore gave up");
        }
        (self.size, self.length) = (0, 0);
        if let Err(error) = self.file.set_len(0) {
            self.fail(&error);
        }
    }

    /// The file, if it holds `size` events.
    pub fn holding(&self, size: u64) -> io::Result<File> {
        if self.size < size {
            return Err(io::Error::other(self.failure.as_deref().unwrap_or("it is behind")));
        }
        self.file.try_clone()
    }

    fn fail(&mut self, error: &impl ToString) {
        if self.failure.replace(error.to_string()).is_none() {
            tracing::error!(error = error.to_string(), file = %self.path.display(), "could not write this node's copy of the log");
        }
    }
}

/// Folds a copy as far as it is sound, showing each event to `before` first. Gives how many bytes that is.
pub fn replay(file: &File, mut before: impl FnMut(&State, &Recorded)) -> io::Result<(State, u64)> {
    let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
    let (mut state, mut length) = (State::default(), 0);
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let Ok(Checked::Open(recorded)) = Checked::read(&line, state.size()) else { break };
        before(&state, &recorded);
        if state.fold(&recorded).is_err() {
            break;
        }
        length += line.len() as u64;
        line.clear();
    }
    Ok((state, length))
}

#[cfg(test)]
mod tests {
    use events::event::GameCreated;
    use events::{Actor, Hash};

    use super::*;

    fn records() -> Vec<Record> {
        let mut state = State::default();
        let mut next = |game: &str| {
            let event = GameCreated { game: game.parse().unwrap(), name: game.into() };
            let record = state.seal(&event.into(), Actor::System, state.time, Hash([0; 32]));
            state.fold(&record.open().unwrap()).unwrap();
            record
        };
        vec![next("orbit"), next("comet")]
    }

    #[test]
    fn a_copy_that_is_cut_anywhere_opens_with_its_whole_lines_and_goes_on() {
        let data = tempfile::tempdir().unwrap();
        let open = || LogCopy::open(data.path(), |_| true).unwrap();
        assert!(open().0.extend(0, records()));
        let file = LogCopy::all_in(data.path()).remove(0);
        let whole = fs::read(&file).unwrap();
        for cut in (0..whole.len()).step_by(37).chain([whole.len() - 1]) {
            fs::write(&file, &whole[..cut]).unwrap();
            let (mut copy, state) = open();
            let lines = whole[..cut].iter().filter(|it| **it == b'\n').count();
            assert_eq!(state.size(), lines as u64);
            assert!(copy.extend(state.size(), records().split_off(lines)));
            assert_eq!(fs::read(&file).unwrap(), whole);
        }
    }

    #[test]
    fn one_that_is_held_or_is_of_another_log_is_left_alone() {
        let data = tempfile::tempdir().unwrap();
        let (mut first, _) = LogCopy::open(data.path(), |_| true).unwrap();
        assert!(!first.extend(1, records()) && first.extend(0, records()));
        assert_eq!(LogCopy::open(data.path(), |_| true).unwrap().1.size(), 0);
        drop(first);
        let sizes =
            [false, true].map(|is_ours| LogCopy::open(data.path(), |_| is_ours).unwrap().1.size());
        assert_eq!(sizes, [0, 2]);
    }
}
