//! Roles that came from single sign-on groups, as time passes.

use chrono::TimeDelta;
use events::access::{Grant, Grants, Permission, Role};
use events::event::{ChangeApproved, GroupsChanged};
use events::{Actor, ChangeAction, ChangeState, Command, UserId};
use manifests::kinds::Capacity;
use projections::audit::Audit;
use projections::replay::Checked;

use crate::Refusal;
use crate::testing::{ADMIN, APPROVER, EDITOR, FIRST, Log, putting};

/// Has no role but those of their groups.
const MEMBER: UserId = UserId(5);
const LIFETIME: TimeDelta = TimeDelta::hours(12);
const WEEK: TimeDelta = TimeDelta::days(7);

impl Log {
    /// Each role has a group of its name, and `MEMBER` has just signed on in that of `role`.
    fn with_a_member(role: Role) -> Self {
        let mut log = Self::new();
        log.map_groups(&Role::ALL);
        log.sign_on(None, role);
        log
    }

    fn map_groups(&mut self, roles: &[Role]) {
        let groups = roles.iter().map(|role| (role.to_string(), Grants::on_all_games(*role)));
        self.run(ADMIN, &Command::MapGroups { seen: None, groups: groups.collect() }).unwrap();
    }

    fn sign_on(&mut self, user: Option<UserId>, role: Role) {
        let command =
            Command::ApplyGroups { user, groups: vec![role.to_string()], lifetime: LIFETIME };
        self.run_as(Actor::System, &command).unwrap();
    }

    fn set_roles(&mut self, user: UserId, grants: Grants, permanent: bool) -> Result<(), Refusal> {
        let seen = self.state.users.get(&user).map(|held| Grants::clone(held));
        self.run(ADMIN, &Command::SetGrants { user, grants, seen, permanent }).map(drop)
    }

    fn lapse_approvals(&mut self) -> Vec<String> {
        self.run_as(Actor::System, &Command::LapseApprovals).unwrap()
    }

    fn may(&self, user: UserId, permission: Permission) -> bool {
        self.state.grants_at(user, self.now).allow(permission, None)
    }

    /// As an earlier version would have let `MEMBER`, or a forger.
    fn approve_unchecked(&mut self) {
        let digest = self.state.changes[&FIRST].digest;
        let approval = ChangeApproved { change: FIRST, digest, comment: None, capacity: None };
        self.append(Actor::User(MEMBER), &approval.into());
    }

    fn audit(&self) -> Result<(), String> {
        let mut audit = Audit::default();
        let mut lines = self.history.iter().cloned().map(Checked::Open);
        lines.try_for_each(|line| audit.push(&line)).map_err(|fault| fault.to_string())
    }
}

#[test]
fn they_lapse_at_the_end_of_the_sign_on_and_come_back_with_the_next() {
    let mut log = Log::with_a_member(Role::Approver);
    log.submitted(EDITOR, "prod", putting("a"));
    log.now += LIFETIME - TimeDelta::microseconds(1);
    assert!(log.may(MEMBER, Permission::Review));
    log.now += TimeDelta::microseconds(1);
    assert_eq!(log.approve(MEMBER), Err(Refusal::Lapsed));
    log.sign_on(Some(MEMBER), Role::Approver);
    log.approve(MEMBER).unwrap();
    log.publish().unwrap();
    assert_eq!(log.audit(), Ok(()));
}

#[test]
fn an_approval_outlasts_them_by_a_week_and_no_more() {
    let mut log = Log::with_a_member(Role::Approver);
    log.submitted(EDITOR, "prod", putting("a")).approve(MEMBER).unwrap();
    log.now += LIFETIME + WEEK - TimeDelta::seconds(1);
    assert!(log.lapse_approvals().is_empty());
    log.now += TimeDelta::seconds(1);
    let schedule = ChangeAction::Schedule { seen: None, at: log.now + WEEK, accept: Vec::new() };
    assert_eq!(log.act(EDITOR, schedule), Err(Refusal::Unapproved { missing: 1 }));
    assert_eq!(log.publish(), Err(Refusal::Unapproved { missing: 1 }));

    assert_eq!(log.lapse_approvals(), ["change.approvalLapsed"]);
    assert!(log.lapse_approvals().is_empty());
    assert_eq!(log.state.changes[&FIRST].state, ChangeState::InReview);
    log.sign_on(Some(MEMBER), Role::Approver);
    log.approve(MEMBER).unwrap();
    log.publish().unwrap();
    assert_eq!(log.audit(), Ok(()));
}

#[test]
fn an_approval_that_a_permanent_role_covers_does_not_lapse() {
    let mut log = Log::with_a_member(Role::Viewer);
    log.sign_on(Some(APPROVER), Role::Editor);
    log.submitted(EDITOR, "prod", putting("a")).approve(APPROVER).unwrap();
    log.now += WEEK * 2;
    assert!(log.lapse_approvals().is_empty());
    log.publish().unwrap();
}

