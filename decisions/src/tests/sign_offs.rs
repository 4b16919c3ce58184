//! Tie-ins are signed off, on every way to a release.

use chrono::TimeDelta;
use manifests::Manifest;
use manifests::kinds::Capacity;

use super::*;

pub const LEGAL: UserId = UserId(5);
pub const LEGAL_AND_BRAND: UserId = UserId(6);

impl Log {
    /// Those who sign off are editors too.
    pub fn with_capacities() -> Self {
        let mut log = Self::new();
        for held in [&[Capacity::Legal][..], &[Capacity::Legal, Capacity::Brand]] {
            let grants = held.iter().map(|capacity| Grant {
                role: Role::Approver,
                game: None,
                environment: None,
                capacity: Some(*capacity),
            });
            let grants = Grants(grants.chain([Grant::new(Role::Editor, None)]).collect());
            log.run(ADMIN, &Command::CreateUser { grants }).unwrap();
        }
        log
    }

    fn sign_off(&mut self, user: UserId, capacity: Capacity) -> Result<Vec<String>, Refusal> {
        let digest = self.state.changes[&ChangeId(self.state.changes_opened)].digest;
        self.act(user, ChangeAction::Approve { digest, comment: None, capacity: Some(capacity) })
    }
}

pub fn hat(name: &str) -> Manifest {
    read::manifest(
        &json!({ "kind": "item", "id": "hat", "name": name, "spec": { "type": "cosmetic" } }),
    )
    .unwrap()
}

pub fn tie_in(sign_offs: &[Capacity]) -> Manifest {
    let spec =
        json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T", "signOffs": sign_offs });
    read::manifest(&json!({ "kind": "tieIn", "id": "a", "name": "A", "spec": spec })).unwrap()
}

pub fn settings(sign_offs: &[Capacity]) -> Manifest {
    read::manifest(&json!({ "kind": "settings", "id": "a", "name": "A", "spec": { "tieInSignOffs": sign_offs } })).unwrap()
}

pub fn proposing(put: &[Manifest]) -> Proposal {
    Proposal { title: "x".into(), put: put.into(), ..Proposal::default() }
}

fn awaiting(capacities: &[Capacity]) -> Result<Vec<String>, Refusal> {
    Err(Refusal::SignOffsAwaited(capacities.into()))
}

#[test]
fn each_capacity_takes_another_person_who_holds_it() {
    use Capacity::*;
    let mut log = Log::with_capacities();
    log.submitted(EDITOR, "prod", proposing(&[hat("Hat"), tie_in(&[Legal, Brand])]));
    assert_eq!(log.sign_off(ADMIN, Legal), Err(Refusal::LacksCapacity(Legal)));
    log.sign_off(LEGAL_AND_BRAND, Brand).unwrap();
    assert_eq!(log.sign_off(LEGAL_AND_BRAND, Legal), Err(Refusal::AlreadyApproved));
    assert_eq!(log.publish(), awaiting(&[Legal]));
    log.sign_off(LEGAL, Legal).unwrap();
    log.publish().unwrap();
}

#[test]
fn an_edit_of_an_item_and_a_shorter_list_need_the_old_list() {
    use Capacity::*;
    let mut log = Log::with_capacities();
    log.submitted(EDITOR, "prod", proposing(&[hat("Hat"), tie_in(&[Legal]), settings(&[Brand])]));
    log.sign_off(LEGAL, Legal).unwrap();
    log.sign_off(LEGAL_AND_BRAND, Brand).unwrap();
    log.publish().unwrap();
    for (edit, needed) in [
        (hat("Cap"), &[Legal, Brand][..]),
        (tie_in(&[]), &[Legal, Brand]),
        (settings(&[]), &[Brand]),
    ] {
        log.submitted(EDITOR, "prod", proposing(&[edit])).approve(APPROVER).unwrap();
        assert_eq!(log.publish(), awaiting(needed));
    }
    log.submitted(EDITOR, "dev", proposing(&[hat("Hat"), tie_in(&[Legal])])).publish().unwrap();
}

