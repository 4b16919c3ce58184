//! Starts from the newest saved state, and folds only the rest of the copy.
//!
//! In any doubt the saved states are dropped and the whole copy is folded, which is always right.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use anyhow::{Result, ensure};
use events::{ExportLine, Hash};
use projections::State;
use sqlx::PgPool;

use super::upkeep::{Progress, Skipped};
use super::{LogCopy, Replayed};
use crate::log::history;
use crate::log::saved_states::Saved;

impl LogCopy {
    /// Gives the state of the copy, as far as the copy is sound.
    pub(super) fn resume(&mut self) -> io::Result<State> {
        let Some(Saved { state, mark }) = self.newest_sound_state() else {
            return self.replay_all();
        };
        let skipped = Skipped::new(state.tree.clone(), mark.length);
        self.progress = Progress::resumed(mark, skipped);
        let state = self.replay_after(Replayed { state, length: mark.length })?;
        // Mending keeps all that comes before the first damage, so it must know that this is the first.
        if self.is_damaged { self.replay_all() } else { Ok(state) }
    }

    /// Takes the state that the copy gave. If that began from a saved state which is no part of the log
    /// in Postgres, gives the state of the whole copy instead. After a restore the copy is the only
    /// record of what was lost, so damage to any of it matters at once.
    pub(super) async fn confirm(&mut self, pool: &PgPool, state: State) -> io::Result<State> {
        let Some(skipped) = &self.progress.skipped else { return Ok(state) };
        if let Ok(true) = history::leads_to_the_head(pool, skipped.tree.clone()).await {
            return Ok(state);
        }
        tracing::warn!("Postgres does not confirm the saved state, so the whole copy is folded");
        drop(state);
        self.replay_all()
    }

    fn newest_sound_state(&self) -> Option<Saved> {
        let states = self.saved_states();
        let load = |size| -> Result<Saved> {
            let saved = states.load(size)?;
            let is_there = ends_at(&self.file, saved.mark.length, &saved.state);
            ensure!(is_there, "its last event is not at its place in the copy");
            Ok(saved)
        };
        states.sizes().into_iter().find_map(|size| {
            let drop_it = |why: &anyhow::Error| {
                tracing::info!(size, why = why.to_string(), "dropped a saved state");
                states.discard(size);
            };
            load(size).inspect_err(drop_it).ok()
        })
    }

    fn replay_all(&mut self) -> io::Result<State> {
        self.forget_saved_states();
        self.replay_after(Replayed::default())
    }

    /// Folds the rest of the copy. It saves states along the way, for `asOf` and for a start that is
    /// interrupted.
    fn replay_after(&mut self, mut replayed: Replayed) -> io::Result<State> {
        let mut due = self.progress.newest.next_due();
        while replayed.advance(&self.file, due, |_, _| {})? {
            due = match self.save(&replayed) {
                Ok(()) => self.progress.newest.next_due(),
                Err(error) => {
                    tracing::warn!(%error, "could not save the state");
                    u64::MAX
                }
            };
        }
        self.size = replayed.state.size();
        self.length = replayed.length;
        self.is_damaged = replayed.length < self.file.metadata()?.len();
        Ok(replayed.state)
    }

    fn save(&mut self, Replayed { state, length }: &Replayed) -> Result<()> {
        self.file.sync_data()?;
        self.progress.newest = self.saved_states().save(state, *length)?;
        Ok(())
    }
}

/// Whether the line of the copy that ends at `length` is the last event of `state`.
pub(super) fn ends_at(copy: &File, length: u64, state: &State) -> bool {
    let hash = line_before(copy, length).ok().and_then(|line| hash_if_sound(&line));
    hash.is_some() && hash == state.last_hash
}

/// The hash of a whole line whose entry and data match their hashes.
pub(super) fn hash_if_sound(line: &[u8]) -> Option<Hash> {
    let line: ExportLine = serde_json::from_slice(line.strip_suffix(b"\n")?).ok()?;
    let (_, data) = line.check().ok()?;
    data.map(|_| line.hash)
}

/// The line that ends at the offset `end`, with its line break.
pub(super) fn line_before(copy: &File, end: u64) -> io::Result<Vec<u8>> {
    let mut window = 4096;
    loop {
        let start = end.saturating_sub(window);
        let mut bytes = vec![0; (end - start) as usize];
        copy.read_exact_at(&mut bytes, start)?;
        let before_its_break = &bytes[..bytes.len().saturating_sub(1)];
        match before_its_break.iter().rposition(|byte| *byte == b'\n') {
            Some(earlier_break) => return Ok(bytes.split_off(earlier_break + 1)),
            None if start == 0 => return Ok(bytes),
            None => window *= 4,
        }
    }
}
