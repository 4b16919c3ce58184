//! A change's way from draft to approval.

use std::collections::{BTreeSet, HashSet};

use events::access::Permission;
use events::event::{
    ChangeApproved, ChangeCommented, ChangeOpened, ChangeRejected, ChangeReopened, ChangeReturned,
    ChangeRevised, ChangeSubmitted, ChangeUnscheduled, ChangeWithdrawn, Content,
};
use events::{ChangeAction, ChangeId, ChangeState, EnvironmentId, Event, Proposal, UserId};
use manifests::{Digest, Edit, Finding, Id, Ref};
use projections::{Change, Environment};

use crate::context::hide_change;
use crate::{Context, Decision, Refusal, approvals, publish, schedules};

pub fn open(cx: Context, environment: &EnvironmentId, proposal: &Proposal) -> Decision {
    let content = content(cx, cx.environment(environment, Permission::Edit)?, proposal);
    Ok(opened(cx, content, proposal.earlier_authors.clone(), proposal.standalone))
}

/// Reopens a change as the caller read it, in `state`. Only a reopening alters a closed change, so
/// that reading holds if `last_reopening` is still the last.
pub fn reopen(
    cx: Context,
    reopened: &ChangeReopened,
    state: ChangeState,
    last_reopening: Option<u64>,
) -> Decision {
    let ChangeReopened { change: id, digest, content, .. } = reopened;
    // Only an administrator asks for fewer approvals.
    let permission =
        if content.approvals.is_some() { Permission::Administer } else { Permission::Edit };
    cx.environment(&content.environment, permission)
        .map_err(|refusal| hide_change(refusal, *id))?;
    let state = cx.state.changes.get(id).map_or(state, |open| open.state);
    if ![ChangeState::Rejected, ChangeState::Withdrawn].contains(&state) {
        return Err(Refusal::WrongState { state, done: "reopened" });
    }
    if last_reopening != cx.state.last_reopening {
        return Err(Refusal::ReopenedMeanwhile);
    }
    let seen = content.digest();
    if seen != *digest {
        return Err(Refusal::Stale { seen, current: *digest });
    }
    Ok(vec![reopened.clone().into()])
}

/// Opens a change that brings manifests from another environment. Whoever wrote them there without
/// review is an author here too. Otherwise they could have a colleague promote their work, and
/// approve it themselves.
pub fn promote(cx: Context, to: &EnvironmentId, from: &Id, refs: Option<&[Ref]>) -> Decision {
    let target = cx.environment(to, Permission::Edit)?;
    let source =
        cx.environment(&EnvironmentId { name: from.clone(), ..to.clone() }, Permission::Read)?;
    let ours = &target.catalogue;
    let theirs = &source.catalogue;
    if let Some(unknown) = refs
        .into_iter()
        .flatten()
        .find(|reference| ours.get(reference).or(theirs.get(reference)).is_none())
    {
        return Err(Refusal::NotFound(format!("{unknown} in {from}")));
    }
    let edit = match refs {
        Some(refs) => ours.edit_bringing(theirs, refs),
        None => ours.edit_towards(theirs, theirs.refs()),
    };
    let edit = ours.keeping_staleness(theirs, edit);
    if edit == Edit::default() {
        return Err(Refusal::NoDifference(from.to_string()));
    }
    let earlier_authors = source.unreviewed_authors(&edit);
    let title = format!("Promote from {from}");
    let proposal = Proposal { title, put: edit.put, remove: edit.remove, ..Proposal::default() };
    Ok(opened(cx, content(cx, target, &proposal), earlier_authors, true))
}

fn opened(
    cx: Context,
    content: Content,
    earlier_authors: BTreeSet<UserId>,
    standalone: bool,
) -> Vec<Event> {
    let change = ChangeId(cx.state.changes_opened + 1);
    vec![
        ChangeOpened {
            change,
            digest: content.digest(),
            content: content.into(),
            earlier_authors,
            standalone,
        }
        .into(),
    ]
}