#[test]
fn a_tie_in_that_is_published_after_an_approval_still_counts() {
    let mut log = Log::with_capacities();
    log.submitted(EDITOR, "prod", proposing(&[hat("Hat")])).approve(APPROVER).unwrap();
    log.publish().unwrap();
    log.submitted(EDITOR, "prod", proposing(&[hat("Cap")])).approve(APPROVER).unwrap();
    log.submitted(EDITOR, "prod", proposing(&[tie_in(&[Capacity::Legal])]))
        .sign_off(LEGAL, Capacity::Legal)
        .unwrap();
    log.publish().unwrap();

    let change = ChangeId(2);
    let digest = log.state.changes[&ChangeId(2)].digest;
    let publish =
        Command::OnChange { change, action: ChangeAction::Publish { seen: None, accept: vec![] } };
    assert_eq!(log.run(EDITOR, &publish), awaiting(&[Capacity::Legal]));
    let action = ChangeAction::Approve { digest, comment: None, capacity: Some(Capacity::Legal) };
    log.run(LEGAL, &Command::OnChange { change, action }).unwrap();
    log.run(EDITOR, &publish).unwrap();
}

#[test]
fn promoting_unreviewed_content_carries_its_authors_through_every_stage() {
    let mut log = Log::with_capacities();
    log.submitted(ADMIN, "dev", proposing(&[hat("Hat")])).publish().unwrap();
    let promote = |log: &mut Log, from: &str, to: &str| {
        let environment = format!("orbit/{to}").parse().unwrap();
        let from = from.parse().unwrap();
        log.run(EDITOR, &Command::Promote { environment, from, refs: None }).unwrap();
        log.act(EDITOR, ChangeAction::Submit).unwrap();
    };
    promote(&mut log, "dev", "staging");
    log.publish().unwrap();
    promote(&mut log, "staging", "prod");
    assert_eq!(log.approve(ADMIN), Err(Refusal::OwnChange));
    log.approve(APPROVER).unwrap();
}

#[test]
fn an_environment_gives_up_its_approvals_only_with_every_sign_off() {
    let mut log = Log::with_capacities();
    log.submitted(EDITOR, "prod", proposing(&[hat("Hat"), tie_in(&[Capacity::Legal])]))
        .sign_off(LEGAL, Capacity::Legal)
        .unwrap();
    log.publish().unwrap();
    log.run(
        ADMIN,
        &Command::SetApprovals { environment: "orbit/prod".parse().unwrap(), approvals: 0 },
    )
    .unwrap();
    log.approve(APPROVER).unwrap();
    assert_eq!(log.publish(), awaiting(&[Capacity::Legal]));
    log.sign_off(LEGAL, Capacity::Legal).unwrap();
    assert_eq!(log.publish().unwrap(), ["release.published", "environment.approvalsSet"]);
}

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
fn a_second_tie_in_cannot_claim_an_item_without_the_firsts_sign_offs() {
    let mut log = Log::with_capacities();
    log.submitted(EDITOR, "prod", proposing(&[hat("Hat"), tie_in(&[Capacity::Legal])]))
        .sign_off(LEGAL, Capacity::Legal)
        .unwrap();
    log.publish().unwrap();
    let mut second = tie_in(&[]).json().clone();
    second["id"] = "b".into();
    log.submitted(EDITOR, "prod", proposing(&[read::manifest(&second).unwrap()]))
        .approve(APPROVER)
        .unwrap();
    assert_eq!(log.publish(), awaiting(&[Capacity::Legal]));
}

#[test]
fn an_approval_and_a_sign_off_lapse_with_their_role() {
    let mut log = Log::with_capacities();
    log.submitted(EDITOR, "prod", proposing(&[hat("Hat"), tie_in(&[Capacity::Legal])]))
        .sign_off(LEGAL, Capacity::Legal)
        .unwrap();
    log.run(
        ADMIN,
        &Command::SetGrants {
            user: LEGAL,
            grants: Grants::on_all_games(Role::Approver),
            seen: None,
            permanent: false,
        },
    )
    .unwrap();
    assert_eq!(log.publish(), awaiting(&[Capacity::Legal]));

    log.submitted(EDITOR, "prod", putting("a")).approve(APPROVER).unwrap();
    log.run(ADMIN, &Command::Erase { user: APPROVER }).unwrap();
    assert_eq!(log.publish(), Err(Refusal::Unapproved { missing: 1 }));
}

#[test]
fn a_change_that_lowers_approvals_cannot_be_passed_off_as_another() {
    let mut log = Log::new();
    log.run(
        ADMIN,
        &Command::SetApprovals { environment: "orbit/prod".parse().unwrap(), approvals: 0 },
    )
    .unwrap();
    let amend =
        ChangeAction::Amend { proposal: putting("typo"), restore: Vec::new(), expected: None };
    assert_eq!(log.act(EDITOR, amend), Err(Refusal::Unalterable));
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
