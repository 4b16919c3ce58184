//! The options of an import, and how its file was read.

use std::collections::BTreeMap;

use events::ChangeId;
pub use events::{Answer, Question};
use manifests::schedule::Zone;
use manifests::{Currency, Id, Kind, Ref};
pub use manifests::{DayOrder, DecimalMark, Hidden, LeaveOut};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ChangeView;

/// The query of `POST E/imports`, whose body is the file: what the file itself cannot say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportOptions {
    /// For the change's title.
    #[schemars(length(min = 1, max = 255))]
    pub filename: Option<String>,
    /// Whether only to say how the file is read.
    pub preview: Option<bool>,
    /// Whether the file is read against the caller's draft and joins it, in place of opening a change
    /// of its own. A caller with no draft gets one.
    pub draft: Option<bool>,
    /// `event` by default.
    pub kind: Option<Kind>,
    /// For dates and times that name no zone.
    pub zone: Option<Zone>,
    /// Of a workbook.
    pub sheet: Option<String>,
    /// Of text that is not Unicode, such as `shift_jis`.
    pub encoding: Option<String>,
    /// The row that names the columns, or 0 if none does.
    pub header: Option<usize>,
    /// What columns hold, such as `A:name,C:start,D:`. The last leaves D out.
    pub columns: Option<String>,
    /// Agrees to leave out each column that is not understood.
    pub leave_out: Option<LeaveOut>,
    /// For a workbook's hidden rows and columns.
    pub hidden: Option<Hidden>,
    /// Where a calendar's descriptions go. `notes` by default.
    pub descriptions: Option<Descriptions>,
    pub day_order: Option<DayOrder>,
    pub ends: Option<Ends>,
    /// For dates that have none. Without it, they come round every year.
    #[schemars(range(min = 1970, max = 2099))]
    pub year: Option<i32>,
    pub decimal_mark: Option<DecimalMark>,
    /// For prices that name none.
    pub currency: Option<Currency>,
    /// The id or the name of the pass, for tiers that name none. It may be a new one.
    #[schemars(length(min = 1, max = 200))]
    pub pass: Option<String>,
    /// For a new pass that names none.
    pub season: Option<Id>,
    pub later_tiers: Option<LaterTiers>,
    /// For configs that name none.
    pub config_type: Option<Id>,
    /// For a field that does not say what a percent is.
    pub percents: Option<Percents>,
    pub unclear: Option<Unclear>,
    pub schedules: Option<Schedules>,
    /// Which manifests rows with no id are, such as `5:gala,7:`. The last makes row 7 a new one.
    pub rows: Option<String>,
    /// The id or the name of the segment that a list of players' ids is for. It may be a new one.
    #[schemars(length(min = 1, max = 200))]
    pub segment: Option<String>,
    /// What a list of players' ids does to its segment. `add` by default.
    pub players: Option<Players>,
    /// How many digits each numeric id of a player has, so that zeros are put back before shorter
    /// ones. 0 takes them as they are.
    #[schemars(range(max = 64))]
    pub digits: Option<u8>,
}

/// What a list of players' ids does to the players that its segment lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Players {
    Add,
    Replace,
    Remove,
}

/// Whether an end that has no time is the last day, or the day after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Ends {
    Included,
    Excluded,
}

/// Where the descriptions of a calendar's events go. They often hold meeting links and PINs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Descriptions {
    /// To `notes`, which only staff see.
    Notes,
    /// To `description`, which players and the public see.
    Public,
    LeaveOut,
}

/// What 50% is as a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Percents {
    /// 0.5.
    Fraction,
    /// 50.
    Number,
    /// 1.5, as a multiplier.
    Added,
}

/// What a row with no id is, where it may or may not be a manifest that is there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Unclear {
    Same,
    New,
}

/// What becomes of a published schedule of another type, such as a weekly one, when a row gives dates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Schedules {
    Keep,
    Replace,
}

/// What becomes of a pass's tiers past the table's last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum LaterTiers {
    Keep,
    Remove,
}

/// The answer to an import: the change that it opened, or a preview.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ImportOutcome {
    Opened(Box<Imported>),
    Previewed(Box<ImportPreview>),
}

/// The answer to an import that opens a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Imported {
    #[serde(flatten)]
    pub change: ChangeView,
    pub rejected: Vec<RejectedRow>,
    /// How the file was taken, where it could have been otherwise.
    pub notes: Vec<String>,
    /// The first 200 that an earlier version of the file had, and this one has not. They stay.
    pub gone: Vec<GoneRow>,
}

/// A manifest that is no longer in the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GoneRow {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub when: String,
}

/// A part of a file that was left out of the change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RejectedRow {
    /// As a spreadsheet or a text editor counts, from 1.
    pub row: usize,
    pub message: String,
}

/// The answer to an import that opens no change: with `preview=true`, or because it needs none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportPreview {
    /// Null for what is no table.
    pub table: Option<TableReading>,
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
    /// Up to 200, and of more, those that change something first.
    pub rows: Vec<PreviewRow>,
    pub new: usize,
    pub edited: usize,
    /// Of the edited, how many start at another time.
    pub moved: usize,
    pub unchanged: usize,
    /// The first 200 that an earlier version of the file had, and this one has not. They stay.
    pub gone: Vec<GoneRow>,
    pub gone_count: usize,
    /// The first 1,000.
    pub rejected: Vec<RejectedRow>,
    pub rejected_count: usize,
    /// An open change that already holds all that the file would change.
    pub repeats: Option<ChangeId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TableReading {
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
    /// 0 if it has none.
    pub header: usize,
    pub columns: Vec<ColumnReading>,
    /// What a column of this kind can hold. So can any other path, such as `params.tier`.
    pub fields: Vec<String>,
    /// For each of `fields`.
    pub labels: BTreeMap<String, String>,
    /// Null if no date depends on it.
    pub day_order: Option<DayOrder>,
    pub ends: Option<Ends>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ColumnReading {
    pub letter: String,
    pub header: String,
    /// Its first cell that is not empty.
    pub sample: String,
    /// Null if it is left out, or asked about.
    pub field: Option<String>,
    pub is_asked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PreviewRow {
    pub row: usize,
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    /// Its dates as the file has them.
    pub written: String,
    /// And as they were read.
    pub when: String,
    /// Whether it comes round every year.
    pub is_yearly: bool,
    pub outcome: RowOutcome,
    /// When it was, if it has moved.
    pub moved_from: Option<String>,
    /// For a row with no id, the value for `rows` that takes it the other way.
    pub alternative: Option<Answer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RowOutcome {
    New,
    Edited,
    Unchanged,
}
