//! The costly parts of a decision, done ahead so that the writer need not do them while it holds the log.
//!
//! A command is decided twice. The rehearsal, outside the lock, notes the findings and the next
//! snapshot. The real decision applies every rule again, but takes those from the notes, once it has
//! confirmed that they are of the same change and the same release.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use chrono::TimeDelta;
use events::{ChangeAction, ChangeId, Command, DriveAction};
use manifests::time::Instant;
use manifests::{Digest, Edit, Finding, Viewpoint, checks};
use projections::{Change, Compiled, Environment, Stock};

use crate::{Context, Refusal};

/// Findings depend on the time, and so count only for instants this near to their own.
pub const FINDINGS_LAST: TimeDelta = TimeDelta::seconds(30);

/// How a decision comes by its costly parts.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    /// It does them.
    Whole,
    /// It does those that are not noted yet, and notes them.
    Noting(&'a Groundwork),
    /// It does none. If the notes will not do, it refuses with [`Refusal::Outdated`].
    Reusing(&'a Groundwork),
}

#[derive(Default)]
pub struct Groundwork {
    checked: OnceLock<Checked>,
    release: OnceLock<NextRelease>,
    /// Any earlier stock of the environment, whose windows need not be expanded again.
    earlier_stock: Option<Arc<Stock>>,
}

/// A change on top of a release.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Basis {
    change: Digest,
    epoch: u32,
    release: u32,
}

#[derive(Clone)]
struct Checked {
    basis: Basis,
    at: Instant,
    findings: Vec<Finding>,
}

/// The release that a change would make.
#[derive(Clone)]
pub(crate) struct NextRelease {
    basis: Basis,
    /// The `log_position` of the environment before, which a stop moves too.
    follows: u64,
    pub environment: Environment,
    snapshot: Compiled,
}

/// What a command's cost grows with.
#[derive(PartialEq)]
pub enum Cost {
    Nothing,
    /// The size of the events that it leads to.
    Content,
    /// That, and checking this change against its environment.
    Checks(ChangeId),
}

impl Cost {
    pub fn of(command: &Command) -> Self {
        use ChangeAction::{Amend, Publish, Revise, Schedule, Submit, Update};
        match command {
            Command::PublishIfDue(change)
            | Command::OnChange { change, action: Submit | Publish { .. } | Schedule { .. } } => {
                Self::Checks(*change)
            }
            Command::OpenChange { .. }
            | Command::Promote { .. }
            | Command::ReopenChange { .. }
            | Command::OnChange { action: Revise { .. } | Amend { .. } | Update { .. }, .. }
            | Command::OnDrive {
                action: DriveAction::Report { .. } | DriveAction::ReadAgain { .. },
                ..
            } => Self::Content,
            _ => Self::Nothing,
        }
    }
}

impl Groundwork {
    pub fn after(earlier_stock: Option<Arc<Stock>>) -> Self {
        Self { earlier_stock, ..Self::default() }
    }

    /// The newest stock that is known here, to give to the next groundwork in this environment.
    pub fn stock(&self) -> Option<Arc<Stock>> {
        let own = self.release.get().map(|release| release.snapshot.stock());
        own.or(self.earlier_stock.as_ref()).cloned()
    }

    pub fn has_findings(&self) -> bool {
        self.checked.get().is_some()
    }
}

impl Basis {
    pub fn of(change: &Change, environment: &Environment) -> Self {
        Self { change: change.digest, epoch: environment.epoch, release: environment.release }
    }
}

impl NextRelease {
    /// The environment after the release, with the stops and the switches of `before`. Those go ahead
    /// of other writes, so they may be newer than this release's notes.
    pub fn following(&self, before: &Environment) -> Environment {
        let mut after = self.environment.clone();
        after.stops = before.stops.clone();
        after.switches = before.switches.clone();
        after.end_runs_rescheduled_since(before);
        after
    }

    /// What the release records, if it follows `before` and its event is at `position`. The position is
    /// in the snapshot, so this one hash cannot be taken ahead.
    pub fn snapshot_digest(&self, before: &Environment, now: Instant, position: u64) -> Digest {
        let mut snapshot = self.snapshot.clone();
        // Picking from the stock again is quick, and without it a run of stops could starve a release.
        if before.log_position != self.follows {
            let environment = self.following(before);
            let mut stock = snapshot.stock().clone();
            if !stock.is_for(&environment, now) {
                stock = Stock::new(&environment, now, Some(&stock)).into();
            }
            snapshot = Compiled::from_stock(stock, &environment, now, &Viewpoint::default(), None);
        }
        snapshot.log_position = position;
        Digest::of(snapshot.to_json())
    }
}

