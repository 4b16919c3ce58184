//! A node's own copy of the log, as export lines in `DIR/copies/N/events.jsonl`.
//!
//! A node starts from it, so it can serve without Postgres, and notices when Postgres has lost what
//! it once had. Events are written here before they are served, and synced before a checkpoint of them
//! is signed. A copy that is damaged, or is known to be behind, would serve the past as the present, so a
//! node does not start from one without Postgres.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use events::{Record, Recorded};
use projections::State;
use projections::replay::Checked;

use super::EVENTS_FILE;

mod mending;
mod resuming;
pub mod upkeep;

pub use mending::{Stranded, keep_as_damaged, stitch};
use upkeep::Progress;

pub const COPIES: &str = "copies";

/// A marker file, which lies beside a copy for as long as the copy lacks events that the node knows
/// of.
const BEHIND_FILE: &str = "behind";

pub struct LogCopy {
    path: PathBuf,
    file: File,
    /// How many events the copy holds.
    size: u64,
    /// How many bytes those events take.
    length: u64,
    /// Whether the file has more than `length` bytes that could not be read. It is not written to then.
    is_damaged: bool,
    /// Whether `BEHIND_FILE` exists.
    is_behind: bool,
    /// Why the last write failed, if it did.
    failure: Option<String>,
    /// How far the states that are saved beside the copy have come.
    progress: Progress,
}

