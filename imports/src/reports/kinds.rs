//! Classifies a row whose type or status is a word that is not understood.

use std::collections::HashMap;

use events::charity::Hints;

use super::cells::Cells;
use super::skus::Found;
use crate::import::{ReadError, excerpt, question};
use crate::values::key;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Sale,
    Refund,
    /// A row whose amounts count with the signs that they have, and which has no units.
    Adjustment,
    LeaveOut,
}

/// Each kind of row, with its name in `Hints::rows` and its label.
const KINDS: [(RowKind, &str, &str); 4] = [
    (RowKind::LeaveOut, "leaveOut", "Nothing was earned: leave them out"),
    (RowKind::Sale, "sale", "Sales"),
    (RowKind::Refund, "refund", "Refunds of sales in other rows"),
    (RowKind::Adjustment, "adjustment", "Amounts that count, with no units"),
];

/// What a cell with no word in it is called.
const BLANK: &str = "blank";

pub fn said(hints: &Hints) -> Result<HashMap<String, RowKind>, String> {
    let entry = |entry: &str| {
        let (word, name) = entry.rsplit_once(':')?;
        let (kind, ..) = KINDS.into_iter().find(|(_, own, _)| key(own) == key(name))?;
        Some((key(word), kind))
    };
    let wrong = |entry: &str| {
        format!(
            "in rows, “{}” is not a word and then sale, refund, adjustment or leaveOut; write it as gift:sale",
            excerpt(entry)
        )
    };
    let entries = hints.rows.iter().flat_map(|said| said.split(','));
    entries.map(|text| entry(text).ok_or_else(|| wrong(text))).collect()
}

impl Cells<'_> {
    /// The kind that the user has given for the word in this row's column `names`.
    pub fn said_kind(self, names: &str) -> Option<RowKind> {
        let kinds = Some(&self.layout.kinds).filter(|kinds| !kinds.is_empty())?;
        kinds.get(&self.word(names)).copied()
    }

    /// The kind of a row whose word is not understood. The user is asked only if the row could
    /// count.
    pub fn ask_kind(self, names: &str) -> Result<RowKind, ReadError> {
        match self.sku() {
            Found::Other => return Ok(RowKind::Adjustment),
            Found::Blank if self.get(self.layout.store.order).is_none() => {
                return Ok(RowKind::LeaveOut);
            }
            Found::Blank | Found::Own { .. } | Found::Similar(_) => {}
        }
        let said = self.layout.recipe.hints.rows.as_ref().map(|said| format!("{said},"));
        let start = format!("{}{}", said.unwrap_or_default(), self.word(names));
        let answers = KINDS.map(|(_, name, label)| (format!("{start}:{name}"), label));
        let answers: Vec<_> = answers.iter().map(|(value, label)| (&**value, *label)).collect();
        let message = format!(
            "{}, does not tell whether its row counts. What are such rows?",
            self.place(names)
        );
        Err(ReadError::Question(question("rows", message, &answers)))
    }

    fn word(self, names: &str) -> String {
        Some(key(&self.text(names))).filter(|word| !word.is_empty()).unwrap_or(BLANK.into())
    }
}