#[deny(clippy::wildcard_enum_match_arm)]
pub fn act(cx: Context, id: ChangeId, action: &ChangeAction) -> Decision {
    let (change, environment) = cx.open_change(id, action.permission())?;
    let event = match action {
        ChangeAction::Revise { proposal, expected } => {
            return revise(change, content(cx, environment, proposal), *expected);
        }
        ChangeAction::Amend { proposal, restore, expected } => {
            return revise(change, amended(change, environment, proposal, restore), *expected);
        }
        ChangeAction::Update { .. } if environment.overtaken(&change.content).is_empty() => {
            return Err(Refusal::UpToDate);
        }
        ChangeAction::Update { proposal, expected } => {
            return revise(change, content(cx, environment, proposal), Some(*expected));
        }
        ChangeAction::RequestChanges { .. } if change.state == ChangeState::Draft => {
            return Err(Refusal::WrongState { state: change.state, done: "returned" });
        }
        ChangeAction::RequestChanges { .. } if change.content.approvals.is_some() => {
            return Err(Refusal::Unalterable);
        }
        ChangeAction::RequestChanges { comment } => {
            ChangeReturned { change: id, comment: comment.clone() }.into()
        }
        ChangeAction::Publish { seen: Some(seen), .. }
        | ChangeAction::Schedule { seen: Some(seen), .. }
            if *seen != change.digest =>
        {
            return Err(Refusal::Stale { seen: *seen, current: change.digest });
        }
        ChangeAction::Submit => submit(cx, change, environment)?,
        ChangeAction::Approve { digest, comment, capacity } => {
            approvals::validate_approval(cx, change, environment, *digest, *capacity)?;
            ChangeApproved {
                change: id,
                digest: *digest,
                comment: comment.clone(),
                capacity: *capacity,
            }
            .into()
        }
        ChangeAction::Reject { .. } if change.state == ChangeState::Draft => {
            return Err(Refusal::WrongState { state: change.state, done: "rejected" });
        }
        ChangeAction::Reject { comment } => {
            ChangeRejected { change: id, comment: comment.clone() }.into()
        }
        ChangeAction::Withdraw => ChangeWithdrawn { change: id }.into(),
        ChangeAction::Comment { text } => ChangeCommented { change: id, text: text.clone() }.into(),
        ChangeAction::Publish { accept, .. } => {
            return publish::publish(cx, change, environment, accept);
        }
        ChangeAction::Schedule { at, accept, .. } => {
            schedules::schedule(cx, change, environment, *at, accept)?
        }
        ChangeAction::Unschedule if change.appointment.is_none() => {
            return Err(Refusal::WrongState { state: change.state, done: "unscheduled" });
        }
        ChangeAction::Unschedule => ChangeUnscheduled { change: id }.into(),
    };
    Ok(vec![event])
}

/// Binds a proposal to the versions that it is written against and the zone rules that it adopts.
fn content(cx: Context, environment: &Environment, proposal: &Proposal) -> Content {
    let adopted = environment.catalogue.zones().filter_map(|(zone, pinned)| {
        let newer = proposal.adopt_zones.covers(zone).then(|| (cx.zones)(zone))??;
        (newer != *pinned).then(|| (zone.clone(), newer))
    });
    let mut put = proposal.put.clone();
    let mut remove = proposal.remove.clone();
    put.sort_by(|one, other| one.reference.cmp(&other.reference));
    remove.sort();
    let edit = Edit { put, remove, zones: adopted.collect(), ..Edit::default() };
    let mut bases = environment.bases(&edit);
    bases.extend(proposal.bases.clone());
    bases.retain(|_, release| *release > 0);
    let environment = environment.id.clone();
    let title = proposal.title.clone();
    Content { environment, title, bases, edit, approvals: None }
}

/// The content of `change` with `proposal` added. Each manifest keeps the version that it was first
/// written against, so that amending one never hides that another was overtaken.
fn amended(
    change: &Change,
    environment: &Environment,
    proposal: &Proposal,
    restore: &[Ref],
) -> Content {
    let old = &change.content;
    let edit = old.edit.amended(&environment.catalogue, &proposal.put, &proposal.remove, restore);
    let proposed =
        Edit { put: proposal.put.clone(), remove: proposal.remove.clone(), ..Edit::default() };
    let current = environment.bases(&proposed);
    let earlier: HashSet<_> = old.edit.refs().collect();
    let bases = edit.refs().filter_map(|reference| {
        let base = if earlier.contains(reference) {
            old.bases.get(reference)
        } else {
            proposal.bases.get(reference).or(current.get(reference))
        };
        Some((reference.clone(), *base.filter(|release| **release > 0)?))
    });
    let title = if proposal.title.is_empty() { &old.title } else { &proposal.title }.clone();
    Content {
        environment: environment.id.clone(),
        title,
        bases: bases.collect(),
        edit,
        approvals: None,
    }
}

