use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Question, RuleError, Shelf};
use crate::kinds::{LocalPlayKind, Mode, PlatformClass};
use crate::{Id, counted, listed};

/// `local-play`: whether some people in one place can play a mode together.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LocalPlay {
    pub mode: Id,
    pub kind: LocalPlayKind,
    pub players: u32,
    pub platform_class: PlatformClass,
    /// Whether the game's backend is up.
    #[serde(default)]
    pub backend: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Allowance {
    pub allowed: bool,
    pub reason: String,
}

impl Question for LocalPlay {
    type Answer = Allowance;

    /// Like `mode-gate`, this rule fails closed: an unknown mode is a refusal, never an error.
    fn answer(&self, shelf: &impl Shelf) -> Result<Allowance, RuleError> {
        let mode = shelf.spec::<Mode>(&self.mode).map_err(|error| error.to_string());
        let verdict = mode.and_then(|mode| self.verdict(&mode));
        Ok(Allowance { allowed: verdict.is_ok(), reason: verdict.unwrap_or_else(|why| why) })
    }
}

impl LocalPlay {
    /// A mode may offer one kind in several ways, so each parameter narrows the offers in turn.
    fn verdict(&self, mode: &Mode) -> Result<String, String> {
        let kind = match self.kind {
            LocalPlayKind::SplitScreen => "split-screen play",
            LocalPlayKind::HotSeat => "hot-seat play",
            LocalPlayKind::Lan => "LAN play",
        };
        let class = match self.platform_class {
            PlatformClass::Console => "console",
            PlatformClass::Pc => "PC",
        };
        let wanted = format!("{kind} for {}", counted(self.players, "player"));

        let mut offers: Vec<_> =
            mode.local_play.iter().filter(|offer| offer.kind == self.kind).collect();
        if offers.is_empty() {
            return Err(format!("the mode does not offer {kind}"));
        }
        let counts: BTreeSet<_> = offers.iter().flat_map(|offer| &offer.players).collect();
        offers.retain(|offer| offer.players.contains(&self.players));
        if offers.is_empty() {
            return Err(format!(
                "the mode does not offer {wanted}, only for {}",
                listed(counts, "or")
            ));
        }
        offers.retain(|offer| {
            offer.platform_classes.is_empty()
                || offer.platform_classes.contains(&self.platform_class)
        });
        if offers.is_empty() {
            return Err(format!("the mode does not offer {wanted} on {class}"));
        }
        if !self.backend && offers.iter().all(|offer| offer.needs_backend) {
            return Err(format!("{wanted} needs the backend, which is down"));
        }
        Ok(format!("the mode offers {wanted} on {class}"))
    }
}
