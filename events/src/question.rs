//! What Almanac asks about an uploaded file, where guessing could change the result.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the file leaves open. No change is opened until each has its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// The option that answers it.
    pub parameter: String,
    /// It names the cell or the line.
    pub message: String,
    /// Values for that option, where there are few.
    pub answers: Vec<Answer>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    pub value: String,
    pub label: String,
}
