//! A battle pass's tiers as a grid of text, the way a spreadsheet holds them.
//!
//! What cannot be read stays in its cell as it was typed, where the server's finding points at it.

use serde_json::{Value, json};

mod paste;

pub use manifests::ByName as Items;
use manifests::whole_number;
pub use paste::pasted;
pub use projections::ladders::words::grouped;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Xp,
    Free,
    Premium,
}

impl Column {
    pub const ALL: [Self; 3] = [Self::Xp, Self::Free, Self::Premium];

    pub fn field(self) -> &'static str {
        ["xp", "free", "premium"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["XP", "Free", "Premium"][self as usize]
    }

    /// This column's cell of `tier`.
    pub fn text(self, tier: &Value, items: &Items) -> String {
        match (self, &tier[self.field()]) {
            (_, Value::Null) => String::new(),
            (_, Value::String(unread)) => unread.clone(),
            (Self::Xp, number) => number.to_string(),
            (_, rewards) => items.in_words(rewards),
        }
    }

    pub fn write(self, tier: &mut Value, text: &str, items: &Items) {
        let Some(fields) = tier.as_object_mut() else { return };
        let value = match (self, text.trim()) {
            (_, "") => return drop(fields.remove(self.field())),
            (Self::Xp, text) => whole_number(text).map_or_else(|| text.into(), Value::from),
            (_, text) => items.rewards(text),
        };
        fields.insert(self.field().into(), value);
    }
}

pub fn new_tier() -> Value {
    json!({})
}

/// The XP that it takes to reach each tier.
pub fn totals(tiers: &[Value], xp_per_tier: Option<u64>) -> Vec<u64> {
    let costs = tiers.iter().map(|tier| tier["xp"].as_u64().or(xp_per_tier).unwrap_or(0));
    costs
        .scan(0, |total: &mut u64, cost| {
            *total = total.saturating_add(cost);
            Some(*total)
        })
        .collect()
}

/// The grid as tab-separated text, which pastes back as it is.
pub fn as_table(tiers: &[Value], items: &Items) -> String {
    let mut table = String::from("Tier\tXP\tFree\tPremium\n");
    for (number, tier) in (1..).zip(tiers) {
        let cells = Column::ALL.map(|column| quoted(&column.text(tier, items)));
        table += &format!("{number}\t{}\n", cells.join("\t"));
    }
    table
}

/// A spreadsheet would run a cell that starts like a formula. A space before it keeps it text.
fn quoted(cell: &str) -> String {
    let guard = if cell.starts_with(['=', '+', '-', '@']) { " " } else { "" };
    if cell.contains(['\t', '\n', '"']) {
        format!("\"{guard}{}\"", cell.replace('"', "\"\""))
    } else {
        format!("{guard}{cell}")
    }
}

#[cfg(test)]
mod tests;
