//! Cells that are pasted into a battle pass's grid.

use events::ChangeId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A column of a battle pass's grid.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TierColumn {
    #[default]
    Xp,
    Free,
    Premium,
}

/// `POST E/imports/tiers`: cells that were copied from a spreadsheet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TierPaste {
    pub text: String,
    /// The tier that they are pasted at, where they have no tier numbers. The first by default.
    #[schemars(range(min = 1, max = 10_000))]
    pub tier: Option<u16>,
    /// The column that they are pasted at, where they have no header.
    #[serde(default)]
    pub column: TierColumn,
    /// The XP that it takes to reach each tier of the pass as it is, to read running totals by.
    #[serde(default)]
    pub totals: Vec<u64>,
    /// An open change whose items may be named.
    pub change: Option<ChangeId>,
}

/// What the cells say. Nothing is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PastedTiers {
    /// In the order of their tiers.
    pub cells: Vec<PastedCell>,
    /// A sentence for each row or column that is not among the cells.
    pub left_out: Vec<String>,
    /// Whether it is a table with a header and every tier from the first, so may be a whole pass.
    pub is_whole: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastedCell {
    /// Counted from 1.
    pub tier: usize,
    pub column: TierColumn,
    /// Null empties the cell. What cannot be read is kept as it was written, for the checks to find.
    pub value: Value,
}
