//! Tie-ins are signed off, and no order of commands gets round that or round approval.

use std::collections::BTreeSet;

use manifests::kinds::{Capacity, TieIn};
use manifests::{Catalogue, Manifest};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;

const LEGAL: UserId = UserId(5);
const LEGAL_AND_BRAND: UserId = UserId(6);

impl Log {
    /// Those who sign off are editors too.
    fn with_capacities() -> Self {
        let mut log = Self::new();
        for held in [&[Capacity::Legal][..], &[Capacity::Legal, Capacity::Brand]] {
            let grants = held.iter().map(|it| Grant {
                role: Role::Approver,
                game: None,
                capacity: Some(*it),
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

    fn prod(&self) -> &Catalogue {
        &self.state.environments[&"orbit/prod".parse::<events::EnvironmentId>().unwrap()].catalogue
    }
}

fn hat(name: &str) -> Manifest {
    read::manifest(
        &json!({ "kind": "item", "id": "hat", "name": name, "spec": { "type": "cosmetic" } }),
    )
    .unwrap()
}

fn tie_in(sign_offs: &[Capacity]) -> Manifest {
    let spec =
        json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T", "signOffs": sign_offs });
    read::manifest(&json!({ "kind": "tieIn", "id": "a", "name": "A", "spec": spec })).unwrap()
}

fn settings(sign_offs: &[Capacity]) -> Manifest {
    read::manifest(&json!({ "kind": "settings", "id": "a", "name": "A", "spec": { "tieInSignOffs": sign_offs } })).unwrap()
}

fn proposing(put: &[Manifest]) -> Proposal {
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

    let (change, digest) = (ChangeId(2), log.state.changes[&ChangeId(2)].digest);
    let publish = Command::OnChange { change, action: ChangeAction::Publish { accept: vec![] } };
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
        let (environment, from) = (format!("orbit/{to}").parse().unwrap(), from.parse().unwrap());
        log.run(EDITOR, &Command::Promote { environment, from, refs: None }).unwrap();
        log.act(EDITOR, ChangeAction::Submit).unwrap();
    };
    promote(&mut log, "dev", "staging");
    log.publish().unwrap();
    promote(&mut log, "staging", "prod");
    assert_eq!(log.approve(ADMIN), Err(Refusal::OwnChange));
    log.approve(APPROVER).unwrap();
}

#[derive(Debug, Clone)]
enum Move {
    Open(Manifest),
    Revise(Manifest),
    Amend(Manifest),
    Submit,
    Approve(Option<Capacity>),
    Publish,
}

fn any_move() -> impl Strategy<Value = Move> {
    let capacities = || subsequence(vec![Capacity::Legal, Capacity::Brand], 0..=2);
    let manifest = move || {
        prop_oneof![
            select(&["Hat", "Cap"][..]).prop_map(hat),
            capacities().prop_map(|it| tie_in(&it)),
            capacities().prop_map(|it| settings(&it)),
        ]
    };
    prop_oneof![
        2 => manifest().prop_map(Move::Open),
        1 => prop_oneof![manifest().prop_map(Move::Revise), manifest().prop_map(Move::Amend)],
        5 => Just(Move::Submit),
        9 => select(&[None, Some(Capacity::Legal), Some(Capacity::Brand)][..]).prop_map(Move::Approve),
        5 => Just(Move::Publish),
    ]
}

/// What the test itself has seen done to a change.
#[derive(Default, Clone)]
struct Witnessed {
    authors: BTreeSet<UserId>,
    approvals: Vec<(UserId, Option<Capacity>)>,
}

/// What a release from `before` to `after` must have been signed off for.
fn owed(before: &Catalogue, after: &Catalogue) -> BTreeSet<Capacity> {
    let differs = |reference: &str| {
        before.get(&reference.parse().unwrap()) != after.get(&reference.parse().unwrap())
    };
    let general =
        |it: &Catalogue| it.settings().map(|it| it.1.tie_in_sign_offs.clone()).unwrap_or_default();
    let own: Vec<_> = [before, after]
        .iter()
        .flat_map(|it| it.of_kind::<TieIn>())
        .map(|it| it.1.sign_offs.clone())
        .collect();
    if !own.is_empty() && (differs("tieIn/a") || differs("item/hat")) {
        return [own.concat(), general(before), general(after)].concat().into_iter().collect();
    }
    general(before).into_iter().filter(|it| !general(after).contains(it)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_order_of_commands_by_anyone_gives_production_a_release_without_its_approvals(
        moves in prop::collection::vec((1..=6_u64, 0..3_u64, any_move()), 250)
    ) {
        let mut log = Log::with_capacities();
        let mut witnessed = vec![Witnessed::default(); moves.len() + 1];
        for (user, age, step) in moves {
            let (user, before) = (UserId(user), log.prod().clone());
            let change = ChangeId(log.state.changes_opened.saturating_sub(age / 2));
            let digest = log.state.changes.get(&change).map_or(Digest::of(""), |it| it.digest);
            let on = |action| Command::OnChange { change, action };
            let command = match step.clone() {
                Move::Open(it) => Command::OpenChange { environment: "orbit/prod".parse().unwrap(), proposal: proposing(&[it]) },
                Move::Revise(it) => on(ChangeAction::Revise { proposal: proposing(&[it]), expected: None }),
                Move::Amend(it) => on(ChangeAction::Amend { proposal: proposing(&[it]), restore: vec![], expected: None }),
                Move::Submit => on(ChangeAction::Submit),
                Move::Approve(capacity) => on(ChangeAction::Approve { digest, comment: None, capacity }),
                Move::Publish => on(ChangeAction::Publish { accept: vec![] }),
            };
            if log.run(user, &command).is_err() {
                continue;
            }
            let id = if matches!(step, Move::Open(_)) { log.state.changes_opened } else { change.0 };
            let seen = &mut witnessed[id as usize];
            match step {
                Move::Open(_) | Move::Revise(_) | Move::Amend(_) => {
                    seen.authors.insert(user);
                    seen.approvals.clear();
                }
                Move::Approve(capacity) => seen.approvals.push((user, capacity)),
                Move::Submit => {}
                Move::Publish => {
                    prop_assert!(!seen.approvals.is_empty());
                    prop_assert!(seen.approvals.iter().all(|(by, _)| *by != EDITOR && !seen.authors.contains(by)));
                    let mut signers = BTreeSet::new();
                    for capacity in owed(&before, log.prod()) {
                        let holders: &[_] = if capacity == Capacity::Legal { &[LEGAL, LEGAL_AND_BRAND] } else { &[LEGAL_AND_BRAND] };
                        let signed = seen.approvals.iter().find(|it| it.1 == Some(capacity));
                        prop_assert!(signed.is_some_and(|(by, _)| holders.contains(by) && signers.insert(*by)), "{capacity}");
                    }
                }
            }
        }
        prop_assume!(log.prod().manifests().len() > 0);
    }
}