impl<'a> Context<'a> {
    /// What the checks of the catalogue find in `change`.
    pub(crate) fn checked(
        self,
        change: &Change,
        environment: &Environment,
    ) -> Result<Vec<Finding>, Refusal> {
        let basis = Basis::of(change, environment);
        let checked = self.work.part(
            |groundwork| &groundwork.checked,
            |noted| noted.basis == basis && (noted.at - self.now).abs() <= FINDINGS_LAST,
            || Checked {
                basis,
                at: self.now,
                findings: self.check(&change.content.edit, environment),
            },
        );
        Ok(checked?.into_owned().findings)
    }

    /// Runs the checks of the catalogue.
    pub(crate) fn check(self, edit: &Edit, environment: &Environment) -> Vec<Finding> {
        let before = &environment.catalogue;
        let edit = before.pin_zones(edit, self.zones);
        let mut findings = checks::findings(before, &edit, self.now);
        findings.extend(checks::outdated_zones(before, &edit, self.zones, self.now));
        findings
    }

    /// The release that `edit`, which is that of `change`, makes now.
    pub(crate) fn next_release(
        self,
        change: &Change,
        environment: &Environment,
        edit: &Edit,
    ) -> Result<Cow<'a, NextRelease>, Refusal> {
        let basis = Basis::of(change, environment);
        let follows = environment.log_position;
        let fits = |noted: &NextRelease| {
            let valid = noted.snapshot.valid;
            // A ledger depends on whether its pass has begun, which it may have since the notes were made.
            let has_the_ledgers = edit.ledgers.keys().chain(edit.refs()).all(|owner| {
                let due = edit.ledgers.get(owner).or_else(|| environment.catalogue.ledger(owner));
                noted.environment.catalogue.ledger(owner) == due
            });
            noted.basis == basis && (valid.from..valid.to).contains(&self.now) && has_the_ledgers
        };
        self.work.part(
            |groundwork| &groundwork.release,
            fits,
            || {
                let environment = environment.released(edit, follows);
                let stock = Stock::new(&environment, self.now, self.work.earlier_stock()).into();
                let snapshot = Compiled::from_stock(
                    stock,
                    &environment,
                    self.now,
                    &Viewpoint::default(),
                    None,
                );
                // This makes each manifest's text, so that the hash in the lock only reads it.
                drop(snapshot.to_json());
                NextRelease { basis, follows, environment, snapshot }
            },
        )
    }
}

