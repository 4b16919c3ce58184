//! What the rules say of a change as things stand, for its page to show. Nothing is decided here.

use manifests::Finding;
use projections::{Change, Environment};

use crate::{Context, schedules};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Assessment {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// Why the change will not be published at the time that it is scheduled for.
    pub blocked: Option<String>,
}

impl Context<'_> {
    /// Assesses `change` against `environment` as it is now. Nothing counts against a closed change.
    pub fn assess(self, change: &Change, environment: &Environment) -> Assessment {
        if !change.state.is_open() {
            return Assessment::default();
        }
        let mut findings = self.findings_at_its_time(change, environment);
        let blocked = self.hindrance(change, environment, &findings);
        findings.extend(schedules::overtaken_by(self, change, environment));
        Assessment { findings, blocked }
    }
}
