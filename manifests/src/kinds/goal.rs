use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Reward};
use crate::time::Duration;
use crate::{Finding, Id, Manifest};

/// A target that all players work towards together. Its rewards can be claimed until the end of its
/// review phase, which is 14 days unless the schedule says otherwise.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Goal {
    /// What is counted, such as waves. The game posts its total so far as an outcome with this metric.
    pub metric: Id,
    /// Lowest first. The last is the goal itself.
    #[schemars(length(min = 1, max = 20))]
    pub milestones: Vec<Milestone>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Milestone {
    /// What players call it.
    #[schemars(length(min = 1, max = 300), extend("x-almanac-text" = true))]
    pub name: String,
    /// The total that reaches it.
    #[schemars(range(min = 1, max = 1_000_000_000_000_000_u64))]
    pub threshold: u64,
    /// What each player gets once it is reached.
    #[serde(default)]
    #[schemars(length(max = 20))]
    pub rewards: Vec<Reward>,
}

impl Goal {
    /// The review phase of a goal whose schedule gives none. The last milestone is often reached as
    /// the goal ends, and players need time to come back for it.
    pub const USUAL_REVIEW: Duration = Duration::days(14);

    /// The milestones that `total` reaches.
    pub fn reached(&self, total: u64) -> &[Milestone] {
        let count = self.milestones.iter().take_while(|own| own.threshold <= total).count();
        &self.milestones[..count]
    }

    /// `total` as a part of the last threshold, from 0 to 1.
    pub fn share(&self, total: u64) -> f64 {
        let target = self.milestones.last().map_or(0, |last| last.threshold).max(1);
        total.min(target) as f64 / target as f64
    }
}

impl KindSpec for Goal {
    fn faults(&self, manifest: &Manifest) -> Vec<Finding> {
        let mut faults = super::one_window(manifest);
        let pairs = self.milestones.iter().zip(self.milestones.iter().skip(1));
        for (place, (earlier, later)) in (1..).zip(pairs) {
            if later.threshold <= earlier.threshold {
                let message = format!(
                    "the milestone before this one needs {}; give this a higher threshold",
                    earlier.threshold
                );
                faults
                    .push(Finding::invalid(format!("/spec/milestones/{place}/threshold"), message));
            }
        }
        faults
    }
}
