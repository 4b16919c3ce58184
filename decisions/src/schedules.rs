//! Publishing at a set time, and whether a scheduled change will really be published then, worked
//! out from the present state.

use std::collections::HashSet;

use events::access::Permission;
use events::event::{AcceptedRisk, ChangeBlocked, ChangeScheduled, ChangeSuspended};
use events::{ChangeId, Event};
use manifests::time::Instant;
use manifests::{Finding, Ref, Severity, checks, counted, listed};
use projections::{Appointment, Change, Environment};

use crate::{Context, Decision, Refusal, approvals, freezes, publish};

/// How many manifests a message names.
const NAMED: usize = 5;

/// Schedules `change`, which must be fit to publish at `at`, as far as can be told now.
pub fn schedule(
    cx: Context,
    change: &Change,
    environment: &Environment,
    at: Instant,
    accept: &[AcceptedRisk],
) -> Result<Event, Refusal> {
    if at <= cx.now {
        return Err(Refusal::Invalid {
            path: "/at",
            why: "that time has passed; leave it out to publish now",
        });
    }
    approvals::require_approved(cx, change, environment)?;
    require_no_rival(cx, change, environment, at)?;
    let accepted =
        publish::ensure_publishable(Context { now: at, ..cx }, change, environment, accept)?;
    Ok(ChangeScheduled { change: change.id, at, accepted }.into())
}

/// Publishes a change whose time has come, or suspends it if that is refused. Both outcomes end the
/// appointment, and this runs at the head of the log, so it happens once.
pub fn publish_if_due(cx: Context, id: ChangeId) -> Decision {
    let due =
        cx.open_change(id, Permission::Publish).ok().filter(|(change, _)| change.is_due(cx.now));
    let Some((change, environment)) = due else { return Ok(Vec::new()) };
    let Some(appointment) = &change.appointment else { return Ok(Vec::new()) };
    let published = require_its_publisher(cx, change, appointment)
        .and_then(|()| publish::publish(cx, change, environment, &appointment.accepted));
    match published {
        Ok(_) | Err(Refusal::Outdated) => published,
        Err(refusal) => Ok(vec![
            ChangeSuspended { change: id, reason: as_a_reason(&refusal, environment) }.into(),
        ]),
    }
}

pub fn suspend_if_due(cx: Context, id: ChangeId, reason: &str) -> Vec<Event> {
    let is_due = cx.state.changes.get(&id).is_some_and(|change| change.is_due(cx.now));
    Vec::from_iter(is_due.then(|| ChangeSuspended { change: id, reason: reason.into() }.into()))
}

impl Context<'_> {
    /// Why `change` would be suspended if its time came now. `findings` are the change's findings
    /// at its scheduled time.
    pub fn hindrance(
        self,
        change: &Change,
        environment: &Environment,
        findings: &[Finding],
    ) -> Option<String> {
        let appointment = change.appointment.as_ref()?;
        let attempt = || {
            require_its_publisher(self, change, appointment)?;
            approvals::require_approved(self, change, environment)?;
            publish::require_not_overtaken(change, environment)?;
            if findings.iter().any(|finding| finding.severity == Severity::Error) {
                return Err(Refusal::Errors(findings.into()));
            }
            publish::accepted_risks(findings.into(), &appointment.accepted)
        };
        let overtaker = || {
            let (other, names) =
                rivals(self, change, environment, appointment.at).find(|(other, _)| {
                    other
                        .appointment
                        .as_ref()
                        .is_some_and(|theirs| (theirs.at, other.id) < (appointment.at, change.id))
                })?;
            Some(format!(
                "change {} is scheduled before it, and also writes {}",
                other.id,
                listed(names, "and")
            ))
        };
        attempt().err().map(|refusal| as_a_reason(&refusal, environment)).or_else(overtaker)
    }

    /// As `hindrance`, but only for what an administrator can alter: freezes, approvals and roles.
    /// It runs no checks, and so is quick.
    pub fn hindrance_by_settings(
        self,
        change: &Change,
        environment: &Environment,
    ) -> Option<String> {
        let freezes: Vec<_> =
            freezes::in_force(environment, change.appointment.as_ref()?.at).collect();
        self.hindrance(change, environment, &freezes)
    }
}

/// Requires that whoever scheduled the change may still publish. A role that has only lapsed will
/// do, since nobody signs on at night for a launch.
fn require_its_publisher(
    cx: Context,
    change: &Change,
    appointment: &Appointment,
) -> Result<(), Refusal> {
    let may_publish = appointment.by.user().is_none_or(|user| {
        cx.person(user)
            .is_ok_and(|grants| grants.allow_in(Permission::Publish, &change.content.environment))
    });
    may_publish.then_some(()).ok_or(Refusal::PublisherLacksRole)
}

/// `refusal` as words that can follow "because".
fn as_a_reason(refusal: &Refusal, environment: &Environment) -> String {
    match refusal {
        Refusal::Errors(found) => format!("it has an error: {}", found[0].message),
        Refusal::Risks(found) => {
            format!("it has a risk that nobody accepted: {}", found[0].message)
        }
        Refusal::Overtaken(refs) => {
            format!(
                "another release has changed {}",
                listed(names(refs.iter(), environment), "and")
            )
        }
        other => other.to_string(),
    }
}

/// Of two scheduled changes that write one manifest, the later would never be published.
fn require_no_rival(
    cx: Context,
    change: &Change,
    environment: &Environment,
    at: Instant,
) -> Result<(), Refusal> {
    match rivals(cx, change, environment, at).next() {
        Some((other, names)) => Err(Refusal::ScheduledAgainst { other: other.id, names }),
        None => Ok(()),
    }
}