impl<'a> Work<'a> {
    /// One costly part: from its `note` if that `fits`, and otherwise from `make`.
    fn part<T: Clone>(
        self,
        note: fn(&Groundwork) -> &OnceLock<T>,
        fits: impl Fn(&T) -> bool,
        make: impl Fn() -> T,
    ) -> Result<Cow<'a, T>, Refusal> {
        match self {
            Self::Whole => Ok(Cow::Owned(make())),
            Self::Noting(groundwork) => {
                let noted = note(groundwork).get_or_init(&make);
                Ok(if fits(noted) { Cow::Borrowed(noted) } else { Cow::Owned(make()) })
            }
            Self::Reusing(groundwork) => {
                let noted = note(groundwork).get().filter(|noted| fits(noted));
                noted.map(Cow::Borrowed).ok_or(Refusal::Outdated)
            }
        }
    }

    fn earlier_stock(self) -> Option<&'a Stock> {
        match self {
            Self::Whole => None,
            Self::Noting(groundwork) | Self::Reusing(groundwork) => {
                groundwork.earlier_stock.as_deref()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use events::{Actor, Event};

    use super::*;
    use crate::decide;
    use crate::testing::{EDITOR, FIRST, Log, proposing, putting, stage};

    fn decided(log: &Log, work: Work, command: &Command) -> Result<Vec<Event>, Refusal> {
        let actor = if matches!(command, Command::PublishIfDue(_)) {
            Actor::System
        } else {
            Actor::User(EDITOR)
        };
        decide(Context { state: &log.state, actor, now: log.now, zones: log.zones, work }, command)
    }

    fn on_the_second(action: ChangeAction) -> Command {
        Command::OnChange { change: ChangeId(2), action }
    }

    /// A log in which `event/a` is published, and a second change is ready to be.
    fn ready() -> Log {
        let mut log = Log::new();
        log.submitted(EDITOR, "dev", putting("a")).publish().unwrap();
        log.submitted(EDITOR, "dev", putting("b"));
        log
    }

    /// Rehearses publishing the second change, lets `meanwhile` happen, and decides with the notes.
    fn published_after(meanwhile: impl FnOnce(&mut Log)) -> (Log, Result<Vec<Event>, Refusal>) {
        let mut log = ready();
        let publish = on_the_second(ChangeAction::Publish { seen: None, accept: Vec::new() });
        let groundwork = Groundwork::default();
        decided(&log, Work::Noting(&groundwork), &publish).unwrap();
        meanwhile(&mut log);
        let outcome = decided(&log, Work::Reusing(&groundwork), &publish);
        if outcome != Err(Refusal::Outdated) {
            assert_eq!(outcome, decided(&log, Work::Whole, &publish));
        }
        (log, outcome)
    }

    #[test]
    fn notes_outlast_comments_stops_and_other_environments_and_give_the_same_events() {
        let (log, events) = published_after(|log| {
            log.act(EDITOR, ChangeAction::Comment { text: "Fine".into() }).unwrap();
            log.submitted(EDITOR, "staging", putting("c")).publish().unwrap();
            let reference = "event/a".parse().unwrap();
            log.run(
                EDITOR,
                &Command::Stop { environment: stage("dev"), reference, reason: "Why".into() },
            )
            .unwrap();
            log.now += TimeDelta::seconds(5);
        });
        let mut after = log;
        let events = events.unwrap();
        events.iter().for_each(|event| after.append(Actor::System, event));
        let Some(Event::ReleasePublished(release)) = events.last() else { panic!("{events:?}") };
        assert_eq!(
            release.snapshot_digest,
            after.state.environments[&stage("dev")].snapshot_digest(after.now)
        );
    }

    #[test]
    fn a_start_that_overtakes_a_release_goes_on_and_is_in_its_digest() {
        let mut log = Log::new();
        let switch = serde_json::json!({ "kind": "event", "id": "a", "name": "A", "schedule": { "type": "onDemand" } });
        let switch = manifests::read::manifest(&switch).unwrap();
        let reference = switch.reference.clone();
        log.submitted(EDITOR, "dev", proposing(&[switch])).publish().unwrap();
        log.submitted(EDITOR, "dev", putting("b"));
        let publish = on_the_second(ChangeAction::Publish { seen: None, accept: Vec::new() });
        let groundwork = Groundwork::default();
        decided(&log, Work::Noting(&groundwork), &publish).unwrap();
        let start =
            Command::StartSwitch { environment: stage("dev"), reference, reason: "Why".into() };
        log.run(EDITOR, &start).unwrap();

        let events = decided(&log, Work::Reusing(&groundwork), &publish).unwrap();
        events.iter().for_each(|event| log.append(Actor::System, event));
        let Some(Event::ReleasePublished(release)) = events.last() else { panic!("{events:?}") };
        let dev = &log.state.environments[&stage("dev")];
        assert_eq!(dev.running(log.now).count(), 1);
        assert_eq!(release.snapshot_digest, dev.snapshot_digest(log.now));
    }

    #[test]
    fn a_release_an_edit_or_time_outdates_the_notes() {
        let overtakers: [fn(&mut Log); 3] = [
            |log| drop(log.submitted(EDITOR, "dev", putting("B")).publish().unwrap()),
            |log| {
                log.act(EDITOR, ChangeAction::Revise { proposal: putting("c"), expected: None })
                    .unwrap();
                log.act(EDITOR, ChangeAction::Submit).unwrap();
            },
            |log| log.now += TimeDelta::minutes(1),
        ];
        for overtake in overtakers {
            assert_eq!(published_after(overtake).1, Err(Refusal::Outdated));
        }
    }

    #[test]
    fn every_other_rule_is_applied_again() {
        let (_, outcome) =
            published_after(|log| drop(log.act(EDITOR, ChangeAction::Withdraw).unwrap()));
        assert_eq!(outcome, Err(Refusal::NotOpen(ChangeId(2))));
    }

    #[test]
    fn a_timed_change_is_not_suspended_for_want_of_notes() {
        let mut log = Log::new();
        let at = log.now + TimeDelta::hours(1);
        log.submitted(EDITOR, "dev", putting("a"));
        log.act(EDITOR, ChangeAction::Schedule { seen: None, at, accept: Vec::new() }).unwrap();
        log.now = at;
        let outcome =
            decided(&log, Work::Reusing(&Groundwork::default()), &Command::PublishIfDue(FIRST));
        assert_eq!(outcome, Err(Refusal::Outdated));
    }
}
