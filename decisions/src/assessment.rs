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

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use events::access::Permission;
    use events::{Actor, ChangeAction, Command};

    use crate::testing::{ADMIN, EDITOR, FIRST, Log, putting};
    use crate::{Context, Refusal, Work};

    #[test]
    fn a_scheduled_change_is_blocked_once_its_publisher_has_lost_the_role() {
        let blocked = |log: &Log| {
            let cx = Context {
                state: &log.state,
                actor: Actor::System,
                now: log.now,
                zones: log.zones,
                work: Work::Whole,
            };
            let (change, environment) = cx.open_change(FIRST, Permission::Read).unwrap();
            cx.assess(change, environment).blocked
        };
        let mut log = Log::new();
        let at = log.now + TimeDelta::hours(1);
        log.submitted(EDITOR, "dev", putting("a"));
        log.act(EDITOR, ChangeAction::Schedule { seen: None, at, accept: Vec::new() }).unwrap();
        assert_eq!(blocked(&log), None);
        log.run(ADMIN, &Command::Erase { user: EDITOR }).unwrap();
        assert_eq!(blocked(&log), Some(Refusal::PublisherLacksRole.to_string()));
    }
}
