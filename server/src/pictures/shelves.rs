//! Keeps pictures in memory, so that a crowd of players costs Postgres one read.
//!
//! A hash names the same bytes in every game, so the shelves belong to the process.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use manifests::{Digest, Id};
use projections::State;
use sqlx::PgPool;
use tokio::sync::Semaphore;

use super::reduction::{reduced, reduced_if_still};
use super::store;
use crate::background;
use crate::http::{ApiError, Result};

/// The files as they were uploaded, for games.
pub static ORIGINALS: Shelf = Shelf::new(|_| None, 96 << 20);

/// For the public page.
pub static BANNERS: Shelf = Shelf::new(|file| reduced(file, 960), 16 << 20);

/// For the console's lists.
pub(super) static THUMBNAILS: Shelf = Shelf::new(|file| reduced(file, 128), 32 << 20);

/// For the console's forms, pages and reviews.
pub(super) static PREVIEWS: Shelf = Shelf::new(|file| reduced_if_still(file, 640), 32 << 20);

/// Gives the smaller copy of a file, or none if the file is to be kept as it is.
type Reduce = fn(&[u8]) -> Option<Vec<u8>>;

/// How long a request waits for its turn to read a picture.
const PATIENCE: Duration = Duration::from_secs(15);

/// The pictures of one size.
pub struct Shelf {
    reduce: Reduce,
    /// Pictures are read one at a time. That bounds the memory for decoding, leaves Postgres's
    /// connections to the log, and lets all who wait for one picture share one read.
    turn: Semaphore,
    held: Mutex<Held>,
}

/// Past its budget in bytes, it drops the picture that it has held longest.
struct Held {
    budget: usize,
    bytes: usize,
    pictures: BTreeMap<Digest, Bytes>,
    oldest_first: VecDeque<Digest>,
}

impl Shelf {
    const fn new(reduce: Reduce, budget: usize) -> Self {
        Self { reduce, turn: Semaphore::const_new(1), held: Mutex::new(Held::within(budget)) }
    }

    /// None unless `state` says that `game` has the picture, so an erased one is never served.
    pub async fn get(
        &'static self,
        db: &PgPool,
        state: &State,
        game: &Id,
        hash: Digest,
    ) -> Result<Option<Bytes>> {
        if !state.artwork.contains(&(game.clone(), hash)) {
            return Ok(None);
        }
        if let Some(bytes) = self.find(hash) {
            return Ok(Some(bytes));
        }
        let waited = tokio::time::timeout(PATIENCE, self.turn.acquire()).await;
        let turn = waited.ok().and_then(|turn| turn.ok()).ok_or_else(|| {
            ApiError::unavailable("this node has too many pictures to read; try again shortly")
        })?;
        if let Some(bytes) = self.find(hash) {
            return Ok(Some(bytes));
        }
        let Some(original) = store::read(db, game, hash).await? else { return Ok(None) };
        // The work keeps the turn and shelves its result, since it goes on if the caller hangs up.
        let shelving = background::run(move || {
            let _turn = turn;
            let smaller = (self.reduce)(&original);
            let bytes = Bytes::from(smaller.unwrap_or(original).into_boxed_slice());
            self.held().keep(hash, bytes.clone());
            bytes
        });
        Ok(Some(shelving.await))
    }

    fn find(&self, hash: Digest) -> Option<Bytes> {
        self.held().pictures.get(&hash).cloned()
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Held {
    const fn within(budget: usize) -> Self {
        Self { budget, bytes: 0, pictures: BTreeMap::new(), oldest_first: VecDeque::new() }
    }

    /// `hash` must not be held already.
    fn keep(&mut self, hash: Digest, bytes: Bytes) {
        self.bytes += bytes.len();
        self.pictures.insert(hash, bytes);
        self.oldest_first.push_back(hash);
        while self.bytes > self.budget
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.pictures.remove(&oldest).map_or(0, |dropped| dropped.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_pictures_make_room() {
        let mut held = Held::within(10);
        for picture in ["aaaa", "bbbb", "cccccccc", "dd"] {
            held.keep(Digest::of(picture), picture.into());
        }
        assert_eq!(held.oldest_first, ["cccccccc", "dd"].map(Digest::of));
        assert_eq!((held.bytes, held.pictures.len()), (10, 2));
    }
}