fn revise(change: &Change, content: Content, expected: Option<Digest>) -> Decision {
    if change.content.approvals.is_some() {
        return Err(Refusal::Unalterable);
    }
    if let Some(seen) = expected.filter(|seen| *seen != change.digest) {
        return Err(Refusal::EditedMeanwhile { seen, current: change.digest });
    }
    Ok(vec![ChangeRevised::between(change.id, &change.content, content).into()])
}

fn submit(cx: Context, change: &Change, environment: &Environment) -> Result<Event, Refusal> {
    if change.state != ChangeState::Draft {
        return Err(Refusal::WrongState { state: change.state, done: "submitted" });
    }
    if change.content.edit == Edit::default() && change.content.approvals.is_none() {
        let empty = Finding::error("empty-change", "/put", "the change puts and removes nothing");
        return Err(Refusal::Errors(vec![empty]));
    }
    cx.free_of_errors(change, environment)?;
    let sign_offs = environment.sign_offs(&change.content);
    Ok(ChangeSubmitted { change: change.id, digest: change.digest, sign_offs }.into())
}

#[cfg(test)]
mod tests {
    use events::event::ChangeReopened;
    use events::{ChangeAction, ChangeId, ChangeState, Command, Proposal};

    use crate::Refusal;
    use crate::testing::{ADMIN, APPROVER, EDITOR, FIRST, Log, hat, proposing, putting, stage};

    #[test]
    fn a_closed_change_leaves_the_state() {
        let mut log = Log::new();
        log.submitted(EDITOR, "prod", putting("a"));
        assert_eq!(log.state.changes[&FIRST].state, ChangeState::InReview);
        log.act(APPROVER, ChangeAction::Reject { comment: None }).unwrap();
        assert!(log.state.changes.is_empty());
        assert_eq!(log.publish(), Err(Refusal::NotOpen(FIRST)));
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
    fn promoting_a_removal_carries_its_unreviewed_author() {
        let mut log = Log::new();
        log.submitted(EDITOR, "dev", proposing(&[hat("Hat")])).publish().unwrap();
        let refs = vec![hat("Hat").reference.clone()];
        let promote = Command::Promote {
            environment: stage("prod"),
            from: stage("dev").name,
            refs: Some(refs.clone()),
        };
        log.run(EDITOR, &promote).unwrap();
        // The hat is in no catalogue while it is on its way to `prod`.
        let on_its_way = ChangeId(log.state.changes_opened);
        let digest = log.state.changes[&on_its_way].digest;
        log.submitted(ADMIN, "dev", Proposal { remove: refs, ..proposing(&[]) }).publish().unwrap();
        for (user, action) in [
            (EDITOR, ChangeAction::Submit),
            (APPROVER, ChangeAction::Approve { digest, comment: None, capacity: None }),
            (EDITOR, ChangeAction::Publish { seen: None, accept: Vec::new() }),
        ] {
            log.run(user, &Command::OnChange { change: on_its_way, action }).unwrap();
        }

        log.run(EDITOR, &promote).unwrap();
        log.act(EDITOR, ChangeAction::Submit).unwrap();
        assert_eq!(log.approve(ADMIN), Err(Refusal::OwnChange));
    }

    #[test]
    fn one_reading_of_a_closed_change_reopens_it_once() {
        let mut log = Log::new();
        let change = log.submitted(EDITOR, "dev", putting("a")).state.changes[&FIRST].clone();
        log.act(EDITOR, ChangeAction::Withdraw).unwrap();
        let reopened = ChangeReopened {
            change: FIRST,
            digest: change.digest,
            content: change.content.clone(),
            authors: change.authors.clone(),
            opened_at: log.now,
            returned: None,
        };
        let read_as = |state, last_reopening| Command::ReopenChange {
            reopened: reopened.clone(),
            state,
            last_reopening,
        };
        let wrong_state = |state| Err(Refusal::WrongState { state, done: "reopened" });
        let reopen = read_as(ChangeState::Withdrawn, log.state.last_reopening);
        log.run(ADMIN, &reopen).unwrap();
        assert_eq!(log.state.changes[&FIRST].authors, [EDITOR, ADMIN]);
        assert_eq!(log.run(EDITOR, &reopen), wrong_state(ChangeState::Draft));

        log.act(EDITOR, ChangeAction::Submit).unwrap();
        log.publish().unwrap();
        assert_eq!(log.run(EDITOR, &reopen), Err(Refusal::ReopenedMeanwhile));
        let read_again = read_as(ChangeState::Published, log.state.last_reopening);
        assert_eq!(log.run(EDITOR, &read_again), wrong_state(ChangeState::Published));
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
}
