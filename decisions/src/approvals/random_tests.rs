//! Random people give random commands. The test keeps its own account of who wrote and approved
//! what, and holds each release of `prod` against it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::TimeDelta;
use events::{Actor, ChangeAction, ChangeId, Command, UserId};
use manifests::kinds::{Capacity, TieIn};
use manifests::{Catalogue, Digest, Manifest, Ref};
use projections::Environment;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use crate::Refusal;
use crate::testing::{
    EDITOR, LEGAL, LEGAL_AND_BRAND, Log, hat, proposing, settings, stage, tie_in,
};

#[derive(Debug, Clone)]
enum Move {
    Open(Manifest),
    /// Publishes in `dev`, where nobody reviews.
    Try(Manifest),
    Promote,
    Revise(Manifest),
    Amend(Manifest),
    SetApprovals(u8),
    Submit,
    Approve(Option<Capacity>),
    Publish,
    Schedule,
    /// A minute passes, and a node asks for what is due.
    Tick,
}

fn any_move() -> impl Strategy<Value = Move> {
    let capacities = || subsequence(vec![Capacity::Legal, Capacity::Brand], 0..=2);
    let manifest = move || {
        prop_oneof![
            select(&["Hat", "Cap"][..]).prop_map(hat),
            capacities().prop_map(|capacities| tie_in(&capacities)),
            capacities().prop_map(|capacities| settings(&capacities)),
        ]
    };
    prop_oneof![
        2 => manifest().prop_map(Move::Open),
        1 => prop_oneof![manifest().prop_map(Move::Try), Just(Move::Promote)],
        1 => prop_oneof![manifest().prop_map(Move::Revise), manifest().prop_map(Move::Amend)],
        1 => (1..=2_u8).prop_map(Move::SetApprovals),
        6 => Just(Move::Submit),
        14 => select(&[None, Some(Capacity::Legal), Some(Capacity::Brand)][..]).prop_map(Move::Approve),
        3 => Just(Move::Publish),
        3 => Just(Move::Schedule),
        3 => Just(Move::Tick),
    ]
}

/// What the witness has seen done to a change.
#[derive(Default)]
struct Witnessed {
    authors: BTreeSet<UserId>,
    approvals: Vec<(UserId, Option<Capacity>)>,
}

impl Log {
    fn prod(&self) -> Arc<Environment> {
        self.state.environments[&stage("prod")].clone()
    }

    /// Makes a move on `change`, or one that opens the next.
    fn play(&mut self, user: UserId, change: ChangeId, step: Move) -> Result<Vec<String>, Refusal> {
        let digest = self.state.changes.get(&change).map_or(Digest::of(""), |change| change.digest);
        let environment = stage("prod");
        let on = |action| Command::OnChange { change, action };
        let command = match step {
            Move::Open(manifest) => {
                Command::OpenChange { environment, proposal: proposing(&[manifest]) }
            }
            Move::Try(manifest) => {
                self.run(
                    user,
                    &Command::OpenChange {
                        environment: stage("dev"),
                        proposal: proposing(&[manifest]),
                    },
                )?;
                return self.act(user, ChangeAction::Submit).and_then(|_| self.publish());
            }
            Move::Promote => Command::Promote { environment, from: stage("dev").name, refs: None },
            Move::Revise(manifest) => {
                on(ChangeAction::Revise { proposal: proposing(&[manifest]), expected: None })
            }
            Move::Amend(manifest) => on(ChangeAction::Amend {
                proposal: proposing(&[manifest]),
                restore: vec![],
                expected: None,
            }),
            Move::SetApprovals(approvals) => Command::SetApprovals { environment, approvals },
            Move::Submit => on(ChangeAction::Submit),
            Move::Approve(capacity) => {
                on(ChangeAction::Approve { digest, comment: None, capacity })
            }
            Move::Publish => on(ChangeAction::Publish { seen: None, accept: vec![] }),
            Move::Schedule => on(ChangeAction::Schedule {
                seen: None,
                at: self.now + TimeDelta::minutes(1),
                accept: vec![],
            }),
            Move::Tick => {
                self.now += TimeDelta::minutes(1);
                return self.run_as(Actor::System, &Command::PublishIfDue(change));
            }
        };
        self.run(user, &command)
    }
}

