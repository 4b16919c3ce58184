use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{CodeId, KindSpec, Reward, repeats};
use crate::{Finding, Manifest};

/// Rewards that players get for nothing: compensation, or a promotion with a code. Its audience says
/// who is eligible, and its schedule until when.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gift {
    /// What each player gets.
    #[schemars(length(min = 1, max = 100))]
    pub rewards: Vec<Reward>,
    /// Whether a player gets it once for ever, or once in each window. It is `player` if left out.
    pub once_per: Option<OncePer>,
    /// With codes, only a player who enters one of them gets the gift.
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub codes: Vec<CodeId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OncePer {
    Player,
    Window,
}

impl Gift {
    /// Whether a player can claim it again in each window.
    pub fn recurs(&self) -> bool {
        self.once_per == Some(OncePer::Window)
    }

    /// Whether this delivered manifest is a gift that only a code opens. Whatever `codes` holds, it
    /// locks the gift.
    pub fn needs_a_code(manifest: &Value) -> bool {
        manifest["kind"] == "gift" && !manifest["spec"]["codes"].is_null()
    }
}

impl KindSpec for Gift {
    fn faults(&self, manifest: &Manifest) -> Vec<Finding> {
        // A payout's id names its item, so an item that was listed twice would be paid only once.
        let items = self.rewards.iter().map(|reward| &reward.item.id);
        let mut faults = repeats("/spec/rewards", "item", items);
        if self.codes.is_empty() && Self::needs_a_code(manifest.json()) {
            let message = "this lists no code; add one, or leave codes out to need none";
            faults.push(Finding::invalid("/spec/codes", message));
        }
        faults
    }
}