#[test]
fn a_sign_off_lapses_with_the_capacity_that_a_group_gave() {
    let mut log = Log::new();
    let legal = Grant {
        role: Role::Approver,
        game: None,
        environment: None,
        capacity: Some(Capacity::Legal),
    };
    let groups = [("approver".into(), Grants([legal].into()))].into();
    log.run(ADMIN, &Command::MapGroups { seen: None, groups }).unwrap();
    log.sign_on(Some(APPROVER), Role::Approver);
    log.submitted(EDITOR, "prod", putting("a"));
    let digest = log.state.changes[&FIRST].digest;
    let capacity = Some(Capacity::Legal);
    let sign_off = ChangeApproved { change: FIRST, digest, comment: None, capacity };
    log.append(Actor::User(APPROVER), &sign_off.into());
    log.now += WEEK * 2;
    assert_eq!(log.publish(), Err(Refusal::SignOffsAwaited(vec![Capacity::Legal])));
}

#[test]
fn a_launch_goes_ahead_while_its_approver_is_away_but_not_once_they_have_left_the_group() {
    for (has_left, last_event) in [(false, "release.published"), (true, "change.suspended")] {
        let mut log = Log::with_a_member(Role::Approver);
        log.submitted(EDITOR, "prod", putting("a")).approve(MEMBER).unwrap();
        let at = log.now + TimeDelta::days(10);
        log.act(MEMBER, ChangeAction::Schedule { seen: None, at, accept: Vec::new() }).unwrap();
        if has_left {
            log.sign_on(Some(MEMBER), Role::Viewer);
        }
        log.now = at;
        assert!(log.lapse_approvals().is_empty());
        let events = log.run_as(Actor::System, &Command::PublishIfDue(FIRST)).unwrap();
        assert_eq!(events.last().unwrap(), last_event);
        assert_eq!(log.audit(), Ok(()));
    }
}

#[test]
fn those_from_before_an_upgrade_have_lapsed_and_what_was_done_with_them_stands() {
    let mut log = Log::new();
    log.run(ADMIN, &Command::CreateUser { grants: Grants::default() }).unwrap();
    let grants = Grants::on_all_games(Role::Approver);
    let old = GroupsChanged { user: MEMBER, from_groups: grants.clone(), grants };
    log.append(Actor::System, &old.into());
    log.now += WEEK;
    log.submitted(EDITOR, "prod", putting("a")).approve_unchecked();

    assert!(!log.may(MEMBER, Permission::Read));
    assert_eq!(log.state.lapsed_approvals(log.now + WEEK).count(), 1);
    log.publish().unwrap();
    assert_eq!(log.audit(), Ok(()));
}

#[test]
fn the_audit_finds_an_approval_that_was_given_with_a_lapsed_role() {
    let mut log = Log::with_a_member(Role::Approver);
    log.now += LIFETIME;
    log.submitted(EDITOR, "prod", putting("a")).approve_unchecked();
    assert!(log.audit().unwrap_err().contains("u5 approves without the role"));
}

#[test]
fn a_role_that_a_group_loses_lapses_at_once_and_no_other_does() {
    let mut log = Log::with_a_member(Role::Editor);
    log.map_groups(&[Role::Editor]);
    assert!(log.may(MEMBER, Permission::Edit));
    log.map_groups(&[]);
    assert!(!log.may(MEMBER, Permission::Edit));
}

#[test]
fn saving_someones_roles_makes_those_from_groups_permanent_only_when_asked() {
    let editor = Grants::on_all_games(Role::Editor);
    for permanent in [false, true] {
        let mut log = Log::with_a_member(Role::Editor);
        let both = editor.with(&Grants::on_all_games(Role::Auditor));
        log.set_roles(MEMBER, both, permanent).unwrap();
        log.now += LIFETIME;
        assert!(log.may(MEMBER, Permission::Audit));
        assert_eq!(log.may(MEMBER, Permission::Edit), permanent);
    }
}

#[test]
fn a_role_that_an_administrator_takes_and_gives_back_is_permanent() {
    let mut log = Log::with_a_member(Role::Editor);
    log.set_roles(MEMBER, Grants::default(), false).unwrap();
    log.set_roles(MEMBER, Grants::on_all_games(Role::Editor), false).unwrap();
    log.sign_on(Some(MEMBER), Role::Viewer);
    log.now += LIFETIME;
    assert!(log.may(MEMBER, Permission::Edit));
}

#[test]
fn a_lapsed_administrator_is_no_last_resort_until_the_shell_recovers_them() {
    let mut log = Log::with_a_member(Role::Admin);
    log.now += LIFETIME;
    assert_eq!(log.set_roles(ADMIN, Grants::default(), false), Err(Refusal::LastAdministrator));
    log.run_as(Actor::System, &Command::Recover { user: MEMBER, as_administrator: true }).unwrap();
    log.set_roles(ADMIN, Grants::default(), false).unwrap();
}
