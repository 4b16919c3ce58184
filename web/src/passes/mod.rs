//! A battle pass's tiers as a grid of text, the way a spreadsheet holds them.
//!
//! Text that cannot be read stays in its cell as it was typed, so that the server's finding can
//! point at it.

use api::{PastedCell, TierColumn};
pub use manifests::ByName as Items;
use manifests::whole_number;
pub use projections::ladders::words::grouped;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Xp,
    Free,
    Premium,
}

impl Column {
    pub const ALL: [Self; 3] = [Self::Xp, Self::Free, Self::Premium];

    pub fn field(self) -> &'static str {
        match self {
            Self::Xp => "xp",
            Self::Free => "free",
            Self::Premium => "premium",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Xp => "XP",
            Self::Free => "Free",
            Self::Premium => "Premium",
        }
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

    /// Whether `tier` holds what `typed` says in this column, however that is spelled.
    pub fn holds(self, tier: &Value, typed: &str, items: &Items) -> bool {
        let mut read = new_tier();
        self.write(&mut read, typed, items);
        read[self.field()] == tier[self.field()]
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

impl From<Column> for TierColumn {
    fn from(column: Column) -> Self {
        match column {
            Column::Xp => Self::Xp,
            Column::Free => Self::Free,
            Column::Premium => Self::Premium,
        }
    }
}

/// Writes the cells that the server read from a paste, adding tiers as they are needed.
pub fn paste(tiers: &mut Vec<Value>, cells: &[PastedCell]) {
    for PastedCell { tier, column, value } in cells {
        tiers.resize_with(tiers.len().max(*tier), new_tier);
        let field = Column::ALL[*column as usize].field();
        match tiers[tier - 1].as_object_mut() {
            Some(fields) if value.is_null() => drop(fields.remove(field)),
            Some(fields) => drop(fields.insert(field.into(), value.clone())),
            None => {}
        }
    }
}

pub fn new_tier() -> Value {
    json!({})
}

/// The total XP that it takes to reach each tier.
pub fn totals(tiers: &[Value], xp_per_tier: Option<u64>) -> Vec<u64> {
    let costs = tiers.iter().map(|tier| tier["xp"].as_u64().or(xp_per_tier).unwrap_or(0));
    costs
        .scan(0, |total: &mut u64, cost| {
            *total = total.saturating_add(cost);
            Some(*total)
        })
        .collect()
}

/// The grid as tab-separated text, which can be pasted back unchanged.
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