impl LogCopy {
    /// Takes the first copy in `data` that no other node holds, and that is empty or `is_ours`. It alters
    /// no copy's events.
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
            let mut copy = Self {
                path,
                file,
                size: 0,
                length: 0,
                is_damaged: false,
                is_behind: folder.join(BEHIND_FILE).exists(),
                failure: None,
                progress: Progress::default(),
            };
            let state = copy.resume()?;
            if state.size() > 0 && !is_ours(&state) {
                return Ok(None);
            }
            File::open(&folder)?.sync_all()?;
            Ok(Some((copy, state)))
        };
        let opened =
            (0..).find_map(|number| open(number).transpose()).context("every copy is taken")?;
        opened.with_context(|| format!("could not keep a copy of the log in {}; name a folder that can be written with --data", data.display()))
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged
    }

    pub fn can_be_served(&self) -> bool {
        self.size > 0 && self.shortfall().is_none()
    }

    /// Why a node may not serve from this copy alone, if it may not.
    pub fn shortfall(&self) -> Option<String> {
        let how = match (self.is_damaged, self.is_behind) {
            (true, _) => format!("is damaged at position {}", self.size),
            (false, true) => "had not caught up".into(),
            (false, false) => return None,
        };
        Some(format!(
            "this node's copy of the log, {}, {how}. It may lack a stop, so the node serves nothing \
             until it has reached Postgres",
            self.path.display()
        ))
    }

    /// The files of all the copies in `data`, with those that were set aside.
    pub fn all_in(data: &Path) -> Vec<PathBuf> {
        let found = walkdir::WalkDir::new(data.join(COPIES))
            .into_iter()
            .flatten()
            .map(|file| file.into_path());
        found
            .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
            .collect()
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Adds `records`, which start at the position `first` of a log of `log_size` events, if they are
    /// the next. Gives whether it did. A failure holds up no write: the log is safe in Postgres.
    pub fn extend(&mut self, first: u64, records: Vec<Record>, log_size: u64) -> bool {
        let size = first + records.len() as u64;
        if size < log_size {
            self.note_whether_behind(true);
        }
        if first == self.size && !self.is_damaged {
            match self.append(records) {
                Ok(length) => {
                    self.size = size;
                    self.length += length;
                    self.failure = None;
                }
                Err(error) => self.fail(&error),
            }
        }
        self.compare_with(log_size);
        self.size == size
    }

    /// Notes on disk whether the copy lacks events of a log of `log_size`.
    pub fn compare_with(&mut self, log_size: u64) {
        self.note_whether_behind(self.size < log_size);
    }

    /// Writes `records` at the end of the file, and gives how many bytes they took.
    fn append(&self, records: Vec<Record>) -> Result<u64> {
        let lines = lines_of(records)?;
        if self.failure.is_some() {
            self.file.set_len(self.length)?;
        }
        (&self.file).write_all(&lines)?;
        Ok(lines.len() as u64)
    }

    fn note_whether_behind(&mut self, is_behind: bool) {
        if self.is_behind == is_behind {
            return;
        }
        let marker = self.path.with_file_name(BEHIND_FILE);
        let noted = match is_behind {
            true => File::create(marker).and_then(|marker| marker.sync_all()),
            false => self.file.sync_data().and_then(|()| fs::remove_file(marker)),
        };
        match noted {
            Ok(()) => self.is_behind = is_behind,
            Err(error) => tracing::debug!(%error, "could not note whether the copy is behind"),
        }
    }

    /// Keeps the copy's events as `epoch-N.jsonl`, for whoever must redo what a restore lost, and
    /// empties the copy.
    pub fn set_aside(&mut self, epoch: u32) {
        let aside = self.path.with_file_name(format!("epoch-{epoch}.jsonl"));
        if !aside.exists()
            && let Err(error) = fs::copy(&self.path, &aside)
        {
            tracing::error!(%error, "could not keep the history that the restore gave up");
        }
        self.note_whether_behind(true);
        self.forget_saved_states();
        self.size = 0;
        self.length = 0;
        self.is_damaged = false;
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

fn lines_of(records: Vec<Record>) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for record in records {
        serde_json::to_writer(&mut lines, &record.into_line()?)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// A copy, as far as it is sound.
#[derive(Default)]
pub struct Replayed {
    pub state: State,
    /// How many bytes of the file could be read.
    pub length: u64,
}

/// Folds a copy, showing each event to `before` first.
pub fn replay(file: &File, before: impl FnMut(&State, &Recorded)) -> io::Result<Replayed> {
    let mut replayed = Replayed::default();
    replayed.advance(file, u64::MAX, before)?;
    Ok(replayed)
}

impl Replayed {
    /// Folds further lines until `length` reaches `goal`. Gives false if the sound lines end sooner.
    fn advance(
        &mut self,
        mut file: &File,
        goal: u64,
        mut before: impl FnMut(&State, &Recorded),
    ) -> io::Result<bool> {
        file.seek(SeekFrom::Start(self.length))?;
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut line = Vec::new();
        while self.length < goal
            && reader.read_until(b'\n', &mut line)? > 0
            && line.ends_with(b"\n")
        {
            let Ok(Checked::Open(recorded)) = Checked::read(&line, self.state.size()) else {
                break;
            };
            before(&self.state, &recorded);
            if self.state.fold(&recorded).is_err() {
                break;
            }
            self.length += line.len() as u64;
            line.clear();
        }
        Ok(self.length >= goal)
    }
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
    fn a_copy_that_is_cut_within_a_line_says_so_and_is_left_as_it_is() {
        let data = tempfile::tempdir().unwrap();
        let open = || LogCopy::open(data.path(), |_| true).unwrap();
        assert!(open().0.extend(0, records(), 2));
        assert_eq!(open().0.shortfall(), None);
        let file = LogCopy::all_in(data.path()).remove(0);
        let whole = fs::read(&file).unwrap();
        for cut in (1..whole.len()).step_by(37).chain([whole.len() - 1]) {
            fs::write(&file, &whole[..cut]).unwrap();
            let (mut copy, state) = open();
            let lines = whole[..cut].iter().filter(|byte| **byte == b'\n').count();
            assert_eq!(state.size(), lines as u64);
            if whole[cut - 1] != b'\n' {
                assert!(
                    copy.shortfall().unwrap().contains(&format!("damaged at position {lines}"))
                );
                assert!(!copy.extend(state.size(), records().split_off(lines), 2));
                assert_eq!(fs::read(&file).unwrap(), whole[..cut]);
            }
        }
    }

    #[test]
    fn one_that_was_stopped_while_it_caught_up_knows_that_it_is_behind() {
        let data = tempfile::tempdir().unwrap();
        let open = || LogCopy::open(data.path(), |_| true).unwrap().0;
        let mut first = records();
        let second = first.split_off(1);
        assert!(open().extend(0, first, 2));
        assert!(open().shortfall().unwrap().contains("had not caught up"));
        assert!(open().extend(1, second, 2));
        assert_eq!(open().shortfall(), None);
    }

    #[test]
    fn one_that_is_held_or_is_of_another_log_is_left_alone() {
        let data = tempfile::tempdir().unwrap();
        let (mut first, _) = LogCopy::open(data.path(), |_| true).unwrap();
        assert!(!first.extend(1, records(), 3) && first.extend(0, records(), 2));
        assert_eq!(LogCopy::open(data.path(), |_| true).unwrap().1.size(), 0);
        drop(first);
        let sizes =
            [false, true].map(|is_ours| LogCopy::open(data.path(), |_| is_ours).unwrap().1.size());
        assert_eq!(sizes, [0, 2]);
    }
}
