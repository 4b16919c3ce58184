//! Approvals and sign-offs, on every way to a release.

use events::access::{Grants, Role};
use events::{ChangeAction, ChangeId, Command};
use manifests::kinds::Capacity;
use manifests::read;

use crate::Refusal;
use crate::testing::{
    ADMIN, APPROVER, EDITOR, FIRST, LEGAL, LEGAL_AND_BRAND, Log, SECOND_APPROVER, hat, proposing,
    putting, settings, tie_in,
};

fn awaiting(capacities: &[Capacity]) -> Result<Vec<String>, Refusal> {
    Err(Refusal::SignOffsAwaited(capacities.into()))
}

#[test]
fn an_administrator_cannot_approve_their_own_change() {
    assert_eq!(
        Log::new().submitted(ADMIN, "prod", putting("a")).approve(ADMIN),
        Err(Refusal::OwnChange)
    );
}

#[test]
fn an_edit_voids_earlier_approvals_even_if_it_restores_the_digest() {
    let mut log = Log::new();
    log.submitted(EDITOR, "prod", putting("a")).approve(APPROVER).unwrap();
    log.act(EDITOR, ChangeAction::Revise { proposal: putting("a"), expected: None }).unwrap();
    log.act(EDITOR, ChangeAction::Submit).unwrap();
    assert_eq!(log.publish(), Err(Refusal::Unapproved { missing: 1 }));
}

#[test]
fn two_approvals_take_two_people() {
    let mut log = Log::new();
    let environment = "orbit/live".parse().unwrap();
    log.run(ADMIN, &Command::CreateEnvironment { environment, approvals: 2 }).unwrap();
    log.submitted(EDITOR, "live", putting("a")).approve(APPROVER).unwrap();
    assert_eq!(log.approve(APPROVER), Err(Refusal::AlreadyApproved));
    assert_eq!(log.publish(), Err(Refusal::Unapproved { missing: 1 }));
    log.approve(SECOND_APPROVER).unwrap();
    assert_eq!(log.publish().unwrap(), ["zone.pinned", "event.published", "release.published"]);
}

#[test]
fn the_same_content_has_another_digest_in_another_environment() {
    let mut log = Log::new();
    log.submitted(EDITOR, "dev", putting("a")).submitted(EDITOR, "prod", putting("a"));
    let digest = log.state.changes[&FIRST].digest;
    let refusal =
        log.act(APPROVER, ChangeAction::Approve { digest, comment: None, capacity: None });
    assert!(matches!(refusal, Err(Refusal::Stale { .. })));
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