/// A warning for each scheduled change that publishing `change` now would overtake.
pub fn overtaken_by(cx: Context, change: &Change, environment: &Environment) -> Vec<Finding> {
    let warning = |(other, names): (&Change, Vec<String>)| {
        let message = format!(
            "change {}, “{}”, is scheduled for {} and also writes {}; once this is published, that one will not be, \
             unless it is brought up to date and approved again",
            other.id,
            other.content.title,
            checks::when(other.appointment.as_ref()?.at),
            listed(names, "and"),
        );
        Some(Finding::warning("overtakes-scheduled", "", message))
    };
    rivals(cx, change, environment, Instant::MIN_UTC).filter_map(warning).collect()
}

/// The scheduled changes that would overtake `change` or be overtaken by it, were it published `at`
/// that time. Each comes with the names of the manifests at stake.
fn rivals<'a>(
    cx: Context<'a>,
    change: &'a Change,
    environment: &'a Environment,
    at: Instant,
) -> impl Iterator<Item = (&'a Change, Vec<String>)> {
    cx.state.changes_in(&environment.id).filter(|other| other.id != change.id).filter_map(
        move |other| {
            let is_earlier = (other.appointment.as_ref()?.at, other.id) < (at, change.id);
            let (first, second) = if is_earlier { (other, change) } else { (change, other) };
            // A change that is already overtaken will not be published anyway.
            publish::require_not_overtaken(other, environment).ok()?;
            let later: HashSet<_> = second.content.edit.refs().collect();
            // A manifest that is put unchanged overtakes no other change.
            let altered = first.content.edit.entries().filter(|(reference, put)| {
                later.contains(reference) && *put != environment.catalogue.get(reference)
            });
            let names = names(altered.map(|(reference, _)| reference), environment);
            (!names.is_empty()).then_some((other, names))
        },
    )
}

fn names<'a>(mut refs: impl Iterator<Item = &'a Ref>, environment: &Environment) -> Vec<String> {
    let name = |reference| format!("“{}”", environment.catalogue.name_of(reference));
    let mut names: Vec<_> = refs.by_ref().take(NAMED).map(name).collect();
    names.extend(Some(refs.count()).filter(|rest| *rest > 0).map(|rest| counted(rest, "other")));
    names
}

/// Records why a scheduled change will not be published, unless the log already says so. `size` is
/// how many events the node had read, and its word is ignored if the log has a later one.
pub fn note_blocked(cx: Context, id: ChangeId, reason: Option<&str>, size: u64) -> Vec<Event> {
    let is_news = cx.state.changes.get(&id).is_some_and(|change| {
        change.appointment.is_some()
            && change.blocked_position < size
            && change.blocked.as_deref() != reason
    });
    Vec::from_iter(
        is_news.then(|| ChangeBlocked { change: id, reason: reason.map(Into::into) }.into()),
    )
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use events::{Actor, ChangeAction, ChangeId, Command};
    use manifests::kinds::Capacity;

    use crate::testing::{
        ADMIN, APPROVER, EDITOR, FIRST, LEGAL, Log, hat, proposing, putting, tie_in,
    };

    #[test]
    fn a_timed_change_is_suspended_by_a_tie_in_that_has_come_to_bear_on_it() {
        let mut log = Log::with_capacities();
        log.submitted(EDITOR, "prod", proposing(&[hat("Hat")])).approve(APPROVER).unwrap();
        log.publish().unwrap();
        log.submitted(EDITOR, "prod", proposing(&[hat("Cap")])).approve(APPROVER).unwrap();
        let at = log.now + TimeDelta::hours(1);
        log.act(EDITOR, ChangeAction::Schedule { seen: None, at, accept: Vec::new() }).unwrap();
        log.submitted(EDITOR, "prod", proposing(&[tie_in(&[Capacity::Legal])]))
            .sign_off(LEGAL, Capacity::Legal)
            .unwrap();
        log.publish().unwrap();

        let due =
            |log: &mut Log| log.run_as(Actor::System, &Command::PublishIfDue(ChangeId(2))).unwrap();
        assert!(due(&mut log).is_empty());
        log.now = at;
        assert_eq!(due(&mut log), ["change.suspended"]);
        assert!(due(&mut log).is_empty());
    }

    #[test]
    fn a_timed_change_is_suspended_if_its_publisher_has_lost_the_role() {
        let mut log = Log::new();
        log.submitted(EDITOR, "dev", putting("a"));
        log.act(
            EDITOR,
            ChangeAction::Schedule {
                seen: None,
                at: log.now + TimeDelta::hours(1),
                accept: Vec::new(),
            },
        )
        .unwrap();
        log.run(ADMIN, &Command::Erase { user: EDITOR }).unwrap();
        log.now += TimeDelta::hours(1);
        assert_eq!(
            log.run_as(Actor::System, &Command::PublishIfDue(FIRST)).unwrap(),
            ["change.suspended"]
        );
    }

    #[test]
    fn a_change_that_could_not_be_carried_through_is_suspended_once_and_only_when_due() {
        let mut log = Log::new();
        log.submitted(EDITOR, "dev", putting("a"));
        let at = log.now + TimeDelta::hours(1);
        log.act(EDITOR, ChangeAction::Schedule { seen: None, at, accept: Vec::new() }).unwrap();
        let give_up = Command::SuspendIfDue { change: FIRST, reason: "it took too long" };
        assert!(log.run_as(Actor::System, &give_up).unwrap().is_empty());
        log.now = at;
        assert_eq!(log.run_as(Actor::System, &give_up).unwrap(), ["change.suspended"]);
        assert!(log.run_as(Actor::System, &Command::PublishIfDue(FIRST)).unwrap().is_empty());
    }
}
