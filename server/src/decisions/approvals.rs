//! Who may approve a change, and when it has been approved enough.

use std::collections::BTreeSet;

use manifests::Digest;
use manifests::kinds::Capacity;
use projections::api::ChangeState;
use projections::{Change, Environment};

use super::{Context, Refusal};

/// An approval covers exactly the content that the approver saw.
pub fn admit(
    cx: Context,
    change: &Change,
    environment: &Environment,
    seen: Digest,
    capacity: Option<Capacity>,
) -> Result<(), Refusal> {
    let approver = cx.actor.user().filter(|user| !change.authors.contains(user));
    let approver = approver.ok_or(Refusal::OwnChange)?;
    if let Some(capacity) = capacity.filter(|it| !cx.grants().hold(*it, &environment.id.game)) {
        return Err(Refusal::LacksCapacity(capacity));
    }
    if seen != change.digest {
        return Err(Refusal::Stale { seen, current: change.digest });
    }
    match (change.state, capacity) {
        (ChangeState::InReview, None) if change.approvals.contains(&approver) => {
            Err(Refusal::AlreadyApproved)
        }
        (ChangeState::InReview, None) => Ok(()),
        // Another release can bring a tie-in to bear on a change that was already approved.
        (ChangeState::InReview | ChangeState::Approved, Some(capacity)) => {
            if change.sign_offs.values().any(|by| *by == Some(approver)) {
                return Err(Refusal::AlreadyApproved);
            }
            let is_awaited = sign_offs_awaited(change, environment).contains(&capacity);
            is_awaited.then_some(()).ok_or(Refusal::SignOffNotAwaited(capacity))
        }
        (state, _) => Err(Refusal::WrongState { state, done: "approved" }),
    }
}

/// Requires all that a change needs before it is published, worked out afresh.
pub fn require(change: &Change, environment: &Environment) -> Result<(), Refusal> {
    if change.state == ChangeState::Draft {
        return Err(Refusal::WrongState { state: change.state, done: "published" });
    }
    match (sign_offs_awaited(change, environment), change.approvals_missing()) {
        (awaited, _) if !awaited.is_empty() => Err(Refusal::SignOffsAwaited(awaited)),
        (_, 0) => Ok(()),
        (_, missing) => Err(Refusal::Unapproved { missing }),
    }
}

/// What it needed when it was submitted, and what it needs now.
pub fn sign_offs_needed(change: &Change, environment: &Environment) -> BTreeSet<Capacity> {
    let mut needed = environment.sign_offs(&change.content.edit);
    needed.extend(change.sign_offs.keys());
    needed
}

fn sign_offs_awaited(change: &Change, environment: &Environment) -> Vec<Capacity> {
    let needed = sign_offs_needed(change, environment).into_iter();
    needed.filter(|capacity| change.sign_offs.get(capacity).is_none_or(Option::is_none)).collect()
}
