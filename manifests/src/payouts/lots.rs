//! A lot of a pass or a goal, and where it is paid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Track {
    Free,
    Premium,
}

impl Track {
    pub fn name(self) -> &'static str {
        match self {
            Self::Free => "free",
            Self::Premium => "premium",
        }
    }
}

/// One track of one tier. Places sort in the order in which they are earned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Counted from 1.
    pub tier: usize,
    pub track: Track,
}

/// An amount of one item that is paid under one id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lot {
    /// Names the place for which the lot was made, and stays wherever the lot moves.
    pub id: String,
    /// The most that any player can have been paid for it.
    pub size: u64,
    /// The place whose reward it last belonged to.
    pub home: Place,
    /// What it pays for now, in the order of the places. A lot whose reward was removed has no part,
    /// and one whose reward was split has several.
    pub parts: Vec<Part>,
}

/// The share of one place's reward that a lot covers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub at: Place,
    pub quantity: u64,
}

impl Lot {
    /// How much of its size no part uses.
    pub fn room(&self) -> u64 {
        self.size.saturating_sub(self.parts.iter().map(|part| part.quantity).sum())
    }

    pub fn is_divided(&self) -> bool {
        self.parts.len() > 1
    }

    /// A lot for each part, with no room to spare. The first keeps the id.
    pub(super) fn trimmed(&self) -> impl Iterator<Item = Self> {
        self.parts.iter().enumerate().map(|(index, &part)| Self {
            id: if index == 0 { self.id.clone() } else { format!("{}+{index}", self.id) },
            size: part.quantity,
            home: part.at,
            parts: vec![part],
        })
    }

    /// What the lot pays a player who has reached `tier`, and where. An id is paid only once, so a
    /// divided lot waits for the last of the parts that are on the player's tracks.
    pub fn due(&self, tier: usize, has_premium: bool) -> Option<Part> {
        let theirs =
            || self.parts.iter().filter(|part| has_premium || part.at.track == Track::Free);
        let at = theirs().map(|part| part.at).max().filter(|last| last.tier <= tier)?;
        Some(Part { at, quantity: theirs().map(|part| part.quantity).sum() })
    }
}
