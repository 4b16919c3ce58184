//! What lets a game pay each reward of a pass, a ladder, a goal or a gift once, however it is edited.
//!
//! A game keeps the set of ids that it has paid, and pays each unseen id in full. So an id stands for
//! a **lot**: an amount of one item that never grows. Rewards are made up of lots, and an edit makes a
//! new lot only for what the old ones cannot cover.
//!
//! | File | Holds |
//! | --- | --- |
//! | `lots.rs` | A lot, and the places in a pass that give one. |
//! | `allotting.rs` | How one item's lots are fitted to the rewards of an edited pass. |
//! | `tiers.rs` | The lots of a whole pass or goal. |
//! | `levels.rs` | The lots of a rank's reward or a gift's. |
//! | `edits.rs` | What an edit of each kind does to its ledger. |
//! | `claims.rs` | For how long after a season its payouts can be claimed. |

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::time::Civil;

mod allotting;
mod claims;
mod edits;
mod levels;
mod lots;
mod tiers;

pub use claims::{Claim, Claimable, DEFAULT_CLAIM_DAYS};
pub use levels::{Levels, Step, key_of_rank};
pub use lots::{Lot, Part, Place, Track};
pub use tiers::{LotsByItem, Offered};

/// The field of a delivered spec that holds its [`History`]. Authors cannot write it.
pub const LEDGER_FIELD: &str = "ledger";

/// What an environment remembers of one manifest that pays, even after its removal. It is worked out
/// when a change is published, and recorded with the release.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Ledger {
    /// The claim period while the manifest writes none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_claim_days: Option<u16>,
    /// Whether the manifest is known to have been on the air, wherever its dates have moved since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_begun: bool,
    /// Of a gift that is given in each window, the latest window that was running at its last edit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Civil>,
    /// What the rules pay by.
    #[serde(skip_serializing_if = "History::is_empty")]
    pub history: History,
    /// All the lots of a pass or a season that has not begun. The rules already answer for it, so its ids
    /// must hold. `history` has them trimmed, so that the season's players lose nothing by its planning.
    #[serde(skip_serializing_if = "History::is_empty")]
    pub early: History,
}

/// The lots that do not follow from the manifest's content. Most manifests have none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// Of a pass's tiers, or a goal's milestones.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tiers: LotsByItem,
    /// Of one repeat of a pass's `excessXp`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub repeats: LotsByItem,
    /// Of a ladder's rewards, or a gift's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub levels: Levels,
}

impl Ledger {
    /// Adds to a spec what game servers need of this ledger.
    pub(crate) fn deliver(&self, spec: &mut Map<String, Value>) {
        if let Some(days) = self.default_claim_days
            && spec.get("claimDays").is_none_or(Value::is_null)
        {
            spec.insert("claimDays".into(), days.into());
        }
        if !self.history.is_empty() {
            spec.insert(LEDGER_FIELD.into(), serde_json::json!(self.history));
        }
    }
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.tiers.is_empty() && self.repeats.is_empty() && self.levels.is_empty()
    }
}
