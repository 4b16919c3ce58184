//! The caller's draft, in which the edits that the server works out for them gather.

use api::{ChangeState, widened_title};
use decisions::Context;
use events::{ChangeAction, Command, EnvironmentId, Proposal};
use projections::Change;

/// The newest change that the caller opened and has not submitted, and that further edits may join.
pub fn own<'a>(cx: Context<'a>, environment: &'a EnvironmentId) -> Option<&'a Change> {
    let user = cx.actor.user()?;
    let own = cx.state.changes_in(environment).filter(|change| {
        change.state == ChangeState::Draft
            && change.authors.first() == Some(&user)
            && !change.summary().standalone
    });
    own.max_by_key(|change| change.id)
}

/// The command that adds `proposal` to `draft`, or that opens a change with it. It names the draft's
/// digest, so that an edit that gets in between is noticed.
pub fn saving(environment: &EnvironmentId, draft: Option<&Change>, proposal: Proposal) -> Command {
    let Some(draft) = draft else {
        return Command::OpenChange { environment: environment.clone(), proposal };
    };
    // An empty title leaves the draft's as it is.
    let title = widened_title(&draft.content.title, &proposal.title).unwrap_or_default();
    let action = ChangeAction::Amend {
        proposal: Proposal { title, ..proposal },
        restore: Vec::new(),
        expected: Some(draft.digest),
    };
    Command::OnChange { change: draft.id, action }
}
