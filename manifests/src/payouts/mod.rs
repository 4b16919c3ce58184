//! What lets a game pay each reward of a pass or a ladder once, however the manifest is edited.
//!
//! A game keeps the set of ids that it has paid, and pays each unseen id in full. So an id stands for
//! a **lot**: an amount of one item that never grows. Rewards are made up of lots, and an edit makes a
//! new lot only for what the old ones cannot cover.
//!
//! | File | Holds |
//! | --- | --- |
//! | `lots.rs` | A lot, and the places in a pass that give one. |
//! | `allotting.rs` | How one item's lots are fitted to the rewards of an edited pass. |
//! | `passes.rs`, `ranks.rs` | The lots of a whole pass, and of a ladder's ranks. |
//! | `claims.rs` | For how long after a season its payouts can be claimed. |

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

mod allotting;
mod claims;
mod lots;
mod passes;
mod ranks;

pub use claims::{Claim, Claimable, DEFAULT_CLAIM_DAYS};
pub use lots::{Lot, Part, Place, Track};
pub use passes::LotsByItem;

/// The field of a delivered spec that holds its [`History`]. Authors cannot write it.
pub const LEDGER_FIELD: &str = "ledger";

/// What an environment remembers of one pass or ladder, even after its removal. It is worked out when
/// a change is published, and recorded with the release.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Ledger {
    /// The claim period while the manifest writes none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_claim_days: Option<u16>,
    /// Whether the pass is known to have been on the air, wherever its dates have moved since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_begun: bool,
    #[serde(skip_serializing_if = "History::is_empty")]
    pub history: History,
}

/// The lots that do not follow from the manifest's content. Most manifests have none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// Of a pass's tiers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tiers: LotsByItem,
    /// Of one repeat of a pass's `excessXp`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub repeats: LotsByItem,
    /// By `season/rank/item`, each quantity to which a ladder's reward has been raised, lowest first.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ranks: BTreeMap<String, Vec<u64>>,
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
        self.tiers.is_empty() && self.repeats.is_empty() && self.ranks.is_empty()
    }
}