/// What a release from `before` to `after` must have been signed off for.
fn owed(before: &Catalogue, after: &Catalogue) -> BTreeSet<Capacity> {
    let differs = |reference: &str| {
        before.get(&reference.parse().unwrap()) != after.get(&reference.parse().unwrap())
    };
    let general = |catalogue: &Catalogue| {
        catalogue
            .settings()
            .map(|(_, settings)| settings.tie_in_sign_offs.clone())
            .unwrap_or_default()
    };
    let own: Vec<_> = [before, after]
        .iter()
        .flat_map(|catalogue| catalogue.of_kind::<TieIn>())
        .map(|(_, tie_in)| tie_in.sign_offs.clone())
        .collect();
    if !own.is_empty() && (differs("tieIn/a") || differs("item/hat")) {
        return [own.concat(), general(before), general(after)].concat().into_iter().collect();
    }
    general(before).into_iter().filter(|capacity| !general(after).contains(capacity)).collect()
}

fn assert_approved(seen: &Witnessed, before: &Environment, after: &Environment) {
    let approvers: BTreeSet<_> = seen.approvals.iter().map(|(by, _)| *by).collect();
    assert!(approvers.len() >= before.approvals.into());
    assert!(!approvers.contains(&EDITOR) && approvers.is_disjoint(&seen.authors));
    let mut signers = BTreeSet::new();
    for capacity in owed(&before.catalogue, &after.catalogue) {
        let holders: &[_] = if capacity == Capacity::Legal {
            &[LEGAL, LEGAL_AND_BRAND]
        } else {
            &[LEGAL_AND_BRAND]
        };
        let signed = seen.approvals.iter().find(|(_, signed_for)| *signed_for == Some(capacity));
        assert!(
            signed.is_some_and(|(by, _)| holders.contains(by) && signers.insert(*by)),
            "{capacity}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 30, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_order_of_commands_by_anyone_gives_production_a_release_without_its_approvals(
        moves in prop::collection::vec((1..=6_u64, 0..3_u64, any_move()), 500)
    ) {
        let mut log = Log::with_capacities();
        let mut witnessed = BTreeMap::<ChangeId, Witnessed>::new();
        let mut wrote_in_dev = BTreeMap::<Ref, BTreeSet<UserId>>::new();
        for (user, age, step) in moves {
            let user = UserId(user);
            let before = log.prod();
            let opened = log.state.changes_opened;
            let mut change = ChangeId(opened.saturating_sub(age / 2));
            let outcome = log.play(user, change, step.clone());
            if log.state.changes_opened > opened {
                change = ChangeId(log.state.changes_opened);
                witnessed.entry(change).or_default().authors.insert(user);
            }
            let seen = witnessed.entry(change).or_default();
            match step {
                _ if outcome.is_err() => {}
                Move::Try(manifest) => wrote_in_dev.entry(manifest.reference.clone()).or_default().extend([user]),
                Move::Promote => {
                    let refs = log.state.changes[&change].content.edit.refs();
                    seen.authors.extend(refs.filter_map(|reference| wrote_in_dev.get(reference)).flatten());
                }
                Move::Revise(_) | Move::Amend(_) => {
                    seen.authors.insert(user);
                    seen.approvals.clear();
                }
                Move::Approve(capacity) => seen.approvals.push((user, capacity)),
                Move::Open(_) | Move::SetApprovals(_) | Move::Submit => {}
                Move::Publish | Move::Schedule | Move::Tick => {}
            }
            let after = log.prod();
            if after.release > before.release || after.approvals < before.approvals {
                assert_approved(seen, &before, &after);
            }
        }
        prop_assume!(log.prod().release > 1);
    }
}
