use schemars::JsonSchema;
use serde::Deserialize;

use super::KindSpec;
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

impl KindSpec for Season {
    fn faults(&self, manifest: &Manifest) -> Vec<Finding> {
        let mut faults = super::one_window(manifest);
        faults.extend(super::forbidden(manifest, &["audience"], "a season is for everyone"));
        faults
    }
}
