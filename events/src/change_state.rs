//! How far a change has come through review, and who last sent it back.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Actor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ChangeState {
    Draft,
    InReview,
    Approved,
    Scheduled,
    Published,
    Rejected,
    Withdrawn,
}

impl ChangeState {
    pub const ALL: [Self; 7] = [
        Self::Draft,
        Self::InReview,
        Self::Approved,
        Self::Scheduled,
        Self::Published,
        Self::Rejected,
        Self::Withdrawn,
    ];

    pub fn is_open(self) -> bool {
        matches!(self, Self::Draft | Self::InReview | Self::Approved | Self::Scheduled)
    }

    /// The state as a message to a person names it. `Display` gives the name that JSON has.
    pub fn in_words(self) -> String {
        if self == Self::InReview { "in review".into() } else { self.to_string() }
    }
}

impl fmt::Display for ChangeState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Returned {
    pub by: Actor,
    pub comment: Option<String>,
}
