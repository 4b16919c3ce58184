use schemars::JsonSchema;
use serde::Deserialize;

use super::Constraints;
use crate::schedule::Zone;
use crate::{Finding, Manifest};

/// One stretch of the live year. Day 1 begins at its start, and days turn at that civil time.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Season {
    /// The days before day 1 that are its pre-season.
    #[serde(default)]
    #[schemars(range(max = 365))]
    pub pre_season_days: u16,
    /// How many matches place a player on the ladders.
    pub placement_matches: Option<u16>,
    /// The day of its balance patch.
    #[schemars(range(min = 1))]
    pub balance_patch_day: Option<u16>,
}

impl Constraints for Season {
    fn faults(&self, manifest: &Manifest) -> Vec<Finding> {
        let Some(schedule) = &manifest.schedule else {
            return vec![Finding::missing("/schedule", "a season needs a schedule")];
        };
        let mut faults = Vec::new();
        if !schedule.has_one_window() {
            let message = "a season has one window; use a once schedule without also";
            faults.push(Finding::invalid("/schedule", message));
        }
        if schedule.zone() == &Zone::Local {
            let message = "a season's days turn at one instant for everyone; name a zone";
            faults.push(Finding::invalid("/schedule/zone", message));
        }
        faults
    }
}
