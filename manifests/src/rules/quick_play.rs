use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Availability, Question, RuleError, Shelf};
use crate::kinds::Playlist;
use crate::{Id, Invalid, text_type};

/// `quick-play`: the mode that a seed draws from a playlist.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct QuickPlay {
    pub playlist: Id,
    pub seed: Seed,
}

/// A seed is read as text, since a JSON number would round the largest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub i64);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pick {
    /// Null if no entry can be drawn.
    pub mode: Option<Id>,
}

impl Question for QuickPlay {
    type Answer = Pick;

    fn answer(&self, shelf: &impl Shelf) -> Result<Pick, RuleError> {
        let playlist = shelf.spec::<Playlist>(&self.playlist)?;
        let entries: Vec<_> = (playlist.entries.iter())
            .filter(|entry| entry.enabled)
            .filter(|entry| shelf.availability(&entry.mode.to_ref()) == Availability::Available)
            .collect();
        let total = entries.iter().map(|entry| u64::from(entry.weight)).sum();
        let drawn = self.seed.0.unsigned_abs().checked_rem(total).and_then(|roll| {
            let mut passed = 0;
            entries.into_iter().find(|entry| {
                passed += u64::from(entry.weight);
                roll < passed
            })
        });
        Ok(Pick { mode: drawn.map(|entry| entry.mode.id.clone()) })
    }
}

impl FromStr for Seed {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let what = "a whole number that fits in 64 bits with its sign";
        text.parse().map(Self).map_err(|_| Invalid::expected(what, text))
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

text_type!(Seed, "seed");
