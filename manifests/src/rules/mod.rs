//! The rules that game servers evaluate. Each is a [`Question`], whose fields are the rule's
//! parameters and whose answer is a pure function of them and of a [`Shelf`].

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::{Invalid, Ref, listed};

mod awards;
mod ladders;
mod local_play;
mod modes;
mod passes;
mod quick_play;
mod shelf;

pub use awards::Award;
pub use ladders::{Fairness, MatchFairness, Rank, RankDecay, RatingLoss, Standing};
pub use local_play::{Allowance, LocalPlay};
pub use modes::{Gate, ModeGate, ModeTransition, Transition, TransitionResult};
pub use passes::{PassProgress, Progress};
pub use quick_play::{Pick, QuickPlay, Seed};
pub use shelf::{Availability, CatalogueAt, Shelf, SnapshotAt};

/// The parameters of one rule.
pub trait Question {
    type Answer: Serialize;

    fn answer(&self, shelf: &impl Shelf) -> Result<Self::Answer, RuleError>;
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    /// It names only what was asked for, so it tells nothing of what is embargoed.
    #[error("there is no {0}")]
    NotFound(Ref),
    #[error("{parameter}: {why}")]
    BadParameter { parameter: &'static str, why: Invalid },
    /// A later Almanac wrote a value that this one has no meaning for.
    #[error("{reference} cannot be read: {why}")]
    Unreadable { reference: Ref, why: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    PassProgress,
    RankDecay,
    Rank,
    MatchFairness,
    QuickPlay,
    ModeGate,
    ModeTransition,
    LocalPlay,
}

impl Rule {
    pub const ALL: [Rule; 8] = [
        Self::PassProgress,
        Self::RankDecay,
        Self::Rank,
        Self::MatchFairness,
        Self::QuickPlay,
        Self::ModeGate,
        Self::ModeTransition,
        Self::LocalPlay,
    ];

    /// The name in a URL.
    pub fn name(self) -> &'static str {
        match self {
            Self::PassProgress => "pass-progress",
            Self::RankDecay => "rank-decay",
            Self::Rank => "rank",
            Self::MatchFairness => "match-fairness",
            Self::QuickPlay => "quick-play",
            Self::ModeGate => "mode-gate",
            Self::ModeTransition => "mode-transition",
            Self::LocalPlay => "local-play",
        }
    }
}

impl FromStr for Rule {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let found = Self::ALL.into_iter().find(|rule| rule.name() == text);
        found.ok_or_else(|| {
            Invalid::expected(&format!("a rule ({})", listed(Self::ALL, "or")), text)
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
