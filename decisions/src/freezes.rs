//! Periods in which publishing is a risk to accept. Stops are never held up by one.

use events::access::Permission;
use events::event::{Freeze, FreezeDeclared, FreezeLifted};
use events::{EnvironmentId, FreezeId};
use manifests::time::Instant;
use manifests::{Finding, checks};
use projections::Environment;

use crate::{Context, Decision, Refusal};

pub fn declare(cx: Context, id: &EnvironmentId, terms: &Freeze) -> Decision {
    cx.environment(id, Permission::Administer)?;
    if terms.end <= terms.start.max(cx.now) {
        return Err(Refusal::Invalid {
            path: "/end",
            why: "the end must be after the start, and still to come",
        });
    }
    let freeze = FreezeId(cx.state.size());
    Ok(vec![FreezeDeclared { environment: id.clone(), freeze, terms: terms.clone() }.into()])
}

pub fn lift(cx: Context, id: &EnvironmentId, freeze: FreezeId) -> Decision {
    if !cx.environment(id, Permission::Administer)?.freezes.contains_key(&freeze) {
        return Err(Refusal::NotFound(format!("freeze {freeze}")));
    }
    Ok(vec![FreezeLifted { environment: id.clone(), freeze }.into()])
}

pub fn in_force(environment: &Environment, now: Instant) -> impl Iterator<Item = Finding> {
    environment
        .freezes
        .values()
        .filter(move |freeze| (freeze.start..freeze.end).contains(&now))
        .map(|freeze| {
            let name = &freeze.name;
            let end = checks::when(freeze.end);
            let message = format!(
                "{} is frozen for “{name}” until {end}; publish after that if it can wait",
                environment.id.name
            );
            Finding::risk("freeze", "", message)
        })
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use events::Command;
    use events::event::Freeze;

    use crate::Refusal;
    use crate::testing::{ADMIN, EDITOR, Log, putting, stage};

    #[test]
    fn publishing_is_a_risk_until_the_freeze_ends() {
        let mut log = Log::new();
        let end = log.now + TimeDelta::hours(1);
        let terms = Freeze { name: "Launch".into(), start: log.now, end };
        let declare = Command::DeclareFreeze { environment: stage("dev"), terms };
        log.run(ADMIN, &declare).unwrap();
        let refusal = log.submitted(EDITOR, "dev", putting("a")).publish();
        assert!(matches!(refusal, Err(Refusal::Risks(risks)) if risks[0].code == "freeze"));

        log.now = end;
        log.publish().unwrap();
        assert!(matches!(log.run(ADMIN, &declare), Err(Refusal::Invalid { path: "/end", .. })));
    }
}
